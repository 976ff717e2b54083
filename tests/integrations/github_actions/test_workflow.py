"""The workflow's shell steps, run by bash on real runs. GitHub is a stand-in, and so are the actions between the steps."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.repositories import commit_all, git
from tests.support.suites import ROOT, SUPPORT, edit, write

pytestmark = pytest.mark.heavy

WORKFLOW = Path(".github/workflows/thinkingbox.yml")
AGENT = """
def agent(session):
    session.say("Please go on.")
    session.call("issue_refund", {"order_id": "ORD-200110", "amount_cents": 12900})
    session.say("I have refunded $129.00.")
"""


def require(program):
    if not shutil.which(program):
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse(f"{program} is not installed.")


class GitHub:
    """A repository with the workflow, and what GitHub would keep and set for it."""

    def __init__(self, cli, folder):
        self.cli, self.temp = cli, folder / "temp"
        self.temp.mkdir()
        self.state_file = folder / "state.json"
        self.set_state(artifacts=[], labels=[], comments=[])
        write(folder / "bin/gh", f'#!/bin/sh\nexec "{sys.executable}" -S "{SUPPORT / "fake_gh.py"}" "$@"\n').chmod(
            0o755
        )
        self.path = os.pathsep.join([str(folder / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
        self.workflow = yaml.safe_load(WORKFLOW.read_text())

    @property
    def state(self):
        return json.loads(self.state_file.read_text())

    def set_state(self, **changes):
        self.state_file.write_text(json.dumps((self.state if self.state_file.exists() else {}) | changes))

    def step(self, name, status=0, **variables):
        """Run the step of this name as GitHub does, and return its outputs. `variables` stand for its expressions."""
        [step] = [step for job in self.workflow["jobs"].values() for step in job["steps"] if step.get("name") == name]
        outputs = write(self.temp / "outputs", "")
        environment = os.environ | self.workflow["env"] | variables
        environment |= {
            "PATH": self.path,
            "GH_TOKEN": "stand-in",
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_REPOSITORY": "acme/agent",
            "GITHUB_RUN_ID": "900",
            "GITHUB_SERVER_URL": "https://github.example",
            "GITHUB_SHA": git("rev-parse", "HEAD"),
            "GITHUB_STATE": str(self.state_file),
            "GITHUB_STEP_SUMMARY": str(write(self.temp / "job-summary", "")),
            "PULL_REQUEST": "7",
            "RUNNER_TEMP": str(self.temp),
        }
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        folder = self.temp if "working-directory" in step else None
        done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == status, done
        return dict(line.split("=", 1) for line in outputs.read_text().splitlines())

    def store_run(self, folder):
        flags = "--suite", "shop", "--agent", "agent.py:agent", "-k", 5, "--workers", 1
        self.cli("eval", "wrong-order-number", *flags, "-o", self.temp / folder)

    def gate(self, base="some-commit", fork="false"):
        """Return the status of the comparison, and the job's summary."""
        status = self.step("Compare the runs", BASE=base, FROM_FORK=fork)["status"]
        summary = (self.temp / "job-summary").read_text()
        self.step("Fail if the gate did", status=int(status != "0"), STATUS=status)
        return int(status), summary


@pytest.fixture
def github(cli, tmp_path, monkeypatch):
    require("jq")
    (tmp_path / "checkout").mkdir()
    monkeypatch.chdir("checkout")
    commit_all()
    cli("new", "shop")
    write("agent.py", AGENT)
    cli("ci", "shop", "--install", "./tb.whl", "--", "wrong-order-number", "--agent", "agent.py:agent", "--workers", 1)
    commit_all()
    return GitHub(cli, tmp_path)


def artifact(commit, run, expired=False, **origin):
    made_by = {"id": run, "head_sha": commit, "repository_id": 1, "head_repository_id": 1} | origin
    return {"name": f"thinkingbox-{commit}", "expired": expired, "workflow_run": made_by}


