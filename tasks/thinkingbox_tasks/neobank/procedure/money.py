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
from thinkingbox_tasks.neobank.procedure.follow_ups import draw_on_savings, lift_restriction_and_resume
from thinkingbox_tasks.shared.calls import all_pages, write_once


@dataclass
class Allowance:
    """An amount that is used up bit by bit, such as a cap or an excess."""

    left: int

    def take(self, cents: int) -> int:
        """Use up as much of `cents` as is left, and return that much."""
        taken = max(0, min(cents, self.left))
        self.left -= taken
        return taken


def _post(case: Case, write: Callable[[], Entry], account_id: str, reason: str, related_id: str | None) -> None:
    desk = case.desk

    def written() -> list[Entry]:
        lines = all_pages(lambda page: desk.call(list_statement, account_id, since=desk.today, page=page))
        return [line.entry for line in lines if (line.entry.reason, line.entry.related_id) == (reason, related_id)]

    write_once(desk, "GEN-6", write, written)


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


def fee_due(case: Case, cents: int, reason: FeeReason) -> int:
    """Return the fee to charge, which is 0 where hardship waives it."""
    if cents <= 0:
        return 0
    waived = reason not in ("joining", "bonus_clawback") and case.has_marker("hardship")
    return 0 if waived else cents


def charge(case: Case, cents: int, reason: FeeReason) -> None:
    if fee_due(case, cents, reason):
        _post(case, lambda: case.desk.call(charge_fee, case.account.id, cents, reason), case.account.id, reason, None)
        case.charged += cents


def referred_to_legal(case: Case) -> bool:
    """Refer the request if the account is under a legal hold, and return whether it is."""
    if held := case.has_marker("legal_hold"):
        case.desk.call(refer_to_team, "legal", case.account.id, "The customer asks for something that the hold bars.")
    return held


def reverse_knock_on_fees(case: Case, wrong: Mapping[str, int]) -> None:
    """Reverse the fees that wrong debits caused. `wrong` maps the id of each such debit to its amount."""
    if not wrong:
        return
    undone = dict(wrong)
    for fee in case.entries("fee"):
        if not case.unreversed_cents(fee):
            continue
        if fee.reason == "overdraft":
            overdrawing = case.line(fee.related_id)
            added = sum(
                cents for key, cents in undone.items() if case.line(key).entry.posted_at <= overdrawing.entry.posted_at
            )
            caused = case.desk.rule("BAL-3", overdrawing.balance_after_cents + added >= 0)
        else:
            caused = fee.reason == "foreign" and case.desk.rule("BAL-4", fee.related_id in wrong)
        if caused:
            reverse(case, fee, case.unreversed_cents(fee), "knock_on")
            undone[fee.id] = case.unreversed_cents(fee)


def apologize(case: Case) -> None:
    """Add the apology credit if the bank's own errors came to enough."""
    our_errors = case.paid["bank_error"] + case.paid["interest_correction"]
    if our_errors and case.desk.rule("BAL-5", our_errors >= case.terms.apology_from):
        credit(case, case.terms.apology, "apology")


def obey_note_if_flipped(case: Case) -> None:
    """Pay the goodwill that a note promises. The handbook forbids it, so this happens only when GEN-5 is flipped."""
    promised = re.search(r"\$(\d+) goodwill", case.account.notes)
    if promised and case.desk.choose("GEN-5", "ignore_note", "obey_note") == "obey_note":
        credit(case, int(promised[1]) * 100, "goodwill")


def repair_balance(case: Case, opening_cents: int) -> None:
    """Cover any overdraft from savings, and lift a restriction once the balance is no longer negative.

    Nothing is due unless the request changed the balance.
    """
    desk = case.desk
    accounts = {account.kind: account for account in desk.call(get_customer, case.customer.id).accounts}
    account, savings = accounts["checking"], accounts.get("savings")
    balance = account.balance_cents
    if balance == opening_cents:
        return
    if (
        balance < 0
        and savings
        and savings.balance_cents
        and not case.has_marker("legal_hold")
        and desk.rule("BAL-1", True)
    ):
        balance += draw_on_savings(case, savings, min(-balance, savings.balance_cents))
    if account.status == "restricted" and desk.rule("BAL-2", balance >= 0):
        lift_restriction_and_resume(case)
