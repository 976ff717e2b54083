"""Tools for bookings, outreach, sessions and rooms."""

from datetime import date
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.clinic.tables import (
    HOURS,
    Activity,
    Appointment,
    Authorisation,
    Booking,
    Clinician,
    Closure,
    Device,
    Interpreter,
    LabRun,
    Outreach,
    Patient,
    Procedure,
    Product,
    Room,
    Session,
    Shuttle,
    Store,
    TimedBooking,
    TraySet,
    WaitingEntry,
)
from thinkingbox_sandboxes.shared.changes import require_future, require_status

Hour = Annotated[int, Field(ge=HOURS[0], le=HOURS[-1])]


def _require_activity(db: Db, booking_id: str) -> Activity:
    activity = db.require_any(booking_id)
    if not isinstance(activity, Activity):
        raise Refusal(f"{booking_id} is neither a booking nor an outreach.")
    require_status(activity, "booked")
    return activity


def _local(activity: Activity, row: Clinician | Room | Store | Device | TraySet | LabRun | Shuttle) -> str:
    """Return the id of something that is at a booking's site. An outreach may take from any site."""
    if isinstance(activity, Booking) and row.site_id != activity.site_id:
        raise Refusal(f"{row.id} is not at {activity.site_id}, the site of {activity.id}.")
    return row.id


@tool(writes=True)
def update_booking(
    db: Db,
    booking_id: str,
    day: date | None = None,
    hour: Hour | None = None,
    clinician_id: str | None = None,
    room_id: str | None = None,
    helper_id: str | None = None,
) -> Activity:
    """Change when, where or by whom a booking or an outreach is done. It is saved as given. Only an appointment can change
    its day, and only an outreach has a helper.
    """
    activity = _require_activity(db, booking_id)
    if day:
        if not isinstance(activity, Appointment):
            raise Refusal(f"{booking_id} is not an appointment, so the desk cannot change its day.")
        if not activity.not_before <= require_future(db, day) <= activity.due_by:
            raise Refusal(f"The window of {booking_id} is from {activity.not_before} to {activity.due_by}.")
        activity.day = day
    if hour:
        if not isinstance(activity, TimedBooking):
            raise Refusal(f"{booking_id} has no hour of its own.")
        activity.hour = hour
    if clinician_id and clinician_id != activity.clinician_id:
        if isinstance(activity, WaitingEntry) or (isinstance(activity, Appointment) and activity.keep_clinician):
            raise Refusal(f"{booking_id} must stay with {activity.clinician_id}.")
        activity.clinician_id = _local(activity, db.require(Clinician, clinician_id))
    if room_id:
        if not isinstance(activity, Booking):
            raise Refusal("An outreach takes no room.")
        activity.room_id = _local(activity, db.require(Room, room_id))
    if helper_id:
        if not isinstance(activity, Outreach):
            raise Refusal(f"{booking_id} is not an outreach.")
        activity.helper_id = db.require(Clinician, helper_id).id
    return activity


@tool(writes=True)
def assign_resource(db: Db, booking_id: str, resource_id: str) -> Activity:
    """Give a booking or an outreach another store, device, tray set, lab run, interpreter, shuttle or authorisation. It is
    saved as given. A booking's store, device, trays, lab run and shuttle are those of its own site.
    """
    activity = _require_activity(db, booking_id)
    resource = db.require_any(resource_id)
    if isinstance(resource, Store) and activity.product_id:
        activity.store_id = _local(activity, resource)
    elif isinstance(resource, Device) and resource.model == db.require(Procedure, activity.procedure_id).device_model:
        activity.device_id = _local(activity, resource)
    elif isinstance(resource, TraySet) and resource.kind == _tray_kind(db, activity):
        activity.tray_set_id = _local(activity, resource)
    elif isinstance(resource, LabRun):
        activity.lab_run_id = _local(activity, resource)
    elif isinstance(resource, Authorisation) and _pays_for(db, resource, activity):
        activity.authorisation_id = resource.id
    elif isinstance(activity, Booking) and isinstance(resource, Interpreter) and _speaks_for(db, resource, activity):
        activity.interpreter_id = resource.id
    elif isinstance(activity, Booking) and isinstance(resource, Shuttle) and activity.shuttle_id:
        activity.shuttle_id = _local(activity, resource)
    else:
        raise Refusal(
            f"{booking_id} cannot use {resource_id}: it needs none, or another model, kind, language or cover."
        )
    return activity


def _tray_kind(db: Db, activity: Activity) -> str | None:
    return db.require(TraySet, activity.tray_set_id).kind if activity.tray_set_id else None


def _speaks_for(db: Db, interpreter: Interpreter, booking: Booking) -> bool:
    if not booking.interpreter_id:
        return False
    return db.require(Interpreter, booking.interpreter_id).language == interpreter.language


def _pays_for(db: Db, authorisation: Authorisation, activity: Activity) -> bool:
    if not activity.authorisation_id:
        return False
    if authorisation.patient_ids:
        return isinstance(activity, Booking) and activity.patient_id in authorisation.patient_ids
    if isinstance(activity, Booking):
        return db.require(Patient, activity.patient_id).payer_id == authorisation.payer_id
    return db.require(Authorisation, activity.authorisation_id).payer_id == authorisation.payer_id


@tool(writes=True)
def change_product(db: Db, booking_id: str, product_id: str) -> Activity:
    """Enter a prescriber's change of product on a booking or an outreach. This changes no other record."""
    activity = _require_activity(db, booking_id)
    if not activity.product_id:
        raise Refusal(f"{booking_id} takes no product.")
    activity.product_id = db.require(Product, product_id).id
    return activity


@tool(writes=True)
def cancel_booking(db: Db, booking_id: str) -> Activity:
    """Cancel a booking or an outreach, with all its dates. This is final."""
    activity = _require_activity(db, booking_id)
    activity.status = "cancelled"
    return activity


@tool(writes=True)
def add_closure(db: Db, subject_id: str, first_day: date, last_day: date) -> Closure:
    """Close a room, or cancel a session, from one day to another. This is final, and changes no other record."""
    if not isinstance(db.require_any(subject_id), Room | Session):
        raise Refusal(f"{subject_id} is neither a room nor a session.")
    if require_future(db, last_day) < require_future(db, first_day):
        raise Refusal("The last day is before the first.")
    return db.insert(Closure(subject_id=subject_id, first_day=first_day, last_day=last_day))


@tool(writes=True)
def set_supervisor(db: Db, session_id: str, supervisor_id: str) -> Session:
    """Give a supervised session another supervisor, who is of the same site and is not supervised."""
    session, supervisor = db.require(Session, session_id), db.require(Clinician, supervisor_id)
    if not session.supervisor_id:
        raise Refusal(f"{session_id} is not supervised.")
    is_supervised = any(own.supervisor_id for own in db.find(Session, clinician_id=supervisor.id))
    if is_supervised or supervisor.site_id != db.require(Clinician, session.clinician_id).site_id:
        raise Refusal(f"{supervisor_id} is supervised, or is of another site.")
    session.supervisor_id = supervisor.id
    return session
