"""The sizes of run that a dry run offers, each with the flags that give it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan, Precision
from thinkingbox.domain.generation.manifest import whole_suite
from thinkingbox.reports.analysis.precision import most_rounds
from thinkingbox.runner.options import Options
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.runner.plan.precision_options import DEFAULT_POINTS
from thinkingbox.suites.installed.catalog import CORE, TRAIN
from thinkingbox.suites.installed.suite import is_installed
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import open_suite

SizeName = Literal["given", "one_trial", "precision", "mini", "full"]


@dataclass(frozen=True)
class SizeChoice:
    name: SizeName
    flags: list[str]
    plan: Plan
    """The given plan with this size's tasks and trials."""
    is_subset: bool


@dataclass(frozen=True)
class _Size:
    name: SizeName
    selection: list[str]
    """The arguments that select the tasks."""
    plan: Plan


def size_choices(plan: Plan, options: Options, suite: Suite) -> list[SizeChoice]:
    """Return the sizes that apply, starting with the plan's own. An experiment has none."""
    if plan.arms:
        return []
    whole = _whole_selection(plan, options, suite)
    choices: dict[object, SizeChoice] = {}
    for size in _sizes(_Size("given", _selection_flags(options), plan), whole):
        trial_flags = _trial_flags(size.plan, options)
        is_subset = whole is None or len(size.plan.tasks) < len(whole.plan.tasks)
        choice = SizeChoice(size.name, [*size.selection, *trial_flags], size.plan, is_subset)
        choices.setdefault((frozenset(size.plan.tasks), *trial_flags), choice)
    return list(choices.values())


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


def _suite_flags(name: str) -> list[str]:
    return [] if name == CORE else ["--suite", name]


def _selection_flags(options: Options) -> list[str]:
    flags = [*options.get("tasks", ()), *_suite_flags(str(options.get("suite", CORE)))]
    for domain in options.get("domains", ()):
        flags += ["--domain", domain]
    levels = options.get("levels", ())
    for level in [levels] if isinstance(levels, int) else levels:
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
