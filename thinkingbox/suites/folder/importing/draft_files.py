"""Names a draft, and writes it with its conversation and its notes as comments."""

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.base.parsing.yaml_writing import yaml_text
from thinkingbox.base.records.serialization import digest
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Message, signature
from thinkingbox.suites.folder.importing.drafting import Draft
from thinkingbox.suites.folder.importing.verbs import words_of
from thinkingbox.suites.folder.task_files.reading import TASK_FILE_FORMAT

_WIDTH = 120
_LONGEST_MESSAGE = 600
_LONGEST_CALL = 200
_ANY_RECORDING = re.compile(r"(chat|conversation|export|log|message|recording|span|trace|transcript)s?", re.IGNORECASE)


def fingerprint(conversation: Conversation) -> str:
    """Return the end of a draft's name. It is the same in every import, so that none makes a second copy."""
    return digest(list(map(signature, conversation.items)))[:8]


def name_of(draft: Draft, ending: str, *, has_own_file: bool) -> str:
    """Return a task id that starts with the recording's name, if that says something, or else with the main tool.

    The user's words may be personal, and stay out.
    """
    stem = draft.conversation.place.file.stem
    is_telling = has_own_file and re.fullmatch(r"[A-Za-z_ -]+", stem) and not _ANY_RECORDING.fullmatch(stem)
    return f"{'-'.join(words_of(stem if is_telling else draft.main_tool))[:50] or 'chat'}-{ending}"


def text_of(draft: Draft) -> str:
    place = draft.conversation.place
    lines = [*_comment(f"Imported from {place.file.name}, line {place.line}:")]
    for item in draft.conversation.items:
        lines += _comment(_describe(item), indent=2)
    if draft.agents_run:
        lines += _comment("The steps are from one run of your agent:")
        for item in draft.agents_run.items[1:]:
            lines += _comment(_describe(item), indent=2)
    for note in draft.to_do:
        lines += _comment(f"TODO: {note}")
    lines += _comment("The agent may have been wrong. If the steps are the right answer, delete the next line.")
    lines += ["draft: true", f"format: {TASK_FILE_FORMAT}"]
    text = "\n".join([*lines, yaml_text(draft.content, compact=True)]).encode(errors="replace").decode()
    return f"{_seal_of(text)}\n{text}"


def is_unedited(file: Path) -> bool:
    """Whether a file is just as an import wrote it, so that replacing it loses nobody's work."""
    try:
        first_line, _, rest = read_text(file).replace("\r\n", "\n").partition("\n")
    except InputError:
        return False
    return first_line == _seal_of(rest)


def _seal_of(text: str) -> str:
    return f"# Until this file is edited, another import may replace it. Checksum: {digest(text)[:12]}"


def _describe(item: Message | Call) -> str:
    if isinstance(item, Message):
        return f"{item.role}: {_shortened(item.text, _LONGEST_MESSAGE)}"
    call = f"call: {item.tool} {_shortened(json.dumps(item.arguments, ensure_ascii=False), _LONGEST_CALL)}"
    return f"{call}, which failed and is left out" if item.failed else call


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}..."


def _comment(text: str, indent: int = 0) -> Iterator[str]:
    """Yield the lines of a comment. No character of the text can end it, or make a terminal do anything."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    start = "# " + " " * indent
    yield from textwrap.wrap(" ".join(printable.split()), _WIDTH, initial_indent=start, subsequent_indent=f"{start}  ")
