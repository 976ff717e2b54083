"""Suggests the amounts that an agent must state, from those that the recorded one did."""

import re
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal

from thinkingbox.base.parsing.currencies import CURRENCY_SIGN, CURRENCY_WORD
from thinkingbox.base.parsing.numbers import NUMERAL, read_amount
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Message, leaves

_AMOUNT = re.compile(
    rf"(?:{CURRENCY_SIGN}) ?{NUMERAL}|(?<![\w.,:-]){NUMERAL}(?: ?(?:{CURRENCY_SIGN}|{CURRENCY_WORD}))?"
)


def stated_amounts(conversation: Conversation, writes: Collection[Call]) -> list[str]:
    """Return the amounts that the agent told the user after its last call, and that its writes bear out.

    With no write, any call will do. An amount from nowhere is left out, since the agent may have made it up.
    """
    said: list[str] = []
    for item in conversation.items:
        if isinstance(item, Call) and (item in writes or not writes):
            said = []
        elif isinstance(item, Message) and item.role == "agent":
            said.append(item.text)
    calls = writes or conversation.calls
    sent, returned = _numbers_in([call.arguments for call in writes]), _numbers_in([call.result for call in calls])
    amounts = list(dict.fromkeys(filter(None, map(_cents, _AMOUNT.findall("\n".join(said))))))
    for numbers in (sent, returned):  # A result also holds amounts that are beside the point, such as a balance.
        if found := [cents for cents in amounts if {Decimal(cents), Decimal(cents) / 100} & numbers]:
            return [f"{Decimal(cents) / 100:.2f}" for cents in found]
    return []


def _cents(text: str) -> int | None:
    with suppress(ValueError):
        return amount[0] if (amount := read_amount(text)) else None
    return None


def _numbers_in(data: object) -> set[Decimal]:
    texts = (str(value) for _, value in leaves(data))
    return {Decimal(digits) for text in texts for digits in re.findall(r"(?<![\w.])\d+(?:\.\d+)?(?![\w-])", text)}
