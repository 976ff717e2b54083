import pytest

from thinkingbox import Finding
from thinkingbox.base.records.effects import Effect, Shape
from thinkingbox.base.records.trial import ExternalVerdict
from thinkingbox.grading.external_verdict import explain_failure


@pytest.mark.parametrize(
    ("listed", "only_ids"), [("A-2,A-1", True), ("A-1,A-1", False), ("A-1", False), ("A-2,A-0", False)]
)
def test_a_list_of_the_same_new_rows_under_other_ids_is_only_ids(listed, only_ids):
    rows = [Effect(table="approval", key=key, after={"id": key}) for key in ("A-1", "A-2")]
    finding = Finding(kind="wrong_value", message="", table="ticket", field="ids", expected="A-1,A-2", actual=listed)
    ruling, findings = explain_failure(
        ExternalVerdict(passed=False), [finding], rows, rows, {"approval": Shape(), "ticket": Shape()}
    )
    assert ruling.only_ids == only_ids and (findings == [finding]) != only_ids
