"""Larkfield Home, an online shop for appliances, furniture and household goods."""

from pathlib import Path
from typing import get_args

from thinkingbox import Sandbox
from thinkingbox_sandboxes.retail import tables
from thinkingbox_sandboxes.retail.terms import RetailTerms
from thinkingbox_sandboxes.retail.tools import accounts, catalogue, circumstances, money, orders, returns, service
from thinkingbox_sandboxes.shared import SHARED

sandbox = Sandbox(
    name="retail",
    role="You work in customer care at Larkfield Home, an online shop for appliances, furniture and household goods.",
    modules=[tables, accounts, orders, catalogue, circumstances, money, returns, service, *SHARED],
    currency="USD",
    policy=Path(__file__).with_name("policy.md"),
    terms=RetailTerms(),
    choices={
        "ticket_category": get_args(tables.TicketCategory),
        "ticket_resolution": get_args(tables.TicketResolution),
        "notice": [
            "address_added",
            "gift_card_code",
            "mail_in_kit",
            "membership_ended",
            "password_reset",
            "stop_using",
        ],
        "team": ["fraud", "payments", "safety", "warehouse"],
    },
)
