import asyncio
import gc
import json
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.attempts import Plain, kiosk_task
from tests.support.command import THINKINGBOX, eventually, family_of, gone
from tests.support.endpoint import calls
from tests.support.runs import errors, results
from thinkingbox import Episode
from thinkingbox.base.store.run_store import read_run_plan
from thinkingbox.episode.backends.in_memory import open_in_memory
from thinkingbox.episode.backends.isolated import backend
from thinkingbox.episode.backends.isolated.modes import open_isolation
from thinkingbox.episode.backends.isolated.sandbox_server import starting_message
from thinkingbox.episode.host import TaskHost

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk", "--workers", 1)
APART = (*KIOSK, "--isolation", "process")


async def pid_of(episode):
    return json.loads((await episode.call("self_test", {"code": "look around"})).text)["pid"]


@pytest.mark.parametrize("tasks", [("--domain", "kiosk", "-k", 6), ("-n", 5, "-k", 4)], ids=["kiosk", "core"])
def test_one_seed_gives_the_verdicts_and_events_that_it_does_in_memory(cli, tasks):
    for isolation in ("memory", "process"):
        cli("eval", *tasks, "--workers", 1, "--isolation", isolation, "-o", isolation)
    assert results(cli, "process") == results(cli, "memory")
    assert {row["outcome"] for row in results(cli, "process")} == {"pass", "fail"} and not errors("process")


def test_odd_calls_get_the_answers_that_they_do_in_memory():
    plain = Plain()
    odd = [
        ("edit_pass", {"pass_id": plain.pass_id, "holder": "é漢\u2028\r\n\x00\U0001f600", "status": None}),
        ("edit_pass", {"pass_id": plain.pass_id, "memo": "x" * 90_000}),
        ("pay", {"member_id": plain.member, "cents": 10**40}),
        ("pay", {"member_id": plain.member, "cents": 5.0}),
        ("pay", {"member_id": plain.member, "cents": float("nan"), "_meta": {"a": [None]}}),
        ("pay", "{broken"),
        ("", {}),
        ("no such tool\n", None),
    ]

    async def answers(opener):
        async with Episode(plain.task, backend=opener) as episode:
            for tool, arguments in odd:
                await episode.call(tool, arguments)
            return await episode.tools(), episode.events

    with open_isolation("process", TaskHost(), ["kiosk"]) as apart:
        tools, events = asyncio.run(answers(apart))
    assert (tools, events) == asyncio.run(answers(open_in_memory)) and len(events) == len(odd) + 1


def test_each_trial_has_a_process_that_ends_with_it_even_if_the_fork_server_has_died():
    async def trials(apart):
        async with Episode(kiosk_task(), backend=apart) as one, Episode(kiosk_task(), backend=apart) as other:
            pids = [await pid_of(one), await pid_of(other)]
            forker = psutil.Process(pids[0]).parent()
        assert len({*pids, forker.pid, psutil.Process().pid}) == 4 and not any(map(psutil.pid_exists, pids))
        forker.kill()
        eventually(lambda: gone(forker.pid))
        async with Episode(kiosk_task(), backend=apart) as later:
            return psutil.Process(await pid_of(later)).ppid()

    with open_isolation("process", TaskHost(), ["kiosk"]) as apart:
        second_forker = asyncio.run(trials(apart))
    assert gone(second_forker)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("power cut", "During the call of self_test, the trial's server exited with status 1."),
        ("jam", "took over 5 seconds for the call of self_test, and was killed."),
        ("short circuit", "KeyError: 'a bug of ours'"),
    ],
)
def test_a_tool_that_crashes_or_hangs_costs_one_attempt(cli, endpoint, monkeypatch, code, words):
    monkeypatch.setattr(backend, "CALL_TIMEOUT", 5)
    endpoint.script(calls(("self_test", {"code": code})))
    summary = cli(*APART, "-k", 2, "-c", 6, "-o", "run", "--json", *endpoint.flags).json
    assert (summary["failed"], summary["replaced_attempts"]) == (12, 1) and words in errors("run")[0]


def test_the_server_is_told_nothing_of_the_answer():
    task = kiosk_task()
    world = json.loads(starting_message(task))
    assert set(world) == {"sandbox", "setting", "database", "now", "faults", "races"}
    assert task.opening not in json.dumps(world) and task.checks[-1].name not in json.dumps(world)


@pytest.mark.parametrize(("sent", "workers"), [(signal.SIGINT, 1), (signal.SIGKILL, 1), (signal.SIGKILL, 2)])
def test_no_process_outlives_a_stopped_run(endpoint, sent, workers):
    endpoint.answer = lambda request: calls(("self_test", {"code": "jam"}))
    command = [*THINKINGBOX, *APART, "--workers", workers, "-c", 4, *endpoint.flags]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as run:
        eventually(lambda: len(endpoint.requests) == 4)
        family = family_of(run.pid)
        run.send_signal(sent)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert len(family) >= 4 + workers and eventually(lambda: all(map(gone, family)))


def test_a_run_keeps_its_isolation_and_may_go_on_in_another(cli):
    cli(*APART, "-k", 1, "-o", "run")
    cli("eval", "--resume", "run", "-k", 2)
    assert read_run_plan(Path("run")).isolation == "process"
    cli("eval", "--resume", "run", "-k", 3, "--isolation", "memory")
    cli(*KIOSK, "-k", 3, "-o", "whole")
    assert results(cli, "run") == results(cli, "whole")


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # The SDK leaves a socket open if it cannot connect.
@pytest.mark.parametrize("flags", [("--isolation", "docker"), ("--agent-image", "mine")])
def test_with_no_engine_it_says_so_in_one_line(cli, monkeypatch, flags):
    monkeypatch.setenv("DOCKER_HOST", address := f"unix://{Path('none.sock').resolve()}")
    (line,) = cli(*KIOSK, "-o", "run", *flags, status=2).err.splitlines()
    assert f"needs a Docker engine, and none answers at {address}." in line and not Path("run").exists()
    gc.collect()


def test_an_unknown_isolation_is_refused_with_the_choices(cli):
    assert "'memory', 'process' or 'docker'" in cli(*KIOSK, "--isolation", "vm", status=2).err
