"""A task's line in a run's list of tasks."""

from dataclasses import dataclass
from typing import Self

from thinkingbox.base.records.task import Task


@dataclass(frozen=True)
class TaskEntry:
    """What a report needs to know of a task, stored apart so that the task itself need not be read."""

    id: str
    domain: str
    workflow: str
    tags: list[str]
    held_out: bool
    rules: list[str]
    """The rules that decide the task."""
    length: int
    """The number of calls in the reference solution."""
    hash: str
    setting: str
    level: int | None = None
    """The level of a live task. Other tasks have none."""

    @classmethod
    def of(cls, task: Task) -> Self:
        rules = list(task.solution.deciding_rules)
        length, hashes = task.solution.length, (task.hash, task.setting.hash)
        return cls(task.id, task.domain, task.workflow, task.tags, task.held_out, rules, length, *hashes, task.level)

    @classmethod
    def unbuilt(cls, task_id: str, domain: str, workflow: str, level: int | None, *, held_out: bool = False) -> Self:
        """Return the entry of a planned task that has yet to be built. It has no hash, setting or trial."""
        return cls(task_id, domain, workflow, [], held_out, [], length=0, hash="", setting="", level=level)

    @property
    def is_built(self) -> bool:
        return bool(self.hash)

    @property
    def cluster(self) -> tuple[str, str]:
        """The group of tasks that confidence intervals count as one draw.

        Tasks of one workflow are alike. A live task is a draw of its own, since its workflow is only its level.
        """
        return self.domain, self.workflow if self.level is None else self.id
