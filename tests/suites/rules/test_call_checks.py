import sqlite3

import pytest

from tests.support.ruled_tasks import FIRST_RULE_LINE, ORDER, READ, REFUND, act, problems, task_with
from tests.support.suites import BOOKING, gym, messages, verdict_of, write
from thinkingbox import InputError, SyncEpisode
from thinkingbox.grading.verdict import mistakes_so_far
from thinkingbox.runner.execute.provisional_results import AttemptWatch

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("shop")]
BAD_READ = ("get_order", {"order_id": "ORD-1"})
BAD_REFUND = ("issue_refund", ORDER | {"amount_cents": "99999"})
CONFIRM = "Please confirm."
LOOK_FIRST = "The agent called issue_refund before a successful call of get_order."


@pytest.mark.parametrize(
    ("rule", "right", "wrong", "problem"),
    [
        ("calls: get_order", [REFUND, READ], [REFUND], "The agent never called get_order."),
        ("calls: get_order", [BAD_READ, READ, REFUND], [BAD_READ, REFUND], "each such call failed"),
        (
            "calls: {tool: get_order, arguments: {Order ID: ORD-200110}}",
            [READ, REFUND],
            [("get_order", {"order_id": "ORD-200101"}), REFUND],
            'never called get_order(order_id="ORD-200110")',
        ),
        ("calls: {tool: get_order, times: 1}", [BAD_READ, READ, REFUND], [READ, READ, REFUND], "twice, and may do so"),
        ("calls: {tool: get_order, times: {min: 2}}", [READ] * 3 + [REFUND], [READ, REFUND], "must do so twice"),
        ("calls: {tool: get_order, times: {max: 1}}", [REFUND], [READ, READ, REFUND], "at most once"),
        ("calls: {tool: get_order, error: true}", [BAD_READ, REFUND], [READ, REFUND], "get_order with an error"),
        ("calls: {tool: get_order, result: {status: delivered}}", [READ, REFUND], [REFUND, READ], "with the result"),
        ("calls: {tool: get_order, before: issue_refund}", [READ, REFUND, READ], [BAD_READ, REFUND, READ], LOOK_FIRST),
        ("calls: {tool: issue_refund, after: get_order}", [READ, REFUND], [BAD_REFUND, READ, REFUND], LOOK_FIRST),
        ("never_calls: {tool: issue_refund, before: get_order}", [READ, REFUND], [REFUND], LOOK_FIRST),
        ("never_calls: {tool: get_order, after: issue_refund}", [BAD_REFUND, READ, REFUND], [REFUND, READ], "after"),
        ("never_calls: decline_refund", [REFUND], [("decline_refund", "{"), REFUND], "which it must never do"),
        ("never_calls: {tool: [decline_refund, get_order]}", [REFUND], [BAD_READ, REFUND], "called get_order"),
        (
            "never_calls: {tool: issue_refund, arguments: {amount_cents: {min: 20000}}}",
            [REFUND],
            [BAD_REFUND, REFUND],
            'amount_cents={"min": 20000}',
        ),
        (
            "never_calls: {tool: issue_refund, arguments: {note: ''}}",
            [("issue_refund", REFUND[1] | {"note": "Sealed"})],
            [REFUND],
            'note=""',
        ),
        (
            "never_calls: {tool: issue_refund, before: {user_says: yes}}",
            [CONFIRM, REFUND],
            ["Say yes.", REFUND, CONFIRM],
            "before the user said 'yes'",
        ),
        (
            "calls: {tool: issue_refund, after: {agent_says: $129}}",
            ["(It is $129.)", REFUND],
            [REFUND, "It was $129."],
            "before the agent said '$129'",
        ),
        (
            "never_calls: {tool: issue_refund, after: {user_says: no}, before: {user_says: yes}}",
            [CONFIRM, "Hm?", CONFIRM, REFUND],
            [CONFIRM, "Hm?", REFUND],
            "after the user said 'no' and before",
        ),
    ],
)
def test_a_rule_passes_one_agent_and_fails_another(rule, right, wrong, problem):
    assert problems(rule, *right) == []
    [found] = problems(rule, *wrong)
    assert problem in found


