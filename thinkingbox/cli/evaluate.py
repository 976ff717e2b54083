"""The verb `eval`."""

from pathlib import Path
from typing import Annotated

from thinkingbox.cli.options import (
    SUITES,
    AsJson,
    Confine,
    Domains,
    FailUnder,
    Fresh,
    Isolated,
    Junit,
    Limit,
    Patterns,
    Scheduler,
    UserHeaders,
    UserSettings,
    Workers,
    flag,
    read_settings,
)

_NOT_OPTIONS = ("agent", "dry_run", "fail_under", "junit", "as_json")


def evaluate(
    tasks: Patterns = None,
    suite: Annotated[str | None, flag(SUITES, default="core")] = None,
    domains: Domains = None,
    limit: Limit = None,
    fresh: Fresh = None,
    seed: Annotated[int | None, flag("Picks the tasks of train, and the slips of careless.", default=0)] = None,
    trials: Annotated[int | None, flag("Trials of each task.", "-k", "--trials", default=20, least=1)] = None,
    model: Annotated[str | None, flag("A model, as provider/name.", "-m", "--model")] = None,
    base_url: Annotated[str | None, flag("The model's endpoint, if not the usual one.", metavar="URL")] = None,
    headers: Annotated[
        list[str] | None,
        flag(
            "An extra header, as 'Name: $VARIABLE' in single quotes. Only the variable's name is stored. May be repeated.",
            "--header",
            metavar="HEADER",
        ),
    ] = None,
    temperature: Annotated[float | None, flag("Sent only if given.", least=0)] = None,
    reasoning_effort: Annotated[str | None, flag("Such as low, medium or high. Sent only if given.")] = None,
    max_tokens: Annotated[int | None, flag("The most that the model may write in a turn.", least=1)] = None,
    settings: Annotated[
        list[str] | None,
        flag("Any other field of the request. May be repeated.", "-M", "--setting", metavar="KEY=VALUE"),
    ] = None,
    as_served: Annotated[
        bool | None,
        flag("Let a small context window or a missing tool parser fail trials, and not stop the run.", "--as-served"),
    ] = None,
    agent: Annotated[
        str | None, flag("module:function or file.py:function; or a scripted baseline: reference, careless or idle.")
    ] = None,
    agent_command: Annotated[str | None, flag("A shell command, started for each trial.", metavar="CMD")] = None,
    agent_image: Annotated[
        str | None,
        flag("An untrusted agent, as a Docker image. -m names the model that it may reach.", metavar="IMAGE"),
    ] = None,
    say_stdout: Annotated[
        bool | None,
        flag("Take a program's stdout as its last message, even if it has used message_user.", "--say-stdout"),
    ] = None,
    confine: Confine = None,
    system_prompt: Annotated[Path | None, flag("Instructions to add to each task's.", metavar="FILE")] = None,
    user_model: Annotated[str | None, flag("A model to play the user, in place of the script.")] = None,
    user_base_url: Annotated[str | None, flag("Its endpoint.", metavar="URL")] = None,
    user_headers: UserHeaders = None,
    user_settings: UserSettings = None,
    persona: Annotated[
        str | None, flag("Its manner: baseline, novice, impatient, cautious, sensitive or mixed.")
    ] = None,
    solo: Annotated[bool | None, flag("Give the agent the user's tools too, as in the suite dual.", "--solo")] = None,
    judge_model: Annotated[
        str | None, flag("A model to answer the rubrics. They decide outcomes only in ThinkingBox-Bench.")
    ] = None,
    judge_base_url: Annotated[str | None, flag("Its endpoint.", metavar="URL")] = None,
    judge_headers: Annotated[
        list[str] | None, flag("As --header, for the judge.", "--judge-header", metavar="HEADER")
    ] = None,
    judge_settings: Annotated[
        list[str] | None, flag("As --user-setting, for the judge.", "--judge-setting", metavar="KEY=VALUE")
    ] = None,
    max_steps: Annotated[int | None, flag("Tool calls and messages allowed in a trial.", default=200, least=1)] = None,
    timeout: Annotated[
        float | None, flag("Seconds allowed in a trial, retries aside; 0 for no limit.", default=1800, least=0)
    ] = None,
    max_trial_cost: Annotated[
        float | None, flag("A trial fails once its agent has spent this.", metavar="USD", least=0)
    ] = None,
    budget: Annotated[float | None, flag("Stop before the whole run has spent this.", metavar="USD", least=0)] = None,
    prices: Annotated[
        list[str] | None,
        flag(
            "Dollars for a million tokens: in, out, read from a cache, written to one. ROLE is agent, user or judge.",
            "--price",
            metavar="[ROLE=]IN,OUT[,READ[,WRITE]]",
        ),
    ] = None,
    stop_on_fail: Annotated[bool | None, flag("Skip a task's later trials once one has failed.")] = None,
    dry_run: Annotated[bool, flag("Prove the set-up and estimate the cost. Run no trial.", "--dry-run")] = False,
    concurrency: Annotated[
        int | None, flag("Trials in flight, over all workers.", "-c", "--concurrency", default=16, least=1)
    ] = None,
    workers: Workers = None,
    isolation: Isolated = None,
    scheduler: Scheduler = None,
    max_retries: Annotated[int | None, flag("Retries of a model request that fails.", default=5, least=0)] = None,
    output: Annotated[Path | None, flag("The run's folder.", "-o", "--output", default="a new one in runs/")] = None,
    resume: Annotated[
        Path | None, flag("Go on with this run. One that you started here needs no other flag.", metavar="RUN")
    ] = None,
    fail_under: FailUnder = None,
    junit: Junit = None,
    as_json: AsJson = False,
) -> None:
    """Run an agent on the tasks, and report how reliable it is."""
    flags = {name: value for name, value in locals().items() if name not in _NOT_OPTIONS}

    from thinkingbox.base.parsing.text_files import read_text
    from thinkingbox.base.processes import cores
    from thinkingbox.base.store.run_store import plan_in
    from thinkingbox.cli.launching import launch
    from thinkingbox.cli.outputs import Outputs
    from thinkingbox.reports.analysis.gates import parse_threshold, require_named_agent
    from thinkingbox.runner.options import NAMING_AN_AGENT, read_options
    from thinkingbox.runner.plan.build_plan import default_plan
    from thinkingbox.runner.plan.resume import require_this_release

    if resume:
        require_this_release(resume)
    read = {
        "tasks": tasks or None,
        "domains": domains or None,
        "workers": workers or cores(),
        "settings": read_settings(settings, "-M"),
        "user_settings": read_settings(user_settings, "--user-setting"),
        "judge_settings": read_settings(judge_settings, "--judge-setting"),
        "prices": {role or "agent": price for role, _, price in (text.rpartition("=") for text in prices)}
        if prices
        else None,
        "system_prompt": system_prompt and read_text(system_prompt),
    }
    options, bars = read_options(flags | read), [parse_threshold(text) for text in fail_under or ()]
    for bar in bars:
        plan = plan_in(resume) if resume else default_plan()
        bar.require_trials(options.get("trials", plan.trials))
        if agent is None and not options.keys() & NAMING_AN_AGENT:
            require_named_agent(plan, "--fail-under")
    launch(agent, options, Outputs(as_json=as_json, junit=junit, bars=bars), dry_run=dry_run)
