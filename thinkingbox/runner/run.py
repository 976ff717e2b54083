"""A run from its options to its end: plan or resume, check the endpoints, build, drive, and say how to go on."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path

from thinkingbox.base.async_bridge import blocking
from thinkingbox.base.errors import InputError
from thinkingbox.base.extras import require_extra
from thinkingbox.base.parsing.text_files import load_env_file
from thinkingbox.base.records.conventions import DEPARTURE
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import NO_STEPS, Task
from thinkingbox.base.records.usage import Role, total_cost
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore, require_free
from thinkingbox.base.terminal.output import counted, dollars, note
from thinkingbox.base.terminal.progress import ProgressDisplay, metered
from thinkingbox.base.terminal.streams import guarded_streams
from thinkingbox.episode.backends.isolated.modes import prepared
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import greet
from thinkingbox.runner.execute.backlog import Backlog
from thinkingbox.runner.execute.driver import OUT_OF_BUDGET, drive
from thinkingbox.runner.execute.responder_watch import ResponderWatch
from thinkingbox.runner.experiment.build_plan import plan_of
from thinkingbox.runner.experiment.experiment_file import Design
from thinkingbox.runner.options import LOCAL, NAMING_AN_AGENT, AgentOption, Options
from thinkingbox.runner.plan.build_plan import add_tasks, default_plan, require_user_tools, revised
from thinkingbox.runner.plan.provenance import claim
from thinkingbox.runner.plan.resume import resumed
from thinkingbox.runner.preflight.dry_run import DryRun, prove
from thinkingbox.runner.preflight.opening_checks import probe_within_budget
from thinkingbox.runner.preflight.prompt_sizes import Rehearsal, survey
from thinkingbox.runner.replay.rejudge import has_unjudged, is_waiting, judge_the_rest, judge_the_waiting
from thinkingbox.suites.loading import load_task, load_tasks, reopen

NO_AGENT_GIVEN = """\
No model was named, so this runs `careless`: a scripted baseline that follows each task's answer, with seeded slips.
To evaluate a model, add -m openai/NAME, -m anthropic/NAME, or -m openai-compatible/NAME --base-url URL."""
_QUICK_TO_BUILD = 10
"""Tasks. With more, the first trial is too far off to be the first check of a key."""
_WORTH_CHECKING = 200
"""Trials. With so many, a missing tool parser or a small window is looked for first, however few the tasks are."""

HowToResume = Callable[[Path, bool], str]
"""Takes the run's folder, and whether its budget must be raised."""


@guarded_streams()
def conduct(agent: AgentOption, options: Options, how_to_resume: HowToResume, design: Design | None = None) -> Path:
    """Return the run's folder. Progress goes to stderr. With a `design`, it is an experiment."""
    _load_keys(agent, options, design)
    designed = plan_of(design, options) if design else None
    if "resume" in options:
        if Path(options.get("output", options["resume"])).resolve() != Path(options["resume"]).resolve():
            raise InputError("A run is resumed in its own folder, so give --resume without --output.")
        # A reader makes the checks, so that a refusal leaves the run untouched.
        with RunStore.open(Path(options["resume"]), thorough=False) as store:
            stored, plan = store.plan, resumed(store, agent, options, designed)
        _check_the_ground(plan, agent, options)
        with RunStore.open(store.folder, write=True) as store:
            if store.plan != stored:
                raise InputError(f"Another process has just changed the run {store.folder}. Try again.")
            if plan.judge and not store.plan.judge:  # A judge cannot be changed, so a wrong one must not be stored.
                _check(store, plan, ["judge"], plan.tasks[0])
            with _replanned(store, plan):
                note(f"Resuming {_described(plan)}, in {store.folder}")
                _work(store, agent, options, how_to_resume)
        return store.folder
    plan = designed or revised(default_plan(), agent, options)
    if "output" in options:
        require_free(Path(options["output"]))
    _check_the_ground(plan, agent, options)
    with _new_run(plan, Path(options["output"]) if "output" in options else None, how_to_resume) as store:
        if plan.by_default:
            note(NO_AGENT_GIVEN)
        note(f"Running {_described(plan)}, into {store.folder}")
        _work(store, agent, options, how_to_resume)
    return store.folder


