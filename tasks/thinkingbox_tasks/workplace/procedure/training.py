"""Certificates, and booking, cancelling and renewing courses."""

from collections import Counter
from datetime import date, timedelta

from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.workplace.tables import Course, CourseSession, Employee, TicketResolution
from thinkingbox_sandboxes.workplace.tools.training import (
    Attendance,
    cancel_enrolment,
    enrol,
    list_courses,
    list_enrolments,
    list_sessions,
    promote_from_waitlist,
)
from thinkingbox_tasks.workplace.dates import business_day, is_open
from thinkingbox_tasks.workplace.procedure.case import Case


def attendance(case: Case, person: Employee, course_id: str, status: str) -> list[Attendance]:
    history = case.pages(list_enrolments, employee_id=person.id)
    return [one for one in history if one.course_id == course_id and one.enrolment.status == status]


def certified_until(case: Case, person: Employee, course_id: str) -> date:
    valid_days = next(one.valid_days for one in case.read(list_courses) if one.id == course_id)
    days = [one.day for one in attendance(case, person, course_id, "completed")]
    return date.min if not days else max(days) + timedelta(days=valid_days) if valid_days else date.max


def certified(case: Case, person: Employee, course_id: str) -> bool:
    return certified_until(case, person, course_id) >= case.today


def _suits(case: Case, person: Employee, day: date) -> bool:
    away = any(one.first_day <= day <= one.last_day for one in case.approved_leave(person))
    return case.rule("TRN-2", is_open(day, case.holidays(person), person.works_fridays) and not away)


def first_session(case: Case, person: Employee, course: Course, taken: Counter[str], earliest: date) -> CourseSession:
    """`taken` counts the places that this request has booked."""
    sessions = [
        one for one in case.read(list_sessions, course.id) if one.places_left > taken[one.id] and one.day >= earliest
    ]
    session = next(one for one in sessions if _suits(case, person, one.day))
    taken[session.id] += 1
    return session


def book(case: Case, person: Employee, session: CourseSession, budget_cents: int) -> None:
    case.surely(
        lambda: case.desk.call(enrol, person.id, session.id, budget_cents),
        lambda: [one.enrolment for one in case.afresh(list_enrolments, employee_id=person.id, session_id=session.id)],
    )


def _course(case: Case) -> Course:
    name = case.ask("course")
    course = next(one for one in case.read(list_courses) if one.name == name)
    case.subject_id = course.id
    return course


def book_course(case: Case) -> TicketResolution | None:
    user, terms, course = case.user, case.terms, _course(case)
    if case.on_probation():
        return "too_early"
    if case.leaving(user) or (
        course.prerequisite_id and not case.rule("TRN-1", certified(case, user, course.prerequisite_id))
    ):
        return "not_eligible"
    budget = terms.budget_senior if user.grade in ("manager", "partner") else terms.budget_junior
    left = budget - sum(
        one.enrolment.budget_cents
        for one in case.pages(list_enrolments, employee_id=user.id)
        if one.enrolment.budget_cents
        and case.rule(
            "TRN-3", one.day.year == case.today.year and one.enrolment.status in ("booked", "completed", "no_show")
        )
    )
    charged = max(0, min(left, course.price_cents))
    if charged < course.price_cents and not case.rule("TRN-4", case.ask("pays")):
        return "limit_reached"
    book(case, user, first_session(case, user, course, Counter(), case.today), charged)
    case.deduct(user, "training", course.price_cents - charged)
    return None


def give_up(case: Case, place: Attendance) -> bool:
    """Cancel a place, and return whether someone on the waiting list took it."""
    listed = [one.enrolment for one in case.pages(list_enrolments, session_id=place.enrolment.session_id)]
    case.desk.call(cancel_enrolment, place.enrolment.id)
    for waiting in sorted((one for one in listed if one.status == "waitlisted"), key=lambda one: one.made_on):
        person = case.person(waiting.employee_id)
        if case.rule(
            "TRN-6",
            not (case.leaving(person) or case.has(person.id, "long_absence")) and _suits(case, person, place.day),
        ):
            case.desk.call(promote_from_waitlist, waiting.id)
            case.desk.call(send_notice, person.id, "place_confirmed")
            return True
    return False


def cancel_course(case: Case) -> TicketResolution | None:
    user, terms, course = case.user, case.terms, _course(case)
    [place] = attendance(case, user, course.id, "booked")
    if give_up(case, place):
        return None
    if case.rule("TRN-5", place.day < business_day(case.today, terms.cancel_days, case.holidays(user))):
        case.deduct(user, "training", case.share(course.price_cents, terms.cancel_percent))
    return None


def renew_training(case: Case) -> TicketResolution | None:
    manager, course = case.manager_asked_about(), _course(case)
    if not case.may_act_for(manager.id, "people"):
        return "not_authorised"
    team = case.team(manager)
    case.open_files(person.id for person in team)
    team = [person for person in team if not (case.leaving(person) or case.has(person.id, "long_absence"))]
    ends = {person.id: certified_until(case, person, course.id) for person in team}
    taken = Counter[str]()
    for person in sorted(team, key=lambda one: ends[one.id]):
        due = -case.ago(ends[person.id]) <= case.terms.renewal_days
        if case.rule("TRN-7", due and not attendance(case, person, course.id, "booked")):
            book(case, person, first_session(case, person, course, taken, case.today), 0)
        if due and case.rule("TRN-8", ends[person.id] < case.today):
            case.desk.call(send_notice, person.id, "training_overdue")
    return None
