from contextlib import suppress
from dataclasses import replace

import pytest

import kiosk
from tests.support.attempts import kiosk_slot, kiosk_task
from thinkingbox import InputError, Refusal, Variant, scenario
from thinkingbox.domain.generation.build_task import Draw, build_from_draw


def built(variant=None, procedure=kiosk.procedure, plant=kiosk.plant, seed="core"):
    slot = kiosk_slot()
    domain = replace(slot.domain, procedure=procedure)
    slot = replace(slot, domain=domain, variant=variant or slot.variant, scenario=scenario()(plant))
    return build_from_draw(Draw(slot.id, slot, seed, seed))


def test_the_answer_is_what_the_procedure_leaves_and_each_flip_is_kept():
    solution = kiosk_task().solution
    assert [effect.after["cents"] for effect in solution.effects if effect.table == "payout"] == [125_000, 2500]
    assert solution.deciding_rules == {"PAS-1": True, "PAS-2": True}
    assert [(flip.rules, flip.taken) for flip in solution.flips] == [(["PAS-1"], [False]), (["PAS-2"], [False])]
    assert solution.figures == ["fee", "refund_days"]


def test_a_tool_error_that_nobody_planned_fails_the_build():
    def careless(desk, terms):
        desk.call(kiosk.get_pass, "PASS-1")

    def hushed(desk, terms):
        with suppress(Refusal):
            careless(desk, terms)
        return kiosk.procedure(desk, terms)

    with pytest.raises(InputError, match="nobody planned: No pass has the id"):
        built(procedure=careless)
    with pytest.raises(InputError, match="not tagged 'precondition'"):
        built(procedure=hushed)


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        (Variant("v", "refused", {}), "outcome is 'refunded'"),
        (Variant("v", "refunded", {"PAS-2": False}), r"it gave \[True\]"),
        (Variant("v", "refunded", {"PAS-3": True}), "it is unused"),
        (Variant("v", "refused", {}, late=1, timeout="after"), "every planned fault"),
    ],
)
def test_a_variant_must_be_what_it_declares(variant, words):
    with pytest.raises(InputError, match=words):
        built(variant)


def either_rule_refuses(desk, terms):
    refused = desk.rule("PAS-1", True) or desk.rule("PAS-2", True)
    desk.call(kiosk.edit_pass, desk.ask("pass_id"), "refused" if refused else "refunded")
    return "done"


def test_two_rules_that_decide_only_together_must_be_declared_as_a_pair():
    with pytest.raises(InputError, match="flipping it changes nothing"):
        built(Variant("v", "done", {"PAS-1": True}), either_rule_refuses)
    task = built(Variant("v", "done", {"PAS-1": True, "PAS-2": True}, pair=("PAS-1", "PAS-2")), either_rule_refuses)
    assert [flip.rules for flip in task.solution.flips] == [["PAS-1", "PAS-2"]]


def test_a_flip_that_crashes_or_is_refused_is_void():
    def fragile(desk, terms):
        member = desk.call(kiosk.get_pass, desk.ask("pass_id"))["member"]
        desk.call(kiosk.pay, member.id, 5 // desk.rule("PAS-1", True) * desk.rule("PAS-2", True))
        return "done"

    assert built(Variant("v", "done", {}), fragile).solution.flips == []


def test_a_corrected_fact_is_heard_first_and_makes_its_rule_decide():
    def corrected(world):
        brief = kiosk.plant(world)
        return brief.model_copy(update={"correction": world.line("I mean {pass_id}.", pass_id=world.planted[-1].id)})

    task = built(Variant("v", "refunded", {"GEN-1": "corrected"}), plant=corrected)
    assert task.solution.steps[0].say
    assert task.solution.steps[1].arguments == task.brief.correction.facts


@pytest.mark.parametrize(
    ("procedure", "words"),
    [
        (lambda desk, _: desk.ask("shoe_size"), "has not said"),
        (lambda desk, _: desk.rule("XYZ-9", True), "not in the policy"),
    ],
)
def test_a_procedure_cannot_use_what_an_agent_could_not(procedure, words):
    with pytest.raises(InputError, match=words):
        built(procedure=procedure)


def test_a_number_cannot_be_passed_off_as_said():
    with pytest.raises(InputError, match="cents=5 is not said"):
        built(plant=lambda world: world.line("Pay me.", cents=5))


def test_a_private_draw_redraws_its_records_then_its_figures_and_only_then_stops():
    fees = []

    def fussy(world):
        fees.append(world.terms.fee)
        return kiosk.plant(world, late=world.terms.fee == fees[0])

    assert built(plant=fussy, seed="private").setting.terms["fee"] != fees[0]
    assert len(fees) % 25 == 1 and len(fees) > 1
    with pytest.raises(InputError, match="missed in 750 draws"):
        built(Variant("v", "never", {}), seed="private")
