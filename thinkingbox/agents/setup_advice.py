"""Gives the likely cause and remedy when a model's server or settings could explain a failed trial."""

from collections.abc import Iterator
from contextlib import contextmanager

from thinkingbox.base.errors import SetupError
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.interface import ChatStopped, Turn
from thinkingbox.models.providers.catalog import family_of, provider_of
from thinkingbox.models.settings.request_fields import has_chosen_limit
from thinkingbox.models.token_limits.context_window import larger_window_advice
from thinkingbox.models.wire.unparsed_calls import unparsed_call_format

_MAX_TOKENS_OF_EMPTY_TURN = 16
"""Even an empty turn has a few tokens, which come from the chat template."""
_REPLY_IN_REASONING = (
    "If the reply is inside the reasoning, the server's reasoning parser does not fit the model or its chat template: "
    "check --reasoning-parser (vLLM, SGLang) or --reasoning-format (llama.cpp)."
)
_SERVER_OR_MODEL = "A weak model does this on a sound server too: --dry-run shows whether the server parses tool calls."
_TOKENS_DROPPED = (
    "The server counted tokens that it did not return. The likely cause is a tool parser that drops what it cannot "
    "read: check the server's log, and its --tool-call-parser."
)


@contextmanager
def suggesting_as_served() -> Iterator[None]:
    """Add to any `SetupError` of the agent's model that `--as-served` lets the run go on."""
    try:
        yield
    except SetupError as fault:
        raise SetupError(f"{fault} To count such trials as the model's failures instead, add --as-served.") from None


class SetupAdvisor:
    """Watches one trial, and adds advice to the run's warnings. It never changes an outcome."""

    def __init__(self, spec: ModelSpec, warnings: set[str]) -> None:
        self._spec = spec
        self._warnings = warnings
        self._has_seen_call_as_text = False
        self._prompt_tokens = 0

    def watch(self, turn: Turn) -> None:
        self._prompt_tokens = turn.usage.input_tokens
        if cause := self._explain_call_as_text(turn):
            self._has_seen_call_as_text = True
            self._warnings.add(f"In some trials a tool call was not carried out. {cause} {_SERVER_OR_MODEL}")

    def explain_empty_turns(self, last: Turn) -> str:
        """Return the message for a trial that ends after two empty turns."""
        detail = "The model sent two empty turns in a row."
        if cause := self._explain_call_as_text(last):
            return f"{detail} {cause}"
        if last.reasoning:
            detail = "The model sent two turns in a row with no reply, only reasoning."
            cause = _REPLY_IN_REASONING
        elif last.usage.output_tokens - last.usage.reasoning_tokens > _MAX_TOKENS_OF_EMPTY_TURN:
            cause = _TOKENS_DROPPED
        if not cause or family_of(self._spec.name):  # Nobody sets up the parsers of Claude, Gemini or GPT.
            return detail
        self._warnings.add(f"Some trials ended because the model's turns came back empty. {cause}")
        return f"{detail} {cause}"

    def explain_stop(self, stopped: ChatStopped) -> str:
        """Return the message for a trial that the model's provider has ended."""
        if stopped.reason == "context_overflow" and not family_of(self._spec.name):
            remedy = larger_window_advice(self._spec, self._prompt_tokens)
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

    def review(self, events: list[Event]) -> None:
        """Warn if the trial ended normally without a single tool call, and no other warning explains that."""
        has_called = any(event.tool and event.is_step for event in events)
        if events[-1].stop_reason == "done" and not has_called and not self._has_seen_call_as_text:
            self._warnings.add(f"In some trials the model called no tool at all. {_SERVER_OR_MODEL}")

    def _explain_call_as_text(self, turn: Turn) -> str | None:
        call_format = unparsed_call_format(turn)
        if call_format is None:
            return None
        found = f"The model wrote a call as text, in the {call_format.name} format."
        provider = provider_of(self._spec.name)
        if family_of(self._spec.name) and provider.needs_key:  # The user cannot change a hosted model's parser.
            return found
        return f"{found} {call_format.advice(provider.name)}"
