"""The `thinkingbox` command: its verbs, and how errors become exit statuses."""

import io
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from thinkingbox.base.errors import InputError, ServerFault
from thinkingbox.base.terminal.output import BAD_INPUT, INTERRUPTED, note
from thinkingbox.base.terminal.streams import guarded
from thinkingbox.cli import comparing, content, dataset, evaluate, experiment, export, play, results, serve, validate

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command("eval")(evaluate.evaluate)
_VERBS: list[Callable[..., None]] = [
    *(results.report, results.view, export.export, results.regrade),
    *(comparing.compare, comparing.leaderboard, experiment.experiment),
    *(content.domains, content.tasks, content.show, validate.validate, content.new),
]
for verb in _VERBS:
    app.command()(verb)
app.command(context_settings={"ignore_unknown_options": True})(play.play)
app.command()(serve.serve)
app.command()(serve.space)
app.add_typer(dataset.app, name="dataset")


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Measure how reliably an agent does stateful business tasks, by the state it leaves in the database."""
    if version:
        from importlib.metadata import version as version_of

        print(f"thinkingbox {version_of('thinkingbox')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def run(arguments: Sequence[str]) -> int:
    try:
        return app(list(arguments), prog_name="thinkingbox", standalone_mode=False) or 0
    except (InputError, ServerFault, typer.TyperException) as error:
        message = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        note(f"error: {' '.join(message.split())}")
        return BAD_INPUT
    except OSError as error:  # A full disk, say.
        note(f"error: {error}")
        return BAD_INPUT
    except typer.Abort:
        return INTERRUPTED


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    sys.stderr = guarded(sys.stderr)  # For good, so that the traceback of a crash is guarded too.
    sys.exit(run(sys.argv[1:]))
