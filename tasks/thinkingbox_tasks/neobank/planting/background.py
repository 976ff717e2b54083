"""The holidays, old bulletins and other customers that every task starts with."""

from datetime import date, timedelta

from thinkingbox import World
from thinkingbox_sandboxes.neobank.tables import Bulletin, Holiday
from thinkingbox_sandboxes.neobank.terms import BankTerms
from thinkingbox_tasks.neobank.planting.records import Records


def populate(world: World[BankTerms]) -> None:
    for year in (2026, 2027):
        for month in range(1, 13):
            day = date(year, month, world.between(6, 20))
            world.add(Holiday(day=day + timedelta(days=world.pick(0, 0, 3, 4) - day.weekday())))
    outage = world.day(-500)
    failure = world.day(-150)
    world.add(Bulletin(topic="outage", issued_on=outage, first_day=outage, last_day=outage, text="The app is down."))
    world.add(
        Bulletin(
            topic="merchant_failure",
            issued_on=failure,
            first_day=world.day(-260),
            last_day=failure,
            merchant="Skylark Coaches",
            text="This merchant has ceased trading.",
        )
    )
    for _ in range(30):
        records = Records(world)
        for _ in range(2):
            records.transfer(records.payee(), world.between(2_000, 40_000), world.day(-world.between(1, 90)))
        records.mandate()
        records.finish_statement()
