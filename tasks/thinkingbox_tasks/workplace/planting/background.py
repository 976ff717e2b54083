"""The firm's holidays, its old bulletins and its other people, which every task starts with."""

from datetime import date
from typing import Literal

from thinkingbox_sandboxes.workplace.tables import Holiday, Office
from thinkingbox_tasks.workplace.planting import records
from thinkingbox_tasks.workplace.planting.records import WorkplaceWorld

_HOLIDAYS: list[tuple[Literal[Office, "all"], int, int, str]] = [
    ("all", 1, 1, "New Year"),
    ("all", 3, 26, "Spring holiday"),
    ("all", 5, 31, "Late spring holiday"),
    ("dunmere", 6, 18, "Harbour day"),
    ("all", 7, 5, "Summer holiday"),
    ("westerly", 8, 2, "Charter day"),
    ("all", 9, 6, "Harvest holiday"),
    ("ashbury", 10, 11, "Founders' day"),
    ("all", 11, 25, "Autumn holiday"),
    ("all", 12, 24, "Winter holiday"),
]


def populate(world: WorkplaceWorld) -> None:
    terms = world.terms
    for office, month, day, name in _HOLIDAYS:
        world.add(Holiday(office=office, day=date(world.today.year, month, day), name=name))
    for number, place in enumerate(records.OFFICES):
        records.bulletin(world, "meal_cap", place, terms.meal_cap + 1_500, -330 + 20 * number, -250)
    records.bulletin(world, "mile_rate", "dunmere", terms.mile_rate + 6, -420, -340)
    head = records.hire(world, None, grade="partner")
    for place in records.OFFICES:
        for practice in records.PRACTICES:
            manager = records.hire(world, head, grade="manager", office=place, practice=practice)
            for _ in range(5):
                who = records.hire(world, manager)
                records.device(world, who, world.between(30, 1_000), "power" if practice == "data" else "standard")
                records.payroll(world, who, "home_office", 100 * world.between(90, 380), world.between(10, 500))
                records.leave_year(world, who, world.between(6, 16))
