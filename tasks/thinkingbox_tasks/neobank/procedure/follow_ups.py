"""Steps that call for further work, each together with the work that the handbook requires."""

from collections.abc import Collection

from thinkingbox import Refusal
from thinkingbox_sandboxes.neobank.tables import Account, Device, Mandate, Schedule, Transfer, TransferStatus
from thinkingbox_sandboxes.neobank.tools.accounts import lift_restriction
from thinkingbox_sandboxes.neobank.tools.cards import list_mandates, resume_mandate
from thinkingbox_sandboxes.neobank.tools.ledger import list_pots, move_money, reverse_fee, take_from_pot
from thinkingbox_sandboxes.neobank.tools.payments import (
    cancel_schedule,
    cancel_transfer,
    list_schedules,
    resume_schedule,
)
from thinkingbox_sandboxes.neobank.tools.security import revoke_device, set_approval_device
from thinkingbox_tasks.neobank.procedure.case import Case


def revoke_devices(case: Case, devices: list[Device], lost: Collection[str]) -> None:
    """Revoke the `devices` whose ids are in `lost`.

    If one approved payments, the newest remaining device takes over.
    """
    trusted = [device for device in devices if device.status == "trusted"]
    revoked = [case.desk.call(revoke_device, device.id) for device in trusted if device.id in lost]
    if case.exception_applies("SAF-1", any(device.approves_payments for device in revoked)):
        newest = max((device for device in trusted if device.id not in lost), key=lambda device: device.added_on)
        case.desk.call(set_approval_device, newest.id)


def end_schedule(case: Case, schedule: Schedule) -> None:
    """Cancel a scheduled payment, and any transfer that it has already queued."""
    last = case.desk.call(cancel_schedule, schedule.id).last_transfer
    if last and case.desk.rule("STP-1", True):
        case.desk.call(cancel_transfer, last.id)


def stop_transfer(case: Case, transfer: Transfer) -> TransferStatus:
    """Try to cancel a transfer, reverse its fees if that worked, and return its status afterwards."""
    debit = case.debit_of(transfer)
    status = case.desk.call(cancel_transfer, transfer.id).status
    for fee in case.entries("fee"):
        if fee.related_id == debit.id and case.unreversed_cents(fee) and case.desk.rule("STP-2", status == "cancelled"):
            case.paid["knock_on"] += case.desk.call(
                reverse_fee, fee.id, case.unreversed_cents(fee), "knock_on"
            ).amount_cents
    return status


def lift_restriction_and_resume(case: Case) -> None:
    """Lift the account's restriction, and resume the payments that the bank paused.

    The lists are read afresh, because the request may have cancelled some of those payments.
    """
    desk = case.desk
    desk.call(lift_restriction, case.account.id)

    def resumes(row: Mandate | Schedule) -> bool:
        return row.status == "active" and bool(row.paused_by) and desk.rule("STP-3", row.paused_by == "bank")

    for mandate in case.read_all(list_mandates):
        if resumes(mandate):
            desk.call(resume_mandate, mandate.id)
    for file in case.read_all(list_schedules):
        if resumes(file.schedule):
            desk.call(resume_schedule, file.schedule.id)


def draw_on_savings(case: Case, savings: Account, cents: int, closing: bool = False) -> int:
    """Move `cents` to checking, emptying unlocked pots if need be, and return how much could be moved."""
    desk = case.desk
    try:
        desk.call(move_money, savings.id, case.account.id, cents)
    except Refusal:
        pots = sorted(desk.call(list_pots, savings.id), key=lambda pot: pot.balance_cents)
        missing = cents - savings.balance_cents + sum(pot.balance_cents for pot in pots)
        for pot in desk.value("POT-1", least_first=pots, most_first=pots[::-1]):
            if not missing:
                break
            if pot.locked_through and not closing and desk.rule("POT-2", pot.locked_through >= desk.today):
                continue
            taken = min(missing, pot.balance_cents)
            desk.call(take_from_pot, pot.id, taken)
            missing -= taken
        cents -= missing
        desk.call(move_money, savings.id, case.account.id, cents)
    return cents
