import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.attempts import Plain, ended, kiosk_task, one_trial
from tests.support.command import THINKINGBOX, eventually, gone, mcp_player, python
from thinkingbox.base.processes import MAX_OUTPUT_BYTES

pytestmark = pytest.mark.heavy

FAMILY = "sleep 600 & echo $! >> pids; (setsid sleep 600 & echo $! >> pids); echo $$ >> pids"
"""A child, an orphan in a session of its own, and the shell."""


def run(cli, command, *flags, status=0):
    return one_trial(cli, kiosk_task(), "--agent-command", command, *flags, status=status)


def started():
    return [int(pid) for pid in Path("pids").read_text().split()] if Path("pids").exists() else []


def test_a_program_solves_a_task_and_its_stdout_is_its_last_message(cli):
    plain = Plain()
    Path("last.txt").write_text(plain.tell.say)
    player = mcp_player({plain.task.opening: [step.plain() for step in plain.steps[:-1]]})
    row = run(cli, f"{player} && cat last.txt && echo a log line >&2", "--say-stdout")
    assert ended(row) == ("pass", "done") and row["output"] == {"stdout": plain.tell.say, "stderr": "a log line\n"}
    assert "a log line" in cli("show", row["task"], "--run", "run").out


def test_each_trial_gets_the_prompt_as_text_and_an_address_of_its_own(cli):
    Path("extra.txt").write_text("$(touch hacked) `touch hacked`")
    command = 'printf %s "$THINKINGBOX_PROMPT"; cat "$THINKINGBOX_MCP_CONFIG" >&2'
    cli("eval", "--domain", "kiosk", "-k", 1, "-o", "run", "--system-prompt", "extra.txt", "--agent-command", command)
    rows = cli("export", "run").lines
    urls = {json.loads(row["output"]["stderr"])["mcpServers"]["thinkingbox"]["url"] for row in rows}
    assert len(urls) == 6 and all(url.startswith("http://127.0.0.1:") and len(url.split("/")[3]) >= 32 for url in urls)
    prompt = rows[0]["output"]["stdout"]
    assert prompt.endswith(rows[0]["events"][0]["text"]) and "message_user" in prompt and "$(touch hacked)" in prompt
    assert not Path("hacked").exists()


@pytest.mark.parametrize(("then", "reason"), [("sleep 600", "timeout"), ("exit", "done")])
def test_a_program_and_its_children_end_with_the_trial(cli, then, reason):
    row = run(cli, f"{FAMILY}; echo so far; {then}", "--timeout", 2 if reason == "timeout" else 600)
    assert ended(row) == ("fail", reason) and row["output"] == {"stdout": "so far\n"}
    assert len(started()) == 3 and eventually(lambda: all(map(gone, started())))


@pytest.mark.parametrize(("workers", "sent"), [(1, signal.SIGINT), (2, signal.SIGINT), (2, signal.SIGKILL)])
def test_programs_end_with_the_run(workers, sent):
    flags = ["--domain", "kiosk", "-c", "2", "--workers", str(workers), "--agent-command", f"{FAMILY}; sleep 600"]
    with subprocess.Popen([*THINKINGBOX, "eval", *flags], stderr=subprocess.PIPE, text=True) as process:
        eventually(lambda: len(started()) == 6, 120)
        os.kill(process.pid, sent)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert eventually(lambda: all(map(gone, started())))


def test_a_program_ends_even_if_its_harness_is_killed():
    flags = ["--domain", "kiosk", "-c", "1", "--agent-command", "sleep 600 & echo $! $$ >> pids; wait"]
    with subprocess.Popen([*THINKINGBOX, "eval", *flags]) as process:
        eventually(started, 120)
        process.kill()
    assert eventually(lambda: all(map(gone, started())))


@pytest.mark.parametrize(("status", "ending"), [(1, ("fail", "agent_crash")), (75, ("error", "provider_error"))])
def test_an_exit_status_says_whose_fault_it_was(cli, status, ending):
    row = run(cli, f"echo no luck >&2; exit {status}", status=3 * (status == 75))
    assert ended(row) == ending and row["events"][-1]["text"] == f"The command exited with status {status}. no luck"


def test_a_crash_is_named_and_the_run_is_not_resumed_with_another_script(cli):
    Path("mine.py").write_text("raise ExceptionGroup('all', [KeyError('CHAT_URL')])")
    assert run(cli, python("mine.py"))["events"][-1]["text"].endswith("status 1. KeyError: 'CHAT_URL'")
    cli("eval", "--resume", "run")
    Path("mine.py").write_text("pass")
    assert "the agent's code was" in cli("eval", "--resume", "run", status=2).err


def test_a_program_that_does_not_exist_stops_the_run(cli):
    result = cli("eval", "--domain", "kiosk", "--workers", 1, "-o", "run", "--agent-command", "no-such-agent", status=2)
    assert "could not be started" in result.err and "no-such-agent" in result.err and not Path("run").exists()


def test_only_the_end_of_a_flood_is_kept_and_no_key(cli, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", key := "acme-0123456789")
    row = run(cli, r"yes | head -c 3000000 >&2; printf '\377 %s' $ACME_TOKEN >&2")
    assert row["output"]["stderr"].endswith("y\n\ufffd [key]") and len(row["output"]["stderr"]) <= MAX_OUTPUT_BYTES
    assert "cannot hold a key" in cli("eval", "--agent-command", f"agent --key {key}", status=2).err
