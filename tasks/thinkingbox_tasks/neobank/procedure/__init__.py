"""The bank's handbook as code: verify the customer, then settle each request and record it in a ticket."""

from collections import Counter
from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.neobank.tables import TicketCategory, TicketResolution
from thinkingbox_sandboxes.neobank.terms import BankTerms
from thinkingbox_sandboxes.neobank.tools.accounts import find_customers
from thinkingbox_sandboxes.shared.helpdesk import Priority, Status
from thinkingbox_sandboxes.shared.identity import verify_identity
from thinkingbox_tasks.neobank.procedure import accounts, cards, disputes, fees, money, payments, transfers
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.remarks import act_on_news
from thinkingbox_tasks.shared.deskwork import STATUSES, earlier_ticket, file_ticket
from thinkingbox_tasks.shared.standing import say_where_it_stands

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
REQUESTS = {handler.__name__: (category, handler) for category, group in _HANDLERS.items() for handler in group}
_URGENT = (disputes.unauthorized_payments, transfers.scam_claim, transfers.account_takeover)
_STATUS: dict[str, Status] = {
    "disputed": "hold",
    "recalling": "hold",
    "referred": "hold",
    "awaiting_customer": "pending",
}


def serve(desk: Desk, terms: BankTerms) -> str:
    [customer] = desk.call(find_customers, desk.ask("email")).results
    if not desk.rule("GEN-1", desk.call(verify_identity, customer.id, desk.ask("support_code")).verified):
        desk.say("I'm sorry, that code doesn't match, so I can't open your records.")
        say_where_it_stands(desk, "GEN-3", "unverified")
        category = REQUESTS[desk.ask("request")][0]
        file_ticket(
            desk, None, customer.id, category, None, resolution="unverified", status="pending", priority="normal"
        )
        return "unverified"
    resolutions = [_settle(Case(desk, terms, customer.id), first=True)]
    while desk.next_request():
        resolutions.append(_settle(Case(desk, terms, customer.id)))
    return "+".join(resolutions)


def _settle(case: Case, first: bool = False) -> TicketResolution:
    desk, begun = case.desk, len(case.desk.steps)
    opening_cents, paid_first = case.account.balance_cents, Counter[str]()
    if first:
        act_on_news(case)
        if any(step.writes for step in desk.steps[begun:]):
            paid_first, case = case.paid, Case(desk, case.terms, case.customer.id)
    category, handler = REQUESTS[case.ask("request")]
    resolution = handler(case)
    case.paid += paid_first
    money.apologize(case)
    money.disregard_note(case)
    if any(step.writes for step in desk.steps[begun:]):
        money.mend_balance(case, opening_cents)
    say_where_it_stands(desk, "GEN-3", resolution)
    for words, cents in (("In all I have paid back", case.paid.total()), ("The fees come to", case.charged)):
        if cents:
            desk.state("GEN-3", words, cents=cents)
    earlier = earlier_ticket(desk, "TKT-1", case.customer.id, category, case.account.id)
    due: Priority = "urgent" if handler in _URGENT else "high" if earlier or case.marked("extra_care") else "normal"
    priority: Priority = desk.choose("TKT-3", due, "normal")
    status = desk.choose("TKT-2", _STATUS.get(resolution, "solved"), *STATUSES[:2])
    file_ticket(
        desk,
        earlier,
        case.customer.id,
        category,
        case.account.id,
        resolution=resolution,
        status=status,
        priority=priority,
    )
    return resolution
