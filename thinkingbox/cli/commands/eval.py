"""`thinkingbox eval`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from thinkingbox.cli import options as shared
from thinkingbox.cli.judge_options import JudgeBaseUrl, JudgeHeaders, JudgeModel, JudgeSettings
from thinkingbox.cli.options import (
    SEED_HELP,
    SUITE_HELP,
    execution_option,
    limit_option,
    option,
    parse_settings,
    task_option,
    user_option,
)

_agent_option = partial(option, heading="Agent")
_request_option = partial(option, heading="The model's requests")
_NOT_RUN_OPTIONS = ("agent", "dry_run", "fail_under", "junit", "as_json")


def evaluate(
    tasks: shared.TaskPatterns = None,
    suite: Annotated[str | None, task_option(SUITE_HELP, default="core")] = None,
    domains: shared.Domains = None,
    levels: shared.Levels = None,
    limit: shared.Limit = None,
    trials: Annotated[
        int | None, task_option("Run each task K times.", "-k", "--trials", metavar="K", default=20, minimum=1)
    ] = None,
    precision: Annotated[
        float | None,
        task_option(
            "Run in rounds, and stop once pass@1 on these tasks is known to ±P points. K is then the most trials.",
            metavar="P",
        ),
    ] = None,
    against: Annotated[
        Path | None,
        task_option(
            "Run in rounds, and stop once this agent is clearly better or worse than RUN's, or within P points (3) of it.",
            metavar="RUN",
        ),
    ] = None,
    fresh: shared.Fresh = None,
    seed: Annotated[int | None, task_option(SEED_HELP, default=0)] = None,
    hints: Annotated[bool | None, task_option(shared.HINTS_HELP, "--hints")] = None,
    model: Annotated[str | None, _agent_option("A model, as provider/name.", "-m", "--model")] = None,
    agent: Annotated[
        str | None,
        _agent_option(
            "A Python function, as module:function or file.py:function. Or a scripted baseline: reference, careless or idle."
        ),
    ] = None,
    agent_command: Annotated[
        str | None, _agent_option("A shell command, started once for each trial.", metavar="CMD")
    ] = None,
    agent_image: Annotated[
        str | None,
        _agent_option("An untrusted agent, as a Docker image. -m names the model it may reach.", metavar="IMAGE"),
    ] = None,
    say_stdout: Annotated[
        bool | None,
        _agent_option("Take a program's stdout as its last message, even if it used message_user.", "--say-stdout"),
    ] = None,
    system_prompt: Annotated[
        Path | None, _agent_option("Add this file's text to each task's instructions.", metavar="FILE")
    ] = None,
    base_url: Annotated[
        str | None, _request_option("The model's endpoint, if not the provider's usual one.", metavar="URL")
    ] = None,
    headers: Annotated[
        list[str] | None,
        _request_option(
            "An extra header, as 'Name: $VARIABLE' in single quotes. Only the variable's name is stored. May be repeated.",
            "--header",
            metavar="HEADER",
        ),
    ] = None,
    temperature: Annotated[
        float | None, _request_option("The sampling temperature. Sent only if given.", metavar="T", minimum=0)
    ] = None,
    reasoning_effort: Annotated[
        str | None, _request_option("For example low, medium or high. Sent only if given.", metavar="LEVEL")
    ] = None,
    max_tokens: Annotated[
        int | None, _request_option("The most tokens the model may write in a turn.", metavar="N", minimum=1)
    ] = None,
    settings: Annotated[
        list[str] | None,
        _request_option("Any other field of the request. May be repeated.", "-M", "--setting", metavar="KEY=VALUE"),
    ] = None,
    as_served: Annotated[
        bool | None,
        _request_option(
            "Let a small context window or a missing tool parser fail trials, instead of stopping the run.",
            "--as-served",
        ),
    ] = None,
    max_retries: Annotated[
        int | None, _request_option("Retry a failed request up to N times.", metavar="N", default=5, minimum=0)
    ] = None,
    user_model: shared.UserModel = None,
    user_base_url: shared.UserBaseUrl = None,
    user_headers: shared.UserHeaders = None,
    user_settings: shared.UserSettings = None,
    persona: shared.Persona = None,
    solo: Annotated[
        bool | None, user_option("In the suite dual, give the agent the user's tools too.", "--solo")
    ] = None,
    judge_model: JudgeModel = None,
    judge_base_url: JudgeBaseUrl = None,
    judge_headers: JudgeHeaders = None,
    judge_settings: JudgeSettings = None,
    max_steps: Annotated[
        int | None,
        limit_option(
            "The most tool calls and messages in a trial.", metavar="N", default=shared.DEFAULT_STEPS, minimum=1
        ),
    ] = None,
    timeout: Annotated[
        float | None,
        limit_option(
            "A trial's time limit, not counting retries. 0 is none.",
            metavar="SECONDS",
            default="1800, and more for a live task",
            minimum=0,
        ),
    ] = None,
    max_trial_cost: Annotated[
        float | None, limit_option("Fail a trial once its agent has spent this many dollars.", metavar="USD", minimum=0)
    ] = None,
    budget: shared.Budget = None,
    prices: Annotated[
        list[str] | None,
        limit_option(
            "Dollars per million tokens: input, output, cache reads and cache writes. ROLE is agent, user or judge.",
            "--price",
            metavar="[ROLE=]IN,OUT[,READ[,WRITE]]",
        ),
    ] = None,
    stop_on_fail: Annotated[bool | None, limit_option("Skip a task's later trials once one has failed.")] = None,
    dry_run: shared.DryRunFlag = False,
    resume: Annotated[
        Path | None,
        execution_option("Continue this run. A run started on this machine needs no other flag.", metavar="RUN"),
    ] = None,
    concurrency: shared.Concurrency = None,
    workers: shared.Workers = None,
    isolation: shared.IsolationMode = None,
    confine: shared.Confine = None,
    scheduler: shared.Scheduler = None,
    name: Annotated[
        str | None, shared.output_option("What reports and the viewer call this run.", metavar="TEXT")
    ] = None,
    output: shared.RunOutput = None,
    fail_under: shared.FailUnder = None,
    junit: shared.Junit = None,
    as_json: shared.AsJson = False,
) -> None:
    """Run an agent on the tasks, and report how reliable it is.

    With no agent named, this runs the scripted baseline careless, which needs no key.

    Examples:
      thinkingbox eval -n 10 -k 5                # 10 tasks, 5 trials each
      thinkingbox eval -m openai/NAME --dry-run  # check a model, estimate cost
      thinkingbox eval -m openai/NAME --precision 3
      thinkingbox eval --agent mine.py:agent --fail-under 80%
      thinkingbox eval --resume runs/mine
    """
    flags = {flag: value for flag, value in locals().items() if flag not in _NOT_RUN_OPTIONS}

    from thinkingbox.base.parsing.text_files import read_text
    from thinkingbox.base.processes import available_cores
    from thinkingbox.base.store.run_store import read_run_plan
    from thinkingbox.cli.launch import launch
    from thinkingbox.cli.report_output import ReportOptions
    from thinkingbox.reports.analysis.gates import parse_threshold, require_named_agent
    from thinkingbox.runner.options import AGENT_OPTIONS, read_options
    from thinkingbox.runner.plan.build_plan import default_plan
    from thinkingbox.runner.plan.precision_options import may_stop_early
    from thinkingbox.runner.plan.resume import require_this_release

    if resume:
        require_this_release(resume)
    parsed = {
        "tasks": tasks or None,
        "domains": domains or None,
        "levels": levels or None,
        "workers": workers or available_cores(),
        "settings": parse_settings(settings, "-M"),
        "user_settings": parse_settings(user_settings, "--user-setting"),
        "judge_settings": parse_settings(judge_settings, "--judge-setting"),
        "prices": dict(map(_parse_price, prices)) if prices else None,
        "system_prompt": read_text(system_prompt) if system_prompt else None,
    }
    options = read_options(flags | parsed)
    thresholds = [parse_threshold(text) for text in fail_under or ()]
    for threshold in thresholds:
        plan = read_run_plan(resume) if resume else default_plan()
        threshold.require_all_trials(may_stop_early(plan, options))
        threshold.require_trials(options.get("trials", plan.trials))
        if agent is None and not options.keys() & AGENT_OPTIONS:
            require_named_agent(plan, "--fail-under")
    launch(agent, options, ReportOptions(as_json=as_json, junit=junit, thresholds=thresholds), dry_run=dry_run)


def _parse_price(text: str) -> tuple[str, str]:
    role, _, price = text.rpartition("=")
    return role or "agent", price
