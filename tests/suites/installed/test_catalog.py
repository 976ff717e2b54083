from collections import Counter

import pytest

from tests.support.attempts import attempt, kiosk_slot
from thinkingbox import InputError, load_task, task_ids
from thinkingbox.suites import task_cache
from thinkingbox.suites.installed import catalog
from thinkingbox.suites.installed.catalog import draw_of


def test_a_limit_spreads_over_workflows_and_is_a_prefix_of_every_larger_one():
    ids = task_ids(domains=["retail"], limit=20)
    assert len({draw_of(task_id).slot.scenario.workflow for task_id in ids}) == 20
    assert task_ids(domains=["retail"], limit=7, seed=9) == ids[:7]
    assert sorted(task_ids(domains=["retail"], limit=999)) == task_ids("retail-*")


def test_a_limit_spreads_over_domains():
    assert Counter(task_id[:-4] for task_id in task_ids(domains=["retail", "kiosk"], limit=8)) == {
        "retail": 4,
        "kiosk": 4,
    }


def test_globs_match_ids_and_workflows():
    assert task_ids("retail-00[12]", "retail-001") == ["retail-001", "retail-002"]
    assert len(task_ids("awkward*", domains=["kiosk"])) == 3


def test_an_installed_domain_is_not_part_of_core():
    assert not [task_id for task_id in task_ids() if task_id.startswith("kiosk")]


def test_a_twin_keeps_its_place_and_nothing_that_could_be_remembered():
    task_id = kiosk_slot().id
    public, twin = load_task(task_id), load_task(task_id, fresh=7)
    assert (twin.id, twin.workflow, twin.variant) == (public.id, public.workflow, public.variant)
    assert all(twin.setting.terms[name] != value for name, value in public.setting.terms.items())
    assert twin.setting.rules["PAS-2"] != public.setting.rules["PAS-2"] and twin.opening != public.opening
    assert attempt(twin, public.solution.steps).verdict.outcome == "fail"
    assert attempt(twin, twin.solution.steps).verdict.outcome == "pass"
    assert load_task(task_id, fresh="7").hash == twin.hash != load_task(task_id, fresh=8).hash


def test_training_tasks_have_no_end_differ_from_all_others_and_leave_out_held_out_workflows():
    ids = task_ids(suite="train", domains=["kiosk"], limit=30, seed=4)
    tasks = [load_task(task_id) for task_id in [*ids, "kiosk-train-5-1", "kiosk-train-4-99999999999"]]
    assert {task.workflow for task in tasks} == {"refund"}
    public = [load_task(task_id) for task_id in task_ids(domains=["kiosk"])]
    assert len({task.opening for task in [*tasks, *public]}) == len(tasks) + len(public)
    assert len({str(task.setting.terms) for task in tasks}) > 1
    assert load_task(ids[3]).hash == tasks[3].hash
    with pytest.raises(InputError, match="held out"):
        task_ids("awkward_refund", suite="train", domains=["kiosk"], limit=1)


def test_only_the_tasks_asked_for_are_built_and_only_once(monkeypatch):
    built, build = [], catalog.build_from_draw
    monkeypatch.setattr(catalog, "build_from_draw", lambda draw: built.append(draw.id) or build(draw))
    ids = task_ids(domains=["kiosk"], limit=2)
    first, again = (list(catalog.load_tasks(ids, fresh="only once")) for _ in range(2))
    assert built == ids and [task.hash for task in first] == [task.hash for task in again]


def test_a_damaged_cache_costs_only_time():
    draw = draw_of(kiosk_slot().id, "damaged")
    task, file = (
        load_task(draw.id, fresh="damaged"),
        task_cache._file(task_cache.domain_cache_folder(draw.slot.domain), draw.key),
    )
    for damaged in (file.with_name(f"{task.setting.hash}.setting"), file):
        damaged.write_bytes(b"rubbish")
        assert load_task(task.id, fresh="damaged").hash == task.hash
        assert damaged.read_bytes() != b"rubbish"
