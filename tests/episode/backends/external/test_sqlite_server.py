import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.command import gone
from tests.support.runs import errors
from tests.support.suites import GYM_SCHEMA, ROOT, edit, gym, messages, verdict_of, write
from thinkingbox import InputError, evaluate, load_task
from thinkingbox.episode.backends.external import connection

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
SUITE, TASK = ("--suite", "gym"), "gym/tasks/booking.yaml"


@pytest.fixture(autouse=True)
def suite():
    gym()


def booking(episode, room="blue room", cents=1500):
    made = json.loads(episode.call("book", {"card": "0042", "room": room, "note": "My own words"}).text)
    episode.call("charge", {"booking_id": made, "cents": cents})


def after_booking(statement):
    def agent(episode):
        booking(episode)
        assert not episode.call("sql", {"statement": statement}).error

    return verdict_of("booking", "gym", agent)


def test_random_ids_times_and_wording_do_not_count_and_values_do():
    assert verdict_of("booking", "gym", booking).outcome == "pass"
    assert messages(verdict_of("booking", "gym", lambda episode: booking(episode, cents=15))) == [
        "charge 1: cents is 15 and should be 1500."
    ]
    assert load_task("booking", suite="gym").start["member"]["0042"].items() >= {"card": "0042", "town": "no"}.items()


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("UPDATE member SET name = 'Al' WHERE card = '0043'", 'member 0043: name is "Al" and should have stayed "Bo"'),
        ("UPDATE member SET card = '9' WHERE card = '0043'", "member 0043 should not have been deleted"),
        ("UPDATE charge SET booking_id = 'other'", 'charge 1: booking_id is "other"'),
        ("INSERT INTO visit VALUES ('0042', x'00ff')", 'should not have been created: card="0042", door="2 bytes'),
        ("ALTER TABLE charge RENAME COLUMN number TO n", "sqlite_schema charge: sql is"),
        ("INSERT INTO booking (card) VALUES ('0043'), ('0043')", "booking None #2 should not have been created"),
        ("DROP TABLE visit", "sqlite_schema visit should not have been deleted"),
        ("ALTER TABLE member DROP COLUMN town", 'member 0042: town is null and should have stayed "no"'),
        ("ALTER TABLE charge ADD COLUMN tip DEFAULT 5", "charge 1: tip is 5"),
        ("CREATE TABLE spare AS SELECT 7 AS n", 'table="spare", n=7'),
    ],
)
def test_any_other_change_to_the_file_is_found(statement, finding):
    verdict = after_booking(statement)
    assert verdict.outcome == "fail" and finding in " ".join(messages(verdict))


def test_an_agent_may_hold_a_transaction_open():
    def agent(episode):
        episode.call("sql", {"statement": "BEGIN EXCLUSIVE"})
        booking(episode)
        episode.call("sql", {"statement": "COMMIT"})

    assert verdict_of("booking", "gym", agent).outcome == "pass"


def with_statements(*statements, **first):
    steps = [{"tool": "sql", "arguments": {"statement": statement}} for statement in statements]
    write(TASK, json.dumps({"brief": "Do it.", "steps": [steps[0] | first, *steps[1:]]}))
    return load_task("booking", suite="gym")


def test_a_name_for_a_counted_row_stands_for_its_number_and_for_nothing_else():
    statements = ["INSERT INTO charge (cents) VALUES (5)", "INSERT INTO visit VALUES ('Door 1', NEW)"]
    task = with_statements(*statements, creates="NEW")
    assert [(effect.row.get("card"), effect.row.get("door")) for effect in task.solution.effects][1] == ("Door 1", "1")
    assert evaluate("reference", suite="gym", trials=1).passed == 1


@pytest.mark.parametrize("row", ["THE-BOOKING", "THE-CHARGE"])
def test_a_new_rows_id_can_be_required_in_the_reply_whether_it_is_random_or_sequential(cli, row):
    edit(TASK, "1500}}", f"1500}}, creates: THE-CHARGE}}\nstates: {row}")

    def telling(episode):
        booking(episode)
        [found] = json.loads(episode.call("sql", {"statement": "SELECT * FROM charge"}).text)
        episode.say(f"It is {found['booking_id' if row == 'THE-BOOKING' else 'number']}.")

    assert verdict_of("booking", "gym", telling).outcome == "pass"
    assert [finding.kind for finding in verdict_of("booking", "gym", booking).findings] == ["reply"]
    assert evaluate("reference", suite="gym", trials=1).passed == 1


def test_a_task_in_which_an_id_is_used_again_is_refused():
    edit("gym/suite.yaml", "rows:", "rows:\n  charge: {cents: 1}")
    with pytest.raises(InputError, match="gets the id 1 of one that was deleted"):
        with_statements("DELETE FROM charge", "INSERT INTO charge (cents) VALUES (5)")


