"""How a turn ends: what is stored of one that is cut or empty, what the user is told of it, and which turns go on."""

import itertools
import typing
from dataclasses import replace

import pytest

from tests.support import wires
from tests.support.attempts import ended, kiosk_task, one_trial
from tests.support.endpoint import Http, calls, says
from tests.support.strict import talk
from tests.support.wires import history
from thinkingbox.models.interface import ChatStopped

pytestmark = pytest.mark.heavy

PASSED = ("pass", "done")
LONG = (10_000, 0, 777)
"""No server has a default limit of this many tokens, so the turn is not asked for again with a higher one."""


def texts(row, kind, actor="agent"):
    return [event["text"] for event in row["events"] if (event["actor"], event["kind"]) == (actor, kind)]


def report(cli):
    return " ".join(cli("report", "run").out.split())


@pytest.mark.parametrize(("ending", "reason"), [("length", "output_limit"), ("content_filter", "content_filter")])
def test_a_cut_turn_is_stored_and_is_neither_heard_nor_carried_out(trial, endpoint, plain, wire, ending, reason):
    cut = calls(("get_pass", plain.read.arguments), ("pay", '{"cents": 5'), text="I will", thought="Hm.", ending=ending)
    endpoint.script(replace(cut, tokens=LONG))
    row = trial()
    assert ended(row) == ("fail", reason)
    assert {event["kind"] for event in row["events"] if event["actor"] == "agent"} == {"reasoning"}
    thought, rest = texts(row, "reasoning")
    assert thought == "Hm." and "I will" in rest and plain.pass_id in rest and rest.endswith('pay {"cents": 5')


def test_reasoning_that_is_longer_than_one_event_is_stored_whole(trial, endpoint):
    thought = "".join(f"{number}," for number in range(40_000))
    endpoint.script(says(None, "length", tokens=LONG, fields={"reasoning_content": thought}))
    assert "".join(texts(trial(), "reasoning")) == thought


@pytest.mark.parametrize("flags", [(), ("--max-tokens", "100")])
def test_the_ending_names_the_flag_and_a_limit_that_the_user_did_not_set_gives_a_warning(
    cli, trial, endpoint, wire, flags
):
    endpoint.script(says("I was going to", "length", tokens=LONG))
    assert "--max-tokens" in trial(*flags)["events"][-1]["text"]
    assert ("an output limit that you did not set" in report(cli)) == (not flags)


def test_a_turn_that_goes_past_the_cost_limit_is_stored_and_not_heard(trial, endpoint):
    endpoint.script(says("Hello."))
    row = trial("--price", "1000,1000", "--max-trial-cost", "0.01")
    assert ended(row) == ("fail", "cost_limit")
    assert texts(row, "message") == [] and texts(row, "reasoning")[0].endswith("Hello.")


def test_a_reply_inside_the_reasoning_is_stored_and_the_parser_is_named(cli, trial, endpoint, wire):
    endpoint.answer = lambda request: says(None, thought="Which pass is it?")
    row = trial()
    assert ended(row) == ("fail", "empty_turns") and texts(row, "reasoning") == ["Which pass is it?"] * 2
    assert "--reasoning-parser" in row["events"][-1]["text"] and "--reasoning-parser" in report(cli)


@pytest.mark.parametrize(("written", "is_named"), [(80, True), (1, False)])
def test_tokens_that_were_counted_and_not_returned_point_to_the_tool_parser(trial, endpoint, written, is_named):
    endpoint.answer = lambda request: says(None, tokens=(10_000, 0, written))
    assert ("--tool-call-parser" in trial()["events"][-1]["text"]) == is_named


def test_a_call_left_as_text_fails_and_the_warning_names_the_parser(cli, trial, endpoint, wire):
    endpoint.answer = lambda request: says('<tool_call>{"name": "get_pass", "arguments": {}}</tool_call>')
    row = trial()
    assert ended(row) == ("fail", "done") and not texts(row, "call")
    assert "--enable-auto-tool-choice --tool-call-parser hermes" in report(cli)


def commentary(text):
    body = wires.responses(says(text))
    body["output"][0]["phase"] = "commentary"
    return Http(200, body)


