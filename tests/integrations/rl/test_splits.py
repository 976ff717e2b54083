import subprocess
import sys

import pytest

from tests.support.attempts import kiosk_task
from tests.support.rollouts import drawn
from thinkingbox import InputError, load_task, task_ids
from thinkingbox.domain.generation.build_task import build_without_flips, without_flips
from thinkingbox.integrations.rl import splits
from thinkingbox.suites.installed.catalog import draw_of

pytestmark = pytest.mark.heavy


def test_a_seed_gives_one_task_in_any_process_and_its_id_loads_it():
    task = drawn(seed=7)
    code = "from thinkingbox.integrations.rl.splits import id_at; print(id_at('train', 7, 0))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == task.id
    assert task.hash == without_flips(load_task(task.id)).hash
    assert len({task.opening, drawn(seed=8).opening, drawn(train_seed=1, seed=7).opening}) == 3


def test_seeds_reach_every_domain_and_no_held_out_workflow_and_never_repeat_a_task():
    ids = [splits.id_at("train", seed, 0) for seed in range(2000)]
    slots = [draw_of(task_id).slot for task_id in ids]
    assert len(set(ids)) == 2000 and not set(ids) & set(task_ids())
    assert len({slot.domain for slot in slots}) == 5 and not any(slot.held_out for slot in slots)


def test_the_split_test_is_the_suite_core():
    assert sorted(splits.id_at("test", index, 0) for index in range(splits.size_of("test"))) == sorted(task_ids())
    assert drawn(split="test", seed=1, domain="retail").id in task_ids(domains=["retail"])


@pytest.mark.parametrize("seed", range(4))
def test_a_curriculum_narrows_the_draw(seed):
    task = drawn(seed=seed, domain=["retail", "travel"], tag="refusal", depth=[1, 5])
    assert task.domain in ("retail", "travel") and "refusal" in task.tags and 1 <= task.solution.depth <= 5
    assert (
        drawn(seed=seed, domain="kiosk", workflow="refund", depth=kiosk_task("late").solution.depth).variant == "late"
    )


def test_a_draw_that_misses_its_depth_is_followed_by_other_draws_of_a_lone_variant():
    choice = splits.ResetArguments(
        seed=2**64 - 1, domain="kiosk", workflow="refund", depth=kiosk_task("late").solution.depth
    )
    ids = list(splits.candidates(choice, 0))
    assert len({draw_of(task_id).id for task_id in ids}) == len(ids) > 1


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"domian": "retail"}, "Did you mean 'domain'?"),
        ({"domain": "retial"}, "Did you mean 'retail'?"),
        ({"domain": "retail", "tag": "refusals"}, "Did you mean 'refusal'?"),
        ({"domain": "kiosk", "workflow": "awkward_refund"}, "held out from training"),
        ({"domain": "retail", "depth": [90, 99]}, "No task of the split train"),
        ({"depth": "deep"}, "a number of writes"),
        ({"seed": -1}, "The argument seed"),
        ({"split": "dev"}, "'train' or 'test'"),
        ({"task_id": "retail-001", "split": "train"}, "not in the split train"),
        ({"task_id": "retail-001", "tag": "refusal"}, "names one task"),
        ({"split": "test", "index": 500}, "0 to 499"),
    ],
)
def test_a_bad_choice_names_its_cause(choice, cause):
    with pytest.raises(InputError) as refusal:
        drawn(**choice)
    assert cause in str(refusal.value)


def test_the_quick_build_gives_the_task_less_its_diagnosis():
    for task_id in task_ids(suite="train", limit=10, seed=3):
        full = load_task(task_id)
        assert full.solution.flips and build_without_flips(draw_of(task_id)).plain() == without_flips(full).plain()
