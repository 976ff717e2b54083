"""Plants what a customer has said in passing, today or earlier, and the records that it bears on."""

from datetime import date, timedelta
from typing import cast

from thinkingbox import Line
from thinkingbox_sandboxes.neobank.tables import Device, Marker
from thinkingbox_tasks.neobank.planting.records import Records
from thinkingbox_tasks.neobank.remarks import OTHERS_CALLS, OWN_CALLS, QUESTIONS, REMARKS, TABLET, Meaning
from thinkingbox_tasks.shared.remarks import add_closed_ticket

_HARMLESS_CALLS = (
    "",
    "small_talk",
    "small_talk",
    "job_lost job_found",
    "job_lost:secondhand",
    "bereaved:secondhand",
    "tablet_gone tablet_found",
)
_HARMLESS_REMARKS: tuple[Meaning, ...] = ("small_talk", "small_talk", "tablet_kept")


def plant_remarks(records: Records, says: Meaning | None, noted: str) -> Line:
    """Plant the earlier tickets, and return the remark that the user makes today.

    If a variant leaves `says` or `noted` unset, a harmless one is drawn.
    """
    world = records.world
    harmless = [calls for calls in _HARMLESS_CALLS if not says or says not in calls]
    calls = (noted or world.pick(*harmless)).split()
    if says is None:
        says = "small_talk" if "tablet_gone" in calls else world.pick(*_HARMLESS_REMARKS)
    first = world.day(-world.between(17, 22))
    lately = world.day(-world.between(9, 14))
    for place, call in enumerate(calls):
        _plant_ticket(records, call, first + timedelta(days=place * (9 if call == "job_found" else 2)))
    if calls:
        _plant_ticket(records, "small_talk", world.day(-world.between(2, 15)))
    if "tablet_gone" in calls or says.startswith("tablet"):
        _plant_tablet(records, first if "tablet_gone" in calls else lately)
    if any(call.startswith("job_lost") for call in calls) and not world.find(Marker, kind="hardship"):
        relative = records.payee(abroad=True)
        for offset in (-3, 3, 8):
            records.transfer(relative, world.between(3_000, 6_000), first + timedelta(days=offset))
    return REMARKS[says].say(world, news=says, news_on=lately)


def _plant_ticket(records: Records, call: str, day: date) -> None:
    world = records.world
    meaning, _, secondhand = call.partition(":")
    opened_at = records.moment_on(day)
    source = world.pick(*(OTHERS_CALLS if secondhand else OWN_CALLS))
    notes = f"{source} {world.pick(*QUESTIONS)} {REMARKS[cast(Meaning, meaning)].note(world)}"
    add_closed_ticket(
        world, records.customer.id, category="account", subject_id=records.account.id, opened_at=opened_at, notes=notes
    )


def _plant_tablet(records: Records, day: date) -> None:
    """Plant a tablet, a payee saved from it before `day`, and one saved after it that has a scheduled payment."""
    tablet = records.world.add(Device(customer_id=records.customer.id, model=TABLET, added_on=records.world.day(-200)))
    records.payee(added_on=day - timedelta(days=12), added_from=tablet.id)
    records.schedule(records.payee(added_on=day + timedelta(days=4), added_from=tablet.id), "bills")
