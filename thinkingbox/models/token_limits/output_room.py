"""Works out the output limit that would fit, where a server adds that limit to the prompt and finds the sum too long."""

import re

_LEAST_ROOM = 256
"""With fewer tokens than this left for an answer, the window is full."""
_MARGIN = 64
"""Servers differ by a few tokens in whether the sum may reach the window."""
_WINDOW = r"maximum context length (?:is|of) (?P<window>\d+) tokens\W+"
_SUMS = [
    re.compile(wording)
    for wording in [
        r"input length and max_tokens exceed context limit: (?P<prompt>\d+) \+ (?P<limit>\d+) > (?P<window>\d+)",
        r"inputs tokens \+ max_new_tokens must be <= (?P<window>\d+)\. "
        r"Given: (?P<prompt>\d+) inputs tokens and (?P<limit>\d+) max_new_tokens",
        r"max_\w*tokens[\w ]* is too large: (?P<limit>\d+)\. "
        rf"This model's {_WINDOW}and your request has (?P<prompt>\d+)",
        rf"(?:This \w+'s|Requested token count exceeds the model's) {_WINDOW}"
        r"(?:However, y|Y)ou requested (?:about |a total of )?(?P<total>\d+) tokens.{0,120}?"
        r"(?P<limit>\d+) (?:tokens )?(?:in|for) the (?:completion|output)",
        # vLLM stops counting a prompt once it is too long, so the length that it gives says nothing.
        rf"This model's {_WINDOW}However, you requested (?P<limit>\d+) output tokens",
    ]
]


def room_for_answer(message: str) -> int | None:
    """Return a lower output limit to try, 0 if the prompt leaves no room, or None if the message gives no such sum."""
    found = next(filter(None, (wording.match(message) for wording in _SUMS)), None)
    if found is None:
        return None
    figures = {name: int(digits) for name, digits in found.groupdict().items()}
    window, limit = figures["window"], figures["limit"]
    if "total" in figures:
        figures["prompt"] = figures["total"] - limit
    room = min(window, limit) // 2
    if "prompt" in figures:
        room = min(window - figures["prompt"], limit) - _MARGIN
    return room if room >= _LEAST_ROOM else 0
