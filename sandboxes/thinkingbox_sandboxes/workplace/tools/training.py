"""Courses, their sessions and who attends."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of
from thinkingbox_sandboxes.workplace.tables import Course, CourseSession, Employee, Enrolment
from thinkingbox_sandboxes.workplace.tools.filters import find_by_ids


@dataclass(frozen=True)
class Attendance:
    enrolment: Enrolment
    course_id: str
    day: date


@tool()
def list_courses(db: Db) -> list[Course]:
    """Every course. valid_days is how long its certificate lasts, where it runs out at all."""
    return db.find(Course)


@tool()
def list_sessions(db: Db, course_id: str) -> list[CourseSession]:
    """A course's sessions after today, soonest first. Each takes one day, online."""
    sessions = find_by_ids(db, CourseSession, course_id=course_id)
    return sorted((session for session in sessions if session.day > db.today), key=lambda session: session.day)


@tool()
def list_enrolments(
    db: Db, employee_id: str | None = None, session_id: str | None = None, page: PageNumber = 1
) -> Page[Attendance]:
    """The enrolments of a person or of a session, each with its course and day, latest day first."""
    found = []
    for enrolment in find_by_ids(db, Enrolment, employee_id=employee_id, session_id=session_id):
        session = db.require(CourseSession, enrolment.session_id)
        found.append(Attendance(enrolment, session.course_id, session.day))
    return page_of(sorted(found, key=lambda one: one.day, reverse=True), page)


@tool(writes=True)
def enrol(db: Db, employee_id: str, session_id: str, budget_cents: Annotated[int, Field(ge=0)]) -> Enrolment:
    """Book a place. budget_cents is the part of the price that is charged to the person's training budget."""
    employee = db.require(Employee, employee_id)
    _take_place(db, session_id)
    return db.insert(
        Enrolment(employee_id=employee.id, session_id=session_id, budget_cents=budget_cents, made_on=db.today)
    )


@tool(writes=True)
def cancel_enrolment(db: Db, enrolment_id: str) -> Enrolment:
    """Cancel a booked place, which becomes free. It cannot be restored."""
    enrolment = db.require(Enrolment, enrolment_id)
    if enrolment.status != "booked":
        raise Refusal("This enrolment is not booked.")
    enrolment.status = "cancelled"
    db.require(CourseSession, enrolment.session_id).places_left += 1
    return enrolment


@tool(writes=True)
def promote_from_waitlist(db: Db, enrolment_id: str) -> Enrolment:
    """Give a free place to someone on the session's waiting list."""
    enrolment = db.require(Enrolment, enrolment_id)
    if enrolment.status != "waitlisted":
        raise Refusal("This enrolment is not on the waiting list.")
    _take_place(db, enrolment.session_id)
    enrolment.status = "booked"
    return enrolment


def _take_place(db: Db, session_id: str) -> None:
    session = db.require(CourseSession, session_id)
    if session.day <= db.today or not session.places_left:
        raise Refusal("This session is full or no longer takes bookings.")
    session.places_left -= 1
