"""Imports the conversations in some files into a suite's folder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.dates import read_moment
from thinkingbox.base.parsing.text_files import MAX_FILE_BYTES
from thinkingbox.suites.folder.draft_columns import report_columns_of_drafts
from thinkingbox.suites.folder.importing.agent_run import Rehearse
from thinkingbox.suites.folder.importing.bare_tasks import files_without_steps, fill_in_steps
from thinkingbox.suites.folder.importing.conversation import Conversation
from thinkingbox.suites.folder.importing.draft_files import fingerprint, is_unedited, name_of, text_of
from thinkingbox.suites.folder.importing.drafting import Drafter
from thinkingbox.suites.folder.importing.reading import read_conversations
from thinkingbox.suites.folder.importing.tool_mapping import Adjustments
from thinkingbox.suites.folder.importing.used_tools import advice_on_tools
from thinkingbox.suites.folder.suite import TASKS, FolderSuite
from thinkingbox.suites.folder.task_files.rubrics import Judging
from thinkingbox.suites.folder.toolsets.server import ServerToolset
from thinkingbox.suites.loading import manifest_in


@dataclass(frozen=True)
class Imported:
    source: str
    """The file and line of the conversation."""
    file: Path
    status: Literal["new", "replaced", "kept"]
    """The file of an earlier import is kept if it has been edited."""
    to_do: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ImportOptions:
    adjustments: Adjustments
    now: str | None
    """The time of the recordings that give none."""
    dry_run: bool


class Importer:
    def __init__(self, folder: Path, options: ImportOptions) -> None:
        self._folder, self._options = folder, options
        self.suite = FolderSuite(str(manifest_in(folder).resolve()))
        """The suite to run the user's agent on. It is opened for this import alone, and goes on past a late table."""
        self._toolset = toolset = self.suite.toolset
        toolset.judging = Judging()  # An import has no judge.
        if isinstance(toolset, ServerToolset):
            toolset.refuses_late_tables = False
        try:
            given = read_moment(options.now) if options.now else None
        except ValueError as error:
            raise InputError(f"--now: {error}") from None
        self._time = given.replace(tzinfo=given.tzinfo or toolset.clock.now.tzinfo) if given else None
        self._conversations_in: Counter[Path] = Counter()
        self._written: set[Path] = set()
        self._earlier = {file.stem.rpartition("-")[2]: file for file in (folder / TASKS).rglob("*-*.*")}

    def conversations_in(self, paths: Sequence[Path], errors: ErrorCollector) -> list[Conversation]:
        conversations = read_conversations(paths, errors)
        if not conversations and not errors:
            raise InputError(f"There is no conversation in {', '.join(map(str, paths))}.")
        self._options.adjustments.require_known_names(self._toolset.tools, conversations)
        self._conversations_in.update(each.place.file for each in conversations)
        return conversations

    def advice_on_tools(self) -> list[str]:
        return advice_on_tools(self._folder / TASKS, self._toolset.tools)

    def import_each(
        self, conversations: Sequence[Conversation], rehearse: Rehearse | None, limit: int, errors: ErrorCollector
    ) -> Iterator[Imported]:
        """Yield a result for each conversation, until `limit` drafts are new.

        With `rehearse`, the steps are the calls that the user's agent makes, and not the recorded ones.
        """
        drafter = Drafter(self._toolset, self._options.adjustments, rehearse)
        for imported in errors.each(partial(self._import, drafter), conversations):
            yield imported
            limit -= imported.status == "new"
            if not limit:
                return

    def fill_each(self, rehearse: Rehearse, limit: int, errors: ErrorCollector) -> Iterator[Imported]:
        """Yield a result for each task file that has no steps, after giving it those of the agent."""

        def fill(file: Path) -> Imported:
            to_do = fill_in_steps(file, self._toolset, rehearse, dry_run=self._options.dry_run)
            return Imported("a run of your agent", file, "new", to_do)

        files = list(files_without_steps(self._folder / TASKS, errors))
        if not files and not errors:
            raise InputError(
                f"No file in {self._folder / TASKS} lacks steps. Write one with a brief, or name recordings."
            )
        return errors.each(fill, files[:limit])

    def report_columns_to_ignore(self, results: Sequence[Imported], errors: ErrorCollector) -> None:
        """Report what the suite must ignore for these drafts. A dry run has no files, and knows only the late tables."""
        if isinstance(self._toolset, ServerToolset):
            files = [] if self._options.dry_run else [each.file for each in results if each.status != "kept"]
            report_columns_of_drafts(files, self._toolset, errors)

    def _import(self, drafter: Drafter, conversation: Conversation) -> Imported:
        source = str(conversation.place)
        try:
            ending = fingerprint(conversation)
            earlier = self._earlier.get(ending)
            if earlier and (earlier in self._written or not is_unedited(earlier)):
                return Imported(source, earlier, "kept")
            draft = drafter.draft(replace(conversation, time=conversation.time or self._time))
            data = text_of(draft).encode()
        except RecursionError:
            raise conversation.place.error("This conversation's data is nested too deeply.") from None
        if len(data) > MAX_FILE_BYTES:
            raise conversation.place.error(f"This conversation needs more than a task file's {MAX_FILE_BYTES:,} bytes.")
        if earlier and not is_unedited(earlier):  # Someone may have saved it while the agent ran.
            return Imported(source, earlier, "kept")
        folder = earlier.parent if earlier else self._folder / TASKS
        name = name_of(draft, ending, has_own_file=self._conversations_in[conversation.place.file] == 1)
        file = self._earlier[ending] = folder / f"{name}.yaml"
        self._written.add(file)
        if not self._options.dry_run:
            write_file(file, data, replace=file == earlier)
            if earlier and earlier != file:
                earlier.unlink()
        return Imported(source, file, "replaced" if earlier else "new", draft.to_do)
