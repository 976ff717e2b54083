"""Ostrander Vale, a consulting firm, and its internal IT and HR desk."""

from pathlib import Path
from typing import get_args

from thinkingbox import Sandbox
from thinkingbox_sandboxes.shared import SHARED
from thinkingbox_sandboxes.workplace import tables
from thinkingbox_sandboxes.workplace.terms import WorkplaceTerms
from thinkingbox_sandboxes.workplace.tools import access, directory, engagements, equipment, leave, pay, training

sandbox = Sandbox(
    name="workplace",
    role="You staff the internal IT and HR desk of Ostrander Vale, a consulting firm. The users are its own people.",
    modules=[tables, directory, access, engagements, equipment, pay, leave, training, *SHARED],
    currency="USD",
    policy=Path(__file__).with_name("policy.md"),
    terms=WorkplaceTerms(),
    choices={
        "ticket_category": get_args(tables.TicketCategory),
        "ticket_resolution": get_args(tables.TicketResolution),
        "notice": ["password_reset", "place_confirmed", "seat_reclaimed", "training_overdue"],
        "team": ["client_it", "legal", "procurement", "screening", "security"],
    },
)