def test_a_foreign_key_that_sqlite_cannot_check_is_no_obstacle():
    edit("gym/schema.sql", "door TEXT", "door TEXT REFERENCES member(name)")
    assert verdict_of("booking", "gym", booking).outcome == "pass"


def test_a_variables_value_is_kept_out_of_a_fault(monkeypatch):
    monkeypatch.setenv("GYM_DSN", "fuse has")
    edit("gym/suite.yaml", "server:", "server:\n  env: {DSN: '${GYM_DSN}'}")
    evaluate(lambda session: session.call("misbehave", {"how": "exit"}), suite="gym", trials=1, output="run")
    assert errors("run") and all("The ${GYM_DSN} blown" in error and "fuse" not in error for error in errors("run"))


def test_an_ignored_table_and_a_withheld_tool(cli):
    edit("gym/suite.yaml", "tables:", "tables:\n  visit: ignore")
    assert after_booking("INSERT INTO visit VALUES (1, 2)").outcome == "pass"
    edit("gym/suite.yaml", "server:", "server:\n  tools: [book, charge]")
    printed = cli("play", "start", "booking", *SUITE).out + cli("play", "call", "sql", "statement=SELECT 1").out
    assert "cents (optional): integer | null" in printed and "Error: Unknown tool 'sql'" in printed


def test_each_trial_has_its_own_file_and_process_and_none_of_our_keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-servers")
    write(".env", "GYM_MODE=a b")
    edit("gym/suite.yaml", "server:", "server:\n  env: {MODE: '${GYM_MODE}', FILE: {database}}")
    seen = []

    def agent(session):
        seen.append(json.loads(session.call("misbehave", {"how": "look"}).text))
        booking(session)

    assert evaluate(agent, suite="gym", trials=4).passed == 4
    assert len({look["pid"] for look in seen}) == len({look["real_file"] for look in seen}) == 4
    for look in seen:
        assert (
            look["file"] == "/trial-data/trial.sqlite" and not Path(bytes.fromhex(look["real_file"]).decode()).exists()
        )
        assert gone(look["pid"]) and "OPENAI_API_KEY" not in look["variables"]
        assert (look["variables"]["MODE"], look["variables"]["FILE"]) == ("a b", look["file"])


def test_a_template_may_be_a_file_with_an_open_log_and_is_never_changed():
    edit("gym/suite.yaml", "schema.sql", "live.db")
    with closing(sqlite3.connect("gym/live.db")) as live:
        live.executescript(f"PRAGMA journal_mode = WAL; {GYM_SCHEMA} INSERT INTO visit VALUES ('0042', 'front');")
        assert len(load_task("booking", suite="gym").start["visit"]) == 1
        assert evaluate("reference", suite="gym", trials=2).passed == 2
        assert live.execute("SELECT count(*) FROM member").fetchone() == (0,)


@pytest.mark.parametrize(("how", "words"), [("exit", "The fuse has blown"), ("hang", "took over 2 seconds")])
def test_a_server_that_exits_or_hangs_is_a_harness_error_and_is_retried(monkeypatch, how, words):
    monkeypatch.setattr(connection, "CALL_TIMEOUT", 2 if how == "hang" else 60)
    troubles = [how]

    def agent(session):
        session.call("misbehave", {"how": troubles.pop()}) if troubles else booking(session)

    assert evaluate(agent, suite="gym", trials=1, output="run").passed == 1
    assert any(words in error for error in errors("run"))


def test_a_protocol_error_is_the_agents_to_read():
    def agent(episode):
        result = episode.call("book", {"card": "7", "room": "A"})
        assert result.error and "No such member." in result.text
        booking(episode)

    assert verdict_of("booking", "gym", agent).outcome == "pass"


def test_validate_accepts_it_and_finds_what_is_unfair_or_ungraded(cli):
    proved = cli("validate", *SUITE, "--json").json
    assert proved["wrong_caught"] == proved["wrong_tried"] >= 7 and proved["right_passed"] == 1
    edit(TASK, "the Blue Room", "a room")
    assert "booking.room the value 'Blue Room', which nobody said" in cli("validate", *SUITE, status=1).out
    statement = "INSERT INTO member (card, name) VALUES ('77', 'Cy')"
    write(TASK, json.dumps({"brief": "Add Cy as 77.", "steps": {"tool": "sql", "arguments": {"statement": statement}}}))
    cli("validate", *SUITE)
    edit("gym/suite.yaml", "tables:", "tables:\n  member: {generated: true}")
    assert "Changing member.card in sql should fail" in cli("validate", *SUITE, status=1).out


def test_play_keeps_the_ids_that_it_has_shown_and_records_them(cli):
    cli("play", "start", "booking", *SUITE, "--record", "gym/tasks/again.yaml")
    made = json.loads(cli("play", "call", "book", "card=0042", "room=Blue Room").out)
    cli("play", "call", "members")
    assert json.loads(cli("play", "call", "charge", json.dumps({"booking_id": made, "cents": 1500})).out) == {
        "id": made
    }
    assert cli("play", "finish").out.startswith("PASS")
    assert verdict_of("again", "gym", booking).outcome == "pass"


