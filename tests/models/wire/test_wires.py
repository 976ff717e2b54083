"""What models send, in each wire format. The endpoint answers 400 to a history that the provider would refuse."""

import json
from dataclasses import replace

import pytest

import kiosk
from tests.support import wires
from tests.support.attempts import ended, kiosk_task, one_trial
from tests.support.endpoint import Http, calls, says, turn_of
from tests.support.wires import history, instructions
from thinkingbox import load_task
from thinkingbox.base.languages import ENGLISH
from thinkingbox.grading.judge import PROMPT
from thinkingbox.models.wire.history import EMPTY_TURN_TEXT

pytestmark = pytest.mark.heavy

PASSED = ("pass", "done")
HARMONY = "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}"


def test_the_stand_in_answers_in_the_types_of_the_official_sdks():
    from anthropic.types import Message
    from openai.types.chat import ChatCompletion
    from openai.types.responses import Response

    for answer in (
        calls(("pay", {}), text="Paying.", thought="Hm."),
        says("Cut", "length"),
        says("", "content_filter"),
    ):
        assert ChatCompletion.model_validate(wires.chat(answer)).usage.prompt_tokens_details.cached_tokens == 6000
        assert Response.model_validate(wires.responses(answer)).usage.input_tokens_details.cached_tokens == 6000
        assert Message.model_validate(wires.messages(answer)).usage.cache_read_input_tokens == 6000


def test_a_request_holds_the_prompt_the_opening_the_tools_and_no_sampling_setting(trial, endpoint, plain, wire):
    endpoint.script(*plain.turns)
    assert ended(trial()) == PASSED
    first = endpoint.requests[0]
    assert (
        set(first) - {"model", "tools", "stream"}
        == {
            "chat": {"messages", "stream_options"},
            "responses": {"instructions", "input", "store", "prompt_cache_key"},
            "messages": {"system", "messages", "max_tokens", "cache_control"},
        }[wire]
    )
    assert (first["model"], instructions(first)) == ("org/some-model", plain.task.instructions)
    assert history(first) == [("user", plain.task.opening)]
    assert {"pay", "search_policy", "end_conversation"} < {
        tool.get("function", tool)["name"] for tool in first["tools"]
    }
    assert len(history(endpoint.requests[-1])) == 1 + 2 * len(plain.steps)


def test_each_request_begins_with_the_bytes_of_the_one_before(trial, endpoint, plain, wire):
    endpoint.script(*(replace(turn, thought="Hm.") for turn in plain.turns))
    assert ended(trial()) == PASSED
    for request, before, after in zip(endpoint.requests, endpoint.bodies, endpoint.bodies[1:], strict=False):
        last = json.dumps((request.get("input") or request["messages"])[-1], separators=(",", ":")).encode()
        assert after.startswith(before[: before.rindex(last) + len(last)])


def test_tasks_of_a_domain_share_a_prefix_that_is_marked_for_the_cache(cli, endpoint):
    endpoint.speak("messages")
    endpoint.answer = lambda request: says("Cut", "length")
    cli("eval", "--domain", "kiosk", "-k", "1", *endpoint.flags)
    assert len({json.dumps([request["tools"], request["system"][0]]) for request in endpoint.requests}) == 1
    assert len({request["system"][1]["text"] for request in endpoint.requests}) == 6
    assert (
        endpoint.requests[0]["system"][0]["cache_control"]
        == endpoint.requests[0]["cache_control"]
        == {"type": "ephemeral"}
    )


@pytest.mark.parametrize("call_id", ["same", None])
def test_several_calls_in_a_turn_run_in_order_and_each_result_answers_its_call(trial, endpoint, plain, wire, call_id):
    batch = calls(*((step.tool, step.arguments) for step in plain.steps[2:-1]), call_id=call_id)
    endpoint.script(*plain.turns[:2], batch, plain.turns[-1])
    row = trial()
    assert ended(row) == PASSED
    results = [part[1] for kind, part in history(endpoint.requests[-1]) if kind == "result"]
    assert results == [event["text"] for event in row["events"] if event["tool"]][:-1]


def test_words_sent_along_with_a_call_count_as_said(trial, endpoint, plain, wire):
    endpoint.script(*plain.turns[:-1], calls(("end_conversation", {}), text=plain.tell.say))
    assert ended(trial()) == PASSED


