"""Stops a run whose server cuts prompts to its context window without saying so.

A count of tokens that is too low only raises a doubt, since some servers leave cached tokens out and others make their
counts up. The doubt is settled by a measurement: a prompt of random words, which no cache holds and each of which is a
token at least.
"""

import asyncio
import math
import random
from collections.abc import Awaitable, Callable

from thinkingbox.base.errors import SetupError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.errors.exceptions import Rejected
from thinkingbox.models.interface import Stopped, UsageMeter
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.token_limits.prompt_size import PromptSize, is_window_size

CountTokens = Callable[[str, list[str], UsageMeter], Awaitable[int]]
"""Sends instructions and messages of the user's, and returns the server's count of prompt tokens, or 0."""

_WORDS = "time year work life hand part place week case point home water room area book word".split()
_ASK = "This only measures a context window. Ignore the words, and answer OK."
_MESSAGES = 64
"""A server may drop whole messages, so the more there are, the closer its count comes to its window."""
_FEWEST_WORDS_A_MESSAGE = 32
"""With fewer, most of a test prompt would be the tokens that a chat template puts around each message."""
_HEADROOM = 2
"""A run measures this many times what it needs, so that a growing history needs few measurements."""
_SMALLEST_USUAL_WINDOW = 4096
_SMALLEST_DEFAULT_WINDOW = 2040
"""Older releases of Ollama have 2,048 tokens, of which a count may fall a few short."""
_ADVISED = 64_000
"""Tokens. This holds every solution of the built-in suites, with room for the agent's own searches and reasoning."""
_AMPLE = 0.9 * _ADVISED
"""A window that is measured at this or more is not at fault if an agent fills it. A measurement falls a little short."""


class PromptCut(SetupError):
    """No trial may be graded on a prompt that the model has not seen whole, so the run stops."""


