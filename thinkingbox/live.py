"""The public API for writing a live domain, whose business runs on after the agent has left."""

from thinkingbox.domain.live.domain import Level, LiveDomain
from thinkingbox.domain.live.units import Handling, Hazard, Meanwhile, Request, call, hazard
from thinkingbox.domain.live.world import LiveWorld, where
from thinkingbox.domain.sandbox.live.automations import automation
from thinkingbox.domain.sandbox.live.future import Future, Simulation
from thinkingbox.domain.sandbox.live.record_tools import get_records, search_records
from thinkingbox.domain.sandbox.live.tables import FreeLines, LiveTable

__all__ = [
    "FreeLines",
    "Future",
    "Handling",
    "Hazard",
    "Level",
    "LiveDomain",
    "LiveTable",
    "LiveWorld",
    "Meanwhile",
    "Request",
    "Simulation",
    "automation",
    "call",
    "get_records",
    "hazard",
    "search_records",
    "where",
]
