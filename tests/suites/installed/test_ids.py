"""An id never comes to name another task."""

import json
from collections import Counter
from random import Random

import pytest

from thinkingbox import InputError, load_task, task_ids
from thinkingbox.integrations.rl.splits import ResetArguments, candidates, id_at, size_of
from thinkingbox.suites.installed.catalog import draw_of

pytestmark = pytest.mark.heavy

MORE = {"refund": ["a", "b", "c", "d", "e", "f"], "exchange": ["a", "b", "c"], "recall": ["a", "b"], "repair": ["a"]}
FEWER = {"refund": ["a", "b", "d"], "exchange": ["a", "b", "c"], "recall": ["a", "b"]}
EXCHANGES = ["acme-001", "acme-002", "acme-006"]
TRAINED = ("exchange", "c", "train/0/setting-2", "train/0/1")
"""What `acme-train-0-9` was drawn from in the first release, where the exchanges had those ids."""


def training_ids(limit=20):
    return task_ids(suite="train", domains=["acme"], limit=limit)


def origin(task_id):
    """All that a task is built from."""
    draw = draw_of(task_id)
    return draw.slot.workflow, draw.slot.variant.name, draw.setting_seed, draw.seed


def id_of(acme, name):
    return next(task_id for task_id, found in acme.names().items() if found == name)


def draws(split):
    return [id_at(split, seed, 0, "acme") for seed in range(600)]


@pytest.mark.parametrize("listed", [False, True], ids=["no manifest", "manifest"])
def test_new_variants_change_no_public_task_twin_or_training_task(acme, listed):
    if listed:
        acme.list_anew()
    public, training = task_ids(domains=["acme"]), training_ids(10)

    def hashes():
        return [load_task(i).hash for i in public + training] + [load_task(i, fresh=3).hash for i in public]

    before = hashes()
    acme.define(MORE)
    assert hashes() == before and len(task_ids(domains=["acme"])) == len(public) + 3


@pytest.mark.parametrize("listed", [False, True], ids=["no manifest", "manifest"])
def test_through_any_edits_an_id_names_its_first_task_or_none(acme, listed):
    random, workflows = Random(1), {name: list(variants) for name, variants in acme.first.items()}
    if listed:
        acme.list_anew()
    seen, refused = {}, set()
    for version in range(2, 10):
        seen = {task_id: origin(task_id) for task_id in task_ids(domains=["acme"]) + training_ids()} | seen
        before = acme.names()
        variants = workflows.setdefault(random.choice([*workflows, f"new_{version}"]), [])
        variants.insert(random.randint(0, len(variants)), f"added_{version}")
        if version % 2:
            max(workflows.values(), key=len).pop(0)
        workflows = dict(random.sample(list(workflows.items()), len(workflows)))
        acme.define(workflows, held_out=[random.choice(["recall", "exchange"])])
        if listed:
            gone = [task_id for task_id, name in before.items() if name not in acme.names().values()]
            assert acme.pin(str(version), *(f"--retire={task_id}" for task_id in gone)) == 0
        for task_id, first in seen.items():
            try:
                assert origin(task_id) == first
            except InputError:
                refused.add(task_id)
    assert 0 < len(refused) < len(seen) / 2


def test_a_new_variant_takes_the_next_number_and_its_derived_id_still_loads_it(acme):
    acme.list_anew()
    acme.define(acme.first | {"repair": ["a"]})
    derived, drawn = id_of(acme, "repair/a"), task_ids("repair", suite="train", domains=["acme"], limit=1)
    assert acme.pin("1.1") == 0
    assert task_ids(derived) == task_ids("repair", suite="acme") == [load_task(derived).id] == ["acme-010"]
    assert task_ids("repair", suite="train", domains=["acme"], limit=1) == drawn


def test_a_retired_id_is_never_given_out_again(acme):
    acme.list_anew()
    last = acme.names()["acme-009"]
    workflow, variant = last.split("/")
    acme.define(acme.first | {workflow: [name for name in acme.first[workflow] if name != variant] + ["new"]})
    assert acme.pin("1.1", "--retire", "acme-009") == 0
    assert id_of(acme, f"{workflow}/new") == "acme-010"
    with pytest.raises(InputError, match="acme-009 is retired"):
        load_task("acme-009")


def test_the_tool_refuses_a_renamed_variant_until_its_id_is_retired(acme, capsys):
    acme.list_anew()
    task_id, written = id_of(acme, "refund/c"), acme.manifest.read_bytes()
    acme.define(acme.first | {"refund": ["a", "b", "see", "d"]})
    assert acme.pin("1.1") == 2 and f"--retire {task_id}" in capsys.readouterr().err
    assert acme.manifest.read_bytes() == written


def test_the_tool_retires_no_id_whose_variant_is_there_and_goes_back_to_no_version(acme, capsys):
    acme.list_anew()
    assert acme.pin("1.1", "--retire", "acme-001") == 2 and "Cannot retire acme-001" in capsys.readouterr().err
    assert acme.pin("1.1") == 0
    assert acme.pin("1.0") == 2 and "an earlier version" in capsys.readouterr().err


