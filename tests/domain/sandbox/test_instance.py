import json
from contextlib import closing
from dataclasses import replace

import pytest

import kiosk
from tests.support.attempts import Plain, attempt, call, kiosk_task
from thinkingbox import SyncEpisode, Timeout
from thinkingbox.domain.sandbox.instance import SandboxInstance


def payouts(event):
    return [payout["cents"] for payout in json.loads(event.text)["payouts"]]


def test_a_refusal_rolls_back_what_the_tool_had_written():
    plain = Plain()
    refused, read = attempt(plain.task, [call("pay", member_id=plain.member, cents=0), plain.read]).step_events
    assert (refused.error, refused.text, refused.effects, payouts(read)) == (True, "Nothing to pay.", [], [])


def test_live_trials_of_one_task_share_nothing():
    plain = Plain()
    with SyncEpisode(plain.task) as one, SyncEpisode(plain.task) as other:
        one.call("pay", plain.deposit.arguments)
        assert payouts(one.call("get_pass", plain.read.arguments)) == [2500]
        assert payouts(other.call("get_pass", plain.read.arguments)) == []


def test_a_generated_id_does_not_depend_on_unrelated_calls():
    plain = Plain()
    unrelated = [plain.read, call("pay", member_id=plain.strangers_pass["member_id"], cents=5), plain.edit]
    assert attempt(plain.task, [*unrelated, plain.refund]).step_events[-1].effects[0].key == plain.refund.creates[0]


@pytest.mark.parametrize(("variant", "paid"), [("timeout_before", [7]), ("timeout_after", [7, 7])])
def test_a_planned_fault_meets_the_first_good_call_only(variant, paid):
    task = kiosk_task(variant)
    member, read = task.rows["member"][0]["id"], task.solution.steps[0]
    steps = [call("pay", member_id="nobody", cents=7), *[call("pay", member_id=member, cents=7)] * 2, read]
    refused, first, second, after = attempt(task, steps).step_events
    assert "timed out" not in refused.text and "timed out" in first.text and not second.error
    assert payouts(after) == paid


def test_a_timeout_reads_the_same_whether_or_not_it_committed():
    texts = set()
    for task in map(kiosk_task, ["timeout_before", "timeout_after"]):
        with closing(SandboxInstance.of(task)) as system, pytest.raises(Timeout) as raised:
            system.invoke("pay", {"member_id": task.rows["member"][0]["id"], "cents": 1})
        texts.add(str(raised.value))
    assert len(texts) == 1


def test_a_crash_in_a_tool_is_our_error_and_not_the_agents_failure():
    plain = Plain()
    run = attempt(plain.task, [call("self_test", code="short circuit"), *plain.steps])
    assert (run.verdict.outcome, run.verdict.stop_reason) == ("error", "harness_error")
    assert "a bug of ours" in run.events[-1].text and "a bug of ours" not in run.step_events[0].text


def test_a_tool_that_writes_without_saying_so_is_a_bug(monkeypatch):
    plain = Plain()
    monkeypatch.setattr(kiosk, "pay", replace(kiosk.pay, writes=False))
    with closing(SandboxInstance.of(plain.task)) as system, pytest.raises(RuntimeError, match="writes=True"):
        system.sandbox = replace(kiosk.sandbox)
        system.invoke("pay", plain.deposit.arguments)


def test_a_row_with_a_missing_unknown_or_wrong_column_is_refused():
    with pytest.raises(TypeError, match="glod"):
        kiosk.Member(glod=True)
    with pytest.raises(TypeError, match="cents"):
        kiosk.Payout(member_id="MEM-1", at=kiosk.epoch)
    with pytest.raises(ValueError, match="gold"):
        kiosk.Member(gold="perhaps")