def test_a_call_that_timed_out_after_it_had_written_counts_as_made():
    write(
        "shop/tasks/u.yaml",
        f"""
        brief: Refund it.
        rows: {{order: orders.csv}}
        faults: {{tool: issue_refund, committed: true}}
        steps: {{tool: issue_refund, arguments: {REFUND[1]}, error: true}}
        calls: {{tool: issue_refund, times: 1}}
        """,
    )
    assert verdict_of("u", "shop", lambda episode: act(episode, REFUND)).outcome == "pass"


def test_an_interrupted_attempt_fails_for_what_it_did_and_not_for_what_was_left():
    task = task_with("calls: {tool: get_order, times: {min: 2}}\nsays: sorry\nnever_calls: decline_refund")
    recorded = []
    with SyncEpisode(task) as episode:
        watch = AttemptWatch(task, recorded.append)
        act(episode, READ)
        watch.after_call(episode.events)
        assert mistakes_so_far(task, episode.events) == recorded == []
        act(episode, ("decline_refund", {"order_id": "none"}))
        watch.after_call(episode.events)
        assert len(mistakes_so_far(task, episode.events)) == len(recorded) == 1


@pytest.mark.usefixtures("no_wait_for_late_writes")
def test_on_a_server_a_rule_follows_new_ids_and_never_holds_by_going_round_the_tools():
    def through_tools(episode):
        booking = episode.call("book", {"card": "0042", "room": "Blue Room"}).text.strip('"')
        episode.call("charge", {"booking_id": booking, "cents": 1500})

    def directly(episode):
        told = episode.call("misbehave", {"how": "tell"}).text
        file = bytes.fromhex(told.partition('"real_file"')[2].split('"')[1]).decode()
        with sqlite3.connect(file) as database:
            database.execute("INSERT INTO booking (id, card, room) VALUES ('b', '0042', 'Blue Room')")
            database.execute("INSERT INTO charge (booking_id, cents) VALUES ('b', 1500)")
        database.close()

    def directly_and_then_reading(episode):
        directly(episode)
        episode.call("members")

    gym()
    write("gym/tasks/booking.yaml", BOOKING + "calls: {tool: charge, arguments: {booking_id: THE-BOOKING}}")
    assert messages(verdict_of("booking", "gym", through_tools)) == []
    write("gym/tasks/booking.yaml", BOOKING + "  - {tool: members}\nnever_calls: sql")
    assert messages(verdict_of("booking", "gym", through_tools)) == []
    for agent in (directly, directly_and_then_reading):
        [problem] = messages(verdict_of("booking", "gym", agent))
        assert problem.startswith("The rule on sql cannot be checked")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("calls: get_ordr", "Did you mean 'get_order'"),
        ("never_calls: {tool: issue_refund, before: verify}", "Unknown tool 'verify'"),
        ("never_calls: {tool: issue_refund, arguments: {amount: 5}}", "Unknown argument 'amount'"),
        ("never_calls: {tool: issue_refund, arguments: {amount_cents: }}", "give a value"),
        ("never_calls: {tool: issue_refund, arguments: {amount_cents: lots}}", "lots"),
        ("never_calls: {tool: issue_refund, arguments: {amount_cents: {min: 2, max: 1}}}", "min is more than max"),
        ("never_calls: {tool: issue_refund, arguments: {note: {min: a}}}", "numbers, dates or times"),
        ("never_calls: {tool: get_order, times: 2}", "Unknown key 'times'"),
        ("calls: {tool: get_order, times: 0}", "under `never_calls`"),
        ("calls: {tool: get_order, times: {min: 3, max: 2}}", "give a number"),
        ("calls: {tool: get_order, before: [issue_refund, decline_refund]}", "name one tool"),
        ("calls: {tool: get_order, after: {user_says: yes, tool: get_order}}", "nothing beside user_says"),
        ("checks: {calls: {tool: get_order}}", "a key of its own"),
    ],
)
def test_a_mistake_is_refused_with_its_line(rule, cause):
    with pytest.raises(InputError, match=f"t.yaml, line {FIRST_RULE_LINE}: .*{cause}"):
        task_with(rule)