def test_the_tool_refuses_ids_that_were_swapped_by_hand(acme, capsys):
    acme.list_anew()
    listed = json.loads(acme.manifest.read_text())
    variants = listed["domains"]["acme"]["ids"]["variants"]
    variants["acme-001"], variants["acme-002"] = variants["acme-002"], variants["acme-001"]
    acme.list_in(json.dumps(listed))
    assert acme.pin("1.1") == 2 and "have been edited" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 4, "more": 1}', "has format 4"), ('{"format": 2}', "version"), ("<<<", "damaged")]
)
def test_a_bad_manifest_is_one_line(acme, cli, text, cause):
    acme.list_in(text)
    [said] = cli("tasks", "--suite", "acme", status=2).err.splitlines()
    assert cause in said and "acme.json" in said


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_manifest_of_each_format_gives_the_ids_that_it_gave_then(acme, number):
    """Never rewrite a sample: add another."""
    acme.list_in_sample(number)
    assert task_ids("exchange", suite="acme") == EXCHANGES
    assert origin("acme-train-0-9") == TRAINED


def test_a_manifest_of_format_1_is_upgraded_with_its_ids(acme):
    acme.list_in_sample(1)
    before = {task_id: origin(task_id) for task_id in task_ids(suite="acme") + training_ids()}
    assert acme.pin("1.1") == 0
    acme.define(MORE)
    assert {task_id: origin(task_id) for task_id in before} == before


def test_numbers_of_format_1_are_refused_once_the_variants_have_changed(acme, capsys):
    acme.list_in_sample(1)
    acme.define(MORE)
    with pytest.raises(InputError, match="have changed since"):
        load_task("acme-005")
    assert len(acme.names()) == 12
    assert acme.pin("1.1") == 2 and "ids could move" in capsys.readouterr().err


def test_a_domain_with_no_manifest_still_answers_to_its_numbers(acme):
    assert [load_task(task_id).workflow for task_id in EXCHANGES] == ["exchange"] * 3
    assert task_ids(*EXCHANGES) == task_ids("exchange", domains=["acme"])
    assert origin("acme-train-0-9") == TRAINED


@pytest.mark.parametrize("listed", [False, True], ids=["no manifest", "manifest"])
def test_a_seed_draws_the_same_task_unless_it_now_draws_a_new_variant(acme, listed):
    def drawn():
        return [origin(next(candidates(ResetArguments(seed=seed, domain="acme"), 0))) for seed in range(1000)]

    if listed:
        acme.list_anew()
    before = drawn()
    acme.define(MORE)
    if listed:
        assert acme.pin("1.1") == 0
    after = drawn()
    moved = {new[:2] for old, new in zip(before, after, strict=True) if old != new}
    assert moved == {("refund", "e"), ("refund", "f"), ("repair", "a")}
    shares = Counter(draw[:2] for draw in after)
    assert len(shares) == 10 and all(70 < share < 130 for share in shares.values())


def test_retiring_a_variant_changes_only_the_seeds_that_drew_it(acme):
    acme.list_anew()
    before, task_id = [origin(drawn) for drawn in draws("train")], id_of(acme, "refund/c")
    acme.define(FEWER)
    assert acme.pin("1.1", "--retire", task_id) == 0
    after = [origin(drawn) for drawn in draws("train")]
    assert {old[:2] for old, new in zip(before, after, strict=True) if old != new} == {("refund", "c")}


def test_new_tasks_go_to_the_end_of_the_split_test(acme):
    """In the order of the domains' names, those of acme would come before those of kiosk."""

    def listing():
        return [id_at("test", index, 0, "acme") for index in range(size_of("test", "acme"))]

    acme.list_in(json.dumps({"format": 2, "version": "0", "domains": {}}))
    assert acme.pin("1.0", "--domain", "kiosk") == 0
    before = listing()
    assert acme.pin("1.1", "--domain", "acme") == 0
    assert listing()[: len(before)] == before and len(listing()) == len(before) + 9


def test_a_limit_swaps_a_task_only_for_a_new_one(acme):
    acme.list_anew()
    before = {limit: task_ids(suite="acme", limit=limit) for limit in range(1, 10)}
    acme.define(acme.first | {"repair": ["a"]})
    assert acme.pin("1.1") == 0
    assert all(set(task_ids(suite="acme", limit=limit)) <= {*ids, "acme-010"} for limit, ids in before.items())


def test_a_twin_of_a_variant_that_the_manifest_lacks_has_no_version(acme, cli):
    acme.list_anew()
    acme.define(acme.first | {"repair": ["a"]})
    run = ("--suite", "acme", "--fresh", 1, "-k", 1, "-n", 1, "--json")
    assert [cli("eval", name, *run).json["suite_version"] for name in ("refund", "repair")] == ["1.0", None]


def test_a_players_run_with_twins_of_two_versions_has_no_version(acme, cli):
    acme.list_anew()
    versions = []
    for task_id in ("acme-001", "acme-002"):
        cli("play", "start", task_id, "--fresh", 1, "-o", "run")
        cli("play", "finish", "-o", "run")
        versions.append(cli("report", "run", "--json").json["suite_version"])
        assert acme.pin("1.1") == 0
    assert versions == ["1.0", None]
