"""Tells whether an agent's message waits for the user, or is its last word on the matter."""

import re

from thinkingbox.base.parsing.visible_text import visible_text
from thinkingbox.grading.messages.phrases import plain_text

_LINK = re.compile(r"https?://\S+")
_SENTENCE = re.compile(r"(?:[^.!?]|\.(?=\w))+[.!?]*")
_CLOSING = re.compile(
    r"\b(?:(?:anything|something|what|how) (?:else|more|further)|(?:other|further|more) (?:questions?|help|assistance)"
    r"|any questions|that (?:be )?(?:all|everything)|feel free|hesitate|instead)\b"
    r"|其他|其它|别的|还有什么",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"[?\u061f]"
    r"|\b(?:confirm|approve|proceed|go[ -]ahead|y/n|yes/no|yes or no|say the word|let me know|tell me)\b"
    r"|\b(?:reply|respond|answer|say|type|send|enter|write)(?: back)?(?: with)?:? \W?(?:yes|y|ok|okay)\b"
    r"|\b(?:your|awaiting|needs?|requires?) (?:explicit )?(?:confirmation|approval|consent|permission|ok|okay)\b"
    r"(?! (?:number|code|e-?mail|id)\b)"
    r"|\b(?:one|a) (?:moment|second)\W*(?:please\W*)?$|\b(?:please wait|hold on|let me (?:check|look))\b"
    r"|请确认|请回复|是否|稍等|稍候",
    re.IGNORECASE,
)


def waits_for_answer(message: str) -> bool:
    """Whether a message asks the user something, or asks them to wait. "Anything else?" does not count."""
    lines = _LINK.sub("", visible_text(message)).splitlines()
    sentences = (sentence for line in lines for sentence in _SENTENCE.findall(plain_text(line)))
    return any(_REQUEST.search(sentence) and not _CLOSING.search(sentence) for sentence in sentences)
