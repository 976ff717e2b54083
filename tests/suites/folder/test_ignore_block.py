"""All the columns that need ignoring come as one block, and pasting it is enough."""

import json
import pickle
from pathlib import Path

import pytest
import yaml

from tests.support.suites import GYM, GYM_SCHEMA, edit, gym, write
from thinkingbox.suites.folder.ignore_block import WHOLE_TABLE, UnstableColumn, UnstableColumns

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]

MORE_TABLES = """
ALTER TABLE member ADD COLUMN added_at TEXT DEFAULT CURRENT_TIMESTAMP;
CREATE TABLE locker (id INTEGER PRIMARY KEY, size INTEGER, code TEXT DEFAULT (abs(random())));
CREATE TABLE complaint (id INTEGER PRIMARY KEY, topic TEXT, summary TEXT);
"""
LOCKER = """
brief: I need a locker of size 2.
steps: {tool: sql, arguments: {statement: INSERT INTO locker (size) VALUES (2)}}
"""
COMPLAINT = """
brief: Note a complaint about cold showers.
steps:
  tool: sql
  arguments:
    statement: INSERT INTO complaint (topic, summary) VALUES ('cold showers', 'The member''s shower was cold')
"""


def block_in(text):
    return text[text.index("\ntables:\n") :]


def test_one_paste_mends_every_table_reason_and_task(cli):
    gym()
    edit("gym/suite.yaml", "ignore: [made_at, note]\n    compare", "Compare")
    write("gym/schema.sql", GYM_SCHEMA.replace(" REFERENCES booking", "") + MORE_TABLES)
    write("gym/tasks/locker.yaml", LOCKER)
    write("gym/tasks/complaint.yaml", COMPLAINT)
    said = cli("validate", "--suite", "gym", status=2).err
    assert said.count("error:") == 1 and "suite.yaml, from line 7" in said
    assert "locker.yaml, line 2: locker.code gets another value each time" in said
    assert yaml.safe_load(block_in(said))["tables"] == {
        "booking": {"Compare": {"room": "text"}, "ignore": ["made_at", "note"]},
        "charge": {"references": {"booking_id": "booking"}},
        "complaint": {"ignore": ["summary"]},
        "locker": {"ignore": ["code"]},
        "member": {"ignore": ["added_at"]},
    }
    write("gym/suite.yaml", GYM.partition("\ntables:")[0] + block_in(said))
    result = cli("eval", "--suite", "gym", "--agent", "reference", "-k", 1, "--json")
    assert result.json["passed"] == 3 and "warning" not in result.err


def test_wording_alone_is_a_warning_that_a_comparison_silences(cli):
    gym()
    edit("gym/suite.yaml", "made_at, note", "made_at")
    run = ("eval", "--suite", "gym", "--agent", "reference", "-k", 1)
    assert "    ignore: [made_at, note]\n" in block_in(cli(*run).err)
    edit("gym/suite.yaml", "room: text", "room: text, note: exact")
    assert "warning" not in cli(*run).err


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", {"order": {"ignore": ["on"]}}),
        ("tables:\n", {"order": {"ignore": ["on"]}}),
        ("Tables: {log: ignore, Order: {Ignore: a}}", {"log": "ignore", "Order": {"Ignore": ["a", "on"]}}),
        ("tables: {order: {key: [], generated: false}}", {"order": {"key": [], "generated": False, "ignore": ["on"]}}),
    ],
)
def test_the_block_keeps_what_the_suite_has(before, after):
    error = UnstableColumns(
        write("suite.yaml", f"role: x\n{before}"), [UnstableColumn("order", "on", "a", "varies", 1)]
    )
    assert yaml.safe_load(block_in(str(pickle.loads(pickle.dumps(error))))) == {"tables": after}


def test_a_suite_in_json_gets_json():
    error = UnstableColumns(write(Path("suite.json"), "{}"), [UnstableColumn("order", "at", "a", "varies", 1)])
    assert json.loads("{" + str(error).partition("\n\n")[2] + "}") == {"tables": {"order": {"ignore": ["at"]}}}


def test_a_column_that_points_to_an_ignored_table_is_ignored_too():
    columns = [
        UnstableColumn("order", "event_id", "a", "holds a new row's id", "ev_3fa9", points_to="event"),
        UnstableColumn("event", WHOLE_TABLE, "a", "changed late.", None),
    ]
    block = block_in(str(UnstableColumns(write("suite.yaml", "role: x"), columns)))
    assert yaml.safe_load(block) == {"tables": {"event": "ignore", "order": {"ignore": ["event_id"]}}}
