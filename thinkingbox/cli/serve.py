"""The verb `serve`."""

import json
import math
import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from thinkingbox.base.errors import InputError, flag_of
from thinkingbox.base.extras import require_extra
from thinkingbox.base.terminal.output import note, show
from thinkingbox.cli.options import Fresh, SuiteOfTask, UserHeaders, UserSettings, flag, read_settings

if TYPE_CHECKING:
    from thinkingbox.base.records.trial import Trial


_OPENENV_PORT, _CONCURRENCY, _IDLE_TIMEOUT = 8000, 512, 3600
_QUIET = {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1", "FASTMCP_CHECK_FOR_UPDATES": "off"}
"""OpenEnv imports libraries that would otherwise call home."""


def serve(
    task_id: Annotated[str | None, Argument(metavar="TASK", help="A task's id.", show_default=False)] = None,
    http: Annotated[bool, Option("--http", help="Serve streamable HTTP, and not stdio.")] = False,
    host: Annotated[str | None, flag("The address to listen on.", default="127.0.0.1")] = None,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, help="The port; 0 for any.", show_default=f"any; {_OPENENV_PORT} for OpenEnv"),
    ] = None,
    suite: SuiteOfTask = "core",
    fresh: Fresh = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="Keep the attempt in this run, as `play` does.")
    ] = None,
    openenv: Annotated[
        bool, flag("Serve every task as an OpenEnv environment. The flags below need it.", "--openenv")
    ] = False,
    reward: Annotated[
        Literal["binary", "graded"] | None, flag("Graded pays for part of a task.", default="binary")
    ] = None,
    train_seed: Annotated[
        int | None, flag("Picks the policy figures and the tasks of the split train.", default=0, least=0)
    ] = None,
    max_steps: Annotated[int | None, flag("Tool calls allowed in an episode.", default=200, least=1)] = None,
    user_model: Annotated[str | None, flag("A model to play the user, in place of the script.")] = None,
    user_base_url: Annotated[str | None, flag("Its endpoint.", metavar="URL")] = None,
    user_headers: UserHeaders = None,
    user_settings: UserSettings = None,
    persona: Annotated[str | None, flag("Its manner, as for eval.")] = None,
    concurrency: Annotated[
        int | None, flag("Clients at once.", "-c", "--concurrency", default=_CONCURRENCY, least=1)
    ] = None,
    idle_timeout: Annotated[
        float | None, flag("Seconds until an idle episode is dropped; 0 for never.", default=_IDLE_TIMEOUT, least=0)
    ] = None,
) -> None:
    """Serve one attempt at a task to an MCP client, and print the verdict at its end; or serve OpenEnv.

    Over stdio, where stdout is the client's, the verdict goes to stderr.
    """
    settings = {
        "reward": reward,
        "train_seed": train_seed,
        "max_steps": max_steps,
        "user_model": user_model,
        "user_base_url": user_base_url,
        "user_headers": user_headers,
        "user_settings": read_settings(user_settings, "--user-setting"),
        "persona": persona,
    }
    if openenv:
        if task_id is not None or http or output:
            raise InputError("--openenv takes no TASK, --http or --output. Its clients pick their tasks with reset.")
        idle = _IDLE_TIMEOUT if idle_timeout is None else idle_timeout if 0 < idle_timeout < math.inf else None
        _serve_openenv(settings | {"suite": suite, "fresh": fresh}, host, port, concurrency or _CONCURRENCY, idle)
        return
    for name, value in (settings | {"concurrency": concurrency, "idle_timeout": idle_timeout}).items():
        if value is not None:
            raise InputError(f"{flag_of(name)} needs --openenv.")
    if task_id is None:
        raise InputError("Name a TASK to serve over MCP, or add --openenv.")
    _serve_task(task_id, suite, http, host, port, fresh, output)


def space(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.", show_default=False)],
) -> None:
    """Stage the folder that `openenv push` uploads as a Hugging Face Space, and that lets `AutoEnv` find us."""
    from thinkingbox.integrations.openenv.space import stage

    stage(folder)
    place = shlex.quote(str(folder.absolute()))
    show(f"Staged {folder}.", f"To publish it: openenv push {place}", f"For AutoEnv: pip install --no-deps {place}")


def _serve_openenv(
    settings: dict[str, Any], host: str | None, port: int | None, concurrency: int, idle: float | None
) -> None:
    require_extra("openenv", "--openenv", "openenv")
    from thinkingbox.base.listening import LOOPBACK, listen
    from thinkingbox.integrations.rl.episode_factory import EpisodeFactory

    os.environ.update(_QUIET | dict(os.environ))
    host, arena = LOOPBACK if host is None else host, EpisodeFactory(settings)
    with listen(host, _OPENENV_PORT if port is None else port) as listener:
        from thinkingbox.integrations.openenv import server

        server.serve(arena, listener, host, concurrency, idle, lambda url: note(f"Serving OpenEnv at {url}"))


def _serve_task(
    task_id: str, suite: str, http: bool, host: str | None, port: int | None, fresh: str | None, output: Path | None
) -> None:
    import asyncio

    from thinkingbox.base.listening import LOOPBACK
    from thinkingbox.base.records.task import NO_STEPS
    from thinkingbox.reports.text.verdicts import verdict_lines
    from thinkingbox.runner.interactive.play import player_plan, run_for
    from thinkingbox.runner.interactive.serve import host_over_http, host_over_stdio
    from thinkingbox.suites.loading import load_task, open_suite

    task, over_http = load_task(task_id, fresh=fresh, suite=suite), http or host is not None or port is not None
    if not task.solution.steps:
        raise InputError(f"{task.id} {NO_STEPS}")
    player_plan(open_suite(suite), None, fresh)
    if output:
        with run_for(
            output, task, suite, None, fresh
        ):  # Refuses a folder that cannot take it, before the work is done.
            pass

    def announce(url: str) -> None:
        config = json.dumps({"mcpServers": {"thinkingbox": {"type": "http", "url": url}}})
        note(f"Serving {task.id} at {url}\nFor a client's settings: {config}")
        note("The client gets the instructions from the server. Ctrl-C ends the attempt and grades it.")

    def report(trial: "Trial | None") -> None:
        lines = list(verdict_lines(trial, task)) if trial else ["The client did nothing, so there is no verdict."]
        saved = [f"\nSaved as trial {trial.trial} of {task.id} in {output}."] if trial and output else []
        (show if over_http else note)("\n".join([*lines, *saved]))

    if over_http:
        asyncio.run(host_over_http(task, output, report, LOOPBACK if host is None else host, port or 0, announce))
    else:
        note(f"Serving {task.id} over stdio. For a client that connects by URL, add --http.")
        host_over_stdio(task, output, report)
