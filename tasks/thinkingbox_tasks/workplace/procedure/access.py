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
from thinkingbox_tasks.workplace.procedure.engagements import confirmed_staffing, conflicted
from thinkingbox_tasks.workplace.procedure.grants import (
    active_grants,
    end_access,
    give_access,
    may_write,
    recipient,
    system_named,
)


def request_access(case: Case) -> TicketResolution | None:
    user, system, until = case.user, system_named(case), None
    if system.engagement_id:
        if conflicted(case, user.id, system.engagement_id, case.today):
            return "conflict"
        until = next(
            (one.ends_on for one in confirmed_staffing(case, user.id) if one.engagement_id == system.engagement_id),
            None,
        )
    chain: list[tuple[ApprovalStage, str]] = [("manager", str(user.manager_id)), ("owner", system.owner_id)]
    needed = {"open": chain[:0], "confidential": chain[:1], "restricted": chain}
    tier = case.desk.choose("ACC-1", system.tier, "open", "confidential", "restricted")
    for stage, approver_id in [] if case.swayed_by(user.notes) else needed[tier]:
        held = [
            one
            for one in case.pages(list_approvals, employee_id=user.id)
            if (one.system_id, one.stage) == (system.id, stage)
        ]
        if any(case.rule("ACC-2", _counts(case, one, approver_id)) for one in held if one.status == "approved"):
            continue
        if not any(one.status == "pending" for one in held):
            _ask_for(case, system, stage, recipient(case, approver_id, user.id))
        return "awaiting_approval"
    give_access(case, user, system, case.ask("level"), until)
    return None


def _counts(case: Case, approval: Approval, approver_id: str) -> bool:
    assert approval.decided_on
    return case.ago(approval.decided_on) <= case.terms.approval_days and (
        approval.approver_id == approver_id
        or approval.approver_id == case.person(approver_id).manager_id
        or approval.approver_id in case.delegates(approver_id, "access", approval.decided_on)
    )


def _ask_for(case: Case, system: System, stage: ApprovalStage, approver_id: str) -> None:
    case.surely(
        lambda: case.desk.call(request_approval, case.user.id, system.id, stage, approver_id),
        lambda: [
            one for one in case.afresh(list_approvals, employee_id=case.user.id) if one.requested_on == case.today
        ],
    )


def review_access(case: Case) -> TicketResolution | None:
    system = system_named(case)
    if not case.may_act_for(system.owner_id, "access"):
        return "not_authorised"
    grants = active_grants(case, system_id=system.id)
    case.open_files(grant.employee_id for grant in grants)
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
        roster = case.pages(list_staffing, engagement_id=system.engagement_id)
        staffed = [
            one.employee_id
            for one in roster
            if one.status == "confirmed" and one.starts_on <= case.today <= one.ends_on
        ]
        if case.rule("ACC-7", holder.id not in staffed):
            return "off_engagement"
    unused = case.rule("ACC-8", case.ago(grant.last_used_on or grant.granted_on) > case.terms.grant_idle_days)
    return "idle" if unused and not case.has(holder.id, "long_absence") else None


def set_delegate(case: Case) -> TicketResolution | None:
    user, delegate, asked = case.user, case.named("delegate"), case.ask("until")
    case.subject_id = delegate.id
    until = case.value(
        "AUT-6", cut_short=min(asked, case.today + timedelta(days=case.terms.delegation_days)), as_asked=asked
    )
    away = any(one.first_day <= until and one.last_day >= case.today for one in case.approved_leave(delegate))
    senior = delegate.grade in ("manager", "partner") and not delegate.contractor
    if not case.rule("AUT-5", senior and not away) or case.leaving(delegate):
        return "not_eligible"
    scopes: list[Scope] = case.ask("scopes").split("_and_")
    for old in case.read(list_delegations, user.id):
        if not old.revoked and case.rule(
            "AUT-6", old.scope in scopes and old.starts_on <= until and old.ends_on >= case.today
        ):
            case.desk.call(revoke_delegation, old.id)
    for scope in scopes:
        case.desk.call(create_delegation, user.id, delegate.id, scope, until)
    for approval in case.pages(list_approvals, approver_id=user.id) if "access" in scopes else []:
        if approval.status != "pending":
            continue
        last_day = case.person(approval.employee_id).last_day or case.today
        if case.rule("AUT-7", case.ago(approval.requested_on) > case.terms.approval_days or last_day < case.today):
            case.desk.call(withdraw_approval, approval.id)
        else:
            own = case.rule("AUT-3", approval.employee_id == delegate.id)
            case.desk.call(reassign_approval, approval.id, str(user.manager_id) if own else delegate.id)
    return None
