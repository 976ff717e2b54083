"""Steps that leave something behind, each with what the handbook wants done about it."""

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


def revoke(case: Case, devices: list[Device], lost: Collection[str]) -> None:
    """`devices` are all the customer's, and `lost` the ids of those to shut out."""
    trusted = [device for device in devices if device.status == "trusted"]
    going = [case.desk.call(revoke_device, device.id) for device in trusted if device.id in lost]
    if case.excepted("SAF-1", any(device.approves_payments for device in going)):
        heir = max((device for device in trusted if device.id not in lost), key=lambda device: device.added_on)
        case.desk.call(set_approval_device, heir.id)


def end_schedule(case: Case, schedule: Schedule) -> None:
    last = case.desk.call(cancel_schedule, schedule.id).last_transfer
    if last and case.desk.rule("STP-1", True):
        case.desk.call(cancel_transfer, last.id)


def stop_transfer(case: Case, transfer: Transfer) -> TransferStatus:
    """Returns its status afterwards."""
    debit, status = case.debit_of(transfer), case.desk.call(cancel_transfer, transfer.id).status
    for fee in case.entries("fee"):
        if fee.related_id == debit.id and case.left(fee) and case.desk.rule("STP-2", status == "cancelled"):
            case.paid["knock_on"] += case.desk.call(reverse_fee, fee.id, case.left(fee), "knock_on").amount_cents
    return status


def reopen(case: Case) -> None:
    """The lists are read afresh, since the request may have cancelled some of what was paused."""
    desk = case.desk
    desk.call(lift_restriction, case.account.id)

    def resumes(row: Mandate | Schedule) -> bool:
        return row.status == "active" and bool(row.paused_by) and desk.rule("STP-3", row.paused_by == "bank")

    for mandate in case.listed(list_mandates):
        if resumes(mandate):
            desk.call(resume_mandate, mandate.id)
    for file in case.listed(list_schedules):
        if resumes(file.schedule):
            desk.call(resume_schedule, file.schedule.id)


def draw_on_savings(case: Case, savings: Account, cents: int, closing: bool = False) -> int:
    """Move that much to checking, or as much as is within reach. Returns what was moved."""
    desk = case.desk
    try:
        desk.call(move_money, savings.id, case.account.id, cents)
    except Refusal:
        pots = sorted(desk.call(list_pots, savings.id), key=lambda pot: pot.balance_cents)
        missing = cents - savings.balance_cents + sum(pot.balance_cents for pot in pots)
        for pot in desk.value("POT-1", least_first=pots, most_first=pots[::-1]):
            if not missing or (
                pot.locked_through and not closing and desk.rule("POT-2", pot.locked_through >= desk.today)
            ):
                continue
            taken = min(missing, pot.balance_cents)
            desk.call(take_from_pot, pot.id, taken)
            missing -= taken
        cents -= missing
        desk.call(move_money, savings.id, case.account.id, cents)
    return cents
