import random
import resource
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from tests.support.command import THINKINGBOX, eventually
from tests.support.endpoint import DROP, Http, error, replaying, says
from tests.support.runs import finished, results
from thinkingbox import load_task, task_ids

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk", "--workers", 1)


def test_resume_needs_no_other_flag_and_redoes_only_missing_and_errored_trials(cli, endpoint):
    Path("extra.txt").write_text("Be brief.")
    endpoint.answer = lambda request: Http(503)
    endpoint.script(*[says("Cut", "length")] * 5)
    flags = (
        "-k",
        5,
        "-c",
        1,
        "--max-retries",
        0,
        "--temperature",
        0.3,
        "--system-prompt",
        "extra.txt",
        *endpoint.flags,
    )
    assert "thinkingbox eval --resume 'my run'" in cli(*KIOSK, "-o", "my run", *flags, status=3).err
    Path("extra.txt").unlink()
    before, first = finished("my run"), endpoint.requests[0]
    endpoint.answer, endpoint.requests = (lambda request: says("Cut", "length")), []
    summary = cli("eval", "--resume", "my run", "--json").json
    assert (summary["failed"], summary["replaced_attempts"], len(endpoint.requests)) == (30, 60, 25)
    assert finished("my run").items() >= before.items()
    cli("eval", "--resume", "my run")
    assert len(endpoint.requests) == 25
    assert cli("eval", "--resume", "my run", "-k", 6, "--json").json["failed"] == 36 and first in endpoint.requests[25:]


def test_more_trials_give_what_one_run_would_have(cli):
    cli(*KIOSK, "-k", 4, "-o", "whole")
    cli(*KIOSK, "-k", 2, "-o", "parts")
    cli(*KIOSK, "-k", 4, "-o", "parts", "--resume", "parts")
    assert results(cli, "parts") == results(cli, "whole")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-m vllm/other", "the agent was 'openai-compatible/org/some-model', and is now 'vllm/other'"),
        ("--agent idle", "the agent was"),
        ("--temperature 1", "temperature was not set, and is now 1.0"),
        ("--user-model vllm/other", "the user model was none"),
        ("--max-steps 9", "--max-steps was 200, and is now 9"),
        ("--fresh 1", "another --fresh seed"),
        ("--domain kiosk -n 1", "the choice of tasks"),
        ("-k 1", "can only be raised"),
        ("-o elsewhere", "its own folder"),
    ],
)
def test_resume_with_something_else_is_refused_by_name_and_changes_nothing(cli, endpoint, flags, words):
    cli(*KIOSK, "-k", 2, "-o", "run", *endpoint.flags)
    before = cli("report", "run", "--json").json
    assert words in cli("eval", "--resume", "run", *flags.split(), status=2).err
    assert cli("report", "run", "--json").json == before


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        (
            "suites.installed.catalog.load_tasks",
            lambda ids, suite, fresh: (load_task(i, fresh="other") for i in ids),
            "the task kiosk-001 changed",
        ),
        ("base.languages.Phrases.standing_reply", "Yes.", "the user changed"),
    ],
)
def test_resume_with_another_version_is_refused_by_name(cli, monkeypatch, place, value, words):
    cli(*KIOSK, "-k", 1, "-o", "run")
    monkeypatch.setattr(f"thinkingbox.{place}", value)
    assert words in cli("eval", "--resume", "run", status=2).err


def test_a_run_that_was_stopped_while_its_tasks_were_built_goes_on(cli, monkeypatch):
    def interrupted(ids, *_):
        yield load_task(ids[0])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("thinkingbox.suites.installed.catalog.load_tasks", interrupted)
        assert "thinkingbox eval --resume run" in cli(*KIOSK, "-k", 1, "-o", "run", status=130).err
    assert cli("report", "run", "--json").json["complete"] is False
    assert cli("eval", "--resume", "run", "--json").json["tasks"] == 6


def test_two_processes_cannot_write_one_run_and_a_reader_is_welcome(cli, endpoint):
    released = threading.Event()
    endpoint.answer = lambda request: released.wait(120) and says("Cut", "length")
    with subprocess.Popen([*THINKINGBOX, *map(str, KIOSK), "-k", "1", "-o", "run", *endpoint.flags]) as first:
        try:
            eventually(lambda: endpoint.requests, 120)
            assert "Another process is writing the run" in cli("eval", "--resume", "run", status=2).err
            assert cli("report", "run", "--json").json["missing"] == 6
        finally:
            released.set()
    assert first.returncode == 0 and [file.name for file in Path("run").iterdir()] == ["run.sqlite"]


def test_a_disk_that_fills_stops_the_run_with_a_store_that_opens_and_goes_on(cli):
    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    command = [*THINKINGBOX, *map(str, KIOSK), "-o", "run"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=little_room, check=False)
    assert done.returncode == 3 and "Traceback" not in done.stderr
    assert "Is the disk full?" in done.stderr and "thinkingbox eval --resume run" in done.stderr
    assert 0 < len(finished("run")) < 120
    cli("eval", "--resume", "run")
    cli(*KIOSK, "-o", "clean")
    assert results(cli, "run") == results(cli, "clean")


@pytest.mark.parametrize(
    ("domain", "trials", "kills"), [("kiosk", 12, 2), pytest.param("retail", 20, 5, marks=pytest.mark.slow)]
)
def test_a_run_that_is_killed_against_a_failing_endpoint_ends_as_a_clean_one(cli, endpoint, domain, trials, kills):
    tasks, luck = [load_task(task_id) for task_id in task_ids(domains=[domain])], random.Random(4)
    chosen = {task.opening: (task.solution.flips[0] if n % 3 else task.solution).steps for n, task in enumerate(tasks)}
    answer, total = (
        replaying({opening: [s.plain() for s in steps] for opening, steps in chosen.items()}),
        len(tasks) * trials,
    )
    flags = ["--domain", domain, "-k", str(trials), "-c", "32", "--workers", "2", *endpoint.flags]
    endpoint.answer, endpoint.remember = answer, False
    clean = cli("eval", "-o", "clean", "--json", *flags).json
    soon = {"retry-after-ms": "5"}
    faults = [error(429, "Slow down", **soon), error(500, "Oops", **soon), error(503, "Busy", **soon), DROP]
    endpoint.answer = lambda request: luck.choice(faults) if luck.random() < 0.2 else answer(request)
    command, kept = [*THINKINGBOX, "eval", "-o", "run", *flags], {}
    for point in sorted(luck.sample(range(1, total - 40), kills)):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                least = max(point, len(kept) + 1)
                eventually(lambda n=least, p=process: len(finished("run")) >= n or p.poll(), 900, total / 2000)
            finally:
                process.kill()
        assert process.returncode == -signal.SIGKILL and finished("run").items() >= kept.items()
        command, kept = [*THINKINGBOX, "eval", "--resume", "run"], finished("run")
    summary = cli("eval", "--resume", "run", "--json").json
    assert finished("run").items() >= kept.items() and results(cli, "run") == results(cli, "clean")
    figures = ("passed", "failed", "pass_at_1", "pass_at_k", "all_k", "intervals", "failures", "rules", "fingerprint")
    assert [summary[name] for name in figures] == [clean[name] for name in figures] and 0 < clean["passed"] < total
    used = summary["usage"]["agent"]
    assert used["requests"] > clean["usage"]["agent"]["requests"] and used["failed_requests"] > used["requests"] / 6
