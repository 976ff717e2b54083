"""Each example solves a task against our MCP server, with a scripted model on loopback."""

import asyncio
import json
import subprocess
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from tests.support.attempts import ended, kiosk_task, one_trial
from tests.support.command import THINKINGBOX, python
from tests.support.endpoint import calls, says
from tests.support.loopback import LoopbackHttpServer
from tests.support.mcp_player import play
from tests.support.wires import instructions

pytestmark = pytest.mark.heavy

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("example", "model"),
    [("openai_agents_sdk.py", "some-model"), ("inspect_agent.py", "openai-api/loopback/some-model")],
)
def test_an_agent_of_another_framework(cli, endpoint, monkeypatch, tmp_path, example, model):
    for prefix in ("OPENAI", "LOOPBACK"):
        monkeypatch.setenv(f"{prefix}_BASE_URL", endpoint.url)
        monkeypatch.setenv(f"{prefix}_API_KEY", "none")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    task = kiosk_task("two_requests")
    turns = [("message_user", {"text": s.say}) if s.say else (s.tool, s.arguments) for s in task.solution.steps]
    endpoint.script(*(calls(turn, call_id=f"call{n}") for n, turn in enumerate(turns)), says("Goodbye."))
    row = one_trial(cli, task, "--agent-command", python(EXAMPLES / example, model))
    assert ended(row) == ("pass", "done"), row["output"]
    said = [event["text"] for event in row["events"] if event["actor"] == "agent" and event["kind"] == "message"]
    told = instructions(endpoint.requests[0])
    assert task.setting.rules["GEN-1"].text in told and said[-1] == "Goodbye."
    assert "only what you send with the tool message_user" in told and "outside a tool call" not in told


@pytest.mark.parametrize("example", ["pydantic_ai_agent.py", "langgraph_agent.py"])
def test_a_function_over_another_framework(cli, endpoint, monkeypatch, example):
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("MODEL", "openai:gpt-4o")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    task = kiosk_task("two_requests")
    turns = [
        says(step.say) if step.say else calls((step.tool, step.arguments), call_id=f"call{n}")
        for n, step in enumerate(task.solution.steps)
    ]
    endpoint.script(*turns, says("Both are done."), calls(("end_conversation", {}), call_id="end"), says("Goodbye."))
    flags = ["--domain", "kiosk", "-k", "1", "-o", "run", "--budget", "5", "--agent", f"{EXAMPLES / example}:agent"]
    subprocess.run([*THINKINGBOX, "eval", task.id, *flags], check=True)  # The frameworks leave their sockets open.
    [row] = cli("export", "run").lines
    assert ended(row) == ("pass", "done"), row["events"][-1]
    said = [event["text"] for event in row["events"] if event["actor"] == "agent" and event["kind"] != "call"]
    assert said[-1] == "Goodbye." and task.setting.rules["GEN-1"].text in instructions(endpoint.requests[0])
    assert row["usage"]["agent"]["requests"] == len(endpoint.requests) == len(turns) + 3
    assert row["cost"] > 0


def test_an_agent_behind_its_own_chat_endpoint(cli, monkeypatch):
    task, heard = kiosk_task("two_requests"), []
    steps = [step.plain() for step in task.solution.steps]

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            heard.append(request["message"])
            work = []
            while steps and "tool" in steps[0]:
                work.append(steps.pop(0))
            asyncio.run(play(request["mcp_url"], work))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"reply": steps.pop(0)["say"] if steps else "That is all."}).encode())

    with LoopbackHttpServer(Service) as service:
        monkeypatch.setenv("CHAT_URL", f"http://127.0.0.1:{service.server_port}/chat")
        row = one_trial(cli, task, "--agent-command", python(EXAMPLES / "http_chat_agent.py"))
    assert ended(row) == ("pass", "done"), row["output"]
    assert heard[:3] == [turn.text for turn in task.brief.turns()]
