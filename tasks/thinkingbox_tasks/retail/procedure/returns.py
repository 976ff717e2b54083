"""Returns, their refunds, exchanges and gifts."""

from thinkingbox_sandboxes.retail.tables import OrderItem, Return, TicketResolution
from thinkingbox_sandboxes.retail.tools.catalogue import search_products
from thinkingbox_sandboxes.retail.tools.returns import list_returns
from thinkingbox_sandboxes.retail.tools.service import get_service_history
from thinkingbox_sandboxes.shared.outbox import refer_to_team
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.deals import lost_discounts
from thinkingbox_tasks.retail.procedure.goods import open_return, replace_item
from thinkingbox_tasks.retail.procedure.money import charge, credit, refund_order
from thinkingbox_tasks.retail.procedure.products import active_plan, end_plan


def _reason_to_decline(case: Case, opened: bool) -> TicketResolution | None:
    desk, terms, product = case.desk, case.terms, case.product
    if desk.rule("RET-3", product.final_sale or product.made_to_order or (opened and product.department == "bedding")):
        desk.leave_out("RET-3", case.item.id)
        return "not_eligible"
    window = case.by_tier("RET-1", terms.return_days_standard, terms.return_days_plus, terms.return_days_premier)
    window += case.parameter("return_window", 0)
    if product.department == "electronics" and desk.rule("RET-2", opened):
        window = terms.return_days_electronics
    in_time = desk.rule("RET-1", case.days_since(case.parcel.delivered_at) <= window)
    if in_time or case.waived_by_note():
        return None
    desk.leave_out("RET-1", case.item.id)
    return "out_of_time"


def _sending_fee(case: Case) -> int:
    if case.product.bulky:
        fee = case.terms.collection_fee
        due = case.desk.rule("RET-5", not case.premier) and not case.circumstances.assisted
        return fee if due else 0
    if case.desk.rule("RET-5", not case.member):
        return case.terms.label_fee
    return 0 if case.use_one("RET-14", lambda: case.terms.free_labels - _labels_used(case)) else case.terms.label_fee


def _labels_used(case: Case) -> int:
    return sum(
        other.record.method == "label"
        and other.record.reason in ("changed_mind", "exchange")
        and (case.desk.today - other.record.opened_on).days <= case.terms.free_label_days
        for account in case.circumstances.household
        for other in case.read(list_returns, account)
    )


def return_item(case: Case) -> TicketResolution:
    return _return_items(case, [case.item], [case.item.name] if case.ask("opened") else [])


def return_several(case: Case) -> TicketResolution:
    opened = case.ask("opened_items")
    return case.combine([_return_items(part, items, opened) for part, items in case.split_by_items(case.ask("items"))])


def _return_items(case: Case, items: list[OrderItem], opened: list[str]) -> TicketResolution:
    resolutions: list[TicketResolution] = []
    accepted = []
    for item in items:
        case.item = item
        declined = _reason_to_decline(case, item.name in opened)
        resolutions.append(declined or "awaiting_return")
        if not declined:
            accepted.append(item)
    _take_back(case, accepted, opened)
    return case.combine(resolutions)


def _take_back(case: Case, items: list[OrderItem], opened: list[str]) -> None:
    desk = case.desk
    lost = lost_discounts(case, items)
    due = 0
    for item in items:
        case.item = item
        paid = case.paid(item)
        fee = _sending_fee(case) + lost.get(item.id, 0)
        if case.on_trade_terms or desk.rule("RET-4", item.name in opened and not case.premier):
            fee += case.share(paid, case.parameter("restocking", case.terms.restocking_percent))
        if case.waived_by_note():
            fee = 0
        if _refunded_early(case, paid):
            due += paid - fee
        open_return(case, "changed_mind", fee)
    if due:
        refund_order(case, due, "return")
    if not case.has_plans:
        return
    for item in items:
        history = desk.call(get_service_history, item.id)
        if active_plan(history) and desk.value("RET-9", cancel_plan=True, forget=False):
            end_plan(case, history)


