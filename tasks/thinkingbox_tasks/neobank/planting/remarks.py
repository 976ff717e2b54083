"""Planting what a customer has mentioned, today or earlier, and the records that it touches."""

from datetime import date, timedelta
from typing import cast

from thinkingbox import Line
from thinkingbox_sandboxes.neobank.tables import Device, Marker
from thinkingbox_sandboxes.shared.helpdesk import Ticket
from thinkingbox_tasks.neobank.planting.records import Books
from thinkingbox_tasks.neobank.remarks import NOTED, OTHERS_CALLS, OWN_CALLS, QUESTIONS, SAID, TABLET, News

_HARMLESS_CALLS = (
    "",
    "small_talk",
    "small_talk",
    "job_lost job_found",
    "job_lost:hearsay",
    "bereaved:hearsay",
    "tablet_gone tablet_found",
)
_HARMLESS_REMARKS: tuple[News, ...] = ("small_talk", "small_talk", "tablet_kept")


def plant_news(books: Books, says: News | None, told: str) -> Line:
    """Returns the remark that the user makes today. Whatever a variant leaves unset is drawn from what is harmless."""
    world = books.world
    harmless = [calls for calls in _HARMLESS_CALLS if not says or says not in calls]
    calls = (told or world.pick(*harmless)).split()
    if says is None:
        says = "small_talk" if "tablet_gone" in calls else world.pick(*_HARMLESS_REMARKS)
    first, lately = world.day(-world.between(17, 22)), world.day(-world.between(9, 14))
    for place, call in enumerate(calls):
        _note(books, call, first + timedelta(days=place * (9 if call == "job_found" else 2)))
    if calls:
        _note(books, "small_talk", world.day(-world.between(2, 15)))
    if "tablet_gone" in calls or says.startswith("tablet"):
        _tablet(books, first if "tablet_gone" in calls else lately)
    if any(call.startswith("job_lost") for call in calls) and not world.find(Marker, kind="hardship"):
        relative = books.payee(abroad=True)
        for offset in (-3, 3, 8):
            books.transfer(relative, world.between(3_000, 6_000), first + timedelta(days=offset))
    return world.line(*SAID[says], news=says, news_on=lately)


def _note(books: Books, call: str, day: date) -> None:
    world, (news, _, hearsay) = books.world, call.partition(":")
    parts = (OTHERS_CALLS if hearsay else OWN_CALLS, QUESTIONS, NOTED[cast(News, news)])
    world.add(
        Ticket(
            requester_id=books.customer.id,
            subject_id=books.account.id,
            category="account",
            status="closed",
            opened_at=books.at(day),
            notes=" ".join(world.pick(*wordings) for wordings in parts),
        )
    )


def _tablet(books: Books, day: date) -> None:
    """One payee was saved from it before that day, and one with a scheduled payment after it."""
    tablet = books.world.add(Device(customer_id=books.customer.id, model=TABLET, added_on=books.world.day(-200)))
    books.payee(added_on=day - timedelta(days=12), added_from=tablet.id)
    books.schedule(books.payee(added_on=day + timedelta(days=4), added_from=tablet.id), "bills")
