"""`thinkingbox eval`."""

from pathlib import Path
from typing import Annotated

from thinkingbox.cli import options as shared
from thinkingbox.cli.options import EXECUTION, LIMITS, SEED_HELP, SUITE_HELP, TASKS, USER, option, parse_settings

_AGENT, _REQUESTS, _JUDGE = "Agent", "The model's requests", "Judge"
_NOT_RUN_OPTIONS = ("agent", "dry_run", "fail_under", "junit", "as_json")


def evaluate(
    tasks: shared.TaskPatterns = None,
    suite: Annotated[str | None, option(SUITE_HELP, heading=TASKS, default="core")] = None,
    domains: shared.Domains = None,
    limit: shared.Limit = None,
    trials: Annotated[
        int | None,
        option("Run each task K times.", "-k", "--trials", heading=TASKS, metavar="K", default=20, minimum=1),
    ] = None,
    fresh: shared.Fresh = None,
    seed: Annotated[int | None, option(SEED_HELP, heading=TASKS, default=0)] = None,
    model: Annotated[str | None, option("A model, as provider/name.", "-m", "--model", heading=_AGENT)] = None,
    agent: Annotated[
        str | None,
        option(
            "A Python function, as module:function or file.py:function. Or a scripted baseline: reference, careless or idle.",
            heading=_AGENT,
        ),
    ] = None,
    agent_command: Annotated[
        str | None, option("A shell command, started once for each trial.", heading=_AGENT, metavar="CMD")
    ] = None,
    agent_image: Annotated[
        str | None,
        option(
            "An untrusted agent, as a Docker image. -m names the model it may reach.", heading=_AGENT, metavar="IMAGE"
        ),
    ] = None,
    say_stdout: Annotated[
        bool | None,
        option(
            "Take a program's stdout as its last message, even if it used message_user.", "--say-stdout", heading=_AGENT
        ),
    ] = None,
    system_prompt: Annotated[
        Path | None, option("Add this file's text to each task's instructions.", heading=_AGENT, metavar="FILE")
    ] = None,
    base_url: Annotated[
        str | None, option("The model's endpoint, if not the provider's usual one.", heading=_REQUESTS, metavar="URL")
    ] = None,
    headers: Annotated[
        list[str] | None,
        option(
            "An extra header, as 'Name: $VARIABLE' in single quotes. Only the variable's name is stored. May be repeated.",
            "--header",
            heading=_REQUESTS,
            metavar="HEADER",
        ),
    ] = None,
    temperature: Annotated[
        float | None, option("The sampling temperature. Sent only if given.", heading=_REQUESTS, metavar="T", minimum=0)
    ] = None,
    reasoning_effort: Annotated[
        str | None, option("For example low, medium or high. Sent only if given.", heading=_REQUESTS, metavar="LEVEL")
    ] = None,
    max_tokens: Annotated[
        int | None, option("The most tokens the model may write in a turn.", heading=_REQUESTS, metavar="N", minimum=1)
    ] = None,
    settings: Annotated[
        list[str] | None,
        option(
            "Any other field of the request. May be repeated.",
            "-M",
            "--setting",
            heading=_REQUESTS,
            metavar="KEY=VALUE",
        ),
    ] = None,
    as_served: Annotated[
        bool | None,
        option(
            "Let a small context window or a missing tool parser fail trials, instead of stopping the run.",
            "--as-served",
            heading=_REQUESTS,
        ),
    ] = None,
    max_retries: Annotated[
        int | None,
        option("Retry a failed request up to N times.", heading=_REQUESTS, metavar="N", default=5, minimum=0),
    ] = None,
    user_model: shared.UserModel = None,
    user_base_url: shared.UserBaseUrl = None,
    user_headers: shared.UserHeaders = None,
    user_settings: shared.UserSettings = None,
    persona: shared.Persona = None,
    solo: Annotated[
        bool | None, option("In the suite dual, give the agent the user's tools too.", "--solo", heading=USER)
    ] = None,
    judge_model: Annotated[
        str | None,
        option(
            "A model to answer the rubrics. They affect the score only in ThinkingBox-Bench.",
            heading=_JUDGE,
            metavar="MODEL",
        ),
    ] = None,
    judge_base_url: Annotated[str | None, option("The judge's endpoint.", heading=_JUDGE, metavar="URL")] = None,
    judge_headers: Annotated[
        list[str] | None, option("Like --header, for the judge.", "--judge-header", heading=_JUDGE, metavar="HEADER")
    ] = None,
    judge_settings: Annotated[
        list[str] | None,
        option("Like --user-setting, for the judge.", "--judge-setting", heading=_JUDGE, metavar="KEY=VALUE"),
    ] = None,
    max_steps: Annotated[
        int | None,
        option("The most tool calls and messages in a trial.", heading=LIMITS, metavar="N", default=200, minimum=1),
    ] = None,
    timeout: Annotated[
        float | None,
        option(
            "A trial's time limit, not counting retries. 0 is none.",
            heading=LIMITS,
            metavar="SECONDS",
            default=1800,
            minimum=0,
        ),
    ] = None,
    max_trial_cost: Annotated[
        float | None,
        option("Fail a trial once its agent has spent this many dollars.", heading=LIMITS, metavar="USD", minimum=0),
    ] = None,
    budget: shared.Budget = None,
    prices: Annotated[
        list[str] | None,
        option(
            "Dollars per million tokens: input, output, cache reads and cache writes. ROLE is agent, user or judge.",
            "--price",
            heading=LIMITS,
            metavar="[ROLE=]IN,OUT[,READ[,WRITE]]",
        ),
    ] = None,
    stop_on_fail: Annotated[
        bool | None, option("Skip a task's later trials once one has failed.", heading=LIMITS)
    ] = None,
    dry_run: shared.DryRunFlag = False,
    resume: Annotated[
        Path | None,
        option(
            "Continue this run. A run started on this machine needs no other flag.", heading=EXECUTION, metavar="RUN"
        ),
    ] = None,
    concurrency: shared.Concurrency = None,
    workers: shared.Workers = None,
    isolation: shared.IsolationMode = None,
    confine: shared.Confine = None,
    scheduler: shared.Scheduler = None,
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
      thinkingbox eval --agent mine.py:agent --fail-under 80%
      thinkingbox eval --resume runs/mine
    """
    flags = {name: value for name, value in locals().items() if name not in _NOT_RUN_OPTIONS}

    from thinkingbox.base.parsing.text_files import read_text
    from thinkingbox.base.processes import cores
    from thinkingbox.base.store.run_store import plan_in
    from thinkingbox.cli.launch import launch
    from thinkingbox.cli.report_output import ReportOptions
    from thinkingbox.reports.analysis.gates import parse_threshold, require_named_agent
    from thinkingbox.runner.options import NAMING_AN_AGENT, read_options
    from thinkingbox.runner.plan.build_plan import default_plan
    from thinkingbox.runner.plan.resume import require_this_release

    if resume:
        require_this_release(resume)
    parsed = {
        "tasks": tasks or None,
        "domains": domains or None,
        "workers": workers or cores(),
        "settings": parse_settings(settings, "-M"),
        "user_settings": parse_settings(user_settings, "--user-setting"),
        "judge_settings": parse_settings(judge_settings, "--judge-setting"),
        "prices": dict(map(_parse_price, prices)) if prices else None,
        "system_prompt": read_text(system_prompt) if system_prompt else None,
    }
    options = read_options(flags | parsed)
    thresholds = [parse_threshold(text) for text in fail_under or ()]
    for threshold in thresholds:
        plan = plan_in(resume) if resume else default_plan()
        threshold.require_trials(options.get("trials", plan.trials))
        if agent is None and not options.keys() & NAMING_AN_AGENT:
            require_named_agent(plan, "--fail-under")
    launch(agent, options, ReportOptions(as_json=as_json, junit=junit, thresholds=thresholds), dry_run=dry_run)


def _parse_price(text: str) -> tuple[str, str]:
    role, _, price = text.rpartition("=")
    return role or "agent", price
