"""A reliability benchmark for tool-using agents, graded on the state they leave in a database.

The names here and in `thinkingbox.checks` are the public API. Each name here is imported on first use, so that the
command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from thinkingbox.agents.session import Session as Session
    from thinkingbox.agents.session import SyncSession as SyncSession
    from thinkingbox.base.errors import InputError as InputError
    from thinkingbox.base.errors import Outage as Outage
    from thinkingbox.base.records.brief import Brief as Brief
    from thinkingbox.base.records.brief import Line as Line
    from thinkingbox.base.records.solution import Step as Step
    from thinkingbox.base.records.task import Task as Task
    from thinkingbox.base.records.trial import Finding as Finding
    from thinkingbox.base.records.trial import Verdict as Verdict
    from thinkingbox.base.text import format_amount as format_amount
    from thinkingbox.domain.generation.demo_guide import DemoGuide as DemoGuide
    from thinkingbox.domain.generation.domain import Domain as Domain
    from thinkingbox.domain.generation.procedure_desk import Desk as Desk
    from thinkingbox.domain.generation.scenario import Scenario as Scenario
    from thinkingbox.domain.generation.scenario import ScenarioCall as ScenarioCall
    from thinkingbox.domain.generation.scenario import Variant as Variant
    from thinkingbox.domain.generation.scenario import World as World
    from thinkingbox.domain.generation.scenario import scenario as scenario
    from thinkingbox.domain.sandbox.db import Db as Db
    from thinkingbox.domain.sandbox.db import Refusal as Refusal
    from thinkingbox.domain.sandbox.instance import Timeout as Timeout
    from thinkingbox.domain.sandbox.policy import Terms as Terms
    from thinkingbox.domain.sandbox.policy import figure as figure
    from thinkingbox.domain.sandbox.sandbox import Sandbox as Sandbox
    from thinkingbox.domain.sandbox.tables import AnyId as AnyId
    from thinkingbox.domain.sandbox.tables import Cents as Cents
    from thinkingbox.domain.sandbox.tables import FreeText as FreeText
    from thinkingbox.domain.sandbox.tables import LooseText as LooseText
    from thinkingbox.domain.sandbox.tables import Table as Table
    from thinkingbox.domain.sandbox.tables import TextSet as TextSet
    from thinkingbox.domain.sandbox.tools import Choices as Choices
    from thinkingbox.domain.sandbox.tools import Tool as Tool
    from thinkingbox.domain.sandbox.tools import tool as tool
    from thinkingbox.episode.episode import Episode as Episode
    from thinkingbox.episode.sync_episode import SyncEpisode as SyncEpisode
    from thinkingbox.grading.evidence import Evidence as Evidence
    from thinkingbox.runner.demos.drawing import demonstrations as demonstrations
    from thinkingbox.runner.evaluate import evaluate as evaluate
    from thinkingbox.suites.loading import load_task as load_task
    from thinkingbox.suites.loading import task_ids as task_ids
    from thinkingbox.suites.task_length import task_tokens as task_tokens
else:
    _HOMES = {
        "agents.session": ["Session", "SyncSession"],
        "base.errors": ["InputError", "Outage"],
        "base.records.brief": ["Brief", "Line"],
        "base.records.solution": ["Step"],
        "base.records.task": ["Task"],
        "base.records.trial": ["Finding", "Verdict"],
        "base.text": ["format_amount"],
        "domain.generation.procedure_desk": ["Desk"],
        "domain.generation.demo_guide": ["DemoGuide"],
        "domain.generation.domain": ["Domain"],
        "domain.generation.scenario": ["Scenario", "ScenarioCall", "Variant", "World", "scenario"],
        "domain.sandbox.db": ["Db", "Refusal"],
        "domain.sandbox.instance": ["Timeout"],
        "domain.sandbox.policy": ["Terms", "figure"],
        "domain.sandbox.sandbox": ["Sandbox"],
        "domain.sandbox.tables": ["AnyId", "Cents", "FreeText", "LooseText", "Table", "TextSet"],
        "domain.sandbox.tools": ["Choices", "Tool", "tool"],
        "episode.episode": ["Episode"],
        "episode.sync_episode": ["SyncEpisode"],
        "grading.evidence": ["Evidence"],
        "runner.demos.drawing": ["demonstrations"],
        "runner.evaluate": ["evaluate"],
        "suites.loading": ["load_task", "task_ids"],
        "suites.task_length": ["task_tokens"],
    }
    __all__ = [name for names in _HOMES.values() for name in names]

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"thinkingbox.{home}"), name)
        raise AttributeError(f"module 'thinkingbox' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
