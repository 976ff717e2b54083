"""The settings and headers of the user model and the judge, and what a resumed or compared run makes of a change."""

from pathlib import Path

import pytest

from tests.support.attempts import kiosk_task
from tests.support.endpoint import calls, says
from tests.support.wires import WIRES, history
from thinkingbox import evaluate
from thinkingbox.base.async_bridge import run_in_background
from thinkingbox.base.errors import InputError
from thinkingbox.integrations.rl.episode_factory import EpisodeFactory

SPELLED = {
    "chat": {"max_tokens": 900, "reasoning_effort": "low"},
    "responses": {"max_output_tokens": 900, "reasoning": {"effort": "low"}},
    "messages": {"max_tokens": 900, "output_config": {"effort": "low"}, "thinking": {"type": "adaptive"}},
}


@pytest.fixture
def run(cli, endpoint, side):
    """The agent asks one question and hangs up. The side model plays the user, or the judge."""
    side.answer = lambda request: says("YES")
    endpoint.answer = lambda request: calls(("end_conversation", {})) if history(request)[1:] else says("Ready?")

    def start(*flags, folder="run", status=0):
        return cli("eval", kiosk_task().id, "--domain", "kiosk", "-k", 1, "-o", folder, *flags, status=status)

    return start


@pytest.mark.parametrize("side_wire", WIRES)
@pytest.mark.parametrize("role", ["user", "judge"])
def test_a_role_takes_the_portable_settings_and_any_field_for_itself_alone(cli, run, endpoint, side, role, side_wire):
    side.speak(side_wire)
    pairs = ["temperature=0.3", "reasoning_effort=low", "max-tokens=900", "extra.depth=2"]
    own = [word for pair in pairs for word in (f"--{role}-setting", pair)]
    run(*endpoint.flags, "-M", "top_k=5", *side.flags_as(role), *own)
    expected = SPELLED[side_wire] | {"temperature": 0.3, "extra": {"depth": 2}}
    assert side.requests and all(sent.items() >= expected.items() and "top_k" not in sent for sent in side.requests)
    assert endpoint.requests[0]["top_k"] == 5 and not endpoint.requests[0].keys() & expected.keys()
    assert cli("report", "run", "--json").json[role]["settings"].items() >= expected.items()
    cli("report", "run", "--html", "page.html")
    assert "depth" in Path("page.html").read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--user-setting", "temperature=0"], "--user-setting needs --user-model"),
        (["--judge-header", "X-Team: $HOME"], "--judge-header needs --judge-model"),
        (["--header", "X-Team: $HOME"], "--header needs a model"),
        (["--judge-model", "vllm/m", "--judge-setting", "temperature"], "--judge-setting takes KEY=VALUE"),
        (["--user-model", "vllm/m", "--user-setting", "temperature=low"], "temperature must be a number"),
        (["--user-model", "vllm/m", "--user-setting", "api_key=abc"], "cannot hold a key"),
        (["-m", "vllm/m", "-M", "stream=no"], "stream must be true or false"),
        (["-m", "vllm/m", "-M", "max_tokens.x=1"], "max_tokens must be a whole number"),
    ],
)
def test_bad_input_is_named(run, flags, words):
    assert words in run(*flags, status=2).err


def test_python_and_experiment_files_take_role_settings(cli, run, endpoint, side):
    user = {"user_model": side.model, "user_base_url": side.url, "user_settings": {"temperature": 0.3}}
    evaluate(model=endpoint.model, base_url=endpoint.url, tasks=kiosk_task().id, domains="kiosk", trials=1, **user)
    assert side.requests.pop()["temperature"] == 0.3
    Path("trial.toml").write_text(
        f'[run]\nmodel = "{endpoint.model}"\nbase_url = "{endpoint.url}"\ndomains = "kiosk"\nlimit = 1\ntrials = 2\n'
        f'user_model = "openrouter/m"\nuser_base_url = "{side.url}"\n'
        'user_settings = { reasoning_effort = "low", reasoning.exclude = true }\n'
        "[factors]\ntemperature = [0, 1]\n"
    )
    cli("experiment", "trial.toml", "--workers", 1)
    assert side.requests[-1]["reasoning"] == {"effort": "low", "exclude": True}


