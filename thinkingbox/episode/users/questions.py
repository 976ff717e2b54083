"""Tells whether an agent's message waits for the user, or is its last word on the matter.

A doubtful message counts as waiting. A user who stays costs one more turn, and one who leaves may fail a right agent.
"""

import re
from collections.abc import Iterator

from thinkingbox.base.parsing.visible_text import visible_text
from thinkingbox.grading.messages.phrases import plain_text

_LINK = re.compile(r"https?://\S+")
_SENTENCE = re.compile(r"(?:[^.!?]|\.(?=\w))+[.!?]*")
_REQUEST = re.compile(
    # Consent.
    r"\b(?:confirm|approve|proceed|go[ -]ahead|y/n|yes/no|yes or no)\b"
    r"|\b(?:reply|respond|answer|say|type|send|enter|write)(?: back)?(?: with)?:? \W?(?:yes|y|ok|okay)\b"
    r"|\b(?:your|awaiting|needs?|requires?) (?:explicit )?(?:confirmation|approval|consent|permission|ok|okay)\b"
    r"(?! (?:number|code|e-?mail|id)\b)"
    # A detail or a choice.
    r"|\b(?:please|kindly) (?:\w+ )?(?:provide|share|send|give|enter|supply|specify|verify|choose|select|pick|reply)\b"
    r"|\b(?:I|we)(?:'ll|'d)? (?:\w+ ){0,2}(?:need|require)\b|, or\b.{0,200}\?"
    r"|(?:请|麻烦)[您你]?先?(?:确认|回复|提供|告知|选择|输入|发送|核对)|还是"
    # Patience.
    r"|\b(?:one|a) (?:moment|second)\W*(?:please\W*)?$|\b(?:please wait|hold on|let me (?:check|look))\b|稍等|稍候",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"[?\u061f]|\b(?:say the word|let me know|tell me)\b|是否|告诉我|吗", re.IGNORECASE)
"""These ask for nothing in a sentence that only closes the chat."""
_CLOSING = re.compile(
    r"\b(?:(?:anything|something|what|how) (?:else|more|further)|(?:other|further|more) (?:questions?|help|assistance)"
    r"|any questions|that (?:be )?(?:all|everything)(?= for| you| today|\W*$))\b"
    r"|(?:其他|其它|别的)的?(?:问题|需要|需求|帮助|疑问|可以|事)|还有什么",
    re.IGNORECASE,
)
_INSTEAD = re.compile(r"\binstead\b(?! of\b)", re.IGNORECASE)


def waits_for_answer(message: str) -> bool:
    """Whether a message asks the user something, or asks them to wait. "Anything else?" does not count."""
    return any(map(_asks, _sentences(message)))


def offers_substitute(message: str) -> bool:
    """Whether a message asks to do something "instead" of what the user wants."""
    return any(_INSTEAD.search(sentence) and _asks(sentence) for sentence in _sentences(message))


def _asks(sentence: str) -> bool:
    return bool(_REQUEST.search(sentence) or (_QUESTION.search(sentence) and not _CLOSING.search(sentence)))


def _sentences(message: str) -> Iterator[str]:
    for line in _LINK.sub("", visible_text(message)).splitlines():
        yield from _SENTENCE.findall(plain_text(line))
