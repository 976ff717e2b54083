"""The life around a request: what the policyholder lets drop, the earlier tickets, the cards and the diary.

Every story has a remark and a note, one about a car and one about a relative. Most are harmless, often in the very words
that matter elsewhere, because the records already agree with them.
"""

from typing import Literal

from thinkingbox import Line
from thinkingbox_sandboxes.insurance.tables import Discount, Method
from thinkingbox_sandboxes.shared.helpdesk import Ticket
from thinkingbox_tasks.insurance.planting.records import Book, rounded
from thinkingbox_tasks.insurance.remarks import NOTED, SAID, Statement
from thinkingbox_tasks.shared.people import FIRST_NAMES

Risk = Literal["commutes", "works", "errands", "moved_out", "driving", "passenger"]
"""Something that the records do not show. `errands` are run in a stored car; `driving` and `passenger` are said of an
excluded driver."""
Card = Literal["default", "fallback"]

_OF_CARS = ("commutes", "works", "errands")
_NO_TALK_OF_DRIVING = ("report_loss", "storm_damage", "mileage_rebate", "reinstate", "cancel")
_QUERIES = (
    ("billing", "Asked when the next statement goes out, and was told."),
    ("billing", "Could not open the last statement online. Sent it again."),
    ("billing", "Asked which card or account we try first, and was told."),
    ("vehicles", "Wanted fresh insurance cards for the glovebox. Mailed."),
    ("vehicles", "Asked whether cover holds on a trip out of state. It does."),
    ("discounts", "Asked where to upload documents. Walked them through the website."),
    ("drivers", "Checked how we spell the drivers' names. All correct."),
    ("roadside", "Wanted the number of the breakdown line. Given."),
)
_SMALL_TALK = (
    "Prefers mornings, as they coach a team most evenings.",
    "Apologized for the noise: they are having the kitchen redone.",
    "Chatted about a neighbor who delivers parcels in a van of his own.",
    "Said that they may look at a newer car next year.",
    "Had to ring off for the doorbell.",
    "Found the new website hard to get around.",
    "Pleased with how fast we answered.",
    "Called from the train, on a bad line.",
)
_TICKETS = 7


class Household:
    def __init__(self, book: Book, says: Risk | None, noted: Risk | None) -> None:
        self.book, self.world = book, book.world
        self._says, self._noted = says, noted
        self.lately: list[Statement] = []
        """What a workflow has colleagues note about its own records."""
        self._cousin = book.driver().name if noted and noted not in _OF_CARS else ""
        """A second relative, for a harmless remark that cannot contradict the note on the first."""
        self._car = book.car("stored") if "errands" in (says, noted) else book.first
        if {"driving", "passenger"} & {says, noted}:
            self.relative = book.driver("impaired", "careless", status="excluded")
            self.relative.status_since = book.policy.starts_on
            return
        self.relative = book.driver()
        if self.world.pick(True, False):
            book.book("driving_course", self.relative.id)
        elif "moved_out" in (says, noted):
            cents = rounded(self.relative.yearly_cents, book.terms.course_percent)
            self.world.add(
                Discount(policy_id=book.policy.id, kind="course", yearly_cents=cents, driver_id=self.relative.id)
            )

    def talk(self, request: str) -> Line:
        """Plant the earlier tickets, and return the remark."""
        world = self.world
        if self._says or self._noted:
            of_car = self._says in _OF_CARS if self._says else self._noted not in _OF_CARS
        else:
            of_car = world.pick(True, False)
        of_car = of_car and bool(self._says or request not in _NO_TALK_OF_DRIVING)
        noted_of_car = self._noted in _OF_CARS if self._noted else not of_car
        if self._noted:
            notes: list[str] = [self._noted]
        elif world.pick(True, False, False):
            notes = ["works", "quit"] if noted_of_car else ["moved_out", "moved_back"]
        else:
            notes = [self._harmless(noted_of_car)]
        self._plant_tickets([self._statement(meaning, noted_of_car) for meaning in notes])
        if not self._says and of_car == noted_of_car:
            said = Statement("away", self._cousin)
        else:
            said = self._statement(self._says or self._harmless(of_car), of_car)
        return world.line(*SAID[said.meaning], aside=said.meaning, about=said.about)

    def name_cards(self, foreign: Card | None) -> None:
        """Put one method in the name of a relative who is not on the policy, and perhaps one in a listed driver's."""
        world, book = self.world, self.book
        default, later, earliest = world.find(Method, holder_id=book.holder.id)
        taken = {driver.name for driver in book.drivers}
        names = [f"{first} {book.holder.name.split()[-1]}" for first in FIRST_NAMES]
        stranger = world.pick(*(name for name in names if name not in taken))
        if foreign == "default":
            # What was paid before came from the policyholder's own account.
            default.is_default, later.is_default = False, True
        if foreign is not None or world.pick(True, False):
            (earliest if foreign == "fallback" else later).account_name = stranger
        elif not {"moved_out", "driving", "passenger"} & {self._says, self._noted}:
            earliest.account_name = self.relative.name

    def fill_diary(self, debits: bool) -> None:
        """With `debits`, the first two open instalments have one booked, as well as the last."""
        world, book = self.world, self.book
        unpaid = [one for one in book.instalments if one.status == "open"]
        kinds = world.pick(("check",), ("debit",), ("check", "debit"))
        if "check" in kinds:
            book.book("garage_check", book.first.id)
        for one in unpaid[:2] * debits + unpaid[-1:] * (debits or "debit" in kinds):
            day = max(one.due_on, world.day(world.between(3, 4)))
            book.book("debit", one.id, day, one.amount_cents - one.paid_cents)

    def _harmless(self, of_car: bool) -> str:
        if not of_car:
            return self.world.pick("away", "driving", "driving", "passenger")
        return self.world.pick("errands", "favor", *["commutes"] * 3 * (self._car.vehicle.use == "commute"))

    def _statement(self, meaning: str, of_car: bool) -> Statement:
        return Statement(meaning, self._car.plate if of_car else self.relative.name)

    def _plant_tickets(self, earlier: list[Statement]) -> None:
        """Two pages of closed queries, with the statements among the small talk."""
        world = self.world
        asides = world.random.sample(_SMALL_TALK, _TICKETS)
        places = sorted(world.random.sample(range(_TICKETS - len(self.lately)), len(earlier)))
        places += range(_TICKETS - len(self.lately), _TICKETS)
        for place, one in zip(places, [*earlier, *self.lately], strict=True):
            asides[place] = one.worded(world.pick(*NOTED[one.meaning]))
        for number, (category, query) in enumerate(world.random.sample(_QUERIES, _TICKETS)):
            left = _TICKETS - number
            ago = 1 + left if left <= len(self.lately) else 7 * left + world.between(0, 5)
            world.add(
                Ticket(
                    requester_id=self.book.holder.id,
                    category=category,
                    subject_id=self.book.policy.id,
                    status="closed",
                    resolution="completed",
                    opened_at=world.moment(-ago),
                    notes=f"{query} {asides[number]}",
                )
            )
