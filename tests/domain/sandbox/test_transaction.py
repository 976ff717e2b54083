"""The effects of calls, against the difference of two full dumps."""

import json
from contextlib import closing

from hypothesis import given
from hypothesis import strategies as st

from tests.support.attempts import kiosk_task
from thinkingbox.base.records.effects import net_effects
from thinkingbox.domain.sandbox.instance import SandboxInstance


def dump(system, task):
    rows = {}
    for table in task.setting.shapes:
        cursor = system.sqlite.execute(f'SELECT * FROM "{table}"')
        for values in cursor:
            row = dict(zip((column[0] for column in cursor.description), values, strict=True))
            rows[table, row["id"]] = row | ({"zones": json.loads(row["zones"])} if table == "pass" else {})
    return rows


def difference(before, after):
    pairs = {key: (before.get(key), after.get(key)) for key in before | after}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def any_call(task):
    passes, members = (st.sampled_from([*list(task.start[table])[-3:], "nobody"]) for table in ("pass", "member"))
    edits = {
        "status": st.sampled_from(["live", "refused", "nonsense"]),
        "expires_on": st.dates().map(str),
        "holder": st.text(max_size=6),
        "zones": st.lists(st.text(max_size=3), max_size=2),
    }
    return st.one_of(
        st.tuples(st.just("pay"), st.fixed_dictionaries({"member_id": members, "cents": st.integers(-2, 2)})),
        st.tuples(st.just("edit_pass"), st.fixed_dictionaries({"pass_id": passes}, optional=edits)),
        st.tuples(st.sampled_from(["shred_pass", "get_pass"]), st.fixed_dictionaries({"pass_id": passes})),
    )


@given(st.sampled_from(["plain", "timeout_before", "timeout_after"]), st.data())
def test_the_effects_of_each_call_and_of_all_are_the_difference_of_dumps(variant, data):
    task, log = kiosk_task(variant), []
    with closing(SandboxInstance.of(task)) as system:
        start = last = dump(system, task)
        assert start == {(table, key): row for table, rows in task.start.items() for key, row in rows.items()}
        for tool, arguments in data.draw(st.lists(any_call(task), max_size=12)):
            system.call(tool, arguments)
            effects, now = system.take_effects(), dump(system, task)
            assert {(e.table, e.key): (e.before, e.after) for e in effects} == difference(last, now)
            log, last = log + effects, now
        assert {(e.table, e.key): (e.before, e.after) for e in net_effects(log)} == difference(start, last)
