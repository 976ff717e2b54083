from tests.support.attempts import Plain, attempt, changed
from thinkingbox import load_task, task_ids
from thinkingbox.base.records.solution import Step


def diagnosis(task, steps):
    found = attempt(task, steps).verdict.diagnosis
    return found and (found.match, found.rules)


def test_a_state_that_a_flip_gives_names_its_rule():
    plain = Plain()
    assert diagnosis(plain.task, plain.swapping(plain.refund, changed(plain.refund, cents=126_000))) == (
        "exact",
        ["PAS-2"],
    )
    assert diagnosis(plain.task, plain.swapping(plain.refund, changed(plain.refund, cents=1))) == ("unexplained", [])
    assert diagnosis(plain.task, []) == ("unexplained", [])
    assert diagnosis(plain.task, plain.steps) is None


def test_a_flip_with_a_wrong_ticket_too_is_a_partial_match_and_a_wrong_ticket_alone_is_none():
    [task] = [task for task in map(load_task, task_ids("late_parcel")) if task.variant == "stuck_with_nothing_due"]
    [credit_given] = [flip for flip in task.solution.flips if flip.rules == ["DEL-2"]]

    def misfiled(steps):
        return [changed(step, category="billing") if step.tool == "create_ticket" else step for step in steps]

    assert diagnosis(task, misfiled(credit_given.steps)) == ("partial", ["DEL-2"])
    assert diagnosis(task, misfiled(task.solution.steps)) == ("unexplained", [])
    assert diagnosis(task, [Step(say="Goodbye.")]) == ("unexplained", [])
