"""What a page shows of one trial, or of two side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Rule, Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.reports.analysis.alignment import Beside, aligned, reference_events
from thinkingbox.reports.analysis.finding_traces import RowPair, Trace, rows_of, traces_of


@dataclass(frozen=True)
class Group:
    """The findings that come of one call, made or missed."""

    traces: dict[int, Trace]
    lead: Trace
    """The one that says most of the rules."""
    rules: list[Rule]
    is_news: bool
    """No earlier group shows its first rule."""


@dataclass(frozen=True)
class Attempt:
    task: Task
    trial: Trial
    traces: list[Trace]
    rows: list[RowPair]
    blamed: dict[int, list[int]]
    """For the place of an event, those of the findings that lead to it."""

    @property
    def groups(self) -> list[Group]:
        """One wrong call often leaves several wrong fields."""
        numbered: dict[tuple[int | None, int], dict[int, Trace]] = {}
        for number, trace in enumerate(self.traces):
            cause = id(trace.wanted) if trace.wanted or trace.place is not None else number
            numbered.setdefault((trace.place, cause), {})[number] = trace
        groups, shown = [], set[str]()
        for traces in numbered.values():
            lead = min(traces.values(), key=lambda trace: (trace.ground == "decides", not trace.rules))
            alike = (trace for trace in traces.values() if trace.ground == lead.ground)
            rules = {rule.id: rule for trace in alike for rule in trace.rules}
            groups.append(Group(traces, lead, list(rules.values()), next(iter(rules), "") not in shown))
            shown.update(list(rules)[:1])
        return groups

    @classmethod
    def of(cls, trial: Trial, task: Task) -> Self:
        traces, blamed = traces_of(trial, task), defaultdict(list)
        for number, trace in enumerate(traces):
            if trace.place is not None:
                blamed[trace.place].append(number)
        return cls(task, trial, traces, rows_of(trial, task) if trial.outcome != "error" else [], dict(blamed))


@dataclass(frozen=True)
class Pairing:
    other: Attempt | None
    """None for the reference solution."""
    events: Sequence[Event]
    lines: list[Beside]

    @classmethod
    def of(cls, attempt: Attempt, other: Trial | None) -> Self:
        task = attempt.task
        if other is None:
            return cls(None, reference_events(task), aligned(task, attempt.trial.events, None))
        return cls(Attempt.of(other, task), other.events, aligned(task, attempt.trial.events, other.events))

    @property
    def parting(self) -> int | None:
        return next((number for number, line in enumerate(self.lines) if line.differs), None)

    @property
    def other_write(self) -> int | None:
        """Agents read in any order, so this often says more than the first call that differs."""
        return next((number for number, line in enumerate(self.lines) if line.differs and line.writes), None)
