"""A server that cuts prompts stops the run, and no other oddity of its token counts does."""

import asyncio
from dataclasses import replace

import pytest

from tests.support.attempts import ended
from tests.support.endpoint import calls, error, replaying, says
from tests.support.local_server import LocalServer, drop_oldest, halve, middle_out
from tests.support.wires import history
from thinkingbox import load_task
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.interface import ChatStopped, UsageMeter
from thinkingbox.models.model import Model
from thinkingbox.models.token_limits.context_window import PromptCut

pytestmark = pytest.mark.heavy

TOOL = ToolSpec(name="read", description="Read a page.", input_schema={"type": "object", "properties": {}})
PAGE = "The parcel left the depot on day 12, and it reached the shop on day 14. " * 12


def reader(request, seen):
    """Read three pages, and then speak."""
    said = [kind for kind, _ in history(request)]
    return calls(("read", {})) if request.get("tools") and said[-6:].count("result") < 3 else says("OK")


def talk(endpoint, server, turns=30, page=PAGE, name=None, settings=()):
    """Return the meter, the turns that were handed to the agent, and the error that ended the chat."""
    endpoint.answer, meter, taken = server, UsageMeter(), []
    is_messages = endpoint.model.startswith("anthropic")
    url = endpoint.url.removesuffix("/v1") if is_messages else endpoint.url
    spec = ModelSpec(name=name or endpoint.model, base_url=url, settings={"max_tokens": 500, **dict(settings)})

    async def chat_on():
        async with Model(spec, "agent", 0) as model:
            chat = model.start("Be brief.", [TOOL], meter)
            chat.add_user("Where is my parcel?")
            for _ in range(turns):
                taken.append(turn := await chat.next_turn())
                for call in turn.calls:
                    chat.add_result(call, ToolResult(text=page))
                if not turn.calls:
                    chat.add_user("Go on.")

    try:
        asyncio.run(chat_on())
    except (PromptCut, ChatStopped) as failure:
        return meter, taken, failure
    return meter, taken, None


def measurements(endpoint):
    return [request for request in endpoint.requests if not request.get("tools")]


def cut_turns(server):
    return [request for request in server.cuts if request.get("tools")]


@pytest.mark.parametrize(("cut", "window"), [(drop_oldest, 4096), (halve, 4096), (middle_out, 4321)])
def test_a_first_request_that_is_cut_stops_the_run_before_any_trial_counts(cli, endpoint, wire, cut, window):
    task = load_task("retail-054")
    solutions = {task.opening: [step.plain() for step in task.solution.steps]}
    endpoint.answer = LocalServer(solutions=solutions, window=window, cut=cut)
    stopped = cli("eval", task.id, "-k", 2, "-o", "run", *endpoint.flags, status=2).err
    assert "cuts prompts without saying so" in stopped and "OLLAMA_CONTEXT_LENGTH" in stopped
    assert cli("export", "run").lines == []


@pytest.mark.parametrize("cut", [drop_oldest, middle_out])
@pytest.mark.parametrize("window", [2048, 3000, 3100, 3200])
def test_a_window_that_fills_in_mid_trial_is_found_by_the_third_cut(endpoint, wire, cut, window):
    server = LocalServer(reader, window=window, cut=cut)
    _, _, failure = talk(endpoint, server)
    assert isinstance(failure, PromptCut) and 1 <= len(cut_turns(server)) <= 3


@pytest.mark.parametrize("length", range(700, 860, 20))
@pytest.mark.parametrize(("provider", "window"), [("ollama", 3000), ("openai-compatible", 4096)])
def test_no_answer_to_a_prompt_that_ollama_has_cut_reaches_the_agent(endpoint, provider, window, length):
    server = LocalServer(reader, window=window, cut=drop_oldest)
    _, taken, failure = talk(endpoint, server, page=PAGE[:length], name=f"{provider}/small")
    assert "OLLAMA_CONTEXT_LENGTH" in str(failure) and "64000" in str(failure)
    assert len(taken) <= len(endpoint.requests) - len(measurements(endpoint)) - len(cut_turns(server))
    assert taken[-1].usage.input_tokens > window * 0.8


def test_ollama_with_room_to_spare_is_measured_a_few_times_and_never_stopped(endpoint):
    meter, _, failure = talk(endpoint, LocalServer(reader, window=8192, cut=drop_oldest), name="ollama/small")
    assert failure is None and not meter.warnings and len(measurements(endpoint)) <= 5


@pytest.mark.parametrize(
    "page",
    [
        PAGE,
        "您的包裹已于十二日离开仓库。" * 40,
        "a" + " " * 20_000 + "b",
        "0" * 3000,
        "-" * 600,
        "Посылка в пути. " * 40,
    ],
    ids=["English", "Chinese", "spaces", "digits", "dashes", "Russian"],
)
@pytest.mark.parametrize("server", [{}, {"thinking": 900}, {"counts": "none"}], ids=["plain", "thinking", "no counts"])
def test_a_sound_server_is_not_even_measured(endpoint, page, server):
    meter, _, failure = talk(endpoint, LocalServer(reader, **server), turns=12, page=page, name="vllm/sound")
    assert failure is None and not meter.warnings and not measurements(endpoint)


@pytest.mark.parametrize("limits", [{}, {"window": 7500}, {"window": 7500, "cut": drop_oldest}])
def test_a_server_that_counts_only_uncached_tokens_is_cleared_by_measuring(endpoint, wire, limits):
    meter, _, failure = talk(endpoint, LocalServer(reader, counts="uncached", **limits))
    assert failure is None and not meter.warnings and 1 <= len(measurements(endpoint)) <= 5
    assert meter.usage["agent"].requests + meter.usage["agent"].failed_requests == len(endpoint.requests)


