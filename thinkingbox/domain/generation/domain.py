"""A domain: a sandbox, its policy as code, and the scenarios that make its tasks."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from types import ModuleType
from typing import Any, cast

from thinkingbox.base import plugins
from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.solution import Step
from thinkingbox.domain.generation.demo_guide import DemoGuide
from thinkingbox.domain.generation.manifest import listings_of
from thinkingbox.domain.generation.procedure_desk import Desk
from thinkingbox.domain.generation.scenario import Scenario, Variant, World, scenarios_within
from thinkingbox.domain.generation.task_ids import UNKNOWN_VARIANT, NumberedIds, derived_id
from thinkingbox.domain.sandbox.declaration_checks import require_a, require_list_of
from thinkingbox.domain.sandbox.sandbox import Sandbox

Route = Callable[[list[Step]], list[Step]]
"""A function that rewrites the reference solution's steps into another way to reach the same state."""


@dataclass(frozen=True, eq=False)
class Slot:
    """A variant with its task id. Building it with a seed gives a task."""

    id: str
    domain: "Domain"
    scenario: Scenario
    variant: Variant
    position: str = ""
    """The id that the variant's position gives it in a domain with no manifest, such as `shop-001`."""

    @property
    def name(self) -> str:
        """The variant's full name, from which its seed and its id follow."""
        return f"{self.workflow}/{self.variant.name}"

    @property
    def domain_name(self) -> str:
        return self.domain.name

    @property
    def workflow(self) -> str:
        return self.scenario.workflow

    @property
    def level(self) -> int | None:
        return self.domain.level_of(self.variant)

    @property
    def held_out(self) -> bool:
        """Whether the variant uses a held-out workflow, either as its own or as a later request."""
        return any(used in self.domain.held_out for used in (self.scenario, *scenarios_within(self.variant.settings)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Domain:
    """A sandbox, a procedure that carries out its policy, and the scenarios that generate its tasks.

    domain = Domain(sandbox=sandbox, procedure=procedure, modules=[scenarios], epoch=datetime(2027, 1, 4, tzinfo=UTC))
    """

    sandbox: Sandbox
    procedure: Callable[[Desk, Any], str]
    """The policy as code: a function of the desk and the terms that returns a label for the outcome."""
    modules: Sequence[ModuleType]
    """The modules that define the domain's scenarios."""
    populate: Callable[[World[Any]], None] | None = None
    """A function that plants the background rows that all tasks share."""
    epoch: datetime
    """The clock for `populate`, in the business's time zone. Each task's clock is within the next half year."""
    held_out: Sequence[Scenario] = ()
    """Workflows that training never draws."""
    routes: Sequence[Route] = ()
    """Functions that rewrite a solution into other ways to the same state. `validate` proves that those pass too."""
    demos: DemoGuide = field(default_factory=DemoGuide)
    """How demonstrations word their messages."""
    loaded_at: float = field(default_factory=time.time, init=False, repr=False)
    """The time at which the domain's code was imported."""

    def __post_init__(self) -> None:
        require_a(Sandbox, "a Sandbox", sandbox=self.sandbox)
        require_a(DemoGuide, "a DemoGuide", demos=self.demos)
        require_list_of(ModuleType, "imported modules", modules=self.modules)
        require_list_of(Scenario, "@scenario functions", held_out=self.held_out)
        require_list_of(cast(type, Callable), "functions", routes=self.routes)
        require_a(datetime, "a datetime", epoch=self.epoch)
        if self.epoch.utcoffset() is None:
            raise AuthoringError("epoch= needs the business's time zone, such as tzinfo=UTC.")

    @property
    def name(self) -> str:
        return self.sandbox.name

    def level_of(self, variant: Variant) -> int | None:
        """Return the level of a variant's tasks. Only a live domain has levels."""
        return None

    @cached_property
    def scenarios(self) -> list[Scenario]:
        return [
            member
            for module in self.modules
            for member in vars(module).values()
            if isinstance(member, Scenario) and member.plant.__module__ == module.__name__
        ]

    @cached_property
    def variants(self) -> dict[str, Slot]:
        """The slot of each variant, by its name and with its derived id.

        The order is scrambled, and not the source's.
        """
        by_id: dict[str, Slot] = {}
        for scenario in self.scenarios:
            for variant in scenario.variants:
                name = f"{scenario.workflow}/{variant.name}"
                task_id = derived_id(self.name, name)
                first = by_id.setdefault(task_id, Slot(task_id, self, scenario, variant))
                if first.name != name:
                    raise AuthoringError(f"{first.name} and {name} would both have the id {task_id}. Rename one.")
                if first.variant is not variant:
                    raise AuthoringError(f"{self.name} has two variants called {name}.")
        return {slot.name: slot for slot in sorted(by_id.values(), key=lambda slot: digest(slot.name))}

    @cached_property
    def pinned_ids(self) -> NumberedIds | None:
        """The numbered ids that a manifest has given the variants, or None if no installed suite lists the domain."""
        if self.name not in plugins.installed("domain"):
            return None
        listed_ids = None
        for listed in listings_of(self.name):
            if listed.ids:
                return listed.ids
            listed_ids = list(listed.tasks)
        if listed_ids is None:
            return None
        # A manifest of format 1 numbers by position, which holds only while the domain has the same variants.
        if set(listed_ids) == self.positions.variants.keys():
            return self.positions
        return NumberedIds(variants=dict.fromkeys(listed_ids, UNKNOWN_VARIANT), training=[])

    @cached_property
    def positions(self) -> NumberedIds:
        """The ids that number the present variants by position. They shift when a variant is added or removed."""
        return NumberedIds.by_position(self.name, {name: slot.held_out for name, slot in self.variants.items()})

    @property
    def numbers(self) -> NumberedIds:
        """The numbered ids in force: the manifest's, or else those by position."""
        return self.pinned_ids or self.positions

    @cached_property
    def slots(self) -> dict[str, Slot]:
        """The slots by task id. A variant has the id that a manifest pins to it, or else its derived id."""
        if self.pinned_ids is None:
            slots = [replace(self.variants[name], position=number) for number, name in self.positions.variants.items()]
        else:
            pinned = {name: task_id for task_id, name in self.pinned_ids.variants.items() if name in self.variants}
            slots = [replace(self.variants[name], id=task_id) for name, task_id in pinned.items()]
            slots += [slot for name, slot in self.variants.items() if name not in pinned]
        return {slot.id: slot for slot in slots}

    def find_slot(self, task_id: str) -> Slot | None:
        """Return the slot with this pinned id, derived id or id by position, if there is one."""
        return self._by_any_id.get(task_id)

    @cached_property
    def _by_any_id(self) -> dict[str, Slot]:
        return {
            task_id: slot
            for slot in self.slots.values()
            for task_id in (slot.id, self.variants[slot.name].id, slot.position)
            if task_id
        }
