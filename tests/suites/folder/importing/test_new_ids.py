"""An id that a recorded call created is followed into the calls that use it."""

from thinkingbox.base.records.effects import Effect
from thinkingbox.suites.folder.importing.new_ids import NewIds


def inserted(table, key):
    return Effect(table=table, key=key, after={"id": key})


def test_a_short_number_becomes_the_suites_own_only_where_it_is_that_rows_id():
    ids = NewIds()
    ids.learn(0, [inserted("shop_order", "3")], '{"quantity": 3, "id": 3}', {"data": {"quantity": 3, "id": 812}})
    later = {"orderId": 812, "id": "812", "customer_id": 812, "amount": 812}
    assert ids.as_written(later, 1) == {"orderId": 3, "id": "3", "customer_id": 812, "amount": 812}
    assert ids.as_written(later, 0) == later and ids.created_by(0, later) == []


def test_creates_names_the_new_rows_in_order_up_to_the_last_that_is_used():
    ids = NewIds()
    rows = [inserted("audit", "9"), inserted("refund", "re_new"), inserted("mail", "m_1")]
    ids.learn(0, rows, "Made re_new and m_1.", "Made re_old and m_7.")
    assert ids.created_by(0, [{"note": "See re_old"}]) == ["new-audit-0-0", "re_old"]
    assert ids.as_sent({"note": "See re_old"}, 1) == {"note": "See re_new"}
