"""Which argument is marked as wrong, with real tools whose arguments are not named or measured as their columns are."""

from pathlib import Path

import pytest

from tests.support.attempts import call, changed
from tests.support.runs import played
from thinkingbox import load_task
from thinkingbox.reports.analysis.finding_traces import trace_findings
from thinkingbox.reports.analysis.value_differences import value_differences
from thinkingbox.reports.analysis.wrong_arguments import with_incomplete_calls, wrong_arguments

CODE = '''
import sys
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy.orm import registry

import thinkingbox as tb


class Base(tb.Table, registry=registry()):
    pass


class Basket(Base, table=True):
    prefix = "BSK"
    state: str = "open"
    credit_cents: int = 0
    tip_cents: int = 0
    postage_cents: int = 0
    apples: int = 0
    pears: int = 0
    town: str = ""
    note: tb.FreeText = ""


class Item(BaseModel):
    fruit: str
    count: int


class Address(BaseModel):
    city: str
    floor: int = 0


@tb.tool(writes=True)
def pay(db: tb.Db, basket: str, dollars: float, extra: float = 0, trace: str = "") -> Basket:
    """Credit a basket."""
    row = db.require(Basket, basket)
    row.credit_cents += round(dollars * 100)
    row.tip_cents += round(extra * 100)
    row.state = "paid"
    return row


@tb.tool(writes=True)
def fill(db: tb.Db, basket: str, items: list[Item], to: Address, speed: str = "slow", note: str = "", trace: str = "") -> Basket:
    """Fill a basket."""
    row = db.require(Basket, basket)
    for item in items:
        setattr(row, item.fruit, item.count)
    row.note = note
    row.town, row.postage_cents, row.state = to.city, {"slow": 300, "fast": 900}[speed], "filled"
    return row


policy = Path(__file__).with_name("policy.md")
sandbox = tb.Sandbox(name="fruit", role="Sell fruit.", modules=[sys.modules[__name__]], policy=policy)
'''
TASK = """
format: 1
now: 2027-03-10 10:00
rows:
  basket: [{id: BSK-100001}, {id: BSK-100002}]
brief: {opening: Fill my basket.}
steps:
  - tool: fill
    arguments:
      basket: BSK-100001
      items: [{fruit: apples, count: 2}, {fruit: pears, count: 3}]
      to: {city: Leeds, floor: 1}
      speed: fast
      note: Handle with care.
  - tool: pay
    arguments: {basket: BSK-100001, dollars: 12.5}
"""
APPLES, PEARS = {"fruit": "apples", "count": 2}, {"fruit": "pears", "count": 3}


@pytest.fixture(scope="module")
def task(environment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fruit")
    files = {
        "suite.yaml": "code: fruit.py",
        "fruit.py": CODE,
        "policy.md": "## Rules\n\n### GEN-1 Be right\nBe right.\n",
        "tasks/order.yaml": TASK,
    }
    for name, text in files.items():
        Path(folder, name).parent.mkdir(exist_ok=True)
        Path(folder, name).write_text(text)
    return load_task("order", suite=str(folder))


def marked(task, steps):
    trial = played(task, steps)
    assert trial.outcome == "fail"
    found = wrong_arguments(trial, task, with_incomplete_calls(trace_findings(trial, task), trial, task))
    return {(trial.events[index].tool, *wrong.path): wrong.expected for index in found for wrong in found[index]}


def calls(task):
    return [step for step in task.solution.steps if step.tool]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"dollars": 13.5}, {("pay", "dollars"): 12.5}),
        ({"dollars": "13.5", "trace": "abc"}, {("pay", "dollars"): 12.5}),
        ({"extra": 2}, {("pay", "extra"): None}),
        ({"basket": "BSK-100002"}, {("pay", "basket"): "BSK-100001"}),
        ({"basket": "BSK-999999"}, {("pay", "basket"): "BSK-100001"}),
        ({"basket": "BSK-999999", "trace": "abc"}, {}),
    ],
    ids=["another unit", "beside a harmless one", "unwanted", "another row", "refused", "refused for either"],
)
def test_a_plain_argument(task, arguments, expected):
    fill, pay = calls(task)
    assert marked(task, [fill, changed(pay, **arguments)]) == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"to": {"city": "York", "floor": 4}}, {("fill", "to", "city"): "Leeds"}),
        ({"to": {"city": "LEEDS", "floor": 1}}, {("fill", "to", "city"): "Leeds"}),
        ({"items": [PEARS | {"count": 5}, APPLES]}, {("fill", "items", 0, "count"): 3}),
        (
            {"items": [PEARS | {"count": 5}, APPLES | {"count": 7}]},
            {("fill", "items", 0, "count"): 3, ("fill", "items", 1, "count"): 2},
        ),
        ({"items": [APPLES]}, {("fill", "items"): [APPLES, PEARS]}),
        ({"speed": "slow"}, {("fill", "speed"): "fast"}),
        ({"speed": None}, {("fill", "speed"): "fast"}),
        ({"speed": "slow", "trace": "abc"}, {}),
    ],
    ids=["nested", "case", "reordered", "two items", "item left out", "derived", "left out", "derived from either"],
)
def test_a_nested_argument_or_one_that_a_cell_only_follows_from(task, arguments, expected):
    fill, pay = calls(task)
    assert marked(task, [changed(fill, **arguments), pay]) == expected


def test_a_harmless_difference_is_not_blamed_for_a_call_that_was_missed_or_out_of_order(task):
    fill, pay = calls(task)
    assert marked(task, [changed(fill, trace="abc")]) == {}
    assert marked(task, [pay, changed(fill, trace="abc")]) == {}
    assert marked(task, [changed(pay, trace="abc"), changed(fill, trace="abc")]) == {}


def test_a_call_that_should_not_have_been_made_has_no_wrong_argument(task):
    fill, pay = calls(task)
    assert marked(task, [fill, pay, pay]) == {}
    assert marked(task, [fill, pay, call("pay", basket="BSK-100002", dollars=1)]) == {}


def test_a_harmless_difference_is_not_blamed_for_a_later_call(task):
    fill, pay = calls(task)
    assert marked(task, [fill, changed(pay, dollars=5), changed(pay, dollars=7.5, extra=1)]) == {}
    assert marked(task, [fill, changed(pay, trace="abc"), changed(pay, dollars=1)]) == {}


def test_free_text_is_never_wrong(task):
    fill, pay = calls(task)
    assert marked(task, [changed(fill, speed="slow", note="In other words."), pay]) == {("fill", "speed"): "fast"}


@pytest.mark.parametrize(
    ("actual", "expected", "paths"),
    [
        ({"a": "25", "b": None}, {"a": 25.0}, []),
        ({"a": True}, {"a": 1}, [("a",)]),
        ({"a": "007"}, {"a": "7"}, [("a",)]),
        ({"a": [1, 2, 3]}, {"a": [1, 5, 3]}, [("a", 1)]),
        ({"a": [1, 2]}, {"a": [3, 4]}, [("a",)]),
        ({"a": [1, 2]}, {"a": [2, 1]}, [("a",)]),
    ],
)
def test_where_values_differ(actual, expected, paths):
    assert [difference.path for difference in value_differences(actual, expected)] == paths
