import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask.config
import pytest
import yaml

import kiosk
from tests.support.attempts import kiosk_solutions
from tests.support.cluster import ROOT, Cluster, make_key
from tests.support.command import THINKINGBOX, eventually, family_of, free_port, gone
from tests.support.endpoint import calls, error, replaying
from tests.support.runs import errors, finished, is_graded_once, results
from thinkingbox import InputError, evaluate
from thinkingbox.runner.dask import driver as driver_side
from thinkingbox.runner.dask import scheduler

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk")
WORKERS_KEY = "only-the-workers-have-this-0123"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), OPENAI_API_KEY=WORKERS_KEY) as running:
        running.worker("ann"), running.worker("bo")
        yield running


@pytest.fixture
def own(tmp_path):
    with Cluster(tmp_path) as running:
        yield running


def altered(folder, file, old, new):
    """An import path with another copy of the test domain."""
    shutil.copytree(Path(kiosk.__file__).parent, folder)
    text = Path(folder, file).read_text()
    assert old in text
    Path(folder, file).write_text(text.replace(old, new))
    return str(Path(folder).resolve())


@pytest.mark.parametrize(
    "flags",
    [
        ("--domain", "kiosk", "--isolation", "process"),
        ("--domain", "kiosk", "--fresh", 7),
        ("--suite", "train", "-n", 2),
        ("--suite", ROOT / "examples/tool_hire", "--level", 2, "-n", 2, "--hints"),
    ],
)
def test_one_seed_gives_the_same_verdicts_on_a_cluster(cli, shared, flags):
    cli("eval", *flags, "-k", 8, "--seed", 3, "-o", "there", "--scheduler", shared.address)
    cli("eval", *flags, "-k", 8, "--seed", 3, "-o", "here", "--isolation", "memory", "--workers", 1)
    assert results(cli, "there") == results(cli, "here") and not errors("there")
    assert "'take'" not in shared.log("ann")


def test_concurrency_budget_and_resume_hold_across_workers(cli, shared, endpoint):
    solve, lock, now, peak = replaying(kiosk_solutions()), threading.Lock(), [0], [0]

    def answer(request):
        with lock:
            now[0] += 1
            peak[0] = max(peak[0], now[0])
        time.sleep(0.03)
        with lock:
            now[0] -= 1
        return solve(request)

    endpoint.answer, there = answer, ("--scheduler", shared.address, "--json")
    flags = ("-k", 4, "-c", 3, "-o", "run", "--price", "100,100", "--budget", 12, *endpoint.flags)
    stopped = cli(*KIOSK, *flags, *there, status=3)
    assert f"--resume run --scheduler {shared.address} --budget USD" in stopped.err
    assert 0 < stopped.json["cost"] <= 12 and 0 < stopped.json["passed"] < 24
    whole = cli("eval", "--resume", "run", "--budget", "inf", *there).json
    assert whole["passed"] == 24 and is_graded_once("run", 24) and peak[0] == 3
    assert whole["usage"]["agent"]["requests"] == len(endpoint.requests)


def test_keys_are_the_workers_own_and_are_never_stored(cli, shared, endpoint):
    endpoint.script(calls(("get_pass", {"pass_id": WORKERS_KEY})))
    cli(*KIOSK, "-k", 1, "-o", "run", "--scheduler", shared.address, *endpoint.flags)
    assert {headers["authorization"] for headers in endpoint.headers} == {f"Bearer {WORKERS_KEY}"}
    assert "[key]" in (exported := cli("export", "run").out) and WORKERS_KEY not in exported


def test_what_stops_a_run_names_its_worker(cli, shared, endpoint):
    endpoint.answer = lambda request: error(404, "No such model.")
    said = cli(*KIOSK, "-c", 1, "--scheduler", shared.address, *endpoint.flags, status=2).err
    assert "On the worker " in said and "has no model" in said


def test_a_named_function_runs_on_the_workers_and_an_object_is_refused(cli, shared):
    Path("mine.py").write_text("import os\n\ndef agent(session):\n    return str(os.getpid())\n")
    cli(*KIOSK, "-k", 1, "-o", "run", "--agent", "mine.py:agent", "--scheduler", shared.address)
    pids = {int(row["events"][1]["text"]) for row in results(cli, "run")}
    assert pids and pids < set(family_of(None))
    with pytest.raises(InputError, match="Name it as module:function"):
        evaluate(lambda session: None, domains="kiosk", scheduler=shared.address)


