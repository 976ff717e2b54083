"""What the checks of one model share: the model, a harmless tool, and what has been found so far."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Role
from thinkingbox.base.terminal.output import print_note
from thinkingbox.models.errors.exceptions import RequestRejected
from thinkingbox.models.interface import ChatStopped, UsageMeter
from thinkingbox.models.model import Chat, Model
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.wire.unparsed_calls import CallFormat

TOOL = ToolSpec(
    name="get_parcel_record",
    description="Look up the record of a parcel, which says where the parcel is and gives its pickup code.",
    input_schema={
        "type": "object",
        "properties": {"parcel_id": {"type": "string", "description": "The parcel's id, such as P-100."}},
        "required": ["parcel_id"],
    },
)
"""A made-up tool that no backend has. No call that a model makes during a check is carried out."""
INSTRUCTIONS = "You work at a parcel desk. Use your tool to look parcels up, and keep your answers short."
REQUEST = f"Call {TOOL.name} once for parcel P-482, and then tell me its pickup code."
_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_BETWEEN_LINES = 30.0
_MAX_ANSWER_LENGTH = 300.0
"""The limit in seconds, since a small model with no output limit may repeat itself until its context window is full."""
_MAX_RETRIES = 2
"""Checks retry little, since somebody is waiting for them and each retry of a busy provider can take a minute."""


@dataclass
class Probe:
    """The state of one model's checks.

    A check adds to `proved`, to `unproved` or to the meter's warnings. It raises `InputError` for a fault in the set-up.
    """

    plan: Plan
    role: Role
    meter: UsageMeter = field(default_factory=UsageMeter)
    proved: list[str] = field(default_factory=list)
    unproved: list[str] = field(default_factory=list)

    @asynccontextmanager
    async def model(self, settings: Json | None = None) -> AsyncIterator[Model]:
        """Open the role's model, with other settings if any are given."""
        spec = self.plan.models[self.role]
        if settings is not None:
            spec = spec.model_copy(update={"settings": settings})
        retries = min(self.plan.max_retries, _MAX_RETRIES)
        watch = asyncio.create_task(self._note_progress())
        try:
            async with Model(spec, self.role, retries, self.plan.limits.timeout) as model:
                model.longest_answer = min(model.longest_answer, _MAX_ANSWER_LENGTH)
                yield model
        finally:
            watch.cancel()

    async def _note_progress(self) -> None:
        """Report a request's first delay, and its progress now and then, since the checks have no progress line."""
        last_line = time.monotonic()
        has_noted_delay = False
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            is_first_delay = self.meter.status and not has_noted_delay
            if is_first_delay or time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
                tokens = self.meter.tokens_in_flight
                activity = f"about {tokens:,} tokens streaming" if tokens else "waiting for an answer"
                print_note(f"{self.name}: {self.meter.status or activity}")
                last_line = time.monotonic()
                if self.meter.status:
                    has_noted_delay = True

    def parser_advice(self, form: CallFormat | None = None) -> str:
        """Return advice on giving the server a tool parser, for this format of call if one was seen."""
        return (form or CallFormat("unknown", "")).advice(provider_of(self.name).name)

    def ask_for_call(self, model: Model, tools: list[ToolSpec], request: str = REQUEST) -> Chat:
        """Start the smallest chat that needs a tool. Its first words are random, so that no cache holds it."""
        chat = model.start(f"Shift {random_code()}. {INSTRUCTIONS}", tools, self.meter)
        chat.add_user(request)
        return chat

    @property
    def name(self) -> str:
        return self.plan.models[self.role].name

    @property
    def setting_flag(self) -> str:
        return "-M" if self.role == "agent" else f"--{self.role}-setting"


def random_code() -> str:
    """Return six digits that a model can only know by reading them."""
    return str(100_000 + secrets.randbelow(900_000))


def is_refusal(failure: BaseException) -> bool:
    """Return whether the server rejected the content of a request, as opposed to its key or its address."""
    cause = failure.__cause__
    return (
        isinstance(cause, RequestRejected)
        and cause.status not in (401, 403)
        and (cause.status != 404 or "tool" in cause.text)
    )


@contextmanager
def refusal_explained_as(fault: str, remedy: str) -> Iterator[None]:
    """Raise `InputError` with this fault and remedy if a server that has answered before rejects a request."""
    try:
        yield
    except ChatStopped as stopped:
        # llama.cpp and Ollama answer HTTP 500 when a chat template raises an error.
        if is_refusal(stopped) or (stopped.reason == "provider_error" and "template" in str(stopped).lower()):
            raise InputError(f"{fault} ({stopped}). {remedy}") from None
        raise
