from dataclasses import replace

import pytest

from tests.support.tool_hire import HireSuite, example, variant
from thinkingbox.domain.generation.build_task import build_from_draw, plant_live
from thinkingbox.domain.generation.training_ids import TRAINING_ID, training_draw, training_id


def plantings(suite, level):
    return [plant_live(suite.draw(level, number)) for number in range(1, 11)]


def kinds_in(drawn):
    return {each.hazard.kind for planting in drawn for each in planting.hazards}


@pytest.mark.parametrize(("level", "size"), [(1, (1, 1, 1)), (2, (2, 4, 1))])
def test_a_level_sets_the_numbers_of_requests_hazards_and_twins(level, size):
    for planting in plantings(example(), level):
        real = [drawn.real for drawn in planting.hazards]
        assert (len(planting.requests), real.count(True), real.count(False)) == size


def test_a_level_may_have_no_twin():
    suite = variant(edits=[("hazards=1, twins=1", "hazards=1, twins=0")])
    assert [[drawn.real for drawn in planting.hazards] for planting in plantings(suite, 1)] == [[True]] * 10


def test_a_harmless_twin_has_the_hazards_ids_and_changes_only_its_rows():
    draw = example().draw(2)
    armed = plant_live(draw)
    for hazard in [drawn for drawn in armed.hazards if drawn.real]:
        disarmed = plant_live(draw, disarmed=hazard.id)
        assert (disarmed.opening, disarmed.world.rows_of) == (armed.opening, armed.world.rows_of)
        pairs = zip(armed.world.planted, disarmed.world.planted, strict=True)
        differing = [row.id for row, twin in pairs if row.plain() != twin.plain()]
        assert differing == ([] if hazard.handling.meanwhile else [hazard.handling.lead.id])


def test_what_a_hazard_draws_disturbs_neither_its_ids_nor_the_others():
    code = """
    @hazard(ExtendHire, hint="")
    def a_gambler(world, request, real):
        if real:
            world.between(1, 100)
            world.line(*"abcdefgh")
        return Handling(lead=world.add(Machine(model="Crane")))

    @hazard(ExtendHire, hint="")
    def bystander(world, request, real):
        return Handling(lead=world.add(Machine(model=f"{world.between(1, 10**9)} {world.line(*map(str, range(99)))}")))
    """
    draw = variant(code, only=["a_gambler", "bystander"]).draw()
    assert plant_live(draw).world.rows() == plant_live(draw, disarmed="a_gambler/1").world.rows()


def test_training_never_draws_a_held_out_kind_even_as_a_twin():
    domain = example().domain
    ids = [training_id(slot, seed, 0) for slot in domain.slots.values() for seed in (0, 1)]
    draws = [training_draw(domain, TRAINING_ID.fullmatch(task_id)) for task_id in ids]
    every_kind = {unit.kind for unit in domain.hazards}
    assert kinds_in(map(plant_live, draws)) == every_kind - {"partly_refunded"}
    assert kinds_in(plantings(example(), 2)) == every_kind


def test_a_kind_is_not_drawn_below_its_lowest_level():
    suite = variant(edits=[('own deposit."', 'own deposit.", lowest_level=2')])
    assert ["refunds_itself" in kinds_in(plantings(suite, level)) for level in (1, 2)] == [False, True]


def test_kinds_that_exclude_each_other_never_share_a_request():
    suite = variant(edits=[('you refund it."', 'you refund it.", excludes=[refunds_itself]')])
    drawn = [kinds_in([planting]) & {"colleague_refunds", "refunds_itself"} for planting in plantings(suite, 1)]
    assert {len(kinds) for kinds in drawn} == {0, 1} and len(set().union(*drawn)) == 2


def test_a_task_follows_from_its_seed_alone():
    task = example().task(2)
    variant()
    assert HireSuite("hire").task(2).hash == task.hash
    assert build_from_draw(replace(example().draw(2), seed="fresh/1")).opening != task.opening