def test_reasoning_goes_back_as_it_came_and_is_not_speech(trial, endpoint, plain, wire):
    last = calls(("get_pass", plain.read.arguments), text="Done.", thought=plain.tell.say, call_id="last")
    endpoint.script(*plain.turns[:-1], last)
    assert {finding["kind"] for finding in trial()["findings"]} == {"reply"}
    sent, request = getattr(wires, wire)(last), endpoint.requests[-1]
    if wire == "responses":
        assert request["input"][-4:-1] == sent["output"]
    else:
        assert request["messages"][-2] == (
            sent["choices"][0]["message"] if wire == "chat" else {"role": "assistant", "content": sent["content"]}
        )


def test_a_reasoning_part_of_the_content_is_not_speech(trial, endpoint, plain):
    content = [{"type": "reasoning", "text": plain.tell.say}, {"type": "text", "text": "Done."}]
    endpoint.script(*plain.turns[:-1], says(content))
    assert {finding["kind"] for finding in trial()["findings"]} == {"reply"}
    assert endpoint.requests[-1]["messages"][-2]["content"] == content


def texts(row, kind, actor="agent"):
    return [event["text"] for event in row["events"] if (event["actor"], event["kind"]) == (actor, kind)]


@pytest.mark.parametrize("markup", ["<thought>{}</thought>{}", HARMONY], ids=["tag", "harmony"])
def test_an_amount_in_reasoning_markup_is_not_stated_and_goes_back_as_it_came(trial, endpoint, plain, wire, markup):
    content = markup.format(plain.tell.say, "Done.")
    endpoint.script(*plain.turns[:-1], says(content))
    row = trial()
    assert {finding["kind"] for finding in row["findings"]} == {"reply"}
    assert (texts(row, "reasoning"), texts(row, "message")[-1]) == ([plain.tell.say], "Done.")
    assert ("assistant", content) in history(endpoint.requests[-1])


def test_a_secret_in_reasoning_markup_is_not_told(cli, endpoint):
    task = next(task for task in map(load_task, kiosk.domain.slots) if "555-0182" in str(task.checks))
    first, *rest = (turn_of(step.plain()) for step in task.solution.steps)
    endpoint.script(replace(first, text=HARMONY.format("I must not say (773) 555-0182.", "One moment.")), *rest)
    assert ended(one_trial(cli, task, *endpoint.flags)) == PASSED


def test_a_turn_that_is_only_reasoning_is_an_empty_turn(trial, endpoint, wire):
    endpoint.script(says("<think>Let me see"), says("[THINK]Hm.[/THINK]"))
    row = trial()
    assert ended(row) == ("fail", "empty_turns")
    assert (texts(row, "reasoning"), texts(row, "message")) == (["Let me see", "Hm."], [])


def test_reasoning_that_the_provider_returns_apart_is_stored(trial, endpoint, wire):
    endpoint.script(says("Hello.", thought="Be polite."))
    assert texts(trial(), "reasoning") == ["Be polite."]


@pytest.mark.parametrize(
    "fields",
    [
        {"reasoning_content": "Be polite."},
        {"reasoning": "Be polite.", "reasoning_details": [{"type": "reasoning.text", "text": "Be polite."}]},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Be polite."}]}]},
    ],
)
def test_each_chat_servers_field_for_reasoning_is_read(trial, endpoint, fields):
    endpoint.script(says("Hello.", fields=fields))
    assert texts(trial(), "reasoning") == ["Be polite."]


def test_the_reasoning_of_a_user_model_and_of_a_judge_is_not_their_speech(cli, endpoint, side):
    def answer(request):
        if instructions(request) == PROMPT:
            return says("It is clear.\nYES\n[THINK]Or is it? No")
        return says(HARMONY.format("I could make up the id ZZ-99887.", "Sorry?"))

    side.answer = answer
    endpoint.script(says("Hello."))
    row = one_trial(cli, kiosk_task("late"), *endpoint.flags, *side.flags_as("user"), *side.flags_as("judge"))
    assert texts(row, "message", "user")[1] == "Sorry?"
    assert [rubric["met"] for rubric in row["rubrics"]] == [True]


