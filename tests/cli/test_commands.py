import os
import pty
import subprocess
from contextlib import suppress

import pytest

from tests.support.attempts import kiosk_task
from tests.support.command import THINKINGBOX

pytestmark = pytest.mark.heavy


def test_domains_as_json(cli):
    [domain] = cli("domains", "kiosk", "--json").json
    assert (domain["name"], domain["language"], domain["tables"][:2]) == ("kiosk", "en", ["member", "pass"])
    assert "PAS-1" in domain["rules"] and domain["policy_words"] > 50
    [pay] = [tool for tool in domain["tools"] if tool["name"] == "pay"]
    assert pay["writes"] and pay["inputSchema"]["required"] == ["member_id", "cents"]
    assert "Keep back $10.00" in cli("domains", "kiosk", "--policy").out


def test_tasks_hold_answers_only_when_asked(cli):
    task = kiosk_task("timeout_before")
    selection = ("tasks", task.id, "--domain", "kiosk", "--jsonl")
    [bare], [full] = cli(*selection).lines, cli(*selection, "--solutions").lines
    assert (bare["opening"], bare["start_rows"]) == (task.opening, 84) and not {"solution", "variant"} & set(bare)
    assert [step["writes"] for step in full["solution"]["steps"] if step.get("tool") == "pay"] == [False, True, True]
    assert full["solution"]["deciding_rules"]["PAS-3"] is False
    assert task.id in cli(*selection[:-1]).out


def test_show_gives_a_task_with_its_answer(cli):
    shown = cli("show", kiosk_task().id).out
    assert 'status "live" -> "refunded"' in shown and "PAS-2 The handling fee: true" in shown


def test_output_is_utf8_in_the_c_locale():
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for words, typed in [(["start", "kiosk-001"], ""), (["say", "-"], "é漢"), (["status"], "")]:
        done = subprocess.run(
            [*THINKINGBOX, "play", *words],
            input=typed.encode(),
            env=os.environ | plain,
            capture_output=True,
            check=True,
        )
    assert "Agent: é漢" in done.stdout.decode()


def test_a_terminal_gets_a_bar_with_counts_and_time_left():
    ours, theirs = pty.openpty()
    command = [*THINKINGBOX, "eval", "--domain", "kiosk", "-k", "2", "--agent", "reference"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        screen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    assert "━" in screen.decode() and "pass 12  fail 0  error 0" in screen.decode() and "left" in screen.decode()