def test_training_takes_the_users_settings(side):
    side.answer = lambda request: says("Hello.")
    arena = EpisodeFactory({"user_model": side.model, "user_base_url": side.url, "user_settings": {"temperature": 0.3}})
    run_in_background(arena.check()).result()
    arena.close()
    assert side.requests[0]["temperature"] == 0.3
    with pytest.raises(InputError, match="needs --user-model"):
        EpisodeFactory({"user_settings": {"temperature": 0.3}})


@pytest.mark.parametrize("role", ["user", "judge"])
def test_a_resumed_run_keeps_a_roles_settings_and_refuses_others(cli, run, endpoint, side, role):
    run(*endpoint.flags, *side.flags_as(role), f"--{role}-setting", "temperature=0.3")
    refusal = cli("eval", "--resume", "run", f"--{role}-setting", "temperature=1", status=2).err
    label = {"user": "user model", "judge": "judge"}[role]
    assert f"the {label}'s setting temperature was 0.3, and is now 1." in refusal
    cli("eval", "--resume", "run", "-k", 2)
    cli("eval", "--resume", "run", "-k", 3, f"--{role}-setting", "temperature=0.3")
    assert {request["temperature"] for request in side.requests} == {0.3}


def test_a_judge_that_is_named_later_brings_its_settings(cli, run, endpoint, side):
    run(*endpoint.flags)
    cli("eval", "--resume", "run", *side.flags_as("judge"), "--judge-setting", "temperature=0")
    assert {request["temperature"] for request in side.requests} == {0}


@pytest.mark.parametrize(
    ("model", "changed"),
    [("claude-opus-5-5", 'output_config.effort was "high", and is now "low"'), ("claude-haiku-4-5", "budget_tokens")],
)
def test_claude_resumes_with_its_effort_and_not_with_another(cli, run, endpoint, model, changed):
    flags = ("-m", f"anthropic/{model}", "--base-url", endpoint.url, "--reasoning-effort", "high")
    run(*flags)
    assert changed in cli("eval", "--resume", "run", "--reasoning-effort", "low", status=2).err
    cli("eval", "--resume", "run", "-k", 2, *flags)
    cli("eval", "--resume", "run", "-k", 3)
    assert {request["max_tokens"] for request in endpoint.requests} == {64_000}
    assert "max_tokens" in cli("report", "run", "--json").json["agent"]["defaults"]


def test_streaming_may_be_turned_off_on_resuming_and_changes_no_fingerprint(cli, run, endpoint):
    before = run(*endpoint.flags, "--json").json["fingerprint"]
    after = cli("eval", "--resume", "run", "-k", 2, "-M", "stream=false", "--json").json["fingerprint"]
    assert not endpoint.requests[-1].get("stream") and before == after


def test_runs_whose_users_differ_in_a_setting_are_not_comparable(cli, run, endpoint, side):
    run(*endpoint.flags, *side.flags_as("user"), folder="a")
    run(*endpoint.flags, *side.flags_as("user"), "--user-setting", "temperature=1", folder="b")
    obstacles = cli("compare", "a", "b", "--json").json["obstacles"]
    assert obstacles == ["The user model's setting temperature is not set in A, and 1 in B."]


@pytest.fixture
def gateway_key(monkeypatch):
    monkeypatch.setenv("GATEWAY", "made-up-0123456789")
    return "X-Gateway: $GATEWAY"


def test_headers_stay_with_their_address(cli, run, endpoint, side, gateway_key):
    run(*endpoint.flags, "--header", gateway_key, "--judge-model", endpoint.model, *side.flags_as("user"))
    models = cli("report", "run", "--json").json
    assert models["agent"]["headers"] == models["judge"]["headers"] == {"x-gateway": "$GATEWAY"}
    assert models["user"]["headers"] == {}
    moved = cli("eval", "--resume", "run", "--base-url", side.url, "--json").json
    assert moved["agent"]["headers"] == {}


def test_a_run_from_elsewhere_must_have_its_headers_named_again(cli, run, endpoint, gateway_key):
    run(*endpoint.flags, "--header", gateway_key)
    Path("run").rename("moved")
    again = ("eval", "--resume", "moved", "--base-url", endpoint.url)
    assert "add: --header 'x-gateway: $GATEWAY'" in cli(*again, status=2).err
    cli(*again, "--header", gateway_key)
