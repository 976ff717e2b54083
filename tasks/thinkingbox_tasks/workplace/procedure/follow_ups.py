"""Hands over what may not stay with somebody who goes on leave, or who has left the firm."""

from collections import Counter
from datetime import date

from thinkingbox_sandboxes.workplace.tables import Employee
from thinkingbox_sandboxes.workplace.tools.access import list_approvals, reassign_approval, withdraw_approval
from thinkingbox_sandboxes.workplace.tools.directory import list_delegations, revoke_delegation
from thinkingbox_sandboxes.workplace.tools.leave import list_leave
from thinkingbox_sandboxes.workplace.tools.training import Attendance, list_courses, list_enrolments, list_sessions
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.grants import approval_recipient
from thinkingbox_tasks.workplace.procedure.training import book, cancel_place, first_session


def _booked_places(case: Case, person: Employee) -> list[Attendance]:
    return [
        place for place in case.read_all(list_enrolments, employee_id=person.id) if place.enrolment.status == "booked"
    ]


def hand_over_for_leave(case: Case, person: Employee, periods: list[tuple[date, date]]) -> None:
    """Revoke the delegations that a person holds during these periods, and rebook their courses."""
    for held in case.read(list_delegations, delegate_id=person.id):
        clash = any(held.starts_on <= last and held.ends_on >= first for first, last in periods)
        if not held.revoked and case.rule("AUT-8", clash):
            case.desk.call(revoke_delegation, held.id)
    for place in _booked_places(case, person):
        if case.rule("TRN-9", any(first <= place.day <= last for first, last in periods)):
            cancel_place(case, place)
            case.forget(list_leave, list_sessions)
            course = next(course for course in case.read(list_courses) if course.id == place.course_id)
            book(case, person, first_session(case, person, course, Counter(), case.today), place.enrolment.budget_cents)


def hand_over_for_good(case: Case, leaver: Employee) -> None:
    """Withdraw or reassign a leaver's approvals, and cancel their delegations and course places."""
    for approval in case.read_all(list_approvals, employee_id=leaver.id):
        if approval.status == "pending" and case.rule("AUT-9", True):
            case.desk.call(withdraw_approval, approval.id)
    for approval in case.read_all(list_approvals, approver_id=leaver.id):
        if approval.status == "pending" and case.rule("AUT-9", True):
            case.desk.call(
                reassign_approval, approval.id, approval_recipient(case, str(leaver.manager_id), approval.employee_id)
            )
    for delegation in (*case.read(list_delegations, leaver.id), *case.read(list_delegations, delegate_id=leaver.id)):
        if not delegation.revoked and case.rule("AUT-9", delegation.ends_on >= case.today):
            case.desk.call(revoke_delegation, delegation.id)
    for place in _booked_places(case, leaver):
        if case.rule("TRN-10", True):
            cancel_place(case, place)
