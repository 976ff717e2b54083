"""The railway domain: Qinglan Railway's service desk, in Simplified Chinese and under dual control."""

from datetime import datetime, timedelta, timezone

from thinkingbox import Domain
from thinkingbox_sandboxes.railway import sandbox
from thinkingbox_tasks.railway.planting.background import populate
from thinkingbox_tasks.railway.procedure import serve
from thinkingbox_tasks.railway.procedure.demos import guide
from thinkingbox_tasks.railway.scenarios import booking, changes, invoices, passengers, points, refunds, waiting

domain = Domain(
    sandbox=sandbox,
    procedure=serve,
    modules=[booking, waiting, changes, refunds, passengers, invoices, points],
    populate=populate,
    epoch=datetime(2027, 3, 1, 12, tzinfo=timezone(timedelta(hours=8))),
    held_out=[
        changes.change_origin,
        waiting.leave_waiting_list,
        passengers.correct_passenger,
        invoices.reissue_invoice,
    ],
    demos=guide,
)
