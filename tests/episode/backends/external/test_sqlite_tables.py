"""Tables of odd names and sorts. `test_against_a_dump` tries many more at random."""

import pytest

from tests.support.ledgers import REFUNDS, ledger, verdict_on, work
from tests.support.suites import messages, write
from thinkingbox import InputError

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
RAISE = "UPDATE refund SET cents = 2"
NOTES = "CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('keep this');"


def foreign(name, using):
    """A virtual table as a program with an extension of its own would have left it."""
    statement = f"CREATE VIRTUAL TABLE {name} USING {using}"
    return f"PRAGMA writable_schema = ON; INSERT INTO sqlite_schema VALUES ('table', '{name}', '{name}', 0, '{statement}');"


@pytest.mark.parametrize(
    ("schema", "damage", "finding"),
    [
        ("CREATE TABLE sqliteusers (n); INSERT INTO sqliteusers VALUES (1)", "DELETE FROM sqliteusers", "sqliteusers"),
        (NOTES, "UPDATE notes SET body = 'gone'", 'notes 1: body is "gone"'),
        (NOTES, "DELETE FROM notes_data WHERE id > 10", "does not match its rows"),
        (
            "CREATE VIRTUAL TABLE area USING rtree(id, low, high); INSERT INTO area VALUES (1, 0, 5)",
            "UPDATE area SET high = 6",
            "area 1: high is 6.0",
        ),
        (
            "CREATE VIRTUAL TABLE seen USING fts4(body, content=''); INSERT INTO seen (docid, body) VALUES (1, 'a')",
            "INSERT INTO seen (docid, body) VALUES (2, 'b')",
            'term="b"',
        ),
        (
            "CREATE VIRTUAL TABLE ids USING fts5(id, content=refund); INSERT INTO ids (ids) VALUES ('rebuild')",
            "INSERT INTO ids (ids) VALUES ('delete-all')",
            "does not match its rows",
        ),
        (
            "CREATE TABLE card (n TEXT PRIMARY KEY, _row); INSERT INTO card VALUES ('a', 'a')",
            "UPDATE card SET _row = 'b'",
            'card a: "_row" is "b"',
        ),
        (
            "CREATE VIEW low AS SELECT * FROM refund WHERE cents < 5",
            "DROP VIEW low; CREATE VIEW low AS SELECT * FROM refund WHERE cents > 5",
            'operators is "*>"',
        ),
    ],
    ids=["sqlite_prefix", "fts", "fts_index", "rtree", "contentless", "external_content", "our_column", "view"],
)
def test_damage_to_a_table_of_any_name_or_sort_is_found(schema, damage, finding):
    ledger(REFUNDS + schema, [RAISE])
    task = work()
    assert verdict_on(task, RAISE).outcome == "pass"
    assert finding in " ".join(messages(verdict_on(task, RAISE, *damage.split(";"))))


def test_a_search_table_is_graded_by_its_text_and_not_by_the_bytes_of_its_index():
    ledger(REFUNDS + NOTES, [RAISE])
    detour = ["INSERT INTO notes VALUES ('oops')", "DELETE FROM notes WHERE body = 'oops'"]
    assert verdict_on(work(), RAISE, *detour, "INSERT INTO notes (notes) VALUES ('optimize')").outcome == "pass"


def test_a_search_table_may_be_ignored():
    ledger(REFUNDS + NOTES, [RAISE], tables={"notes": "ignore"})
    assert verdict_on(work(), RAISE, "DELETE FROM notes").outcome == "pass"


def test_a_task_from_before_a_table_was_graded_can_still_be_played():
    ledger(REFUNDS + NOTES, [RAISE], tables={"notes": "ignore"})
    earlier = work()
    ledger(REFUNDS + NOTES, [RAISE])
    assert "notes" in work().start
    assert verdict_on(earlier, RAISE).outcome == "pass"


def test_a_search_table_takes_starting_rows():
    ledger(NOTES, ["DELETE FROM notes WHERE notes MATCH 'typed'"], rows={"notes": [{"body": "typed in"}]})
    assert [effect.before for effect in work().solution.effects] == [{"rowid": 2, "body": "typed in"}]


def test_the_text_of_a_search_table_is_graded_though_we_lack_its_tokenizer():
    alien = (
        "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '(body)', '(body, tokenize=own)');"
    )
    ledger(REFUNDS + NOTES + alien, [RAISE])
    [finding] = verdict_on(work(), RAISE, "DELETE FROM notes_content").findings
    assert "keep this" in str(finding.expected)


def test_a_table_whose_data_we_cannot_reach_must_be_ignored_by_name():
    ledger(REFUNDS + foreign("prices", "csv(filename=prices)"), [RAISE])
    with pytest.raises(InputError, match=r"prices needs the module csv.*`prices: ignore`"):
        work()
    ledger(REFUNDS + foreign("prices", "csv(filename=prices)"), [RAISE], tables={"prices": "ignore"})
    assert verdict_on(work(), RAISE).outcome == "pass"


def test_a_script_may_write_a_virtual_table_into_the_schema_as_a_dump_does():
    ledger("", ["INSERT INTO area VALUES (1, 0, 5)"])
    suite = write("ledger/dump.sql", "").with_name("suite.yaml")
    suite.write_text(suite.read_text().replace("start.db", "dump.sql"))
    shadows = """CREATE TABLE area_rowid (rowid INTEGER PRIMARY KEY, nodeno);
        CREATE TABLE area_node (nodeno INTEGER PRIMARY KEY, data); INSERT INTO area_node VALUES (1, zeroblob(820));
        CREATE TABLE area_parent (nodeno INTEGER PRIMARY KEY, parentnode);"""
    write("ledger/dump.sql", foreign("area", "rtree(id, low, high)") + shadows)
    assert [effect.table for effect in work().solution.effects] == ["area"]
