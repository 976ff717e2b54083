"""The field service domain: the operations desk of Halyard Lab Services."""

from datetime import UTC, datetime
from importlib import import_module

from thinkingbox.live import LiveDomain
from thinkingbox_sandboxes.fieldservice import sandbox
from thinkingbox_sandboxes.fieldservice.tables import (
    Account,
    Asset,
    Contract,
    Loan,
    Order,
    Plan,
    Quote,
    Site,
    StandingOrder,
    Technician,
    Transfer,
    Visit,
)
from thinkingbox_tasks.fieldservice.background import dress, populate
from thinkingbox_tasks.fieldservice.demos import guide

_REQUESTS = ("swap", "leave", "bring_forward", "cancel", "take_back", "urgent_repair", "move", "postpone")
_JOB = ["slot", "technician_id", "parts_from_id", "kit_id"]
_ROUTING = ["store_id", "carrier_id"]

domain = LiveDomain(
    sandbox=sandbox,
    modules=[import_module(f"{__name__}.{folder}.{name}") for folder in ("requests", "knock_on") for name in _REQUESTS],
    populate=populate,
    dress=dress,
    epoch=datetime(2027, 4, 5, 9, tzinfo=UTC),
    adjustable={
        Order: ["ship_on", *_ROUTING],
        StandingOrder: _ROUTING,
        Quote: _ROUTING,
        Visit: ["day", *_JOB],
        Plan: ["next_on", *_JOB],
        Account: ["extra_credit"],
        Contract: ["visits_left", "visits_added", "ends_on", "days_added"],
        Asset: ["contract_id", "fed_by_id"],
        Site: ["goods_in_at_id"],
        Technician: ["mentor_id"],
        Loan: ["last_day", "collected_at_id", "unit_id"],
    },
    insertable=[Transfer],
    demos=guide,
)
