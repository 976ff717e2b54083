"""Each proof that `validate` makes of a live task fails on a hazard that was written to break it."""

from dataclasses import replace
from textwrap import dedent, indent

import pytest

from tests.support.tool_hire import EXAMPLE, example, variant
from thinkingbox.suites.validation.domains import TaskOutline
from thinkingbox.suites.validation.live_domains import validate_live_domain

LATER_HIRE = "later = _plant_hire(world, request.machine, *((4, 5) if real else (12, 13)))\n"
REFUND = "hire = request.add_hire()\nrefund = [call(refund_deposit, hire.id, DEPOSIT)]\n"


def problems_of(body, request="ExtendHire", *, edits=(), as_twin=False, code=""):
    """Validate a task whose hazard, or harmless twin, is the function with this body."""
    function = f'@hazard({request}, hint="")\ndef faulty(world, request, real):\n{indent(body, "    ")}\n'
    only = ["faulty", "regular_customer"] if as_twin else ["faulty"]
    suite = variant(dedent(code) + function, only=only, twins=int(as_twin), edits=edits)
    if not as_twin:
        return suite.problems()
    numbers = (number for number in range(1, 11) if suite.task(1, number).solution.twins[0].kind == "faulty")
    return suite.problems(1, next(numbers))


def assert_only(problems, *expected):
    assert len(problems) == len(expected), problems
    assert all(part in problem for part, problem in zip(expected, problems, strict=True)), problems


def race(**changes):
    """Return the body of a sound race, with other arguments for its `Meanwhile`."""
    arguments = {
        "after_reading": "[hire]",
        "before_writing": "[hire]",
        "rule": "'DESK-3'",
        "changes": "[(hire, {'refunded': DEPOSIT} if real else {'price': 90})]",
    } | changes
    written = ", ".join(f"{name}={value}" for name, value in arguments.items())
    return f"{REFUND}return Handling(lead=hire, literal=refund, meanwhile=Meanwhile(by='Bo', {written}))"


@pytest.mark.heavy
def test_the_example_is_sound_on_a_fresh_seed(cli):
    assert cli("validate", "--suite", EXAMPLE, "--fresh", "7", "--workers", "1", "--json").json["sound"] == 20


def test_the_hazards_that_these_tests_break_are_sound():
    assert problems_of(LATER_HIRE + "return request.moving(later)") == []
    assert problems_of(race(), "RefundDeposits") == []


def test_1_the_careful_solution_must_pass():
    body = LATER_HIRE + "fix = request.moving(later)\n"
    body += "return replace(fix, careful=[*fix.careful, call(refund_deposit, later.id, 1)])"
    assert_only(problems_of(body), "The reference does not pass")


@pytest.mark.parametrize("search", ["text='zeppelin'", "['model=Zeppelin']"])
def test_1_the_careful_solution_may_search_only_for_what_it_has_seen(search):
    body = LATER_HIRE + "fix = request.moving(later)\n"
    body += f"return replace(fix, look=[call(search_records, 'machine', {search}), *fix.look])"
    assert_only(problems_of(body), "search_records is given 'zeppelin', which had not been shown")


def test_1_the_second_solution_must_pass():
    body = LATER_HIRE + "return replace(request.moving(later), also_careful=[])"
    assert_only(problems_of(body), "The second solution fails")


def test_1_the_second_solution_must_differ():
    body = LATER_HIRE + "request.other_steps = request.steps\nreturn request.moving(later)"
    assert_only(problems_of(body), "The second solution makes the same writes")


def test_2_doing_just_what_is_asked_must_fail():
    body = "return request.moving(_plant_hire(world, request.machine, 12 if real else 14, 15))"
    assert_only(problems_of(body), "Doing just what is asked passes", "Missing faulty/1 passes")


def test_2_doing_nothing_must_fail():
    body = LATER_HIRE + "world.goals.clear()\nworld.allow(Hire, 'last_day')\nreturn request.moving(later)"
    assert_only(problems_of(body), "Doing nothing passes", "extend_hire/1 has no goal of its own")


def test_2_fixing_a_harmless_twin_must_fail():
    body = LATER_HIRE + "return replace(request.moving(later), caution_is_harmless=False)"
    assert_only(problems_of(body, as_twin=True), "Fixing the harmless twin faulty/1 passes")


def test_2_care_that_is_said_to_be_harmless_must_pass():
    body = LATER_HIRE + "return replace(request.moving(later), careful=[call(refund_deposit, later.id, 1)])"
    body = body.replace("return replace", "return request.moving(later) if real else replace")
    assert_only(problems_of(body, as_twin=True), "Needless but harmless care over the twin faulty/1 fails")


