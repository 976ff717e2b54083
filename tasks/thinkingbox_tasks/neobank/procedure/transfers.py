"""Transfers that should not have gone: mistakes, scams and takeovers."""

from thinkingbox_sandboxes.neobank.tables import Payee, TicketResolution, Transfer, TransferStatus
from thinkingbox_sandboxes.neobank.tools.payments import block_payee, recall_transfer
from thinkingbox_sandboxes.neobank.tools.security import list_devices
from thinkingbox_sandboxes.shared.outbox import refer_to_team, send_notice
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.follow_ups import end_schedule, revoke, stop_transfer
from thinkingbox_tasks.neobank.procedure.money import Allowance, charge, credit


def _stopped(case: Case, transfer: Transfer) -> TransferStatus:
    """The transfer's status, once we have tried to stop it."""
    if transfer.status != "queued":
        return transfer.status
    status = stop_transfer(case, transfer)
    return case.desk.choose("RCL-1", status, "cancelled") if status == "sent" else status


def end_schedules(case: Case, payee: Payee) -> bool:
    theirs = [file.schedule for file in case.schedules if case.excepted("RCL-4", file.schedule.payee_id == payee.id)]
    for schedule in theirs:
        end_schedule(case, schedule)
    return bool(theirs)


def _names_of(case: Case, named: Payee) -> dict[str, Payee]:
    """Every saved payee that leads to the same bank account, by id."""
    return {
        payee.id: payee
        for payee in case.payees.values()
        if payee.id == named.id or case.excepted("SAF-3", payee.bank_account == named.bank_account)
    }


def mistaken_transfers(case: Case) -> TicketResolution:
    desk, terms, payee, since = case.desk, case.terms, case.payee_named(case.ask("payee")), case.ask("since")
    names, transfers = _names_of(case, payee), case.transfers
    recalls, changed = 0, sum(end_schedules(case, name) for name in names.values()) > 0
    for transfer in transfers:
        if transfer.payee_id not in names or transfer.made_at.date() < since:
            continue
        changed |= transfer.status == "queued"
        if _stopped(case, transfer) == "sent" and desk.rule(
            "RCL-2", case.business_age(transfer.made_at.date()) <= terms.recall_days
        ):
            desk.call(recall_transfer, transfer.id)
            recalls += 1
    if recalls:
        charge(case, (recalls - case.by_plan("RCL-3", 0, 1)) * terms.recall_fee, "recall")
    return "recalling" if recalls else "updated" if changed else "out_of_time"


def scam_claim(case: Case) -> TicketResolution:
    desk, terms, payee = case.desk, case.terms, case.payee_named(case.ask("payee"))
    names, transfers = _names_of(case, payee), case.transfers
    desk.call(refer_to_team, "fraud", payee.id, "The customer reports this payee for a scam.")
    for name in names.values():
        desk.call(block_payee, name.id)
        end_schedules(case, name)
    sent = [row for row in transfers if row.payee_id in names and _stopped(case, row) == "sent"]
    covered = [
        row for row in sent if desk.rule("SCM-1", not payee.abroad and case.age(row.made_at.date()) <= terms.scam_days)
    ]
    if not covered:
        return "referred"
    cared_for = case.marked("extra_care")
    bears = not cared_for and desk.rule("SCM-3", not case.plus_on(covered[0].made_at.date()))
    excess, cap = Allowance(terms.scam_excess * bears), Allowance(terms.scam_cap)
    for earlier in case.entries("credit", "scam"):
        cap.take(earlier.amount_cents * desk.rule("SCM-4", case.age(earlier.posted_at.date()) <= terms.scam_period))
    for transfer in covered:
        cents = transfer.amount_cents
        if case.excepted("SCM-2", transfer.warning_dismissed and not cared_for):
            cents = case.share(cents, terms.warned_percent)
        credit(case, cap.take(cents - excess.take(cents)), "scam", case.debit_of(transfer))
    return "refunded" if case.paid["scam"] else "referred"


def account_takeover(case: Case) -> TicketResolution:
    desk, since, own = case.desk, case.ask("since"), case.ask("own_device")
    devices = desk.call(list_devices, case.customer.id)
    theirs = {device.id for device in devices if desk.rule("ATO-1", device.added_on >= since and device.model != own)}
    revoke(case, devices, theirs)
    for payee in case.payees.values():
        if not payee.blocked and desk.rule("ATO-2", payee.added_from in theirs):
            desk.call(block_payee, payee.id)
            end_schedules(case, payee)
    for transfer in case.transfers:
        if desk.rule("ATO-3", transfer.made_from in theirs) and _stopped(case, transfer) == "sent":
            credit(case, transfer.amount_cents, "takeover", case.debit_of(transfer))
    desk.call(send_notice, case.customer.id, "new_passcode")
    desk.call(refer_to_team, "fraud", case.account.id, "A stranger has used the app.")
    return "referred"
