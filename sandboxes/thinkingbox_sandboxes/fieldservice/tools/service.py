"""Tools for visits, plans, technicians and loans."""

from datetime import date

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.fieldservice.tables import (
    Absence,
    Job,
    Kit,
    Loan,
    LoanUnit,
    Plan,
    Slot,
    Store,
    Technician,
    Visit,
)
from thinkingbox_sandboxes.shared.changes import require_future, require_status


def _require_job(db: Db, job_id: str) -> Visit | Plan:
    job = db.require_any(job_id)
    if not isinstance(job, Visit | Plan):
        raise Refusal(f"{job_id} is neither a visit nor a plan.")
    require_status(job, "booked", "active")
    return job


@tool(writes=True)
def update_visit(
    db: Db,
    visit_id: str,
    day: date | None = None,
    slot: Slot | None = None,
    technician_id: str | None = None,
    parts_from_id: str | None = None,
    kit_id: str | None = None,
) -> Job:
    """Change a booked visit or a plan. It is saved as given. For a plan, `day` is its next_on."""
    job = _require_job(db, visit_id)
    if day:
        if require_future(db, day) > job.due_by:
            raise Refusal(f"{visit_id} is due by {job.due_by}.")
        if isinstance(job, Visit):
            job.day = day
        else:
            job.next_on = day
    if slot:
        job.slot = slot
    if technician_id:
        job.technician_id = db.require(Technician, technician_id).id
    if parts_from_id:
        if not job.part_id:
            raise Refusal(f"{visit_id} fits no part.")
        job.parts_from_id = db.require(Store, parts_from_id).id
    if kit_id:
        if not job.kit_id or db.require(Kit, kit_id).model != db.require(Kit, job.kit_id).model:
            raise Refusal(f"{visit_id} does not need a kit of that model.")
        job.kit_id = kit_id
    return job


@tool(writes=True)
def cancel_visit(db: Db, visit_id: str) -> Job:
    """Cancel a booked visit or a plan. This is final."""
    job = _require_job(db, visit_id)
    job.status = "cancelled"
    return job


@tool(writes=True)
def add_absence(db: Db, technician_id: str, first_day: date, last_day: date) -> Absence:
    """Enter a technician's leave. This is final, and changes no other record."""
    if require_future(db, last_day) < require_future(db, first_day):
        raise Refusal("The last day is before the first.")
    technician = db.require(Technician, technician_id)
    return db.insert(Absence(technician_id=technician.id, first_day=first_day, last_day=last_day))


@tool(writes=True)
def set_mentor(db: Db, technician_id: str, mentor_id: str) -> Technician:
    """Give a trainee another mentor, who is of the same territory and is no trainee."""
    trainee, mentor = db.require(Technician, technician_id), db.require(Technician, mentor_id)
    if not trainee.mentor_id:
        raise Refusal(f"{technician_id} is not a trainee.")
    if mentor.mentor_id or mentor.territory_id != trainee.territory_id:
        raise Refusal(f"{mentor_id} is a trainee, or is of another territory.")
    trainee.mentor_id = mentor_id
    return trainee


@tool(writes=True)
def update_loan(db: Db, loan_id: str, last_day: date | None = None, unit_id: str | None = None) -> Loan:
    """Have a courier collect a loan on a last day, or give a loan that has not begun another unit of the same model."""
    loan = db.require(Loan, loan_id)
    if last_day:
        if require_future(db, last_day) < loan.first_day:
            raise Refusal("The last day is before the first.")
        loan.last_day = last_day
        loan.collected_at_id = None
    if unit_id:
        if loan.first_day <= db.today:
            raise Refusal(f"{loan_id} has begun.")
        if db.require(LoanUnit, unit_id).product_id != db.require(LoanUnit, loan.unit_id).product_id:
            raise Refusal(f"{unit_id} is another model.")
        loan.unit_id = unit_id
    return loan
