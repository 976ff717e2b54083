"""A service's own database as the store: its rows are graded, and put back after each trial."""

import json
from uuid import UUID

import pytest

from tests.support.bank import PAY, WRECK, running, write_task
from tests.support.suites import edit, messages, verdict_of, write
from thinkingbox import SyncEpisode, load_task
from thinkingbox.base.errors import InputError

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]


def test_whatever_a_trial_does_is_graded_and_undone(bank):
    before = bank.dump()
    assert verdict_of("pay", "bank", running(PAY)).outcome == "pass"
    found = " ".join(messages(verdict_of("pay", "bank", running(PAY, WRECK))))
    assert all(table in found for table in ("account", "visit", "odd %s", "audit"))
    assert bank.dump() == before
    assert verdict_of("pay", "bank", running(PAY)).outcome == "pass"


def test_rows_take_their_types_and_order_from_the_schema_and_counters_follow(bank):
    own = {"sqlite": "code: c", "postgres": f"code: {'0' * 32}, mood: Cross, tags: [a, no], wait: 90 minutes"}[
        bank.kind
    ]
    write_task(
        "  payment: [{id: 40, account_id: 7, cents: 1}]\n  account: [{id: 7, name: no}]\n"
        f"  odd %s: {{{own}, price: 12.50, seen: '2020-03-01 12:00+02:00', data: {{a: [1]}}, ok: yes}}"
    )
    task = load_task("pay", suite="bank")
    [odd] = task.rows["odd %s"]
    assert (odd["price"], odd["twice"], odd["data"], odd["ok"]) == (12.5, 25, {"a": [1]}, True)
    assert odd["seen"].replace("T", " ").startswith("2020-03-01 10:00:00")
    if bank.kind == "postgres":
        assert (odd["mood"], odd["tags"], odd["wait"]) == ("cross", ["a", "no"], "01:30:00")
    assert [effect.key for effect in task.solution.effects] == ["41"]
    assert task.setting.shapes["payment"].references == {"account_id": "account"}


def test_a_random_id_from_a_setup_is_the_same_in_each_trial(postgres_bank):
    added = """INSERT INTO "odd %s" (code) VALUES (gen_random_uuid());
        INSERT INTO visit SELECT code FROM "odd %s" WHERE ok IS NULL"""
    setup = {"tool": "sql", "arguments": {"body": added}, "creates": "THE-ROW"}
    step = {"tool": "sql", "arguments": {"body": "DELETE FROM visit WHERE door = 'THE-ROW'"}}
    write("bank/tasks/leave.json", json.dumps({"setup": setup, "brief": "THE-ROW", "steps": step}))
    edit("bank/suite.yaml", "server:", "tables: {visit: {references: {door: odd %s}}}\nserver:")
    code = load_task("leave", suite="bank").opening
    assert UUID(code).version == 4
    assert verdict_of("leave", "bank", running(f"DELETE FROM visit WHERE door = '{code}'")).outcome == "pass"
    assert verdict_of("leave", "bank", running()).outcome == "fail"


@pytest.mark.parametrize("row", ["account: {id: 1, name: Twin}", "account: {login: x}", "payment: {account_id: 9}"])
def test_a_row_that_does_not_fit_is_refused_at_its_line(bank, row):
    before = bank.dump()
    write_task(f"  visit: {{door: south}}\n  {row}")
    with pytest.raises(InputError, match=r"pay.yaml, line 5: (This row does not fit|A row of payment points to)"):
        load_task("pay", suite="bank")
    assert bank.dump() == before


def test_what_the_team_changes_between_runs_is_the_new_start(bank):
    earlier = load_task("pay", suite="bank")
    bank.run("UPDATE account SET name = 'Bodil' WHERE id = 2")
    before = bank.dump()
    with pytest.raises(InputError, match="does not start as it did when it was built: account 2 has another name"):
        SyncEpisode(earlier).__enter__()
    assert verdict_of("pay", "bank", running(PAY)).outcome == "pass"
    assert bank.dump() == before
