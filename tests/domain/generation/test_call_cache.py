from contextlib import closing
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.attempts import kiosk_task
from tests.support.pantry import open_pantry, sql
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.domain.sandbox.instance import SandboxInstance


def assert_as_from_a_fresh_database(open_instance, attempts):
    with closing(CallCache(open_instance())) as rehearsal:
        for attempt in attempts:
            rehearsal.restart()
            with closing(open_instance()) as fresh:
                for call in attempt:
                    answer = rehearsal.call(*call)
                    assert (answer.tool_result, answer.effects) == (fresh.call(*call), fresh.take_effects())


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
    attempts = data.draw(st.lists(st.lists(st.sampled_from(calls), max_size=6), min_size=3, max_size=8))
    assert_as_from_a_fresh_database(lambda: SandboxInstance.of(task), attempts)


def test_a_call_is_made_again_only_after_a_change_to_a_table_that_it_uses():
    task = kiosk_task("plain")
    payment = {"member_id": task.rows["member"][0]["id"], "cents": 1}
    with closing(CallCache(SandboxInstance.of(task))) as calls:
        first = calls.call("pay", payment)
        calls.restart()
        assert calls.call("edit_pass", {"pass_id": task.rows["pass"][0]["id"], "zones": ["moon"]}).effects
        assert calls.call("pay", payment) is first
        assert calls.call("pay", payment).result.id != first.result.id


_PAINT_JARS = sql("UPDATE jar SET colour = 'blue'")
_ADD_JAR = ("add_jars", {"shelf_id": "SHELF-B", "count": 1})
_ADD_SIGN = sql("INSERT INTO sign VALUES ('SIGN-1', 'A')")
_RECODE = ("recode", {"shelf_id": "SHELF-A", "code": "Z"})
_READ_LABELS = sql("SELECT * FROM label")
_PANTRY_CALLS = {
    "a join with USING": (_PAINT_JARS, sql("SELECT code FROM shelf JOIN jar USING (colour)")),
    "a table's name in capitals": (_ADD_JAR, sql("SELECT count(*) FROM JAR")),
    "a cascade": (_ADD_JAR, sql("DELETE FROM shelf WHERE code = 'B'")),
    "a foreign key to a value that changes": (_ADD_SIGN, _RECODE),
    "a jar moved to a new shelf": (
        sql(
            "UPDATE jar SET colour = 'blue'",
            "INSERT INTO shelf VALUES ('SHELF-C', 'C', 'red')",
            "UPDATE jar SET shelf_id = 'SHELF-C'",
        ),
        _READ_LABELS,
    ),
    "swapped unique values": (
        sql(*(f"UPDATE shelf SET code = '{new}' WHERE code = '{old}'" for old, new in ("AX", "BA", "XB"))),
        sql("SELECT * FROM shelf"),
    ),
}


@pytest.mark.parametrize("case", _PANTRY_CALLS)
def test_a_call_sees_a_write_only_in_the_attempt_that_made_it(case):
    write, call = _PANTRY_CALLS[case]
    assert_as_from_a_fresh_database(open_pantry, [[write, call], [call]])


def test_any_mix_of_raw_sql_and_cascades_gets_what_a_fresh_database_gives():
    random = Random(0)
    calls = [call for pair in _PANTRY_CALLS.values() for call in pair]
    assert_as_from_a_fresh_database(open_pantry, [random.choices(calls, k=4) for _ in range(40)])
