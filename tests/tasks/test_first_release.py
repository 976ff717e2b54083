"""The ids of version 1.0 name the tasks that they named then. Each digest here was taken with that version's code."""

import pytest

from thinkingbox import load_task
from thinkingbox.base.records.serialization import digest
from thinkingbox.integrations.rl.splits import ResetArguments, candidates
from thinkingbox.suites.installed.catalog import draw_of

SIZES = {"retail": 100, "travel": 100, "insurance": 100, "neobank": 100, "workplace": 100, "telecom": 65, "railway": 74}


def public_ids(most=100):
    return [f"{name}-{number:03}" for name, size in SIZES.items() for number in range(1, min(size, most) + 1)]


def origin(task_id, fresh=None):
    draw = draw_of(task_id, fresh)
    return [draw.id, draw.slot.workflow, draw.slot.variant.name, draw.setting_seed, draw.seed]


def origins():
    training = [f"{name}-train-3-{number}" for name in SIZES for number in (*range(1, 250), 10**20)]
    return digest([*map(origin, public_ids() + training), *(origin(task_id, 7) for task_id in public_ids())])


def draws():
    choices = [ResetArguments(seed=seed, split=split) for seed in range(20) for split in ("train", "test")]
    return digest([next(candidates(choice, 0, suite)) for choice in choices for suite in ("core", "dual")])


def answers(most):
    tasks = map(load_task, public_ids(most))
    parts = ("id", "now", "rows", "brief", "faults", "solution")
    return digest([digest([task.setting.rows, *map(task.plain().get, parts)]) for task in tasks])


def test_every_id_has_the_variant_and_the_seeds_that_it_had():
    assert origins() == "e27a17e2e7e7d3b2"


def test_a_reset_draws_what_it_drew():
    assert draws() == "a808e91a9240d22c"


@pytest.mark.parametrize(
    ("most", "expected"), [(1, "c140bdc92fc48ee1"), pytest.param(100, "6b553d25e42f4e81", marks=pytest.mark.slow)]
)
def test_tasks_have_the_rows_the_brief_and_the_answer_that_they_had(most, expected):
    """A version that mends a task on purpose changes these digests."""
    assert answers(most) == expected