def test_a_run_is_resumed_and_is_regraded_under_mended_tables(cli):
    edit("gym/suite.yaml", "    compare: {room: text}\n", "")
    assert evaluate(booking, suite="gym", trials=1, output="run").failed == 1
    assert evaluate(booking, resume="run", trials=2).failed == 2
    edit("gym/suite.yaml", "note]", "note]\n    compare: {room: text}")
    regraded = cli("regrade", "run", "-o", "again", "--json")
    assert regraded.json["passed"] == 2 and "warning" not in regraded.err
    edit("gym/suite.yaml", "name: Bo", "name: Bob")
    assert "cannot be replayed" in cli("regrade", "run", "-o", "never", status=2).err
    cli("report", "run", "--html", "run.html")
    assert "blue room" in Path("run.html").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("suite.yaml", "made_at, ", "", "  booking:\n    ignore: [note, made_at]"),
        ("schema.sql", " REFERENCES booking", "", "booking.yaml, line 4: charge.booking_id holds a new row's id"),
        ("suite.yaml", "note]", "nota]", "suite.yaml, line 9: Unknown column 'nota'"),
        ("suite.yaml", "room: text", "room: loose", "suite.yaml, line 10: Unknown room 'loose'"),
        ("suite.yaml", "name: Bo", "town: Bo", "suite.yaml, line 6: This row does not fit member: NOT NULL"),
        ("suite.yaml", "name: Bo", "name: Bo, joined: 03/04/2026", "suite.yaml, line 6: joined: 03/04/2026 could be"),
        (
            "suite.yaml",
            "rows:",
            "rows:\n  charge: {booking_id: X}",
            "line 6: A row of charge points to a row of booking",
        ),
        ("suite.yaml", "{database}", "fixed.db", "line 3: command: it or its `env` must hold {database}"),
        ("suite.yaml", "{database}", "{database}${UNSET_HERE}", "line 3: The variable UNSET_HERE is not set"),
        ("suite.yaml", "command: [", "command: [no-such-program, ", "cannot start. The server failed during its start"),
        ("suite.yaml", "gym_server.py", "gone.py", "can't open file"),
        ("suite.yaml", "server:", "server:\n  tools: [boook]", "line 3: Unknown tool 'boook'"),
        ("suite.yaml", "schema.sql", "suite.yaml", "cannot be read as SQLite"),
        ("tasks/booking.yaml", "card: 0042", "card: 0099", "line 3: book answers with an error"),
        ("tasks/booking.yaml", "brief:", "now: 2027-01-01\nbrief:", "line 1: The server goes by its own clock"),
    ],
)
def test_a_mistake_names_its_place_and_cause(file, old, new, message):
    edit(f"gym/{file}", old, new)
    with pytest.raises(InputError) as raised:
        load_task("booking", suite="gym")
    assert message in str(raised.value)


def test_a_server_is_not_put_in_a_container(cli):
    assert "--isolation docker is for" in cli("eval", *SUITE, "--isolation", "docker", status=2).err


def test_the_example_grades_a_public_server_that_we_did_not_write(cli, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{ROOT / '.venv-openenv/bin'}")
    if not shutil.which("mcp-server-sqlite") and not os.environ.get("CI"):
        pytest.skip("It needs mcp-server-sqlite, which `make test-openenv` installs.")

    def generous(session):
        session.call("write_query", {"query": "INSERT INTO issue VALUES (9, '00411', 6, 'a-2', 'All', '')"})
        session.call("write_query", {"query": "UPDATE item SET in_stock = in_stock - 6 WHERE name LIKE '%red%'"})
        return "You get 4."

    suite = ROOT / "examples/sqlite_server"
    assert evaluate("reference", suite=suite, trials=1).passed == 2
    evaluate(generous, tasks="running-low", suite=suite, trials=1, output="run")
    assert [finding["message"] for finding in cli("export", "run").lines[0]["findings"]] == [
        "issue 9: quantity is 6 and should be 4.",
        "item 00411: in_stock is 0 and should be 2.",
    ]


def test_validate_takes_a_date_in_a_key_as_one_that_can_be_worked_out(cli):
    edit("gym/schema.sql", "CREATE TABLE visit", "CREATE TABLE closure (day DATE PRIMARY KEY); CREATE TABLE visit")
    step = {"tool": "sql", "arguments": {"statement": "INSERT INTO closure VALUES ('2027-04-01')"}}
    write(TASK, json.dumps({"brief": "We are shut on the first of April 2027.", "steps": step}))
    assert cli("validate", *SUITE, "--json").json["sound"] == 1
