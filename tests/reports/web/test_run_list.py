"""The list of runs: its order, and its trend."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.pages import Viewer, found, words
from tests.support.runs import stored
from thinkingbox.base.records.plan import GitState, Limits
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.web.run_index import RunIndex
from thinkingbox.reports.web.run_list import COLUMNS
from thinkingbox.reports.web.trend import trend_of


def run_on(day, agent="some-model", plan=None, **letters):
    created = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(days=day)
    stored(agent, f"runs/day-{day}", {"trials": 2, "created": created, **(plan or {})}, **letters)


def order_of(page):
    return [int(day) for day in re.findall(r'name="run" value="day-(\d+)"', page)]


def lines():
    index = RunIndex([Path("runs")])
    trend = trend_of(index.listings()[0], index.have_same_tasks)
    return {tuple(point.run.name for point in line.points): line.label for line in trend.lines}


def test_every_column_sorts_both_ways_and_a_missing_value_is_last():
    git = GitState(commit="3fa9c2e" + "0" * 33, branch="main", dirty=True)
    run_on(1, "b", {"name": "Zebra", "git": git}, plain="PP", gold="WW")
    run_on(2, "C", {"suite": "dual"}, plain="PP")
    run_on(3, "a", {"git": GitState(commit="f" * 40, branch="fix")}, plain="PW", gold="PW", two_requests="WW")
    run_on(4, "d", {"trials": 3}, plain="P")
    ascending = {
        "run": [2, 3, 4, 1],
        "agent": [3, 1, 2, 4],
        "size": [2, 4, 1, 3],
        "started": [1, 2, 3, 4],
        "pass_at_1": [3, 1, 2, 4],
        "all_k": [3, 1, 2, 4],
        "commit": [3, 1, 4, 2],
        "suite": [4, 3, 1, 2],
    }
    descending = {name: days[::-1] for name, days in ascending.items()}
    descending |= {"pass_at_1": [2, 1, 3, 4], "all_k": [2, 1, 3, 4], "commit": [1, 3, 4, 2], "suite": [2, 4, 3, 1]}
    viewer = Viewer(Path("runs"))
    assert {name: order_of(viewer.get(f"/?sort={name}")) for name in COLUMNS} == ascending
    assert {name: order_of(viewer.get(f"/?sort=-{name}")) for name in COLUMNS} == descending
    page = viewer.get("/")
    assert order_of(page) == [4, 3, 2, 1] and "Zebra day-1" in words(page) and "3fa9c2e editedmain" in words(page)
    assert order_of(viewer.get("/?suite=dual")) == [2]
    assert "Did you mean" in viewer.get("/?sort=agnet", 404) and "Unknown suite" in viewer.get("/?suite=x", 404)


@pytest.mark.parametrize(
    ("other", "label"),
    [
        ({"plain": "PW"}, "some-model, 1 task"),
        ({"plain": "PW", "two_requests": "PP"}, "some-model, 2 tasks (other tasks)"),
        ({"plain": "PW", "gold": "PP", "agent": "another"}, "another, 2 tasks"),
        ({"plain": "PW", "gold": "PP", "plan": {"limits": Limits(max_steps=5)}}, "some-model, 2 tasks (other limits)"),
        ({"plain": "PW", "gold": "PP", "plan": {"hints": True}}, "some-model, 2 tasks (other options)"),
        ({"plain": "PW", "gold": "PP", "plan": {"solo": True}}, "some-model, 2 tasks (other user)"),
    ],
)
def test_a_line_passes_over_a_run_that_measures_something_else(other, label):
    run_on(1, plain="PP", gold="WW")
    run_on(2, **other)
    run_on(3, plain="PP", gold="PW")
    assert lines() == {("day-1", "day-3"): "some-model, 2 tasks", ("day-2",): label}


def test_the_trend_leaves_out_other_suites_and_runs_that_have_no_score():
    run_on(1, plain="PP")
    run_on(2, plain="P")
    run_on(3, plain="WW")
    run_on(4, plan={"suite": "dual"}, plain="PW")
    assert list(lines()) == [("day-1", "day-3")]
    page = Viewer(Path("runs")).get("/")
    assert found(r"<title>(.*?)</title>", page) == ["day-1: 100.0%", "day-3: 0.0%"]
    assert re.findall(r'<polyline class="" points="(.*?)"', page) == ["25.0,14.0 75.0,150 "]


def test_the_list_opens_only_the_runs_that_have_changed(monkeypatch):
    run_on(1, plain="PP")
    run_on(2, plain="P")
    viewer = Viewer(Path("runs"))
    assert "incomplete" in viewer.get("/")
    with RunStore.open(Path("runs/day-2"), write=True) as store:
        task = store.entries()[0].id
        opened, open_store = [], RunStore.open
        monkeypatch.setattr(RunStore, "open", lambda folder, **how: opened.append(folder) or open_store(folder, **how))
        store.add_trial(Trial(task=task, trial=2, outcome="pass", stop_reason="done"))
        assert "incomplete" not in viewer.get("/")
    assert [folder.name for folder in opened] == ["day-2"]
