"""Tarnwick Travel, an agency that sells flights, hotel rooms and group tours."""

from pathlib import Path
from typing import get_args

from thinkingbox import Sandbox
from thinkingbox_sandboxes.shared import SHARED
from thinkingbox_sandboxes.travel import tables
from thinkingbox_sandboxes.travel.terms import TravelTerms
from thinkingbox_sandboxes.travel.tools import accounts, air, bookings, claims, ground, money, reference

sandbox = Sandbox(
    name="travel",
    role="You work on the client desk of Tarnwick Travel, an agency that sells flights, hotel rooms and group tours.",
    modules=[tables, accounts, bookings, air, ground, claims, money, reference, *SHARED],
    currency="USD",
    policy=Path(__file__).with_name("policy.md"),
    terms=TravelTerms(),
    choices={
        "ticket_category": get_args(tables.TicketCategory),
        "ticket_resolution": get_args(tables.TicketResolution),
        "notice": ["documents_needed", "gold_welcome", "new_itinerary", "passport_needed", "password_reset"],
        "team": ["finance", "groups", "legal"],
    },
)
