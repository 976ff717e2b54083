"""The verb `serve`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from thinkingbox.cli.options import Fresh
from thinkingbox.errors import InputError
from thinkingbox.terminal.output import note, show

if TYPE_CHECKING:
    from thinkingbox.records.trial import Trial


def serve(
    task_id: Annotated[str, Argument(metavar="TASK", help="A task's id.", show_default=False)],
    http: Annotated[bool, Option("--http", help="Serve streamable HTTP, and not stdio.")] = False,
    host: Annotated[str | None, Option(help="The address to listen on, for HTTP.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, Option(min=0, max=65535, help="The port, for HTTP.", show_default="any")] = None,
    fresh: Fresh = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="Keep the attempt in this run, as `play` does.")
    ] = None,
) -> None:
    """Serve one attempt at a task to an MCP client, and print the verdict at its end.

    Over stdio, where stdout is the client's, the verdict goes to stderr.
    """
    import asyncio

    from thinkingbox.cli.task_text import verdict_lines
    from thinkingbox.running.hosting import host_over_http, host_over_stdio
    from thinkingbox.running.playing import run_for
    from thinkingbox.suite.catalog import load_task

    if host == "":
        raise InputError("--host is empty.")
    task, over_http = load_task(task_id, fresh=fresh), http or host is not None or port is not None
    if output:
        with run_for(output, task, None, fresh):  # Refuses a folder that cannot take it, before the work is done.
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
        asyncio.run(host_over_http(task, output, report, host or "127.0.0.1", port or 0, announce))
    else:
        note(f"Serving {task.id} over stdio. For a client that connects by URL, add --http.")
        host_over_stdio(task, output, report)
