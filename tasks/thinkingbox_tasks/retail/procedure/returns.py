"""Returns, their refunds, exchanges and gifts."""

from thinkingbox_sandboxes.retail.tables import TicketResolution
from thinkingbox_sandboxes.retail.tools.catalogue import search_products
from thinkingbox_sandboxes.retail.tools.returns import list_returns
from thinkingbox_sandboxes.retail.tools.service import get_service_history
from thinkingbox_sandboxes.shared.outbox import refer_to_team
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.goods import get_back, is_bulky, replace
from thinkingbox_tasks.retail.procedure.money import charge, credit, pay_back
from thinkingbox_tasks.retail.procedure.products import active_plan, end_plan


def _declined(case: Case) -> TicketResolution | None:
    desk, terms = case.desk, case.terms
    product, opened = case.listing(case.item.product_id).product, case.ask("opened")
    if desk.rule("RET-3", product.final_sale or product.made_to_order or (opened and product.department == "bedding")):
        return "not_eligible"
    window = case.by_tier("RET-1", terms.return_days_standard, terms.return_days_plus, terms.return_days_premier)
    if product.department == "electronics" and desk.rule("RET-2", opened):
        window = terms.return_days_electronics
    in_time = desk.rule("RET-1", case.days_since(case.parcel.delivered_at) <= window)
    return None if in_time or case.waived_by_note() else "out_of_time"


def _sending_fee(case: Case) -> int:
    if is_bulky(case):
        return case.terms.collection_fee * case.desk.rule("RET-5", not case.premier)
    return case.terms.label_fee * case.desk.rule("RET-5", not case.member)


def return_item(case: Case) -> TicketResolution:
    return _declined(case) or _take_back(case)


def _take_back(case: Case) -> TicketResolution:
    desk, terms, paid = case.desk, case.terms, case.paid(case.item)
    fee = _sending_fee(case)
    if desk.rule("RET-4", case.ask("opened") and not case.premier):
        fee += case.share(paid, terms.restocking_percent)
    fee = 0 if case.waived_by_note() else fee
    early = desk.rule("RET-7", paid <= terms.instant_refund_up_to) and not desk.rule("RET-8", _has_overdue_return(case))
    get_back(case, "changed_mind", fee)
    if early:
        pay_back(case, paid - fee, "return")
    history = desk.call(get_service_history, case.item.id)
    if active_plan(history) and desk.value("RET-9", cancel_plan=True, forget=False):
        end_plan(case, history)
    return "awaiting_return"


def _has_overdue_return(case: Case) -> bool:
    return any(
        not other.record.received_on
        and (case.desk.today - other.record.opened_on).days > case.terms.overdue_return_days
        for other in case.desk.call(list_returns, case.customer.id)
    )


def return_refund(case: Case) -> TicketResolution:
    desk, terms, item = case.desk, case.terms, case.item
    [record] = [found.record for found in desk.call(list_returns, case.customer.id) if found.record.item_id == item.id]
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
    pay_back(case, cents, "return")
    if desk.rule("RET-13", (desk.today - (record.received_on or desk.today)).days > terms.refund_promise_days):
        credit(case, terms.late_refund_credit, "late_refund")
    return "refunded"


def exchange(case: Case) -> TicketResolution:
    if declined := _declined(case):
        return declined
    desk, name = case.desk, case.ask("wanted")
    [wanted] = [product for product in desk.call(search_products, name).results if product.name == name]
    if not any(case.listing(wanted.id).stock.values()):
        return _take_back(case) if desk.rule("EXC-4", case.ask("else_return")) else "explained"
    fee = _sending_fee(case)
    if case.ask("opened") and desk.choose("EXC-1", "no_restocking", "restocking") == "restocking":
        fee += case.share(case.paid(case.item), case.terms.restocking_percent)
    get_back(case, "exchange", fee)
    replace(case, case.item, wanted.id)
    alike = desk.rule("EXC-3", wanted.price_cents == case.listing(case.item.product_id).product.price_cents)
    difference = 0 if alike else wanted.price_cents - case.paid(case.item)
    balance = desk.value("EXC-2", with_fee=difference + fee, without_fee=difference)
    if balance > 0:
        charge(case, balance, "exchange")
    elif balance < 0:
        pay_back(case, -balance, "price_adjustment")
    return "awaiting_return"


def gift_return(case: Case) -> TicketResolution:
    if not case.desk.rule("GFT-1", case.order.gift_for_id == case.customer.id):
        return "not_eligible"
    if declined := _declined(case):
        return declined
    get_back(case, "gift")
    paid, today = case.paid(case.item), case.listing(case.item.product_id).product.price_cents
    credit(case, today if case.desk.rule("GFT-2", today < paid) else paid, "gift_return")
    return "awaiting_return"
