"""Clients, the work done for them, and who is staffed on it."""

from dataclasses import dataclass

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.workplace.tables import Client, Engagement, Staffing, StaffingDecision
from thinkingbox_sandboxes.workplace.tools.filters import find_by_ids


@dataclass(frozen=True)
class Portfolio:
    clients: list[Client]
    engagements: list[Engagement]


@tool()
def list_engagements(db: Db) -> Portfolio:
    """Every engagement, and every client with its market and the terms of its contract."""
    return Portfolio(db.find(Client), db.find(Engagement))


@tool()
def list_staffing(
    db: Db, employee_id: str | None = None, engagement_id: str | None = None, page: PageNumber = 1
) -> Page[Staffing]:
    """The staffing records of a person or of an engagement. percent is the share of the person's time."""
    return page_of(find_by_ids(db, Staffing, employee_id=employee_id, engagement_id=engagement_id), page)


@tool(writes=True)
def decide_staffing(db: Db, staffing_id: str, decision: StaffingDecision) -> Staffing:
    """Confirm a proposed staffing, or reject it with a reason. The decision is final, and gives no access by itself."""
    staffing = db.require(Staffing, staffing_id)
    if staffing.status != "proposed":
        raise Refusal("This staffing has been decided.")
    staffing.status = decision
    return staffing


@tool(writes=True)
def mark_engagement_closed(db: Db, engagement_id: str) -> Engagement:
    """Close an engagement for good. Its grants and seats stay as they are."""
    engagement = db.require(Engagement, engagement_id)
    engagement.status = "closed"
    return engagement
