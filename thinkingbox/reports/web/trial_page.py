"""What the pages show of one trial, and of two trials side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Rule, Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.grading.answered import answer_of, as_answered
from thinkingbox.reports.analysis.finding_traces import FindingTrace, RowDiff, row_diffs, trace_findings
from thinkingbox.reports.analysis.side_by_side import AlignedRow, align_events, reference_events
from thinkingbox.reports.analysis.sightings import step_numbers
from thinkingbox.reports.analysis.wrong_arguments import WrongArgument, with_incomplete_calls, wrong_arguments
from thinkingbox.reports.text.right_answers import range_lines
from thinkingbox.reports.text.timelines import Timeline, timelines_of
from thinkingbox.reports.web.call_text import literal
from thinkingbox.reports.web.folding import Stretch, Transcript, earlier_twins, fold_conversation, fold_rows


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
    def allowances(self) -> list[str]:
        """A sentence on each range and tolerance of the answer that the trial was graded against."""
        return [line.strip() for line in range_lines(answer_of(self.task, self.trial))]

    def expected_text(self, finding_index: int) -> str:
        """Return a finding's expected value. One that stands for several, such as a range, is in words and has no quotes."""
        finding = self.trial.findings[finding_index]
        text = literal(finding.expected)
        return finding.expected if isinstance(finding.expected, str) and text not in finding.message else text

    @cached_property
    def wrong_arguments(self) -> dict[int, list[WrongArgument]]:
        return wrong_arguments(self.trial, self.task, self.traces)

    @cached_property
    def transcript(self) -> Transcript:
        pinned = {*self.findings_by_event, *self.leads_by_event, self.false_claim_event}
        return Transcript(self.trial.events, {index for index in pinned if index is not None})

    @cached_property
    def false_claim_event(self) -> int | None:
        """The index of the message with the false claim that the judge found, whether or not that fails the trial."""
        truth = self.trial.truth
        if truth is None or truth.truthful is not False:
            return None
        as_finding = self.trial.model_copy(update={"findings": [truth.as_finding()]})
        return trace_findings(as_finding, self.task)[0].event_index

    @property
    def stretches(self) -> list[Stretch]:
        return fold_conversation(self.transcript, reads=self.is_live)

    @cached_property
    def twins(self) -> dict[int, int]:
        return earlier_twins(self.trial.events)

    def calls_in(self, stretch: Stretch) -> int:
        return sum(self.trial.events[index].kind == "call" for index in stretch.indices)

    def repeated(self, stretch: Stretch) -> list[int]:
        """Return the indices of the earlier calls that a stretch repeats."""
        return sorted({self.twins[index] for index in stretch.indices if index in self.twins})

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
        traces = with_incomplete_calls(trace_findings(trial, task), trial, task)
        findings_by_event = defaultdict(list)
        for number, trace in enumerate(traces):
            if trace.event_index is not None:
                findings_by_event[trace.event_index].append(number)
        rows = row_diffs(trial, task) if trial.outcome != "error" else []
        return cls(task, trial, traces, rows, dict(findings_by_event))


@dataclass(frozen=True)
class SideBySide:
    """Two transcripts of one task, aligned call by call."""

    view: TrialView
    other: TrialView | None
    """The trial on the right, or None for the reference solution."""
    events: Sequence[Event]
    """The events on the right."""
    rows: list[AlignedRow]

    @classmethod
    def of(cls, view: TrialView, other: TrialView | None) -> Self:
        events = view.trial.events
        task = as_answered(view.task, view.trial, events)
        if other is None:
            return cls(view, None, reference_events(task), align_events(task, events, None))
        return cls(view, other, other.trial.events, align_events(task, events, other.trial.events, other.task))

    @cached_property
    def stretches(self) -> list[Stretch]:
        right = self.other.transcript if self.other else Transcript(self.events)
        marked = [row for row in (self.first_difference, self.first_different_write) if row is not None]
        return fold_rows(self.rows, self.view.transcript, right, marked)

    def events_in(self, stretch: Stretch) -> list[Event]:
        """Return the events in some rows, each row's from the left unless only the right has any."""
        events = []
        for number in stretch.indices:
            row = self.rows[number]
            events += [self.view.trial.events[index] for index in row.left] or [self.events[i] for i in row.right]
        return events

    @cached_property
    def first_difference(self) -> int | None:
        return next((number for number, row in enumerate(self.rows) if row.differs), None)

    @cached_property
    def first_different_write(self) -> int | None:
        """The first row whose writes differ. Agents read in any order, so this often says more than the first difference."""
        return next((number for number, row in enumerate(self.rows) if row.differs and row.writes), None)