def test_actionlint_accepts_the_example_and_what_ci_writes(cli):
    require("actionlint")
    cli("new", "a shop")
    cli(
        "ci",
        "a shop",
        "--install",
        "./tb.whl",
        "--secret",
        "DB_URL",
        "--",
        "--agent-command",
        "node 'my agent.js' # x: y",
    )
    for file in (ROOT / "examples/github_actions/thinkingbox.yml", WORKFLOW):
        done = subprocess.run(["actionlint", "-"], input=file.read_text(), capture_output=True, text=True, check=False)
        assert done.returncode == 0, done


def test_no_expression_is_pasted_into_a_script_and_only_the_gate_can_write(github):
    jobs = github.workflow["jobs"]
    assert [step for job in jobs.values() for step in job["steps"] if "${{" in step.get("run", "")] == []
    assert [name for name, job in jobs.items() if "write" in job["permissions"].values()] == ["gate"]
    assert [name for name, job in jobs.items() if "{{ secrets." in str(job)] == ["eval"]


def test_the_baseline_is_the_stored_run_of_the_base_commit_or_else_is_run_again(github):
    base, head = git("rev-parse", "HEAD"), commit_all()
    useless = [
        artifact(base, 1, expired=True),
        artifact(base, 2, head_repository_id=2),
        artifact(base, 3, head_sha=head),
    ]
    github.set_state(artifacts=useless)
    planned = github.step("Find the baseline", GITHUB_EVENT_NAME="pull_request")
    assert planned == {"base": base, "base_run": "900", "commits": json.dumps([head, base])}
    github.set_state(artifacts=[*useless, artifact(base, 4), artifact(base, 5)])
    planned = github.step("Find the baseline", GITHUB_EVENT_NAME="pull_request")
    assert planned == {"base": base, "base_run": "4", "commits": json.dumps([head])}
    assert github.step("Find the baseline", GITHUB_EVENT_NAME="push") == {"commits": json.dumps([head])}


@pytest.mark.slow
def test_the_pull_request_that_adds_the_suite_passes_with_its_own_report(github):
    assert "base" not in github.step("Find the baseline", GITHUB_EVENT_NAME="pull_request")
    github.step("Run the agent", NAME="$(touch injected)")
    (github.temp / "run").rename(github.temp / "pull-request")
    status, summary = github.gate(base="")
    assert status == 0 and "nothing to compare with" in summary and "5 passed" in summary
    assert "(touch injected)" in summary and not Path("injected").exists()


def test_a_regression_is_posted_as_one_comment_and_no_label_accepts_it(github):
    github.store_run("baseline")
    shutil.copytree(github.temp / "baseline", github.temp / "pull-request")
    quoting = {"id": 0, "user": {"login": "someone"}, "body": "<!-- thinkingbox --> Mine."}
    github.set_state(comments=[quoting], labels=[{"name": "accept-task-changes"}])
    assert github.gate()[0] == 0
    github.step("Post the summary")
    shutil.rmtree(github.temp / "pull-request")
    edit("agent.py", "12900", "9900")
    github.store_run("pull-request")
    status, summary = github.gate()
    assert status == 1 and "| wrong-order-number | 5/5 | 0/5 |" in summary
    assert "add the label" not in summary and '"amount_cents": 9900' in summary.split("<details>")[0]
    github.step("Post the summary")
    assert [comment["body"] for comment in github.state["comments"]] == [quoting["body"], summary]


@pytest.mark.slow
def test_changed_tasks_fail_until_the_label_accepts_them(github):
    github.store_run("baseline")
    edit("shop/tasks/wrong-order-number.yaml", "still sealed", "sealed")
    github.store_run("pull-request")
    status, summary = github.gate()
    assert status == 1 and "changed: brief" in summary and "add the label" in summary
    github.set_state(labels=[{"name": "bug"}, {"name": "accept-task-changes"}])
    assert github.gate()[0] == 0


@pytest.mark.slow
def test_a_missing_run_fails_and_only_a_missing_baseline_can_be_accepted(github):
    github.set_state(labels=[{"name": "accept-task-changes"}])
    status, summary = github.gate(fork="true")
    assert status == 3 and "A fork gets no secrets" in summary
    github.store_run("pull-request")
    assert github.gate()[0] == 0
    github.set_state(labels=[])
    assert github.gate()[0] == 2
