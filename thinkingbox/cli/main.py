"""The `thinkingbox` program: its list of commands, and how errors become exit statuses."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any

import typer

from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.terminal.output import EXIT_BAD_INPUT, EXIT_INTERRUPTED, print_note
from thinkingbox.base.terminal.streams import guarded
from thinkingbox.cli.commands import dataset
from thinkingbox.cli.commands.ci import ci
from thinkingbox.cli.commands.compare import compare
from thinkingbox.cli.commands.demos import demos
from thinkingbox.cli.commands.domains import domains
from thinkingbox.cli.commands.eval import evaluate
from thinkingbox.cli.commands.experiment import experiment
from thinkingbox.cli.commands.export import export
from thinkingbox.cli.commands.import_ import import_
from thinkingbox.cli.commands.leaderboard import leaderboard
from thinkingbox.cli.commands.new import new
from thinkingbox.cli.commands.play import PlayCommand, play
from thinkingbox.cli.commands.regrade import regrade
from thinkingbox.cli.commands.report import report
from thinkingbox.cli.commands.restore import restore
from thinkingbox.cli.commands.serve import serve
from thinkingbox.cli.commands.show import show
from thinkingbox.cli.commands.space import space
from thinkingbox.cli.commands.tasks import tasks
from thinkingbox.cli.commands.validate import validate
from thinkingbox.cli.commands.view import view
from thinkingbox.cli.help_text import PlainCommand, PlainGroup

_SHARING = "Serve and share tasks"
_COMMANDS_BY_HEADING: dict[str, dict[str, Callable[..., None]]] = {
    "Run an agent": {"eval": evaluate, "experiment": experiment, "play": play, "ci": ci},
    "Read results": {
        "report": report,
        "view": view,
        "compare": compare,
        "leaderboard": leaderboard,
        "export": export,
        "regrade": regrade,
    },
    "Explore and write tasks": {
        "domains": domains,
        "tasks": tasks,
        "show": show,
        "new": new,
        "import": import_,
        "validate": validate,
        "restore": restore,
    },
    _SHARING: {"serve": serve, "demos": demos, "space": space},
}

app = typer.Typer(
    cls=PlainGroup,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for heading, commands in _COMMANDS_BY_HEADING.items():
    for name, command in commands.items():
        kind = PlayCommand if command is play else PlainCommand
        app.command(name, cls=kind, rich_help_panel=heading)(command)
app.add_typer(dataset.app, name="dataset", rich_help_panel=_SHARING)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Measure how reliably an agent does business tasks, by the state that it leaves in the database.

    Examples:
      thinkingbox eval -n 10 -k 5            # a scripted baseline; needs no key
      thinkingbox eval -n 10 -m openai/NAME  # a model
      thinkingbox view                       # browse the latest run
    """
    if version:
        from importlib.metadata import version as version_of

        print(f"thinkingbox {version_of('thinkingbox')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


@cache
def _parser() -> Any:
    """Build the parser once, since the resident process of `play` runs many commands."""
    return typer.main.get_command(app)


def run(arguments: Sequence[str], player: object = None) -> int:
    """Run one command in this process, and return its exit status. `play` acts through `player`, if it is given one."""
    try:
        return _parser()(list(arguments), prog_name="thinkingbox", standalone_mode=False, obj=player) or 0
    except InputError as error:
        print_note(f"error: {error.for_terminal()}")
        return EXIT_BAD_INPUT
    except (ServerError, typer.TyperException) as error:
        message = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        print_note(f"error: {' '.join(message.split())}")
        return EXIT_BAD_INPUT
    except OSError as error:  # For example, a full disk.
        print_note(f"error: {error}")
        return EXIT_BAD_INPUT
    except typer.Abort:
        return EXIT_INTERRUPTED


def main() -> None:
    sys.stderr = guarded(sys.stderr)  # It is never restored, so the traceback of a crash is guarded too.
    sys.exit(run(sys.argv[1:]))
