"""`thinkingbox serve`."""

import json
import math
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from thinkingbox.base.errors import InputError, flag_for_option
from thinkingbox.base.extras import require_extra
from thinkingbox.base.terminal.output import print_note, print_result
from thinkingbox.cli import options as shared
from thinkingbox.cli.options import option, parse_settings

if TYPE_CHECKING:
    from thinkingbox.base.records.trial import Trial

_mcp_option = partial(option, heading="One task over MCP")
_openenv_option = partial(option, heading="OpenEnv")
_OPENENV_PORT = 8000
_CONCURRENCY = 512
_IDLE_TIMEOUT = 3600
_NO_TELEMETRY = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}
"""Settings for the libraries that OpenEnv imports, which would otherwise contact their makers."""


def serve(
    task_id: Annotated[str | None, Argument(metavar="TASK", help="The id of the task to serve over MCP.")] = None,
    suite: shared.SuiteOfTask = "core",
    fresh: shared.Fresh = None,
    host: Annotated[str | None, option("The address to listen on.", heading="Address", default="127.0.0.1")] = None,
    port: Annotated[
        int | None,
        Option(
            min=0,
            max=65535,
            help="The port. 0 is any free one.",
            show_default=f"0, or {_OPENENV_PORT} for OpenEnv",
            rich_help_panel="Address",
        ),
    ] = None,
    http: Annotated[bool, _mcp_option("Serve streamable HTTP instead of stdio.", "--http")] = False,
    output: Annotated[
        Path | None, _mcp_option("Save the trial in this run, as `play` does.", "-o", "--output", metavar="RUN")
    ] = None,
    hints: Annotated[bool, _mcp_option(shared.HINTS_HELP, "--hints")] = False,
    openenv: Annotated[
        bool,
        _openenv_option("Serve every task as an OpenEnv environment. All options below need this one.", "--openenv"),
    ] = False,
    reward: Annotated[
        Literal["binary", "graded"] | None,
        _openenv_option("binary, or graded for partial credit.", metavar="KIND", default="binary"),
    ] = None,
    train_seed: Annotated[
        int | None,
        _openenv_option(
            "The seed that picks the train split's tasks and policy parameters.", metavar="SEED", default=0, minimum=0
        ),
    ] = None,
    max_steps: Annotated[
        int | None,
        _openenv_option("The most tool calls in an episode.", metavar="N", default=shared.DEFAULT_STEPS, minimum=1),
    ] = None,
    concurrency: Annotated[
        int | None,
        _openenv_option(
            "The most clients at once.", "-c", "--concurrency", metavar="N", default=_CONCURRENCY, minimum=1
        ),
    ] = None,
    idle_timeout: Annotated[
        float | None,
        _openenv_option(
            "Drop an episode that is idle for this long. 0 is never.",
            metavar="SECONDS",
            default=_IDLE_TIMEOUT,
            minimum=0,
        ),
    ] = None,
    user_model: shared.UserModel = None,
    user_base_url: shared.UserBaseUrl = None,
    user_headers: shared.UserHeaders = None,
    user_settings: shared.UserSettings = None,
    persona: shared.Persona = None,
) -> None:
    """Serve one task over MCP, or all tasks over OpenEnv.

    With a TASK, an MCP client gets one trial, and the verdict is printed at its end. Over stdio the verdict goes to
    stderr, because stdout belongs to the client.

    Examples:
      thinkingbox serve retail-001 --http
      thinkingbox serve --openenv --reward graded
      thinkingbox serve --openenv --suite my-suite
    """
    settings = {
        "reward": reward,
        "train_seed": train_seed,
        "max_steps": max_steps,
        "user_model": user_model,
        "user_base_url": user_base_url,
        "user_headers": user_headers,
        "user_settings": parse_settings(user_settings, "--user-setting"),
        "persona": persona,
    }
    if openenv:
        if task_id is not None or http or output:
            raise InputError("--openenv takes no TASK, --http or --output. Its clients pick their tasks with reset.")
        if hints:
            raise InputError("--openenv takes no --hints. They are for one TASK over MCP, and for `eval` and `play`.")
        seconds = _IDLE_TIMEOUT if idle_timeout is None else idle_timeout
        idle = seconds if 0 < seconds < math.inf else None
        _serve_openenv(settings | {"suite": suite, "fresh": fresh}, host, port, concurrency or _CONCURRENCY, idle)
        return
    for name, value in (settings | {"concurrency": concurrency, "idle_timeout": idle_timeout}).items():
        if value is not None:
            raise InputError(f"{flag_for_option(name)} needs --openenv.")
    if task_id is None:
        raise InputError("Name a TASK to serve over MCP, or add --openenv.")
    _serve_task(task_id, suite, http, host, port, fresh, hints, output)


def _serve_openenv(
    settings: dict[str, Any], host: str | None, port: int | None, concurrency: int, idle: float | None
) -> None:
    require_extra("openenv", "--openenv", "openenv")
    from thinkingbox.base.listening import LOOPBACK, listen
    from thinkingbox.integrations.rl.episode_factory import EpisodeFactory

    os.environ.update(_NO_TELEMETRY | dict(os.environ))
    host = LOOPBACK if host is None else host
    factory = EpisodeFactory(settings)
    with listen(host, _OPENENV_PORT if port is None else port) as listener:
        from thinkingbox.integrations.openenv import server

        server.serve(factory, listener, host, concurrency, idle, lambda url: print_note(f"Serving OpenEnv at {url}"))


def _serve_task(
    task_id: str,
    suite: str,
    http: bool,
    host: str | None,
    port: int | None,
    fresh: str | None,
    hints: bool,
    output: Path | None,
) -> None:
    import asyncio

    from thinkingbox.base.listening import LOOPBACK
    from thinkingbox.base.records.task import NO_STEPS
    from thinkingbox.reports.text.verdicts import verdict_lines
    from thinkingbox.runner.interactive.play import open_player_run, player_plan
    from thinkingbox.runner.interactive.serve import serve_over_http, serve_over_stdio
    from thinkingbox.suites.loading import load_task

    task = load_task(task_id, fresh=fresh, suite=suite)
    over_http = http or host is not None or port is not None
    if not task.solution.steps:
        raise InputError(f"{task.id} {NO_STEPS}")
    plan = player_plan(task, suite, None, fresh, hints)
    if output:
        # Opening the run now refuses a folder that cannot take the trial, before the client has done the work.
        with open_player_run(output, task, plan, None):
            pass

    def announce(url: str) -> None:
        config = json.dumps({"mcpServers": {"thinkingbox": {"type": "http", "url": url}}})
        print_note(f"Serving {task.id} at {url}\nFor a client's settings: {config}")
        print_note("The client gets the instructions from the server. Ctrl-C ends the attempt and grades it.")

    def report(trial: "Trial | None") -> None:
        lines = list(verdict_lines(trial, task)) if trial else ["The client did nothing, so there is no verdict."]
        if trial and output:
            lines.append(f"\nSaved as trial {trial.trial} of {task.id} in {output}.")
        write = print_result if over_http else print_note
        write("\n".join(lines))

    if over_http:
        asyncio.run(
            serve_over_http(task, plan, output, report, LOOPBACK if host is None else host, port or 0, announce)
        )
    else:
        print_note(f"Serving {task.id} over stdio. For a client that connects by URL, add --http.")
        serve_over_stdio(task, plan, output, report)
