from contextlib import closing

from hypothesis import given
from hypothesis import strategies as st

from tests.support.attempts import kiosk_task
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.domain.sandbox.instance import SandboxInstance


@given(st.sampled_from(["plain", "timeout_before", "timeout_after"]), st.data())
def test_remembered_attempts_get_just_what_each_would_get_from_a_fresh_database(variant, data):
    task = kiosk_task(variant)
    member, held = task.rows["member"][0]["id"], {"pass_id": task.rows["pass"][0]["id"]}
    calls = [
        *(("pay", {"member_id": member, "cents": cents}) for cents in (0, 1, 2)),
        *(("edit_pass", held | change) for change in ({"status": "live"}, {"status": "refused", "zones": ["a"]})),
        ("shred_pass", held),
        ("get_pass", held),
    ]
    with closing(CallCache(SandboxInstance.of(task))) as rehearsal:
        for attempt in data.draw(st.lists(st.lists(st.sampled_from(calls), max_size=6), min_size=3, max_size=8)):
            rehearsal.restart()
            with closing(SandboxInstance.of(task)) as fresh:
                for call in attempt:
                    answer = rehearsal.call(*call)
                    assert (answer.tool_result, answer.effects) == (fresh.call(*call), fresh.take_effects())


def test_a_call_is_made_again_only_after_a_change_to_a_table_that_it_uses():
    task = kiosk_task("plain")
    payment = {"member_id": task.rows["member"][0]["id"], "cents": 1}
    with closing(CallCache(SandboxInstance.of(task))) as calls:
        first = calls.call("pay", payment)
        calls.restart()
        assert calls.call("edit_pass", {"pass_id": task.rows["pass"][0]["id"], "zones": ["moon"]}).effects
        assert calls.call("pay", payment) is first
        assert calls.call("pay", payment).result.id != first.result.id
