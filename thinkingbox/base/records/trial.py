"""The result of one attempt at a task."""

from typing import Any, Literal, Self, get_args

from thinkingbox.base.records.events import OUR_FAULTS, Event, Slip, StopReason
from thinkingbox.base.records.responders import AnsweredBy
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.signals import Signals, Signature
from thinkingbox.base.records.task import Rubric
from thinkingbox.base.records.usage import Role, Usage

FindingKind = Literal["wrong_value", "extra_effect", "missing_effect", "conduct", "reply"]
FINDING_KINDS: tuple[FindingKind, ...] = get_args(FindingKind)
STATE_KINDS = frozenset(FINDING_KINDS[:3])
Outcome = Literal["pass", "fail", "error"]


class Finding(Record):
    """One way in which a trial differs from what the policy requires."""

    kind: FindingKind
    message: str
    table: str | None = None
    row: str | None = None
    field: str | None = None
    expected: Any = None
    actual: Any = None
    rule: str | None = None
    """The rule that a `conduct` or `reply` check enforces."""


class Diagnosis(Record):
    """The rules whose misreading gives this trial's state. A wrong lookup can give it too, so this is no cause."""

    match: Literal["exact", "partial", "unexplained"]
    rules: list[str] = []


class Judgement(Rubric):
    """A model's answer to a rubric. Unless that is `required`, it never changes the outcome."""

    met: bool | None = None
    """None if it was not judged."""
    reason: str = ""


class Ruling(Record):
    """An outside suite's own verdict on the state. It stands, and the findings only explain it."""

    passed: bool
    differences: list[str] = []
    """The first few, in the suite's own words."""
    only_ids: bool = False
    """The state is right but for the ids of new rows."""


class Verdict(Record):
    outcome: Outcome
    stop_reason: StopReason
    findings: list[Finding] = []
    diagnosis: Diagnosis | None = None
    """Present when the final state is wrong."""
    rubrics: list[Judgement] = []
    ruling: Ruling | None = None

    def judged(self, rubrics: list[Judgement]) -> Self:
        """Return the verdict once a judge has been asked. A pass is an error while a required rubric has no answer."""
        answers = [rubric.met for rubric in rubrics if rubric.required]
        outcome = self.outcome
        if False in answers:
            outcome = "fail"
        elif outcome == "pass" or self.awaits_judge:
            outcome = "error" if None in answers else "pass"
        return self.model_copy(update={"rubrics": rubrics, "outcome": outcome})

    @property
    def awaits_judge(self) -> bool:
        """Whether all has passed but for rubrics that the judge has yet to answer. Only the judging is repeated."""
        return self.outcome == "error" and self.stop_reason == "done"

    @property
    def state_correct(self) -> bool:
        if self.ruling:
            return self.ruling.passed
        return self.stop_reason not in OUR_FAULTS and not any(finding.kind in STATE_KINDS for finding in self.findings)

    @property
    def implicated(self) -> list[str]:
        """A wrong state drags the reply along with it, so other checks' rules count only where the state is right."""
        if self.diagnosis:
            return self.diagnosis.rules
        return sorted({finding.rule for finding in self.findings if finding.rule})


class Trial(Verdict):
    task: str
    trial: int
    """Counted from 1."""
    attempt: int = 1
    """Above 1 when earlier attempts ended in an error."""
    lost: bool = False
    """The attempt never ended, because the run or its worker was stopped. Its last events are missing, or all of them."""
    seconds: float = 0.0
    persona: str | None = None
    usage: dict[Role, Usage] = {}
    answered_by: AnsweredBy = {}
    """The models and hosts that answered each role's requests."""
    levels: dict[str, str] = {}
    """In an experiment, the level of each factor."""
    slips: dict[Slip, int] = {}
    signals: Signals = Signals()
    warnings: list[str] = []
    events: list[Event] = []
    output: dict[str, str] = {}
    """The ends of a command's `stdout` and `stderr`."""

    @property
    def signature(self) -> Signature | None:
        """The first of four ways to fail that fits."""
        if self.outcome != "fail":
            return None
        if self.signals.stuck or self.stop_reason == "malformed_call":
            return "tool_use"
        if not self.signals.wrote:
            return "no_write"
        did_wrong = any(finding.kind in ("wrong_value", "extra_effect") for finding in self.findings)
        return "wrong_state" if did_wrong else "incomplete_resolution"

    @property
    def failed_cleanly(self) -> bool:
        """Only the checks could tell that it failed."""
        signals = self.signals
        return self.outcome == "fail" and self.stop_reason == "done" and signals.wrote and not signals.ended_on_error
