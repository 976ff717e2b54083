"""The entry to the runner: parses the options into a `Plan` and an `Execution`, then starts or resumes the run."""

from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.text_files import load_env_file
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.store.run_files import require_no_run
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import format_count, print_note
from thinkingbox.base.terminal.streams import guarded_streams
from thinkingbox.runner.execution_options import Execution, ResumeHint
from thinkingbox.runner.experiment.design_to_plan import plan_from_design
from thinkingbox.runner.experiment.experiment_file import Design
from thinkingbox.runner.options import AGENT_OPTIONS, AgentOption, Options
from thinkingbox.runner.plan.build_plan import apply_options, default_plan
from thinkingbox.runner.plan.git_state import with_git_state
from thinkingbox.runner.plan.precision_options import with_precision
from thinkingbox.runner.plan.resume import plan_to_resume
from thinkingbox.runner.plan.size_choices import size_choices
from thinkingbox.runner.preflight.dry_run import DryRun, check_and_estimate
from thinkingbox.runner.preflight.environment import check_environment
from thinkingbox.runner.preflight.opening_checks import check_roles
from thinkingbox.runner.preflight.precision_checks import prepare_precision, preview_precision
from thinkingbox.runner.run_folder import new_run, replacing_plan
from thinkingbox.runner.stages import run_stages
from thinkingbox.suites.loading import suite_of, with_all_file_errors

NO_AGENT_GIVEN = """\
No model was named, so this runs `careless`: a scripted baseline that follows the reference solutions, with seeded mistakes.
To evaluate a model, add -m openai/NAME, -m anthropic/NAME, or -m openai-compatible/NAME --base-url URL."""


@guarded_streams()
def start_or_resume(
    agent: AgentOption, options: Options, resume_hint: ResumeHint, design: Design | None = None
) -> Path:
    """Start or resume a run, and return its folder. With a `design`, the run is an experiment."""
    _load_keys(agent, options, design)
    execution = _parse_execution(agent, options)
    if "resume" not in options:
        return _start(with_git_state(_parse_plan(agent, options, design)), execution, resume_hint)
    folder = Path(options["resume"])
    from_design = plan_from_design(design, options) if design else None
    if execution.output and execution.output.resolve() != folder.resolve():
        raise InputError("A run is resumed in its own folder, so give --resume without --output.")
    # The store is opened only for reading, so that a refusal leaves the run untouched.
    with RunStore.open(folder, thorough=False) as store:
        stored = store.plan
        plan = plan_to_resume(store, agent, options, from_design)
    return _resume(store.folder, stored, plan, execution, resume_hint)


@guarded_streams()
def dry_run(agent: AgentOption, options: Options, design: Design | None = None) -> DryRun:
    """Check the set-up and estimate the cost, without running a trial or storing anything."""
    if "resume" in options:
        raise InputError("--dry-run is for a new run. `thinkingbox report` shows what a stored one has spent so far.")
    _load_keys(agent, options, design)
    plan = _parse_plan(agent, options, design)
    execution = _parse_execution(agent, options)
    print_note(f"Checking {_describe(plan)}")
    suite = suite_of(plan)
    check_environment(plan, suite, execution)
    preview_precision(plan)
    with with_all_file_errors(suite, plan.tasks):
        return check_and_estimate(plan, size_choices(plan, options, suite), suite, execution.workers)


def _load_keys(agent: AgentOption, options: Options, design: Design | None) -> None:
    """Load `.env` if the run may need a key. A baseline needs none, so another project's file cannot get in its way."""
    is_function = callable(agent) or ":" in str(agent)
    if design or is_function or options.keys() & {*AGENT_OPTIONS, "user_model", "judge_model", "resume"}:
        load_env_file()


def _parse_plan(agent: AgentOption, options: Options, design: Design | None) -> Plan:
    plan = plan_from_design(design, options) if design else apply_options(default_plan(), agent, options)
    return with_precision(plan, options)


def _parse_execution(agent: AgentOption, options: Options) -> Execution:
    return Execution(
        workers=options.get("workers", 1),
        scheduler=options.get("scheduler"),
        output=Path(options["output"]) if "output" in options else None,
        function=agent if callable(agent) else None,
    )


def _start(plan: Plan, execution: Execution, resume_hint: ResumeHint) -> Path:
    if execution.output:
        require_no_run(execution.output)
    check_environment(plan, suite_of(plan), execution)
    with new_run(plan, execution.output, resume_hint) as store:
        if plan.by_default:
            print_note(NO_AGENT_GIVEN)
        print_note(f"Running {_describe(plan)}, into {store.folder}")
        prepare_precision(store, execution.workers)
        run_stages(store, execution, resume_hint)
    return store.folder


def _resume(folder: Path, stored: Plan, plan: Plan, execution: Execution, resume_hint: ResumeHint) -> Path:
    suite = suite_of(plan)
    check_environment(plan, suite, execution)
    with RunStore.open(folder, write=True) as store:
        if store.plan != stored:
            raise InputError(f"Another process has just changed the run {store.folder}. Try again.")
        if plan.judge and not stored.judge:  # A judge cannot be changed, so a wrong one must not be stored.
            check_roles(store, plan, ["judge"], suite.load_task(plan.tasks[0], plan.fresh))
        with replacing_plan(store, plan):
            print_note(f"Resuming {_describe(plan)}, in {store.folder}")
            prepare_precision(store, execution.workers)
            run_stages(store, execution, resume_hint)
    return store.folder


def _describe(plan: Plan) -> str:
    where = f" at {plan.agent.base_url}" if plan.agent.base_url else ""
    size = f"{format_count(plan.trials, 'trial')} each"
    if plan.precision:
        size = f"in rounds, up to {size}"
    return f"{plan.agent.label}{where} on {format_count(len(plan.tasks), 'task')}, {size}"
