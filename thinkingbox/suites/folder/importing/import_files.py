"""Imports the conversations in some files into a suite's folder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.parsing.dates import read_moment
from thinkingbox.base.parsing.text_files import MAX_FILE_BYTES
from thinkingbox.suites.folder.importing.conversation import Conversation
from thinkingbox.suites.folder.importing.draft_files import fingerprint, name_of, text_of
from thinkingbox.suites.folder.importing.drafting import Drafter
from thinkingbox.suites.folder.importing.reading import read_conversations
from thinkingbox.suites.folder.manifest import read_manifest
from thinkingbox.suites.folder.suite import TASKS
from thinkingbox.suites.folder.toolsets.interface import Toolset
from thinkingbox.suites.loading import MANIFESTS


@dataclass(frozen=True)
class Imported:
    source: str
    """The file and line of the conversation."""
    file: Path
    is_new: bool
    """False if an earlier import made the file, which is then left as it is."""
    to_do: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ImportOptions:
    renamed: Mapping[str, str]
    """The suite's name for each recorded tool or argument that has another."""
    now: str | None
    """The time of the recordings that give none."""
    dry_run: bool


class Importer:
    def __init__(self, folder: Path, options: ImportOptions) -> None:
        manifest = next((folder / name for name in MANIFESTS if (folder / name).is_file()), None)
        if manifest is None:
            raise InputError(f"{folder} has no {MANIFESTS[0]}. Make a suite first, with `thinkingbox new`.")
        self._folder, self._options = folder, options
        toolset = read_manifest(manifest.resolve())
        try:
            given = read_moment(options.now) if options.now else None
        except ValueError as error:
            raise InputError(f"--now: {error}") from None
        self._time = given.replace(tzinfo=given.tzinfo or toolset.clock.now.tzinfo) if given else None
        _require_known_names(options.renamed, toolset)
        self._drafter = Drafter(toolset, options.renamed)
        self._earlier = {file.stem.rpartition("-")[2]: file for file in (folder / TASKS).rglob("*-*.*")}

    def conversations_in(self, paths: Sequence[Path], errors: ErrorCollector) -> list[Conversation]:
        conversations = read_conversations(paths, errors)
        if not conversations and not errors:
            raise InputError(f"There is no conversation in {', '.join(map(str, paths))}.")
        return conversations

    def import_each(
        self, conversations: Sequence[Conversation], limit: int, errors: ErrorCollector
    ) -> Iterator[Imported]:
        """Yield a result for each conversation, until `limit` drafts are new."""
        for imported in errors.each(self._import, conversations):
            yield imported
            limit -= imported.is_new
            if not limit:
                return

    def _import(self, conversation: Conversation) -> Imported:
        source = str(conversation.place)
        try:
            ending = fingerprint(conversation)
            if ending in self._earlier:
                return Imported(source, self._earlier[ending], is_new=False)
            draft = self._drafter.draft(replace(conversation, time=conversation.time or self._time))
            data = text_of(draft).encode(errors="replace")
        except RecursionError:
            raise conversation.place.error("This conversation's data is nested too deeply.") from None
        if len(data) > MAX_FILE_BYTES:
            raise conversation.place.error(f"This conversation needs more than a task file's {MAX_FILE_BYTES:,} bytes.")
        file = self._earlier[ending] = self._folder / TASKS / f"{name_of(draft, ending)}.yaml"
        if not self._options.dry_run:
            write_file(file, data)
        return Imported(source, file, is_new=True, to_do=draft.to_do)


def _require_known_names(renamed: Mapping[str, str], toolset: Toolset) -> None:
    tools = toolset.tools
    known = {*tools, *(name for tool in tools.values() for name in tool.input_schema.get("properties", {}))}
    for name in set(renamed.values()) - known - {""}:
        raise InputError(f"--rename: {unknown_name_message('tool or argument', name, known)}")
