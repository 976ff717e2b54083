"""`thinkingbox ci`."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.support.repositories import commit_all, git
from tests.support.suites import write
from thinkingbox import InputError
from thinkingbox.integrations.github_actions import requirement

pytestmark = pytest.mark.heavy

WORKFLOW = Path(".github/workflows/thinkingbox.yml")
CI = ("ci", "evals/shop", "--install", "./tb.whl")
AGENT = ("--", "--agent", "mine.py:agent")


@pytest.fixture(autouse=True)
def repository():
    write("evals/shop/suite.yaml", "code: domain.py")
    write("mine.py", "raise SystemExit('This needs keys that only CI has.')")
    return commit_all()


def test_the_workflow_holds_the_suite_the_options_the_branch_and_the_secrets(cli):
    git("branch", "--move", "master")
    cli(*CI, "--secret", "DB_URL", "--", "--agent-command", "node 'my agent.js'", "--judge-model", "openrouter/a/b")
    workflow = yaml.safe_load(WORKFLOW.read_text())
    assert workflow[True]["push"] == {"branches": ["master"]}  # YAML 1.1 reads the key `on` as true.
    assert (workflow["env"]["SUITE"], workflow["env"]["THINKINGBOX"]) == ("evals/shop", "./tb.whl")
    [step] = [step for step in workflow["jobs"]["eval"]["steps"] if step.get("name") == "Run the agent"]
    assert set(step["env"]) == {"NAME", "ANTHROPIC_API_KEY", "DB_URL", "OPENAI_API_KEY", "OPENROUTER_API_KEY"}
    options = """--agent-command 'node '"'"'my agent.js'"'"'' --judge-model openrouter/a/b -k 5"""
    assert step["run"].startswith(f"options=({options})\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (CI, "Name your agent"),
        ((*CI, *AGENT, "--trails", 3), "--trails"),
        ((*CI, *AGENT, "-k", 2), "Use 3 or more"),
        ((*CI, *AGENT, "-o", "run"), "Leave out --output"),
        ((*CI, "--", "--agent-command", "echo ${{ secrets.X }}"), "cannot go into a workflow"),
        ((*CI, "--", "--agent-command", f"KEY=sk-ant-api03-{'aB3x' * 20} ./agent"), "cannot hold a key"),
        ((*CI, "--secret", "A: b", *AGENT), "the name of a secret"),
        ((*CI, "--", "--agent", "gone.py:agent"), "gone.py is not there"),
        ((*CI, *AGENT, "-m", "openai/a"), "not both"),
        ((*CI, *AGENT, "--judge-model", "opnai/a"), "opnai"),
        ((*CI, *AGENT, "--judge-model", "openai-compatible/a"), "needs --judge-base-url"),
        ((*CI, *AGENT, "--temperature", 0), "needs a model"),
        (("ci", "evals", *AGENT), "has no suite.yaml"),
    ],
)
def test_bad_input_writes_nothing(cli, arguments, cause):
    assert cause in cli(*arguments, status=2).err
    assert not WORKFLOW.exists()


@pytest.mark.parametrize("file", ["suite.yaml", "tasks/a.yaml"])
def test_a_suite_that_needs_a_judge_gets_no_workflow_without_one(cli, file):
    write("evals/shop/tasks/a.yaml", "brief: Hello.")
    write(f"evals/shop/{file}", Path("evals/shop", file).read_text() + "\ntruthful: required")
    assert "--judge-model" in cli(*CI, *AGENT, status=2).err and not WORKFLOW.exists()
    cli(*CI, *AGENT, "--judge-model", "openai/a")
    assert WORKFLOW.exists() and "OPENAI_API_KEY" not in os.environ


def test_a_draft_stops_the_workflow_unless_the_tasks_are_selected(cli):
    write("evals/shop/tasks/a.yaml", "brief: Hello.\ndraft: true")
    assert "a.yaml, line 2: This task is a draft" in cli(*CI, *AGENT, status=2).err
    cli(*CI, *AGENT, "b-*")


def test_a_new_runs_folder_stays_out_of_git(cli, shop):
    commit_all()
    cli("eval", *shop, "-n", 1, "-k", 1, "--workers", 1)
    assert list(Path().glob("runs/*/run.sqlite")) and "runs" not in git("status", "--porcelain")
    Path("runs/.gitignore").unlink()
    cli("eval", *shop, "-n", 1, "-k", 1, "--workers", 1)
    assert "runs" in git("status", "--porcelain")


def test_it_runs_only_in_the_root(cli, monkeypatch):
    monkeypatch.chdir("evals")
    assert "in the root" in cli("ci", "shop", *AGENT, status=2).err


def test_an_edited_workflow_is_not_replaced(cli):
    write(WORKFLOW, "Mine.")
    assert "exists" in cli(*CI, *AGENT, status=2).err and WORKFLOW.read_text() == "Mine."


def requirement_from(monkeypatch, origin):
    installed = SimpleNamespace(version="1.2", read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(requirement, "distribution", lambda _: installed)
    return requirement.installed_requirement()


@pytest.mark.parametrize("remote", ["git@git.example:acme/tb.git", "https://me:hunter2@git.example/acme/tb.git"])
def test_a_checkout_is_installed_from_its_remote_without_credentials(monkeypatch, repository, remote):
    git("remote", "add", "origin", remote)
    found = requirement_from(monkeypatch, {"url": Path.cwd().as_uri()})
    assert found == f"thinkingbox @ git+https://git.example/acme/tb.git@{repository}"


def test_other_installations_are_pinned_or_refused(monkeypatch):
    from_git = {"url": "https://git.example/tb", "vcs_info": {"commit_id": "abc"}}
    assert requirement_from(monkeypatch, from_git) == "thinkingbox @ git+https://git.example/tb@abc"
    assert requirement_from(monkeypatch, {"url": Path("vendor/tb.whl").absolute().as_uri()}) == "./vendor/tb.whl"
    assert requirement_from(monkeypatch, None) == "thinkingbox==1.2"
    with pytest.raises(InputError, match="--install"):
        requirement_from(monkeypatch, {"url": (Path.cwd().parent / "tb.whl").as_uri()})
