"""The handbook's sections on billing, lapses and cancellation."""

from datetime import date

from thinkingbox import Refusal
from thinkingbox_sandboxes.insurance.tables import Entry, Instalment, Method, ReversalReason
from thinkingbox_sandboxes.insurance.tools.accounts import cancel_policy, get_policy, reinstate_policy
from thinkingbox_sandboxes.insurance.tools.billing import (
    InstalmentFile,
    add_instalment,
    collect_payment,
    list_instalments,
    move_instalment,
    reverse_entry,
    void_instalment,
)
from thinkingbox_sandboxes.shared.dates import DAY
from thinkingbox_tasks.insurance.procedure.case import YEAR_DAYS, Case
from thinkingbox_tasks.shared.calls import write_once


def lump_sum(case: Case) -> None:
    cents = case.ask("amount")
    due = sorted(case.open_instalments, key=lambda instalment: (instalment.due_on, instalment.amount_cents))
    _collect_in_turn(case, case.value("BIL-2", earliest_first=due, latest_first=due[::-1]), cents)
    early = sum(_unpaid_cents(instalment) for instalment in due if instalment.due_on > case.today)
    if case.rule("BIL-3", cents >= sum(map(_unpaid_cents, due))):
        case.credit("early_payoff", case.share(early, case.terms.payoff_percent))


def late_fees(case: Case) -> None:
    terms = case.terms
    ledger = case.ledger()
    files = {file.instalment.id: file for file in case.desk.call(list_instalments, case.policy.id)}
    remaining = []
    for fee in case.unreversed(ledger, "late_fee"):
        file = files[str(fee.subject_id)]
        last_day = case.add_business_days(file.instalment.due_on, terms.grace_days)
        paid = sum(
            payment.taken_cents
            for payment in file.payments
            if payment.status == "cleared" and payment.paid_on <= last_day
        )
        if case.rule("BIL-4", paid >= file.instalment.amount_cents):
            _reverse(case, fee, "our_error")
        elif case.bulletin("late_fee_pause", fee.posted_on):
            _reverse(case, fee, "bulletin")
        else:
            remaining.append(fee)
    entries = ledger + [entry for other in case.other_policies for entry in case.ledger(other)]
    used = sum(
        entry.reversal_reason == "courtesy" and case.days_since(entry.reversed_on or case.today) <= terms.courtesy_days
        for entry in entries
    )
    for fee in sorted(remaining, key=lambda fee: (-fee.amount_cents, fee.posted_on)):
        if case.rule("BIL-5", used < terms.courtesy_waivers):
            _reverse(case, fee, "courtesy")
            used += 1


def move_due_date(case: Case) -> None:
    day = case.ask("day_of_month")
    instalments = [file.instalment for file in _instalments_of_all_policies(case)]
    if case.rule(
        "BIL-7", any(instalment.status == "open" and instalment.due_on < case.today for instalment in instalments)
    ):
        return
    for instalment in case.open_instalments:
        if case.rule("BIL-6", (instalment.due_on - case.today).days > case.terms.locked_days):
            case.desk.call(move_instalment, instalment.id, case.roll_forward(instalment.due_on.replace(day=day)))
            case.granted = True


