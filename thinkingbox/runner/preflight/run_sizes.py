"""Estimates the cost and the margin of error of a few sizes of run, so that a dry run can offer a choice."""

from collections.abc import Callable, Sequence

from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.usage import Usage
from thinkingbox.reports.analysis.margins import widest_margin
from thinkingbox.reports.analysis.precision import most_rounds
from thinkingbox.runner.plan.size_choices import SizeChoice, SizeName
from thinkingbox.runner.preflight.cost_estimate import PricedSample
from thinkingbox.runner.preflight.prompt_sizes import listed_lengths
from thinkingbox.suites.interface import Suite


class RunSize(Record):
    """One size of run, with the models and the other options of the run that was given."""

    name: SizeName
    flags: list[str]
    """The arguments of `eval` that select these tasks and trials, in place of those that were given."""
    tasks: int
    trials: int
    """The most trials of each task. The tokens and the costs are those of this many."""
    may_stop_early: bool
    is_subset: bool
    """Whether the tasks are not those of a whole suite, so that the margin says nothing about the suite's score."""
    margin: float | None
    """The widest that the 95% margin of pass@1 on these tasks can be, as a fraction. None with `--against`."""
    input_tokens: int
    output_tokens: int
    cost: float | None
    cost_without_cache: float | None


def estimate_sizes(
    choices: Sequence[SizeChoice], suite: Suite, given: PricedSample, price: Callable[[Plan], PricedSample]
) -> list[RunSize]:
    """Price each size. `given` is a sample of the first one's tasks, and `price` prices a sample of another plan's."""
    first = choices[0].plan
    largest = max((choice.plan for choice in choices), key=lambda plan: len(plan.tasks))
    of_largest = given
    # A suite that lists no lengths may have to start a server for a task, or have errors in unselected files.
    if first.models and largest is not first and listed_lengths(largest.tasks, suite):
        of_largest = price(largest)
    return [_estimate(choice, suite, given if choice.plan.tasks == first.tasks else of_largest) for choice in choices]


def _estimate(choice: SizeChoice, suite: Suite, sample: PricedSample) -> RunSize:
    plan = choice.plan
    estimate = sample.scaled_to(plan.tasks, most_rounds(plan), suite)
    usage = sum(estimate.usage.values(), Usage())
    return RunSize(
        name=choice.name,
        flags=choice.flags,
        tasks=estimate.tasks,
        trials=estimate.trials,
        may_stop_early=plan.stop_on_fail or plan.precision is not None,
        is_subset=choice.is_subset,
        margin=_widest_margin(plan),
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cost=estimate.cost,
        cost_without_cache=estimate.cost_without_cache,
    )


def _widest_margin(plan: Plan) -> float | None:
    if plan.stop_on_fail:  # pass@1 then counts only each task's first trial.
        return widest_margin(len(plan.tasks), 1)
    margin = widest_margin(len(plan.tasks), most_rounds(plan))
    if plan.precision is None:
        return margin
    # A consistent agent stops in an earlier round, with any margin up to the one that was asked for.
    return None if plan.precision.against else max(margin, plan.precision.points / 100)
