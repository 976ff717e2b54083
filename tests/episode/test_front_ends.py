"""One transcript gets the same events and verdict through every door."""

import asyncio
import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager

import pytest
from mcp import StdioServerParameters

import thinkingbox
from tests.support.attempts import changed, kiosk_task
from tests.support.command import THINKINGBOX, mcp_player
from tests.support.endpoint import replaying
from tests.support.mcp_player import play
from tests.support.wires import WIRES

pytestmark = pytest.mark.heavy

HANG_UP = {"tool": "end_conversation", "arguments": {}}


@contextmanager
def served(*arguments):
    command = [*THINKINGBOX, "serve", *arguments, "--http"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()


def test_a_transcript_with_a_second_request_and_a_mistake(cli, endpoint):
    task = kiosk_task("two_requests")
    slipped = [
        changed(step, status="live") if step is task.solution.steps[-1] else step for step in task.solution.steps
    ]
    slipped[3] = changed(slipped[3], cents=126_000)
    steps = [{"tool": "wave_wand", "arguments": {}}, *(step.plain() for step in slipped), {"say": "Ça y est."}, HANG_UP]
    once = ("eval", task.id, "--domain", "kiosk", "-k", 1, "-o")

    endpoint.answer = replaying({task.opening: steps})
    for wire in WIRES:
        endpoint.speak(wire)
        cli(*once, wire, *endpoint.flags)

    def function(session):
        for step in steps:
            session.say(step["say"]) if "say" in step else session.call(step["tool"], step["arguments"])

    thinkingbox.evaluate(function, tasks=task.id, domains="kiosk", trials=1, output="function")
    cli(*once, "command", "--agent-command", mcp_player({task.opening: steps}))

    arguments = [*THINKINGBOX[1:], "serve", task.id, "-o", "stdio"]
    asyncio.run(play(StdioServerParameters(command=THINKINGBOX[0], args=arguments, env=dict(os.environ)), steps))
    with served(task.id, "-o", "http") as (process, url):
        asyncio.run(play(url, steps, mode="legacy"))
        assert process.communicate(timeout=60)[0].startswith("FAIL\n  wrong_value") and process.returncode == 0

    cli("play", "start", task.id, "-o", "play")
    for step in steps:
        cli(
            "play",
            *(["say", step["say"]] if "say" in step else ["call", step["tool"], json.dumps(step["arguments"])]),
            "-o",
            "play",
        )

    doors = [*WIRES, "function", "command", "stdio", "http", "play"]
    kept = ("events", "outcome", "stop_reason", "findings", "diagnosis")
    rows = {door: {name: cli("export", door).lines[0][name] for name in kept} for door in doors}
    assert rows == dict.fromkeys(doors, rows["chat"])
    assert task.brief.later[0].text in [event["text"] for event in rows["chat"]["events"]]
    assert len(rows["chat"]["findings"]) == 2
    boards = cli("leaderboard", *doors, "--json").json["boards"]
    entries = [entry for board in boards for entry in board["entries"]]
    assert {entry["run"] for entry in entries} == set(doors)
    for entry in entries:  # A replay that disagreed would give another reason.
        unconfined = "Its agent was unconfined, so it could have read the answers."
        assert entry["why"] == (unconfined if entry["unconfined"] else "")
    assert {entry["run"] for entry in entries if entry["unconfined"]} - {"command"} == {
        "function",
        "stdio",
        "http",
        "play",
    }


@pytest.mark.parametrize(("steps", "printed"), [([], "The client did nothing"), ([{"say": "Hello."}], "FAIL")])
def test_ctrl_c_ends_a_served_attempt_and_grades_it(cli, steps, printed):
    with served(kiosk_task().id, "-o", "run") as (process, url):
        asyncio.run(play(url, steps))
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate(timeout=60)
    assert out.startswith(printed) and "Traceback" not in errors
    assert cli("report", "run", "--json").json["tasks"] == len(steps)
    cli("play", "start", kiosk_task("late").id, "-o", "run")


def test_over_stdio_the_verdict_comes_on_stderr_when_the_client_leaves():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "message_user", "arguments": {"text": "Hello."}}},
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*THINKINGBOX, "serve", kiosk_task().id], text=True, **pipes) as process:
        print(
            *(json.dumps({"jsonrpc": "2.0", **message}) for message in messages),
            sep="\n",
            file=process.stdin,
            flush=True,
        )
        greeting, reply = (json.loads(process.stdout.readline())["result"] for _ in range(2))
        out, errors = process.communicate(timeout=60)
    assert greeting["instructions"].endswith(kiosk_task().opening) and "My code is" in reply["content"][0]["text"]
    assert (out, process.returncode) == ("", 0) and "FAIL\n  missing_effect" in errors