def test_a_mock_whose_counts_are_made_up_gets_a_warning_and_runs_on(endpoint, wire):
    meter, _, failure = talk(endpoint, lambda request: replace(reader(request, ""), tokens=(10, 0, 20)))
    assert failure is None and len(measurements(endpoint)) == 2
    assert ["do not follow what it is sent" in warning for warning in meter.warnings] == [True]


def test_a_template_that_wants_alternating_roles_is_measured_with_one_message(endpoint):
    server = LocalServer(reader, window=2048, cut=drop_oldest)

    def strict(request):
        roles = [message["role"] for message in request["messages"]]
        if roles[1:3] == ["user", "user"]:
            return error(400, "Conversation roles must alternate user/assistant/user/assistant/...")
        return server(request)

    assert isinstance(talk(endpoint, strict)[2], PromptCut)


def test_an_outage_during_the_measurement_is_an_error_and_no_verdict(endpoint):
    server = LocalServer(reader, window=2048, cut=drop_oldest)
    _, _, failure = talk(endpoint, lambda request: server(request) if request.get("tools") else error(500, "Down"))
    assert failure.reason == "provider_error" and "test of the context window" in str(failure)


def test_a_scripted_mock_with_no_answer_to_a_test_prompt_runs_on_with_a_warning(endpoint, wire):
    def scripted(request):
        return reader(request, "") if request.get("tools") else error(500, "No such script")

    meter, _, failure = talk(endpoint, scripted, turns=8, page=PAGE * 30)
    assert failure is None and measurements(endpoint) and "do not follow what it is sent" in "".join(meter.warnings)


def test_a_cut_that_was_asked_for_names_its_setting(endpoint):
    endpoint.speak("responses")
    _, _, failure = talk(endpoint, LocalServer(reader, window=2048, cut=drop_oldest), settings={"truncation": "auto"})
    assert "Leave out the setting truncation=auto" in str(failure)


def test_an_answer_that_runs_on_after_a_cut_prompt_is_not_the_models_failure(cli, endpoint, plain):
    endpoint.answer = LocalServer(lambda request, seen: says("and and and", "length"), window=512, cut=drop_oldest)
    assert "cuts prompts" in cli("eval", plain.task.id, "--domain", "kiosk", *endpoint.flags, status=2).err


def test_a_run_that_a_cut_has_stopped_is_resumed_with_no_failure(cli, endpoint, plain):
    server = LocalServer(solutions={plain.task.opening: [step.plain() for step in plain.steps]}, cut=drop_oldest)

    def shrinking(request):
        if sum(len(history(sent)) == 1 for sent in endpoint.requests) > 1:
            server.window = 512
        return server(request)

    endpoint.answer = shrinking
    flags = ("-k", 3, "--concurrency", 1, "-o", "run", *endpoint.flags)
    assert "eval --resume run" in cli("eval", plain.task.id, "--domain", "kiosk", *flags, status=3).err
    endpoint.answer = replaying(server.solutions)
    cli("eval", "--resume", "run")
    assert [ended(row) for row in cli("export", "run").lines] == [("pass", "done")] * 3


def test_an_agent_that_outgrows_an_ample_window_fails_and_does_not_stop_the_run(endpoint):
    server = LocalServer(reader, window=64_000, cut=drop_oldest)
    _, taken, failure = talk(endpoint, server, page=PAGE * 30, name="ollama/large")
    assert isinstance(failure, ChatStopped) and failure.reason == "context_overflow"
    assert cut_turns(server) and taken[-1].usage.input_tokens > 56_000


def test_a_run_that_a_cut_has_stopped_may_go_on_as_served(cli, endpoint, plain):
    solutions = {plain.task.opening: [step.plain() for step in plain.steps]}
    endpoint.answer = LocalServer(solutions=solutions)
    cli("eval", plain.task.id, "--domain", "kiosk", "-k", 1, "-o", "run", *endpoint.flags)
    endpoint.answer = LocalServer(solutions=solutions, window=512, cut=drop_oldest)
    assert "add --as-served" in cli("eval", "--resume", "run", "-k", 2, status=2).err
    cli("eval", "--resume", "run", "-k", 2, "--as-served")
    assert [ended(row) for row in cli("export", "run").lines] == [("pass", "done"), ("fail", "context_overflow")]


@pytest.mark.parametrize("cut", [None, drop_oldest])
def test_a_small_window_that_is_taken_as_served_fails_the_trial_with_a_warning(cli, endpoint, plain, cut):
    wandering = calls(("search_policy", {"query": "refund"}))
    endpoint.answer = LocalServer(lambda request, seen: wandering, window=3000, cut=cut)
    run = ("eval", plain.task.id, "--domain", "kiosk", "-k", 1, *endpoint.flags)
    if cut:
        assert "add --as-served" in cli(*run, status=2).err
    assert "context window was full" in cli(*run, "-o", "run", "--as-served").err
    cli("eval", "--resume", "run", "-k", 2)
    assert [ended(row) for row in cli("export", "run").lines] == [("fail", "context_overflow")] * 2


@pytest.mark.parametrize("count", [2048, 4096, 8192])
def test_a_count_that_is_always_a_default_window_stops_the_run(endpoint, wire, count):
    _, _, failure = talk(endpoint, lambda request: replace(reader(request, ""), tokens=(count, 0, 20)))
    assert f"read only {count:,} tokens" in str(failure)


def test_a_mock_whose_count_is_always_a_small_power_of_two_runs_on(endpoint, wire):
    _, _, failure = talk(endpoint, lambda request: replace(reader(request, ""), tokens=(1024, 0, 20)))
    assert failure is None
