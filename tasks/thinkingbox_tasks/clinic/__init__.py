"""The clinic domain: the scheduling and supplies desk of Fernbank Clinics."""

from datetime import UTC, datetime

from thinkingbox.live import LiveDomain
from thinkingbox_sandboxes.clinic import sandbox
from thinkingbox_sandboxes.clinic.tables import (
    Appointment,
    Authorisation,
    Outreach,
    Recall,
    Series,
    Session,
    SupplyOrder,
    Transfer,
    TraySet,
    WaitingEntry,
)
from thinkingbox_tasks.clinic.background import dress, populate
from thinkingbox_tasks.clinic.demos import guide
from thinkingbox_tasks.clinic.requests import (
    cancel_session,
    close_room,
    discharge,
    fit_in,
    lend,
    move,
    quarantine,
    switch_product,
)

_ACTIVITY = ["clinician_id", "authorisation_id", "store_id", "device_id", "tray_set_id", "lab_run_id"]
_BOOKING = [*_ACTIVITY, "room_id", "interpreter_id", "shuttle_id"]

domain = LiveDomain(
    sandbox=sandbox,
    modules=[move, cancel_session, close_room, fit_in, switch_product, quarantine, lend, discharge],
    populate=populate,
    dress=dress,
    epoch=datetime(2027, 9, 13, 9, tzinfo=UTC),
    adjustable={
        Appointment: ["day", "hour", *_BOOKING],
        Series: ["hour", *_BOOKING],
        Recall: ["hour", *_BOOKING],
        WaitingEntry: _BOOKING,
        Outreach: ["helper_id", *_ACTIVITY],
        Authorisation: ["visits_left", "visits_added", "ends_on", "days_added"],
        Session: ["supervisor_id"],
        TraySet: ["steriliser_id"],
        SupplyOrder: ["next_on", "to_id"],
        Transfer: ["next_on", "to_id", "from_id"],
    },
    insertable=[Transfer],
    demos=guide,
)
