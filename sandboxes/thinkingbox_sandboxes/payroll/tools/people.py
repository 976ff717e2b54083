"""Tools for employees, their pay and their benefits."""

from datetime import date
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.payroll.tables import (
    Advance,
    Approver,
    CostCentre,
    Deduction,
    Employee,
    Enrolment,
    PayGroup,
    PayItem,
    PayKind,
    Scheme,
)
from thinkingbox_sandboxes.payroll.tools.checks import require_banking_day, require_open_account
from thinkingbox_sandboxes.shared.changes import Count, require_future

_Places = Annotated[int, Field(ge=0, le=3)]


@tool(writes=True)
def update_employee(
    db: Db,
    employee_id: str,
    cost_centre_id: str | None = None,
    pay_group_id: str | None = None,
    weekly_hours: Annotated[int, Field(ge=1, le=60)] | None = None,
    leaves_on: date | None = None,
) -> Employee:
    """Change an employee's record. It takes effect today, and applies to the whole of their next run."""
    employee = db.require(Employee, employee_id)
    if cost_centre_id:
        employee.cost_centre_id = db.require(CostCentre, cost_centre_id).id
    if pay_group_id:
        employee.pay_group_id = db.require(PayGroup, pay_group_id).id
    if weekly_hours:
        employee.weekly_hours = weekly_hours
    if leaves_on:
        employee.leaves_on = require_future(db, leaves_on)
    return employee


@tool(writes=True)
def add_pay_item(
    db: Db,
    employee_id: str,
    kind: PayKind,
    amount: Count,
    pay_on: date,
    cost_centre_id: str,
    account_id: str,
    approver_id: str,
) -> PayItem:
    """Pay an employee something extra, once, on a weekday from tomorrow on."""
    item = PayItem(
        employee_id=db.require(Employee, employee_id).id,
        kind=kind,
        description=kind.capitalize(),
        amount=amount,
        pay_on=require_banking_day(db, pay_on),
        cost_centre_id=db.require(CostCentre, cost_centre_id).id,
        account_id=require_open_account(db, account_id).id,
        approver_id=db.require(Approver, approver_id).id,
    )
    return db.insert(item)


@tool(writes=True)
def update_deduction(
    db: Db, deduction_id: str, priority: Annotated[int, Field(ge=1, le=9)] | None = None, paused: bool | None = None
) -> Deduction:
    """Change a deduction's priority, or pause or resume savings."""
    deduction = db.require(Deduction, deduction_id)
    if priority:
        deduction.priority = priority
    if paused is not None:
        if paused and deduction.kind != "savings":
            raise Refusal("Only savings can be paused.")
        deduction.paused = paused
    return deduction


@tool(writes=True)
def set_instalment(db: Db, advance_id: str, instalment: Count) -> Advance:
    """Set how much of an advance each run takes back."""
    advance = db.require(Advance, advance_id)
    advance.instalment = instalment
    return advance


@tool(writes=True)
def move_enrolment(db: Db, enrolment_id: str, scheme_id: str) -> Enrolment:
    """Move an enrolment to another scheme for the same benefit."""
    enrolment, scheme = db.require(Enrolment, enrolment_id), db.require(Scheme, scheme_id)
    benefit = db.require(Scheme, enrolment.scheme_id).benefit
    if scheme.benefit != benefit:
        raise Refusal(f"{scheme.id} is not a {benefit} scheme.")
    enrolment.scheme_id = scheme.id
    return enrolment


@tool(writes=True)
def amend_scheme(
    db: Db, scheme_id: str, extra_places: _Places | None = None, paid_vacancies: _Places | None = None
) -> Scheme:
    """Set a scheme's extra places, or the vacancies that we pay for. Head office bears the cost."""
    scheme = db.require(Scheme, scheme_id)
    if extra_places is not None:
        scheme.extra_places = extra_places
    if paid_vacancies is not None:
        scheme.paid_vacancies = paid_vacancies
    return scheme
