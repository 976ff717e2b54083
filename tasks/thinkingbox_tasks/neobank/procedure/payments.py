"""Sending transfers, the limit on them, and skipping scheduled ones."""

import re
from datetime import timedelta
from functools import partial

from thinkingbox_sandboxes.neobank.tables import Payee, TicketResolution, Transfer
from thinkingbox_sandboxes.neobank.tools.accounts import set_transfer_limit
from thinkingbox_sandboxes.neobank.tools.payments import check_payee_name, list_transfers, send_transfer, skip_payment
from thinkingbox_sandboxes.shared.dates import roll_back
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.follow_ups import draw_on_savings, end_schedule
from thinkingbox_tasks.neobank.procedure.money import charge, fee_due, referred_to_legal
from thinkingbox_tasks.shared.calls import write_once


def _orders(case: Case) -> list[tuple[Payee, int]]:
    """Return the payments that the user asks for. Each is given as "$12.50 to Some Name"."""
    parts = (order.split(" to ") for order in case.ask("orders"))
    return [(case.payee_named(name), int(re.sub(r"\D", "", money))) for money, name in parts]


def _just_sent(case: Case, payee: Payee) -> list[Transfer]:
    newest = case.desk.call(list_transfers, case.account.id).results
    return [row for row in newest if row.payee_id == payee.id and row.made_at.date() == case.desk.today]


def _may_receive(case: Case, payee: Payee, cents: int) -> bool:
    desk, terms = case.desk, case.terms
    unchecked = payee.name_check == "unchecked"
    checked = desk.call(check_payee_name, payee.id) if unchecked else payee
    if unchecked and checked.name_check == "no_match":
        for file in case.schedules:
            if case.exception_applies("SAF-4", file.schedule.payee_id == payee.id):
                end_schedule(case, file.schedule)
    if case.exception_applies("SND-2", checked.name_check != "match") or payee.blocked:
        return False
    if cents <= terms.new_payee_up_to or desk.rule("SND-3", case.days_since(payee.added_on) > terms.new_payee_days):
        return True
    desk.leave_out("SND-3", payee.id)
    return False


def send_payments(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    if referred_to_legal(case):
        return "referred"
    recent = [row for row in case.transfers if case.days_since(row.made_at.date()) <= terms.limit_period]
    used = sum(row.amount_cents for row in recent if row.status not in ("cancelled", "returned"))
    room = case.account.transfer_limit_cents - used
    orders = _orders(case)
    allowed = []
    for payee, cents in orders:
        if not _may_receive(case, payee, cents):
            continue
        if desk.rule("SND-1", cents <= room):
            allowed.append((payee, cents))
            room -= cents
        else:
            desk.leave_out("SND-1", payee.id)
    wires = sum(payee.abroad for payee, _ in allowed)
    fee = fee_due(case, (wires - case.by_plan("SND-4", 0, 1)) * terms.wire_fee, "wire") if wires else 0
    needed = sum(cents for _, cents in allowed) + fee
    if allowed and case.savings and needed > case.account.balance_cents:
        short = desk.value("SND-5", shortfall=needed - case.account.balance_cents, everything=needed)
        draw_on_savings(case, case.savings, short)
    for payee, cents in allowed:
        write_once(desk, "GEN-6", partial(desk.call, send_transfer, payee.id, cents), partial(_just_sent, case, payee))
    charge(case, fee, "wire")
    if len(allowed) == len(orders):
        return "sent"
    return "partly_sent" if allowed else "not_eligible"


def set_limit(case: Case, cents: int) -> None:
    case.desk.call(set_transfer_limit, case.account.id, cents)
    case.desk.state("GEN-3", "Your transfer limit is now", cents=cents)


def raise_limit(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    if referred_to_legal(case):
        return "referred"
    overdrafts = case.recent(case.entries("fee", "overdraft"), terms.income_days)
    if overdrafts and desk.rule(
        "LIM-3", sum(case.unreversed_cents(fee) > 0 for fee in overdrafts) >= terms.overdrafts_barring
    ):
        return "not_eligible"
    pay = case.recent(case.entries("deposit", "payroll"), terms.income_days)
    gross = sum(deposit.amount_cents for deposit in pay)
    income = desk.value("LIM-1", net=gross + sum(case.returned_on(row, "deposit_reversal") for row in pay), gross=gross)
    supported = income * terms.income_percent // 100 // terms.limit_step * terms.limit_step
    limit = min(case.ask("dollars") * 100, supported, case.by_plan("LIM-2", terms.limit_basic, terms.limit_plus))
    if limit <= case.account.transfer_limit_cents:
        return "not_eligible"
    set_limit(case, limit)
    if case.account.joint_holder_id and desk.rule("LIM-4", True):
        desk.call(send_notice, case.account.joint_holder_id, "limit_raised")
    return "updated"


def pause_payments(case: Case) -> TicketResolution:
    desk = case.desk
    first = case.ask("first_day")
    last = case.ask("last_day")
    skipped = False
    for file in case.schedules:
        schedule = file.schedule
        if schedule.purpose == "loan" and not case.has_marker("hardship") and desk.rule("SKP-3", True):
            continue
        step = timedelta(days=schedule.every_days)
        # One due date past the period is tried too, since it may leave early.
        for number in range((last - schedule.next_due_on) // step + 2):
            due = schedule.next_due_on + step * number
            leaves = roll_back(due, case.holidays)
            inside = first <= leaves <= last
            if inside != (first <= due <= last):
                inside = desk.rule("SKP-1", inside)
            if not inside or due in file.skipped:
                continue
            if desk.rule("SKP-2", case.business_days_since(desk.today, on=leaves) >= case.terms.skip_notice_days):
                desk.call(skip_payment, schedule.id, due)
                skipped = True
    return "updated" if skipped else "not_eligible"
