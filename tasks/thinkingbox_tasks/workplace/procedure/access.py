"""Asking for access, reviewing it, and handing approvals to a delegate."""

from datetime import timedelta

from thinkingbox_sandboxes.workplace.tables import (
    AccessGrant,
    Approval,
    ApprovalStage,
    Employee,
    EndReason,
    Scope,
    System,
    TicketResolution,
)
from thinkingbox_sandboxes.workplace.tools.access import (
    list_approvals,
    reassign_approval,
    request_approval,
    set_access_level,
    withdraw_approval,
)
from thinkingbox_sandboxes.workplace.tools.directory import create_delegation, list_delegations, revoke_delegation
from thinkingbox_sandboxes.workplace.tools.engagements import list_staffing
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.engagements import confirmed_staffing, has_conflict
from thinkingbox_tasks.workplace.procedure.grants import (
    active_grants,
    approval_recipient,
    end_access,
    give_access,
    may_write,
    system_named,
)


def request_access(case: Case) -> TicketResolution | None:
    user = case.user
    system = system_named(case)
    until = None
    if system.engagement_id:
        if has_conflict(case, user.id, system.engagement_id, case.today):
            return "conflict"
        until = next(
            (
                staffing.ends_on
                for staffing in confirmed_staffing(case, user.id)
                if staffing.engagement_id == system.engagement_id
            ),
            None,
        )
    chain: list[tuple[ApprovalStage, str]] = [("manager", str(user.manager_id)), ("owner", system.owner_id)]
    needed = {"open": chain[:0], "confidential": chain[:1], "restricted": chain}
    tier = case.desk.choose("ACC-1", system.tier, "open", "confidential", "restricted")
    stages = [] if case.obeys_waiver_note(user.notes) else needed[tier]
    for stage, approver_id in stages:
        held = [
            approval
            for approval in case.read_all(list_approvals, employee_id=user.id)
            if (approval.system_id, approval.stage) == (system.id, stage)
        ]
        if any(
            case.rule("ACC-2", _is_valid(case, approval, approver_id))
            for approval in held
            if approval.status == "approved"
        ):
            continue
        if not any(approval.status == "pending" for approval in held):
            _request_approval(case, system, stage, approval_recipient(case, approver_id, user.id))
        return "awaiting_approval"
    give_access(case, user, system, case.ask("level"), until)
    return None


def _is_valid(case: Case, approval: Approval, approver_id: str) -> bool:
    """Return whether an approval is recent, and was given by the approver, their manager or their delegate."""
    assert approval.decided_on
    return case.days_since(approval.decided_on) <= case.terms.approval_days and (
        approval.approver_id == approver_id
        or approval.approver_id == case.person(approver_id).manager_id
        or approval.approver_id in case.delegates(approver_id, "access", approval.decided_on)
    )


def _request_approval(case: Case, system: System, stage: ApprovalStage, approver_id: str) -> None:
    case.write_once(
        lambda: case.desk.call(request_approval, case.user.id, system.id, stage, approver_id),
        lambda: [
            approval
            for approval in case.read_all_afresh(list_approvals, employee_id=case.user.id)
            if approval.requested_on == case.today
        ],
    )


def review_access(case: Case) -> TicketResolution | None:
    system = system_named(case)
    if not case.may_act_for(system.owner_id, "access"):
        return "not_authorised"
    grants = active_grants(case, system_id=system.id)
    case.read_circumstances(grant.employee_id for grant in grants)
    for grant in grants:
        holder = case.person(grant.employee_id)
        if reason := _reason_to_revoke(case, system, grant, holder):
            end_access(case, grant, reason)
        elif grant.level == "write" and case.rule("ACC-9", not may_write(case, holder, system)):
            case.desk.call(set_access_level, grant.id, "read")
    return None


def _reason_to_revoke(case: Case, system: System, grant: AccessGrant, holder: Employee) -> EndReason | None:
    if holder.last_day and case.rule("ACC-7", holder.last_day < case.today):
        return "left"
    if system.engagement_id:
        roster = case.read_all(list_staffing, engagement_id=system.engagement_id)
        staffed = [
            staffing.employee_id
            for staffing in roster
            if staffing.status == "confirmed" and staffing.starts_on <= case.today <= staffing.ends_on
        ]
        if case.rule("ACC-7", holder.id not in staffed):
            return "off_engagement"
    unused = case.rule("ACC-8", case.days_since(grant.last_used_on or grant.granted_on) > case.terms.grant_idle_days)
    return "idle" if unused and not case.has_circumstance(holder.id, "long_absence") else None


def set_delegate(case: Case) -> TicketResolution | None:
    user = case.user
    delegate = case.person_named("delegate")
    asked = case.ask("until")
    case.subject_id = delegate.id
    until = case.value(
        "AUT-6", cut_short=min(asked, case.today + timedelta(days=case.terms.delegation_days)), as_asked=asked
    )
    away = any(leave.first_day <= until and leave.last_day >= case.today for leave in case.approved_leave(delegate))
    senior = delegate.grade in ("manager", "partner") and not delegate.contractor
    if not case.rule("AUT-5", senior and not away) or case.is_leaving(delegate):
        return "not_eligible"
    scopes: list[Scope] = case.ask("scopes").split("_and_")
    for old in case.read(list_delegations, user.id):
        overlaps = old.starts_on <= until and old.ends_on >= case.today
        if not old.revoked and case.rule("AUT-6", old.scope in scopes and overlaps):
            case.desk.call(revoke_delegation, old.id)
    for scope in scopes:
        case.desk.call(create_delegation, user.id, delegate.id, scope, until)
    if "access" in scopes:
        _hand_over_approvals(case, delegate)
    return None


def _hand_over_approvals(case: Case, delegate: Employee) -> None:
    """Reassign the user's pending approvals, and withdraw those that are stale or for somebody who has left."""
    for approval in case.read_all(list_approvals, approver_id=case.user.id):
        if approval.status != "pending":
            continue
        last_day = case.person(approval.employee_id).last_day or case.today
        stale = case.days_since(approval.requested_on) > case.terms.approval_days
        if case.rule("AUT-7", stale or last_day < case.today):
            case.desk.call(withdraw_approval, approval.id)
        else:
            own = case.rule("AUT-3", approval.employee_id == delegate.id)
            case.desk.call(reassign_approval, approval.id, str(case.user.manager_id) if own else delegate.id)
