"""The result of proving something, and the replay on which most proofs rest."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from thinkingbox.agents.replay import play_steps
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.effects import Effect, graded, net
from thinkingbox.base.records.events import Event, ToolResult, ToolSpec
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Step, Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.episode.backends.interface import Backend, OpenBackend, direct
from thinkingbox.episode.episode import Episode


@dataclass
class Proof:
    subject: str
    problems: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    warnings: set[str] = field(default_factory=set)
    """What an outside server did during the reference that its user should hear of."""

    def require(self, holds: object, problem: str) -> bool:
        if not holds:
            self.problems.append(problem)
        return bool(holds)


@dataclass(frozen=True)
class Replay:
    verdict: Verdict
    events: list[Event]
    taken: list[Event]
    """The event of each step."""
    effects: list[Effect]
    """Net, and graded."""
    warnings: set[str]

    @property
    def late_effects(self) -> list[Effect]:
        """What an outside server wrote after the last call."""
        return [effect for event in self.events if event.kind == "end" for effect in event.effects]

    def describe(self) -> str:
        if self.verdict.outcome == "pass":
            return "it passed"
        return self.verdict.findings[0].message if self.verdict.findings else self.events[-1].text.strip()


class Rehearsed:
    """A backend for the many wrong solutions of one task, which share most of their calls. One episode at a time."""

    def __init__(self, rehearsal: CallCache) -> None:
        self._rehearsal = rehearsal
        self._effects: list[Effect] = []

    @asynccontextmanager
    async def open(self, task: Task) -> AsyncIterator[Backend]:
        self._rehearsal.restart()
        yield self

    async def list_tools(self) -> list[ToolSpec]:
        return list(self._rehearsal.sandbox.specs)

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        answer = self._rehearsal.call(tool, arguments)
        self._effects = answer.effects
        return answer.as_read

    async def effects(self) -> list[Effect]:
        return self._effects


async def replay(
    task: Task, steps: Sequence[Step], backend: OpenBackend = direct, control: Control = "guided"
) -> Replay:
    async with Episode(task, limits=Limits(max_steps=len(steps)), backend=backend, control=control) as episode:
        taken = await play_steps(episode, steps)
        verdict = await episode.finish()
    effects = graded(net(effect for event in episode.events for effect in event.effects), task.setting.shapes)
    return Replay(verdict, episode.events, taken, effects, episode.warnings)


def with_arguments(step: Step, /, **changes: object) -> Step:
    return step.model_copy(update={"arguments": step.arguments | changes})
