"""Gives steps to the task files that have a brief and none yet."""

from collections.abc import Iterator
from pathlib import Path

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.importing.agent_run import Rehearse, run_agent
from thinkingbox.suites.folder.importing.drafting import NOTHING_CHANGES
from thinkingbox.suites.folder.importing.repeated_writes import repeated_write_notes
from thinkingbox.suites.folder.task_files.listing import find_task_files
from thinkingbox.suites.folder.task_files.reading import read_task, read_task_fields
from thinkingbox.suites.folder.task_files.recording import add_keys, require_recordable
from thinkingbox.suites.folder.toolsets.interface import Toolset


def files_without_steps(folder: Path, errors: ErrorCollector) -> Iterator[Path]:
    for file in find_task_files(folder, lambda _: False, errors).values():
        parts = None
        with errors:
            parts = read_task_fields(file)
        if parts and not any(key in parts and parts[key].items() for key in ("steps", "alternatives")):
            yield file


def fill_in_steps(file: Path, toolset: Toolset, rehearse: Rehearse, *, dry_run: bool) -> list[str]:
    """Add the agent's steps to the file, which becomes a draft. Return what is left to do."""
    if draft := read_task_fields(file).get("draft"):
        raise draft.error("Delete this line first. It comes back with the steps.")
    task = read_task(file, toolset, BuildCache())
    require_recordable(file, task)
    try:
        run = run_agent(task, toolset, rehearse, file)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if not dry_run:
        add_keys(file, {"draft": True, "steps": run.steps})
    last_words = [f"Your agent's last message was: {text}" for text in run.conversation.said_by("agent")[-1:]]
    return [*run.to_do, *repeated_write_notes(run.writes), *([] if run.writes else [NOTHING_CHANGES, *last_words])]
