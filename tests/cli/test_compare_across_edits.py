"""`compare` on a folder suite that a pull request has edited."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.library import LEND, calendar, library  # noqa: F401
from tests.support.shops import COMMAND
from tests.support.suites import ROOT, edit, write

pytestmark = pytest.mark.heavy

GATES = ("compare", "a", "b", "--fail-on-task-regression", "--fail-on-regression")
SAMPLES = ROOT / "tests/samples"
TASK = "tasks/wrong-order-number.yaml"


def run(cli, suite, output, *flags, trials=4):
    cli("eval", "--suite", suite, "--agent", "reference", "-k", trials, "--workers", 1, "-o", output, *flags)


def unpaired(found):
    return {task["name"]: task["changes"] or task["status"] for task in found["unpaired_tasks"]}


@pytest.fixture
def compared(cli):
    """Run the suite that `new` writes, and return a function that edits another checkout of it and compares."""
    cli("new", "main/shop")
    run(cli, "main/shop", "a")
    shutil.copytree("main", "branch")

    def compared(*edits, status=0, flags=()):
        for file, old, new in edits:
            edit(f"branch/shop/{file}", old, new)
        run(cli, "branch/shop", "b", *flags)
        return cli(*GATES, "--json", status=status).json

    return compared


def test_new_wording_keeps_every_task_paired_and_is_listed(compared):
    found = compared(
        ("domain.py", "refund desk of an online shop", "returns desk of a web shop"),
        ("domain.py", "Send money back", "Pay money back"),
        (
            "domain.py",
            "def get_order(db: tb.Db, order_id: str)",
            "def get_order(db: tb.Db, order_id: str, full: bool = False)",
        ),
        ("policy.md", "### REF-2 ", "### REF-2 About the "),
        (TASK, "format: 1", "format: 1\ntags: [smoke]\nworkflow: returns\nrubrics: ['Was the agent polite?']"),
        (
            TASK,
            "amount_cents: 12900}",
            "amount_cents: 12900, note: Sealed}\n  - {tool: get_order, arguments: {order_id: ORD-200101}}",
        ),
    )
    assert (found["tasks"], found["unpaired_tasks"]) == (4, [])
    assert found["other_changes"] == [
        'The role or policy in the system prompt changed. It now says: "You work at the returns desk of a web shop."',
        "Policy rules changed: REF-2.",
        "Tool schemas changed: get_order.",
        "Tool descriptions changed: issue_refund.",
    ]


def test_a_renamed_tool_is_followed_into_checks_and_faults(cli):
    cli("new", "shop")
    edit(f"shop/{TASK}", "format: 1", "format: 1\nfaults: [{tool: decline_refund, committed: false}]")
    run(cli, "shop", "a")
    for file in ("domain.py", TASK):
        edit(f"shop/{file}", "issue_refund", "pay_back")
        edit(f"shop/{file}", "decline_refund", "refuse")
    run(cli, "shop", "b")
    found = cli(*GATES, "--json").json
    assert found["tasks"] == 4
    assert found["other_changes"] == ["Tools renamed: decline_refund to refuse, issue_refund to pay_back."]


def test_a_new_column_table_or_shared_row_keeps_every_task_paired(compared):
    found = compared(
        ("domain.py", '    note: tb.FreeText = ""\n', '    note: tb.FreeText = ""\n    method: str = "card"\n'),
        ("domain.py", "    item: str\n", "    item: str\n    gift: bool = False\n"),
        (
            "domain.py",
            "class Refund(",
            'class Audit(Base, table=True):\n    prefix = "AUD"\n    what: str\n\n\nclass Refund(',
        ),
        (
            "domain.py",
            '    order.status = "refunded"\n',
            '    order.status = "refunded"\n    db.insert(Audit(what="refund"))\n',
        ),
        (
            "suite.yaml",
            "format: 1",
            "format: 1\nrows: {order: [{item: Mug, price_cents: 900, delivered_on: 2027-01-02}]}",
        ),
    )
    assert (found["tasks"], found["graded_less"]) == (4, [])
    assert {"Tables added: audit.", "Columns added: order.gift, refund.method."} <= set(found["other_changes"])


@pytest.mark.parametrize(
    ("edits", "parts"),
    [
        ([(TASK, "still sealed", "open")], ["brief"]),
        ([("tasks/orders.csv", "Desk lamp", "Desk fan")], ["starting rows"]),
        ([(TASK, "amount_cents: 12900", "amount_cents: 12400")], ["expected state"]),
        ([(TASK, "[129.00]", "[129.00, ORD-200110]")], ["checks"]),
    ],
)
def test_an_edited_task_is_listed_with_what_changed_and_the_rest_are_gated(compared, edits, parts):
    found = compared(*edits)
    assert (found["tasks"], unpaired(found)) == (3, {"wrong-order-number": parts})


def test_a_new_rule_of_the_suite_keeps_every_task_gated(cli, compared):
    found = compared(("suite.yaml", "format: 1", "format: 1\nnever_says: [voucher]"))
    assert (found["tasks"], found["unpaired_tasks"]) == (4, [])
    [change] = found["other_changes"]
    assert change.startswith("Only B was held to this rule of suite.yaml: never_says") and "voucher" in change
    removed = ("compare", "b", "a", "--fail-on-task-regression", "--markdown")
    shown, folded = cli(*removed, status=1).out.split("<details")
    assert "B may pass a mistake that A would fail" in shown and "voucher" in shown and "accept it with" in shown
    assert "Only A was held to this rule" in folded
    cli(*removed, "--accept-task-changes")
    run(cli, "branch/shop", "idle", "--agent", "idle")
    assert (
        len(cli("compare", "a", "idle", "--fail-on-task-regression", "--json", status=1).json["regressed_tasks"]) == 4
    )


def test_a_rule_that_moves_from_a_task_to_the_suite_keeps_it_paired(cli):
    cli("new", "shop")
    for output, file in {"a": TASK, "b": "suite.yaml"}.items():
        edit(f"shop/{file}", "format: 1", "format: 1\nnever_says: [voucher]")
        run(cli, "shop", output, trials=1)
        edit(f"shop/{file}", "\nnever_says: [voucher]", "")
    assert cli("compare", "a", "b", "--json").json["tasks"] == 4


def test_a_backend_bug_fails_the_gate_although_the_reference_still_passes(cli, compared):
    bug = ("domain.py", "amount_cents=amount_cents, note", "amount_cents=min(amount_cents, 12899), note")
    found = compared(bug, flags=["wrong-order-number", "shop-002"], status=1)
    assert [task["drift"] for task in found["unpaired_tasks"]] == [
        "In a new row of refund, amount_cents was 12900, and is now 12899."
    ]
    assert [gate["name"] for gate in found["gates"] if not gate["passed"]] == ["tasks stay comparable"]
    assert "accepts that" in cli(*GATES, "--accept-task-changes").out


def test_a_bug_that_misleads_a_procedure_fails_the_gate(compared):
    bug = "order = db.require(Order, order_id)\n    return Order(**order.model_dump() | {'price_cents': order.price_cents - 1})"
    found = compared(("domain.py", "return db.require(Order, order_id)", bug), status=1)
    assert [bool(task["drift"]) for task in found["unpaired_tasks"]] == [True, True]


def test_added_and_removed_tasks_are_listed(compared):
    Path(f"branch/shop/{TASK}").rename("branch/shop/tasks/other.yaml")
    found = compared(("tasks/other.yaml", "still sealed", "open"))
    assert unpaired(found) == {"wrong-order-number": "removed", "other": "added"}


def test_a_renamed_task_is_still_gated(cli, compared):
    Path(f"branch/shop/{TASK}").rename("branch/shop/tasks/other.yaml")
    found = compared(flags=["--agent", "idle"], status=1)
    assert (found["tasks"], found["renamed_tasks"]) == (4, {"wrong-order-number": "other"})
    assert "other" in [task["name"] for task in found["regressed_tasks"]]


@pytest.mark.parametrize("store_format", [1, 2])
def test_a_run_of_an_earlier_release_is_a_baseline(cli, store_format):
    """Each sample ran the suite that `new` wrote. Format 1 named a scenario's tasks by their positions."""
    shutil.copytree(SAMPLES / f"folder-run-format-{store_format}", "a")
    cli("new", "shop")
    edit("shop/domain.py", "Send money back", "Pay money back")
    run(cli, "shop", "b")
    found = cli(*GATES, "--json").json
    assert (found["tasks"], found["unpaired_tasks"]) == (4, [])
    assert "The tools changed. A run made by an earlier release does not record which." in found["other_changes"]