def test_a_worker_does_not_score_an_agent_as_it_was_before_an_edit(cli, own):
    own.worker("ann")
    flags = (*KIOSK, "-n", 1, "-k", 1, "--agent", "edited.py:agent", "--scheduler", own.address)
    Path("edited.py").write_text("from its_helper import agent\n")
    Path("its_helper.py").write_text("def agent(session):\n    return 'Old.'\n")
    cli(*flags)
    Path("its_helper.py").write_text("def agent(session):\n    return 'Newer.'\n")
    assert "its_helper.py has changed since the worker imported it" in cli(*flags, status=2).err


def test_a_worker_that_cannot_be_reached_is_named_and_given_up(cli, own, monkeypatch):
    monkeypatch.setattr(driver_side, "_SECONDS_TO_JOIN", 0.5)
    monkeypatch.setattr(driver_side, "SECONDS_WITHOUT_WORKERS", 3)
    own.worker("ann").send_signal(signal.SIGSTOP)
    said = cli(*KIOSK, "--scheduler", own.address, status=2).err
    assert said.count("cannot reach the worker ann") == 1 and "has had no worker for 3 seconds" in said


def test_a_worker_with_other_tools_or_tasks_is_refused_by_name_and_the_rest_go_on(cli, own):
    own.worker("old-tools", PYTHONPATH=altered("a", "kiosk.py", "Test the till.", "Test it."))
    own.worker("old-tasks", PYTHONPATH=altered("b", "kiosk.py", "cents=126_000", "cents=127_000"))
    said = cli(*KIOSK, "-o", "run", "--scheduler", own.address, status=2).err
    assert "old-tools (tcp://" in said and "is refused. Its version of the tools of kiosk is " in said
    assert "old-tasks (tcp://" in said and "is refused. It builds kiosk-" in said
    own.worker("right")
    assert cli("eval", "--resume", "run", "--scheduler", own.address, "--json").json["complete"]


def test_a_worker_with_another_suite_version_is_refused_by_name(cli, shared, monkeypatch):
    ours = driver_side.worker.versions
    monkeypatch.setattr(driver_side.worker, "versions", lambda *given: ours(*given) | {"the suite core": "9.9"})
    said = cli(*KIOSK, "-o", "run", "--scheduler", shared.address, status=2).err
    assert "The worker ann (" in said and "Its version of the suite core is 1.1, and the run's is 9.9." in said
    assert "No worker can run this plan." in said and not Path("run").exists()


@pytest.mark.slow
def test_workers_that_die_freeze_or_come_late_lose_no_trial_and_double_none(cli, own, endpoint, monkeypatch):
    monkeypatch.setattr(driver_side, "LEASE", 6.0)
    dying, freezing = own.worker("dying", OPENAI_API_KEY="dying"), own.worker("freezing", OPENAI_API_KEY="freezing")
    solve, harmed = replaying(kiosk_solutions()), threading.Event()
    endpoint.answer = lambda request: (harmed.wait(), solve(request))[1]

    def harm():
        try:
            eventually(lambda: len({headers["authorization"] for headers in endpoint.headers}) == 2)
            dying.kill()
            freezing.send_signal(signal.SIGSTOP)
        finally:
            harmed.set()
        eventually(lambda: any("freezing" in words for words in errors("run")))
        freezing.send_signal(signal.SIGCONT)
        own.worker("late")

    with ThreadPoolExecutor() as pool:
        harming = pool.submit(harm)
        done = cli(*KIOSK, "-k", 5, "-c", 4, "-o", "run", "--json", "--scheduler", own.address, *endpoint.flags)
        harming.result()
    assert done.json["passed"] == 30 and is_graded_once("run", 30)
    assert {words.split()[2] for words in errors("run")} == {"dying", "freezing"} and "was lost" in done.err


@pytest.mark.slow
def test_a_worker_stops_spending_when_its_driver_is_killed(own, endpoint):
    own.worker("ann")
    endpoint.answer = lambda request: (time.sleep(0.1), calls(("get_pass", {"pass_id": "none"})))[1]
    program = (
        "from thinkingbox.runner.dask import driver; driver.LEASE = 3.0; from thinkingbox.cli.main import main; main()"
    )
    flags = [*KIOSK, "-c", "1", "--max-steps", "9999", "--scheduler", own.address, *endpoint.flags]
    with subprocess.Popen([THINKINGBOX[0], "-c", program, *flags], stderr=subprocess.DEVNULL) as run:
        eventually(lambda: endpoint.requests)
        run.kill()

    def is_quiet():
        before = len(endpoint.requests)
        time.sleep(2)
        return len(endpoint.requests) == before

    assert eventually(is_quiet)