def paused(text):
    body = wires.messages(says(text))
    body["content"].append({"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}})
    return Http(200, body | {"stop_reason": "pause_turn"})


@pytest.fixture(params=["responses", "messages"])
def aside(request, endpoint):
    endpoint.speak(request.param)
    return {"responses": commentary, "messages": paused}[request.param]


def test_an_aside_does_not_end_the_turn(trial, endpoint, plain, aside):
    endpoint.script(aside("Let me look."), *plain.turns)
    row = trial()
    assert ended(row) == PASSED and texts(row, "aside") == ["Let me look."]
    assert history(endpoint.requests[1])[1:] == [("assistant", "Let me look.")]


def test_endless_asides_meet_the_step_limit(trial, endpoint, aside):
    endpoint.answer = lambda request: aside("Working on it.")
    assert ended(trial("--max-steps", "2")) == ("fail", "step_limit")
    assert len(endpoint.requests) == 3 * 4


def test_asides_between_empty_turns_earn_no_more_nudges(trial, endpoint, aside):
    answers = itertools.cycle([aside("Working on it."), says("")])
    endpoint.answer = lambda request: next(answers)
    assert ended(trial()) == ("fail", "empty_turns") and len(endpoint.requests) == 4


def test_commentary_that_a_final_answer_follows_ends_the_turn(trial, endpoint):
    endpoint.speak("responses")
    both = commentary("Let me see.")
    both.body["output"] += wires.responses(says("Which pass?"))["output"]
    endpoint.script(both)
    assert texts(trial(), "message")[0] == "Let me see.\n\nWhich pass?"


def test_the_commentary_of_a_user_model_is_not_its_message(cli, endpoint, side):
    side.speak("responses")
    side.answer = lambda request: says("Sorry?")
    side.script(commentary("I will play the customer."))
    endpoint.script(says("Hello."))
    row = one_trial(cli, kiosk_task(), *endpoint.flags, *side.flags_as("user"))
    assert texts(row, "message", "user")[1] == "Sorry?"


def outcome(endpoint, body):
    async def conversation(chat):
        try:
            return "aside" if (await chat.next_turn()).is_aside else "turn"
        except ChatStopped as stopped:
            return stopped.reason

    endpoint.answer = lambda request: Http(200, body)
    return talk(endpoint, conversation)[0]


def test_every_stop_reason_of_anthropics_sdk_is_read(endpoint):
    from anthropic.types.beta import BetaStopReason

    endpoint.speak("messages")
    body = wires.messages(says("Hello."))
    assert {
        reason: outcome(endpoint, body | {"stop_reason": reason}) for reason in typing.get_args(BetaStopReason)
    } == {
        **dict.fromkeys(["end_turn", "stop_sequence", "tool_use"], "turn"),
        **dict.fromkeys(["pause_turn", "compaction"], "aside"),
        "max_tokens": "output_limit",
        "model_context_window_exceeded": "context_overflow",
        "refusal": "content_filter",
        "schema_enforcement_failed": "malformed_call",
        "server_timeout": "provider_error",
    }


def test_every_reason_for_an_incomplete_response_in_openais_sdk_is_read(endpoint):
    from openai.types.responses.response import IncompleteDetails

    endpoint.speak("responses")
    reasons = typing.get_args(typing.get_args(IncompleteDetails.model_fields["reason"].annotation)[0])
    assert {
        reason: outcome(endpoint, wires.responses(replace(says("Hello."), ending=reason))) for reason in reasons
    } == {
        "max_output_tokens": "output_limit",
        "max_messages": "step_limit",
        "content_filter": "content_filter",
        "steered": "provider_error",
        "reasoning_deadline_exceeded": "timeout",
    }


@pytest.mark.parametrize(
    ("reason", "native", "expected"),
    [
        ("stop", "end_turn", "turn"),
        ("model_length", None, "context_overflow"),
        ("tool_calls", "max_tokens", "output_limit"),
        ("error", "PROHIBITED_CONTENT", "content_filter"),
        ("stop", "refusal", "content_filter"),
        ("sensitive", None, "content_filter"),
        ("error", "UNEXPECTED_TOOL_CALL", "malformed_call"),
        ("insufficient_system_resource", None, "provider_error"),
    ],
)
def test_the_finish_reasons_of_other_chat_servers_are_read(endpoint, reason, native, expected):
    body = wires.chat(says("Hello.", reason))
    body["choices"][0]["native_finish_reason"] = native
    assert outcome(endpoint, body) == expected
