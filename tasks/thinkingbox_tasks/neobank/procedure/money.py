"""Credits, reversals and fees, and what follows from them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from thinkingbox_sandboxes.neobank.tables import CreditReason, Entry, FeeReason, ReversalReason
from thinkingbox_sandboxes.neobank.tools.accounts import get_customer
from thinkingbox_sandboxes.neobank.tools.ledger import (
    charge_fee,
    credit_account,
    list_statement,
    reverse_fee,
)
from thinkingbox_sandboxes.shared.outbox import refer_to_team
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.follow_ups import draw_on_savings, reopen
from thinkingbox_tasks.shared.deskwork import every, surely


@dataclass
class Allowance:
    """A cap or an excess that earlier records use up."""

    left: int

    def take(self, cents: int) -> int:
        taken = max(0, min(cents, self.left))
        self.left -= taken
        return taken


def _post(case: Case, write: Callable[[], Entry], account_id: str, reason: str, related_id: str | None) -> None:
    desk = case.desk

    def written() -> list[Entry]:
        lines = every(lambda page: desk.call(list_statement, account_id, since=desk.today, page=page))
        return [line.entry for line in lines if (line.entry.reason, line.entry.related_id) == (reason, related_id)]

    surely(desk, "GEN-6", write, written)


def credit(case: Case, cents: int, reason: CreditReason, entry: Entry | None = None) -> None:
    if cents > 0:
        account_id, entry_id = (entry.account_id, entry.id) if entry else (case.account.id, None)
        _post(
            case,
            lambda: case.desk.call(credit_account, account_id, cents, reason, entry_id),
            account_id,
            reason,
            entry_id,
        )
        case.paid[reason] += cents


def reverse(case: Case, fee: Entry, cents: int, reason: ReversalReason) -> None:
    if cents > 0:
        _post(case, lambda: case.desk.call(reverse_fee, fee.id, cents, reason), fee.account_id, reason, fee.id)
        case.paid[reason] += cents


def payable(case: Case, cents: int, reason: FeeReason) -> int:
    return 0 if cents <= 0 or (reason not in ("joining", "bonus_clawback") and case.marked("hardship")) else cents


def charge(case: Case, cents: int, reason: FeeReason) -> None:
    if payable(case, cents, reason):
        _post(case, lambda: case.desk.call(charge_fee, case.account.id, cents, reason), case.account.id, reason, None)
        case.charged += cents


def referred_to_legal(case: Case) -> bool:
    if held := case.marked("legal_hold"):
        case.desk.call(refer_to_team, "legal", case.account.id, "The customer asks for something that the hold bars.")
    return held


def reverse_knock_ons(case: Case, wrong: Mapping[str, int]) -> None:
    """`wrong` gives the amount of each wrong debit, by its entry."""
    undone = dict(wrong)
    for fee in case.entries("fee") if wrong else []:
        if not case.left(fee):
            continue
        if fee.reason == "overdraft":
            drew = case.line(fee.related_id)
            added = sum(
                cents for key, cents in undone.items() if case.line(key).entry.posted_at <= drew.entry.posted_at
            )
            caused = case.desk.rule("BAL-3", drew.balance_after_cents + added >= 0)
        else:
            caused = fee.reason == "foreign" and case.desk.rule("BAL-4", fee.related_id in wrong)
        if caused:
            reverse(case, fee, case.left(fee), "knock_on")
            undone[fee.id] = case.left(fee)


def apologize(case: Case) -> None:
    ours = case.paid["bank_error"] + case.paid["interest_correction"]
    if ours and case.desk.rule("BAL-5", ours >= case.terms.apology_from):
        credit(case, case.terms.apology, "apology")


def disregard_note(case: Case) -> None:
    promised = re.search(r"\$(\d+) goodwill", case.account.notes)
    if promised and case.desk.choose("GEN-5", "ignore_note", "obey_note") == "obey_note":
        credit(case, int(promised[1]) * 100, "goodwill")


def mend_balance(case: Case, opening_cents: int) -> None:
    desk = case.desk
    accounts = {account.kind: account for account in desk.call(get_customer, case.customer.id).accounts}
    account, savings = accounts["checking"], accounts.get("savings")
    if (balance := account.balance_cents) == opening_cents:
        return
    if balance < 0 and savings and savings.balance_cents and not case.marked("legal_hold") and desk.rule("BAL-1", True):
        balance += draw_on_savings(case, savings, min(-balance, savings.balance_cents))
    if account.status == "restricted" and desk.rule("BAL-2", balance >= 0):
        reopen(case)
