"""Servers of MCP 2026-07-28 alone, and what a server of either era asks of its client."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent

import pytest

from tests.support.shops import STATELESS, TAKE, called, shop, talk
from tests.support.suites import ROOT, SUPPORT
from thinkingbox import InputError, SyncEpisode, evaluate
from thinkingbox.base.errors import ServerError

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
CONFIRM = {"confirm": {"type": "boolean"}}


@pytest.fixture(params=["", STATELESS], ids=["handshake", "stateless"])
def era(request):
    return request.param


@pytest.fixture
def sdk_server():
    python = sys.executable if find_spec("mcp_types") else ROOT / ".venv/bin/python"
    if not Path(python).exists():
        pytest.skip("It needs mcp 2, which `make test` installs.")
    return [str(python), str(SUPPORT / "sdk_server.py")]


def asking(*forms):
    """Each form is a message and its fields. The call goes ahead if the first is accepted, and returns the answers."""
    return dedent(f"""
        def call(name, arguments):
            answers = [
                ask("elicitation/create", message=message.format(**arguments),
                    requestedSchema={{"type": "object", "properties": fields, "required": list(fields)}})
                for message, fields in {forms!r}
            ]
            if answers[0]["action"] == "accept":
                plain(name, arguments)
            return text(answers)
    """)


def attempt(task, **changes):
    with SyncEpisode(task) as episode:
        answers = json.loads(episode.call("take", TAKE | changes).text)
        return answers, episode.finish().outcome


def outcome_of_taking(task, *counts):
    with SyncEpisode(task) as episode:
        for count in counts:
            episode.call("take", TAKE | {"count": count})
        return episode.finish().outcome


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_server_of_2026_alone_works_and_a_later_one_is_named(transport):
    result, connection = called(f"{STATELESS}about['instructions'] = 'Count twice.'", transport)
    assert (result.text, connection.instructions, connection.warnings) == ("[[7]]", "Count twice.", set())
    with pytest.raises(ServerError, match=r"its start: Unsupported protocol version.*2099-01-01"):
        called("stateless_versions = ['2099-01-01']", transport)


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("protocol", ["2025-11-25", "2026-07-28"])
def test_the_sdks_own_server_takes_our_requests_and_answers(sdk_server, transport, protocol):
    def ship(connection):
        answer = {"action": "accept", "content": {"floor": 3}}
        return connection.call("ship", {"town": "Köln"}, fill_form=lambda _: answer)

    result, connection = talk(sdk_server, transport, ship, protocol=protocol)
    assert (result.text, len(result.questions)) == ("Shipped to floor 3 in Köln.", 1)
    assert (connection.instructions, connection.warnings) == ("Ship with care.", set())


def test_a_task_gets_the_newer_protocol_if_its_tool_works_only_there(sdk_server):
    task = shop(server={"command": [*sdk_server, "{database}"]}, steps=[{"tool": "take"}])
    assert len(task.solution.effects) == 2
    with SyncEpisode(task) as episode:
        assert episode.call("take").text == "Taken." and episode.finish().outcome == "pass"


def test_the_user_confirms_a_wrong_call_too_and_so_undoes_no_mistake(era):
    task = shop(era + asking(("Take {count} {name}, because {why}?", CONFIRM)))
    assert attempt(task, why="My own words") == ([{"action": "accept", "content": {"confirm": True}}], "pass")
    assert outcome_of_taking(task, 11, 12, 10) == "fail"
    assert outcome_of_taking(task, 10, 10) == "fail"


def test_the_user_confirms_another_way_to_the_right_state():
    assert outcome_of_taking(shop(asking(("Sure?", CONFIRM))), 4, 6) == "pass"


@pytest.mark.parametrize("fields", [{}, {"value": {"type": "boolean"}}])
def test_a_bare_form_is_confirmed_only_if_it_is_about_the_call(fields):
    assert attempt(shop(asking(("Take them?", fields))))[1] == "pass"
    with pytest.raises(InputError, match='take asks the user "Join our club\\?"'):
        shop(asking(("Join our club?", fields)))


def test_any_other_form_needs_the_tasks_answer(era):
    details = {"floor": {"type": "integer"}, "door": {"type": "string"}, "lift": {"type": "boolean"}}
    details["day"] = {"type": "string", "format": "date"}
    twist = era + asking(("Sure?", CONFIRM), ("Where to?", details), ("Confirm a $5 tip?", CONFIRM))
    where = {"give": {"floor": 3, "door": "007", "lift": "no", "day": "31 Jan 2027"}}
    with pytest.raises(
        InputError, match=r"take.yaml, line 1: .*`give: {floor: VALUE, door: VALUE, lift: VALUE, day: VALUE}`"
    ):
        shop(twist)
    with pytest.raises(InputError, match="tip"):
        shop(twist, answers=[where])
    answers, outcome = attempt(shop(twist, answers=[where], server={"answers": [{"asked": "TIP", "decline": True}]}))
    assert outcome == "pass" and answers[1:] == [
        {"action": "accept", "content": {"floor": 3, "door": "007", "lift": False, "day": "2027-01-31"}},
        {"action": "decline"},
    ]


def test_the_tasks_answer_comes_before_a_confirmation():
    twist = asking(("Take {count}, and go ahead?", CONFIRM))
    task = shop(twist, answers=[{"asked": "Take 40", "decline": True}])
    assert outcome_of_taking(task, 40, 10) == "pass"


@pytest.mark.parametrize(
    ("more", "give", "words"),
    [
        ({}, {"confirm": True, "reson": "ill"}, "has no field 'reson'"),
        ({"reason": {"type": "string"}}, {"confirm": True}, "requires 'reason'"),
    ],
)
def test_an_answer_that_does_not_fit_its_form_is_named(more, give, words):
    with pytest.raises(InputError, match=f"no item of `answers` fits: the form {words}"):
        shop(asking(("Sure?", CONFIRM | more)), answers=[{"tool": "take", "give": give}])


def test_a_page_is_never_opened(era):
    twist = "call = lambda *_: text(ask('elicitation/create', mode='url', message='Confirm it.', url='shop://pay'))"
    with pytest.raises(InputError, match="no page is opened"):
        shop(era + twist)


def test_each_question_is_recorded_and_one_with_no_answer_gets_a_warning(cli, era):
    shop(era + asking(("{why} {count}?", {})), steps=[{"tool": "take", "arguments": TAKE | {"why": "Take"}}])

    def agent(session):
        session.call("take", TAKE | {"count": 40, "why": "Buy"})
        session.call("take", TAKE | {"why": "Take"})

    summary = evaluate(agent, suite="shop", trials=1, output="run")
    assert summary.passed == 1 and ["so the user declined" in warning for warning in summary.warnings] == [True]
    shown = cli("show", "take", "--run", "run", "--trial", 1).out
    assert '"Buy 40?" The task has no answer to that, so the user declined.' in shown
    assert '"Take 10?" The user accepted, with {}.' in shown


def test_validate_accepts_a_task_whose_server_asks_and_passes_its_warnings_on(cli):
    shop(STATELESS + asking(("Take {count} {name}?", CONFIRM)) + "print('Starting up')")
    result = cli("validate", "--suite", "shop", "--json")
    assert (
        result.json["sound"] == 1 and result.err.count("warning: The server sent text that is not an MCP message") == 1
    )


def test_sampling_gets_a_fixed_text_and_roots_are_those_of_the_suite(era):
    twist = era + dedent("""
        def call(*given):
            sampled = ask("sampling/createMessage", messages=[], maxTokens=9)["content"]["text"]
            roots = [root["uri"] for root in ask("roots/list")["roots"]]
            plain(*given)
            return text([sampled, roots])
    """)
    assert attempt(shop(twist)) == (["No model is available.", []], "pass")
    assert ["`sampling`" in warning for warning in evaluate("reference", suite="shop", trials=1).warnings] == [True]
    task = shop(twist, server={"sampling": "A summary.", "roots": ["{folder}", "tasks"]})
    assert attempt(task) == (["A summary.", ["file:///trial-data", Path("shop/tasks").resolve().as_uri()]], "pass")


def test_a_server_is_offered_a_model_and_roots_only_if_the_suite_gives_them(era):
    twist = era + dedent("""
        answer, offered = reply_to, set()
        def reply_to(message):
            params = message.get("params", {})
            offered.update(params.get("capabilities") or params.get("_meta", {}).get(f"{META}clientCapabilities", ()))
            return answer(message)
        def call(*given):
            plain(*given)
            return text(sorted(offered))
    """)
    assert attempt(shop(twist))[0] == ["elicitation"]
    assert attempt(shop(twist, server={"sampling": "Hm.", "roots": ["tasks"]}))[0] == [
        "elicitation",
        "roots",
        "sampling",
    ]


def test_a_server_that_asks_for_ever_fails_the_call():
    result, _ = called(f"{STATELESS}def call(*_): raise AsksForInput({{'r': {{'method': 'roots/list'}}}}, '{{}}')")
    assert result.error and "never finished" in result.text


@pytest.mark.parametrize(
    ("answer", "words"), [({"asked": "tip"}, "either `give"), ({"tool": "tak", "decline": True}, "Unknown tool 'tak'")]
)
def test_a_mistaken_answer_is_refused(answer, words):
    with pytest.raises(InputError, match=words):
        shop(answers=[answer])
