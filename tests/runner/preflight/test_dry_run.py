"""`--dry-run`, and a run's opening checks, against servers that are set up well and badly."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import bench
from tests.support.attempts import kiosk_solutions
from tests.support.endpoint import calls, error, says
from tests.support.local_server import PROBE, LocalServer, chatty, drop_oldest, middle_out, obedient
from tests.support.wires import history, instructions
from thinkingbox.episode.backends.interface import DirectBackend

pytestmark = pytest.mark.heavy

KIOSK = ("eval", "--domain", "kiosk", "--workers", 1, "--max-retries", 0)
DRY = (*KIOSK, "--dry-run")
LARGE = (*KIOSK, "-k", 40, "-o", "run")
RETAIL = ("eval", "retail-001", "retail-026", "travel-076", "--workers", 1, "--dry-run")
AS_TEXT = f'<tool_call>\n{{"name": "{PROBE}", "arguments": {{"parcel_id": "P-482"}}}}\n</tool_call>'


def refusing(endpoint, is_refused, message, status=400):
    server = LocalServer()
    endpoint.answer = lambda request: error(status, message) if is_refused(request) else server(request)


def size_of(request):
    return len(json.dumps(request))


def test_a_sound_set_up_is_proved_and_nothing_is_stored(cli, endpoint, wire):
    endpoint.answer = LocalServer()
    result = cli(*DRY, "--price", "10,50", "--json", *endpoint.flags).json
    [proof] = result["proofs"]
    assert proof["answered_by"] == [{"model": "m", "host": "http://127.0.0.1"}] and not result["warnings"]
    call, tools, size = proof["proved"]
    assert "read the result" in call and "tools of kiosk" in tools and size.startswith("It read the whole")
    spent = result["spent"]
    assert spent["requests"] == len(endpoint.requests) == 6 and list(Path().iterdir()) == []
    assert spent["cost"] == pytest.approx((spent["input_tokens"] * 10 + spent["output_tokens"] * 50) / 1e6)
    assert "It cost $0." in cli(*DRY, "--price", "10,50", *endpoint.flags).out


def test_an_unknown_cost_is_given_its_own_reason(cli, endpoint):
    endpoint.answer = LocalServer()
    assert "no known price" in cli(*DRY, *endpoint.flags).out
    own_agent = ("--agent-command", "true", *endpoint.flags_as("user"), "--price", "user=1,2")
    assert "your own agent spends" in cli(*DRY, *own_agent).out


def test_the_largest_prompt_is_as_large_as_any_of_the_run_and_every_set_of_tools_is_sent(cli, endpoint):
    endpoint.answer = LocalServer()
    out = cli(*RETAIL, *endpoint.flags).out
    assert "tools of retail, travel." in out and "retail-026, the longest of 3 tasks" in out
    largest = max(map(size_of, endpoint.requests))
    tasks = cli("tasks", "retail-001", "retail-026", "travel-076", "--jsonl", "--solutions").lines
    endpoint.answer = LocalServer(solutions={task["opening"]: task["solution"]["steps"] for task in tasks})
    endpoint.requests.clear()
    cli(*RETAIL[:-1], "-k", 1, *endpoint.flags)
    assert 1 <= largest / max(map(size_of, endpoint.requests)) < 2


def test_a_refused_set_of_tools_is_named(cli, endpoint):
    refusing(endpoint, lambda request: "flight" in json.dumps(request.get("tools")), "Invalid schema")
    assert "among the tools of travel" in cli(*RETAIL, *endpoint.flags, status=2).err


def test_no_call_of_a_model_reaches_a_backend(cli, endpoint, side, monkeypatch):
    made, call = [], DirectBackend.call
    monkeypatch.setattr(DirectBackend, "call", lambda self, *sent: made.append(sent) or call(self, *sent))

    def eager(request, seen):
        tools = [tool["function"]["name"] for tool in request.get("tools", [])]
        if not tools or len(history(request)) > 1:
            return obedient(request, seen)
        return calls(*((tool, {"from": "the model"}) for tool in tools))

    endpoint.answer = side.answer = LocalServer(eager)
    out = cli("eval", "telecom-001", "--suite", "dual", "--dry-run", *endpoint.flags, *side.flags_as("user")).out
    assert "with the user's tools of telecom" in out and out.count("It made a tool call") == 2
    assert made and "the model" not in json.dumps(made)


@pytest.mark.parametrize("command", [DRY, LARGE], ids=["dry run", "run"])
class TestFaults:
    def test_calls_left_as_text(self, cli, endpoint, wire, command):
        endpoint.answer = LocalServer(lambda request, seen: says(AS_TEXT))
        err = cli(*command, *endpoint.flags, status=2).err
        assert "as text, in the Hermes format" in err and "--tool-call-parser hermes" in err
        assert len(endpoint.requests) <= 4 and ("--resume run" in err) == (command is LARGE)

    @pytest.mark.parametrize("counts", ["all", "uncached"])
    def test_a_template_that_drops_the_tools(self, cli, endpoint, wire, command, counts):
        endpoint.answer = LocalServer(chatty, shows_tools=False, counts=counts)
        assert "does not show the model its tools" in cli(*command, *endpoint.flags, status=2).err

    @pytest.mark.parametrize(
        ("status", "message"),
        [
            (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
            (400, "registry.ollama.ai/library/small:latest does not support tools"),
            (500, "tools param requires --jinja flag"),
        ],
    )
    def test_a_server_that_refuses_tools(self, cli, endpoint, command, status, message):
        refusing(endpoint, lambda request: "tools" in request, message, status)
        err = cli(*command, *endpoint.flags, status=2).err
        assert message in err and "takes the same request without tools" in err

    def test_refused_settings_are_named_with_their_flags(self, cli, endpoint, wire, command):
        refusing(endpoint, lambda request: request.keys() & {"temperature", "top_k"}, "Bad request")
        flags = ("--temperature", 0.5, "-M", "top_k=4", "-M", "top_p=0.9", "--max-tokens", 900)
        err = cli(*command, *flags, *endpoint.flags, status=2).err
        assert "temperature=0.5, which --temperature sets" in err and "top_k=4, which -M top_k sets" in err
        assert "top_p" not in err and "900" not in err.partition("error:")[2].replace(endpoint.url, "")

    def test_an_answer_that_is_all_reasoning(self, cli, endpoint, wire, command):
        endpoint.answer = LocalServer(lambda request, seen: says(None, thought="The parcel is here."))
        assert "the wrong reasoning parser" in cli(*command, *endpoint.flags, status=2).err

    @pytest.mark.parametrize(("cut", "words"), [(None, "has no room"), (drop_oldest, "cuts prompts")])
    def test_a_window_that_holds_the_first_request_and_no_solution(self, cli, endpoint, wire, command, cut, words):
        endpoint.answer = LocalServer(window=12_000, cut=cut)
        flags = ("--dry-run",) if command is DRY else ("-k", 200)
        err = cli("eval", "retail-001", *flags, *endpoint.flags, status=2).err
        assert words in err and "--ctx-size" in err and len(endpoint.requests) < 12


def test_a_refused_default_is_named_with_the_way_to_remove_it(cli, endpoint):
    endpoint.speak("responses")
    refusing(endpoint, lambda request: "store" in request, "Bad request")
    assert "-M store=null removes" in cli(*DRY, *endpoint.flags, status=2).err


def test_a_refused_setting_of_the_judge_is_named_with_its_flag(cli, endpoint):
    refusing(endpoint, lambda request: "temperature" in request, "Bad request")
    flags = (*endpoint.flags_as("judge"), "--judge-setting", "temperature=0")
    assert "which --judge-setting temperature sets" in cli(*DRY, *flags, status=2).err


def test_a_wrong_key_costs_one_request(cli, endpoint, wire):
    endpoint.answer = lambda request: error(401, "Who are you?")
    assert "wants a key" in cli(*DRY, "--temperature", 1, *endpoint.flags, status=2).err
    assert len(endpoint.requests) == 1


def test_an_endpoint_that_is_down_proves_nothing(cli, endpoint, wire):
    endpoint.answer = lambda request: error(500, "Down")
    result = cli(*DRY, "--json", *endpoint.flags, status=2)
    [proof] = result.json["proofs"]
    assert proof["proved"] == [] and "no usable answer" in proof["fault"] and proof["fault"] in result.err


def test_a_dry_run_says_when_it_waits_for_a_busy_provider(cli, endpoint):
    endpoint.answer = LocalServer()
    endpoint.script(error(429, "Slow down", **{"retry-after-ms": 400}))
    assert "HTTP 429" in cli(*DRY, "--max-retries", 1, *endpoint.flags).err


def test_a_history_that_is_refused_on_the_second_turn(cli, endpoint, wire):
    refusing(endpoint, lambda request: len(history(request)) > 1, "Unexpected message")
    assert "the model's own tool call and its result" in cli(*DRY, *endpoint.flags, status=2).err


def test_a_history_that_is_refused_when_the_user_writes_again(cli, endpoint, wire):
    refusing(endpoint, lambda request: len(history(request)) > 3, "Unexpected message")
    assert "the user writes again" in cli(*DRY, *endpoint.flags, status=2).err


def test_an_output_limit_that_no_answer_fits(cli, endpoint, wire):
    endpoint.answer = LocalServer(lambda request, seen: says(None, "length", thought="Let me think"))
    assert "Raise --max-tokens" in cli(*DRY, "--max-tokens", 20, *endpoint.flags, status=2).err


def test_a_model_that_rambles_to_its_limit_once_is_asked_again(cli, endpoint, wire):
    endpoint.answer = LocalServer()
    endpoint.script(says("The parcel is a parcel that is a parcel", "length"))
    assert "It made a tool call, and read the result" in cli(*DRY, "--max-tokens", 20, *endpoint.flags).out


def test_a_model_that_repeats_a_call_to_its_limit_is_not_blamed_on_its_parser(cli, endpoint, wire):
    endpoint.answer = LocalServer(lambda request, seen: calls(*[(PROBE, {"parcel_id": "P-482"})] * 3, ending="length"))
    assert "The server parses its tool calls" in cli(*DRY, "--max-tokens", 20, *endpoint.flags, status=3).out


def test_a_cut_in_the_middle_that_the_counts_barely_show(cli, endpoint):
    endpoint.answer = LocalServer()
    cli("eval", "retail-001", "--dry-run", *endpoint.flags)
    largest = LocalServer()(max(endpoint.requests, key=size_of)).tokens[0]
    endpoint.answer = LocalServer(window=largest - 6000, cut=middle_out)
    assert "cuts prompts" in cli("eval", "retail-001", "--dry-run", *endpoint.flags, status=2).err


def test_a_weak_model_passes_where_its_server_can_force_a_call(cli, endpoint, wire):
    endpoint.answer = LocalServer(lambda *sent: obedient(*sent) if "tool_choice" in sent[0] else chatty(*sent))
    out = cli(*DRY, *endpoint.flags).out
    assert "when the server forced it to" in out and "probably just weak" in out and "By the server's count" in out


def test_a_model_that_never_calls_is_neither_passed_nor_blamed_on_its_server(cli, endpoint, wire):
    endpoint.answer = LocalServer(chatty)
    assert "These look the same from here" in cli(*DRY, *endpoint.flags, status=3).out


def test_a_run_goes_ahead_with_a_model_that_may_only_be_weak(cli, endpoint):
    endpoint.answer = LocalServer(chatty)
    result = cli(*LARGE, "--stop-on-fail", "--json", *endpoint.flags)
    assert result.json["failed"] == 6 and "warning: openai-compatible/org/some-model: No tool call" in result.err


def test_the_opening_check_of_a_sound_run_takes_two_requests_at_most(cli, endpoint):
    endpoint.answer = LocalServer(solutions={opening: steps[:1] for opening, steps in kiosk_solutions().items()})
    result = cli(*LARGE, "--stop-on-fail", "--json", *endpoint.flags)
    in_trials = sum(row["usage"]["agent"]["requests"] for row in cli("export", "run").lines)
    assert 1 <= len(endpoint.requests) - in_trials <= 2 and "warning" not in result.err


def test_a_run_whose_window_holds_some_solutions_is_warned_and_goes_ahead(cli, endpoint):
    endpoint.answer = LocalServer(lambda request, seen: calls(("end_conversation", {})), window=19_000)
    flags = ("-k", 100, "--stop-on-fail", "--workers", 1, *endpoint.flags)
    assert "is below the" in cli("eval", "retail-026", "workplace-051", *flags).err


def test_a_server_with_no_counts_is_proved_by_what_its_model_has_read(cli, endpoint, wire):
    endpoint.answer = LocalServer(counts="none")
    out = cli(*DRY, *endpoint.flags).out
    assert "It read the whole" in out and "gives no token counts" in out


def test_a_server_with_no_counts_that_cuts_is_not_passed(cli, endpoint):
    endpoint.answer = LocalServer(counts="none", window=4096, cut=drop_oldest)
    assert "or the server cuts the prompt" in cli(*RETAIL, *endpoint.flags, status=3).out


def test_reasoning_that_is_left_in_the_text_is_a_warning(cli, endpoint):
    def thinking(request, seen):
        answer = obedient(request, seen)
        return replace(answer, text=f"<think>Let me see.</think>{answer.text or ''}")

    endpoint.answer = LocalServer(thinking)
    assert "has no reasoning parser" in cli(*DRY, *endpoint.flags).out


def test_the_user_model_and_the_judge_are_proved_and_a_judge_with_no_verdict_is_a_fault(cli, endpoint, side):
    endpoint.answer = side.answer = LocalServer()
    flags = (*DRY, *endpoint.flags, *endpoint.flags_as("user"), *side.flags_as("judge"))
    proofs = cli(*flags, "--json").json["proofs"]
    assert [(proof["role"], len(proof["proved"])) for proof in proofs] == [("agent", 3), ("user", 2), ("judge", 2)]
    side.answer = LocalServer(chatty)
    assert "would judge no rubric" in cli(*flags, status=2).err


def test_a_benchmarks_user_and_judge_are_proved_with_its_own_prompts(cli, endpoint, side, monkeypatch):
    bench.check_out(monkeypatch)
    bench.clone_harness()
    endpoint.answer = LocalServer()
    side.answer = LocalServer(lambda request, seen: says("Yes, it does."))
    flags = (*endpoint.flags, *side.flags_as("user"), *side.flags_as("judge"))
    cli("eval", bench.RUBRIC, *bench.SUITE, "--dry-run", *flags)
    assert {"Be the customer.", "Be the judge."} <= set(map(instructions, side.requests))


def test_a_dry_run_keeps_to_the_budget(cli, endpoint):
    endpoint.answer = LocalServer()
    flags = ("--price", "10,50", "--max-tokens", 100, "--budget", 0.2, "--json", *endpoint.flags)
    result = cli(*RETAIL, *flags, status=2)
    assert "The budget is too small" in result.err and 0 < result.json["spent"]["cost"] <= 0.2


def test_each_arm_of_an_experiment_is_proved(cli, endpoint):
    server = LocalServer()
    endpoint.answer = lambda request: says(AS_TEXT) if request["model"] == "bad" else server(request)
    models = [f"openai-compatible/{name}" for name in ("good", "bad")]
    run = f'[run]\ndomains = "kiosk"\nbase_url = "{endpoint.url}"\n'
    Path("trial.toml").write_text(f"{run}[factors]\nmodel = {json.dumps(models)}\n")
    proofs = cli("experiment", "trial.toml", "--dry-run", "--json", status=2).json["proofs"]
    assert [(proof["levels"]["model"], bool(proof["fault"])) for proof in proofs] == [
        (models[0], False),
        (models[1], True),
    ]


@pytest.mark.parametrize(
    "server",
    [LocalServer(lambda request, seen: says(AS_TEXT)), LocalServer(chatty, shows_tools=False)],
    ids=["calls as text", "no tools in the template"],
)
def test_a_set_up_that_a_run_refuses_is_evaluated_as_served(cli, endpoint, server):
    endpoint.answer = server
    run = (*LARGE, "--stop-on-fail", "--json", *endpoint.flags)
    assert "add --as-served" in cli(*run, status=2).err
    assert not cli("report", "run", "--json").json["complete"]
    assert cli("eval", "--resume", "run", "--as-served", "--json").json["failed"] == 6


def test_as_served_needs_a_model(cli):
    assert "--as-served needs a model" in cli(*KIOSK, "--as-served", status=2).err
