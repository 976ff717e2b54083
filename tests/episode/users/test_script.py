"""A task file's `turns`, `replies` and standing `reply`."""

import pytest

from tests.episode.users.talk import talk
from tests.support.endpoint import says
from tests.support.suites import write
from tests.support.wires import history, instructions
from thinkingbox import InputError, SyncEpisode, load_task
from thinkingbox.base.languages import ENGLISH

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("shop")]
REFUND = {"order_id": "ORD-200110", "amount_cents": 12900}


def task_with(brief):
    steps = f"steps: [{{tool: issue_refund, arguments: {REFUND}}}]"
    write("shop/tasks/t.yaml", f"brief: {{opening: Refund me., {brief}}}\nrows: {{order: orders.csv}}\n{steps}")
    return load_task("t", suite="shop")


def answers(task, *messages):
    with SyncEpisode(task) as episode:
        return [episode.say(message) for message in messages]


def test_turns_are_said_in_order_and_then_the_reply_until_the_agent_has_idled():
    task = task_with("turns: [ORD-200110, no], reply: yes")
    assert answers(task, *"abcdef") == ["ORD-200110", "no", "yes", "yes", "yes", None]
    assert answers(task_with("turns: ORD-200110"), "a", "b") == ["ORD-200110", ENGLISH.standing_reply]


@pytest.mark.parametrize("confirmations", [0, 1, 2, 3])
@pytest.mark.parametrize("consent", ["reply: yes", "replies: {when: confirm, say: yes}"])
def test_an_agent_may_ask_for_confirmation_up_to_three_times(confirmations, consent):
    with SyncEpisode(task_with(f"turns: [ORD-200110], {consent}")) as episode:
        assert episode.say("Which order?") == "ORD-200110"
        assert [episode.say("Reply YES to **confirm**.") for _ in range(confirmations)] == ["yes"] * confirmations
        episode.call("issue_refund", REFUND)
        episode.say("Done.")
        episode.call("end_conversation")
        assert episode.ended and episode.finish().outcome == "pass"


def test_a_reply_comes_before_a_turn_which_the_agent_must_still_hear():
    with SyncEpisode(task_with("turns: [And ORD-200101.], replies: {when: confirm, say: yes}")) as episode:
        assert episode.say("Please confirm.") == "yes"
        assert "And ORD-200101." in episode.call("end_conversation").text and not episode.ended


def test_new_replies_keep_the_chat_going_and_the_least_said_wins():
    task = task_with("replies: [{when: email, say: a@b.c}, {when: [order, receipt], say: ORD-200110}], reply: No.")
    asked = ["Hello.", "Emailed?", "Your email and order?", "I have your email. Your receipt?", "Order?", "a", "b"]
    assert answers(task, *asked) == ["No.", "No.", "a@b.c", "ORD-200110", "ORD-200110", "No.", None]


def test_the_reference_hears_everything_and_a_recording_keeps_the_brief(cli, shop):
    task = task_with("turns: [A lamp.], replies: {when: order number, say: ORD-200110}, reply: yes")
    assert cli("validate", "t", *shop, "--json").json["sound"] == 1
    cli("play", "start", "t", *shop, "--record", "shop/tasks/copy.yaml")
    cli("play", "call", "issue_refund", "order_id=ORD-200110", "amount_cents=12900")
    cli("play", "finish")
    assert load_task("copy", suite="shop").brief == task.brief


def test_a_model_user_says_the_script_word_for_word_and_is_shown_what_it_missed(side):
    task = task_with("turns: [ORD-200110], replies: {when: confirm, say: YES}, reply: Do not.")
    side.script(says("Thanks."))
    assert talk(side, task, "Which?", "Confirm?", "Done.")[0] == ["ORD-200110", "YES", "Thanks."]
    [request] = side.requests
    [(_, shown)] = history(request)
    assert sorted(["Done.", "YES", "Confirm?", "ORD-200110", "Which?"], key=shown.index)[::2] == [
        "Which?",
        "Confirm?",
        "Done.",
    ]
    assert '"Do not."' in instructions(request)


@pytest.mark.parametrize(
    ("brief", "cause"),
    [
        ("turns: [a], facts: [b]", "Put this in one of them"),
        ("turns: ['']", "must say something"),
        ("reply: [a, b]", "one message"),
        ("replies: [yes]", "use `reply`"),
        ("replies: [{when: '**', say: a}]", "nothing to look for"),
        ("replies: [{when: '\"', say: a}]", "nothing to look for"),
        ("replies: [{when: a}]", "'say' is missing"),
    ],
)
def test_a_mistake_is_refused_with_its_line(brief, cause):
    with pytest.raises(InputError, match=f"t.yaml, line 1: .*{cause}"):
        task_with(brief)
