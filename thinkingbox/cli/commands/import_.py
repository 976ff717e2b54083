"""`thinkingbox import`. The module's name has an underscore, since `import` is a keyword."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal.output import format_count, print_json, print_note, print_result
from thinkingbox.cli.options import AsJson, option

_RENAME_HELP = "Use the suite's tool or argument NEW for the recorded OLD. With no NEW, leave it out. May be repeated."


def import_(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Recordings in JSON or JSONL, or folders of them.")],
    suite: Annotated[Path, option("The folder of the suite that gets the drafts.", metavar="FOLDER")],
    rename: Annotated[list[str] | None, option(_RENAME_HELP, metavar="OLD=NEW")] = None,
    now: Annotated[str | None, option("The time of the recordings that give none.", metavar="TIME")] = None,
    limit: Annotated[int, option("Write at most N drafts.", "-n", "--limit", metavar="N", minimum=1)] = 50,
    dry_run: Annotated[bool, option("Say what would be left to do, and write nothing.", "--dry-run")] = False,
    as_json: AsJson = False,
) -> None:
    """Turn recorded conversations into draft task files.

    It reads OpenAI's and Anthropic's messages, and OpenTelemetry's GenAI spans. It tries each draft's calls on the
    suite's server, and says what is left to fill in. No file is overwritten.

    Examples:
      thinkingbox import chats.jsonl --suite shop
      thinkingbox import traces.json --suite shop --rename refund=issue_refund
    """
    from thinkingbox.suites.folder.importing.import_files import Importer, ImportOptions

    importer = Importer(suite.expanduser(), ImportOptions(dict(map(_split_rename, rename or [])), now, dry_run))
    errors = ErrorCollector()
    conversations = importer.conversations_in(files, errors)
    results = []
    for each in importer.import_each(conversations, limit, errors):
        results.append(each)
        if not as_json:
            heading = f"{each.file}, from {each.source}" if each.is_new else f"{each.file} is there already."
            print_result(heading, *(f"  - {' '.join(note.split())}" for note in each.to_do))
    written = [each for each in results if each.is_new]
    if as_json:
        print_json([{"file": str(r.file), "source": r.source, "new": r.is_new, "to_do": r.to_do} for r in results])
    elif dry_run:
        print_result(f"This would write {format_count(len(written), 'draft')}.")
    elif written:
        print_result(
            f"Wrote {format_count(len(written), 'draft')}. A recorded agent may have been wrong, so read each one, and "
            "delete its line `draft: true` if its steps are the right answer.",
            f"Then: thinkingbox validate --suite {shlex.quote(str(suite))}",
        )
    if len(written) == limit and len(results) < len(conversations):
        print_note(
            f"This stopped at {limit} of {len(conversations):,} conversations. Run it again for more, or raise -n."
        )
    errors.raise_any()


def _split_rename(text: str) -> tuple[str, str]:
    old, sign, new = text.partition("=")
    if not (old.strip() and sign):
        raise InputError(f"--rename takes OLD=NEW, and is given {text!r}.")
    return old.strip(), new.strip()
