"""Plants what the policyholder says in passing, and the earlier tickets on which colleagues noted remarks.

Every story has one spoken remark and one noted, of which one is about a car and the other about a relative.
Most are harmless because the records already agree with them, though their words may matter in another task.
"""

from typing import Literal

from thinkingbox import Line
from thinkingbox_sandboxes.insurance.tables import Discount
from thinkingbox_tasks.insurance.planting.records import Records, rounded_share
from thinkingbox_tasks.insurance.remarks import REMARKS, Mention
from thinkingbox_tasks.shared.remarks import add_closed_ticket

Risk = Literal["commutes", "works", "errands", "moved_out", "driving", "passenger"]
"""A change in risk that the records do not show.

`errands` are run in a stored car. `driving` and `passenger` are said of an excluded driver.
"""


_ABOUT_CARS = ("commutes", "works", "errands")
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


class RemarkPlanter:
    """The remarks of one story. The constructor plants the car and relatives that they are about."""

    def __init__(self, records: Records, says: Risk | None, noted: Risk | None) -> None:
        self.records, self.world = records, records.world
        self._says, self._noted = says, noted
        self.recent: list[Mention] = []
        """The remarks that a workflow adds about its own records. They go on the newest tickets."""
        self._cousin = records.driver().name if noted and noted not in _ABOUT_CARS else ""
        """A second relative, for a harmless remark that cannot contradict the note on the first."""
        self._car = records.car("stored") if "errands" in (says, noted) else records.first
        if {"driving", "passenger"} & {says, noted}:
            self.relative = records.driver("impaired", "careless", status="excluded")
            self.relative.status_since = records.policy.starts_on
            return
        self.relative = records.driver()
        if self.world.pick(True, False):
            records.booking("driving_course", self.relative.id)
        elif "moved_out" in (says, noted):
            cents = rounded_share(self.relative.yearly_cents, records.terms.course_percent)
            self.world.add(
                Discount(policy_id=records.policy.id, kind="course", yearly_cents=cents, driver_id=self.relative.id)
            )

    def plant(self, request: str) -> Line:
        """Plant the earlier tickets, and return the remark that the user makes in the chat."""
        world = self.world
        if self._says:
            about_car = self._says in _ABOUT_CARS
        else:
            about_car = self._noted not in _ABOUT_CARS if self._noted else world.pick(True, False)
            if request in _NO_TALK_OF_DRIVING:
                about_car = False
        noted_about_car = self._noted in _ABOUT_CARS if self._noted else not about_car
        if self._noted:
            notes: list[str] = [self._noted]
        elif world.pick(True, False, False):
            notes = ["works", "quit"] if noted_about_car else ["moved_out", "moved_back"]
        else:
            notes = [self._harmless_meaning(noted_about_car)]
        self._plant_tickets([self._mention(meaning, noted_about_car) for meaning in notes])
        if not self._says and about_car == noted_about_car:
            said = Mention("away", self._cousin)
        else:
            said = self._mention(self._says or self._harmless_meaning(about_car), about_car)
        return REMARKS[said.meaning].say(world, aside=said.meaning, about=said.about)

    @property
    def relative_who_may_pay(self) -> str | None:
        """The relative's name, unless they are excluded or have moved out."""
        return None if {"moved_out", "driving", "passenger"} & {self._says, self._noted} else self.relative.name

    def _harmless_meaning(self, about_car: bool) -> str:
        if not about_car:
            return self.world.pick("away", "driving", "driving", "passenger")
        if self._car.vehicle.use == "commute":
            return self.world.pick("errands", "favor", "commutes", "commutes", "commutes")
        return self.world.pick("errands", "favor")

    def _mention(self, meaning: str, about_car: bool) -> Mention:
        return Mention(meaning, self._car.plate if about_car else self.relative.name)

    def _plant_tickets(self, earlier: list[Mention]) -> None:
        """Plant two pages of closed queries, with the remarks among the small talk."""
        world = self.world
        comments = world.random.sample(_SMALL_TALK, _TICKETS)
        places = sorted(world.random.sample(range(_TICKETS - len(self.recent)), len(earlier)))
        places += range(_TICKETS - len(self.recent), _TICKETS)
        for place, mention in zip(places, [*earlier, *self.recent], strict=True):
            comments[place] = mention.note(world)
        for number, (category, query) in enumerate(world.random.sample(_QUERIES, _TICKETS)):
            left = _TICKETS - number
            ago = 1 + left if left <= len(self.recent) else 7 * left + world.between(0, 5)
            add_closed_ticket(
                world,
                self.records.holder.id,
                category=category,
                subject_id=self.records.policy.id,
                resolution="completed",
                opened_at=world.moment(-ago),
                notes=f"{query} {comments[number]}",
            )
