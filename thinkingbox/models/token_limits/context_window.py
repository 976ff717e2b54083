"""Stops a run whose server silently cuts prompts to its context window.

A token count that is too low only raises a doubt, since some servers leave out cached tokens and others make their
counts up. A measurement settles it: a prompt of random words, which is in no cache and has at least one token per word.
"""

import asyncio
import math
import random
from collections.abc import Awaitable, Callable

from thinkingbox.base.errors import SetupError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.usage import Usage
from thinkingbox.models.errors.exceptions import RequestRejected
from thinkingbox.models.interface import ChatStopped, UsageMeter
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.token_limits.prompt_size import PromptSize, is_window_size

CountTokens = Callable[[str, list[str], UsageMeter], Awaitable[int]]
"""Sends instructions and user messages, and returns the server's count of prompt tokens, or 0 if it gives none."""

_WORDS = "time year work life hand part place week case point home water room area book word".split()
_INSTRUCTION = "This only measures a context window. Ignore the words, and answer OK."
_MAX_MESSAGES = 64
"""A server may drop whole messages, so the more a test prompt has, the closer its count comes to the window."""
_MIN_WORDS_PER_MESSAGE = 32
"""With fewer words, most of a test prompt would be the chat template's tokens around each message."""
_HEADROOM = 2
"""A run measures this many times what it needs, so that a growing history needs few measurements."""
_SMALLEST_USUAL_WINDOW = 4096
_SMALLEST_DEFAULT_WINDOW = 2040
"""Older releases of Ollama default to 2,048 tokens, and a count may fall a few short of that."""
_ADVISED_WINDOW = 64_000
"""This many tokens hold every built-in reference solution, with room for the agent's own searches and reasoning."""
_AMPLE_WINDOW = 0.9 * _ADVISED_WINDOW
"""An agent that fills a window of this size is itself to blame. The margin is there because measurements run low."""


class PromptCut(SetupError):
    """The server cuts prompts. This stops the run, since a trial on a partial prompt cannot be graded."""


class ContextWindow:
    """What is known of one model's context window."""

    def __init__(self, spec: ModelSpec, count_tokens: CountTokens) -> None:
        self._spec = spec
        self._count_tokens = count_tokens
        self._provider = provider_of(spec.name).name
        self._known_to_fit = 0
        """The highest count that the server has given. Its window is at least as large."""
        self._cuts_at: int | None = None
        self._refuses_overflow = self._is_unmeasurable = False
        self._measuring = asyncio.Lock()

    async def check(self, size: PromptSize, usage: Usage, meter: UsageMeter) -> None:
        """Check an answer's token counts, and measure the window if the prompt may have been cut.

        Raises `PromptCut`. Raises `ChatStopped` if the chat has outgrown an ample window, or if the server goes down.
        """
        if not usage.input_tokens:
            return
        is_short = size.check_count(usage)
        # A server may have been restarted with a smaller window.
        self._known_to_fit = size.counted if size.is_stuck else max(self._known_to_fit, size.counted)
        # Ollama's first cut may be one short message, which is too little to show in its count, so Ollama is always
        # measured in advance. An unknown server is measured whenever a prompt may have passed a usual window size.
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
            if not self._spec.as_served and self._known_to_fit < _AMPLE_WINDOW:
                raise
            if is_short:  # `needed` is only an estimate, so the trial fails only once the counts show the cut.
                detail = (
                    f"The model's context window is full, and its server cut the prompt to {size.counted:,} tokens."
                )
                raise ChatStopped("context_overflow", detail) from None
        except ChatStopped as stopped:
            if not size.is_from_mock:
                raise ChatStopped(stopped.reason, f"A test of the context window got no answer: {stopped}") from stopped
            self._is_unmeasurable = True  # A scripted mock has no answer to a prompt that it does not know.
        if self._is_unmeasurable:
            meter.warnings.add(
                f"{self._spec.name} reports token counts that do not follow what it is sent. Its costs may be wrong, "
                "and a server that cuts prompts to a small context window would go unnoticed."
            )

    async def fits(self, needed: int, meter: UsageMeter, headroom: int = 1) -> bool | None:
        """Return True if the server reads a prompt of this many tokens, and False if it refuses the prompt.

        Return None if the server's counts cannot tell. Raise `PromptCut` if it would cut the prompt.
        """
        if needed > self._known_to_fit and self._cuts_at is None:
            read = await self._measure(needed * headroom, meter)
            if read is None:
                self._refuses_overflow = True
                return False
            if read < needed:
                if not await self._is_real_cut(read, meter):
                    self._is_unmeasurable = True
                    return None
                self._cuts_at = read
            self._known_to_fit = max(self._known_to_fit, read)
        if needed > self._known_to_fit:
            raise PromptCut(
                f"The server of {self._spec.name} cuts prompts without saying so. It read only {self._cuts_at:,} tokens "
                f"of a longer test prompt. One request needs about {needed:,}, and later ones may need far more. "
                f"{larger_window_advice(self._spec, needed)}"
            )
        return True

    async def _is_real_cut(self, read: int, meter: UsageMeter) -> bool:
        """Return whether a low count comes from a full window, and not from a server that makes its counts up."""
        if read < self._known_to_fit / 2:  # A real cut keeps more: Ollama keeps half its window of a message.
            return False
        if is_window_size(read) and read >= _SMALLEST_DEFAULT_WINDOW:
            return True  # This also stops a mock that always gives this count, which is safer than missing a cut.
        of_one_word = await self._measure(1, meter) or 0
        # A chat template alone may fill over half of a small window.
        return 0 < of_one_word < (read if is_window_size(read) else read / 2)

    async def _measure(self, words: int, meter: UsageMeter) -> int | None:
        """Return the server's count for a prompt of this many words: 0 if it gives none, and None if it has no room."""
        # The second try has one message, since some chat templates refuse two user messages in a row.
        for parts in (min(math.ceil(words / _MIN_WORDS_PER_MESSAGE), _MAX_MESSAGES), 1):
            messages = [" ".join(random.choices(_WORDS, k=math.ceil(words / parts))) for _ in range(parts)]
            messages[-1] += f"\n\n{_INSTRUCTION}"
            try:
                return await self._count_tokens(_INSTRUCTION, messages, meter)
            except ChatStopped as stopped:
                if stopped.reason == "context_overflow":
                    return None
                if stopped.reason == "provider_error" and not _is_refusal(stopped):
                    raise
        return 0


def _is_refusal(stopped: ChatStopped) -> bool:
    """Return whether a failure is a refusal and not an outage. llama.cpp reports a template's refusal as HTTP 500."""
    return isinstance(stopped.__cause__, RequestRejected) or "alternate" in str(stopped)


def larger_window_advice(spec: ModelSpec, needed: int) -> str:
    """Return advice on giving a model a context window that holds this many tokens, with room to spare."""
    size = max(_ADVISED_WINDOW, math.ceil(needed * 1.5 / 16_000) * 16_000)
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
