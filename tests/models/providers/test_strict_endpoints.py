"""Endpoints that are strict about roles, ids and fields. Each refusal is worded as its provider's users have reported."""

import itertools
import json
import re
import threading
from dataclasses import replace

import pytest

from tests.support.attempts import ended
from tests.support.endpoint import Http, calls, error, says
from tests.support.strict import refusing, talk
from tests.support.wires import history
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.events import ToolResult

PASSED = ("pass", "done")
ALTERNATE = "Conversation roles must alternate user/assistant/user/assistant/..."


def from_the_model(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def kinds_in_a_row(request):
    return set(itertools.pairwise(kind for kind, _ in history(request)))


@pytest.mark.parametrize(
    ("place", "pair", "refusal"),
    [(1, ("result", "user"), "Unexpected role 'user' after role 'tool'"), (0, ("user", "user"), ALTERNATE)],
)
def test_a_nudge_keeps_the_roles_in_turn(trial, endpoint, plain, wire, place, pair, refusal):
    endpoint.script(*plain.turns[:place], says(""), *plain.turns[place:])
    refused = refusing(endpoint, lambda request: pair in kinds_in_a_row(request) and refusal)
    assert ended(trial()) == PASSED
    assert len(refused) == (0 if wire == "chat" else 1)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "System role not supported"),
        error(400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
        error(400, ALTERNATE),
        error(500, "Error: Jinja Exception: System role not supported"),
    ],
)
def test_instructions_go_into_the_first_message_where_there_is_no_system_role(cli, trial, endpoint, plain, refusal):
    endpoint.script(*plain.turns)
    refused = refusing(endpoint, lambda request: request["messages"][0]["role"] == "system" and refusal)
    assert ended(trial()) == PASSED and len(refused) == 1
    assert history(endpoint.requests[-1])[0] == ("user", f"{plain.task.instructions}\n\n{plain.task.opening}")
    assert "refuses a system message" in " ".join(cli("report", "run").out.split())


async def two_calls(chat):
    for _ in range(2):
        for call in (await chat.next_turn()).calls:
            chat.add_result(call, ToolResult(text="Paid."))
    return (await chat.next_turn()).text


def paying(turn):
    return lambda request: says("Done.") if sum(kind == "result" for kind, _ in history(request)) == 2 else turn


@pytest.mark.parametrize(
    ("pattern", "refusal"),
    [
        ("[a-zA-Z0-9]{9}", "Tool call id was functions.pay:0 but must be a-z, A-Z, 0-9, with a length of 9."),
        ("[a-zA-Z0-9]{9}", "Tool call IDs should be alphanumeric strings with length 9!"),
        ("[a-zA-Z0-9_-]+", "messages.1.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"),
        (".{,12}", "Invalid 'messages[2].tool_calls[0].id': string too long. Expected a string with maximum length 40"),
    ],
)
def test_call_ids_go_back_as_they_came_until_they_are_refused(endpoint, wire, pattern, refusal):
    def check(request):
        return not all(re.fullmatch(pattern, part[0]) for kind, part in history(request) if kind == "call") and refusal

    endpoint.answer = paying(calls(("pay", {}), call_id="functions.pay:0"))
    refused = refusing(endpoint, check)
    assert talk(endpoint, two_calls) == ["Done."] and len(refused) == 1


UNKNOWN_FIELD = {
    "groq": error(
        400,
        "'messages.2' : for 'role:assistant' the following must be satisfied"
        "[('messages.2' : property 'reasoning_content' is unsupported)]",
    ),
    "cerebras": Http(
        400,
        {
            "message": "messages.2.assistant.reasoning_content: "
            "property 'messages.2.assistant.reasoning_content' is unsupported",
            "code": "wrong_api_format",
        },
    ),
    "fireworks": error(400, "Extra inputs are not permitted, field: 'messages[2].reasoning_content', value: 'Hm.'"),
    "mistral": Http(
        422,
        {
            "detail": [
                {
                    "type": "extra_forbidden",
                    "loc": ["body", "messages", 2, "assistant", "reasoning_content"],
                    "msg": "Extra inputs are not permitted",
                    "input": "Hm.",
                }
            ]
        },
    ),
}
UNKNOWN_FIELD["openrouter"] = Http(
    400,
    {"error": {"message": "Provider returned error", "metadata": {"raw": json.dumps(UNKNOWN_FIELD["mistral"].body)}}},
)
THINKING = calls(("pay", {}), fields={"reasoning_content": "Hm.", "reasoning": "Hm."})


@pytest.mark.parametrize("provider", UNKNOWN_FIELD)
def test_only_the_field_that_is_refused_stops_going_back(endpoint, provider):
    endpoint.answer = paying(THINKING)
    refused = refusing(endpoint, lambda request: "reasoning_content" in str(request) and UNKNOWN_FIELD[provider])
    assert talk(endpoint, two_calls) == ["Done."] and len(refused) == 1
    assert [message["reasoning"] for message in from_the_model(endpoint.requests[-1])] == ["Hm.", "Hm."]


