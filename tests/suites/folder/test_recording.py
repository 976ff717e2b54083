import io
import json
from pathlib import Path

import pytest

from tests.support.attempts import kiosk_task
from tests.support.suites import write
from thinkingbox import load_task

DRAFT = """
# My comment.
rows: {order: orders.csv}
brief: Refund ORD-200101.
steps:
"""


def play(cli, monkeypatch, *lines):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
    return cli("play", "-")


@pytest.mark.parametrize(("variant", "name"), [("timeout_after", "copy.yaml"), ("two_requests", "copy.json")])
def test_a_recorded_attempt_is_the_task_as_a_file(cli, variant, name):
    task = kiosk_task(variant)
    write("mine/suite.yaml", "domain: kiosk")
    cli("play", "start", task.id, "--record", f"mine/tasks/{name}")
    cli("play", "call", "pay", "member_id=nobody", "cents=1")
    for step in task.solution.steps:
        as_text = {key: value if isinstance(value, str) else json.dumps(value) for key, value in step.arguments.items()}
        cli("play", *(["say", step.say] if step.say else ["call", step.tool, json.dumps(as_text)]))
    assert "PASS" in cli("play", "finish").out
    copy = load_task("copy", suite="mine")
    for part in ("setting", "now", "start", "faults"):
        assert getattr(copy, part) == getattr(task, part)
    assert (copy.solution.steps, copy.solution.effects) == (task.solution.steps, task.solution.effects)
    assert [turn.text for turn in copy.brief.turns()] == [turn.text for turn in task.brief.turns()]
    assert copy.checks[:-1] == task.checks[:-1] and len(copy.checks[-1].parameters["figures"]) == 2
    assert cli("validate", "--suite", "mine", "--json").json["sound"] == 1


def test_steps_are_added_to_a_draft_which_keeps_its_text(cli, shop, monkeypatch):
    file = write("shop/tasks/draft.yaml", DRAFT.replace("\n", "\r\n").encode("utf-8-sig"))
    cli("play", "start", "draft", *shop)
    assert "no step to record" in cli("play", "finish", "--record", file, status=2).err
    printed = play(cli, monkeypatch, "call issue_refund order_id=ORD-200101 amount_cents=4900 note=no", "finish").out
    assert "no verdict" in printed and 'status "delivered" -> "refunded"' in printed
    assert "amount_cents: 4900\n" in file.read_text()
    assert DRAFT in file.read_text() and cli("export", "runs/play").lines == []
    assert load_task("draft", suite="shop").solution.effects[1].row["note"] == "no"
    cli("play", "start", "draft", *shop)
    assert "Put quotes around" in cli("play", "call", "search_policy", "query=a", "fee", status=2).err
    assert "FAIL" in cli("play", "finish").out


def test_nothing_is_overwritten(cli, shop):
    for file in ("shop/suite.yaml", "shop/tasks/wrong-order-number.yaml"):
        before = Path(file).read_text()
        assert "is there already" in cli("play", "start", "wrong-order-number", *shop, "--record", file, status=2).err
        assert Path(file).read_text() == before
    write("shop/tasks/draft.yaml", DRAFT)
    other = write("other/draft.json", '{"brief": "Hello.", "steps": [{"say": "Mine."}]}')
    assert "is there already" in cli("play", "start", "draft", *shop, "--record", other, status=2).err
    assert "name a .yaml" in cli("play", "start", "shop-001", *shop, "--record", "a.txt", status=2).err
    assert "twin" in cli("play", "start", "shop-001", *shop, "--fresh", 1, "--record", "a.yaml", status=2).err
