"""Replays a list of steps on a task and grades it, which is how most validation works."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from thinkingbox.agents.scripted_steps import play_steps
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.effects import Effect, graded_effects, net_effects
from thinkingbox.base.records.events import Event, ToolResult, ToolSpec
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Verdict
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.episode.backends.interface import Backend, OpenBackend, open_direct
from thinkingbox.episode.episode import Episode
from thinkingbox.grading.pending import by_checks_alone


@dataclass(frozen=True)
class ReplayResult:
    """The verdict and events of one replay."""

    verdict: Verdict
    events: list[Event]
    step_events: list[Event]
    """The event of each step."""
    effects: list[Effect]
    """The net effects that are graded."""
    warnings: set[str]

    @property
    def late_effects(self) -> list[Effect]:
        """The effects that an external server made after the last call."""
        return [effect for event in self.events if event.kind == "end" for effect in event.effects]

    def describe(self) -> str:
        if self.verdict.outcome == "pass":
            return "it passed"
        return self.verdict.findings[0].message if self.verdict.findings else self.events[-1].text.strip()


class CachedBackend:
    """A backend that caches calls, since a task's wrong solutions share most of them. It runs one episode at a time."""

    def __init__(self, call_cache: CallCache) -> None:
        self._call_cache = call_cache
        self._effects: list[Effect] = []

    @asynccontextmanager
    async def open(self, task: Task) -> AsyncIterator[Backend]:
        self._call_cache.restart()
        yield self

    async def list_tools(self) -> list[ToolSpec]:
        return list(self._call_cache.sandbox.specs)

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        answer = self._call_cache.call(tool, arguments)
        self._effects = answer.effects
        return answer.tool_result

    async def effects(self) -> list[Effect]:
        return self._effects


async def replay(
    task: Task, steps: Sequence[Step], backend: OpenBackend = open_direct, control: Control = "guided"
) -> ReplayResult:
    async with Episode(task, limits=Limits(max_steps=len(steps)), backend=backend, control=control) as episode:
        taken = await play_steps(episode, steps)
        verdict = by_checks_alone(await episode.finish())
    effects = graded_effects(
        net_effects(effect for event in episode.events for effect in event.effects), task.setting.shapes
    )
    return ReplayResult(verdict, episode.events, taken, effects, episode.warnings)


def with_arguments(step: Step, /, **changes: object) -> Step:
    return step.model_copy(update={"arguments": step.arguments | changes})