@contextmanager
def _replanned(store: RunStore, plan: Plan) -> Iterator[None]:
    """Store a resumed run's plan. If bad input ends it before any trial, take back what the resuming changed."""
    earlier = {name: value for name, value in store.plan if value != getattr(plan, name)}
    if not store.plan.judge:  # A new one has been checked, and may have judged by then.
        earlier.pop("judge", None)
    store.set_plan(plan)
    try:
        yield
    except InputError:
        store.set_plan(store.plan.model_copy(update=earlier))
        raise


@contextmanager
def _new_run(plan: Plan, output: Path | None, how_to_resume: HowToResume) -> Iterator[RunStore]:
    """If bad input ends it before anything is spent, it is deleted, so that the corrected command can use the folder."""
    made_folder = output is None or not output.exists()
    folder = output or _make_folder(plan.agent.name)
    try:
        with RunStore.create(folder, claim(folder, plan)) as store:
            try:
                yield store
            except InputError as error:
                if any(usage.requests or usage.cost for usage in store.usage().values()):
                    go_on = f"To go on with the same settings: {how_to_resume(folder, False)}"
                    raise InputError(f"{error} The run is kept, with what it has spent. {go_on}") from None
                if next(store.trials(), None) is None:
                    store.discard()
                raise
    except InputError:
        if made_folder:
            with suppress(OSError):  # It is not empty.
                folder.rmdir()
        raise


@guarded_streams()
def dry_run(agent: AgentOption, options: Options, design: Design | None = None) -> DryRun:
    """Prove the set-up, and estimate the cost. Nothing is stored."""
    if "resume" in options:
        raise InputError("--dry-run is for a new run. `thinkingbox report` shows what a stored one has spent so far.")
    _load_keys(agent, options, design)
    plan = plan_of(design, options) if design else revised(default_plan(), agent, options)
    note(f"Checking {_described(plan)}")
    _check_the_ground(plan, agent, options)
    return prove(plan, options.get("workers", 1))


def _load_keys(agent: AgentOption, options: Options, design: Design | None) -> None:
    """A baseline needs none, so another project's `.env` cannot get in its way."""
    own_code = callable(agent) or ":" in str(agent)
    if design or own_code or options.keys() & {*NAMING_AN_AGENT, "user_model", "judge_model", "resume"}:
        load_env_file()


def _check_the_ground(plan: Plan, agent: AgentOption, options: Options) -> None:
    """A missing engine or scheduler must show before minutes go into building tasks."""
    if visitor := reopen(plan):
        visitor.require_fit(plan, remote=_is_remote(options.get("scheduler")))
    if plan.solo:
        require_user_tools(plan)
    for model in {
        arm.agent.model.model_dump_json(): arm.agent.model for arm in plan.by_arm if arm.agent.model
    }.values():
        blocking(greet(model, UsageMeter()))
    scheduler = options.get("scheduler")
    if scheduler is not None:
        if callable(agent):
            raise InputError(
                "A function cannot be sent to a cluster. Name it as module:function, which the workers import."
            )
        require_extra("cluster", "--scheduler", "distributed")
    if _is_remote(scheduler):
        from thinkingbox.runner.dask.scheduler import reach

        blocking(reach(str(scheduler)))
        return
    with prepared(plan, ()):
        pass


def _is_remote(scheduler: str | None) -> bool:
    return scheduler not in (None, LOCAL)


