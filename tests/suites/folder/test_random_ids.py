"""An id that a server draws never enters a task's hash."""

import json

import pytest

from tests.support.ledgers import PAY, REFUNDS, ledger, step, verdict_on, work
from tests.support.suites import messages
from thinkingbox import InputError, SyncEpisode, evaluate, load_task

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
DRAWN = "'re_' || lower(hex(randomblob(4)))"
NUMBER = "100000000 + abs(random() % 900000000)"
NEWEST = "(SELECT id FROM refund WHERE cents = 500)"
AUDIT = REFUNDS + "CREATE TABLE audit (id INTEGER PRIMARY KEY, line TEXT);"
UNORDERED = "CREATE TABLE refund (id TEXT PRIMARY KEY, cents INTEGER) WITHOUT ROWID;"
SEVERAL = f"INSERT INTO refund SELECT {DRAWN}, value FROM json_each('[5, 1, 4, 1, 3, 2]')"


@pytest.mark.parametrize(
    ("schema", "statements"),
    [
        (REFUNDS, [PAY]),
        (REFUNDS, [f"INSERT INTO refund VALUES ({NUMBER}, 500)"]),
        (
            "CREATE TABLE refund (id INTEGER PRIMARY KEY, cents); CREATE TABLE note (refund REFERENCES refund)",
            [f"INSERT INTO refund VALUES ({NUMBER}, 500)", f"INSERT INTO note VALUES ({NEWEST})"],
        ),
        (
            REFUNDS + "CREATE TABLE line (refund REFERENCES refund, n, PRIMARY KEY (refund, n))",
            [PAY, f"INSERT INTO line VALUES ({NEWEST}, 1)"],
        ),
        (AUDIT, [PAY, f"INSERT INTO audit (line) VALUES ('Paid ' || {NEWEST} || '.')"]),
        (UNORDERED, [SEVERAL]),
        (
            UNORDERED + "CREATE TABLE note (refund TEXT PRIMARY KEY REFERENCES refund) WITHOUT ROWID",
            [SEVERAL, "INSERT INTO note SELECT id FROM refund"],
        ),
    ],
    ids=["prefixed", "digits", "integer_and_keyless_child", "in_a_key", "in_a_text", "sort_order", "childrens_order"],
)
def test_the_hash_is_the_same_each_time_and_the_right_work_passes(schema, statements):
    ledger(schema, statements)
    task = work()
    assert {work().hash, work().hash} == {task.hash}
    assert verdict_on(task, *statements).outcome == "pass"


def test_an_id_that_holds_the_date_is_not_kept():
    ledger(REFUNDS, ["INSERT INTO refund VALUES ('RF-' || strftime('%Y%m%d') || '-1', 500)"])
    assert [effect.key for effect in work().solution.effects] == ["<new row 1>"]


def test_an_id_that_is_the_same_each_time_is_kept():
    ledger(REFUNDS, ["INSERT INTO refund SELECT 'RF-000' || count(*), 500 FROM refund"])
    assert [effect.key for effect in work().solution.effects] == ["RF-0001"]


def test_a_run_is_resumed_and_regraded(cli):
    ledger(REFUNDS, [PAY])
    assert evaluate("reference", suite="ledger", trials=1, output="run").passed == 1
    assert cli("eval", "--resume", "run", "-k", 2, "--json").json["passed"] == 2
    regraded = cli("regrade", "run", "-o", "again", "--json")
    assert regraded.json["passed"] == 2 and "warning" not in regraded.err


def test_a_random_number_can_be_named():
    made = f"INSERT INTO refund VALUES ({NUMBER}, 5)"
    ledger(REFUNDS, [step(made, creates="NEW"), "UPDATE refund SET cents = 7 WHERE id = 'NEW'"])
    assert [effect.row for effect in work().solution.effects] == [{"id": "NEW", "cents": 7}]
    assert evaluate("reference", suite="ledger", trials=1).passed == 1


def test_a_recording_names_a_random_number_that_a_later_call_uses(cli):
    ledger(REFUNDS, [PAY])
    cli("play", "start", "work", "--suite", "ledger", "--record", "ledger/tasks/again.yaml")
    number = json.loads(cli("play", "call", "sql", "statement=INSERT INTO refund VALUES ({number}, 5)").out)
    cli("play", "call", "sql", f"statement=UPDATE refund SET cents = 500 WHERE id = '{number}'")
    cli("play", "finish")
    assert verdict_on(load_task("again", suite="ledger"), PAY).outcome == "pass"


def test_a_replay_keeps_each_id_with_its_row_when_the_store_sorts_by_id():
    ledger(UNORDERED, [SEVERAL, "DELETE FROM refund WHERE cents = 5"])
    task = work()
    with SyncEpisode(task) as first:
        first.call("sql", {"statement": SEVERAL})
        [largest] = [effect.key for effect in first.events[-1].effects if effect.row["cents"] == 5]
        first.call("sql", {"statement": f"DELETE FROM refund WHERE id = '{largest}'"})
    for _ in range(2):
        with SyncEpisode(task) as again:
            again.replay(first.events)
            assert again.finish().outcome == "pass"


def test_a_text_must_mention_the_right_new_row():
    def paid(cents, line):
        return [PAY.replace("500", cents), f"INSERT INTO audit (line) VALUES ('{line} {{last}}')"]

    def mention(cents, line):
        return f"INSERT INTO audit (line) SELECT '{line} ' || id FROM refund WHERE cents = {cents}"

    ledger(AUDIT, [PAY, PAY.replace("500", "700"), mention(500, "Paid"), mention(700, "Held")])
    task = work()
    assert verdict_on(task, *paid("700", "Held"), *paid("500", "Paid")).outcome == "pass"
    assert verdict_on(task, *paid("700", "Paid"), *paid("500", "Held")).outcome == "fail"
    assert "<new row" not in " ".join(messages(verdict_on(task, *paid("700", "Held"), *paid("500", "Sent"))))


def test_equal_rows_are_told_apart_by_the_texts_that_mention_them():
    def paid(line):
        return [PAY, f"INSERT INTO audit (line) SELECT '{line} ' || id FROM refund ORDER BY rowid DESC LIMIT 1"]

    ledger(AUDIT, [*paid("Paid"), *paid("Held")])
    assert verdict_on(work(), *paid("Held"), *paid("Paid")).outcome == "pass"


@pytest.mark.parametrize(
    ("schema", "task", "message"),
    [
        (
            "CREATE TABLE refund (code TEXT PRIMARY KEY, cents)",
            {"steps": [f"INSERT INTO refund VALUES ({NUMBER}, 500)"]},
            r"(?s)refund.code gets another value each time.*ignore: \[code\]",
        ),
        (AUDIT, {"steps": [PAY, f"INSERT INTO audit (line) VALUES ({NEWEST})"]}, "audit.line holds a new row's id"),
        (
            f"CREATE TABLE refund (id TEXT PRIMARY KEY DEFAULT ({NUMBER}), cents)",
            {"steps": ["UPDATE refund SET cents = 2"], "rows": {"refund": [{"cents": 1}]}},
            "draws the id of a starting row of refund",
        ),
        (UNORDERED, {"steps": [step(SEVERAL, creates=["A", "B"])]}, "must list them in the order"),
    ],
    ids=["undeclared_key", "undeclared_reference", "starting_row", "named_by_order"],
)
def test_what_would_differ_each_time_is_refused_with_the_remedy(schema, task, message):
    ledger(schema, **task)
    with pytest.raises(InputError, match=message):
        work()
