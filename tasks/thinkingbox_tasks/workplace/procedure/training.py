"""Certificates, and booking, cancelling and renewing courses."""

from collections import Counter
from datetime import date, timedelta

from thinkingbox_sandboxes.shared.dates import add_business_days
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
from thinkingbox_tasks.workplace.dates import works_on
from thinkingbox_tasks.workplace.procedure.case import Case


def attendance(case: Case, person: Employee, course_id: str, status: str) -> list[Attendance]:
    history = case.read_all(list_enrolments, employee_id=person.id)
    return [place for place in history if place.course_id == course_id and place.enrolment.status == status]


def certified_until(case: Case, person: Employee, course_id: str) -> date:
    """Return the last day of a person's certificate: `date.min` if they have none, `date.max` if it never expires."""
    valid_days = next(course.valid_days for course in case.read(list_courses) if course.id == course_id)
    days = [place.day for place in attendance(case, person, course_id, "completed")]
    if not days:
        return date.min
    return max(days) + timedelta(days=valid_days) if valid_days else date.max


def is_certified(case: Case, person: Employee, course_id: str) -> bool:
    return certified_until(case, person, course_id) >= case.today


def _can_attend(case: Case, person: Employee, day: date) -> bool:
    away = any(leave.first_day <= day <= leave.last_day for leave in case.approved_leave(person))
    return case.rule("TRN-2", works_on(person, day, case.holidays(person)) and not away)


def first_session(case: Case, person: Employee, course: Course, taken: Counter[str], earliest: date) -> CourseSession:
    """Return the first session with room that the person can attend.

    `taken` counts the places that this request has booked in each session, and is updated.
    """
    sessions = [
        session
        for session in case.read(list_sessions, course.id)
        if session.places_left > taken[session.id] and session.day >= earliest
    ]
    session = next(session for session in sessions if _can_attend(case, person, session.day))
    taken[session.id] += 1
    return session


def book(case: Case, person: Employee, session: CourseSession, budget_cents: int) -> None:
    case.write_once(
        lambda: case.desk.call(enrol, person.id, session.id, budget_cents),
        lambda: [
            place.enrolment
            for place in case.read_all_afresh(list_enrolments, employee_id=person.id, session_id=session.id)
        ],
    )


def _course_asked_about(case: Case) -> Course:
    name = case.ask("course")
    course = next(course for course in case.read(list_courses) if course.name == name)
    case.subject_id = course.id
    return course


def book_course(case: Case) -> TicketResolution | None:
    user, terms = case.user, case.terms
    course = _course_asked_about(case)
    if case.on_probation():
        return "too_early"
    if case.is_leaving(user):
        return "not_eligible"
    if course.prerequisite_id and not case.rule("TRN-1", is_certified(case, user, course.prerequisite_id)):
        return "not_eligible"
    left = terms.budget_senior if user.grade in ("manager", "partner") else terms.budget_junior
    for place in case.read_all(list_enrolments, employee_id=user.id):
        spent = place.day.year == case.today.year and place.enrolment.status in ("booked", "completed", "no_show")
        if place.enrolment.budget_cents and case.rule("TRN-3", spent):
            left -= place.enrolment.budget_cents
    charged = max(0, min(left, course.price_cents))
    if charged < course.price_cents and not case.rule("TRN-4", case.ask("pays")):
        return "limit_reached"
    book(case, user, first_session(case, user, course, Counter(), case.today), charged)
    case.deduct(user, "training", course.price_cents - charged)
    return None


def cancel_place(case: Case, place: Attendance) -> bool:
    """Cancel a place, and return whether someone on the waiting list took it."""
    listed = [other.enrolment for other in case.read_all(list_enrolments, session_id=place.enrolment.session_id)]
    case.desk.call(cancel_enrolment, place.enrolment.id)
    for waiting in sorted(
        (enrolment for enrolment in listed if enrolment.status == "waitlisted"), key=lambda enrolment: enrolment.made_on
    ):
        person = case.person(waiting.employee_id)
        unavailable = case.is_leaving(person) or case.has_circumstance(person.id, "long_absence")
        if case.rule("TRN-6", not unavailable and _can_attend(case, person, place.day)):
            case.desk.call(promote_from_waitlist, waiting.id)
            case.desk.call(send_notice, person.id, "place_confirmed")
            return True
    return False


def cancel_course(case: Case) -> TicketResolution | None:
    user, terms = case.user, case.terms
    course = _course_asked_about(case)
    [place] = attendance(case, user, course.id, "booked")
    if cancel_place(case, place):
        return None
    if case.rule("TRN-5", place.day < add_business_days(case.today, terms.cancel_days, case.holidays(user))):
        case.deduct(user, "training", case.share(course.price_cents, terms.cancel_percent))
    return None


def renew_training(case: Case) -> TicketResolution | None:
    manager = case.manager_asked_about()
    course = _course_asked_about(case)
    if not case.may_act_for(manager.id, "people"):
        return "not_authorised"
    team = case.team(manager)
    case.read_circumstances(person.id for person in team)
    team = [
        person for person in team if not (case.is_leaving(person) or case.has_circumstance(person.id, "long_absence"))
    ]
    ends = {person.id: certified_until(case, person, course.id) for person in team}
    taken = Counter[str]()
    for person in sorted(team, key=lambda person: ends[person.id]):
        due = (ends[person.id] - case.today).days <= case.terms.renewal_days
        if case.rule("TRN-7", due and not attendance(case, person, course.id, "booked")):
            book(case, person, first_session(case, person, course, taken, case.today), 0)
        if due and case.rule("TRN-8", ends[person.id] < case.today):
            case.desk.call(send_notice, person.id, "training_overdue")
    return None
