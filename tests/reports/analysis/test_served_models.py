"""Who really answered: as it is stored and shown, and the warnings when it changes."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest

import kiosk
from tests.support import wires
from tests.support.attempts import kiosk_task
from tests.support.browser import viewing
from tests.support.endpoint import Http, calls, says
from thinkingbox import load_task

pytestmark = pytest.mark.heavy

HERE = "http://127.0.0.1"
CHANGED = "has changed within the run"


def answer_as(endpoint, model, wire="chat", headers=None, **fields):
    """The agent asks one question and hangs up. A user model or a judge, which has no tools, agrees."""

    def answer(request):
        turn = calls(("end_conversation", {})) if wires.history(request)[1:] else says("Ready?")
        body = getattr(wires, wire)(turn if "tools" in request else says("YES"))
        return Http(200, body | {"model": model() if callable(model) else model} | fields, headers or {})

    endpoint.answer = answer


@pytest.fixture
def run(cli, endpoint):
    def start(folder, *flags):
        return cli("eval", kiosk_task().id, "--domain", "kiosk", "-k", 1, "-o", folder, *endpoint.flags, *flags)

    return start


def trial_page():
    with viewing("run") as url:
        return httpx2.get(f"{url}/trials/run?task={kiosk_task().id}&trial=1", trust_env=False, timeout=60).text


def test_each_role_is_stored_and_shown(cli, run, endpoint, side, wire):
    answer_as(endpoint, "big-2026-01-01", wire)
    answer_as(side, "small-7", provider="Together")
    text = run("run", *side.flags_as("user")).out
    assert cli("export", "run").lines[0]["answered_by"] == {
        "agent": [{"model": "big-2026-01-01", "host": HERE}],
        "user": [{"model": "small-7", "host": "Together"}],
    }
    address = f"{HERE}:{urlsplit(endpoint.url).port}"
    assert f"big-2026-01-01 at {address}<" in trial_page()
    assert f"Answered as the agent: big-2026-01-01 at {address} (1 trial)." in text and "Warning: The model" not in text
    served = cli("report", "run", "--json").json["answered_by"]["user"]
    assert served == [{"model": "small-7", "host": "Together", "asked": side.model, "trials": 1}]
    cli("report", "run", "--html", "page.html")
    assert "small-7 at Together" in Path("page.html").read_text() and "small-7 at Together" in trial_page()


@pytest.mark.parametrize(
    ("headers", "stored"),
    [
        ({"x-ms-served-model": "gpt-5-2025-08-07"}, {"model": "gpt-5-2025-08-07", "host": HERE}),
        ({"x-inference-provider": "deepinfra"}, {"model": "alias", "host": "deepinfra"}),
        (
            {"x-litellm-model-name": "azure/gpt-5", "x-litellm-model-api-base": "https://me:pw@eu.example:8/v1?key=1"},
            {"model": "azure/gpt-5", "host": "https://eu.example"},
        ),
        ({"x-litellm-model-api-base": "http://["}, {"model": "alias", "host": HERE}),
    ],
)
def test_a_gateways_headers_outrank_the_name_that_it_echoes(cli, run, endpoint, headers, stored):
    answer_as(endpoint, "alias", headers=headers)
    run("run")
    assert cli("export", "run").lines[0]["answered_by"] == {"agent": [stored]}


def test_a_change_after_resuming_is_warned_of_at_once_and_in_every_report(cli, run, endpoint):
    answer_as(endpoint, "m-1")
    run("run")
    answer_as(endpoint, "m-2")
    resumed = cli("eval", "--resume", "run", "-k", 3)
    assert resumed.err.count(CHANGED) == 1
    assert f"was m-2 at {HERE} (2 trials), m-1 at {HERE} (1 trial)" in cli("report", "run").out
    assert any(CHANGED in warning for warning in cli("compare", "run", "run", "--json").json["warnings"])


def test_a_new_fingerprint_or_port_or_a_missing_name_is_no_change(cli, run, endpoint, side):
    answer_as(endpoint, "m-1", system_fingerprint="fp_a")
    run("run")
    names = iter(["m-1", None])
    answer_as(side, lambda: next(names), system_fingerprint="fp_b")
    resumed = cli("eval", "--resume", "run", "-k", 2, "--base-url", side.url)
    assert side.requests and CHANGED not in resumed.out + resumed.err


@pytest.mark.parametrize("role", ["agent", "user"])
def test_two_runs_that_name_one_model_are_warned_of_when_its_host_differs(cli, run, endpoint, side, role):
    answer_as(endpoint, "m-1")
    answer_as(side, "m-1")
    for folder, host in {"a": "Fireworks", "same": "Fireworks", "b": "DeepInfra"}.items():
        answer_as(endpoint if role == "agent" else side, "m-1", provider=host)
        run(folder, *side.flags_as("user"))
    assert cli("compare", "a", "same", "--json").json["warnings"] == []
    text = " ".join(cli("compare", "a", "b").out.split())
    assert f"as the {role}, but it was m-1 at Fireworks (1 trial) in A, and m-1 at DeepInfra (1 trial) in B." in text


def test_models_that_differ_on_purpose_raise_no_alarm(cli, run, endpoint):
    answer_as(endpoint, lambda: endpoint.requests[-1]["model"] + "-0101")
    run("a")
    run("b", "-m", "openai-compatible/other")
    assert cli("compare", "a", "b", "--json").json["warnings"] == []
    Path("trial.toml").write_text(
        f'[run]\nbase_url = "{endpoint.url}"\ndomains = "kiosk"\nlimit = 1\ntrials = 2\nconcurrency = 1\n'
        '[factors]\nmodel = ["vllm/one", "vllm/two"]\n'
    )
    summary = cli("experiment", "trial.toml", "--workers", 1, "--json").json
    assert {served["model"] for served in summary["answered_by"]["agent"]} == {"one-0101", "two-0101"}
    assert not any(CHANGED in warning for warning in summary["warnings"])


def test_a_servers_name_stays_short_text_without_a_key(cli, run, endpoint, monkeypatch):
    key = "sk-made-up-0123456789abcdef"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    answer_as(endpoint, f"<img src=x>\x1b[2J\n\ud800{'x' * 160}{key}{'y' * 100_000}", provider={"no": "text"})
    text = run("run").out
    (stored,) = cli("export", "run").lines[0]["answered_by"]["agent"]
    assert len(stored["model"]) == 200 and stored["host"] == HERE and "sk-made" not in json.dumps(stored)
    assert "<img src=x>" in text and "\x1b" not in text
    cli("report", "run", "--html", "page.html")
    for page in (Path("page.html").read_text(), trial_page()):
        assert "&lt;img src=x&gt;" in page and "<img src=x>" not in page


def test_a_shared_page_names_no_folder_or_address(cli, run, endpoint):
    names = (f"/home/someone/models/q{number}.gguf" for number in range(99))
    answer_as(endpoint, lambda: next(names))
    assert CHANGED in " ".join(run("run").out.split())
    cli("report", "run", "--html", "page.html")
    page = Path("page.html").read_text()
    assert CHANGED in page and ".gguf" in page and "someone" not in page and "127.0.0.1" not in page


def test_a_later_judge_is_stored_beside_the_agent(cli, endpoint, side):
    answer_as(endpoint, "big-1")
    answer_as(side, "judge-1")
    task = next(task for task in map(load_task, kiosk.domain.slots) if task.rubrics)
    cli("eval", task.id, "--domain", "kiosk", "-k", 1, "-o", "run", *endpoint.flags)
    cli("eval", "--resume", "run", *side.flags_as("judge"))
    stored = cli("export", "run").lines[0]["answered_by"]
    assert {role: found[0]["model"] for role, found in stored.items()} == {"agent": "big-1", "judge": "judge-1"}
