"""What a clerk takes from the prose of notes and replies. Each pattern stands for a plain meaning."""

import re
from dataclasses import dataclass

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

BY_PHONE = re.compile("took this order (by|over the) phone")
FOR_BUSINESS = re.compile("is for (the guest rooms|the staff room|use in the caf)")
NEVER_ARRIVING = re.compile("disposed of|sent for scrap|nothing of it was saved")
CREWS_KEPT_OUT = re.compile(
    rf"(?:lets no crews or tradespeople in|bars all crews from the building) on ({'|'.join(WEEKDAYS)})s"
)
CREWS_LET_IN = re.compile("lets crews in every day")


@dataclass(frozen=True)
class Fact:
    """Something that the customer may say, or that a ticket may record and a later one take back."""

    name: str
    rule: str
    recorded: str
    undone: str | None = None

    def read(self, note: str) -> bool | None:
        if self.undone and re.search(self.undone, note):
            return False
        return True if re.search(self.recorded, note) else None


MOVED = Fact("moved", "HOM-1", "has moved to|now lives at")
NO_PRINTER = Fact("no_printer", "HOM-3", "owns no printer|has nothing to print", "bought a printer")
GIFT_CARDS_GONE = Fact("gift_cards_gone", "GCD-4", "thrown away all|shredded every")