class Window:
    """What is known of one model's context window."""

    def __init__(self, spec: ModelSpec, count_tokens: CountTokens) -> None:
        self._spec, self._count_tokens = spec, count_tokens
        self._provider = provider_of(spec.name).name
        self._holds = 0
        """The highest count that the server has given. Its window is at least as large."""
        self._cuts_at: int | None = None
        self._refuses_overflow = self._is_unmeasurable = False
        self._measuring = asyncio.Lock()

    async def check(self, size: PromptSize, usage: Usage, meter: UsageMeter) -> None:
        """Take in the counts of an answer.

        Raises `PromptCut`, or `Stopped` if the chat has outgrown a window that is not at fault or the server goes down.
        """
        if not usage.input_tokens:
            return
        is_short = size.is_short(usage)
        # A server may have been restarted with a smaller window.
        self._holds = size.counted if size.is_pinned else max(self._holds, size.counted)
        # Ollama's first cut may be one short message, which is too little to show in its count. So it is always
        # measured ahead, and a server of unknown make is when a prompt may have passed a usual size of window.
        usual_window = max(_SMALLEST_USUAL_WINDOW, 2 ** math.ceil(math.log2(size.counted)))
        if is_short or self._provider == "ollama":
            needed, headroom = size.needed, _HEADROOM
        elif self._provider == "openai-compatible" and size.needed > usual_window:
            needed, headroom = usual_window + 1, 1
        else:
            return
        try:
            async with self._measuring:
                if not (self._refuses_overflow or self._is_unmeasurable):
                    await self.fits(needed, meter, headroom)
        except PromptCut:
            if not self._spec.as_served and self._holds < _AMPLE:
                raise
            if is_short:  # What a prompt needs is only an estimate, so a verdict waits for the counts to show the cut.
                detail = (
                    f"The model's context window is full, and its server cut the prompt to {size.counted:,} tokens."
                )
                raise Stopped("context_overflow", detail) from None
        except Stopped as stopped:
            if not size.is_from_a_mock:
                raise Stopped(stopped.reason, f"A test of the context window got no answer: {stopped}") from stopped
            self._is_unmeasurable = True  # A scripted mock has no answer to a prompt that it does not know.
        if self._is_unmeasurable:
            meter.warnings.add(
                f"{self._spec.name} reports token counts that do not follow what it is sent. Its costs may be wrong, "
                "and a server that cuts prompts to a small context window would go unnoticed."
            )

    async def fits(self, needed: int, meter: UsageMeter, headroom: int = 1) -> bool | None:
        """Say whether the server reads a prompt of this many tokens or refuses it, or None if its counts cannot tell.

        Raises `PromptCut` if it would do neither.
        """
        if needed > self._holds and self._cuts_at is None:
            read = await self._read_of(needed * headroom, meter)
            if read is None:
                self._refuses_overflow = True
                return False
            if read < needed:
                if not await self._is_window(read, meter):
                    self._is_unmeasurable = True
                    return None
                self._cuts_at = read
            self._holds = max(self._holds, read)
        if needed > self._holds:
            raise PromptCut(
                f"The server of {self._spec.name} cuts prompts without saying so. It read only {self._cuts_at:,} tokens "
                f"of a longer test prompt. One request needs about {needed:,}, and later ones may need far more. "
                f"{how_to_raise(self._spec, needed)}"
            )
        return True

    async def _is_window(self, read: int, meter: UsageMeter) -> bool:
        """Say whether a low count comes from a full window, and not from a server that makes its counts up."""
        if read < self._holds / 2:  # It has read far more before. Ollama keeps half its window of a single message.
            return False
        if is_window_size(read) and read >= _SMALLEST_DEFAULT_WINDOW:
            return True  # A mock that always gives this count stops the run too, which is safer than to miss a cut.
        of_one_word = await self._read_of(1, meter) or 0
        # A chat template alone may fill over half of a small window.
        return 0 < of_one_word < (read if is_window_size(read) else read / 2)

    async def _read_of(self, words: int, meter: UsageMeter) -> int | None:
        """Return the server's count for a prompt of this many words: 0 if it gives none, and None if it has no room."""
        # Some chat templates refuse two messages of the user's in a row.
        for parts in (min(math.ceil(words / _FEWEST_WORDS_A_MESSAGE), _MESSAGES), 1):
            messages = [" ".join(random.choices(_WORDS, k=math.ceil(words / parts))) for _ in range(parts)]
            messages[-1] += f"\n\n{_ASK}"
            try:
                return await self._count_tokens(_ASK, messages, meter)
            except Stopped as stopped:
                if stopped.reason == "context_overflow":
                    return None
                if stopped.reason == "provider_error" and not _is_about_the_request(stopped):
                    raise
        return 0


def _is_about_the_request(stopped: Stopped) -> bool:
    """Say whether a failure is a refusal and no outage. llama.cpp gives a template's refusal as HTTP 500."""
    return isinstance(stopped.__cause__, Rejected) or "alternate" in str(stopped)


def how_to_raise(spec: ModelSpec, needed: int) -> str:
    """Say how to give a model a window that holds this many tokens, with room to spare."""
    size = max(_ADVISED, math.ceil(needed * 1.5 / 16_000) * 16_000)
    provider = provider_of(spec.name)
    if spec.settings.get("truncation") == "auto":
        return "Leave out the setting truncation=auto, which asks for the cut."
    if "truncate_prompt_tokens" in spec.settings:
        return "Leave out the setting truncate_prompt_tokens, which asks for the cut."
    if provider.name == "ollama":
        return (
            f"Restart Ollama with OLLAMA_CONTEXT_LENGTH={size}, or raise num_ctx if the model's Modelfile sets it. "
            "`ollama ps` shows the window in use."
        )
    if provider.name == "vllm":
        return f"Restart vLLM with --max-model-len {size}."
    if provider.name == "openrouter":
        return "Choose a model or a host with a larger window, and leave OpenRouter's context compression off."
    if provider.url and provider.url == spec.base_url:
        return "Choose a model with a larger context window."
    return (
        f"Raise the server's context window to {size} tokens: OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for "
        "llama.cpp (its slots may share that), --max-model-len for vLLM, --context-length for SGLang or `lms load`."
    )
