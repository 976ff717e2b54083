"""The result of proving something, and the replay on which most proofs rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from thinkingbox.agents.replay import play_steps
from thinkingbox.episode import Episode
from thinkingbox.records.effects import Effect, graded, net
from thinkingbox.records.events import Event
from thinkingbox.records.run import Limits
from thinkingbox.records.task import Step, Task
from thinkingbox.records.trial import Verdict
from thinkingbox.serving.backend import OpenBackend, direct


@dataclass
class Proof:
    subject: str
    problems: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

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

    def describe(self) -> str:
        if self.verdict.outcome == "pass":
            return "it passed"
        return self.verdict.findings[0].message if self.verdict.findings else self.events[-1].text.strip()


async def replay(task: Task, steps: Sequence[Step], backend: OpenBackend = direct) -> Replay:
    async with Episode(task, limits=Limits(max_steps=len(steps)), backend=backend) as episode:
        taken = await play_steps(episode, steps)
        verdict = await episode.finish()
    effects = graded(net(effect for event in taken for effect in event.effects), task.setting.shapes)
    return Replay(verdict, episode.events, taken, effects)


def with_arguments(step: Step, **changes: object) -> Step:
    return step.model_copy(update={"arguments": step.arguments | changes})
