"""The firm's systems, software, courses, clients and stock.

Each task plants its own, so that it can set their state.
"""

from calendar import FRIDAY
from datetime import timedelta
from typing import Any, Literal

from thinkingbox_sandboxes.workplace.tables import (
    Client,
    Course,
    CourseSession,
    Employee,
    Engagement,
    Model,
    Practice,
    Software,
    Stock,
    System,
)
from thinkingbox_tasks.workplace.planting import records
from thinkingbox_tasks.workplace.planting.records import WorkplaceWorld

_CLIENTS = {
    "rail freight": ("Corvane Rail", "Tidewater Haulway"),
    "grocery": ("Pellam Grocers", "Norrowby Markets"),
    "hospitals": ("Saltmere Health", "Ardwyn Clinics"),
}
_PROJECTS = "Amberjack Bellwether Cinder Driftwood Egret Foxglove Gannet Hawthorn Isinglass Jackdaw Kittiwake".split()
_PRACTICE_KIT: dict[Practice, tuple[str, str]] = {
    "data": ("Sample Warehouse", "Plumbline Stats"),
    "operations": ("Process Library", "Flowwright"),
    "strategy": ("Market Archive", "Scenario Loom"),
}
_LAPTOPS: dict[Model, int] = {"light": 168_000, "power": 239_000, "standard": 142_000}


class Catalogue:
    """The planted catalogue.

    `project` is the engagement that a request is about. `sister` is for the same client, `rival` is for its
    competitor, and `unrelated` and `spare` are in other markets.
    """

    def __init__(self, world: WorkplaceWorld, owner: Employee) -> None:
        self.world, self.owner = world, owner
        self.security = world.add(Course(name="Information Security", mandatory=True, valid_days=365))
        self.conduct = world.add(Course(name="Professional Conduct", mandatory=True, valid_days=730))
        self.basics = self._elective("Financial Modelling", valid_days=540)
        self.advanced = self._elective("Advanced Valuation", prerequisite_id=self.basics.id)
        self.electives = [self._elective(name) for name in ("Negotiation Skills", "Leading Workshops", "Storylining")]
        world.random.shuffle(self.electives)
        self.seminar = world.add(Course(name="Clear Writing", price_cents=100 * world.between(180, 260)))

        self.intranet = self.system("Staff Portal", "open", standard_for="all")
        self.pipeline = self.system("Proposal Pipeline", "confidential")
        self.benchmarks = self.system("Benchmark Vault", "restricted", course_id=self.security.id)
        self.rates = self.system("Rate Card Ledger", "restricted")
        self.deals = self.system("Deal Archive", "restricted")
        self.systems = {
            practice: self.system(name, "confidential", standard_for=practice)
            for practice, (name, _) in _PRACTICE_KIT.items()
        }
        records.update(self.systems["data"], tier="restricted", course_id=self.security.id)

        self.mail = self._software("Postern Mail", standard_for="all")
        self.suite = self._software("Atelier Suite")
        self.sketch = self._software("Atelier Sketch", included_in_id=self.suite.id)
        self.slides = self._software("Atelier Slides", included_in_id=self.suite.id)
        self.extras = [self._software(name) for name in ("Surveyor Forms", "Ganttline", "Mapwright")]
        world.random.shuffle(self.extras)
        self.tools = {
            practice: self._software(name, standard_for=practice) for practice, (_, name) in _PRACTICE_KIT.items()
        }

        for model, price in _LAPTOPS.items():
            for office, units in zip(records.OFFICES, world.random.sample(range(2, 10), 3), strict=True):
                world.add(Stock(office=office, model=model, units=units, price_cents=price))

        pairs = [[world.add(Client(name=name, market=market)) for name in names] for market, names in _CLIENTS.items()]
        world.random.shuffle(pairs)
        (self.client, rival), (other, _), (third, _) = (world.random.sample(pair, 2) for pair in pairs)
        clients = [self.client, self.client, rival, other, third]
        self.project, self.sister, self.rival, self.unrelated, self.spare = (
            world.add(Engagement(name=f"Project {name}", client_id=client.id, lead_id=owner.id))
            for name, client in zip(world.random.sample(_PROJECTS, len(clients)), clients, strict=True)
        )
        self.workspace, self.sister_workspace, self.rival_workspace, self.other_workspace = (
            self.system(f"{engagement.name.split()[1]} Workspace", "confidential", engagement_id=engagement.id)
            for engagement in (self.project, self.sister, self.rival, self.unrelated)
        )
        self.add_ons: dict[str, Software] = {}
        """The software that goes with a system, keyed by the system's id."""
        for system, name in (
            (self.benchmarks, "Peerlens"),
            (self.rates, "Tariffsmith"),
            (self.workspace, "Docket Sync"),
        ):
            self.add_ons[system.id] = self._software(name)
            system.add_on_id = self.add_ons[system.id].id
        self.machine_bound = self._software("Lodestar Solver")

    def system(self, name: str, tier: Literal["open", "confidential", "restricted"], **columns: Any) -> System:
        return self.world.add(records.update(System(name=name, tier=tier, owner_id=self.owner.id), **columns))

    def sessions(self, course: Course, *places: int, after: int = 0) -> list[CourseSession]:
        """Plant weekly sessions with these numbers of free places, from the week after day `after`.

        The first is on a Friday, which a part-timer cannot attend.
        """
        monday = self.world.day(after + 7 - self.world.day(after).weekday())
        days = [
            monday + timedelta(weeks=week, days=self.world.between(1, 2) if week else FRIDAY)
            for week in range(len(places))
        ]
        return [
            self.world.add(CourseSession(course_id=course.id, day=day, places_left=left))
            for day, left in zip(days, places, strict=True)
        ]

    def _elective(self, name: str, **columns: Any) -> Course:
        return self.world.add(
            records.update(Course(name=name, price_cents=self.world.between(900, 1_250) * 100 + 99), **columns)
        )

    def _software(self, name: str, **columns: Any) -> Software:
        row = Software(name=name, price_cents=100 * self.world.between(120, 450), seats_free=self.world.between(2, 9))
        return self.world.add(records.update(row, **columns))
