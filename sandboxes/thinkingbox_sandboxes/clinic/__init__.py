"""Fernbank Clinics, a group of outpatient clinics."""

from pathlib import Path

from thinkingbox import Sandbox
from thinkingbox.live import Simulation
from thinkingbox_sandboxes.clinic import tables
from thinkingbox_sandboxes.clinic.simulation import only_looks_up, run
from thinkingbox_sandboxes.clinic.tools import diary, patients, supplies

HORIZON_DAYS = 42

sandbox = Sandbox(
    name="clinic",
    role="You work on the scheduling and supplies desk of Fernbank Clinics, a group of outpatient clinics. A colleague "
    "is writing to you.",
    modules=[tables, diary, patients, supplies],
    policy=Path(__file__).with_name("policy.md"),
    simulation=Simulation(run, days=HORIZON_DAYS, linked_by_ids=True, only_looks_up=only_looks_up),
)
