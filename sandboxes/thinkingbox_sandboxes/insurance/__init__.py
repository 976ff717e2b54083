"""Harrowmere Mutual, a car insurer."""

from pathlib import Path
from typing import get_args

from thinkingbox import Sandbox
from thinkingbox_sandboxes.insurance import tables
from thinkingbox_sandboxes.insurance.terms import InsuranceTerms
from thinkingbox_sandboxes.insurance.tools import accounts, billing, claims, rating
from thinkingbox_sandboxes.shared import SHARED

sandbox = Sandbox(
    name="insurance",
    role="You work on the policy and claims desk of Harrowmere Mutual, a car insurer.",
    modules=[tables, accounts, rating, billing, claims, *SHARED],
    currency="USD",
    policy=Path(__file__).with_name("policy.md"),
    terms=InsuranceTerms(),
    choices={
        "ticket_category": get_args(tables.TicketCategory),
        "ticket_resolution": get_args(tables.TicketResolution),
        "notice": ["cover_changed", "driver_excluded", "loss_reported", "policy_cancelled", "policy_reinstated"],
        "team": ["claims_audit", "investigations", "underwriting"],
    },
)
