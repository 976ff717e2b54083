"""Moving a home visit, and making up for one that did not happen."""

from datetime import datetime, time, timedelta

from thinkingbox_sandboxes.retail.tables import TicketResolution
from thinkingbox_sandboxes.retail.tools.service import cancel_appointment, list_appointments
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.goods import book_visit
from thinkingbox_tasks.retail.procedure.money import charge, credit, refund_order

STARTS = {"morning": time.fromisoformat("08:00"), "afternoon": time.fromisoformat("13:00")}


def move_visit(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    day = case.ask("new_day")
    visits = desk.call(list_appointments, case.order.id)
    [old] = [visit for visit in visits if visit.appointment.status == "booked"]
    if case.parcel.status != "delivered" and desk.rule("APT-4", day <= case.parcel.promised_on):
        day = case.parcel.promised_on + timedelta(days=1)
    desk.call(cancel_appointment, old.appointment.id)
    book_visit(case, old.appointment.kind, day)
    notice = datetime.combine(old.slot.day, STARTS[old.slot.window], desk.now.tzinfo) - desk.now
    if desk.rule("APT-2", notice < timedelta(hours=terms.late_change_hours)):
        moved_before = any(visit.appointment.status == "cancelled" for visit in visits)
        spared = case.circumstances.assisted or desk.rule("APT-3", case.premier or (case.member and not moved_before))
        if not spared and not case.waived_by_note():
            charge(case, terms.late_change_fee, "late_change")
    return "updated"


def missed_visit(case: Case) -> TicketResolution:
    desk = case.desk
    *earlier, latest = sorted(desk.call(list_appointments, case.order.id), key=lambda visit: visit.slot.day)
    book_visit(case, latest.appointment.kind, case.ask("home_from"))
    if not desk.rule("APT-5", latest.appointment.status == "crew_absent"):
        if not case.circumstances.assisted:
            charge(case, case.terms.call_out_fee, "call_out")
        return "updated"
    credit(case, case.terms.missed_visit_credit, "missed_visit")
    if desk.rule("APT-6", any(visit.appointment.status == "crew_absent" for visit in earlier)):
        refund_order(case, case.item.installation_cents, "installation")
    return "updated"