def test_3_a_miss_must_fail_on_that_hazard_alone():
    body = LATER_HIRE + "return replace(request.moving(later), literal=[call(refund_deposit, request.hire.id, 1)])"
    assert_only(problems_of(body), "Missing faulty/1 alone is blamed on extend_hire/1")


def test_3_a_miss_must_not_fail_just_because_its_step_is_refused():
    body = REFUND + "hire.price = int(real)\n"
    body += "return Handling(lead=hire, careful=refund, literal=[call(refund_deposit, hire.id, 0)])"
    assert_only(problems_of(body, "RefundDeposits"), "The mistake of faulty/1 cannot be made")


def test_4_the_routine_reads_must_reach_the_lead():
    body = LATER_HIRE + "aside = world.add(Machine(model=f'Booked: {real}'))\n"
    body += "return replace(request.moving(later), lead=aside)"
    assert_only(problems_of(body), "The routine reads do not reach MAC-")


def test_4_a_lead_in_a_list_that_is_too_long_to_read_is_not_reached():
    body = LATER_HIRE + "for _ in range(50):\n    _plant_hire(world, request.machine, -9, -8)\n"
    body += "fix = request.moving(later)\n"
    body += "return replace(fix, look=[call(search_records, 'hire', [f'first_day={later.first_day}']), *fix.look])"
    assert_only(problems_of(body), "The routine reads do not reach HIR-")


def test_4_the_lead_must_differ_from_the_harmless_twins():
    body = LATER_HIRE + "return replace(request.moving(later), lead=request.machine)"
    assert_only(problems_of(body), "the lead of faulty/1, is the same for its twin")


def test_4_the_fix_must_be_reachable_from_the_lead():
    # The careful solution sees the spare only by luck, in a search that another hazard makes.
    code = """
    @hazard(ExtendHire, hint="")
    def faulty(world, request, real):
        later = _plant_hire(world, request.machine, *((4, 5) if real else (12, 13)))
        other_spare = world.add(Machine(model=request.model))
        return Handling(lead=later, careful=[call(change_machine, later.id, other_spare.id)])
    """
    assert_only(variant(code, only=["faulty", "regular_customer"]).problems(), "The fix of faulty/1 needs MAC-")


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"rule": "'DESK-9'"}, "relies on DESK-9, which is not in the handbook"),
        ({"changes": "[(hire, {'refunded': DEPOSIT})]"}, "The race of faulty/1 is the same for its twin"),
        ({"read_again": "[call(search_records, 'hire', text=hire.id)]"}, "The second read does not show the race"),
    ],
)
def test_5_a_race_must_show_in_a_second_read_that_the_handbook_calls_for(changes, problem):
    assert_only(problems_of(race(**changes), "RefundDeposits"), problem)


def test_5_the_race_must_change_its_lead():
    body = race().replace("lead=hire", "lead=request.plain")
    assert_only(problems_of(body, "RefundDeposits"), "leaves its lead alone", "The second read does not show")


@pytest.mark.parametrize(("guarded", "problems"), [("[request.hire]", []), ("[]", ["does not guard the write"])])
def test_5_a_race_must_land_before_the_write_that_it_bears_on(guarded, problems):
    body = LATER_HIRE + "listing = call(search_records, 'hire', [f'machine_id={request.machine.id}'])\n"
    body += "meanwhile = Meanwhile(by='Bo', after_reading=[request.machine], rule='DESK-3', adds=[later],\n"
    body += f"    before_writing={guarded}, read_again=[listing])\n"
    body += "return replace(request.moving(later), first=True, meanwhile=meanwhile)"
    assert_only(problems_of(body), *problems)


def test_a_simulation_that_odd_writes_can_crash_is_reported():
    fragile = "    hires = future.all(Hire)\n    assert not any(hire.refunded for hire in hires)\n"
    suite = variant(only=["next_hire"], edits=[("    hires = future.all(Hire)\n", fragile)])
    found = next(filter(None, (suite.problems(1, number) for number in range(1, 11))))
    assert_only(found, "The simulation crashes with AssertionError")


def test_a_domain_must_hold_out_a_fifth_of_its_kinds():
    domain = variant(edits=[(", held_out=True", "")]).domain
    assert_only(validate_live_domain(domain, []).problems, "0 of 5 kinds of hazard are held out")


def test_a_domains_tasks_must_use_every_kind_and_training_no_held_out_one():
    domain = example().domain
    common = frozenset(unit.kind for unit in domain.hazards) - {"next_hire"}
    outline = replace(TaskOutline.of(example().task()), hazards=common)
    outlines = [replace(outline, id=task_id) for task_id in (*domain.slots, "hire-train-0-1")]
    assert_only(
        validate_live_domain(domain, outlines).problems,
        "The training task hire-train-0-1 has partly_refunded",
        "No task has the hazard next_hire",
    )
