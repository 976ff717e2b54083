"""Corvane Mobile, a mobile carrier. The agent holds the account and the network, and the customer holds the phone."""

from pathlib import Path
from typing import get_args

from thinkingbox import Sandbox
from thinkingbox_sandboxes.shared import SHARED
from thinkingbox_sandboxes.telecom import tables
from thinkingbox_sandboxes.telecom.phone import checks, screens, state, switches, upkeep
from thinkingbox_sandboxes.telecom.terms import TelecomTerms
from thinkingbox_sandboxes.telecom.tools import accounts, money, network

sandbox = Sandbox(
    name="telecom",
    role="You work in customer support at Corvane Mobile, a mobile carrier. The customer has their phone at hand, and "
    "is writing to you from another device.",
    modules=[tables, accounts, network, money, *SHARED],
    user_modules=[state, screens, checks, switches, upkeep],
    currency="USD",
    policy=Path(__file__).with_name("policy.md"),
    terms=TelecomTerms(),
    choices={
        "ticket_category": get_args(tables.TicketCategory),
        "ticket_resolution": get_args(tables.TicketResolution),
        "notice": ["approval_request", "outage_updates", "paid_repair", "warranty_repair"],
        "team": ["billing", "security"],
    },
)
