"""What a listing shows of a task."""

from typing import Self

from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.task import Task
from thinkingbox.base.token_estimates import TokenLength


class TaskSummary(Record):
    """A few facts about a task. They are cached beside it, because a whole task is slow to read."""

    id: str
    domain: str
    workflow: str
    level: int | None
    tags: list[str]
    held_out: bool
    opening: str
    start_rows: int
    hash: str
    tokens: TokenLength | None
    """The task's length, or None if that has not been measured or cannot be."""

    @classmethod
    def of(cls, task: Task, tokens: TokenLength | None) -> Self:
        return cls(
            id=task.id,
            domain=task.domain,
            workflow=task.workflow,
            level=task.level,
            tags=task.tags,
            held_out=task.held_out,
            opening=task.opening,
            start_rows=sum(map(len, task.start.values())),
            hash=task.hash,
            tokens=tokens,
        )
