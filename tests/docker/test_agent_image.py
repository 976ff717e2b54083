import json
import os
import signal
import subprocess
import threading
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.attempts import ended, kiosk_solutions, kiosk_task, one_trial
from tests.support.cluster import ROOT
from tests.support.command import THINKINGBOX, eventually
from tests.support.containers import containers_of
from tests.support.endpoint import error, replaying, says
from thinkingbox.episode.backends.isolated.docker_image import BASE_VARIABLE

pytestmark = pytest.mark.docker
KEY = "the-owners-key-0123456789"
LOOK_AROUND = """
import json, os, socket, urllib.error, urllib.request
def reaches(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
def status(url):
    try:
        return urllib.request.urlopen(url, b"{}").status
    except urllib.error.HTTPError as refusal:
        return refusal.code
print(json.dumps({
    "user": os.getuid(),
    "read_only": bool(os.statvfs("/").f_flag & os.ST_RDONLY),
    "routes": open("/proc/net/route").readlines()[1:],
    "ours": [name for _, folders, files in os.walk("/opt") for name in folders + files if "thinkingbox" in name],
    "variables": dict(os.environ),
    "host": reaches(%d),
    "elsewhere": status("http://127.0.0.1:8700/another-trial/mcp"),
}))
"""


def solving(request):
    """The example, unlike our own loop, does not mend call ids that repeat."""
    answer = replaying(kiosk_solutions())(request) if request.get("tools") else says("Hello.")
    answer.calls = [(uuid4().hex, *call[1:]) for call in answer.calls]
    return answer


@pytest.fixture
def build(engine):
    """Makes an image from a folder, or from the text of a Python program."""
    tags = []

    def make(source, more="USER root"):
        if isinstance(source, str):
            Path("image").mkdir(exist_ok=True)
            Path("image/agent.py").write_text(source)
            Path("image/Dockerfile").write_text((ROOT / "examples/agent_image/Dockerfile").read_text() + more)
            source = Path("image")
        tags.append(f"thinkingbox-test-agent:{uuid4().hex[:8]}")
        arguments = {"BASE_IMAGE": os.environ[BASE_VARIABLE]}
        log = list(engine.build(str(source), tags[-1], buildargs=arguments, rm=True, decode=True))
        assert "error" not in log[-1], log
        return tags[-1]

    yield make
    for tag in tags:
        engine.remove_image(tag, force=True, noprune=True)
    assert not containers_of(engine, os.getpid())


@pytest.fixture
def example(build):
    return build(ROOT / "examples/agent_image")


def test_the_example_solves_tasks_through_the_owners_model(cli, example, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    endpoint.answer = solving
    done = cli("eval", "--domain", "kiosk", "-n", 3, "-k", 1, "-o", "run", "--agent-image", example, *endpoint.flags)
    assert f"{example} (an image, with {endpoint.model})" in done.out
    assert cli("eval", "--resume", "run", "-k", 2, "--json").json["passed"] == 6
    assert {headers["authorization"] for headers in endpoint.headers} == {f"Bearer {KEY}"}
    assert f"{example} with {endpoint.model}" in cli("export", "run").out
    assert "the image's model was" in cli("eval", "--resume", "run", "-m", "vllm/other", status=2).err


def test_it_has_no_key_no_file_of_ours_and_no_way_out(cli, build, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    row = one_trial(cli, kiosk_task(), "--agent-image", build(LOOK_AROUND % endpoint.server_port), *endpoint.flags)
    seen = json.loads(row["output"]["stdout"])
    variables = seen.pop("variables")
    assert seen == {"user": 65534, "read_only": True, "routes": [], "ours": [], "host": False, "elsewhere": 404}
    assert variables["OPENAI_API_KEY"] == "added-by-thinkingbox" and "[key]" not in str(variables)
    assert "PYTHONPATH" not in variables


@pytest.mark.parametrize(
    ("program", "reason", "words"),
    [
        ("raise SystemExit(75)", "agent_crash", "status 75"),
        ("raise SystemExit(127)", "agent_crash", "status 127"),
        ("import time; time.sleep(600)", "timeout", "past 3 seconds"),
        ("hoard = [bytearray(b'x' * 2**27) for _ in range(24)]", "agent_crash", "used up its 2,048 MB"),
    ],
    ids=["asks for another attempt", "would stop the run", "hangs", "floods"],
)
def test_an_agent_that_misbehaves_fails(cli, build, program, reason, words):
    row = one_trial(cli, kiosk_task(), "--agent-image", build(program), "--timeout", 3 if reason == "timeout" else 600)
    assert ended(row) == ("fail", reason) and words in row["events"][-1]["text"]


def test_the_providers_faults_are_not_the_agents(cli, example, endpoint):
    endpoint.answer = solving
    endpoint.script(says("Hello."), error(503, "Later."))
    flags = ("eval", "kiosk-001", "--domain", "kiosk", "-k", 1, "--agent-image", example, *endpoint.flags)
    summary = cli(*flags, "--json").json
    assert (summary["passed"], summary["replaced_attempts"]) == (1, 1)
    endpoint.script(error(404, "Which?"))
    assert "has no model" in cli(*flags, "--dry-run", status=2).err
    no_credit = error(400, "Your credit balance is too low.")
    endpoint.script(says("Hello."), no_credit, no_credit)
    assert "has no credit left" in cli(*flags, status=2).err
    endpoint.script(says("Hello."), no_credit, says("Hello."))  # As if it had repeated the agent's words.
    assert cli(*flags, "--json").json["stop_reasons"] == {"agent_crash": 1}


def test_what_cannot_work_is_refused(cli, build, example, endpoint):
    def refusal(*flags):
        return cli("eval", "--domain", "kiosk", *flags, status=2).err

    assert "Docker has no image no-such-agent." in refusal("--agent-image", "no-such-agent")
    assert "declares the volume /data" in refusal("--agent-image", build("", "VOLUME /data"))
    assert "not both" in refusal("--agent-image", example, "--agent", "idle")
    assert "writes its own requests" in refusal("--agent-image", example, *endpoint.flags, "--temperature", 1)
    assert "cannot see what an image spends" in refusal("--agent-image", example, *endpoint.flags, "--budget", 1)
    assert "could not be started" in refusal(
        "--agent-image", os.environ[BASE_VARIABLE], "--timeout", 5, "-n", 1, "-k", 1
    )


def test_an_experiment_may_vary_an_images_model(cli, example, endpoint):
    Path("e.toml").write_text(
        f'[run]\ndomains = "kiosk"\nlimit = 1\ntrials = 2\nagent_image = "{example}"\nbase_url = "{endpoint.url}"\n'
        '[factors]\nmodel = ["vllm/one", "vllm/two"]\n'
    )
    cli("experiment", "e.toml")
    assert {request["model"] for request in endpoint.requests if request.get("tools")} == {"one", "two"}


def test_ctrl_c_leaves_no_container(engine, example, endpoint):
    released = threading.Event()
    endpoint.answer = lambda request: (released.wait(600), error(503, "Late."))[1]
    endpoint.script(says("Hello."))
    command = [*THINKINGBOX, "eval", "--domain", "kiosk", "-c", "2", "--workers", "1", "--agent-image", example]
    with subprocess.Popen([*command, *endpoint.flags], stderr=subprocess.PIPE, text=True) as run:
        eventually(lambda: len(endpoint.requests) == 3, 300)
        assert len(containers_of(engine, run.pid)) == 4
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=120)[1]
    released.set()
    assert run.returncode == 130 and "Traceback" not in said and not containers_of(engine, run.pid), said
