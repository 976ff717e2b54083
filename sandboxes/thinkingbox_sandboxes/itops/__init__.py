"""Quillon Software, whose operations desk looks after both its IT and its revenue systems."""

from pathlib import Path

from thinkingbox import Sandbox
from thinkingbox.live import Simulation
from thinkingbox_sandboxes.itops import tables
from thinkingbox_sandboxes.itops.simulation import run
from thinkingbox_sandboxes.itops.tools import directory, platform, revenue

sandbox = Sandbox(
    name="itops",
    role="You work on the IT and revenue operations desk of Quillon Software. A colleague is writing to you.",
    modules=[tables, directory, platform, revenue],
    policy=Path(__file__).with_name("policy.md"),
    simulation=Simulation(run, days=30, linked_by_ids=True),
)
