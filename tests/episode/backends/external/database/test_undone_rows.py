"""What someone else writes during a trial is undone with it, and can be got back."""

import json
import os
import time
from pathlib import Path

import pytest

from tests.support.bank import PAY, SUITE, running, wait_for_timers
from tests.support.suites import edit
from thinkingbox import SyncEpisode, load_task
from thinkingbox.base.errors import InputError

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
SAMPLE = Path(__file__).parents[4] / "samples" / "undone-rows-format-1.jsonl"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("THINKINGBOX_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "undone"


def saved_in(folder):
    return [json.loads(line) for file in sorted(folder.iterdir()) for line in file.read_text().splitlines()]


def test_what_others_write_during_a_trial_is_saved_even_in_an_ignored_table(bank, folder, cli):
    edit("bank/suite.yaml", "server:", "tables: {visit: ignore}\nserver:")
    before = bank.dump()
    with SyncEpisode(load_task("pay", suite="bank")) as episode:
        running(PAY)(episode)
        episode.finish()
        bank.run("UPDATE account SET name = 'Bodil' WHERE id = 2; DELETE FROM payment WHERE id = 2")
        bank.run("INSERT INTO visit VALUES ('Zoë')")
    wait_for_timers()
    assert bank.dump() == before
    saved = {(each["table"], each["change"]): each["row"] for each in saved_in(folder)}
    assert saved["account", "changed"]["name"] == "Bodil" and ("account", "deleted") not in saved
    assert str(saved["payment", "deleted"]["cents"]) == "200"
    assert saved["visit", "added"]["door"] == "Zoë"
    assert {file.stat().st_mode & 0o777 for file in folder.iterdir()} == {0o600}
    assert str(folder) in "".join(cli("restore", *SUITE).out.splitlines())


def test_the_lines_are_still_those_of_format_1(sqlite_bank, folder):
    load_task("pay", suite="bank")
    sample = json.loads(SAMPLE.read_text())
    line = next(each for each in saved_in(folder) if each["table"] == "payment")
    assert line | {"time": sample["time"], "database": sample["database"]} == sample


def test_a_change_that_cannot_be_saved_is_not_undone(sqlite_bank, folder, cli):
    task, before = load_task("pay", suite="bank"), sqlite_bank.dump()
    [file] = folder.iterdir()
    file.unlink()
    file.mkdir()
    with pytest.raises(InputError, match="still holds the trial's"), SyncEpisode(task) as episode:
        sqlite_bank.run("INSERT INTO visit VALUES ('a customer')")
        episode.finish()
    assert ("a customer",) in sqlite_bank.rows("SELECT * FROM visit")
    file.rmdir()
    cli("restore", *SUITE, "--all")
    assert sqlite_bank.dump() == before and "a customer" in file.read_text()


def test_files_are_kept_for_two_weeks(sqlite_bank, folder):
    folder.mkdir(parents=True)
    files = {days: folder / f"2020-01-01-{days}.jsonl" for days in (13, 15)}
    for days, file in files.items():
        file.touch()
        os.utime(file, (time.time(), time.time() - days * 24 * 3600))
    load_task("pay", suite="bank")
    assert files[13].exists() and not files[15].exists()
