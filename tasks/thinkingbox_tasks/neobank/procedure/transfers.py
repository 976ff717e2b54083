"""Transfers that should not have gone: mistakes, scams and takeovers."""

from thinkingbox_sandboxes.neobank.tables import Payee, TicketResolution, Transfer, TransferStatus
from thinkingbox_sandboxes.neobank.tools.payments import block_payee, recall_transfer
from thinkingbox_sandboxes.neobank.tools.security import list_devices
from thinkingbox_sandboxes.shared.outbox import refer_to_team, send_notice
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.follow_ups import end_schedule, revoke_devices, stop_transfer
from thinkingbox_tasks.neobank.procedure.money import Allowance, charge, credit


def _try_to_stop(case: Case, transfer: Transfer) -> TransferStatus:
    """Cancel a transfer if it is still queued, and return its status afterwards."""
    if transfer.status != "queued":
        return transfer.status
    status = stop_transfer(case, transfer)
    return case.desk.choose("RCL-1", status, "cancelled") if status == "sent" else status


def end_schedules(case: Case, payee: Payee) -> bool:
    """Cancel every scheduled payment to a payee, and return whether there were any."""
    theirs = [
        file.schedule for file in case.schedules if case.exception_applies("RCL-4", file.schedule.payee_id == payee.id)
    ]
    for schedule in theirs:
        end_schedule(case, schedule)
    return bool(theirs)


def _payees_sharing_account(case: Case, named: Payee) -> dict[str, Payee]:
    """Return the saved payees that have the same bank account as this one, keyed by id."""
    return {
        payee.id: payee
        for payee in case.payees.values()
        if payee.id == named.id or case.exception_applies("SAF-3", payee.bank_account == named.bank_account)
    }


def mistaken_transfers(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    payee = case.payee_named(case.ask("payee"))
    since = case.ask("since")
    names = _payees_sharing_account(case, payee)
    transfers = case.transfers  # Read before the schedules end, which may cancel some.
    recalls = 0
    changed = False
    for name in names.values():
        changed |= end_schedules(case, name)
    for transfer in transfers:
        if transfer.payee_id not in names or transfer.made_at.date() < since:
            continue
        changed |= transfer.status == "queued"
        if _try_to_stop(case, transfer) != "sent":
            continue
        if desk.rule("RCL-2", case.business_days_since(transfer.made_at.date()) <= terms.recall_days):
            desk.call(recall_transfer, transfer.id)
            recalls += 1
        else:
            desk.leave_out("RCL-2", transfer.id)
    if recalls:
        charge(case, (recalls - case.by_plan("RCL-3", 0, 1)) * terms.recall_fee, "recall")
        return "recalling"
    return "updated" if changed else "out_of_time"


def scam_claim(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    payee = case.payee_named(case.ask("payee"))
    names = _payees_sharing_account(case, payee)
    transfers = case.transfers  # Read before the schedules end, which may cancel some.
    desk.call(refer_to_team, "fraud", payee.id, "The customer reports this payee for a scam.")
    for name in names.values():
        desk.call(block_payee, name.id)
        end_schedules(case, name)
    sent = [row for row in transfers if row.payee_id in names and _try_to_stop(case, row) == "sent"]
    covered = [
        row
        for row in sent
        if desk.rule("SCM-1", not payee.abroad and case.days_since(row.made_at.date()) <= terms.scam_days)
    ]
    if not covered:
        return "referred"
    cared_for = case.has_marker("extra_care")
    excess = Allowance(terms.scam_excess)
    if cared_for or not desk.rule("SCM-3", not case.plus_on(covered[0].made_at.date())):
        excess.left = 0
    cap = Allowance(terms.scam_cap)
    for earlier in case.entries("credit", "scam"):
        if desk.rule("SCM-4", case.days_since(earlier.posted_at.date()) <= terms.scam_period):
            cap.take(earlier.amount_cents)
    for transfer in covered:
        cents = transfer.amount_cents
        if case.exception_applies("SCM-2", transfer.warning_dismissed and not cared_for):
            cents = case.share(cents, terms.warned_percent)
        credit(case, cap.take(cents - excess.take(cents)), "scam", case.debit_of(transfer))
    return "refunded" if case.paid["scam"] else "referred"


def account_takeover(case: Case) -> TicketResolution:
    desk = case.desk
    since = case.ask("since")
    own = case.ask("own_device")
    devices = desk.call(list_devices, case.customer.id)
    theirs = {device.id for device in devices if desk.rule("ATO-1", device.added_on >= since and device.model != own)}
    revoke_devices(case, devices, theirs)
    for payee in case.payees.values():
        if not payee.blocked and desk.rule("ATO-2", payee.added_from in theirs):
            desk.call(block_payee, payee.id)
            end_schedules(case, payee)
    for transfer in case.transfers:
        if desk.rule("ATO-3", transfer.made_from in theirs) and _try_to_stop(case, transfer) == "sent":
            credit(case, transfer.amount_cents, "takeover", case.debit_of(transfer))
    desk.call(send_notice, case.customer.id, "new_passcode")
    desk.call(refer_to_team, "fraud", case.account.id, "A stranger has used the app.")
    return "referred"
