"""The neobank domain: member support at Marrowby."""

from datetime import UTC, datetime

from thinkingbox import Domain
from thinkingbox_sandboxes.neobank import sandbox
from thinkingbox_tasks.neobank.planting.background import populate
from thinkingbox_tasks.neobank.procedure import serve
from thinkingbox_tasks.neobank.procedure.demos import guide
from thinkingbox_tasks.neobank.scenarios import accounts, cards, claims, disputes, fees, payments, transfers
from thinkingbox_tasks.shared.tickets import ticket_opened_first

domain = Domain(
    sandbox=sandbox,
    procedure=serve,
    modules=[claims, disputes, cards, transfers, payments, fees, accounts],
    populate=populate,
    epoch=datetime(2027, 2, 1, 12, tzinfo=UTC),
    held_out=[claims.duplicate_charges, fees.foreign_fees, payments.pause_payments, transfers.account_takeover],
    routes=[ticket_opened_first],
    demos=guide,
)
