"""Names the likely cause when a model's trial goes wrong in a way that its set-up could explain."""

from collections.abc import Iterator
from contextlib import contextmanager

from thinkingbox.base.errors import SetupError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.interface import Stopped, Turn
from thinkingbox.models.providers.catalog import family_of, provider_of
from thinkingbox.models.settings.request_fields import has_chosen_limit
from thinkingbox.models.token_limits.context_window import how_to_raise
from thinkingbox.models.wire.unparsed_calls import unparsed_call

_MOST_TOKENS_OF_NOTHING = 16
"""A turn that is really empty still has a few tokens of its template's."""
_IN_THE_REASONING = (
    "If the reply is inside the reasoning, the server's reasoning parser does not fit the model or its chat template: "
    "check --reasoning-parser (vLLM, SGLang) or --reasoning-format (llama.cpp)."
)
_SERVER_OR_MODEL = "A weak model does this on a sound server too: --dry-run shows whether the server parses tool calls."
_SWALLOWED = (
    "The server counted tokens that it did not return. The likely cause is a tool parser that drops what it cannot "
    "read: check the server's log, and its --tool-call-parser."
)


@contextmanager
def offering_as_served() -> Iterator[None]:
    """If the set-up of the agent's model stops the run, say how to go on all the same."""
    try:
        yield
    except SetupError as fault:
        raise SetupError(f"{fault} To count such trials as the model's failures instead, add --as-served.") from None


class Diagnoses:
    """Watches one trial, and adds to the run's warnings. None of them changes an outcome."""

    def __init__(self, spec: ModelSpec, warnings: set[str]) -> None:
        self._spec, self._warnings = spec, warnings
        self._has_seen_call_as_text = False
        self._prompt_tokens = 0

    def watch(self, turn: Turn) -> None:
        self._prompt_tokens = turn.usage.input_tokens
        if cause := self._call_as_text(turn):
            self._has_seen_call_as_text = True
            self._warnings.add(f"In some trials a tool call was not carried out. {cause} {_SERVER_OR_MODEL}")

    def of_empty_turns(self, last: Turn) -> str:
        """Return the message for a trial that ends after two empty turns."""
        detail = "The model sent two empty turns in a row."
        if cause := self._call_as_text(last):
            return f"{detail} {cause}"
        if last.reasoning:
            detail, cause = "The model sent two turns in a row with no reply, only reasoning.", _IN_THE_REASONING
        elif last.usage.output_tokens - last.usage.reasoning_tokens > _MOST_TOKENS_OF_NOTHING:
            cause = _SWALLOWED
        if not cause or family_of(self._spec.name):  # Nobody sets up the parsers of Claude, Gemini or GPT.
            return detail
        self._warnings.add(f"Some trials ended because the model's turns came back empty. {cause}")
        return f"{detail} {cause}"

    def of_stop(self, stopped: Stopped) -> str:
        """Return the message for a trial that the model's provider has ended."""
        if stopped.reason == "context_overflow" and not family_of(self._spec.name):
            remedy = how_to_raise(self._spec, self._prompt_tokens)
            self._warnings.add(f"Some trials failed because the model's context window was full. {remedy}")
        if stopped.reason != "output_limit":
            return str(stopped)
        if has_chosen_limit(self._spec):
            return f"{stopped} --max-tokens sets the limit, and reasoning counts towards it."
        remedy = "Raise it with --max-tokens"
        if not family_of(self._spec.name):
            remedy += ", or give the server a larger context window if that is what is full"
        self._warnings.add(f"Some trials failed at an output limit that you did not set. {remedy}.")
        return f"{stopped} You did not set that limit. {remedy}."

    def note_no_calls(self) -> None:
        if not self._has_seen_call_as_text:
            self._warnings.add(f"In some trials the model called no tool at all. {_SERVER_OR_MODEL}")

    def _call_as_text(self, turn: Turn) -> str | None:
        form = unparsed_call(turn)
        if form is None:
            return None
        found = f"The model wrote a call as text, in the {form.name} format."
        provider = provider_of(self._spec.name)
        is_makers_own = family_of(self._spec.name) and provider.needs_key
        return found if is_makers_own else f"{found} {form.advice(provider.name)}"
