"""The bank's handbook as code: verify the customer, then settle each request and record it in a ticket."""

from collections import Counter
from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.neobank.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.neobank.terms import BankTerms
from thinkingbox_sandboxes.neobank.tools.accounts import find_customers
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status
from thinkingbox_tasks.neobank.procedure import accounts, cards, disputes, fees, money, payments, transfers
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.remarks import act_on_remarks
from thinkingbox_tasks.shared.conversation import (
    explain_resolution,
    index_requests,
    refuse_unverified,
    settle_requests,
    verify_user,
)
from thinkingbox_tasks.shared.tickets import STATUSES, ticket_for

_HANDLERS: dict[TicketCategory, list[Callable[[Case], TicketResolution]]] = {
    "dispute": [
        disputes.unauthorized_payments,
        disputes.duplicate_charges,
        disputes.goods_not_received,
        disputes.cancelled_subscription,
        disputes.chase_disputes,
    ],
    "card": [cards.replace_card, cards.release_holds],
    "direct_debit": [disputes.wrong_direct_debits],
    "payment": [payments.send_payments, payments.pause_payments],
    "recall": [transfers.mistaken_transfers],
    "security": [transfers.scam_claim, transfers.account_takeover],
    "fee": [fees.waive_fees, fees.atm_rebates, fees.foreign_fees],
    "limit": [payments.raise_limit],
    "plan": [accounts.change_plan],
    "interest": [fees.check_interest],
    "identity": [accounts.identity_review],
    "account": [accounts.remove_holder, accounts.leave_the_bank],
}
REQUESTS = index_requests(_HANDLERS)
_URGENT = (disputes.unauthorized_payments, transfers.scam_claim, transfers.account_takeover)
_STATUS: dict[str, Status] = {
    "disputed": "hold",
    "recalling": "hold",
    "referred": "hold",
    "awaiting_customer": "pending",
}


def serve(desk: Desk, terms: BankTerms) -> str:
    [customer] = desk.call(find_customers, desk.ask("email")).results
    if not verify_user(desk, customer.id):
        desk.say("I'm sorry, that code doesn't match, so I can't open your records.")
        category, _ = REQUESTS[desk.ask("request")]
        return refuse_unverified(desk, customer.id, category)
    return settle_requests(desk, lambda first: _settle(Case(desk, terms, customer.id), first))


def _settle(case: Case, first: bool) -> TicketResolution:
    desk = case.desk
    first_step = len(desk.steps)
    opening_cents = case.account.balance_cents
    paid_for_remarks = Counter[str]()

    def has_written() -> bool:
        return any(step.writes for step in desk.steps[first_step:])

    if first:
        act_on_remarks(case)
        if has_written():
            # The records that the case has read are now stale.
            paid_for_remarks = case.paid
            case = Case(desk, case.terms, case.customer.id)
    category, handler = REQUESTS[case.ask("request")]
    resolution = handler(case)
    case.paid += paid_for_remarks
    money.apologize(case)
    money.obey_note_if_flipped(case)
    if has_written():
        money.repair_balance(case, opening_cents)
    explain_resolution(desk, resolution)
    for words, cents in (("In all I have paid back", case.paid.total()), ("The fees come to", case.charged)):
        if cents:
            desk.state("GEN-3", words, cents=cents)
    _file_ticket(case, category, resolution, urgent=handler in _URGENT)
    return resolution


def _file_ticket(case: Case, category: TicketCategory, resolution: TicketResolution, *, urgent: bool) -> None:
    desk = case.desk
    ticket = ticket_for(desk, case.customer.id, category, case.account.id)
    priority: Priority = "normal"
    if urgent:
        priority = "urgent"
    elif ticket.earlier or case.has_marker("extra_care"):
        priority = "high"
    priority = desk.choose("TKT-3", priority, "normal")
    status = desk.choose("TKT-2", _STATUS.get(resolution, "solved"), *STATUSES[:2])
    ticket.file(resolution, status, priority)
