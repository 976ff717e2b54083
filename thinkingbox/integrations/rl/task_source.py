"""`TaskSource`, from which a training environment gets its tasks, and the source for an installed suite."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from thinkingbox.base import plugins
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.token_estimates import TokenLength
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.integrations.rl import splits
from thinkingbox.integrations.rl.ready_tasks import ReadyTask, ready_tasks
from thinkingbox.integrations.rl.rollout import tools_of
from thinkingbox.integrations.rl.splits import ResetArguments, Split
from thinkingbox.suites.installed.catalog import draw_of, listed_tokens


@dataclass(frozen=True)
class Toolbox:
    """The tools that a domain's rollouts have."""

    domain: str
    tools: list[ToolSpec]
    phrases: Phrases


class TaskSource(Protocol):
    """The tasks of one suite. A client chooses among them by a reset's arguments, and can never name another suite."""

    @property
    def domains(self) -> list[str]:
        """The domains that a reset draws from if it names none."""

    def candidates(self, request: ResetArguments) -> Iterator[str]:
        """Yield the ids of the tasks to try for a reset, until one has the depth that it asks for."""

    async def ready(self, task_id: str) -> ReadyTask: ...

    def size_of(self, split: Split) -> int: ...

    def describe(self, split: Split, index: int) -> Json:
        """Return the listing of the task at an index of a split."""

    def toolboxes(self, control: Control) -> dict[str, Toolbox]:
        """Return the tools of each domain that can be served, under the name of its TRL environment."""

    def environment_of(self, task_id: str) -> str:
        """Return the name of the TRL environment that has a task's tools."""

    def tokens_of(self, task_id: str) -> TokenLength | None:
        """Return about how long a task is, if that is known. A drawn task has the length of its variant's public one."""


@dataclass(frozen=True)
class InstalledTasks:
    suite: str
    train_seed: int = 0
    fresh: str | None = None

    @property
    def domains(self) -> list[str]:
        return sorted(load_manifest(self.suite).domains)

    def candidates(self, request: ResetArguments) -> Iterator[str]:
        return splits.candidates(request, self.train_seed, self.suite)

    async def ready(self, task_id: str) -> ReadyTask:
        return await ready_tasks().get(task_id, self.fresh if splits.split_of(task_id) == "test" else None)

    def size_of(self, split: Split) -> int:
        return splits.size_of(split, self.suite)

    def describe(self, split: Split, index: int) -> Json:
        return splits.describe(split, index, self.train_seed, self.suite)

    def toolboxes(self, control: Control) -> dict[str, Toolbox]:
        return {
            name: Toolbox(name, tools_of(name, control), plugins.load("sandbox", name).phrases)
            for name in plugins.installed("domain")
        }

    def environment_of(self, task_id: str) -> str:
        return draw_of(task_id).slot.domain_name

    def tokens_of(self, task_id: str) -> TokenLength | None:
        return listed_tokens(draw_of(task_id).slot)
