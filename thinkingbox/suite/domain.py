"""A domain: a sandbox, its policy as code, and the scenarios that make its tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from types import ModuleType
from typing import Any, cast

from thinkingbox.errors import AuthoringError
from thinkingbox.records.data import digest
from thinkingbox.records.task import Step
from thinkingbox.suite.desk import Desk
from thinkingbox.suite.scenario import Scenario, Variant, World, scenarios_within
from thinkingbox.world.declaring import require_a, require_list_of
from thinkingbox.world.sandbox import Sandbox

Route = Callable[[list[Step]], list[Step]]
"""Rewrites the reference steps into another way to reach the same state."""


@dataclass(frozen=True, eq=False)
class Slot:
    """A task's place in its domain. Drawing it from a seed gives the task."""

    id: str
    domain: "Domain"
    scenario: Scenario
    variant: Variant

    @property
    def domain_name(self) -> str:
        return self.domain.name

    @property
    def workflow(self) -> str:
        return self.scenario.workflow

    @property
    def held_out(self) -> bool:
        """Training must not meet a held-out workflow as a later request either."""
        return any(used in self.domain.held_out for used in (self.scenario, *scenarios_within(self.variant.settings)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Domain:
    sandbox: Sandbox
    procedure: Callable[[Desk, Any], str]
    """Carries out the policy, given the desk and the terms, and returns a label for the outcome."""
    modules: Sequence[ModuleType]
    """Every scenario that these modules define is part of the domain."""
    populate: Callable[[World[Any]], None] | None = None
    """Plants the background rows that all tasks share."""
    epoch: datetime
    """The clock for `populate`, in the business's time zone. Each task's clock is within the next half year."""
    held_out: Sequence[Scenario] = ()
    """Workflows that training never draws."""
    routes: Sequence[Route] = ()
    """Other ways to a solution's state that the tools offer. `validate` proves that they pass."""

    def __post_init__(self) -> None:
        require_a(Sandbox, "a Sandbox", sandbox=self.sandbox)
        require_list_of(ModuleType, "imported modules", modules=self.modules)
        require_list_of(Scenario, "@scenario functions", held_out=self.held_out)
        require_list_of(cast(type, Callable), "functions", routes=self.routes)
        require_a(datetime, "a datetime", epoch=self.epoch)
        if self.epoch.utcoffset() is None:
            raise AuthoringError("epoch= needs the business's time zone, such as tzinfo=UTC.")

    @property
    def name(self) -> str:
        return self.sandbox.name

    @cached_property
    def scenarios(self) -> list[Scenario]:
        return [
            member
            for module in self.modules
            for member in vars(module).values()
            if isinstance(member, Scenario) and member.plant.__module__ == module.__name__
        ]

    @cached_property
    def slots(self) -> dict[str, Slot]:
        """Numbered in a scrambled order, so that an id tells nothing of the workflow or the answer."""
        cases: dict[str, tuple[Scenario, Variant]] = {}
        for scenario in self.scenarios:
            for variant in scenario.variants:
                name = f"{scenario.workflow}/{variant.name}"
                if cases.setdefault(digest(name), (scenario, variant))[1] is not variant:
                    raise AuthoringError(f"{self.name} has two variants called {name}.")
        ids = {f"{self.name}-{number:03}": cases[key] for number, key in enumerate(sorted(cases), start=1)}
        return {task_id: Slot(task_id, self, *case) for task_id, case in ids.items()}

    @cached_property
    def training_slots(self) -> list[Slot]:
        return [slot for slot in self.slots.values() if not slot.held_out]
