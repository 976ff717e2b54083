"""`core-mini` and `live-mini` are balanced, never move, and work wherever a suite does."""

import json
from collections import Counter
from statistics import mean

import pytest

from thinkingbox import InputError, task_ids
from thinkingbox.base.records.serialization import digest
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.integrations.rl import splits
from thinkingbox.suites.loading import open_suite

MINI = ["acme-002", "acme-005", "acme-007"]
RUN = ("eval", "-k", 2, "--workers", 1, "--json", "--suite")


def slots_of(suite):
    return open_suite(suite).list_tasks()


@pytest.mark.parametrize(("suite", "pinned"), [("core-mini", "d68a09bb5ef7de8a"), ("live-mini", "1c802991dae374f0")])
def test_the_ids_never_change(suite, pinned):
    """Scores on a subset must stay comparable. Add a subset with another name instead."""
    assert digest(task_ids(suite=suite)) == pinned


def test_core_mini_has_a_fifth_of_each_domain_and_no_workflow_twice():
    mini, whole = slots_of("core-mini"), slots_of("core")
    assert list(Counter(slot.domain_name for slot in mini).values()) == [20] * 5
    in_mini = Counter((slot.domain_name, slot.workflow) for slot in mini)
    in_whole = Counter((slot.domain_name, slot.workflow) for slot in whole)
    assert set(in_mini.values()) == {1}
    assert all(abs(in_mini[workflow] - size / 5) < 1 for workflow, size in in_whole.items())


def test_core_mini_has_the_wholes_share_of_held_out_tasks_and_of_each_tag():
    mini, whole = slots_of("core-mini"), slots_of("core")
    in_mini, in_whole = (Counter(slot.domain_name for slot in slots if slot.held_out) for slots in (mini, whole))
    assert 5 * in_mini.total() == in_whole.total()
    assert all(abs(in_mini[domain] - count / 5) < 1 for domain, count in in_whole.items())
    in_mini, in_whole = (Counter(tag for slot in slots for tag in slot.variant.tags) for slots in (mini, whole))
    assert all(abs(in_mini[tag] - count / 5) < 2 for tag, count in in_whole.items())


def test_live_mini_has_two_tasks_of_each_level_of_each_domain():
    cells = Counter((slot.domain_name, slot.level) for slot in slots_of("live-mini"))
    assert cells == {(slot.domain_name, slot.level): 2 for slot in slots_of("live")}


@pytest.mark.parametrize("suite", ["core", "live"])
@pytest.mark.parametrize("measure", ["depths", "completion_tokens"])
def test_a_minis_tasks_are_as_long_as_the_wholes_in_each_domain(suite, measure):
    mini = task_ids(suite=f"{suite}-mini")
    for domain in load_manifest(suite).domains.values():
        values = getattr(domain, measure)
        in_mini = mean(value for task_id, value in values.items() if task_id in mini)
        assert in_mini == pytest.approx(mean(values.values()), rel=0.05)


def test_a_selection_stays_within_the_subset():
    mini = task_ids(suite="live-mini")
    assert len(task_ids(suite="live-mini", levels=1)) == 8
    assert set(task_ids("itops-*", suite="live-mini", limit=20)) == {task for task in mini if "itops" in task}
    outside = next(task_id for task_id in task_ids(suite="live") if task_id not in mini)
    with pytest.raises(InputError, match=f"live-mini has no task '{outside}'. Did you mean --suite live"):
        task_ids(outside, suite="live-mini")
    with pytest.raises(InputError, match="Did you mean 'core-mini'"):
        task_ids(suite="core-min")


def test_a_trainer_tests_on_the_subset_and_trains_as_on_the_whole():
    size = splits.size_of("test", "core-mini")
    assert {splits.id_at("test", index, 0, "core-mini") for index in range(size)} == set(task_ids(suite="core-mini"))
    assert all(splits.id_at("train", seed, 0, "core-mini") == splits.id_at("train", seed, 0) for seed in range(20))


@pytest.mark.heavy
def test_a_run_of_a_subset_compares_with_a_full_one_and_is_never_ranked_with_it(acme, cli):
    acme.list_in_sample(3)
    assert acme.pin("1.1") == 0
    mini = cli(*RUN, "acme-mini", "-o", "mini").json
    assert (mini["suite"], mini["suite_version"], mini["tasks"]) == ("acme-mini", "1.1", 3)
    assert cli("eval", "--resume", "mini", "--json").json["suite"] == "acme-mini"
    cli(*RUN, "acme", "-o", "full")
    assert cli("compare", "full", "mini", "--json").json.items() >= {"tasks": 3, "obstacles": []}.items()
    boards = cli("leaderboard", "full", "mini", "--json", "--workers", 1).json["boards"]
    assert [(board["suite"], len(board["entries"])) for board in boards] == [("acme", 1), ("acme-mini", 1)]
    twins = cli(*RUN, "acme-mini", "--fresh", "secret").json
    assert (twins["suite"], twins["suite_version"], twins["tasks"]) == ("acme-mini", "1.1", 3)


def test_a_subset_keeps_its_ids_when_the_suite_grows(acme):
    acme.list_in_sample(3)
    acme.define(acme.first | {"refund": ["a", "b", "c", "d", "e", "f"]})
    assert acme.pin("1.2") == 0
    assert task_ids(suite="acme-mini") == MINI and len(task_ids(suite="acme")) == 11


@pytest.mark.parametrize(
    ("subsets", "cause"),
    [({"mini": ["acme-077"]}, "has acme-077, which is no task"), ({"a-b": MINI}, "hyphen"), ({"mini": []}, "one id")],
)
def test_a_bad_subset_is_named(acme, subsets, cause):
    acme.list_in_sample(3)
    acme.list_in(json.dumps(json.loads(acme.manifest.read_text()) | {"subsets": subsets}))
    with pytest.raises(InputError, match=cause):
        task_ids(suite="acme")
