"""Cancellations, changes of address, and orders that the customer did not place."""

from datetime import timedelta

from thinkingbox import Refusal
from thinkingbox_sandboxes.retail.tables import OrderItem, Region, TicketResolution, region_of
from thinkingbox_sandboxes.retail.tools.accounts import add_address, lock_account
from thinkingbox_sandboxes.retail.tools.orders import cancel_item, open_carrier_case, set_order_address
from thinkingbox_sandboxes.retail.tools.service import Visit, cancel_appointment, list_appointments
from thinkingbox_sandboxes.shared.outbox import refer_to_team, send_notice
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.deals import lost_discounts
from thinkingbox_tasks.retail.procedure.goods import book_visit
from thinkingbox_tasks.retail.procedure.money import charge, refund_order


def cancel_order(case: Case) -> TicketResolution:
    remaining = [item for item in case.file.items if not item.cancelled]
    return _cancel(case, remaining if case.desk.rule("CAN-1", case.ask("whole_order")) else [case.item])


def cancel_several(case: Case) -> TicketResolution:
    return case.combine([_cancel(part, items) for part, items in case.split_by_items(case.ask("items"))])


def _cancel(case: Case, items: list[OrderItem]) -> TicketResolution:
    desk = case.desk
    whole = len(items) == sum(not item.cancelled for item in case.file.items)
    if case.order.status == "shipped":
        return _intercept(case, whole)
    try:
        for item in items:
            desk.call(cancel_item, item.id)
    except Refusal:
        if desk.choose("CAN-4", "refer", "decline") == "decline":
            return "not_eligible"
        desk.call(refer_to_team, "warehouse", case.order.id, "Please pull this order: the customer has cancelled.")
        return "referred"
    case.given_up += items
    cents = sum(case.paid(item) - _workshop_fee(case, item) for item in items) + _cancel_installations(case, items)
    cents -= sum(lost_discounts(case, items).values())
    if desk.rule("CAN-2", whole):
        cents += case.order.shipping_cents
    refund_order(case, cents, "cancellation")
    return "cancelled"


def _workshop_fee(case: Case, item: OrderItem) -> int:
    if not case.listing(item.product_id).product.made_to_order:
        return 0
    started = case.desk.now - case.order.placed_at > timedelta(hours=case.terms.made_to_order_hours)
    due = case.desk.rule("CAN-3", started) and not case.waived_by_note()
    return case.share(case.paid(item), case.terms.made_to_order_percent) if due else 0


def _intercept(case: Case, whole: bool) -> TicketResolution:
    desk, items = case.desk, case.file.items
    if not desk.rule("CAN-5", whole and case.order.speed == "standard" and case.parcel.status == "in_transit"):
        desk.leave_out("CAN-5", case.order.id)
        return "not_eligible"
    desk.call(open_carrier_case, case.order.id, "intercept")
    case.given_up += items
    fee = case.terms.intercept_fee
    if not desk.rule("CAN-6", not case.premier):
        fee = 0
    refund_order(case, sum(map(case.paid, items)) - fee + _cancel_installations(case, items), "cancellation")
    return "with_carrier"


def booked_visits(case: Case) -> list[Visit]:
    return [visit for visit in case.desk.call(list_appointments, case.order.id) if visit.appointment.status == "booked"]


def _cancel_installations(case: Case, items: list[OrderItem]) -> int:
    """Cancel the installations of these items, and return what was paid for them."""
    installed = {item.id: item.installation_cents for item in items if item.installation_cents}
    if not installed or not case.desk.value("CAN-7", cancel_visit=True, forget=False):
        return 0
    for visit in booked_visits(case):
        if visit.appointment.item_id in installed:
            case.desk.call(cancel_appointment, visit.appointment.id)
    return sum(installed.values())


def change_address(case: Case) -> TicketResolution:
    desk, terms, order = case.desk, case.terms, case.order
    street = case.ask("street")
    postcode = case.ask("postcode")
    saved = next(
        (known for known in case.account.addresses if (known.street, known.postcode) == (street, postcode)), None
    )
    if desk.rule("ADR-3", order.total_cents > terms.new_address_limit and not saved):
        desk.call(refer_to_team, "fraud", order.id, f"Asked to deliver to {street}, {postcode}.")
        return "referred"
    shipped = order.status == "shipped"
    region = region_of(postcode)
    if shipped and not desk.rule("ADR-2", region == case.file.address.region):
        return "not_eligible"
    if not desk.rule("ADR-1", saved is not None) or saved is None:
        saved = desk.call(add_address, case.customer.id, street, case.ask("city"), postcode)
        if desk.value("ADR-4", send_notice=True, forget=False):
            desk.call(send_notice, case.customer.id, "address_added")
    desk.call(set_order_address, order.id, saved.id)
    if any(item.installation_cents for item in case.file.items):
        _move_installations(case, region)
    if not shipped:
        return "updated"
    desk.call(open_carrier_case, order.id, "redirect")
    if not desk.rule("ADR-2", case.member):
        charge(case, terms.redirect_fee, "redirect")
    return "with_carrier"


def _move_installations(case: Case, region: Region) -> None:
    for visit in booked_visits(case):
        if case.desk.rule("ADR-5", visit.slot.region != region):
            case.desk.call(cancel_appointment, visit.appointment.id)
            book_visit(case, "installation", visit.slot.day, region, visit.appointment.item_id)


def unknown_order(case: Case) -> TicketResolution:
    desk, order = case.desk, case.order
    if desk.rule("SEC-1", (desk.today - case.file.address.added_on).days > case.terms.known_address_days):
        return "explained"
    desk.call(lock_account, case.customer.id)
    desk.call(send_notice, case.customer.id, "password_reset")
    desk.call(refer_to_team, "fraud", order.id, "The customer did not place this order.")
    if desk.rule("SEC-2", order.status != "delivered"):
        if order.status == "shipped":
            desk.call(open_carrier_case, order.id, "intercept")
        elif order.status == "processing":
            for item in case.file.items:
                desk.call(cancel_item, item.id)
        refund_order(case, order.total_cents, "fraud")
    return "referred"
