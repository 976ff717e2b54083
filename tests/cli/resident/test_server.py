import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.attempts import Plain, attempt
from tests.support.command import THINKINGBOX, eventually, gone
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.cli.resident.client import socket_path

pytestmark = pytest.mark.heavy
RUN = Path("runs/play")


def residents():
    """Return the resident processes of the runs in this test's folder."""
    found = []
    for process in psutil.process_iter(["cmdline"]):
        words = process.info["cmdline"] or []
        if "thinkingbox.cli.resident.server" in words and any(word.startswith(f"{Path.cwd()}/") for word in words):
            found.append(process)
    return found


@pytest.fixture(autouse=True)
def resident_allowed(scratch_folder, monkeypatch):
    monkeypatch.setenv("THINKINGBOX_PLAY_IDLE", "120")
    yield
    for process in residents():
        with suppress(psutil.NoSuchProcess):
            process.kill()


def play(*words, status=0, stdin=""):
    done = subprocess.run([*THINKINGBOX, "play", *words], input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == status, done
    return done


def stored_events(run=RUN):
    with RunStore.open(run) as store:
        return store.unfinished()[1]


def said():
    return [event.text for event in stored_events() if event.actor == "agent" and event.spoken]


def test_one_process_takes_a_whole_attempt_in_a_long_path_and_exits_at_its_end(cli, monkeypatch):
    plain, run = Plain(), Path("a" * 200, "b" * 200)
    monkeypatch.setenv("THINKINGBOX_PLAY", str(run))
    play("start", plain.task.id)
    [resident] = residents()
    for step in plain.steps:
        play(*(["say", "-"] if step.say else ["call", step.tool, json.dumps(step.arguments)]), stdin=step.say or "")
    mistake = play("say", status=2)
    assert (mistake.stdout, mistake.stderr) == ("", cli("play", "say", status=2).err)
    assert stored_events(run) == attempt(plain.task, plain.steps).events[:-1]
    assert residents() == [resident] and resident.cwd() == "/"
    assert socket_path(run).stat().st_mode & 0o077 == 0
    assert play("finish").stdout.startswith("PASS\n")
    eventually(lambda: gone(resident.pid))
    assert not socket_path(run).exists()


def test_no_action_is_lost_to_a_kill_another_writer_or_commands_side_by_side(cli):
    play("start", "kiosk-001")
    play("say", "One")
    cli("play", "say", "Two")
    play("call", "search_policy", "query=fee")
    [resident] = residents()
    resident.kill()
    eventually(lambda: gone(resident.pid))
    play("call", "search_policy", "query=refund")
    commands = [[*THINKINGBOX, "play", "call", "search_policy", f"query=fee {number}"] for number in range(4)]
    assert [process.wait() for process in [subprocess.Popen(command) for command in commands]] == [0] * 4
    assert said() == ["One", "Two"] and sum(event.tool == "search_policy" for event in stored_events()) == 6
    shutil.rmtree(RUN)
    eventually(lambda: not residents())


def test_a_key_that_is_exported_later_is_redacted(monkeypatch):
    key = "Zx81Qw0Lm3Vb7Tn5Rk2p"
    play("start", "kiosk-001")
    play("say", f"One {key}")
    monkeypatch.setenv("SHOP_API_KEY", key)
    assert "was replaced" in play("say", "-", stdin=f"Two {key}").stderr
    assert said() == ["One [key]", "Two [key]"]


def test_edited_code_is_not_answered_from_memory(monkeypatch):
    plugin = Path(shutil.copytree(os.environ["PYTHONPATH"], "plugin")).absolute()
    monkeypatch.setenv("PYTHONPATH", str(plugin))
    play("start", "kiosk-001")
    assert "Change a pass." in play("status").stdout
    [source] = [file for file in plugin.rglob("*.py") if "Change a pass." in file.read_text()]
    source.write_text(source.read_text().replace("Change a pass.", "Alter one pass."))
    assert "Alter one pass." in play("status").stdout


def test_stopping_a_command_stops_a_tool_that_never_returns(monkeypatch):
    Path("hook").mkdir()
    Path("hook/sitecustomize.py").write_text(
        "import pathlib, time, thinkingbox\n"
        "async def hang(*_): pathlib.Path('hanging').touch(); time.sleep(600)\n"
        "thinkingbox.Episode.call = hang\n"
    )
    monkeypatch.setenv("PYTHONPATH", f"{os.environ['PYTHONPATH']}{os.pathsep}{Path('hook').absolute()}")
    play("start", "kiosk-001")
    [resident] = residents()
    with subprocess.Popen([*THINKINGBOX, "play", "call", "get_pass"]) as command:
        eventually(Path("hanging").exists)
        command.terminate()
    eventually(lambda: gone(resident.pid))
    play("say", "Still here")
    assert said() == ["Still here"]


def test_an_idle_process_exits(monkeypatch):
    monkeypatch.setenv("THINKINGBOX_PLAY_IDLE", "1")
    play("start", "kiosk-001")
    [resident] = residents()
    eventually(lambda: gone(resident.pid))


def test_the_command_line_in_process_starts_none(cli):
    cli("play", "start", "kiosk-001")
    cli("play", "say", "Hello")
    assert residents() == []


def test_a_run_from_elsewhere_is_not_trusted_for_taking_the_place_of_one_that_is_held(cli):
    cli("new", "shop")
    shutil.copytree("shop", "theirs")
    cli("play", "start", "wrong-order-number", "--suite", "theirs", "-o", "sent")
    play("start", "wrong-order-number", "--suite", "shop")
    play("say", "Hello")
    Path("sent/run.sqlite").replace(RUN / "run.sqlite")
    assert "add: --suite" in play("status", status=2).stderr


def test_a_socket_that_cannot_be_made_leaves_each_command_to_replay(monkeypatch):
    too_long = Path("t" * 120).absolute()
    too_long.mkdir()
    monkeypatch.setenv("TMPDIR", str(too_long))
    play("start", "kiosk-001")
    assert play("say", "Hello").stderr == ""
    assert said() == ["Hello"] and residents() == []
