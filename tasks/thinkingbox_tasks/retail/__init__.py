"""The retail domain: customer care at Larkfield Home."""

from datetime import datetime, timedelta, timezone

from thinkingbox import Domain
from thinkingbox_sandboxes.retail import sandbox
from thinkingbox_tasks.retail.planting.background import populate
from thinkingbox_tasks.retail.procedure import serve
from thinkingbox_tasks.retail.procedure.demos import guide
from thinkingbox_tasks.retail.scenarios import (
    billing,
    delivery,
    many_items,
    many_orders,
    orders,
    products,
    returns,
    rewards,
    visits,
)
from thinkingbox_tasks.shared.tickets import ticket_opened_first

domain = Domain(
    sandbox=sandbox,
    procedure=serve,
    modules=[delivery, products, returns, orders, billing, visits, rewards, many_items, many_orders],
    populate=populate,
    epoch=datetime(2027, 2, 1, 12, tzinfo=timezone(timedelta(hours=-5))),
    held_out=[
        billing.missed_promotion,
        orders.change_address,
        products.recall,
        returns.gift_return,
        visits.missed_visit,
    ],
    routes=[ticket_opened_first],
    demos=guide,
)
