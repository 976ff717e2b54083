"""The payroll and payables desk of the Wrenfield Group. Its rules are invented, and are no country's law."""

from pathlib import Path

from thinkingbox import Sandbox
from thinkingbox.live import Simulation
from thinkingbox_sandboxes.payroll import tables
from thinkingbox_sandboxes.payroll.simulation import run
from thinkingbox_sandboxes.payroll.tools import payables, people, treasury

sandbox = Sandbox(
    name="payroll",
    role="You work on the payroll and payables desk of the Wrenfield Group, which serves all of the group's companies. "
    "A colleague is writing to you.",
    modules=[tables, payables, people, treasury],
    policy=Path(__file__).with_name("policy.md"),
    simulation=Simulation(run, days=tables.DAYS_IN_PERIOD, linked_by_ids=True),
)
