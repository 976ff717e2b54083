"""Makes a task's brief from what the recorded user said."""

import re
from collections.abc import Collection
from itertools import groupby, pairwise

from thinkingbox.base.records.brief import Brief, Line, Reply
from thinkingbox.base.records.serialization import Json
from thinkingbox.grading.messages.phrases import has_phrase
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Message
from thinkingbox.suites.folder.importing.verbs import action_of
from thinkingbox.suites.folder.task_files.brief import brief_as_written

_YES = r"y|yes|yeah|yep|ok|okay|sure|correct|confirm|confirmed|proceed|go ahead|do it|please do|是的?|好的?|确认"
_THANKS = r"thanks|thank you|cheers|bye|goodbye|that'?s (?:all|it|everything)|that is (?:all|it|everything)|谢谢|再见"
_FILLER = (
    r"please|i|it|and|that'?s|that|is|right|great|perfect|sounds good|fine|(?:so|very) much|a lot|for (?:your|the) help"
)
_CONSENT = re.compile(rf"(?=.*\b(?:{_YES})\b)(?:(?:{_YES}|{_THANKS}|{_FILLER}) )+")
_FAREWELL = re.compile(rf"(?=.*\b(?:{_THANKS})\b)(?:(?:{_YES}|{_THANKS}|{_FILLER}|no|nope) )+")
_LONGEST_PLEASANTRY = 60
_ASKS_FOR_CONSENT = ("shall I", "reply yes", "to confirm", "please confirm", "go ahead", "proceed", "are you sure")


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
    consent = next(iter(consents), "")
    phrases = _early_requests_for_consent(conversation) if turns else []
    replies = [Reply(when=phrases, say=consent or "Yes.")] if phrases else []
    return brief_as_written(
        Brief(opening=Line(text=opening), script=turns, replies=replies, standing_reply=consent, leaves=True)
    )


def agreed_before_writing(conversation: Conversation, writes: Collection[Call], reply: str) -> bool:
    """Whether the agent spoke, got `reply` from the user, and only then made its first write."""
    has_agreed = False
    for before, item in pairwise(conversation.items):
        if isinstance(item, Call) and item in writes:
            return has_agreed
        if item == Message("user", reply) and isinstance(before, Message) and before.role == "agent":
            has_agreed = True
    return False


def _early_requests_for_consent(conversation: Conversation) -> list[str]:
    """Return the phrases that get a yes while turns are left, if the user asked for more after a yes or a write.

    A phrase is left out if the recorded agent used it and got anything but a bare yes.
    """
    agreed_to: list[str] = []
    others: list[str] = []
    heard = ""
    has_written = is_needed = False
    for item in conversation.items:
        if isinstance(item, Call):
            has_written = has_written or action_of(item.tool) not in (None, "read")
        elif item.role == "agent":
            heard = item.text
        elif _is_users(item):
            (agreed_to if _says_only(_CONSENT, item.text) else others).append(heard)
            is_turn = not (_says_only(_CONSENT, item.text) or _says_only(_FAREWELL, item.text))
            is_needed = is_needed or (is_turn and (has_written or bool(agreed_to)))
            heard = ""
    if not is_needed:
        return []
    phrases = list(_ASKS_FOR_CONSENT)
    for question in agreed_to:
        if not any(has_phrase(question, phrase) for phrase in phrases):
            last_sentence = re.split(r"(?<=[.!?])\s+", question.strip())[-1]
            phrases += re.findall(r"^\W*(\w[\w']*(?: [\w']+){0,3})", last_sentence)
    return [phrase for phrase in phrases if not any(has_phrase(text, phrase) for text in [*others, heard])]


def _is_users(item: Message | Call) -> bool:
    return isinstance(item, Message) and item.role == "user" and bool(item.text.strip())


def _says_only(pattern: re.Pattern[str], text: str) -> bool:
    words = re.findall(r"[\w']+", text.casefold().replace("\u2019", "'"))
    return len(text) <= _LONGEST_PLEASANTRY and "?" not in text and bool(pattern.fullmatch(" ".join(words) + " "))
