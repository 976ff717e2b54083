"""The travel domain: the client desk at Tarnwick Travel."""

from datetime import UTC, datetime

from thinkingbox import Domain
from thinkingbox_sandboxes.travel import sandbox
from thinkingbox_tasks.shared.tickets import ticket_opened_first
from thinkingbox_tasks.travel.planting.background import populate
from thinkingbox_tasks.travel.procedure import serve
from thinkingbox_tasks.travel.procedure.demos import guide
from thinkingbox_tasks.travel.scenarios import (
    cancellations,
    changes,
    claims,
    disruption,
    groups,
    hotels,
    miles,
    payments,
)

domain = Domain(
    sandbox=sandbox,
    procedure=serve,
    modules=[changes, cancellations, disruption, claims, hotels, groups, payments, miles],
    populate=populate,
    epoch=datetime(2027, 2, 1, 12, tzinfo=UTC),
    held_out=[
        cancellations.medical_cancellation,
        disruption.missed_connection,
        disruption.oversold_flight,
        hotels.overbooked_hotel,
    ],
    routes=[ticket_opened_first],
    demos=guide,
)