def payment_plan(case: Case) -> None:
    terms = case.terms
    asked = case.ask("parts")
    payments = [payment for file in _instalments_of_all_policies(case) for payment in file.payments]
    returned = sum(
        payment.status == "returned" and case.days_since(payment.paid_on) <= terms.returned_days for payment in payments
    )
    if case.rule("BIL-8", returned >= terms.returned_limit):
        return
    overdue = _overdue(case)
    arrears = sum(map(_unpaid_cents, overdue))
    deposit = case.value("BIL-9", deposit=case.share(arrears, terms.deposit_percent), no_deposit=0)
    for instalment in _collect_in_turn(case, overdue, deposit):
        case.desk.call(void_instalment, instalment.id)
    rest = arrears - deposit
    most = max(1, min(terms.plan_parts, rest // terms.least_part))
    parts = most if case.rule("BIL-10", asked > most) else asked
    each, odd = divmod(rest, parts)
    for number in range(1, parts + 1):
        due_on = case.roll_forward(case.today + number * terms.plan_interval * DAY)
        _add_part(case, due_on, each + odd if number == 1 else each)
    case.charge_fee("plan_fee", terms.plan_fee)


def reinstate(case: Case) -> None:
    terms = case.terms
    [days] = [case.days_since(lapse.lapsed_on) for lapse in case.file.lapses if not lapse.reinstated_on]
    if not case.rule("LAP-1", days <= case.time_limit(terms.reinstate_days)):
        return
    lapses = list(case.file.lapses)
    for other in case.other_policies:
        lapses += case.desk.call(get_policy, other).lapses
    earlier = sum(
        lapse.cause == "nonpayment" and case.days_since(lapse.lapsed_on) <= terms.lapse_history_days
        for lapse in lapses
        if lapse.reinstated_on
    )
    if case.rule("LAP-2", earlier >= terms.earlier_lapses):
        case.refer("underwriting")
        return
    _collect_in_turn(case, _overdue(case), sum(map(_unpaid_cents, _overdue(case))))
    gap = case.rule("LAP-4", days > terms.gapless_days)
    case.desk.call(reinstate_policy, case.policy.id, gap)
    case.lapsed = False
    if gap:
        case.credit("lapse_gap", case.share(case.policy.term_premium_cents, days, YEAR_DAYS))
    case.charge_fee("reinstatement_fee", terms.reinstatement_fee)
    for car in case.vehicles:
        case.notify_lender("LAP-3", car, "policy_reinstated")


def cancel(case: Case) -> None:
    terms, policy = case.terms, case.policy
    asked = case.ask("cancel_from")
    if case.claims and case.rule("LAP-6", any(claim.status == "open" for claim in case.claims)):
        return
    day = asked if case.rule("LAP-5", case.days_since(asked) <= case.time_limit(terms.backdate_days)) else case.today
    instalments = [file.instalment for file in case.desk.call(list_instalments, policy.id)]
    case.desk.call(cancel_policy, policy.id, day)
    case.granted = case.cancelled = True
    for instalment in instalments:
        if instalment.status == "open":
            case.desk.call(void_instalment, instalment.id)
    for car in case.vehicles:
        case.notify_lender("LAP-5", car, "policy_cancelled")
    earned = case.share(policy.term_premium_cents, (day - policy.starts_on).days, YEAR_DAYS)
    if balance := sum(instalment.paid_cents for instalment in instalments) - earned:
        if case.rule("LAP-7", balance > 0):
            case.credit("cancellation", abs(balance))
        else:
            case.charge("cancellation", abs(balance))
    if case.rule("LAP-8", not case.has_arrangement("military")):
        case.charge_fee("cancellation_fee", case.share(policy.term_premium_cents - earned, terms.cancellation_percent))


def _unpaid_cents(instalment: Instalment) -> int:
    return instalment.amount_cents - instalment.paid_cents


def _overdue(case: Case) -> list[Instalment]:
    return [instalment for instalment in case.open_instalments if instalment.due_on < case.today]


def _instalments_of_all_policies(case: Case) -> list[InstalmentFile]:
    return [file for one in case.client.account.policy_ids for file in case.desk.call(list_instalments, one)]


def _collect_in_turn(case: Case, instalments: list[Instalment], cents: int) -> list[Instalment]:
    """Spread a sum over these instalments in order, and return those that stay open."""
    still_open = []
    for instalment in instalments:
        part = min(cents, _unpaid_cents(instalment))
        if part < _unpaid_cents(instalment):
            still_open.append(instalment)
        if part:
            _collect(case, instalment, part)
        cents -= part
    return still_open


def _may_use(case: Case, method: Method) -> bool:
    """Return whether a payment method belongs to the policyholder or to a listed driver."""
    if method.account_name == case.client.account.holder.name:
        return True
    listed = [file.driver.name for file in case.drivers if file.driver.status == "listed"]
    return case.rule("OTH-4", method.account_name in listed)


def _collect(case: Case, instalment: Instalment, cents: int) -> None:
    """Collect from the default payment method, and any shortfall from the others, oldest first."""
    for method in sorted(
        case.client.account.payment_methods, key=lambda method: (not method.is_default, method.added_on)
    ):
        if not _may_use(case, method):
            continue
        try:
            taken = case.desk.call(collect_payment, instalment.id, method.id, cents).taken_cents
        except Refusal:
            taken = 0
        cents -= taken
        case.totals["In all I have collected"] += taken
        case.granted = True
        if not cents or case.value("BIL-1", next_method=False, leave_short=True):
            return


def _reverse(case: Case, fee: Entry, reason: ReversalReason) -> None:
    case.desk.call(reverse_entry, fee.id, reason)
    case.totals["The fees that I have reversed total"] += fee.amount_cents
    case.granted = True


def _add_part(case: Case, day: date, cents: int) -> None:
    desk = case.desk
    policy_id = case.policy.id

    def added() -> list[Instalment]:
        rows = [file.instalment for file in desk.call(list_instalments, policy_id)]
        return [instalment for instalment in rows if (instalment.due_on, instalment.amount_cents) == (day, cents)]

    write_once(desk, "GEN-6", lambda: desk.call(add_instalment, policy_id, day, cents), added)