def _refunded_early(case: Case, paid: int) -> bool:
    """Return whether an item is refunded before it arrives, and if so count it against the limit."""
    desk, terms = case.desk, case.terms
    if not desk.rule("RET-7", paid <= terms.instant_refund_up_to) or desk.rule("RET-8", _has_overdue_return(case)):
        return False
    left = case.remaining("RET-15", lambda: terms.early_refunds_most)
    if left < terms.early_refunds_most and not desk.rule("RET-15", paid <= left):
        return False
    case.tally.remaining["RET-15"] -= paid
    return True


def _has_overdue_return(case: Case) -> bool:
    return any(
        not other.record.received_on
        and (case.desk.today - other.record.opened_on).days > case.terms.overdue_return_days
        for other in case.returns()
    )


def return_refund(case: Case) -> TicketResolution:
    [record] = [found.record for found in case.returns() if found.record.item_id == case.item.id]
    return _refund_on_arrival(case, record)


def overdue_refunds(case: Case) -> TicketResolution:
    records = {found.order_id: found.record for found in case.returns()}
    return case.combine([_refund_on_arrival(part, records[part.order.id]) for part in case.split_by_order(records)])


def _refund_on_arrival(case: Case, record: Return) -> TicketResolution:
    desk, terms = case.desk, case.terms
    [item] = [item for item in case.file.items if item.id == record.item_id]
    if record.reason != "changed_mind" and desk.value("RET-10", settled_already=True, refund_it=False):
        return "explained"
    if not desk.rule("RET-10", record.received_on is not None):
        return "awaiting_return"
    if desk.rule("RET-10", record.condition == "not_our_product"):
        desk.call(refer_to_team, "fraud", case.order.id)
        return "referred"
    percents = {"as_new": 0, "used": terms.used_percent, "incomplete": terms.incomplete_percent}
    deduction = case.share(case.paid(item), percents[desk.choose("RET-11", record.condition or "as_new", *percents)])
    cents = case.paid(item) - record.fee_cents - deduction
    if already := case.refunded("return"):
        cents = desk.value("RET-12", the_rest=cents - already, all_again=cents, nothing=0)
    if cents <= 0:
        return "explained"
    if not refund_order(case, cents, "return"):
        return "referred"
    case.return_paid = True
    if desk.rule("RET-13", (desk.today - (record.received_on or desk.today)).days > terms.refund_promise_days):
        credit(case, terms.late_refund_credit, "late_refund")
    return "refunded"


def exchange(case: Case) -> TicketResolution:
    if declined := _reason_to_decline(case, case.ask("opened")):
        return declined
    desk = case.desk
    name = case.ask("wanted")
    [wanted] = [product for product in desk.call(search_products, name).results if product.name == name]
    if not any(case.listing(wanted.id).stock.values()):
        if not desk.rule("EXC-4", case.ask("else_return")):
            return "explained"
        _take_back(case, [case.item], [case.item.name] if case.ask("opened") else [])
        return "awaiting_return"
    fee = _sending_fee(case)
    if case.ask("opened") and desk.choose("EXC-1", "no_restocking", "restocking") == "restocking":
        fee += case.share(case.paid(case.item), case.terms.restocking_percent)
    open_return(case, "exchange", fee)
    replace_item(case, case.item, wanted.id)
    alike = desk.rule("EXC-3", wanted.price_cents == case.listing(case.item.product_id).product.price_cents)
    difference = 0 if alike else wanted.price_cents - case.paid(case.item)
    balance = desk.value("EXC-2", with_fee=difference + fee, without_fee=difference)
    if balance > 0:
        charge(case, balance, "exchange")
    elif balance < 0:
        refund_order(case, -balance, "price_adjustment")
    return "awaiting_return"


def gift_return(case: Case) -> TicketResolution:
    if not case.desk.rule("GFT-1", case.order.gift_for_id == case.customer.id):
        return "not_eligible"
    if declined := _reason_to_decline(case, case.ask("opened")):
        return declined
    open_return(case, "gift")
    paid = case.paid(case.item)
    today = case.listing(case.item.product_id).product.price_cents
    credit(case, today if case.desk.rule("GFT-2", today < paid) else paid, "gift_return")
    return "awaiting_return"
