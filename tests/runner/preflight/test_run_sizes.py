"""The sizes of run that a dry run offers."""

import pytest

from tests.support.local_server import LocalServer
from thinkingbox import task_ids
from thinkingbox.suites.installed import catalog

pytestmark = pytest.mark.heavy

DRY = ("eval", "--dry-run", "--workers", 1)


def sizes_of(cli, *flags):
    return {size["name"]: size for size in cli(*DRY, "--json", *flags).json["sizes"]}


@pytest.fixture
def priced(endpoint):
    endpoint.answer = LocalServer()
    return "--price", "3,15,0.3", *endpoint.flags


def test_a_dry_run_of_core_loads_few_tasks_and_prices_each_size(cli, priced, monkeypatch):
    loaded, load = set(), catalog.load_task
    monkeypatch.setattr(catalog, "load_task", lambda task_id, **how: loaded.add(task_id) or load(task_id, **how))
    result = cli(*DRY, "--json", *priced).json
    assert 10 <= len(loaded) <= 15 and "the longest of 500 tasks:" in result["proofs"][0]["proved"][-1]
    assert max(task_ids(), key=lambda task_id: catalog.listed_tokens(catalog.slot_named(task_id)).total) in loaded
    given, one_trial, precision, mini = result["sizes"]
    assert [size["flags"] for size in result["sizes"]] == [
        ["-k", "20"],
        ["-k", "1"],
        ["--precision", "3"],
        ["--suite", "core-mini", "-k", "20"],
    ]
    assert given["cost"] == result["cost"] == pytest.approx(20 * one_trial["cost"])
    assert precision["cost"] == pytest.approx(precision["trials"] * one_trial["cost"])
    assert mini["cost"] == pytest.approx(given["cost"] / 5, rel=0.03)
    assert given["margin"] < mini["margin"] < precision["margin"] == 0.03 < one_trial["margin"]
    assert [size["is_subset"] for size in result["sizes"]] == [False, False, False, True]


def test_each_sizes_flags_select_its_tasks_and_trials(cli):
    sizes = sizes_of(cli, "--domain", "telecom", "-n", 2, "-k", 3, "--stop-on-fail")
    assert list(sizes) == ["given", "one_trial", "precision", "full"] and sizes["full"]["tasks"] == 139
    assert sizes["given"]["margin"] == sizes["one_trial"]["margin"]  # Only first trials count.
    for size in sizes.values():
        assert sizes_of(cli, *size["flags"])["given"] == size | {"name": "given"}


def test_a_run_with_a_precision_is_priced_at_its_most_rounds(cli, priced):
    flags = ("--domain", "kiosk", "--precision", 20, *priced)
    sizes = sizes_of(cli, *flags)
    assert list(sizes) == ["given", "one_trial"] and 1 < sizes["given"]["trials"] < 20
    out = cli(*DRY, *flags).out
    assert (
        f"at most {sizes['given']['trials']} trials each" in out
        and "±20.0 points  --domain kiosk --precision 20" in out
    )
    assert "A subset's margin does not say" in out


def test_a_folders_full_run_is_scaled_from_the_selected_tasks(shop, cli, priced):
    sizes = sizes_of(cli, "--suite", "shop", "-n", 1, "--fresh", "secret", "refund", *priced)
    assert "full" not in sizes and "secret" not in str(sizes)  # Its task file has no twin.
    sizes = sizes_of(cli, "--suite", "shop", "-n", 1, *priced)
    assert sizes["full"]["flags"] == ["--suite", "shop", "-k", "20"]
    assert sizes["full"]["cost"] == pytest.approx(sizes["given"]["cost"] * sizes["full"]["tasks"], rel=1e-4)
