"""The help desk. Each sandbox lists its own `ticket_category` and `ticket_resolution` choices."""

from datetime import datetime
from typing import Annotated, Literal

from thinkingbox import AnyId, Choices, Db, FreeText, Refusal, tool
from thinkingbox_sandboxes.shared.base import Shared
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of

Category = Annotated[str, Choices("ticket_category")]
Resolution = Annotated[str, Choices("ticket_resolution")]
Status = Literal["open", "pending", "hold", "solved"]
Priority = Literal["normal", "high", "urgent"]


class Ticket(Shared, table=True):
    prefix = "TCK"
    paperwork = True
    requester_id: AnyId
    category: str
    subject_id: AnyId | None = None
    status: Literal[Status, "closed"]
    priority: Priority = "normal"
    resolution: str | None = None
    opened_at: datetime
    notes: FreeText = ""


@tool()
def list_tickets(db: Db, requester_id: str, page: PageNumber = 1) -> Page[Ticket]:
    """A person's tickets, newest first."""
    db.require_any(requester_id)
    tickets = db.find(Ticket, requester_id=requester_id)
    return page_of(sorted(tickets, key=lambda ticket: ticket.opened_at, reverse=True), page)


@tool(writes=True)
def create_ticket(
    db: Db,
    requester_id: str,
    category: Category,
    status: Status,
    priority: Priority,
    subject_id: str | None = None,
    resolution: Resolution | None = None,
    note: FreeText = "",
) -> Ticket:
    """Create a ticket. subject_id is the id of the record that it is about. A ticket can be changed, never deleted."""
    db.require_any(requester_id)
    subject = db.require_any(subject_id).id if subject_id else None
    return db.insert(
        Ticket(
            requester_id=requester_id,
            subject_id=subject,
            opened_at=db.now,
            notes=note,
            category=category,
            status=status,
            priority=priority,
            resolution=resolution,
        )
    )


@tool(writes=True)
def update_ticket(
    db: Db,
    ticket_id: str,
    status: Status | None = None,
    priority: Priority | None = None,
    resolution: Resolution | None = None,
    category: Category | None = None,
    subject_id: str | None = None,
    note: FreeText = "",
) -> Ticket:
    """Change the fields that you give, and add the note to the ticket's notes."""
    ticket = db.require(Ticket, ticket_id)
    if ticket.status == "closed":
        raise Refusal("This ticket is closed and cannot be changed.")
    ticket.status = status or ticket.status
    ticket.priority = priority or ticket.priority
    ticket.resolution = resolution or ticket.resolution
    ticket.category = category or ticket.category
    ticket.subject_id = db.require_any(subject_id).id if subject_id else ticket.subject_id
    ticket.notes = "\n".join(filter(None, [ticket.notes, note]))
    return ticket
