"""A reliability benchmark for tool-using agents, graded on the state they leave in a database.

The names here are the public API. Each is imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from thinkingbox.agents.session import Session as Session
    from thinkingbox.agents.session import SyncSession as SyncSession
    from thinkingbox.episode import Episode as Episode
    from thinkingbox.errors import InputError as InputError
    from thinkingbox.errors import Outage as Outage
    from thinkingbox.evaluation import evaluate as evaluate
    from thinkingbox.grading import Evidence as Evidence
    from thinkingbox.records.task import Brief as Brief
    from thinkingbox.records.task import Line as Line
    from thinkingbox.records.task import Task as Task
    from thinkingbox.records.trial import Finding as Finding
    from thinkingbox.records.trial import Verdict as Verdict
    from thinkingbox.sources import load_task as load_task
    from thinkingbox.sources import task_ids as task_ids
    from thinkingbox.suite.desk import Desk as Desk
    from thinkingbox.suite.domain import Domain as Domain
    from thinkingbox.suite.scenario import Variant as Variant
    from thinkingbox.suite.scenario import World as World
    from thinkingbox.suite.scenario import scenario as scenario
    from thinkingbox.sync_episode import SyncEpisode as SyncEpisode
    from thinkingbox.world.db import Db as Db
    from thinkingbox.world.db import Refusal as Refusal
    from thinkingbox.world.policy import Terms as Terms
    from thinkingbox.world.policy import figure as figure
    from thinkingbox.world.sandbox import Sandbox as Sandbox
    from thinkingbox.world.system import Timeout as Timeout
    from thinkingbox.world.tables import AnyId as AnyId
    from thinkingbox.world.tables import Cents as Cents
    from thinkingbox.world.tables import FreeText as FreeText
    from thinkingbox.world.tables import LooseText as LooseText
    from thinkingbox.world.tables import Table as Table
    from thinkingbox.world.tables import TextSet as TextSet
    from thinkingbox.world.tools import tool as tool
else:
    _HOMES = {
        "agents.session": ["Session", "SyncSession"],
        "episode": ["Episode"],
        "errors": ["InputError", "Outage"],
        "evaluation": ["evaluate"],
        "grading": ["Evidence"],
        "records.task": ["Brief", "Line", "Task"],
        "records.trial": ["Finding", "Verdict"],
        "sources": ["load_task", "task_ids"],
        "suite.desk": ["Desk"],
        "suite.domain": ["Domain"],
        "suite.scenario": ["Variant", "World", "scenario"],
        "sync_episode": ["SyncEpisode"],
        "world.db": ["Db", "Refusal"],
        "world.policy": ["Terms", "figure"],
        "world.sandbox": ["Sandbox"],
        "world.system": ["Timeout"],
        "world.tables": ["AnyId", "Cents", "FreeText", "LooseText", "Table", "TextSet"],
        "world.tools": ["tool"],
    }
    __all__ = [name for names in _HOMES.values() for name in names]

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"thinkingbox.{home}"), name)
        raise AttributeError(f"module 'thinkingbox' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
