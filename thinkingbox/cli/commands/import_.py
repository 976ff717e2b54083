"""`thinkingbox import`. The module's name has an underscore, since `import` is a keyword."""

import shlex
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal.output import format_count, print_json, print_note, print_result
from thinkingbox.cli.options import AsJson, Confine, option, parse_settings

if TYPE_CHECKING:
    from thinkingbox.suites.folder.importing.import_files import Imported

_FILES_HELP = (
    "Recordings in JSON or JSONL, or folders of them. With none, the agent fills in the tasks that have no steps."
)
_AGENT_HELP = "Run your agent once on each draft, and take its calls as the steps. Name it as file.py:function."
_RENAME_HELP = (
    "Use the suite's NEW for the recorded tool, argument or TOOL.ARGUMENT. With no NEW, leave it out. May be repeated."
)
_SET_HELP = "Give this argument to each recorded call of the tool. May be repeated."


def import_(
    suite: Annotated[Path, option("The folder of the suite that gets the drafts.", metavar="FOLDER")],
    files: Annotated[list[Path] | None, Argument(metavar="[FILE...]", help=_FILES_HELP)] = None,
    agent: Annotated[str | None, option(_AGENT_HELP)] = None,
    agent_command: Annotated[str | None, option("The same, for an agent that is a command.", metavar="CMD")] = None,
    rename: Annotated[list[str] | None, option(_RENAME_HELP, metavar="OLD=NEW")] = None,
    constants: Annotated[list[str] | None, option(_SET_HELP, "--set", metavar="TOOL.ARGUMENT=VALUE")] = None,
    now: Annotated[str | None, option("The time of the recordings that give none.", metavar="TIME")] = None,
    limit: Annotated[int, option("Write at most N new drafts.", "-n", "--limit", metavar="N", minimum=1)] = 50,
    dry_run: Annotated[bool, option("Say what would be left to do, and write nothing.", "--dry-run")] = False,
    as_json: AsJson = False,
    confine: Confine = None,
) -> None:
    """Turn recorded conversations into draft task files.

    It reads OpenAI's and Anthropic's messages, and OpenTelemetry's GenAI spans. It tries each draft's calls on the
    suite's server, and says what is left to fill in. No file that you have edited is replaced.

    Examples:
      thinkingbox import chats.jsonl --suite shop
      thinkingbox import chats.jsonl --suite shop --agent agent.py:agent
      thinkingbox import traces.json --suite shop --rename refund=issue_refund
    """
    from thinkingbox.runner.interactive.rehearsal import open_rehearsal
    from thinkingbox.runner.options import read_options
    from thinkingbox.suites.folder.importing.import_files import Importer, ImportOptions
    from thinkingbox.suites.folder.importing.tool_mapping import Adjustments

    adjustments = Adjustments(dict(map(_split_rename, rename or [])), parse_settings(constants, "--set") or {})
    importer = Importer(suite.expanduser(), ImportOptions(adjustments, now, dry_run))
    errors = ErrorCollector()
    with ExitStack() as stack:
        rehearse = None
        if agent is not None or agent_command is not None:
            options = read_options({"agent_command": agent_command, "confine": confine})
            rehearse = stack.enter_context(open_rehearsal(importer.suite, agent, options))
        conversations = importer.conversations_in(files, errors) if files else []
        if files:
            results = _shown(importer.import_each(conversations, rehearse, limit, errors), as_json)
        elif rehearse:
            results = _shown(importer.fill_each(rehearse, limit, errors), as_json)
        else:
            raise InputError("Name the recordings to import, or give --agent to fill in the tasks that have no steps.")
    written = format_count(sum(each.status != "kept" for each in results), "draft")
    if as_json:
        print_json([{"file": str(r.file), "source": r.source, "status": r.status, "to_do": r.to_do} for r in results])
    elif dry_run:
        print_result(f"This would write {written}.")
    elif any(each.status != "kept" for each in results):
        if not errors:  # The conversations that failed may need other tools.
            for line in importer.advice_on_tools():
                print_result(line)
        print_result(
            f"Wrote {written}. The agent may have been wrong, so read each one, and delete its line `draft: true` if "
            "its steps are the right answer.",
            f"Then: thinkingbox validate --suite {shlex.quote(str(suite))}",
        )
    if sum(each.status == "new" for each in results) == limit and len(results) < len(conversations):
        print_note(
            f"This stopped at {limit} of {len(conversations):,} conversations. Run it again for more, or raise -n."
        )
    importer.report_columns_to_ignore(results, errors)
    errors.raise_any()


def _shown(results: Iterable["Imported"], as_json: bool) -> list["Imported"]:
    """Print each result as it comes, unless they are all to be printed as JSON."""
    shown = []
    for each in results:
        shown.append(each)
        heading = {
            "new": f"{each.file}, from {each.source}",
            "replaced": f"{each.file}, from {each.source}, in place of an unedited draft",
            "kept": f"{each.file} is there already, and stays as it is.",
        }[each.status]
        if not as_json:
            print_result(heading, *(f"  - {' '.join(note.split())}" for note in each.to_do))
    return shown


def _split_rename(text: str) -> tuple[str, str]:
    old, sign, new = text.partition("=")
    if not (old.strip() and sign):
        raise InputError(f"--rename takes OLD=NEW, and is given {text!r}.")
    return old.strip(), new.strip()
