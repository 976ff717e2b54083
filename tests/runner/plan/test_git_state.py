"""A run's name and git commit."""

import shutil
from pathlib import Path

import pytest

from tests.support.repositories import commit_all, git
from thinkingbox import evaluate
from thinkingbox.base.records.plan import GitState
from thinkingbox.runner.plan.git_state import read_git_state

pytestmark = pytest.mark.heavy

EVAL = ("eval", "--domain", "kiosk", "-n", 1, "--workers", 1, "--agent", "reference")


@pytest.fixture
def commit():
    Path("prompt.txt").write_text("Be brief.")
    return commit_all()


def test_a_run_shows_its_name_and_commit(cli, commit):
    printed = cli(*EVAL, "-k", 1, "--name", " shorter\nprompt/2 ").out
    assert f"Name: shorter prompt/2. Commit: {commit[:7]} on main." in printed
    [folder] = Path("runs").glob("2*")
    assert folder.name.endswith("-shorter-prompt-2")
    summary = cli("report", folder, "--json").json
    assert summary["name"] == "shorter prompt/2"
    assert summary["git"] == {"commit": commit, "branch": "main", "dirty": False}


def test_evaluate_takes_a_name_and_records_the_commit(commit):
    summary = evaluate("reference", domains="kiosk", limit=1, trials=1, name="nightly")
    assert (summary.name, summary.git.commit) == ("nightly", commit)


def test_a_resumed_run_keeps_its_first_commit_and_can_be_renamed(cli, commit):
    cli(*EVAL, "-k", 1, "-o", "run", "--name", "first")
    assert commit_all() != commit
    summary = cli("eval", "--resume", "run", "-k", 2, "--json").json
    assert (summary["name"], summary["git"]["commit"]) == ("first", commit)
    assert cli("eval", "--resume", "run", "--name", "second", "--json").json["name"] == "second"


def test_a_leaderboard_holds_no_name_branch_or_commit(cli, commit):
    git("switch", "-c", "project-falcon")
    cli(*EVAL, "-k", 1, "-o", "run", "--name", "unreleased model")
    cli("leaderboard", "run", "-o", "board")
    published = "".join(file.read_text() for file in Path("board").iterdir())
    assert "reference" in published
    assert [secret for secret in ("falcon", "unreleased", commit[:7]) if secret in published] == []


@pytest.mark.parametrize(("name", "cause"), [("x" * 201, "limit of 200"), (f"sk-ant-api03-{'aB3x' * 20}", "a key")])
def test_a_bad_name_is_refused(cli, name, cause):
    assert cause in cli(*EVAL, "--name", name, status=2).err


def test_only_a_change_to_a_tracked_file_is_uncommitted(commit):
    Path("untracked.txt").touch()
    assert not read_git_state(Path()).dirty
    Path("prompt.txt").write_text("Be thorough.")
    assert read_git_state(Path()).dirty


def test_ci_names_the_branch_of_a_detached_head_only_for_its_own_commit(commit, monkeypatch):
    git("switch", "--detach")
    monkeypatch.setenv("GITHUB_HEAD_REF", "shorter-prompt")
    monkeypatch.setenv("GITHUB_SHA", "0" * 40)
    assert read_git_state(Path()) == GitState(commit=commit)
    monkeypatch.setenv("GITHUB_SHA", commit)
    assert read_git_state(Path()) == GitState(commit=commit, branch="shorter-prompt")


def test_there_is_no_state_without_a_repository_a_commit_or_git(monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert read_git_state(Path()) is None
    git("init")
    assert read_git_state(Path()) is None
    commit_all()
    monkeypatch.setenv("PATH", "")
    assert shutil.which("git") is None and read_git_state(Path()) is None
