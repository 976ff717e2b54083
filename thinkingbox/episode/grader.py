"""How an episode gets its verdict. Another benchmark may subclass `Grader` to keep its own."""

from collections.abc import Sequence

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import Event, StopReason
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.episode.backends.interface import Backend, SettlingBackend
from thinkingbox.grading.verdict import grade


class Grader:
    """Grades one episode with its task's checks, while its backend is still open."""

    def __init__(self, task: Task, backend: Backend) -> None:
        self.task = task
        self.backend = backend

    async def settle(self) -> list[Effect] | None:
        """Bring the database to its final state, and return the changes that no call has reported.

        An external server may write after its last answer. A sandbox has nothing to settle, and returns None.
        """
        if self.task.setting.is_external and isinstance(self.backend, SettlingBackend):
            return await self.backend.settle()
        return None

    async def grade(self, events: Sequence[Event], stop_reason: StopReason) -> Verdict:
        """Grade the transcript. This is not called for an episode that a harness error has cut short."""
        return grade(self.task, events, stop_reason)
