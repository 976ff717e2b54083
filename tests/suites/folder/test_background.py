"""A typed row may have the id of a background row, which its author cannot see."""

import json
from pathlib import Path

import pytest

from tests.support.suites import edit, write
from thinkingbox import InputError, load_task

ID = "wrong-order-number"
pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def hidden():
    """A background order, which a background refund points to and mentions."""
    refund = "Refund(order_id=order.id, amount_cents=1, note=f'For {order.id}.')"
    edit(
        "shop/domain.py",
        "    for _ in range(30):",
        f"    order = new_order(world, 5)\n    world.add({refund})\n    for _ in range(30):",
    )
    rows = load_task(ID, suite="shop").setting.rows
    return next(order for order in rows["order"] if order["id"] == rows["refund"][0]["order_id"])


def share(order_id):
    with Path("shop/suite.yaml").open("a") as file:
        file.write(f"rows:\n  order: {{id: {order_id}, item: Pen, price_cents: 100, delivered_on: 2027-03-01}}\n")


@pytest.mark.parametrize("shared", [False, True])
def test_the_typed_row_gets_the_id_and_the_background_row_keeps_its_refund(hidden, shared):
    if shared:
        share(hidden["id"])
    else:
        edit("shop/tasks/orders.csv", "ORD-200101,Desk lamp", f"{hidden['id']},Pen")
    start = load_task(ID, suite="shop").start
    [refund] = start["refund"].values()
    moved = start["order"][refund["order_id"]]
    assert start["order"][hidden["id"]]["item"] == "Pen"
    assert moved | {"id": hidden["id"]} == hidden
    assert refund["note"] == f"For {moved['id']}."


def test_a_task_on_such_a_row_runs_beside_one_whose_background_is_unmoved(hidden, cli):
    task = {
        "rows": {"order": {"id": hidden["id"], "item": "Pen", "price_cents": 100, "delivered_on": "2027-01-01"}},
        "brief": f"Refund {hidden['id']}.",
        "steps": [{"tool": "issue_refund", "arguments": {"order_id": hidden["id"], "amount_cents": 100}}],
    }
    write("shop/tasks/pen.json", json.dumps(task))
    run = cli("eval", "pen", ID, "--suite", "shop", "--agent", "reference", "--trials", "1", "--workers", "1", "--json")
    assert json.loads(run.out)["passed"] == 2


def test_an_id_that_the_suites_own_rows_have_is_still_refused(hidden):
    share(hidden["id"])
    edit("shop/tasks/orders.csv", "ORD-200101", hidden["id"])
    with pytest.raises(InputError, match=f"line 2: Another row of order has the id {hidden['id']}"):
        load_task(ID, suite="shop")
