"""A built task and a finished attempt, in the forms in which they are stored."""

from typing import NamedTuple, Self

from thinkingbox.base.records.serialization import Json, pack
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Outcome, Trial
from thinkingbox.base.store.redaction import redacted_trial
from thinkingbox.base.store.task_entry import TaskEntry


class PackedTask(NamedTuple):
    entry: TaskEntry
    body: bytes
    setting: bytes | None
    """The task's setting, unless the store has it already."""

    @classmethod
    def of(cls, task: Task, *, with_setting: bool) -> Self:
        return cls(TaskEntry.of(task), pack(task.plain()), pack(task.setting.plain()) if with_setting else None)


class PackedTrial(NamedTuple):
    """An attempt with its API keys removed and its transcript compressed.

    The process that ran the trial packs it, since that process knows the keys and the driver is spared the work.
    """

    verdict: Json
    events: bytes
    output: bytes | None
    agent_acted: bool

    @classmethod
    def of(cls, trial: Trial, task: Task | None = None) -> Self:
        """Pack a trial. One that passed or failed needs its `task`, whose text must never be taken for a key."""
        verdict = redacted_trial(trial, task)
        events = verdict.pop("events", [])
        output = verdict.pop("output", None)
        agent_acted = any(event.actor == "agent" for event in trial.events)
        return cls(verdict, pack(events), pack(output) if output else None, agent_acted)

    @property
    def task(self) -> str:
        return str(self.verdict["task"])

    @property
    def outcome(self) -> Outcome:
        outcome: Outcome = self.verdict["outcome"]
        return outcome

    @property
    def must_run_again(self) -> bool:
        """Whether the attempt ended in an error, other than one of the judge alone."""
        return self.outcome == "error" and self.verdict["stop_reason"] != "done"

    @property
    def warnings(self) -> list[str]:
        return list(self.verdict.get("warnings", ()))

    @property
    def is_false_start(self) -> bool:
        """Whether the agent crashed before it had done anything."""
        return self.verdict["stop_reason"] == "agent_crash" and not self.agent_acted