def _work(store: RunStore, agent: AgentOption, options: Options, how_to_resume: HowToResume) -> None:
    workers, scheduler, finished = options.get("workers", 1), options.get("scheduler"), 0
    warned: set[str] = set()
    responders = ResponderWatch(store)

    def on_trial(trial: PackedTrial, skipped: int) -> None:
        nonlocal finished
        finished += 1
        progress.advance(trial.outcome, skipped)
        for warning in set(trial.warnings) - warned:
            warned.add(warning)
            note(f"warning: {warning}")
        responders.hear(trial)

    try:
        _build(store, workers)
        for departure in store.plan.departures:
            note(f"{DEPARTURE} {departure}")
        if has_unjudged(store):
            note("Judging the stored rubrics that have no answer.")
            blocking(judge_the_rest(store))
        with (
            nullcontext() if _is_remote(scheduler) else prepared(store.plan, store.domains()),
            ProgressDisplay("Trials", len(Backlog(store)), ["pass", "fail", "error"]) as progress,
        ):
            function = agent if callable(agent) else None
            halted = blocking(drive(store, workers, on_trial, function, scheduler, on_flight=progress.show_flight))
        judge_the_waiting(store)
    except KeyboardInterrupt:
        note(f"Interrupted. Every finished trial is kept. To go on: {how_to_resume(store.folder, False)}")
        raise
    except InputError as error:
        if not finished:
            raise
        note(f"error: {error}\nEvery finished trial is kept. To go on: {how_to_resume(store.folder, False)}")
        return
    if Backlog(store) or is_waiting(store):
        if short := halted == OUT_OF_BUDGET:
            halted = f"{halted} {dollars(total_cost(store.usage().values()))} of {dollars(store.plan.budget)} is spent."
        note(f"{halted or 'Some trials ended in an error.'} To go on: {how_to_resume(store.folder, short)}")


def _build(store: RunStore, workers: int) -> None:
    plan, built = store.plan, {entry.id for entry in store.entries()}
    missing = [task_id for task_id in plan.tasks if task_id not in built]
    if missing:
        _check_models(store, missing)
    tasks = map(_with_answer, load_tasks(missing, plan.suite, plan.fresh, workers))
    add_tasks(store, metered("Building tasks", tasks, len(missing)))


def _with_answer(task: Task) -> Task:
    if not task.solution.steps:
        raise InputError(f"{task.id} {NO_STEPS}")
    return task


def _check_models(store: RunStore, missing: list[str]) -> None:
    plan = store.plan
    is_large = len(missing) > _QUICK_TO_BUILD or len(missing) * plan.trials >= _WORTH_CHECKING
    arms = {arm.agent.model_dump_json(): arm for arm in plan.by_arm if "agent" in arm.models}
    if arms and (is_large or plan.arms):
        sample = survey(plan, 1, thorough=False).sample if is_large else None
        for arm in arms.values():
            _check(store, arm, ["agent"], missing[0], sample)
    # Few tasks have rubrics, so a wrong judge might not show for hours.
    sides: list[Role] = [role for role in plan.models if role == "judge" or (role == "user" and is_large)]
    if sides:
        _check(store, plan, sides, missing[0])


def _check(store: RunStore, plan: Plan, roles: list[Role], task_id: str, sample: list[Rehearsal] | None = None) -> None:
    task = load_task(task_id, fresh=plan.fresh, suite=plan.suite)
    blocking(probe_within_budget(store, plan, roles, task, sample))


def _described(plan: Plan) -> str:
    where = f" at {plan.agent.base_url}" if plan.agent.base_url else ""
    return f"{plan.agent.label}{where} on {counted(len(plan.tasks), 'task')}, {counted(plan.trials, 'trial')} each"


def _make_folder(agent: str) -> Path:
    """Making the folder claims its name, so that two runs that start in the same second get one each."""
    name = re.sub(r"[^A-Za-z0-9.]+", "-", agent.rpartition("/")[2])[:40].strip("-.")
    stem = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}-{name}"
    folder, number = Path("runs", stem), 1
    while True:
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            if not folder.parent.is_dir():
                raise InputError("runs is not a folder. Name one for the run with -o.") from None
            number += 1
            folder = Path("runs", f"{stem}-{number}")
        except OSError as error:
            raise InputError(f"Cannot start a run in {folder}: {error.strerror}.") from error
        else:
            return folder
