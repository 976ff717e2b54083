"""Steps of a procedure that are the same in every business."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from thinkingbox import Desk, Timeout
from thinkingbox.base.records.task import Step
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status, Ticket, create_ticket, list_tickets, update_ticket
from thinkingbox_sandboxes.shared.paging import Page

T = TypeVar("T")

STATUSES: tuple[Status, ...] = ("solved", "pending", "hold")


def every(fetch: Callable[[int], Page[T]]) -> Iterator[T]:
    """The results of page after page. It fetches no further than it is read."""
    page = fetch(1)
    yield from page.results
    for number in range(2, page.pages + 1):
        yield from fetch(number).results


def surely(desk: Desk, rule: str, write: Callable[[], T], written: Callable[[], Sequence[T]]) -> T | None:
    """Make a write that may time out. `written` looks up the rows that it would have made."""
    try:
        return write()
    except Timeout:
        found = written()
        return next(iter(found), None) if desk.rule(rule, bool(found)) else write()


def earlier_ticket(desk: Desk, rule: str, requester_id: str, category: str, subject_id: str | None) -> Ticket | None:
    """The ticket to continue: the same category and subject, and not closed."""
    for ticket in every(lambda page: desk.call(list_tickets, requester_id, page=page)):
        if (
            ticket.subject_id == subject_id
            and ticket.status != "closed"
            and desk.rule(rule, ticket.category == category)
        ):
            return ticket
    return None


def file_ticket(
    desk: Desk,
    earlier: Ticket | None,
    requester_id: str,
    category: str,
    subject_id: str | None,
    *,
    resolution: str,
    status: Status,
    priority: Priority,
) -> None:
    note = f"Handled in chat: {resolution.replace('_', ' ')}."
    if earlier:
        # Only what changes is sent, so that every argument of the call is graded.
        desk.call(
            update_ticket,
            earlier.id,
            status=None if status == earlier.status else status,
            priority=None if priority == earlier.priority else priority,
            resolution=None if resolution == earlier.resolution else resolution,
            note=note,
        )
    else:
        desk.call(create_ticket, requester_id, category, status, priority, subject_id, resolution, note)


def ticket_opened_first(steps: list[Step]) -> list[Step]:
    """A route: open each new ticket before the work, and settle it afterwards."""
    opening: list[Step] = []
    rest: list[Step] = []
    for step in steps:
        if step.tool != create_ticket.name or not step.writes:
            rest.append(step)
            continue
        settled = {name: step.arguments[name] for name in ("status", "priority", "resolution")}
        blank = {name: value for name, value in step.arguments.items() if name not in settled}
        opening.append(step.model_copy(update={"arguments": blank | {"status": "open", "priority": "normal"}}))
        rest.append(Step(tool=update_ticket.name, arguments={"ticket_id": step.creates[0], **settled}, writes=True))
    return opening + rest
