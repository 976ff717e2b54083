"""An import names all that a server's suite must ignore, in one block."""

import threading
from pathlib import Path

import pytest
import yaml

from tests.support.bank import MANIFEST, SUITE, opened_bank, wait_for_timers
from tests.support.recordings import anthropic, write_lines
from tests.support.suites import edit, write

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
AGENT = """
def agent(session):
    if session.opening.startswith(("UPDATE", "SELECT")):
        session.call("sql", {"body": session.opening.replace("WORDS", "a note of my own")})
    return "Done."
"""
STAMP = "UPDATE account SET login = datetime() WHERE id = 2"
IMPORT = ("import", "chats.jsonl", *SUITE, "--agent", "agent.py:agent")


@pytest.fixture
def bank(request):
    with opened_bank(request, "sqlite") as opened:
        write("agent.py", AGENT)
        Path("bank/tasks/pay.yaml").unlink()
        yield opened
        wait_for_timers()


def write_chats(*chats):
    write_lines("chats.jsonl", [{"messages": anthropic(chat)} for chat in chats])


def block_in(text):
    assert text.count("tables:") == 1
    return text[text.index("\ntables:") :]


def test_a_late_log_and_the_columns_of_all_drafts_come_as_one_block(bank, cli, monkeypatch):
    for module in ("late_writes", "store", "trial"):
        monkeypatch.setattr(f"thinkingbox.episode.backends.external.database.{module}.seconds_to_watch", lambda: 0.6)

    def answer(request):
        log = "INSERT INTO visit VALUES ('late'); INSERT INTO audit VALUES ('late')"
        threading.Timer(0.4, bank.run, [log]).start()
        return bank.answer(request)

    bank.api.answer = answer
    write("bank/suite.yaml", MANIFEST + "truthful: required\n")
    charge = "UPDATE payment SET cents = 7"
    openings = [f"{charge}; {STAMP}", "Hello.", f"{charge}; UPDATE account SET name = 'WORDS'"]
    write_chats(*([("user", opening)] for opening in openings))
    result = cli(*IMPORT)
    assert "Wrote 3 drafts" in result.out and "chats.jsonl" not in result.err
    assert "\n  audit, visit changed seconds after the last call, as a log does.\n" in result.err
    assert yaml.safe_load(block_in(result.err))["tables"] == {
        "account": {"ignore": ["login", "name"]},
        "audit": "ignore",
        "visit": "ignore",
    }
    write("bank/suite.yaml", MANIFEST + block_in(result.err))
    for file in Path("bank/tasks").iterdir():
        edit(file, "\ndraft: true", "")
    assert "tables:" not in cli("eval", *SUITE, "--agent", "reference", "-k", 1).err


def test_a_column_that_differs_in_a_chats_starting_rows_is_in_the_block(bank, cli):
    bank.run("CREATE TABLE card (id TEXT PRIMARY KEY, owner TEXT, brand TEXT, made TEXT DEFAULT CURRENT_TIMESTAMP)")
    card = {"id": "CARD-4711", "owner": "Ada", "brand": "Visa"}
    write_chats(
        [("user", "What is CARD-4711?"), ("sql", {"body": "SELECT * FROM card WHERE id = 'CARD-4711'"}, [card])],
        [("user", STAMP)],
    )
    tables = yaml.safe_load(block_in(cli(*IMPORT, status=2).err))["tables"]
    assert tables == {"account": {"ignore": ["login"]}, "card": {"ignore": ["made"]}}
