"""A command cannot read the answers, and can do all else that it could."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.attempts import kiosk_task
from tests.support.command import THINKINGBOX, python
from tests.support.runs import run_of
from tests.support.suites import gym, write

pytestmark = pytest.mark.heavy

KIOSK = ("kiosk-001", "--domain", "kiosk")
SEED = "a-private-seed"


def has_namespaces():
    attempt = ["unshare", "--user", "--map-user=1000", "--map-group=1000", "true"]
    return shutil.which("unshare") and subprocess.run(attempt, capture_output=True, check=False).returncode == 0


needs_namespaces = pytest.mark.skipif(not has_namespaces(), reason="This system lets no user make a namespace.")


def stdout_of(cli, command, *flags, run="runs/mine"):
    cli("eval", *(flags or KIOSK), "-k", 1, "--workers", 1, "-o", run, "--agent-command", f"{command}; true")
    return cli("export", run).lines[0]["output"].get("stdout", "")


def readable(*places):
    """A command that prints those of the places in which it can read anything."""
    words = " ".join(map(str, places))
    return f'for p in {words}; do if [ -n "$(find -L "$p" -type f -size +0 2>/dev/null)" ]; then echo "$p"; fi; done'


@needs_namespaces
def test_a_command_reads_no_run_cache_or_installed_task(cli):
    for other in ("runs/earlier", "old/nested/run"):
        run_of(other, (kiosk_task(), []))
    shutil.copy("runs/earlier/run.sqlite", "runs/earlier/run.sqlite.bak")
    packages = [Path(find_spec("thinkingbox_tasks").origin).parent, find_spec("kiosk").origin]
    checkout = write("tasks/thinkingbox_tasks/__init__.py", "# As `pip install .` leaves it.")
    secrets = ["runs/*/run.sqlite*", "old/nested/run", checkout, "$THINKINGBOX_CACHE", *packages]
    write("notes.txt", "Mine.")
    assert stdout_of(cli, readable(*secrets, "notes.txt")) == "notes.txt\n"


@needs_namespaces
def test_a_run_far_from_the_working_folder_is_hidden_too(cli, monkeypatch, tmp_path):
    write("deep/in/the/project/notes.txt", "Mine.")
    monkeypatch.chdir("deep/in/the/project")
    run = tmp_path / "elsewhere" / "run"
    assert stdout_of(cli, readable(run, "notes.txt"), run=run) == "notes.txt\n"


@needs_namespaces
def test_a_command_reads_neither_a_suites_task_files_nor_their_history_nor_the_trials_database(cli):
    gym()
    subprocess.run("git init -q . && git add gym", shell=True, check=True)
    search = f"find {os.environ.get('TMPDIR', '/tmp')}/thinkingbox-* -name trial.sqlite"
    command = f"{readable('gym/tasks', 'gym/schema.sql')}; git show :gym/tasks/booking.yaml; {search}"
    assert stdout_of(cli, command, "--suite", "gym") == "gym/schema.sql\n"


@needs_namespaces
def test_a_command_reads_a_suites_policy_but_not_its_scenarios(cli):
    cli("new", "shop")
    command = readable("shop/domain.py", "shop/tasks", "shop/policy.md")
    assert stdout_of(cli, command, "--suite", "shop", "-n", 1) == "shop/policy.md\n"


@needs_namespaces
def test_a_command_does_not_read_a_dataset(cli):
    cli("dataset", "export", "rows", "--domain", "kiosk", "--workers", 1)
    assert stdout_of(cli, readable("rows/data", "rows/README.md"), "--suite", "rows", "-n", 1) == "rows/README.md\n"


ORDINARY = [
    "echo cwd > new.txt && cat new.txt",
    "mkdir runs/logs && echo beside > runs/logs/a && mv runs/logs/a runs/mine/a && cat runs/mine/a",
    'echo temp > "$(mktemp | tee name)" && cat "$(cat name)" && rm "$(cat name)"',
    "echo home > ~/new.txt && cat ~/new.txt",
    python("-c", "import thinkingbox; print('python')"),
    "yes pipe | head -n 1",
]


@needs_namespaces
@pytest.mark.parametrize("user", [[], ["unshare", "--user", "--map-user=1000", "--map-group=1000"]], ids=["us", "1000"])
def test_a_command_does_ordinary_work_and_finds_no_seed(cli, monkeypatch, tmp_path, user):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PRIVATE", SEED)
    copies = [write(name, f"fresh = '{SEED}'") for name in (".bash_history", "design.toml")]
    write("agent.sh", "\n".join([*ORDINARY, readable("runs/mine/run.sqlite*", *copies), "env >&2", "ps -eo args >&2"]))
    flags = [*KIOSK, "-k", "1", "--fresh", SEED, "-o", "runs/mine", "--agent-command", "sh agent.sh"]
    subprocess.run([*user, "sh", "-c", f"{shlex.join([*THINKINGBOX, 'eval', *flags])}; exit $?"], check=True)
    output = cli("export", "runs/mine").lines[0]["output"]
    assert output["stdout"].split() == ["cwd", "beside", "temp", "home", "python", "pipe"]
    assert "ps -eo args" in output["stderr"] and "HOME=" in output["stderr"] and SEED not in output["stderr"]


@needs_namespaces
def test_trials_that_see_only_their_own_processes_keep_their_exit_status_and_have_ids_of_their_own(cli):
    cli("eval", *KIOSK, "-k", 4, "--fresh", SEED, "-o", "run", "--agent-command", "echo $$; exit 3")
    rows = cli("export", "run").lines
    assert all("status 3" in row["events"][-1]["text"] for row in rows)
    assert len({row["output"]["stdout"] for row in rows}) > 1


@needs_namespaces
def test_each_command_has_namespaces_of_its_own_and_no_descriptor_of_ours(cli):
    command = "touch $THINKINGBOX_TRIAL_ID.here; until [ $(ls *.here | wc -l) = 2 ]; do sleep 0.05; done; "
    command += "readlink /proc/self/ns/user /proc/self/ns/mnt; ls /proc/self/fd >&2; cat /proc/$PPID/environ"
    cli("eval", *KIOSK, "-k", 2, "--workers", 1, "-o", "run", "--agent-command", command)
    outputs = [row["output"] for row in cli("export", "run").lines]
    assert len({name for output in outputs for name in output["stdout"].split()}) == 4
    for output in outputs:
        *descriptors, refusal = output["stderr"].splitlines()
        assert descriptors == ["0", "1", "2", "3"] and "Permission denied" in refusal  # `ls` itself opens the last.


def standing(cli, run):
    [board] = cli("leaderboard", run, "--json", "--workers", 1).json["boards"]
    return board["entries"][0]["status"], board["entries"][0].get("unconfined")


@needs_namespaces
def test_a_confined_command_is_checked_until_it_is_resumed_without_confinement(cli):
    stdout_of(cli, "true")
    assert standing(cli, "runs/mine") == ("replay-consistent", False)
    cli("eval", "--resume", "runs/mine", "--no-confine")
    cli("eval", "--resume", "runs/mine", "--confine", "--agent-command", "true; true")
    assert standing(cli, "runs/mine") == ("self-reported", True)


def test_a_function_is_never_ranked_as_checked(cli):
    write("mine.py", "def agent(session): ...")
    cli("eval", *KIOSK, "-k", 1, "-o", "run", "--agent", "mine.py:agent")
    assert standing(cli, "run") == ("self-reported", True)
    assert "mine.py:agent (unconfined)" in Path("leaderboard/index.html").read_text()


@pytest.fixture
def take_namespaces_away(monkeypatch):
    from thinkingbox.agents.confinement.availability import why_not_confinable

    def take():
        why_not_confinable.cache_clear()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "darwin")
            why_not_confinable(has_seed=False)

    yield take
    why_not_confinable.cache_clear()


def test_where_the_system_cannot_confine_a_command_it_runs_and_is_marked(cli, take_namespaces_away):
    take_namespaces_away()
    flags = (*KIOSK, "-k", 1, "--agent-command", "true")
    assert "cannot be confined" in cli("eval", *flags, "--confine", status=2).err
    assert "marked unconfined" in cli("eval", *flags, "-o", "run").err
    assert standing(cli, "run") == ("self-reported", True)


@needs_namespaces
def test_a_confined_run_does_not_lose_its_standing_unasked(cli, take_namespaces_away):
    stdout_of(cli, "true")
    take_namespaces_away()
    assert "add --no-confine" in cli("eval", "--resume", "runs/mine", "-k", 2, status=2).err
    assert cli("eval", "--resume", "runs/mine", "-k", 2, "--no-confine", "--json").json["complete"]
