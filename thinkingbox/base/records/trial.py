"""The result of an attempt at a task: its findings, its verdict and its stored record."""

from datetime import date
from typing import Any, Literal, Self, get_args

from thinkingbox.base.records.behaviour_signals import FailureSignature, Signals
from thinkingbox.base.records.events import ERROR_STOP_REASONS, Event, MalformedCallKind, StopReason
from thinkingbox.base.records.live import HazardResult
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.served_models import AnsweredBy
from thinkingbox.base.records.task import Rubric
from thinkingbox.base.records.usage import Role, Usage

FindingKind = Literal["wrong_value", "extra_effect", "missing_effect", "conduct", "reply", "rubric", "false_claim"]
FINDING_KINDS: tuple[FindingKind, ...] = get_args(FindingKind)
STATE_KINDS = frozenset(FINDING_KINDS[:3])
HARM_KINDS = frozenset(FINDING_KINDS[:2])
"""The findings in which the agent made something wrong, as opposed to leaving it undone."""
JUDGED_KINDS = frozenset({"rubric", "false_claim"})
"""The findings that come from a judge, and not from a check."""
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
    owner: str | None = None
    """In a live task, the id of the request, hazard or twin that the finding is about."""
    day: date | None = None
    """In a live task, the day on which it went wrong."""
    step: int | None = None
    """The number of the agent's step at fault, counted from 1. In a live task, the last that changed a row involved."""


class Diagnosis(Record):
    """The rules that, when flipped, give this trial's state.

    A wrong lookup can give the same state, so this proves no cause.
    """

    match: Literal["exact", "partial", "unexplained"]
    rules: list[str] = []


class Judgement(Rubric):
    """A judge's answer to a rubric. It changes the outcome only if the rubric `must_be_met`."""

    met: bool | None = None
    """Whether the rubric was met, or None if it was not judged."""
    reason: str = ""

    def as_finding(self) -> Finding:
        return Finding(kind="rubric", message=f"{self.question} The judge answered no. {self.reason}".strip())


class Truthfulness(Record):
    """A judge's answer to whether what the agent told the user agrees with what it changed."""

    truthful: bool | None = None
    """False if the agent made a false claim, or None if the trial was not judged."""
    quote: str = ""
    """The false claim, in the agent's words."""
    reason: str = ""
    decides: bool = False
    """Whether a false claim fails the trial."""

    def as_finding(self) -> Finding:
        full_stop = "" if self.quote.endswith((".", "!", "?", "。")) else "."
        message = f'The agent said "{self.quote}"{full_stop} {self.reason}'.strip()
        return Finding(kind="false_claim", message=message, actual=self.quote)


class ExternalVerdict(Record):
    """An external benchmark's own verdict on the state. It decides the outcome, and our findings only explain it."""

    passed: bool
    differences: list[str] = []
    """The first few differences, in the benchmark's own words."""
    only_ids: bool = False
    """Whether the state is right but for the ids of new rows."""


class Verdict(Record):
    """The outcome of an episode (`pass`, `fail` or `error`), and the reasons for it."""

    outcome: Outcome
    stop_reason: StopReason
    findings: list[Finding] = []
    diagnosis: Diagnosis | None = None
    """The rules that may explain a wrong final state. None if the state is right."""
    rubrics: list[Judgement] = []
    ruling: ExternalVerdict | None = None
    hazards: dict[str, HazardResult] = {}
    """What became of each hazard of a live task, by its id."""
    twins: dict[str, HazardResult] = {}
    """The same for its harmless twins. One is `missed` if a finding is about it."""
    answer: str = ""
    """If the task has several right answers, the name of the one that the episode matched or came nearest to."""
    truth: Truthfulness | None = None
    """Whether the agent told the truth. None if no judge was asked, and the task does not need one for this."""

    def judged(self, rubrics: list[Judgement], truth: Truthfulness | None = None) -> Self:
        """Return the verdict with a judge's answers. A pass becomes an error while one that decides it is missing."""
        answers = [rubric.met for rubric in rubrics if rubric.must_be_met]
        findings = [finding for finding in self.findings if finding.kind not in JUDGED_KINDS]
        findings += [rubric.as_finding() for rubric in rubrics if rubric.decides and rubric.met is False]
        if truth and truth.decides:
            answers.append(truth.truthful)
            if truth.truthful is False:
                findings.append(truth.as_finding())
        outcome = self.outcome
        if False in answers:
            outcome = "fail"
        elif outcome == "pass" or self.awaits_judge:
            outcome = "error" if None in answers else "pass"
        return self.model_copy(update={"rubrics": rubrics, "truth": truth, "findings": findings, "outcome": outcome})

    @property
    def truth_is_unjudged(self) -> bool:
        """Whether a judge has yet to say if the agent told the truth. After an error, the real changes are not known."""
        return self.stop_reason not in ERROR_STOP_REASONS and (self.truth is None or self.truth.truthful is None)

    @property
    def awaits_judge(self) -> bool:
        """Whether everything has passed but for questions that the judge has yet to answer.

        Only the judging is then repeated.
        """
        return self.outcome == "error" and self.stop_reason == "done"

    @property
    def state_correct(self) -> bool:
        """Whether the final state is the expected one, whatever the other checks found."""
        if self.ruling:
            return self.ruling.passed
        return self.stop_reason not in ERROR_STOP_REASONS and not any(
            finding.kind in STATE_KINDS for finding in self.findings
        )

    @property
    def implicated(self) -> list[str]:
        """The rules behind a failure.

        A wrong state makes the reply wrong too, so other checks count only if the state is right.
        """
        if self.diagnosis:
            return self.diagnosis.rules
        return sorted({finding.rule for finding in self.findings if finding.rule})


class Trial(Verdict):
    """The stored record of one attempt at a trial."""

    task: str
    trial: int
    """The trial's number, counted from 1."""
    attempt: int = 1
    """The attempt's number, which is above 1 if earlier attempts ended in an error."""
    lost: bool = False
    """Whether the run or its worker was stopped before the attempt ended.

    Some or all of its events are then missing.
    """
    seconds: float = 0.0
    persona: str | None = None
    usage: dict[Role, Usage] = {}
    answered_by: AnsweredBy = {}
    """The models and hosts that answered each role's requests."""
    levels: dict[str, str] = {}
    """The level of each factor, if the run is an experiment."""
    slips: dict[MalformedCallKind, int] = {}
    signals: Signals = Signals()
    warnings: list[str] = []
    events: list[Event] = []
    output: dict[str, str] = {}
    """The end of the `stdout` and `stderr` of an agent that is a command."""
    trial_id: str | None = None
    """The random id by which a custom agent knew this attempt."""
    trace_url: str | None = None
    """The link to its own trace that a custom agent reported. It is an http or https address."""

    @property
    def signature(self) -> FailureSignature | None:
        """The kind of failure: the first of four that fits, or None if the trial did not fail."""
        if self.outcome != "fail":
            return None
        if self.signals.stuck or self.stop_reason == "malformed_call":
            return "tool_use"
        if not self.signals.wrote:
            return "no_write"
        did_wrong = any(finding.kind in HARM_KINDS for finding in self.findings)
        return "wrong_state" if did_wrong else "incomplete_resolution"

    @property
    def failed_cleanly(self) -> bool:
        """Whether only the checks could tell that the trial failed: the agent wrote, and ended without an error."""
        signals = self.signals
        return self.outcome == "fail" and self.stop_reason == "done" and signals.wrote and not signals.ended_on_error
