"""Recording a request in a help desk ticket. Every handbook with a help desk calls the rule for this TKT-1."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from thinkingbox import Desk, Step
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status, Ticket, create_ticket, list_tickets, update_ticket
from thinkingbox_tasks.shared.calls import all_pages

STATUSES: tuple[Status, ...] = ("solved", "pending", "hold")
"""The statuses in which a request can end."""


@dataclass(frozen=True)
class RequestTicket:
    """The ticket in which a request will be recorded."""

    desk: Desk
    requester_id: str
    category: str
    subject_id: str | None = None
    earlier: Ticket | None = None
    """The existing ticket to continue, or None to create one."""

    def file(self, resolution: str, status: Status, priority: Priority) -> None:
        """Update the earlier ticket, or create one."""
        note = f"Handled in chat: {resolution.replace('_', ' ')}."
        if self.earlier:
            # Only what changes is sent, so that every argument of the call is graded.
            self.desk.call(
                update_ticket,
                self.earlier.id,
                status=None if status == self.earlier.status else status,
                priority=None if priority == self.earlier.priority else priority,
                resolution=None if resolution == self.earlier.resolution else resolution,
                note=note,
            )
        else:
            self.desk.call(
                create_ticket, self.requester_id, self.category, status, priority, self.subject_id, resolution, note
            )


def read_tickets(desk: Desk, requester_id: str) -> Iterator[Ticket]:
    """Yield a person's tickets, newest first."""
    return all_pages(lambda page: desk.call(list_tickets, requester_id, page=page))


def ticket_for(
    desk: Desk, requester_id: str, category: str, subject_id: str | None, tickets: Iterable[Ticket] | None = None
) -> RequestTicket:
    """Return a request's ticket, which continues any unclosed one with the same category and subject.

    Pass the requester's `tickets` if the procedure has already read them.
    """
    if tickets is None:
        tickets = read_tickets(desk, requester_id)
    for ticket in tickets:
        is_candidate = ticket.subject_id == subject_id and ticket.status != "closed"
        if is_candidate and desk.rule("TKT-1", ticket.category == category):
            return RequestTicket(desk, requester_id, category, subject_id, ticket)
    return RequestTicket(desk, requester_id, category, subject_id)


def ticket_opened_first(steps: list[Step]) -> list[Step]:
    """Return another route to the same state: open each new ticket before the work, and settle it afterwards."""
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
