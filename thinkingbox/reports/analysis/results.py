"""Loads a run's trials into memory, without their transcripts or the details of their findings."""

import gc
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from typing import Self

from thinkingbox.base.records.behaviour_signals import FailureSignature, Signals
from thinkingbox.base.records.events import Event, MalformedCallKind, StopReason
from thinkingbox.base.records.live import HazardResult, hazard_kind
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.trial import HARM_KINDS, JUDGED_KINDS, FindingKind, Outcome, Trial, Truthfulness
from thinkingbox.base.store.rounds import plan_so_far
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.reports.analysis.scores import Scores, TaskTally, scores_of
from thinkingbox.reports.analysis.served_models import RunResponders

_NOT_JUDGED = Truthfulness()
_LONGEST_CAUSE = 240


@dataclass(slots=True)
class TrialResult:
    """The parts of a trial that reports count."""

    task: TaskEntry
    trial: int
    outcome: Outcome
    stop_reason: StopReason
    state_correct: bool
    finding_kinds: tuple[FindingKind, ...]
    diagnosis_match: str | None
    implicated: tuple[str, ...]
    signature: FailureSignature | None
    failed_cleanly: bool
    only_ids: bool
    rubrics: tuple[bool | None, ...]
    deciding_rubrics: tuple[bool | None, ...]
    truthful: bool | None
    """False if the judge found a false claim, or None if the trial was not judged."""
    truth_decides: bool
    false_claim: str
    judge_findings: tuple[str, ...]
    """The message of each finding that came from the judge."""
    persona: str | None
    levels: dict[str, str]
    slips: dict[MalformedCallKind, int]
    signals: Signals
    seconds: float
    cost: float | None
    hazards: dict[str, HazardResult]
    twins: tuple[HazardResult, ...]
    harmful_misses: int
    """The number of missed hazards that did harm. The other misses left work undone."""
    doubtful: bool = False
    """Whether the trial passed in place of an attempt that may have been a failure."""

    @classmethod
    def of(cls, trial: Trial, task: TaskEntry, plan: Plan) -> Self:
        harmed = {finding.owner for finding in trial.findings if finding.kind in HARM_KINDS}
        truth = trial.truth or _NOT_JUDGED
        return cls(
            task=task,
            trial=trial.trial,
            outcome=trial.outcome,
            stop_reason=trial.stop_reason,
            state_correct=trial.state_correct,
            finding_kinds=tuple({finding.kind for finding in trial.findings}),
            diagnosis_match=trial.diagnosis.match if trial.diagnosis else None,
            implicated=tuple(trial.implicated),
            signature=trial.signature,
            failed_cleanly=trial.failed_cleanly,
            only_ids=trial.ruling is not None and trial.ruling.only_ids,
            rubrics=tuple(rubric.met for rubric in trial.rubrics),
            deciding_rubrics=tuple(rubric.met for rubric in trial.rubrics if rubric.must_be_met),
            truthful=truth.truthful,
            truth_decides=truth.decides,
            false_claim=truth.quote,
            judge_findings=tuple(finding.message for finding in trial.findings if finding.kind in JUDGED_KINDS),
            persona=trial.persona,
            levels=trial.levels,
            slips=trial.slips,
            signals=trial.signals,
            seconds=trial.seconds,
            cost=plan.agent_for_levels(trial.levels).cost_of(trial.usage),
            hazards=trial.hazards,
            twins=tuple(trial.twins.values()),
            harmful_misses=len(harmed.intersection(trial.hazards)),
        )

    @property
    def passed(self) -> bool:
        return self.outcome == "pass"

    @property
    def rubrics_decide(self) -> bool:
        return bool(self.deciding_rubrics)

    @property
    def did_harm(self) -> bool:
        return not HARM_KINDS.isdisjoint(self.finding_kinds)

    @property
    def left_undone(self) -> bool:
        return "missing_effect" in self.finding_kinds

    @property
    def missed_kinds(self) -> list[str]:
        return sorted({hazard_kind(hazard) for hazard, result in self.hazards.items() if result == "missed"})


