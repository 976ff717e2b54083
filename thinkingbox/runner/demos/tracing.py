"""Runs a procedure again, to learn at which step it consults each rule and what it means to tell the user."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.domain.generation.demo_guide import Ruling
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.generation.procedure_desk import Desk
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.policy import Terms


@dataclass(frozen=True)
class Statement:
    """A value that the policy requires the agent to state, and the procedure's words before it."""

    words: str
    kind: str
    """One of `cents`, `number` and `reference`."""
    value: int | str


@dataclass
class Report:
    """What the procedure has to tell the user about one request."""

    rulings: list[Ruling] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """The ids of the rows that each rule kept out of the request."""
    sentences: list[str] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    outcome: str = ""


@dataclass
class Trace:
    """One run of a procedure. The mappings are by the index of a step."""

    steps: list[Step] = field(default_factory=list)
    rules: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The rules that were consulted just before each step."""
    parameters: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The policy parameters that were read just before each step."""
    reports: dict[int, Report] = field(default_factory=dict)
    """The messages that close a request. Any other message asks for the user's details."""

    def report_after(self, position: int) -> Report:
        """Return the report on the request that the step at this position belongs to."""
        return next((report for place, report in self.reports.items() if place > position), Report())


class _TracingDesk(Desk):
    def __init__(self, calls: CallCache, task: Task) -> None:
        super().__init__(calls, task.brief, task.now, task.setting.rules, {})
        self.trace = Trace(self.steps)
        self._report = Report()

    def leave_out(self, rule: str, row_id: str) -> None:
        self._report.left_out.setdefault(rule, []).append(row_id)

    def say(self, sentence: str) -> None:
        super().say(sentence)
        self._report.sentences.append(sentence)

    def state(self, rule: str, words: str, **values: Any) -> None:
        super().state(rule, words, **values)
        self._report.sentences.pop()
        self._report.statements += [Statement(words, *given) for given in values.items() if given[1] is not None]

    def send(self) -> None:
        """Close the request with a message, even if the procedure has nothing to say."""
        position = len(self.steps)
        super().send()
        if len(self.steps) == position:
            if position - 1 in self.trace.reports:
                return
            self.steps.append(Step(say=""))
        self.trace.reports[position] = self._report
        self._report = Report()

    def _decide(self, rule: str, outcome: bool | str, wrong: tuple[bool | str, ...]) -> bool | str:
        self._report.rulings.append((rule, outcome))
        return super()._decide(rule, outcome, wrong)

    def _require_rule(self, rule: str) -> None:
        super()._require_rule(rule)
        self.trace.rules[len(self.steps)].append(rule)


def trace_procedure(domain: Domain, task: Task) -> Trace:
    """Run the procedure on a task whose brief still holds Python values."""
    with closing(CallCache(SandboxInstance.of(task, domain.sandbox))) as calls:
        desk = _TracingDesk(calls, task)
        outcome = domain.procedure(desk, _traced_terms(type(domain.sandbox.terms), task, desk.trace))
        desk.send()
    reports = list(desk.trace.reports.values())
    outcomes = outcome.split("+")  # The built-in procedures join the outcomes of several requests in this way.
    if len(outcomes) == len(reports):
        for report, own in zip(reports, outcomes, strict=True):
            report.outcome = own
    return desk.trace


def _traced_terms(kind: type[Terms], task: Task, trace: Trace) -> Terms:
    """Return the task's policy parameters, in an object that adds each one that is read to the trace."""

    def read(terms: Terms, name: str) -> Any:
        if name in task.setting.terms:
            trace.parameters[len(trace.steps)].append(name)
        return object.__getattribute__(terms, name)

    terms: Terms = type(kind.__name__, (kind,), {"__getattribute__": read})(**task.setting.terms)
    return terms