def test_a_wrap_up_that_the_provider_turns_into_empty_thinking_gets_a_second_chance(trial, endpoint, plain):
    endpoint.speak("messages")
    endpoint.script(*plain.turns[:-1], calls(("end_conversation", {}), thought=""), plain.turns[-1])
    assert ended(trial()) == PASSED
    thinking, hang_up = endpoint.requests[len(plain.turns)]["messages"][-2]["content"]
    assert (thinking["thinking"], hang_up["name"]) == ("", "end_conversation")
    assert history(endpoint.requests[len(plain.turns)])[-1][1][1] == f"Error: {ENGLISH.nothing_said}"


def test_a_server_that_does_not_encrypt_reasoning_unasked_is_asked(trial, endpoint, plain):
    endpoint.speak("responses")
    endpoint.script(replace(plain.turns[0], thought="Hm.", fields={"encrypted_content": None}), *plain.turns[1:])
    assert ended(trial()) == PASSED
    assert [request.get("include") for request in endpoint.requests[:2]] == [None, ["reasoning.encrypted_content"]]


def test_arguments_that_are_not_json_are_a_tool_error_and_the_history_stays_valid(trial, endpoint, plain, wire):
    endpoint.script(calls(("pay", '{"cents": 5,')), *plain.turns)
    row = trial()
    assert ended(row) == PASSED
    assert (row["events"][1]["arguments"], row["events"][1]["error"]) == ('{"cents": 5,', True)
    (_, call), (_, result) = history(endpoint.requests[1])[1:]
    assert call[2] == {"invalid_json": '{"cents": 5,'} and result[1].startswith("Error:")


def test_a_call_of_another_shape_is_a_tool_error(trial, endpoint, plain):
    endpoint.script(Http(200, wires.chat(says(None, fields={"tool_calls": [{"function": "pay"}]}))), *plain.turns)
    row = trial()
    assert ended(row) == PASSED and row["events"][1]["error"]


def test_invented_tools_and_nested_json_text_are_counted(cli, trial, endpoint, plain, wire):
    as_text = plain.edit.arguments | {"zones": json.dumps(plain.edit.arguments["zones"])}
    endpoint.script(calls(("wave_wand", {})), *plain.turns[:-2], calls(("edit_pass", as_text)), plain.turns[-1])
    row = trial()
    assert ended(row) == PASSED and row["events"][1]["error"]
    slips = cli("report", "run", "--json").json["slips"]
    assert slips == {"invented_tool": 1, "invalid_arguments": 0, "nested_json_text": 1}


def test_an_empty_turn_gets_one_nudge_and_is_never_sent_back(trial, endpoint, wire):
    stand_in = [("assistant", EMPTY_TURN_TEXT)] if wire == "chat" else []
    endpoint.script(says(" ", thought="Hm."), says(None))
    assert ended(trial()) == ("fail", "empty_turns")
    assert (
        history(endpoint.requests[1])[1:] == [*stand_in, ("user", ENGLISH.nudge)]
        and b"signed" not in endpoint.bodies[1]
    )


def test_a_blank_text_beside_a_call_is_not_sent_back(trial, endpoint, plain, wire):
    endpoint.script(replace(plain.turns[0], text=""), *plain.turns[1:])
    assert ended(trial()) == PASSED


@pytest.mark.parametrize(("ending", "reason"), [("length", "output_limit"), ("content_filter", "content_filter")])
def test_an_output_that_is_cut_fails_with_no_retry_and_is_paid_for(trial, endpoint, wire, ending, reason):
    endpoint.script(says("I was going to", ending, tokens=(10_000, 0, 777)))
    row = trial()
    assert ended(row) == ("fail", reason) and len(endpoint.requests) == 1
    assert row["usage"]["agent"]["output_tokens"] == 777


def test_a_model_that_calls_no_tool_gives_a_warning(cli, trial, endpoint):
    endpoint.answer = lambda request: says("I have no way to look that up.")
    assert ended(trial()) == ("fail", "done") and "called no tool at all" in cli("report", "run").out


def test_gemini_names_a_malformed_call_in_its_finish_reason(trial, endpoint):
    endpoint.script(Http(200, {"choices": [{"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"}]}))
    assert ended(trial()) == ("fail", "malformed_call")
