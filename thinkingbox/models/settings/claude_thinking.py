"""How each generation of Claude is told to think, and how many output tokens it needs for that.

The facts are from Anthropic's pages "Effort" and "Troubleshooting thinking". A name with no version, such as a
deployment's, is treated as a current model.
"""

import re
from typing import NamedTuple

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json

SHORT_LIMIT = 16_384
"""The output limit for an answer without thinking."""
ADVISED_LIMIT = 64_000
"""Thinking counts towards the limit, and Anthropic advises at least this much at the higher efforts."""
LIMITS = {"none": SHORT_LIMIT, "low": 32_000, "medium": 32_000, "high": ADVISED_LIMIT, "xhigh": 128_000, "max": 128_000}
BUDGETS = {"low": 2048, "medium": 8192, "high": 24_576}
"""The thinking tokens for each effort, on models that take a budget. Their smallest maximum output is 32,000."""
_LINE = re.compile(r"opus|sonnet|haiku|fable|mythos")
_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d{1,2})(?!\d)(?:[-.](\d{1,2})(?!\d))?")


class ClaudeVersion(NamedTuple):
    """A Claude model, such as `("sonnet", (4, 5))`."""

    line: str
    version: tuple[int, int]

    @property
    def thinks_by_default(self) -> bool:
        return self.version >= (5, 0)

    @property
    def always_thinks(self) -> bool:
        return self.line in ("fable", "mythos") or (self.line == "opus" and self.version >= (5, 5))

    @property
    def hides_thinking(self) -> bool:
        """Whether its thinking blocks are empty unless a summary is requested."""
        return self.version >= (4, 7)

    @property
    def efforts(self) -> list[str]:
        if self.version < (3, 7):
            return ["none"]
        if self.version < (4, 6):
            return ["none", *BUDGETS]
        efforts = list(LIMITS)
        if self.version < (4, 7):
            efforts.remove("xhigh")
        if self.always_thinks:
            efforts.remove("none")
        return efforts


def claude_version_of(model: str) -> ClaudeVersion | None:
    """Read the line and version from a name in any provider's spelling, or return None if it has no version."""
    version = _VERSION.search(model.lower())
    if not version:
        return None
    line = _LINE.search(model.lower())
    return ClaudeVersion(line[0] if line else "", (int(version[1]), int(version[2] or 0)))


def effort_fields(model: str, effort: str, limit: int | None) -> Json:
    """Return the fields of the Messages API that stand for an effort. `limit` is the output limit, if one is set."""
    claude = claude_version_of(model)
    if claude and effort not in claude.efforts:
        raise InputError(f"{model} has no reasoning effort {effort!r}. Choose from: {', '.join(claude.efforts)}.")
    if effort == "none":
        between_tools = claude and claude.line == "sonnet" and claude.version >= (5, 5)
        return {"thinking": {"type": "between_tools" if between_tools else "disabled"}, "output_config.effort": None}
    if not claude or claude.version >= (4, 6):
        return {"thinking.type": "adaptive", "output_config.effort": effort}
    budget = BUDGETS[effort]
    if limit is not None and limit <= budget:
        raise InputError(
            f"{model} has no room to think in {limit:,} tokens, since the effort {effort} is a budget of {budget:,}. "
            "Raise its max tokens above that, or lower the effort."
        )
    fields: Json = {"thinking.type": "enabled", "thinking.budget_tokens": budget}
    if claude == ClaudeVersion("opus", (4, 5)):
        fields["output_config.effort"] = effort
    return fields
