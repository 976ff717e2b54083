"""Issuing, recalling and writing off laptops."""

from datetime import timedelta

from thinkingbox_sandboxes.shared.dates import add_business_days
from thinkingbox_sandboxes.workplace.tables import (
    Device,
    Employee,
    Incident,
    IncidentKind,
    Model,
    Practice,
    TicketResolution,
)
from thinkingbox_sandboxes.workplace.tools.equipment import (
    issue_laptop,
    list_devices,
    list_stock,
    recall_device,
    record_incident,
    secure_device,
)
from thinkingbox_tasks.workplace.procedure.case import Case
from thinkingbox_tasks.workplace.procedure.licences import move_tied_seat


def laptop_of(case: Case, person: Employee) -> Device | None:
    devices = case.read(list_devices, person.id).devices
    return next((device for device in devices if device.status == "in_use" and device.model != "phone"), None)


def model_for(case: Case, person: Employee, practice: Practice) -> Model:
    model: Model
    if person.contractor:
        model = "standard"
    elif practice == "data":
        model = "power"
    else:
        model = "light" if person.grade == "partner" else "standard"
    return case.desk.choose("HW-3", model, "power" if model == "standard" else "standard")


def give_laptop(case: Case, person: Employee, model: Model) -> None:
    """Issue a laptop from the person's own office, or from the fullest store if that has none."""
    stores = sorted(
        (stock for stock in case.read(list_stock) if stock.model == model and stock.units),
        key=lambda stock: -stock.units,
    )
    offices = [store.office for store in stores]
    own = case.office_of(person)
    if own in offices:
        office = case.value("HW-4", own_office=own, fullest=offices[0])
    else:
        office = case.value("HW-4", fullest=offices[0], another=offices[-1])
    case.write_once(
        lambda: case.desk.call(issue_laptop, person.id, model, office),
        lambda: [
            device for device in case.desk.call(list_devices, person.id).devices if device.issued_on == case.today
        ],
    )


def recall(case: Case, person: Employee, device: Device) -> None:
    days = case.terms.return_days
    due = case.value(
        "HW-5",
        business_days=add_business_days(case.today, days, case.holidays(person)),
        weekdays=add_business_days(case.today, days),
        calendar_days=case.today + timedelta(days=days),
    )
    case.desk.call(recall_device, device.id, due)
    case.recalled = True


def _recent_incidents(case: Case, kind: IncidentKind) -> list[Incident]:
    incidents = case.read(list_devices, case.user.id).incidents
    return [
        incident
        for incident in incidents
        if incident.kind == kind
        and not incident.withdrawn
        and case.days_since(incident.reported_on) <= case.terms.incident_days
    ]


def _own_laptop(case: Case) -> Device:
    laptop = laptop_of(case, case.user)
    assert laptop
    case.subject_id = laptop.id
    return laptop


def replace_laptop(case: Case) -> TicketResolution | None:
    user = case.user
    laptop = _own_laptop(case)
    refresh_days = case.parameter("refresh_days", user, case.today, case.terms.refresh_days)
    old = case.rule("HW-1", case.days_since(laptop.issued_on) >= refresh_days)
    faults = sum(incident.device_id == laptop.id for incident in _recent_incidents(case, "fault"))
    if not (old or case.rule("HW-2", faults >= case.terms.faults_for_refresh) or case.obeys_waiver_note(user.notes)):
        return "too_early"
    if case.is_leaving(user):
        return "not_eligible"
    give_laptop(case, user, model_for(case, user, user.practice))
    move_tied_seat(case, laptop)
    recall(case, user, laptop)
    return None


def lost_laptop(case: Case) -> TicketResolution | None:
    user, terms = case.user, case.terms
    laptop = _own_laptop(case)
    stolen = case.rule("HW-6", case.ask("police"))
    case.desk.call(record_incident, laptop.id, "stolen" if stolen else "lost")
    secured = case.desk.call(
        secure_device, laptop.id, "lock" if case.has_circumstance(user.id, "legal_hold") else "wipe"
    )
    if case.rule("HW-7", secured.status == "wipe_queued"):
        case.refer("security", laptop.id)
    if laptop.engagement_id and case.rule("ENG-12", secured.status != "wiped"):
        case.refer("legal", laptop.engagement_id)
    give_laptop(case, user, model_for(case, user, user.practice))
    move_tied_seat(case, laptop)
    if not stolen and case.rule("HW-8", bool(_recent_incidents(case, "lost"))):
        days_left = max(0, terms.write_off_days - case.days_since(laptop.issued_on))
        worth = case.share(laptop.price_cents, days_left, terms.write_off_days)
        cents = case.value("HW-9", book_value=min(worth, terms.loss_cap), uncapped=worth, cap=terms.loss_cap)
        case.deduct(user, "equipment", cents)
    return None
