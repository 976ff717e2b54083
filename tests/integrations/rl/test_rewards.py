import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.attempts import Plain, call, changed
from tests.support.rollouts import rolled_out
from thinkingbox import load_task, task_ids


@pytest.fixture(scope="module")
def plain(environment):
    return Plain()


def graded(task, steps):
    return rolled_out(task, steps, reward="graded").reward


def test_only_a_pass_earns_1_and_by_default_anything_else_earns_0(plain):
    assert rolled_out(plain.task, plain.steps).reward == graded(plain.task, plain.steps) == 1
    assert rolled_out(plain.task, plain.swapping(plain.edit)).reward == 0


def test_the_formula(plain):
    """Three rows are due: two payouts and the pass."""
    wrong = changed(plain.edit, status="refused")
    assert graded(plain.task, plain.swapping(plain.tell)) == 0.5
    assert graded(plain.task, plain.swapping(plain.edit)) == pytest.approx(0.5 * 2 / 3)
    assert graded(plain.task, plain.swapping(plain.edit, wrong)) == pytest.approx(0.5 * (2 - 1) / 3)
    assert graded(plain.task, plain.swapping(plain.verify)) == 0


def test_guessing_several_amounts_earns_less_than_leaving_the_payment_out(plain):
    guesses = [changed(plain.refund, cents=cents) for cents in (124_000, 125_000, 126_000)]
    assert graded(plain.task, plain.swapping(plain.refund, *guesses)) < graded(plain.task, plain.swapping(plain.refund))


@given(st.lists(st.booleans(), min_size=7, max_size=7), st.integers(0, 7), st.integers(0, 2))
def test_an_extra_effect_never_helps(plain, kept, place, which):
    extra = [
        call("pay", member_id=plain.member, cents=7),
        call("edit_pass", pass_id=plain.strangers_pass["id"], status="refused"),
        call("shred_pass", pass_id=plain.task.rows["pass"][1]["id"]),
    ][which]
    steps = [step for step, keep in zip(plain.steps, kept, strict=True) if keep]
    without, with_it = graded(plain.task, steps), graded(plain.task, [*steps[:place], extra, *steps[place:]])
    assert 0 <= with_it < without or with_it == without == 0


def test_leaving_another_customers_record_changed_earns_no_more_than_changing_it_back(plain):
    harm = call("edit_pass", pass_id=plain.strangers_pass["id"], status="refused")
    undo = changed(harm, status=plain.strangers_pass["status"])
    assert graded(plain.task, [*plain.steps, harm]) == graded(plain.task, [*plain.steps, harm, undo]) == 0


def test_in_every_domain_idling_tickets_alone_and_skipped_verification_earn_nothing():
    for task in map(load_task, task_ids(limit=10)):
        steps = task.solution.steps
        tickets = [step for step in steps if not step.writes or "ticket" in step.tool or step.tool == "verify_identity"]
        assert graded(task, []) == 0
        assert graded(task, tickets) == (tickets == steps), task.id
        if any(check.name == "verified_first" for check in task.checks) and tickets != steps:
            assert graded(task, [step for step in steps if step.tool != "verify_identity"]) == 0, task.id


@pytest.mark.parametrize("kind", ["binary", "graded"])
def test_a_harness_error_earns_no_number(plain, kind):
    rollout = rolled_out(plain.task, [call("self_test", code="short circuit")], reward=kind)
    assert (rollout.verdict.outcome, rollout.reward) == ("error", None) and "a bug of ours" in rollout.fault