def test_a_field_of_a_responses_item_that_is_refused_stops_going_back(endpoint):
    endpoint.speak("responses")
    endpoint.answer = paying(calls(("pay", {}), text="Paying."))
    refusing(endpoint, lambda request: "status" in str(request["input"]) and "Unknown parameter: 'input[1].status'.")
    assert talk(endpoint, two_calls) == ["Done."]
    assert endpoint.requests[-1]["input"][1]["phase"] == "commentary"


def test_sixteen_chats_that_are_refused_at_once_all_go_on(endpoint):
    together = threading.Barrier(16)

    def check(request):
        if "reasoning_content" not in str(request):
            return None
        together.wait(30)
        return UNKNOWN_FIELD["groq"]

    endpoint.answer = paying(THINKING)
    refused = refusing(endpoint, check)
    assert talk(endpoint, two_calls, chats=16) == ["Done."] * 16 and len(refused) == 16


def test_a_demand_is_learned_once_for_all_of_a_runs_trials(cli, endpoint):
    refused = refusing(endpoint, lambda request: request["messages"][0]["role"] == "system" and ALTERNATE)
    cli("eval", "--domain", "kiosk", "-k", "1", "--workers", "1", "--concurrency", "1", *endpoint.flags)
    assert len(refused) == 1 and len(endpoint.requests) > 6


@pytest.mark.parametrize(
    ("is_taken", "refusal"),
    [
        (
            lambda sent: sent.get("reasoning_content"),
            "The `reasoning_content` in the thinking mode must be passed back.",
        ),
        (
            lambda sent: sent.get("reasoning_content"),
            "thinking is enabled but reasoning_content is missing in assistant tool call message at index 2",
        ),
        (
            lambda sent: sent["tool_calls"][0].get("extra_content", {}).get("google", {}).get("thought_signature"),
            "Function call is missing a thought_signature in functionCall parts.",
        ),
        (
            lambda sent: sent["content"] is not None,
            "Invalid value for 'content': expected a string, got null.",
        ),
    ],
)
def test_a_field_that_the_endpoint_demands_and_did_not_send_is_filled_in(endpoint, is_taken, refusal):
    endpoint.answer = paying(calls(("pay", {})))
    refused = refusing(endpoint, lambda request: not all(map(is_taken, from_the_model(request))) and refusal)
    assert talk(endpoint, two_calls) == ["Done."] and len(refused) == 1


def test_a_refusal_that_no_form_meets_is_an_error_after_one_more_try(trial, endpoint, plain):
    endpoint.script(replace(plain.turns[0], fields={"reasoning_content": "Hm."}))
    refused = refusing(endpoint, lambda request: from_the_model(request) and UNKNOWN_FIELD["groq"])
    assert ended(trial("--max-retries", "0", status=3)) == ("error", "provider_error")
    assert ["reasoning_content" in str(request) for request in refused[:2]] == [True, False]


def test_a_blank_result_and_a_blank_text_are_not_sent(endpoint, wire):
    async def conversation(chat):
        chat.add_result((await chat.next_turn()).calls[0], ToolResult(text="", error=True))
        await chat.next_turn()

    endpoint.script(calls(("pay", {}), text="\n\n"))
    talk(endpoint, conversation)
    _, call, result = history(endpoint.requests[1])
    assert (call[0], result[1][1]) == ("call", "Error: (no output)")


def test_a_call_by_a_model_that_has_no_tools_is_answered_before_the_next_message(endpoint, wire):
    async def conversation(chat):
        await chat.next_turn()
        chat.add_user("Write YES or NO.")
        return (await chat.next_turn()).text

    endpoint.script(calls(("look", {})), says("YES"))
    assert talk(endpoint, conversation) == ["YES"]


def test_settings_about_tools_stay_out_of_a_request_that_has_none(endpoint, wire):
    talk(endpoint, lambda chat: chat.next_turn(), settings={"max_tokens": 9, "parallel_tool_calls": False})
    assert "parallel_tool_calls" not in endpoint.requests[0]


UNVERIFIED = Http(
    400,
    {
        "error": {
            "message": "Your organization must be verified to generate reasoning summaries.",
            "type": "invalid_request_error",
            "param": "reasoning.summary",
            "code": "unsupported_value",
        }
    },
)


def test_a_summary_that_is_refused_is_dropped_unless_the_user_asked_for_it(endpoint):
    endpoint.speak("responses")
    refusing(endpoint, lambda request: "summary" in request["reasoning"] and UNVERIFIED)
    settings = {"reasoning": {"effort": "high", "summary": "auto"}}
    talk(endpoint, lambda chat: chat.next_turn(), settings=settings, defaults=["reasoning.summary"])
    assert endpoint.requests[-1]["reasoning"] == {"effort": "high"}
    with pytest.raises(InputError, match="must be verified"):
        talk(endpoint, lambda chat: chat.next_turn(), settings=settings)


def test_a_cache_key_that_is_refused_is_dropped(endpoint):
    endpoint.speak("responses")
    refusal = 'Invalid JSON payload received. Unknown name "prompt_cache_key": Cannot find field.'
    refused = refusing(endpoint, lambda request: "prompt_cache_key" in request and refusal)
    talk(endpoint, lambda chat: chat.next_turn())
    assert (len(refused), len(endpoint.requests)) == (1, 2)
