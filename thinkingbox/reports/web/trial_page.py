"""What the pages show of one trial, and of two trials side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Self

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Rule, Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.reports.analysis.finding_traces import FindingTrace, RowDiff, row_diffs, trace_findings
from thinkingbox.reports.analysis.side_by_side import AlignedRow, align_events, reference_events
from thinkingbox.reports.analysis.sightings import step_numbers
from thinkingbox.reports.text.timelines import Timeline, timelines_of

_FEWEST_FOLDED = 4


@dataclass(frozen=True)
class FindingGroup:
    """The findings that come from one call, whether it was made or missed."""

    traces: dict[int, FindingTrace]
    lead: FindingTrace
    """The trace with the strongest link to a rule."""
    rules: list[Rule]
    expand_first_rule: bool
    """Whether to show the first rule's text, because no earlier group does."""


@dataclass(frozen=True)
class TrialView:
    """A trial, with its findings traced and its rows compared."""

    task: Task
    trial: Trial
    traces: list[FindingTrace]
    rows: list[RowDiff]
    findings_by_event: dict[int, list[int]]
    """The indices of the findings that each event caused, by the event's index."""

    @property
    def is_live(self) -> bool:
        return self.task.level is not None

    @cached_property
    def timelines(self) -> list[Timeline]:
        return timelines_of(self.trial, self.task)

    @cached_property
    def numbers(self) -> dict[int, int]:
        """The number shown beside each event, by its index. A live task's findings name steps, so it numbers only those."""
        events = self.trial.events
        return step_numbers(events) if self.is_live else {index: index + 1 for index in range(len(events))}

    @cached_property
    def leads_by_event(self) -> dict[int, list[Timeline]]:
        """The misses whose lead each event showed, by the event's index."""
        leads = defaultdict(list)
        for timeline in self.timelines:
            for index in {moment.event_index for moment in timeline.moments if moment.sort == "lead"}:
                if index is not None:
                    leads[index].append(timeline)
        return dict(leads)

    @property
    def stretches(self) -> list[tuple[list[int], bool]]:
        """The indices of the events in stretches, each with whether it is folded away, as a live trial's routine reads are."""
        events = self.trial.events

        def is_routine(index: int) -> bool:
            event = events[index]
            is_read = event.kind == "call" and not (event.effects or event.error)
            return self.is_live and (is_read or event.kind == "reasoning") and index not in self.leads_by_event

        stretches = []
        for routine, group in groupby(range(len(events)), is_routine):
            indices = list(group)
            stretches.append((indices, routine and sum(events[index].is_step for index in indices) >= _FEWEST_FOLDED))
        return stretches

    @property
    def groups(self) -> list[FindingGroup]:
        """The findings grouped by their cause, because one wrong call often leaves several wrong fields.

        Those that a timeline tells of are left out.
        """
        told = {moment.finding_index for timeline in self.timelines for moment in timeline.moments}
        by_cause: dict[tuple[int | None, int], dict[int, FindingTrace]] = {}
        for number, trace in enumerate(self.traces):
            if number in told:
                continue
            # A finding that leads to no call, made or missed, is a group of its own.
            cause = id(trace.wanted) if trace.wanted or trace.event_index is not None else number
            by_cause.setdefault((trace.event_index, cause), {})[number] = trace
        groups = []
        expanded: set[str] = set()
        for traces in by_cause.values():
            lead = min(traces.values(), key=lambda trace: (trace.relation == "decides", not trace.rules))
            alike = [trace for trace in traces.values() if trace.relation == lead.relation]
            rules = {rule.id: rule for trace in alike for rule in trace.rules}
            first_rule = next(iter(rules), "")
            groups.append(FindingGroup(traces, lead, list(rules.values()), first_rule not in expanded))
            expanded.add(first_rule)
        return groups

    @classmethod
    def of(cls, trial: Trial, task: Task) -> Self:
        traces = trace_findings(trial, task)
        findings_by_event = defaultdict(list)
        for number, trace in enumerate(traces):
            if trace.event_index is not None:
                findings_by_event[trace.event_index].append(number)
        return cls(
            task, trial, traces, row_diffs(trial, task) if trial.outcome != "error" else [], dict(findings_by_event)
        )


@dataclass(frozen=True)
class SideBySide:
    other: TrialView | None
    """The trial on the right, or None for the reference solution."""
    events: Sequence[Event]
    rows: list[AlignedRow]

    @classmethod
    def of(cls, view: TrialView, other: Trial | None) -> Self:
        task = view.task
        if other is None:
            return cls(None, reference_events(task), align_events(task, view.trial.events, None))
        return cls(TrialView.of(other, task), other.events, align_events(task, view.trial.events, other.events))

    @property
    def first_difference(self) -> int | None:
        return next((number for number, row in enumerate(self.rows) if row.differs), None)

    @property
    def first_different_write(self) -> int | None:
        """The first row whose writes differ. Agents read in any order, so this often says more than the first difference."""
        return next((number for number, row in enumerate(self.rows) if row.differs and row.writes), None)
