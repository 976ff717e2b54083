"""A finished attempt in the form that is stored."""

from typing import NamedTuple, Self

from thinkingbox.base.records.serialization import Json, pack
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Outcome, Trial
from thinkingbox.base.store.redaction import redacted_trial


class PackedTrial(NamedTuple):
    """Whoever ran the trial packs it. That spares the driver, and takes the keys out where they are known."""

    verdict: Json
    events: bytes
    output: bytes | None
    agent_acted: bool

    @classmethod
    def of(cls, trial: Trial, task: Task | None = None) -> Self:
        """A trial with a verdict needs its `task`, whose text is never taken for a key."""
        verdict = redacted_trial(trial, task)
        events, output = verdict.pop("events", []), verdict.pop("output", None)
        return cls(
            verdict, pack(events), output and pack(output), any(event.actor == "agent" for event in trial.events)
        )

    @property
    def task(self) -> str:
        return str(self.verdict["task"])

    @property
    def outcome(self) -> Outcome:
        outcome: Outcome = self.verdict["outcome"]
        return outcome

    @property
    def must_run_again(self) -> bool:
        """Whether it ended in an error, other than one of the judge alone."""
        return self.outcome == "error" and self.verdict["stop_reason"] != "done"

    @property
    def warnings(self) -> list[str]:
        return list(self.verdict.get("warnings", ()))

    @property
    def is_false_start(self) -> bool:
        return self.verdict["stop_reason"] == "agent_crash" and not self.agent_acted
