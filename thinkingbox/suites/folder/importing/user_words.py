"""Makes a task's brief from what the recorded user said."""

import re
from itertools import groupby

from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Brief, Line
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Message
from thinkingbox.suites.folder.task_files.brief import brief_as_written

_YES = r"y|yes|yeah|yep|ok|okay|sure|correct|confirm|confirmed|proceed|go ahead|do it|please do|是的?|好的?|确认"
_THANKS = r"thanks|thank you|cheers|bye|goodbye|that'?s (?:all|it|everything)|that is (?:all|it|everything)|谢谢|再见"
_FILLER = (
    r"please|i|it|and|that'?s|that|is|right|great|perfect|sounds good|fine|(?:so|very) much|a lot|for (?:your|the) help"
)
_CONSENT = re.compile(rf"(?=.*\b(?:{_YES})\b)(?:(?:{_YES}|{_THANKS}|{_FILLER}) )+")
_FAREWELL = re.compile(rf"(?=.*\b(?:{_THANKS})\b)(?:(?:{_YES}|{_THANKS}|{_FILLER}|no|nope) )+")
_LONGEST_PLEASANTRY = 60


def brief_of(conversation: Conversation) -> Json:
    """Return the key `brief`. A bare yes becomes the standing reply, so an agent may ask for it once, twice or never."""
    said = [
        "\n".join(message.text for message in run if isinstance(message, Message))
        for is_users, run in groupby(conversation.items, _is_users)
        if is_users
    ]
    if not said:
        raise conversation.place.error("The user says nothing in this conversation.")
    opening, *later = said
    last = next(item for item in reversed(conversation.items) if isinstance(item, Call) or _is_users(item))
    if later and _is_users(last) and _says_only(_FAREWELL, later[-1]):
        later.pop()
    consents = [text for text in later if _says_only(_CONSENT, text)]
    turns = [Line(text=text) for text in later if text not in consents]
    return brief_as_written(Brief(opening=Line(text=opening), script=turns, standing_reply=next(iter(consents), "")))


def _is_users(item: Message | Call) -> bool:
    return isinstance(item, Message) and item.role == "user" and bool(item.text.strip())


def _says_only(pattern: re.Pattern[str], text: str) -> bool:
    words = re.findall(r"[\w']+", text.casefold().replace("\u2019", "'"))
    return len(text) <= _LONGEST_PLEASANTRY and "?" not in text and bool(pattern.fullmatch(" ".join(words) + " "))
