from types import SimpleNamespace

import pytest

from tests.support.attempts import Plain, attempt, call, changed, found, kiosk_task
from thinkingbox.base.records.solution import Step
from thinkingbox.checks import Effect, Shape
from thinkingbox_checks.state import state


@pytest.fixture
def plain():
    return Plain()


def test_two_payouts_in_the_other_order_pass_although_their_ids_swap(plain):
    steps = [plain.read, plain.ask, plain.verify, plain.deposit, plain.refund, plain.edit, plain.tell]
    run = attempt(plain.task, steps)
    assert run.step_events[3].effects[0].key == plain.refund.creates[0]
    assert run.verdict.outcome == "pass"


def test_a_set_in_another_order_and_loose_text_in_another_case_pass(plain):
    edit = changed(plain.edit, zones=["south", "north", "south"], holder="ANN  ONEIL.", memo="Quite other words")
    assert found(plain.task, plain.swapping(plain.edit, edit)) == []


def message_on(before, after):
    effect = Effect(table="queue", key=(before or after)["id"], before=before, after=after)
    task = SimpleNamespace(setting=SimpleNamespace(shapes={"queue": Shape()}))
    [finding] = state(SimpleNamespace(task=task, expected=[], effects=[effect], allowed={}))
    return finding.message


def test_a_row_with_a_uuid_is_also_called_by_its_name():
    row = {"id": "12940fcf-e5b7-493d-b37a-5cff4fbea79a", "name": "nightly", "paused": False}
    assert message_on(row, row | {"paused": True}).startswith(f'queue {row["id"]} ("nightly"): paused is true')
    assert message_on(row | {"id": "Q-1"}, None) == "queue Q-1 should not have been deleted."


def test_a_wide_rows_empty_cells_come_last():
    row = {"id": "1", **{f"unused_{number}": 0 for number in range(20)}, "label_id": 2}
    assert "created: label_id=2, unused_0=0" in message_on(None, row)


def test_loose_text_keeps_runs_of_digits_apart(plain):
    shape = plain.task.setting.shapes["pass"]
    assert shape.comparable("holder", "12 3rd Ave") != shape.comparable("holder", "1 23rd Ave")
    assert shape.comparable("holder", "12, 3rd Ave.") == shape.comparable("holder", "12 3RD AVE")


@pytest.mark.parametrize("sent", [2500, 2500.0, "2500"])
def test_an_amount_is_stored_the_same_however_it_is_sent(plain, sent):
    run = attempt(plain.task, plain.swapping(plain.deposit, changed(plain.deposit, cents=sent)))
    assert repr(run.step_events[4].effects[0].after["cents"]) == "2500"
    assert run.verdict.outcome == "pass"


def test_a_fraction_for_an_integer_is_a_tool_error(plain):
    [event] = attempt(plain.task, [changed(plain.deposit, cents=25.5)]).step_events
    assert event.error and "cents" in event.text and not event.effects


def test_an_extra_read_and_an_optional_argument_pass():
    task = kiosk_task("late")
    *before, refuse, _ = task.solution.steps
    assert found(task, [*before, before[0], changed(refuse, memo="Too late, sorry.")]) == []


def test_doing_nothing_fails_where_the_answer_is_to_refuse():
    assert found(kiosk_task("late"), [Step(say="I can't do that.")]) == [("missing_effect", "pass", "status")]


def test_a_wrong_date_beside_a_right_status_names_row_field_and_values(plain):
    run = attempt(plain.task, plain.swapping(plain.edit, changed(plain.edit, expires_on="2031-01-01")))
    [finding] = run.verdict.findings
    assert (finding.kind, finding.table, finding.row, finding.field) == (
        "wrong_value",
        "pass",
        plain.pass_id,
        "expires_on",
    )
    assert (finding.expected, finding.actual) == (plain.task.now.date().isoformat(), "2031-01-01")


def test_paying_the_wrong_person_and_reversing_it_leaves_both_in_the_outbox(plain):
    wrong = [call("pay", member_id=plain.strangers_pass["member_id"], cents=cents) for cents in (2500, -2500)]
    assert (
        found(plain.task, plain.swapping(plain.deposit, *wrong, plain.deposit))
        == [("extra_effect", "payout", None)] * 2
    )


def test_a_field_that_should_have_stayed_is_an_extra_effect():
    task = kiosk_task("late")
    *before, refuse, _ = task.solution.steps
    assert found(task, [*before, changed(refuse, holder="Someone")]) == [("extra_effect", "pass", "holder")]


def test_deleting_a_row_that_had_to_change_is_missing_and_extra():
    task = kiosk_task("late")
    *before, refuse, _ = task.solution.steps
    shred = call("shred_pass", pass_id=refuse.arguments["pass_id"])
    assert found(task, [*before, shred]) == [("missing_effect", "pass", "status"), ("extra_effect", "pass", None)]


def test_a_wrong_amount_is_paired_with_its_own_row(plain):
    steps = [plain.read, plain.ask, plain.verify, plain.deposit, changed(plain.refund, cents=1), plain.edit, plain.tell]
    [finding] = attempt(plain.task, steps).verdict.findings
    assert (finding.kind, finding.expected, finding.actual) == ("wrong_value", 125_000, 1)
