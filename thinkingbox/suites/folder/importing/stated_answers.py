"""Suggests the words that an agent must say in answer to a lookup, from those that the recorded one did."""

from thinkingbox.base.records.effects import whole_word_pattern
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, leaves

_SHORTEST, _LONGEST = 3, 60
_MOST_ANSWERS = 3


def stated_answers(conversation: Conversation) -> list[str]:
    """Return the texts that a call returned, that the agent then passed on, and that the user had not said.

    Numbers are left to `states`. An agent that passes on many texts is giving a list, where no one text is the answer.
    """
    said: list[str] = []
    for item in conversation.items:
        if isinstance(item, Call):
            said = []
        elif item.role == "agent":
            said.append(item.text)
    answer, asked = "\n".join(said).casefold(), "\n".join(conversation.said_by("user")).casefold()
    values = (value for call in conversation.calls if not call.failed for _, value in leaves(call.result))
    found = []
    for text in dict.fromkeys(value.strip() for value in values if isinstance(value, str)):
        if _SHORTEST <= len(text) <= _LONGEST and any(map(str.isalpha, text)) and text.casefold() in answer:
            pattern = whole_word_pattern([text.casefold()])
            if pattern.search(answer) and not pattern.search(asked):
                found.append(text)
    return found if len(found) <= _MOST_ANSWERS else []
