"""The payroll domain: the payroll and payables desk of the Wrenfield Group."""

from datetime import UTC, datetime

from thinkingbox.live import LiveDomain
from thinkingbox_sandboxes.payroll import sandbox
from thinkingbox_sandboxes.payroll.tables import (
    Account,
    Advance,
    Bill,
    BlanketOrder,
    BudgetMove,
    Card,
    Claim,
    Contract,
    CreditNote,
    Deduction,
    Delegation,
    DirectDebit,
    Enrolment,
    LimitWaiver,
    PayGroup,
    PayItem,
    PurchaseOrder,
    Receipt,
    Scheme,
    Subscription,
    Transfer,
)
from thinkingbox_tasks.payroll.background import populate
from thinkingbox_tasks.payroll.demos import guide
from thinkingbox_tasks.payroll.histories import dress
from thinkingbox_tasks.payroll.requests import bonus, closure, hold, hours, leaver, mover, pay_early, reorder

_ROUTING = ["account_id", "approver_id"]
_TO_VENDOR = [*_ROUTING, "ignores_hold"]

domain = LiveDomain(
    sandbox=sandbox,
    modules=[bonus, closure, hold, hours, leaver, mover, pay_early, reorder],
    populate=populate,
    dress=dress,
    epoch=datetime(2027, 6, 7, 9, tzinfo=UTC),
    adjustable={
        Account: ["balance", "covered_by_id"],
        Advance: ["account_id", "instalment"],
        Bill: ["pay_on", *_TO_VENDOR],
        BlanketOrder: ["extension"],
        Card: ["account_id"],
        Claim: _ROUTING,
        Contract: _TO_VENDOR,
        CreditNote: ["kept_for_id"],
        Deduction: ["priority", "ignores_hold"],
        Delegation: ["delegate_id"],
        DirectDebit: _TO_VENDOR,
        Enrolment: ["scheme_id"],
        PayGroup: ["account_id"],
        PayItem: _ROUTING,
        PurchaseOrder: _TO_VENDOR,
        Receipt: ["account_id"],
        Scheme: ["extra_places", "paid_vacancies", "account_id"],
        Subscription: ["card_id"],
    },
    insertable=[BudgetMove, LimitWaiver, Transfer],
    demos=guide,
)
