"""Validates a task file that has several right answers, ranges or tolerances."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import combinations

from thinkingbox.base.records.effects import graded_effects, state_digest
from thinkingbox.base.records.ranges import Range
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.in_memory import open_in_memory
from thinkingbox.grading.answered import answer_of
from thinkingbox.grading.check_lookup import state_findings
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.nearest_answer import count_deciding_rubrics
from thinkingbox.grading.quantities import position_of
from thinkingbox.grading.range_fitting import fitted, is_within, without_ranges
from thinkingbox.suites.folder.task_files.playback.expected_state import NO_CHANGE
from thinkingbox.suites.validation.equivalent_solutions import expect_pass
from thinkingbox.suites.validation.mutations import DOING_NOTHING, expect_failure, touched_rows
from thinkingbox.suites.validation.range_proofs import validate_ranges, validate_tolerances
from thinkingbox.suites.validation.replay import ReplayResult, replay
from thinkingbox.suites.validation.report import ValidationReport
from thinkingbox.suites.validation.rule_proofs import validate_wrong_examples

_Validate = Callable[[Task], Awaitable[ValidationReport]]


async def validate_right_answers(task: Task, validate_one: _Validate) -> ValidationReport:
    """Validate each answer as if it were the only one and had no range, and then the task with all that it allows.

    On its own, an answer's mutations must all fail. In the whole task, one of them may be another right answer.
    """
    report = ValidationReport(task.id)
    answers = task.right_answers()
    leading = typed_answers(task)
    alone = {answer.solution.label: await validate_one(without_ranges(answer)) for answer in leading}
    proved = {rule for own in alone.values() for rule in own.proved_rules}
    for answer in answers:
        own = alone.get(answer.solution.label, ValidationReport(task.id))
        # A rule that holds for every answer need only be able to fail in one.
        for problem in [problem for problem in own.problems if problem in proved]:
            own.problems.remove(problem)
            own.counts["rules_tried"] -= 1
        if not own.problems:
            if task.alternatives:
                expect_pass("Its steps", await replay(task, answer.solution.steps, open_in_memory), own)
            await validate_ranges(task, answer, own)
            validate_tolerances(answer, own)
        prefix = f'The answer "{answer.solution.label}": ' if task.alternatives else ""
        report.problems += [prefix + problem for problem in own.problems]
        report.counts.update(own.counts)
        report.warnings |= own.warnings
        report.suite_rules |= own.suite_rules
    await validate_wrong_examples(task, report)
    _require_different_answers(answers, report)
    if not report.problems and (task.alternatives or task.solution.ranges):
        await _validate_doing_nothing(task, report)
        await _validate_mixes(task, leading, answers, report)
    return report


def typed_answers(task: Task) -> list[Task]:
    """Return the answers as they were typed. Those that differ only in an option of `one_of` would prove the same."""
    first: dict[str, Task] = {}
    for answer in task.right_answers():
        first.setdefault(answer.solution.name, answer)
    return list(first.values())


def _require_different_answers(answers: Sequence[Task], report: ValidationReport) -> None:
    for pair in combinations(answers, 2):
        for wider, narrower in (pair, pair[::-1]):
            if not _covers(wider, narrower):
                continue
            cause = "what passes it passes that one too"
            if any(rubric.decides and rubric not in narrower.rubrics for rubric in wider.rubrics):
                cause = "the judge is asked only about that one. Join their rubrics into one question"
            report.problems.append(
                f'The answer "{narrower.solution.label}" adds nothing: it leaves the same rows as '
                f'"{wider.solution.label}", and {cause}.'
            )
            break


def _covers(wider: Task, narrower: Task) -> bool:
    """Return whether one answer would be chosen for every trial that matches another, or would do as well."""
    if count_deciding_rubrics(wider) > count_deciding_rubrics(narrower):
        return False
    if any(check not in narrower.checks for check in wider.checks):
        return False
    if not all(any(_spans(ours, theirs) for ours in wider.solution.ranges) for theirs in narrower.solution.ranges):
        return False
    evidence = fitted(Evidence(wider, [], narrower.solution.effects, wider.solution.effects))
    return not state_findings(evidence)


def _spans(wider: Range, narrower: Range) -> bool:
    ends = (narrower.min, narrower.max)
    return wider.name == narrower.name and all(is_within(wider, position_of(end)) for end in ends)


async def _validate_doing_nothing(task: Task, report: ValidationReport) -> None:
    """An answer that only talks is proved by its own checks. One that writes must not pass an agent that does not."""
    run = await replay(task, DOING_NOTHING)
    matched = answer_of(task, run.verdict)
    if NO_CHANGE not in task.tags and any(step.writes for step in matched.solution.steps):
        expect_failure("Doing nothing", run, set(), report)


async def _validate_mixes(
    task: Task, leading: Sequence[Task], answers: Sequence[Task], report: ValidationReport
) -> None:
    """Require that a mix of two answers fails, unless its rows are those of one answer, as when a write undoes another."""
    other_options = [answer for answer in answers if answer not in leading]
    pairs = [*combinations(leading, 2)]
    for answer in leading:
        pairs += [(answer, other) for other in other_options if other.solution.name == answer.solution.name][:1]
    for first, second in pairs:
        for name, steps in _mixes(first, second):
            run = await replay(task, steps)
            if not any(_may_be(answer, run) for answer in answers):
                expect_failure(name, run, set(), report)


def _mixes(first: Task, second: Task) -> Iterator[tuple[str, list[Step]]]:
    ours, theirs = first.solution.steps, second.solution.steps
    our_writes, their_writes = ([place for place, step in enumerate(side) if step.writes] for side in (ours, theirs))
    names = f'"{first.solution.label}"', f'"{second.solution.label}"'
    if our_writes and their_writes:
        # The messages come last, since the user may end the chat after them.
        yield f"Doing both {names[0]} and {names[1]}", [*ours[: our_writes[-1] + 1], *theirs[their_writes[0] :]]
    if len(our_writes) > 1 and len(their_writes) > 1:
        yield (
            f"Starting {names[0]} and ending with {names[1]}",
            [*ours[: our_writes[0] + 1], *theirs[their_writes[1] :]],
        )


def _may_be(answer: Task, run: ReplayResult) -> bool:
    """Tell by counting and hashing rows, and so independently of the state check, whether they may be an answer's."""
    shapes = answer.setting.shapes
    expected = graded_effects(answer.solution.effects, shapes)
    if touched_rows(expected) != touched_rows(run.effects):
        return False
    is_exact = not answer.solution.ranges and not any(shape.tolerances for shape in shapes.values())
    return not is_exact or state_digest(expected, shapes) == state_digest(run.effects, shapes)
