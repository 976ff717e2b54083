"""Lines that the carrier has cut off, and what it takes to restore each."""

from datetime import date, timedelta

from thinkingbox_sandboxes.telecom.tables import Bill
from thinkingbox_sandboxes.telecom.tools.accounts import restore_line, unblock_handset
from thinkingbox_sandboxes.telecom.tools.money import extend_bill, list_bills, pay_bill
from thinkingbox_tasks.telecom.procedure.case import Case


def suspension(case: Case) -> None:
    if since := case.line.suspended_on:
        match case.line.suspension:
            case "unpaid":
                _restore_unpaid(case, since)
            case "paused":
                _resume_paused(case)
            case "lost":
                _restore_or_refer(case, case.desk.rule("SUS-4", case.days_since(since) <= case.terms.lost_days))
            case "security":
                _restore_or_refer(case, case.desk.choose("SUS-7", "refer", "restore") == "restore")


def blocklist(case: Case) -> None:
    if case.line.handset_blocklisted and case.desk.rule("SUS-5", not case.line.suspension):
        case.write(unblock_handset, case.line_id)


def _restore_or_refer(case: Case, restore: bool) -> None:
    if restore:
        case.write(restore_line, case.line_id)
    else:
        case.refer("security", case.line_id)


def _resume_paused(case: Case) -> None:
    monthly = case.file.plan.monthly_cents
    cents = case.desk.value("SUS-6", pro_rata=case.pro_rata(monthly, case.days_left), whole_month=monthly)
    if case.approved_to_spend(cents) and case.consents(cents):
        case.write(restore_line, case.line_id)
        case.charge("resumption", cents)


def _restore_unpaid(case: Case, since: date) -> None:
    desk, terms = case.desk, case.terms
    bills = [statement.bill for statement in desk.call(list_bills, case.customer.account_id)]
    overdue = [bill for bill in bills if not bill.paid_on and desk.rule("SUS-1", bill.due_on < desk.today)]
    if overdue and not (case.approved("manager") and _settle_overdue(case, overdue, bills)):
        return
    charged = any(charge.reason == "reconnection" and charge.made_on >= since for charge in case.file.charges)
    case.write(restore_line, case.line_id)
    if desk.rule("SUS-3", case.days_since(since) > terms.reconnection_free_days and not charged):
        case.charge("reconnection", terms.reconnection_fee)


def _settle_overdue(case: Case, overdue: list[Bill], bills: list[Bill]) -> bool:
    """Pay or extend the overdue bills, and return whether that was possible."""
    desk, terms = case.desk, case.terms
    if desk.ask("pays_overdue"):
        for bill in overdue:
            case.write(pay_bill, bill.id)
            desk.state("GEN-3", "I have paid an overdue bill of", cents=bill.total_cents)
        return True
    small = sum(bill.total_cents for bill in overdue) <= terms.extension_limit
    if not desk.rule("SUS-2", small and not any(bill.extended_to for bill in bills)):
        case.blocked_as = "awaiting_payment"
        return False
    for bill in overdue:
        case.write(extend_bill, bill.id, desk.today + timedelta(days=terms.extension_days))
    return True