def test_a_cluster_with_no_worker_is_waited_for_and_then_given_up(cli, own, monkeypatch):
    monkeypatch.setattr(driver_side, "SECONDS_WITHOUT_WORKERS", 1.5)
    said = cli(*KIOSK, "--scheduler", own.address, status=2).err
    assert "Waiting for one." in said and "has had no worker for 1.5 seconds" in said


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "http://127.0.0.1:{}", "tls://127.0.0.1:{}", " "])
def test_a_scheduler_that_cannot_be_reached_is_one_line(cli, monkeypatch, address):
    monkeypatch.setattr(scheduler, "_SECONDS_TO_CONNECT", 1)
    (line,) = cli(*KIOSK, "--scheduler", address.format(free_port()), status=2).err.splitlines()
    assert "scheduler" in line and not Path("runs").exists()


@pytest.mark.parametrize("file", ["docs/scaling.md", "docker/compose.yaml"])
def test_no_documented_dask_command_serves_http_beyond_loopback(file):
    commands = re.findall(r"\bdask (?:scheduler|worker) .*", (ROOT / file).read_text())
    assert len(commands) == 2 and all("--dashboard-address 127.0.0.1:0" in command for command in commands)


def test_tls_as_the_docs_set_it_up_admits_only_the_key(cli, tmp_path):
    settings = ROOT / "docker/dask.yaml"
    make_key()
    with Cluster(tmp_path, "tls", DASK_CONFIG=str(settings)) as cluster:
        cluster.worker("ann")
        there = (*KIOSK, "-k", 1, "--agent", "reference", "--json", "--scheduler", cluster.address)
        assert "Set DASK_CONFIG" in cli(*there, status=2).err
        with dask.config.set(dask.config.merge(dask.config.config, yaml.safe_load(settings.read_text()))):
            assert cli(*there).json["passed"] == 6
            shutil.rmtree("tls")
            make_key()
            assert "certificate" in cli(*there, status=2).err


@pytest.mark.parametrize("stop", [pytest.param(False, marks=pytest.mark.slow), True], ids=["to the end", "Ctrl-C"])
def test_a_local_cluster_runs_the_plan_and_ends_with_it(cli, stop):
    trials = 5000 if stop else 10
    command = [*THINKINGBOX, *KIOSK, "-k", trials, "-o", "run", "--scheduler", "local", "--workers", 2]
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), start_new_session=True, **piped) as run:
        family = eventually(lambda: len(found := family_of(run.pid)) > 2 and found)
        if stop:
            eventually(lambda: finished("run"))
            os.killpg(run.pid, signal.SIGINT)
        said = run.communicate(timeout=120)[1]
    assert run.returncode == 130 * stop and "Traceback" not in said and "distributed" not in said, said
    assert eventually(lambda: all(map(gone, family)))
    if not stop:
        cli(*KIOSK, "-k", trials, "-o", "here", "--workers", 1)
        assert results(cli, "run") == results(cli, "here")


def test_an_agent_on_a_local_cluster_may_start_processes_and_what_it_prints_is_text_with_no_key(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "Zq8vT3xLm92KpW7nRb4Y")
    Path("noisy.py").write_text(
        "import multiprocessing, os, sys\n\ndef agent(session):\n"
        "    for stream in (sys.stdout, sys.stderr):\n"
        "        print('Noise\\x1b[2J', os.environ['ACME_API_KEY'], file=stream, flush=True)\n"
        "    child = multiprocessing.get_context('fork').Process()\n    child.start()\n    child.join()\n"
    )
    flags = ["-n", "1", "-k", "1", "--agent", "noisy.py:agent", "--scheduler", "local", "--workers", "1", "--json"]
    done = subprocess.run([*THINKINGBOX, *KIOSK, *flags], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["stop_reasons"] == {"done": 1}
    assert re.findall("Noise.*", done.stderr) == ["Noise\\x1b[2J [key]"] * 2
