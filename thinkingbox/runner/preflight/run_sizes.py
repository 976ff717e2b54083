"""Estimates the cost and the margin of error of a few sizes of run, so that a dry run can offer a choice."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan, Precision
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.usage import Usage
from thinkingbox.domain.generation.manifest import whole_suite
from thinkingbox.reports.analysis.margins import widest_margin
from thinkingbox.reports.analysis.precision import most_rounds
from thinkingbox.runner.options import Options
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.runner.plan.precision_options import DEFAULT_POINTS
from thinkingbox.runner.preflight.cost_estimate import PricedSample
from thinkingbox.runner.preflight.prompt_sizes import listed_lengths
from thinkingbox.suites.installed.catalog import CORE, TRAIN
from thinkingbox.suites.installed.suite import is_installed
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import open_suite

SizeName = Literal["given", "one_trial", "precision", "mini", "full"]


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


@dataclass(frozen=True)
class _Size:
    name: SizeName
    selection: list[str]
    """The arguments that select the tasks."""
    plan: Plan


def estimate_sizes(
    plan: Plan, options: Options, suite: Suite, given: PricedSample, price: Callable[[Plan], PricedSample]
) -> list[RunSize]:
    """Return the sizes that apply, starting with the plan's own. `price` prices a sample of another plan's tasks."""
    whole = _whole_selection(plan, options, suite)

    @cache
    def sample_of_whole() -> PricedSample:
        if whole is None or not plan.models or set(whole.plan.tasks) == set(plan.tasks):
            return given
        # A suite that lists no lengths may have to start a server for a task, or have errors in unselected files.
        return price(whole.plan) if listed_lengths(whole.plan.tasks, suite) else given

    sizes: dict[object, RunSize] = {}
    for size in _sizes(_Size("given", _selection_flags(options), plan), whole):
        ids = size.plan.tasks
        sample = given if set(ids) == set(plan.tasks) else sample_of_whole()
        estimate = sample.scaled_to(ids, most_rounds(size.plan), suite)
        usage = sum(estimate.usage.values(), Usage())
        described = RunSize(
            name=size.name,
            flags=[*size.selection, *_trial_flags(size.plan, options)],
            tasks=estimate.tasks,
            trials=estimate.trials,
            may_stop_early=size.plan.stop_on_fail or size.plan.precision is not None,
            is_subset=whole is None or len(ids) < len(whole.plan.tasks),
            margin=_widest_margin(size.plan),
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cost=estimate.cost,
            cost_without_cache=estimate.cost_without_cache,
        )
        sizes.setdefault((frozenset(ids), described.trials, described.may_stop_early, described.margin), described)
    return list(sizes.values())


def _sizes(given: _Size, whole: _Size | None) -> Iterator[_Size]:
    """Yield the sizes on offer. One may repeat an earlier one."""
    yield given
    yield _Size("one_trial", given.selection, _with_trials(given.plan, 1))
    for size in filter(None, [given, whole]):  # Too few tasks cannot be sure to reach the precision.
        precise = _with_trials(size.plan, default_plan().trials, Precision(points=DEFAULT_POINTS))
        if most_rounds(precise) < precise.trials:
            yield _Size("precision", size.selection, precise)
            break
    if whole:
        mini = f"{whole_suite(whole.plan.suite)}-mini"
        if is_installed(mini):
            ids = open_suite(mini).select((), (), (), None, 0)
            yield _Size("mini", ["--suite", mini], whole.plan.model_copy(update={"tasks": ids}))
        yield whole


def _whole_selection(plan: Plan, options: Options, suite: Suite) -> _Size | None:
    """Return the full run of the suite that has the plan's tasks, if there is one."""
    if plan.suite == TRAIN:
        return None
    name = str(options.get("suite", plan.suite))
    if is_installed(plan.suite):
        name = whole_suite(plan.suite)
        suite = open_suite(name)
    try:
        ids = suite.select((), (), (), None, plan.seed)
        suite.check_fresh(ids, plan.fresh)
    except InputError:  # That run would be refused, as when only some of the tasks have twins.
        return None
    if not set(plan.tasks) <= set(ids):
        return None
    full = _with_trials(plan, default_plan().trials).model_copy(update={"tasks": ids})
    return _Size("full", _suite_flags(name), full)


def _with_trials(plan: Plan, trials: int, precision: Precision | None = None) -> Plan:
    return plan.model_copy(update={"trials": trials, "precision": precision, "stop_on_fail": False})


def _widest_margin(plan: Plan) -> float | None:
    if plan.stop_on_fail:  # pass@1 then counts only each task's first trial.
        return widest_margin(len(plan.tasks), 1)
    margin = widest_margin(len(plan.tasks), most_rounds(plan))
    if plan.precision is None:
        return margin
    # A consistent agent stops in an earlier round, with any margin up to the one that was asked for.
    return None if plan.precision.against else max(margin, plan.precision.points / 100)


def _suite_flags(name: str) -> list[str]:
    return [] if name == CORE else ["--suite", name]


def _selection_flags(options: Options) -> list[str]:
    flags = [*options.get("tasks", ()), *_suite_flags(str(options.get("suite", CORE)))]
    for domain in options.get("domains", ()):
        flags += ["--domain", domain]
    for level in options.get("levels", ()):
        flags += ["--level", str(level)]
    if "limit" in options:
        flags += ["-n", str(options["limit"])]
    return flags


def _trial_flags(plan: Plan, options: Options) -> list[str]:
    flags = []
    if plan.precision is None or plan.trials != default_plan().trials:
        flags += ["-k", str(plan.trials)]
    if plan.stop_on_fail:
        flags.append("--stop-on-fail")
    if plan.precision:
        flags += ["--precision", f"{plan.precision.points:g}"]
    if plan.precision and plan.precision.against:
        flags += ["--against", str(options["against"])]
    return flags
