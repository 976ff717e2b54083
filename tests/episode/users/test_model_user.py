"""The harness around a model that plays the user. The model itself is a script here, so its manners are not tested."""

from collections import Counter

import pytest

from tests.episode.users.talk import talk
from tests.support.attempts import Plain, ended, kiosk_solutions, kiosk_task, one_trial
from tests.support.endpoint import calls, error, replaying, says, turn_of
from tests.support.wires import WIRES, history, instructions
from thinkingbox import Line
from thinkingbox.episode.users.guardrails.invented_values import invented_values
from thinkingbox.episode.users.personas import PERSONAS

pytestmark = pytest.mark.heavy


@pytest.fixture(params=WIRES)
def user(request, side):
    side.speak(request.param)
    side.answer = lambda request: says("Thanks. [SETTLED]")
    return side


def user_said(row):
    return [event["text"] for event in row["events"] if event["actor"] == "user"]


def test_the_model_gets_the_brief_and_the_chat_and_nothing_else(cli, endpoint, user):
    plain = Plain()
    sheet = plain.task.brief.sheet[0].text
    endpoint.script(
        calls((plain.read.tool, plain.read.arguments), text="Looking."), *(turn_of(s.plain()) for s in plain.steps[1:])
    )
    user.script(says(sheet))
    row = one_trial(
        cli, plain.task, *endpoint.flags, *user.flags_as("user"), "--persona", "novice", "--price", "user=1,1"
    )
    assert ended(row) == ("pass", "done") and user_said(row) == [plain.task.opening, sheet, "Thanks."]
    assert sheet in instructions(user.requests[0]) and PERSONAS["novice"] in instructions(user.requests[0])
    assert history(user.requests[0]) == [("user", f"Looking.\n\n{plain.ask.say}")]
    assert plain.member.encode() not in user.bodies[-1]
    assert (row["persona"], row["usage"]["user"]["cost"], row["cost"]) == ("novice", pytest.approx(0.0202), None)


def test_yes_and_goodbye_in_one_message_is_delivered_and_the_agent_gets_its_turn(cli, endpoint, user):
    plain = Plain()
    endpoint.script(says("Shall I go ahead?"), *(turn_of(step.plain()) for step in plain.steps[2:]))
    user.script(says("Yes please, and goodbye! **[SETTLED]**"))
    row = one_trial(cli, plain.task, *endpoint.flags, *user.flags_as("user"))
    assert ended(row) == ("pass", "done") and user_said(row)[1] == "Yes please, and goodbye!"


def test_an_invented_id_is_never_delivered_and_the_model_is_asked_again(cli, endpoint, user):
    endpoint.script(says("Which order?"))
    user.script(says("It is ORD-4471."), says(""), says("I don't know."))
    row = one_trial(cli, kiosk_task(), *endpoint.flags, *user.flags_as("user"))
    assert user_said(row)[1:] == ["I don't know."] and "ord-4471" in history(user.requests[1])[-1][1]


@pytest.mark.parametrize(
    "answer", [says("My code is 000001."), says("I was", "length"), error(400, "prompt is too long")]
)
def test_a_user_model_that_keeps_inventing_or_stops_is_an_error_and_no_failure(cli, endpoint, user, answer):
    endpoint.answer, user.answer = (lambda request: says("Your code?")), (lambda request: answer)
    row = one_trial(cli, kiosk_task(), *endpoint.flags, *user.flags_as("user"), status=3)
    assert (row["outcome"], row["attempt"]) == ("error", 3) and "The user model" in row["events"][-1]["text"]


def test_an_agent_that_floods_the_user_model_fails_and_cannot_turn_that_into_an_error(cli, endpoint, user):
    endpoint.answer = lambda request: says("Your code? " * 2000)
    user.answer = lambda request: error(400, "prompt is too long") if len(str(request)) > 20_000 else says("Hello.")
    row = one_trial(cli, kiosk_task(), *endpoint.flags, *user.flags_as("user"))
    assert (row["outcome"], row["stop_reason"]) == ("fail", "output_limit")


