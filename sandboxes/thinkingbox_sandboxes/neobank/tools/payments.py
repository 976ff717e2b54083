"""Payees, transfers to other banks, and scheduled payments."""

from dataclasses import dataclass
from datetime import date, timedelta

from thinkingbox import Cents, Db, Refusal, tool
from thinkingbox_sandboxes.neobank.tables import (
    Account,
    Departure,
    NameMismatch,
    Payee,
    Schedule,
    Skip,
    Transfer,
    TransferStatus,
)
from thinkingbox_sandboxes.neobank.tools.ledger import post_entry, require_live_account
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class ScheduleFile:
    schedule: Schedule
    skipped: list[date]


@dataclass(frozen=True)
class Ending:
    schedule: Schedule
    last_transfer: Transfer | None


@tool()
def list_payees(db: Db, account_id: str) -> list[Payee]:
    """An account's saved payees. bank_account is where the money goes, and added_from the device that saved one."""
    return db.find(Payee, account_id=db.require(Account, account_id).id)


@tool(writes=True)
def check_payee_name(db: Db, payee_id: str) -> Payee:
    """Ask an unchecked payee's bank whether the name is right, and record its answer in name_check."""
    payee = db.require(Payee, payee_id)
    if payee.name_check == "unchecked":
        payee.name_check = "no_match" if db.find(NameMismatch, payee_id=payee_id) else "match"
    return payee


@tool(writes=True)
def block_payee(db: Db, payee_id: str) -> Payee:
    """Stop new transfers to a payee. This leaves existing transfers and scheduled payments as they are."""
    payee = db.require(Payee, payee_id)
    payee.blocked = True
    return payee


@tool()
def list_transfers(db: Db, account_id: str, page: PageNumber = 1) -> Page[Transfer]:
    """Transfers out of an account, newest first. Each was debited when it was made. made_from is the device used."""
    transfers = db.find(Transfer, account_id=db.require(Account, account_id).id)
    return page_of(sorted(transfers, key=lambda transfer: transfer.made_at, reverse=True), page)


@tool(writes=True)
def send_transfer(db: Db, payee_id: str, amount_cents: Cents) -> Transfer:
    """Send money at once from the account that saved this payee. It checks no limit and charges no fee."""
    payee = db.require(Payee, payee_id)
    if payee.blocked or payee.name_check == "unchecked":
        raise Refusal("This payee is blocked." if payee.blocked else "This payee's name has not been checked.")
    if amount_cents > require_live_account(db, payee.account_id).balance_cents:
        raise Refusal("The balance is too low.")
    return _insert_transfer(db, payee, amount_cents, "sent")


@tool(writes=True)
def cancel_transfer(db: Db, transfer_id: str) -> Transfer:
    """Ask clearing to stop a queued or held transfer, and get it back as it then stands. Stopped money returns at
    once, without any fee that it drew."""
    transfer = _require_transfer(db, transfer_id, "queued", "held")
    if db.find(Departure, transfer_id=transfer_id):
        transfer.status = "sent"
    else:
        transfer.status = "cancelled"
        post_entry(db, transfer.account_id, "transfer", transfer.amount_cents, "cancelled", transfer.id)
    return transfer


@tool(writes=True)
def release_transfer(db: Db, transfer_id: str) -> Transfer:
    """Send a transfer that an identity review has held."""
    transfer = _require_transfer(db, transfer_id, "held")
    transfer.status = "sent"
    return transfer


@tool(writes=True)
def recall_transfer(db: Db, transfer_id: str) -> Transfer:
    """Ask the other bank to return a sent transfer. No money moves yet, and this charges nothing."""
    transfer = _require_transfer(db, transfer_id, "sent")
    transfer.status = "recall_requested"
    return transfer


@tool()
def list_schedules(db: Db, account_id: str, page: PageNumber = 1) -> Page[ScheduleFile]:
    """Scheduled payments, each with the due dates that are skipped. One falls due on next_due_on, then every_days apart."""
    schedules = db.find(Schedule, account_id=db.require(Account, account_id).id)
    files = [ScheduleFile(row, sorted(skip.due_on for skip in db.find(Skip, schedule_id=row.id))) for row in schedules]
    return page_of(files, page)


@tool(writes=True)
def skip_payment(db: Db, schedule_id: str, due_on: date) -> Skip:
    """Leave out one payment of a schedule, named by its due date. It cannot be undone."""
    schedule = _require_active_schedule(db, schedule_id)
    if due_on < schedule.next_due_on or (due_on - schedule.next_due_on).days % schedule.every_days:
        raise Refusal("No payment of this schedule falls due on that day.")
    return db.insert(Skip(schedule_id=schedule_id, due_on=due_on))


@tool(writes=True)
def cancel_schedule(db: Db, schedule_id: str) -> Ending:
    """End a scheduled payment for good. A payment that clearing has picked up already still goes, as a last transfer."""
    schedule = _require_active_schedule(db, schedule_id)
    schedule.status = "cancelled"
    if schedule.paused_by or schedule.next_due_on > db.today + timedelta(days=1):
        return Ending(schedule, None)
    return Ending(schedule, _insert_transfer(db, db.require(Payee, schedule.payee_id), schedule.amount_cents, "queued"))


@tool(writes=True)
def resume_schedule(db: Db, schedule_id: str) -> Schedule:
    """Let a paused schedule pay again, from its next due date."""
    schedule = _require_active_schedule(db, schedule_id)
    if not schedule.paused_by:
        raise Refusal("This schedule is not paused.")
    schedule.paused_by = None
    return schedule


def _insert_transfer(db: Db, payee: Payee, cents: int, status: TransferStatus) -> Transfer:
    transfer = db.insert(
        Transfer(account_id=payee.account_id, payee_id=payee.id, amount_cents=cents, made_at=db.now, status=status)
    )
    post_entry(db, payee.account_id, "transfer", -cents, None, transfer.id)
    return transfer


def _require_transfer(db: Db, transfer_id: str, *statuses: TransferStatus) -> Transfer:
    transfer = db.require(Transfer, transfer_id)
    if transfer.status not in statuses:
        raise Refusal(f"This transfer is {transfer.status}, and must be {' or '.join(statuses)}.")
    return transfer


def _require_active_schedule(db: Db, schedule_id: str) -> Schedule:
    schedule = db.require(Schedule, schedule_id)
    if schedule.status != "active":
        raise Refusal("This schedule is cancelled.")
    return schedule
