from contextlib import closing, suppress
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from kiosk import Payout
from tests.support.attempts import kiosk_task
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.serialization import digest
from thinkingbox.domain.sandbox.db import Db
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.new_ids import NewIds
from thinkingbox.domain.sandbox.transaction import Transaction


def first_free_id(db, member_id):
    digests = (digest([Payout.prefix, db.now.isoformat(), [member_id], attempt]) for attempt in count())
    ids = (f"{Payout.prefix}-{int(each, 16) % 900_000 + 100_000}" for each in digests)
    return next(row_id for row_id in ids if db.get(Payout, row_id) is None)


_ACTIONS = st.lists(st.sampled_from(["insert", "insert", "insert badly", "delete first", "delete last"]), max_size=5)


@given(st.lists(st.tuples(_ACTIONS, st.booleans()), max_size=6))
def test_a_new_row_takes_the_first_free_id_whatever_was_deleted_or_undone(calls):
    task = kiosk_task("plain")
    member_id = task.rows["member"][0]["id"]
    new_ids = NewIds()
    with closing(SandboxInstance.of(task)) as instance:
        for actions, is_committed in calls:
            with Transaction(instance.sqlite, instance.sandbox.tables, new_ids=new_ids) as work:
                db = Db(work, task.now, task.setting)
                for action in actions:
                    payout = Payout(member_id=member_id, cents=1, at=db.now)
                    if action == "insert":
                        expected = first_free_id(db, member_id)
                        assert db.insert(payout).id == expected
                    elif action == "insert badly":
                        with suppress(ValueError):
                            db.insert(payout.model_copy(update={"cents": "many"}))
                    elif rows := db.find(Payout):
                        db.delete(rows[0 if action == "delete first" else -1])
                if is_committed:
                    work.commit()


def test_an_id_is_used_again_after_an_effect_has_removed_its_row():
    task = kiosk_task("plain")
    arguments = {"member_id": task.rows["member"][0]["id"], "cents": 1}
    with closing(SandboxInstance.of(task)) as instance:
        first = instance.invoke("pay", arguments)
        instance.apply_effects([Effect(table="payout", key=first.id)])
        assert instance.invoke("pay", arguments).id == first.id


def test_each_of_many_inserts_under_one_row_tries_one_id():
    new_ids, tried = NewIds(), []
    for _ in range(100):
        new_ids.take("PAY", kiosk_task("plain").now, ["MEM-1"], lambda row_id: not tried.append(row_id))
    assert len(set(tried)) == len(tried) == 100