class RunResults:
    """A run's plan, tasks and trials. The store is needed only during construction, so the viewer can cache this."""

    def __init__(self, store: RunStore) -> None:
        with store.snapshot(), _without_garbage_collection():
            self.folder = store.folder
            self.plan = plan_so_far(store)
            self.max_trials = store.plan.trials
            """The trials of each task in a full run. `plan.trials` is lower if `--precision` stops the run sooner."""
            self.usage = store.usage()
            self.tasks = {entry.id: entry for entry in store.planned_entries()}
            self.trials: dict[str, list[TrialResult]] = {task_id: [] for task_id in self.tasks}
            self.replaced_attempts = 0
            self.later_attempts = 0
            self.doubts: dict[str, str] = {}
            """Each task that has a doubtful pass, with the error that ended its first such attempt."""
            self.warnings: set[str] = set()
            self.responders = RunResponders(self.plan)
            for trial in store.trials():
                self._add(trial)
            self.warnings.update(self.responders.changes().values())
            if self.replaced_attempts:
                self._mark_doubtful(store)
            settings = {entry.domain: entry.setting for entry in self.tasks.values() if entry.is_built}
            self.titles = {
                (domain, rule.id): rule.title
                for domain, name in settings.items()
                for rule in store.setting(name).policy
            }
        self._tally()

    @property
    def stopped_early(self) -> bool:
        """Whether `--precision` has stopped the run before it had all its trials, or still may."""
        return self.plan.trials < self.max_trials

    @property
    def has_unreported_cost(self) -> bool:
        """Whether a custom agent left the cost of any graded trial unknown."""
        if not self.plan.has_custom_agent:
            return False
        graded = [trial for trials in self.trials.values() for trial in trials if trial.outcome != "error"]
        return not graded or any(trial.cost is None for trial in graded)

    def _tally(self) -> None:
        self.tallies = _tallies_of(
            self.plan,
            self.tasks.values(),
            ((task, r.trial, r.outcome, r.state_correct) for task, trials in self.trials.items() for r in trials),
        )
        self.cut_short = any(tally.skipped for tally in self.tallies.values())

    def _add(self, trial: Trial) -> None:
        if trial.trial > self.plan.trials:
            self.later_attempts += 1
            return
        self.trials[trial.task].append(TrialResult.of(trial, self.tasks[trial.task], self.plan))
        self.replaced_attempts += trial.attempt - 1
        self.warnings.update(trial.warnings)
        self.responders.add(trial.answered_by, trial.levels)

    def _mark_doubtful(self, store: RunStore) -> None:
        passes = {(r.task.id, r.trial): r for trials in self.trials.values() for r in trials if r.passed}
        for attempt in list(store.earlier_attempts()):
            result = passes.get((attempt.task, attempt.trial))
            if result and _could_hide_a_failure(attempt, result, self.plan):
                result.doubtful = True
                if attempt.task not in self.doubts:
                    self.doubts[attempt.task] = _last_words(store.events_of(attempt))

    @property
    def has_unbuilt_tasks(self) -> bool:
        return not all(task.is_built for task in self.tasks.values())

    @property
    def has_live_tasks(self) -> bool:
        return any(task.level is not None for task in self.tasks.values())

    @cached_property
    def doubtful_passes(self) -> int:
        return sum(result.doubtful for trials in self.trials.values() for result in trials)

    @cached_property
    def at_worst(self) -> "RunResults":
        """These results with every doubtful pass counted as a failure. Gates and the leaderboard use them."""
        if not self.doubtful_passes:
            return self
        trials = {
            task_id: [_as_failure(result) if result.doubtful else result for result in trials]
            for task_id, trials in self.trials.items()
        }
        return self._copy_with(self.tasks, trials)

    def renamed(self, new_ids: Mapping[str, str]) -> "RunResults":
        """Return these results with some tasks under other ids. The store still has them under the old ones."""
        if not new_ids:
            return self
        tasks = {old: replace(task, id=new_ids.get(old, old)) for old, task in self.tasks.items()}
        trials = {task.id: [replace(result, task=task) for result in self.trials[old]] for old, task in tasks.items()}
        return self._copy_with({task.id: task for task in tasks.values()}, trials)

    def _copy_with(self, tasks: dict[str, TaskEntry], trials: dict[str, list[TrialResult]]) -> "RunResults":
        other = copy(self)
        # The copy must not keep values that were cached from the original trials.
        for name, attribute in vars(RunResults).items():
            if isinstance(attribute, cached_property):
                vars(other).pop(name, None)
        other.tasks, other.trials = tasks, trials
        other._tally()
        return other

    @cached_property
    def counted_trials(self) -> list[TrialResult]:
        """The trials that statistics count.

        If `--stop-on-fail` skipped any, those that ran are biased towards passing, so only first trials count.
        """
        return [r for trials in self.trials.values() for r in trials if r.trial == 1 or not self.cut_short]

    @cached_property
    def graded(self) -> list[TrialResult]:
        """The counted trials that passed or failed."""
        return [result for result in self.counted_trials if result.outcome != "error"]

    @cached_property
    def graded_by_task(self) -> dict[str, list[TrialResult]]:
        grouped: dict[str, list[TrialResult]] = {task_id: [] for task_id in self.tasks}
        for result in self.graded:
            grouped[result.task.id].append(result)
        return grouped

    @cached_property
    def overall(self) -> Scores:
        return self.scores(self.tasks)

    def scores(self, task_ids: Iterable[str]) -> Scores:
        tallies = [self.tallies[task_id] for task_id in task_ids]
        return scores_of(tallies, self.plan.trials, cut_short=self.cut_short, stopped_early=self.stopped_early)


