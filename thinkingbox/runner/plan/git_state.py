"""Reads the git commit at which a run begins."""

import os
import subprocess
from pathlib import Path

from thinkingbox.base.records.plan import GitState, Plan

# Without these two options, `git status` may take the index's lock, and start the repository's file monitor.
_STATUS = "git --no-optional-locks -c core.fsmonitor=false status --porcelain=v2 --branch --untracked-files=no"
_MAX_SECONDS = 20
_CI_VARIABLES = {
    "GITHUB_SHA": ("GITHUB_HEAD_REF", "GITHUB_REF_NAME"),
    "CI_COMMIT_SHA": ("CI_COMMIT_REF_NAME",),
}
"""The variable in which GitHub or GitLab names a job's commit, and those in which it names that commit's branch."""


def with_git_state(plan: Plan) -> Plan:
    """Return the plan with the state of the working folder's repository, or else that of the suite's folder."""
    state = read_git_state(Path())
    if state is None and plan.has_folder_suite:
        state = read_git_state(Path(plan.suite))
    return plan.model_copy(update={"git": state})


def read_git_state(folder: Path) -> GitState | None:
    """Return None if git is not installed, the folder is in no repository, or the repository has no commit yet."""
    try:
        status = subprocess.run(
            _STATUS.split(), cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=_MAX_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return None
    headers = {}
    dirty = False
    for line in status.stdout.splitlines():
        if line.startswith(b"# "):
            name, _, value = line[2:].decode(errors="replace").partition(" ")
            headers[name] = value
        else:
            dirty = True
    commit, branch = headers.get("branch.oid"), headers.get("branch.head")
    if commit is None or commit == "(initial)":
        return None
    return GitState(commit=commit, branch=_branch_in_ci(commit) if branch == "(detached)" else branch, dirty=dirty)


def _branch_in_ci(commit: str) -> str | None:
    """CI checks out a bare commit. Its variables tell the branch, unless the job has checked out another commit."""
    for commit_variable, branch_variables in _CI_VARIABLES.items():
        if os.environ.get(commit_variable) == commit:
            return next(filter(None, map(os.environ.get, branch_variables)), None)
    return None