def test_a_wrong_key_for_the_user_model_stops_the_run(cli, user):
    user.answer = lambda request: error(401, "Who?")
    assert "is not set" in cli("eval", "--domain", "kiosk", "--workers", 1, *user.flags_as("user"), status=2).err


def test_an_agent_may_ask_one_thing_at_a_time_and_one_that_never_signs_off_is_let_go(side):
    side.answer = lambda request: says("Thanks. [SETTLED]" if history(request)[-1][1] == "Done." else "Here you are.")
    questions = ["Your code?", "Your name?", "One moment.", "Which zones?", "Cash or card?", "Reply yes to confirm."]
    answers, episode = talk(side, kiosk_task(), *questions, *["Done."] * 4)
    assert answers == ["Here you are."] * 6 + ["Thanks."] * 3 + [None]
    assert episode.events[-1].stop_reason == "done"


def test_what_the_user_wants_goes_out_in_the_briefs_own_words(side):
    task = kiosk_task("two_requests")
    brief = task.brief.model_copy(update={"correction": Line(text="Sorry, I meant PASS-2.")})
    task, [later] = task.model_copy(update={"brief": brief}), [line.text for line in brief.later]
    side.script(says("Sure."), says("PASS-2, as I said."), says("Good. [SETTLED]"))
    answers, _ = talk(side, task, "Hello?", "Which one?", "Done.")
    assert answers == ["Sure. Sorry, I meant PASS-2.", "PASS-2, as I said.", f"Good. {later}"]
    assert later.encode() not in side.bodies[-1]
    answers, episode = talk(side, task, None, None, None)
    assert [answer.partition(": ")[2] for answer in answers] == [brief.correction.text, later, ""] and episode.ended


def test_a_second_request_is_made_even_if_the_model_never_finds_the_moment(side):
    side.answer = lambda request: says("Hm.")
    task = kiosk_task("two_requests")
    answers, episode = talk(side, task, *["Done."] * 30)
    assert answers.count(task.brief.later[0].text) == 1 and episode.ended


def test_the_model_is_told_what_to_do_when_refused_and_to_want_nothing_new(side):
    task = kiosk_task()
    brief = task.brief.model_copy(update={"stances": [Line(text="If it is too late, so be it.")]})
    side.script(says("So be it."))
    talk(side, task.model_copy(update={"brief": brief}), "I can't. Would you like a voucher?")
    prompt = instructions(side.requests[0])
    assert prompt.endswith("Your positions: If it is too late, so be it.")
    assert "Turn down every other offer" in prompt and "Never ask for something else" in prompt


def test_mixed_gives_each_task_each_persona_and_base_url_serves_both_models(cli, endpoint):
    agent = replaying(kiosk_solutions())
    endpoint.answer = lambda request: agent(request) if "tools" in request else says("Yes. [SETTLED]")
    flags = ("--user-model", endpoint.model, "--persona", "mixed", *endpoint.flags)
    assert cli("eval", "--domain", "kiosk", "-k", 5, "-o", "run", "--json", *flags).json["passed"] == 30
    assert len(Counter((row["task"], row["persona"]) for row in cli("export", "run").lines)) == 30


@pytest.mark.parametrize(
    ("message", "strange"),
    [
        ("It's ord 588436, or ORD\u2011588436.", []),
        ("$1250, on April 8th. Write to Ann.B12@example.org.", []),
        ("1. The plate is knm-251\n2. That is all", []),
        ("我的订单是ORD-588436。", []),
        ("That was on 04/08. The order ends in 8436, or 588 436.", []),
        ("It is nine nine one two.", ["9912"]),
        ("ORD-588437", ["ord-588437"]),
        ("RET-588436 on plate ABC251", ["ret-588436", "abc251"]),
        ("About $12.50, on April 9", ["12.50", "9"]),
        ("ann@example.org", ["ann@example.org"]),
    ],
)
def test_what_counts_as_invented(message, strange):
    assert (
        invented_values(message, "Order ORD-588436 cost $1,250.00 on April 8. I am ann.b12@example.org, plate KNM251.")
        == strange
    )
