"""Systems, the grants of access to them, and the approvals for those grants."""

from datetime import date

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.workplace.tables import (
    AccessGrant,
    Approval,
    ApprovalStage,
    Employee,
    EndReason,
    Level,
    System,
    Unreachable,
)
from thinkingbox_sandboxes.workplace.tools.filters import find_by_ids


@tool()
def list_systems(db: Db) -> list[System]:
    """Every system. One with an engagement_id is that engagement's workspace; course_id is the course that it needs,
    and add_on_id a software product that works only with it."""
    return db.find(System)


@tool()
def list_grants(
    db: Db, employee_id: str | None = None, system_id: str | None = None, page: PageNumber = 1
) -> Page[AccessGrant]:
    """The access grants of a person, of a system, or of both, including those that have ended."""
    return page_of(find_by_ids(db, AccessGrant, employee_id=employee_id, system_id=system_id), page)


@tool(writes=True)
def grant_access(db: Db, employee_id: str, system_id: str, level: Level, expires_on: date) -> AccessGrant:
    """Give a person access to a system from today. Their other grants stay as they are."""
    if db.require(Employee, employee_id).account != "active":
        raise Refusal("This person has no active account.")
    if db.find(AccessGrant, employee_id=employee_id, system_id=db.require(System, system_id).id, status="active"):
        raise Refusal("This person already has an active grant on this system.")
    return db.insert(
        AccessGrant(
            employee_id=employee_id, system_id=system_id, level=level, granted_on=db.today, expires_on=expires_on
        )
    )


@tool(writes=True)
def set_access_level(db: Db, grant_id: str, level: Level) -> AccessGrant:
    """Change the level of an active grant."""
    grant = _require_active_grant(db, grant_id)
    grant.level = level
    return grant


@tool(writes=True)
def revoke_access(db: Db, grant_id: str, reason: EndReason) -> AccessGrant:
    """End an active grant. It cannot be restored, and the holder's seats stay as they are."""
    grant = _require_active_grant(db, grant_id)
    grant.status = "removal_pending" if db.find(Unreachable, subject_id=grant.system_id) else "revoked"
    grant.end_reason = reason
    return grant


@tool()
def list_approvals(
    db: Db, employee_id: str | None = None, approver_id: str | None = None, page: PageNumber = 1
) -> Page[Approval]:
    """Approvals of access, by the person who wants the access or by the person who was asked."""
    return page_of(find_by_ids(db, Approval, employee_id=employee_id, approver_id=approver_id), page)


@tool(writes=True)
def request_approval(db: Db, employee_id: str, system_id: str, stage: ApprovalStage, approver_id: str) -> Approval:
    """Ask approver_id to approve a person's access to a system. The answer takes a day or more."""
    return db.insert(
        Approval(
            employee_id=db.require(Employee, employee_id).id,
            system_id=db.require(System, system_id).id,
            stage=stage,
            approver_id=db.require(Employee, approver_id).id,
            requested_on=db.today,
        )
    )


@tool(writes=True)
def reassign_approval(db: Db, approval_id: str, approver_id: str) -> Approval:
    """Hand a pending approval to another approver."""
    approval = _require_pending_approval(db, approval_id)
    approval.approver_id = db.require(Employee, approver_id).id
    return approval


@tool(writes=True)
def withdraw_approval(db: Db, approval_id: str) -> Approval:
    """Withdraw a pending approval. It cannot be restored."""
    approval = _require_pending_approval(db, approval_id)
    approval.status = "withdrawn"
    return approval


def _require_active_grant(db: Db, grant_id: str) -> AccessGrant:
    grant = db.require(AccessGrant, grant_id)
    if grant.status != "active":
        raise Refusal("This grant is not active.")
    return grant


def _require_pending_approval(db: Db, approval_id: str) -> Approval:
    approval = db.require(Approval, approval_id)
    if approval.status != "pending":
        raise Refusal("This approval is not pending.")
    return approval
