"""How each generation of Claude is told to think, and how much room it needs for that.

The facts are from Anthropic's pages "Effort" and "Troubleshooting thinking". A name that gives no version, such as a
deployment's, is taken for a current model.
"""

import re
from typing import NamedTuple

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json

SHORT_LIMIT = 16_384
"""The output tokens for an answer without thinking."""
ADVISED_LIMIT = 64_000
"""Thinking counts towards the limit, and Anthropic advises at least this much at the higher efforts."""
LIMITS = {"none": SHORT_LIMIT, "low": 32_000, "medium": 32_000, "high": ADVISED_LIMIT, "xhigh": 128_000, "max": 128_000}
BUDGETS = {"low": 2048, "medium": 8192, "high": 24_576}
"""Tokens of thinking, for the models that take a budget in place of an effort. The smallest output limit is 32,000."""
_LINE = re.compile(r"opus|sonnet|haiku|fable|mythos")
_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d{1,2})(?!\d)(?:[-.](\d{1,2})(?!\d))?")


class Claude(NamedTuple):
    line: str
    version: tuple[int, int]

    @property
    def thinks_unasked(self) -> bool:
        return self.version >= (5, 0)

    @property
    def always_thinks(self) -> bool:
        return self.line in ("fable", "mythos") or (self.line == "opus" and self.version >= (5, 5))

    @property
    def hides_thinking(self) -> bool:
        """Its thinking blocks are empty unless a summary is asked for."""
        return self.version >= (4, 7)

    @property
    def efforts(self) -> list[str]:
        if self.version < (3, 7):
            return ["none"]
        if self.version < (4, 6):
            return ["none", *BUDGETS]
        lacking = {"xhigh": self.version < (4, 7), "none": self.always_thinks}
        return [effort for effort in LIMITS if not lacking.get(effort)]


def claude_named(model: str) -> Claude | None:
    """Read the line and version from a name in any provider's spelling, or return None if it has no version."""
    version, line = _VERSION.search(model.lower()), _LINE.search(model.lower())
    if not version:
        return None
    return Claude(line[0] if line else "", (int(version[1]), int(version[2] or 0)))


def effort_fields(model: str, effort: str, limit: int | None) -> Json:
    """Return the fields of the Messages API that stand for an effort. `limit` is the output limit, if one is set."""
    claude = claude_named(model)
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
    if claude == Claude("opus", (4, 5)):
        fields["output_config.effort"] = effort
    return fields
