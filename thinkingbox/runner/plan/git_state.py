"""Reads the state of a git repository, such as the commit at which a run begins."""

import os
import subprocess
from pathlib import Path

from thinkingbox.base.records.plan import GitState, Plan

# Without these two options, `git status` may take the index's lock, and start the repository's file monitor.
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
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
    status = git_output(folder, "status", "--porcelain=v2", "--branch", "--untracked-files=no") or ""
    headers = {}
    dirty = False
    for line in status.splitlines():
        if line.startswith("# "):
            name, _, value = line[2:].partition(" ")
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


def default_branch(folder: Path) -> str:
    """Return the default branch of the remote `origin`. If git does not know it, guess from the local branches."""
    remote = git_output(folder, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    local = git_output(folder, "branch", "--list", "--format=%(refname:short)", "main", "master")
    return (remote or local or "main").removeprefix("origin/").splitlines()[0]


def git_output(folder: Path, *arguments: str) -> str | None:
    """Return what a git command prints, or None if it fails or git is not installed."""
    try:
        done = subprocess.run(
            [*_GIT, *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_MAX_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()
