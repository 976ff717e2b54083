"""The insurance domain: the policy and claims desk of Harrowmere Mutual."""

from datetime import datetime, timedelta, timezone

from thinkingbox import Domain
from thinkingbox_sandboxes.insurance import sandbox
from thinkingbox_tasks.insurance.planting.background import populate
from thinkingbox_tasks.insurance.procedure import serve
from thinkingbox_tasks.insurance.procedure.demos import guide
from thinkingbox_tasks.insurance.scenarios import billing, drivers, lapses, losses, settlements, vehicles
from thinkingbox_tasks.shared.tickets import ticket_opened_first

domain = Domain(
    sandbox=sandbox,
    procedure=serve,
    modules=[vehicles, drivers, billing, lapses, losses, settlements],
    populate=populate,
    epoch=datetime(2027, 3, 1, 12, tzinfo=timezone(timedelta(hours=-6))),
    held_out=[billing.move_due_date, drivers.review_drivers, settlements.deductible_refund, vehicles.store_vehicles],
    routes=[ticket_opened_first],
    demos=guide,
)
