"""Marrowby, an app-only bank."""

from pathlib import Path
from typing import get_args

from thinkingbox import Sandbox
from thinkingbox_sandboxes.neobank import tables
from thinkingbox_sandboxes.neobank.terms import BankTerms
from thinkingbox_sandboxes.neobank.tools import accounts, cards, ledger, payments, security
from thinkingbox_sandboxes.shared import SHARED

sandbox = Sandbox(
    name="neobank",
    role="You work in member support at Marrowby, an app-only bank.",
    modules=[tables, accounts, ledger, cards, payments, security, *SHARED],
    currency="USD",
    policy=Path(__file__).with_name("policy.md"),
    terms=BankTerms(),
    choices={
        "ticket_category": get_args(tables.TicketCategory),
        "ticket_resolution": get_args(tables.TicketResolution),
        "notice": [
            "address_check",
            "consent_request",
            "documents_needed",
            "evidence_needed",
            "limit_raised",
            "new_passcode",
        ],
        "team": ["card_operations", "fraud", "legal"],
    },
)
