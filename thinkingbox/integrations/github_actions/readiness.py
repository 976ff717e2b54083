"""Finds what would make `eval` refuse a workflow's run. It starts no server, imports no agent and needs no key."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import InputError
from thinkingbox.grading.judging import no_judge_error
from thinkingbox.runner.options import read_options
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.runner.plan.participants import apply_participant_options
from thinkingbox.suites.folder.judged_tasks import file_needs_judge, read_suite_judging
from thinkingbox.suites.folder.suite import TASKS
from thinkingbox.suites.folder.task_files.drafts import held_back_if_draft
from thinkingbox.suites.folder.task_files.listing import find_task_files
from thinkingbox.suites.folder.task_files.reading import read_task_fields

_PARTICIPANT_OPTIONS = (
    *("model", "base_url", "temperature", "reasoning_effort", "max_tokens", "agent_command", "say_stdout"),
    *("user_model", "user_base_url", "persona", "judge_model", "judge_base_url"),
)


def require_runnable(manifest: Path, given: Mapping[str, Any], secrets: Sequence[str]) -> None:
    """Raise every cause that shows in the suite's files or in `given`, the parsed options of `eval`."""
    errors = ErrorCollector()
    with errors:
        _check_participants(given, secrets)
    with errors:
        _check_tasks(manifest, given, errors)
    errors.raise_any()


def _check_participants(given: Mapping[str, Any], secrets: Sequence[str]) -> None:
    if given["agent_image"]:  # Checking one takes Docker, and an image that CI may have yet to build.
        return
    agent = given["agent"]
    if agent and ":" in agent:
        source = agent.rpartition(":")[0]
        if source.endswith(".py") and not Path(source).is_file():
            raise InputError(f"The agent's file {source} is not there. Give its path from the repository's root.")
        agent = _stand_in
    options = {name: given[name] for name in _PARTICIPANT_OPTIONS}
    if given["agent_command"]:
        options["confine"] = False  # What this machine allows says nothing about CI's.
    with _as_if_set(secrets):
        apply_participant_options(default_plan(), agent, read_options(options))


def _stand_in(session: object) -> None:
    """Takes the place of the user's function, whose module may need keys even to be imported."""


@contextmanager
def _as_if_set(secrets: Sequence[str]) -> Iterator[None]:
    """Give a value to each variable that only CI has. The value must pass for a key and for an address."""
    unset = {name for name in secrets if name not in os.environ}
    os.environ.update(dict.fromkeys(unset, "https://secret.invalid/v1"))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]


def _check_tasks(manifest: Path, given: Mapping[str, Any], errors: ErrorCollector) -> None:
    judging = read_suite_judging(manifest)
    files = find_task_files(manifest.parent / TASKS, lambda _: False, errors)
    selects = any(given[name] for name in ("tasks", "domains", "levels", "limit"))
    for file in files.values():
        with errors, held_back_if_draft(None if selects else read_task_fields(file).get("draft")):
            pass
    if given["judge_model"]:
        return
    needing = [task_id for task_id, file in files.items() if file_needs_judge(file, judging)]
    if needing and (not selects or len(needing) == len(files)):
        raise no_judge_error(needing)
    if judging.needs_judge and not files:
        raise no_judge_error([f"Each task of {manifest.parent}"])
