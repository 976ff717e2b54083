"""Halyard Lab Services, which sells, delivers and services laboratory equipment."""

from pathlib import Path

from thinkingbox import Sandbox
from thinkingbox.live import Simulation
from thinkingbox_sandboxes.fieldservice import tables
from thinkingbox_sandboxes.fieldservice.simulation import only_looks_up, run
from thinkingbox_sandboxes.fieldservice.tools import accounts, goods, service

sandbox = Sandbox(
    name="fieldservice",
    role="You work on the operations desk of Halyard Lab Services, which sells, delivers and services laboratory "
    "equipment. A colleague is writing to you.",
    modules=[tables, accounts, goods, service],
    policy=Path(__file__).with_name("policy.md"),
    simulation=Simulation(run, days=42, linked_by_ids=True, only_looks_up=only_looks_up),
)
