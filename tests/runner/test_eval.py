import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from tests.support.attempts import kiosk_task
from tests.support.command import THINKINGBOX
from tests.support.endpoint import Http, calls, says
from tests.support.wires import history
from thinkingbox.base.languages import Phrases

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk")


def verdicts(cli, run):
    return [(row["task"], row["trial"], row["outcome"], row["findings"]) for row in cli("export", run).lines]


def test_with_no_agent_it_says_that_careless_is_scripted_and_how_to_name_a_model(cli):
    result = cli(*KIOSK, "--workers", "1")
    assert "scripted baseline" in result.err and "-m openai-compatible/" in result.err
    assert "Trials 120/120  pass" in result.err and "error 0" in result.err and "\x1b" not in result.err
    assert "careless (scripted baseline, not a model)" in result.out and "pass@20" in result.out
    [folder] = Path("runs").glob("2*")
    assert [file.name for file in folder.iterdir()] == ["run.sqlite"]
    assert cli("report", folder).out == result.out


@pytest.mark.parametrize(("agent", "passed"), [("reference", 12), ("idle", 0)])
def test_the_summary_has_the_promised_shape(cli, agent, passed):
    summary = cli(*KIOSK, "--agent", agent, "-k", "2", "-o", "run", "--json").json
    rate = passed / 12
    expected = {"tasks": 6, "trials": 2, "passed": passed, "failed": 12 - passed, "errored": 0, "complete": True}
    assert summary.items() >= (expected | {"pass_at_1": rate, "pass_at_k": rate, "all_k": passed // 2}).items()
    assert summary["failures"]["missing_effect"] == 12 - passed and summary["failures"]["wrong_value"] == 0
    assert summary == cli("report", "run", "--json").json


def test_verdicts_follow_the_seed_and_not_the_workers(cli):
    for folder, flags in {"one": ("--workers", 1), "two": ("--workers", 2, "-c", 5), "seeded": ("--seed", 1)}.items():
        cli(*KIOSK, "-o", folder, *flags)
    assert verdicts(cli, "one") == verdicts(cli, "two") != verdicts(cli, "seeded")
    assert {outcome for _, _, outcome, _ in verdicts(cli, "one")} == {"pass", "fail"}


def test_concurrency_is_the_total_in_flight_over_all_workers(cli, endpoint):
    lock, full, flying, most = threading.Lock(), threading.Event(), [0], [0]

    def answer(request):
        with lock:
            flying[0] += 1
            most[0] = max(most[0], flying[0])
            if flying[0] == 5:
                full.set()
        full.wait(60)
        with lock:
            flying[0] -= 1
        return says("cut", "length")

    endpoint.answer = answer
    cli(*KIOSK, "-k", "10", "-c", "5", "--workers", "2", *endpoint.flags)
    assert most == [5]


def test_a_worker_that_dies_loses_no_trial(cli, endpoint):
    endpoint.script(calls(("self_test", {"code": "power cut"})))
    summary = cli(*KIOSK, "-k", "10", "-c", "4", "--workers", "2", "--json", *endpoint.flags).json
    assert (summary["failed"], summary["complete"]) == (60, True) and summary["replaced_attempts"] >= 1


def test_an_endpoint_that_stays_down_ends_the_run_early_and_incomplete(cli, endpoint):
    endpoint.answer = lambda request: Http(503, "Down for repairs")
    result = cli(*KIOSK, "-o", "run", "--workers", "1", "-c", "1", "--max-retries", "0", *endpoint.flags, status=3)
    assert "INCOMPLETE" in result.out and "Down for repairs" in result.out and "41 errored, 79 not run" in result.out


def test_a_task_that_always_errors_does_not_hold_up_the_others(cli, endpoint):
    broken = kiosk_task().opening
    endpoint.answer = lambda request: Http(503) if history(request)[0][1] == broken else says("cut", "length")
    summary = cli(*KIOSK, "--workers", "1", "-c", "1", "--max-retries", "0", "--json", *endpoint.flags, status=3).json
    assert (summary["errored"], summary["failed"]) == (20, 100)


def test_an_agent_that_never_gets_started_ends_the_run_early(cli):
    result = cli(*KIOSK, "--workers", "1", "-c", "1", "--agent-command", "echo no key >&2; exit 2", status=3)
    assert "crashed before it acted" in result.err and "50 failed" in result.out and "no key" in result.out


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_keeps_every_finished_trial(cli, endpoint, sent, status):
    waiting, released = threading.Event(), threading.Event()

    def stall(request):
        waiting.set()
        released.wait(60)
        return Http(500)

    endpoint.answer = stall
    endpoint.script(*[says("cut", "length")] * 3)
    # With Ctrl-C ignored, as a script leaves it for a command in the background.
    command = [
        "sh",
        "-c",
        'trap "" INT; exec "$@"',
        "sh",
        *THINKINGBOX,
        *KIOSK,
        "-o",
        "run",
        "-c",
        "1",
        *endpoint.flags,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        assert waiting.wait(120)
        os.killpg(process.pid, sent)
        _, errors = process.communicate(timeout=60)
    released.set()
    assert process.returncode == status and "Traceback" not in errors
    assert ("thinkingbox eval --resume run" in errors) == (status == 130)
    summary = cli("report", "run", "--json").json
    assert (summary["failed"], summary["missing"], summary["complete"]) == (3, 117, False)


def test_the_fingerprint_names_what_differs(cli, monkeypatch):
    def fingerprint(*flags):
        return cli(*KIOSK, "-k", "1", "--json", *flags).json["fingerprint"]

    plain = fingerprint()
    for flags, parts in {
        ("-c", "2"): set(),
        ("--max-steps", "50"): {"limits"},
        ("--agent", "idle"): {"agent"},
        ("--fresh", "1"): {"tasks", "policy"},
    }.items():
        assert {part for part, digest in fingerprint(*flags).items() if digest != plain[part]} == parts
    for phrase in ("message_user", "talk_by_tool", "invalid_arguments"):
        with monkeypatch.context() as patch:
            patch.setattr(Phrases, phrase, f"{getattr(Phrases, phrase)} Mind this.")
            assert {part for part, digest in fingerprint().items() if digest != plain[part]} == {"prompts"}
