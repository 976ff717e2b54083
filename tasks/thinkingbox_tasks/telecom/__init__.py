"""The telecom domain: support at Corvane Mobile, where the customer holds the phone."""

from datetime import datetime, timedelta, timezone

from thinkingbox import Domain
from thinkingbox_sandboxes.telecom import sandbox
from thinkingbox_tasks.shared.tickets import ticket_opened_first
from thinkingbox_tasks.telecom.planting.background import populate
from thinkingbox_tasks.telecom.procedure import serve
from thinkingbox_tasks.telecom.procedure.demos import guide
from thinkingbox_tasks.telecom.routes import harmless_tries_first, report_sent_early_too
from thinkingbox_tasks.telecom.scenarios import apps, bills, calls, data, service

domain = Domain(
    sandbox=sandbox,
    procedure=serve,
    modules=[service, data, apps, calls, bills],
    populate=populate,
    epoch=datetime(2027, 2, 1, 12, tzinfo=timezone(timedelta(hours=-5))),
    held_out=[service.found_phone, apps.app_offline, calls.voicemail],
    routes=[ticket_opened_first, harmless_tries_first, report_sent_early_too],
    demos=guide,
)