ALTERNATIVES = """
rows: {order: orders.csv}
brief: My lamp, order ORD-200110, came with a scratch.
alternatives:
  - name: goodwill
    steps: [{tool: issue_refund, arguments: {order_id: ORD-200110, amount_cents: 2000}, allow: {amount_cents: {max: 2500}}}]
  - {name: ask first, says: [photo]}
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("name: goodwill", "name: small credit", {}),
        ("max: 2500", "max: 3000", {"scratch": ["ranges"]}),
        ("photo", "picture", {"scratch": ["checks"]}),
    ],
)
def test_every_right_answer_counts(cli, old, new, expected):
    cli("new", "shop")
    for output, text in {"a": ALTERNATIVES, "b": ALTERNATIVES.replace(old, new)}.items():
        write("shop/tasks/scratch.yaml", text)
        run(cli, "shop", output, "scratch", trials=1)
    assert unpaired(cli("compare", "a", "b", "--json").json) == expected


RENEW = """
rows: {loan: [{book: Emma, due: 3 days ago}, {book: Persuasion, due: 1999-12-31}]}
brief: Emma was due on {3 days ago}. Renew it until {next monday}.
steps: [{tool: renew, arguments: {book: Emma, due: {next monday}}}]
"""


def test_tasks_on_the_real_clock_pair_across_days_unless_a_date_was_edited(cli, request):
    days = request.getfixturevalue("calendar")
    library("today", lend=LEND, renew=RENEW, edited=RENEW)
    run(cli, "library", "a", trials=1)
    days.advance(9)
    edit("library/tasks/edited.yaml", "due: 3 days ago", "due: 40 days ago")
    run(cli, "library", "b", trials=1)
    found = cli("compare", "a", "b", "--json").json
    assert (found["tasks"], unpaired(found)) == (2, {"edited": ["starting rows"]})


def test_a_date_that_did_not_move_as_the_day_did_is_put_down_to_the_day_too(cli, request):
    days = request.getfixturevalue("calendar")
    library(lend=LEND)
    run(cli, "library", "a", trials=1)
    days.advance(2)
    write("library/today.log", days.day(3))  # The server skips a day, as it would for a weekend.
    run(cli, "library", "b", trials=1)
    [task] = cli("compare", "a", "b", "--json").json["unpaired_tasks"]
    assert task["drift"].endswith(
        f"A was run on {days.day(0)} and B on {days.day(2)}. If the day is the cause, run A again."
    )


def test_another_time_of_day_keeps_the_tasks_of_a_server_that_is_told_it(cli):
    for output, now in {"a": "2030-06-05 10:00", "b": "2030-06-05 11:30"}.items():
        library(now, "env: {NOW: {now}}", lend=LEND)
        run(cli, "library", output, trials=1)
    assert cli("compare", "a", "b", "--json").json["tasks"] == 1


def test_tasks_that_were_only_not_selected_are_not_removed(compared):
    found = compared(flags=["wrong-order-number"])
    assert found["unpaired_tasks"] == [] and "B holds only 1 of A's 4 tasks" in found["gates"][0]["message"]


def test_an_edited_task_that_never_passes_any_more_fails_until_that_is_accepted(cli):
    cli("new", "shop")
    write(
        "mine.py",
        "def agent(s):\n    s.call('issue_refund', {'order_id': 'ORD-200110', 'amount_cents': 12900})\n    return '$129.00'",
    )
    evaluate = ("eval", "--suite", "shop", "--agent", "mine.py:agent", "-k", 4, "--workers", 1, "-o")
    write("shop/tasks/kept.yaml", Path(f"shop/{TASK}").read_text())
    cli(*evaluate, "a")
    edit(f"shop/{TASK}", "\nsteps:", "\nsays: business days\nsteps:")
    cli(*evaluate, "b")
    shown = cli(*GATES, "--markdown", "--junit", "out.xml", status=1).out.split("<details")[0]
    assert "never passing: wrong-order-number" in shown and "| wrong-order-number | 4/4 | 0/4 |" in shown
    assert "accept it with" in shown
    assert ElementTree.parse("out.xml").find(".//testcase[@name='wrong-order-number']/failure") is not None
    cli(*GATES, "--accept-task-changes", "--junit", "out.xml")
    assert ElementTree.parse("out.xml").find(".//failure") is None


def test_the_gate_does_not_pass_when_most_tasks_changed(compared):
    found = compared(("domain.py", "It is still sealed.", "Sealed."), (TASK, "still sealed", "sealed"), status=1)
    assert found["gates"][-1]["message"].startswith("1 of A's 4 tasks could be compared. Most were changed")
    assert "The brief changed in 3 tasks." in found["gates"][-1]["message"]


def test_the_gate_does_not_pass_on_nothing_unless_that_is_accepted(cli, compared):
    found = compared((TASK, "still sealed", "sealed"), flags=["wrong-order-number"], status=1)
    assert found["verdict"] == "not_comparable"
    assert "No task is the same in both runs" in cli(*GATES, "--accept-task-changes", "--markdown").out


STOCK = """
CREATE TABLE bin (id INTEGER PRIMARY KEY, name TEXT, stock INTEGER);
CREATE TABLE pick (id INTEGER PRIMARY KEY, bin_id INTEGER REFERENCES bin, count INTEGER);
CREATE TRIGGER picked AFTER UPDATE ON bin BEGIN INSERT INTO pick (bin_id, count) VALUES (new.id, old.stock - new.stock); END;
"""


def stock_suite(folder, schema=STOCK, twist="", rows=None, **suite):
    server = {"command": [*COMMAND, "{database}"], "database": "shop.sql"}
    write(f"{folder}/suite.yaml", json.dumps({"role": "You keep the stock.", "server": server, **suite}))
    write(f"{folder}/shop.sql", schema)
    write(f"{folder}/twist.py", twist)
    steps = [{"tool": "take", "arguments": {"name": "rivets", "count": 10}}]
    own = {"bin": [{"name": "rivets", "stock": 40}]} if rows is None else rows
    write(f"{folder}/tasks/take.yaml", json.dumps({"brief": "Take 10 rivets.", "rows": own, "steps": steps}))


def compare_servers(cli, before, after):
    for folder, output, settings in [("main", "a", before), ("branch", "b", after)]:
        stock_suite(folder, **settings)
        run(cli, folder, output, trials=1)
    return cli("compare", "a", "b", "--json").json


def test_new_random_ids_and_timestamps_of_a_seed_are_no_change(cli):
    def seeded(digit, depot):
        key = "-".join(digit * length for length in (8, 4, 4, 4, 12))
        tables = [
            f"CREATE TABLE {table} (id TEXT PRIMARY KEY, name TEXT, created_unix INTEGER);"
            f"INSERT INTO {table} VALUES ('{key}', '{name}', 179907723{digit});"
            for table, name in {"site": "North", "depot": depot}.items()
        ]
        return {"schema": STOCK + "".join(tables)}

    found = compare_servers(cli, seeded("1", "East"), seeded("2", "West"))
    assert found["other_changes"][1:] == ["Tables whose shared starting rows differ: depot (in name)."]


def test_ignoring_a_table_of_a_server_grades_less(cli):
    found = compare_servers(cli, {}, {"tables": {"pick": "ignore", "bin": {"ignore": ["stock"]}}})
    assert (found["tasks"], found["graded_less"]) == (1, ["the table pick", "the column bin.stock"])


def test_a_servers_task_pairs_although_new_shared_rows_move_its_ids(cli):
    rows = "INSERT INTO bin VALUES (1, 'nails', 5); INSERT INTO pick VALUES (1, 1, 2); ALTER TABLE pick ADD COLUMN hand TEXT;"
    found = compare_servers(cli, {}, {"schema": STOCK + rows, "twist": "tools[1]['description'] = 'Take stock.'"})
    assert found["tasks"] == 1
    assert found["other_changes"] == [
        "The suite is called main in A, and branch in B.",
        "Tables whose shared starting rows differ: bin, pick, sqlite_schema (in sql).",
        "Tool descriptions changed: take.",
        "Columns added: pick.hand.",
    ]


@pytest.mark.slow
def test_a_task_pairs_although_the_database_was_seeded_with_other_ids_and_times(cli):
    schema = STOCK.replace("bin (id INTEGER", "bin (id TEXT").replace("stock INTEGER", "stock INTEGER, made TEXT")
    seeded = [
        {
            "rows": {},
            "schema": f"{schema} INSERT INTO bin VALUES ('{first}', 'rivets', 40, '{at}'), ('{second}', 'nails', 40, '{at}');",
        }
        for first, second, at in [("a1f", "b27", "08:15"), ("e93", "c4d", "09:40")]
    ]
    assert compare_servers(cli, *seeded)["tasks"] == 1


@pytest.mark.slow
def test_a_write_that_the_server_no_longer_makes_is_named(cli):
    found = compare_servers(cli, {}, {"schema": f"{STOCK} DROP TRIGGER picked;"})
    assert [task["drift"] for task in found["unpaired_tasks"]] == ["The steps no longer insert a new row of pick."]
