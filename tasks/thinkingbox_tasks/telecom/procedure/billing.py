"""Errors on a bill, and credit for outages."""

from collections import Counter
from datetime import timedelta
from math import ceil

from thinkingbox_sandboxes.telecom.phone.upkeep import text_stop
from thinkingbox_sandboxes.telecom.tables import Bill, BillItem, CreditReason, ItemKind, TicketResolution
from thinkingbox_sandboxes.telecom.tools.accounts import set_feature
from thinkingbox_sandboxes.telecom.tools.money import list_bills
from thinkingbox_sandboxes.telecom.tools.network import check_coverage
from thinkingbox_tasks.telecom.procedure.case import Case


def high_bill(case: Case) -> TicketResolution:
    latest, before, *_ = case.desk.call(list_bills, case.customer.account_id)

    def items(kind: ItemKind) -> list[BillItem]:
        return [item for item in latest.items if (item.line_id, item.kind) == (case.line_id, kind)]

    found: Counter[CreditReason] = Counter()
    found["duplicate"] = _duplicates(case, items("addon"))
    found["roaming"] = _roaming(case, items("roaming_day"))
    found["late_fee"] = _late_fees(case, items("late_fee"), before.bill)
    found["premium"] = _premium_texts(case, items("premium_text"))
    for credit in case.file.credits:
        if found[credit.reason] and case.desk.rule("BIL-1", credit.made_on >= latest.bill.issued_on):
            found[credit.reason] -= credit.amount_cents
    owed = +found  # Unary plus keeps only the positive amounts.
    if not owed:
        return "not_eligible"
    action = "refer" if owed.total() > case.terms.credit_limit else "credit"
    if case.desk.choose("BIL-1", action, "refer", "credit") == "refer":
        case.refer("billing", latest.bill.id)
        return "referred"
    for reason, cents in owed.items():
        case.credit(reason, cents)
    return "credited"


def _duplicates(case: Case, items: list[BillItem]) -> int:
    unmatched = Counter((purchase.name, purchase.starts_on) for purchase in case.file.purchases)
    cents = 0
    for item in items:
        unmatched[item.description, item.day] -= 1
        if case.desk.rule("BIL-2", unmatched[item.description, item.day] < 0):
            cents += item.amount_cents
    return cents


def _roaming(case: Case, items: list[BillItem]) -> int:
    passes = [purchase for purchase in case.file.purchases if purchase.zone]
    covered = (item for item in items if case.desk.rule("BIL-3", any(held.covers(item.day) for held in passes)))
    return sum(item.amount_cents for item in covered)


def _late_fees(case: Case, items: list[BillItem], before: Bill) -> int:
    in_time = before.paid_on is not None and (before.paid_on - before.due_on).days <= case.terms.late_grace_days
    return sum(item.amount_cents for item in items if case.desk.rule("BIL-4", in_time))


def _premium_texts(case: Case, items: list[BillItem]) -> int:
    if not items:
        return 0
    earlier = [credit.made_on for credit in case.file.credits if credit.reason == "premium"]
    case.have_user(text_stop, items[0].description.split()[-1])
    case.write(set_feature, case.line_id, "premium_texts", False)
    is_first = all(case.days_since(day) > case.terms.premium_repeat_days for day in earlier)
    return sum(item.amount_cents for item in items) if case.desk.rule("BIL-5", is_first) else 0


def outage_claim(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    lengths = []
    for outage in desk.call(check_coverage, case.line.home_town)[0].outages:
        if outage.ended_at:
            length = outage.ended_at - outage.began_at
            recent = case.days_since(outage.ended_at.date()) <= terms.outage_claim_days
            if desk.rule("BIL-6", recent and not outage.planned and length >= timedelta(hours=terms.outage_hours)):
                lengths.append(length / timedelta(days=1))
    if not lengths:
        return "not_eligible"
    days = desk.value(
        "BIL-7", each_rounded_up=sum(map(ceil, lengths)), total_rounded_up=ceil(sum(lengths)), one_each=len(lengths)
    )
    case.credit("outage", case.pro_rata(case.file.plan.monthly_cents, days))
    return "credited"
