"""Finds the function behind a task's check, and calls it."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from thinkingbox.base import plugins
from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.importing import describe_error_in
from thinkingbox.base.records.serialization import sanitize_json
from thinkingbox.base.records.task import Check, Task
from thinkingbox.base.records.trial import Finding
from thinkingbox.grading.evidence import Evidence

_WHAT_TO_RETURN = "Return a text that says what is wrong, or None if nothing is."


@dataclass(frozen=True)
class OwnCheck:
    """A check from a suite's own Python file."""

    function: Callable[..., object]
    code: str
    """The digest of its code."""
    folder: Path


def run_check(check: Check, evidence: Evidence) -> list[Finding]:
    if check.code:
        return _run_own_check(check, evidence)
    return list(plugins.load("check", check.name)(evidence, **check.parameters))


def state_findings(evidence: Evidence) -> list[Finding]:
    """Compare the rows alone."""
    return run_check(Check(name="state"), evidence)


def _run_own_check(check: Check, evidence: Evidence) -> list[Finding]:
    """A fault in the check stops the run. As a harness error it would be retried, and might hide a failing trial."""
    own = _find_own_check(check, evidence.task)
    subject = f"The check {check.name}, on the task {evidence.task.id},"
    try:
        result = own.function(evidence, **deepcopy(check.parameters))
        items = list(result) if isinstance(result, list | tuple | Iterator) else [result]
    except (Exception, SystemExit) as error:
        hint = f" {_WHAT_TO_RETURN}" if isinstance(error, AssertionError) else ""
        cause = describe_error_in(error, own.folder).rstrip(".: ")
        raise AuthoringError(f"{cause}. {subject} raised this.{hint}") from error
    findings = []
    for item in items:
        if isinstance(item, Finding):
            findings.append(item)
        elif not isinstance(item, str | None):
            raise AuthoringError(f"{_place_of(own)}{subject} returned {item!r:.100}. {_WHAT_TO_RETURN}")
        elif item and evidence.finished:  # A text does not tell wrong that is done from work that is still to do.
            findings.append(Finding(kind="conduct", message=sanitize_json(item)))
    return findings


def _find_own_check(check: Check, task: Task) -> OwnCheck:
    """Ask the task's open suite. A stored task holds only a name and a digest, so it cannot choose what code runs."""
    own: OwnCheck | None = task.host.find_check(check.name) if task.host else None
    if own is None:
        raise AuthoringError(f"{task.id} needs the check {check.name}, which is not in its suite's `check_file`.")
    if own.code != check.code:
        raise AuthoringError(f"{_place_of(own)}The check {check.name} has been edited since {task.id} was built.")
    return own


def _place_of(own: OwnCheck) -> str:
    code = getattr(own.function, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
