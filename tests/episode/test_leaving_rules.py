"""A task file's `leaves`."""

import pytest

from tests.episode.users.talk import talk
from tests.episode.users.test_script import REFUND, answers, task_with
from tests.support.suites import edit
from thinkingbox import SyncEpisode, load_task
from thinkingbox.base.languages import ENGLISH
from thinkingbox.episode.users.questions import waits_for_answer

pytestmark = pytest.mark.heavy
QUESTIONS = [
    "Shall I refund $129.00? It takes three days.",
    'Reply "YES" and I will close it.',
    "Type **yes** to continue",
    "Let me know if that works for you.",
    "I need your approval first.",
    "Please confirm. Is there anything else?",
    "One moment, please.",
    "需要为您退款吗\uff1f",
    "请确认退款。",
    "Please provide your order number.",
    "I'll also need the email address on the account.",
    "Is that all correct?",
    "Reply yes to go on, or tell me if you need anything else.",
    "Shall I refund the card, or would you like something else?",
    "Feel free to tell me which one you want.",
    "Shall I use your new card instead?",
    "请提供订单号。",
    "要退到其他账户吗\uff1f",
]
LAST_WORDS = [
    "Issue #2 is now closed.",
    "Done. Is there anything else I can help you with today?",
    "Your refund is confirmed. Let me know if you need anything else!",
    "Your confirmation number is 12. See https://example.com/r?id=12",
    "Will that be all for today?",
    "If you have any questions, feel free to let me know. Please don't hesitate to reach out.",
    "已退款。还有其他需要吗\uff1f",
    "",
]


@pytest.mark.parametrize("message", [*QUESTIONS, *LAST_WORDS])
def test_a_question_is_told_from_last_words(message):
    assert waits_for_answer(message) == (message in QUESTIONS)


@pytest.mark.parametrize("asked", [[], ["I am about to refund it."], QUESTIONS[:3]])
def test_the_user_agrees_as_often_as_asked_and_leaves_after_the_write(shop, asked):
    with SyncEpisode(task_with("turns: [ORD-200110], reply: yes, leaves: true")) as episode:
        assert episode.say("Hello.") == "ORD-200110"
        assert [episode.say(question) for question in asked] == ["yes"] * len(asked)
        episode.call("issue_refund", REFUND)
        assert episode.say("Done. Anything else?") is None
        assert episode.finish().outcome == "pass"


def test_a_refusal_gets_no_yes_and_a_question_does(shop):
    task = task_with("leaves: true")
    assert answers(task, "I cannot do that.") == [None]
    assert answers(task, "Refund it?", "I cannot.") == [ENGLISH.standing_reply, None]


def test_an_offer_to_do_something_instead_gets_no_plain_yes(shop):
    said = answers(task_with("reply: yes, leaves: true"), "I can't. Would you like a voucher instead?", "Goodbye.")
    assert said == [ENGLISH.standing_reply, None]


def test_an_offer_after_the_write_gets_no_plain_yes_unless_a_reply_matches(shop):
    with SyncEpisode(task_with("reply: yes, replies: {when: second, say: YES}, leaves: true")) as episode:
        episode.call("issue_refund", REFUND)
        said = [episode.say(text) for text in ["A voucher too?", "Now the second.", "A coupon?", "Goodbye."]]
        assert said == [ENGLISH.standing_reply, "YES", ENGLISH.standing_reply, None]


def test_a_model_user_leaves_too(shop, side):
    assert talk(side, task_with("leaves: true"), "I cannot.")[0] == [None]
    assert not side.requests


def test_validate_proves_a_task_whose_reference_speaks_between_calls(cli, shop):
    task_with("leaves: true")
    edit("shop/tasks/t.yaml", "Refund me.", "Refund ORD-200110.")
    edit("shop/tasks/t.yaml", "steps: [", "states: 129.00\nsteps: [{say: I will refund $129.00.}, ")
    edit("shop/tasks/t.yaml", "12900}}]", "12900}}, {say: I have refunded $129.00.}]")
    assert cli("validate", "t", *shop, "--json").json["sound"] == 1


def test_a_recording_keeps_the_key(cli, shop):
    task_with("reply: yes, leaves: true")
    cli("play", "start", "t", *shop, "--record", "shop/tasks/copy.yaml")
    cli("play", "call", "issue_refund", "order_id=ORD-200110", "amount_cents=12900")
    cli("play", "say", "Done.")
    assert load_task("copy", suite="shop").brief.leaves