def _as_failure(result: TrialResult) -> TrialResult:
    return replace(result, outcome="fail", state_correct=False, doubtful=False)


def _last_words(events: list[Event]) -> str:
    """Return the last line of a transcript, which says what went wrong even in a traceback."""
    lines = events[-1].text.strip().splitlines() if events else []
    if not lines:
        return "The cause was not stored."
    return shorten(re.sub(r"^thinkingbox[\w.]+: ", "", lines[-1]), _LONGEST_CAUSE)


def _could_hide_a_failure(replaced: Trial, passed: TrialResult, plan: Plan) -> bool:
    """Return whether the error that ended an attempt may have come from the agent's going wrong.

    An error hides nothing if it would have struck a right attempt as readily as a wrong one.
    """
    if replaced.lost and not replaced.signals.steps:
        # A function agent and a folder suite's tools run in the worker's process, so either can have killed it.
        return plan.agent_for_levels(passed.levels).kind == "function" or plan.suite_name is not None
    if replaced.stop_reason == "harness_error" and not replaced.lost:
        return replaced.signals.steps > 0  # A tool or the model user broke on something that the agent did.
    return replaced.signals.steps > passed.signals.steps  # The attempt had taken more steps than the pass did.


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Pause the garbage collector. Reading makes no cycles, and each collection would walk all that has been read."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def read_results(folder: Path) -> RunResults:
    with RunStore.open(folder) as store:
        return RunResults(store)


def _tallies_of(
    plan: Plan, tasks: Iterable[TaskEntry], trials: Iterable[tuple[str, int, Outcome, bool]]
) -> dict[str, TaskTally]:
    """Count each task's trials. A trial is given as its task's id, its number, its outcome and whether its state is right."""
    tallies = {entry.id: TaskTally(entry, first=TaskTally(entry)) for entry in tasks}
    for task_id, number, outcome, state_correct in trials:
        if number <= plan.trials:
            tally = tallies[task_id]
            tally.add(outcome, state_correct)
            if number == 1 and tally.first:
                tally.first.add(outcome, state_correct)
    if plan.stop_on_fail:
        for tally in tallies.values():
            tally.skip_the_rest(plan.trials)
    return tallies


def headline_scores(store: RunStore) -> Scores:
    """Return a run's scores without the state-only pass rate, at a fraction of the cost of `RunResults`."""
    with store.snapshot():
        plan = plan_so_far(store)
        stopped_early = plan.trials < store.plan.trials
        trials = ((task_id, number, outcome, False) for task_id, number, outcome in store.outcomes())
        tallies = list(_tallies_of(plan, store.planned_entries(), trials).values())
    cut_short = any(tally.skipped for tally in tallies)
    scores = scores_of(tallies, plan.trials, cut_short=cut_short, stopped_early=stopped_early)
    return scores.model_copy(update={"state_pass_at_1": None})
