"""A run's folder: what may lie beside the store, and what we may delete there."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.attempts import Plain, kiosk_task
from tests.support.runs import VERDICTS, named, stored
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store import database
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.runner.interactive.play import store_trial
from thinkingbox.runner.plan.build_plan import add_tasks

NEW_RUN = ("eval", "kiosk-001", "--domain", "kiosk", "-k", 1, "--workers", 1, "-o", "run")


def trial(number, letter="P", **fields):
    return Trial(task=kiosk_task().id, trial=number, **VERDICTS[letter], **fields)


def names_in(folder):
    return [file.name for file in Path(folder).iterdir()]


def killed_run(folder="run"):
    """The files of a run with three trials, as they are while its writer is alive."""
    with RunStore.create(Path("live"), named("old-model", trials=3)) as store:
        add_tasks(store, [kiosk_task()])
        for number in (1, 2, 3):
            store.add_trial(trial(number))
        shutil.copytree("live", folder)


def test_a_log_whose_store_is_gone_is_refused_and_kept(cli):
    killed_run()
    Path("run/run.sqlite").rename("aside")
    assert "run.sqlite-wal is part of an earlier run" in cli(*NEW_RUN, status=2).err
    Path("aside").rename("run/run.sqlite")
    assert cli("report", "run", "--json").json["passed"] == 3


@pytest.mark.parametrize("command", [NEW_RUN, ("play", "start", "kiosk-001", "-o", "run")])
def test_a_journal_whose_store_is_gone_is_refused_and_kept(cli, command):
    Path("run").mkdir()
    Path("run/run.sqlite-journal").write_text("Pages.")
    assert "run.sqlite-journal is part of an earlier run" in cli(*command, status=2).err
    assert names_in("run") == ["run.sqlite-journal"]


def test_side_files_that_hold_no_data_do_not_stop_a_new_run(cli):
    killed_run()
    Path("run/run.sqlite").unlink()
    Path("run/run.sqlite-wal").write_bytes(b"")
    assert cli(*NEW_RUN, "--agent", "idle", "--json").json["agent"]["name"] == "idle"
    assert names_in("run") == ["run.sqlite"]


def test_a_store_that_was_put_beside_the_log_of_another_is_not_mixed_with_it(cli):
    killed_run()
    stored(folder="backup", plain="WW")
    shutil.copy("backup/run.sqlite", "run")
    for command in (("report", "run"), ("export", "run")):
        assert "part of another run" in cli(*command, status=2).err
    Path("run/run.sqlite-wal").rename("aside")
    assert cli("report", "run", "--json").json["failed"] == 2


def test_a_copy_of_a_killed_store_alone_says_that_it_may_lack_trials(cli):
    killed_run()
    Path("sent").mkdir()
    shutil.copy("run/run.sqlite", "sent")
    for _ in range(2):
        assert "its last trials may be missing" in cli("report", "sent").err
    assert cli("report", "run").err == cli("report", "live").err == ""


def test_a_store_that_was_closed_with_nothing_written_is_not_taken_for_such_a_copy(cli):
    with RunStore.create(Path("run"), named()):
        pass
    assert cli("report", "run").err == ""


def test_the_store_alone_keeps_up_with_a_run_that_is_going(cli, monkeypatch):
    monkeypatch.setattr(database, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    killed_run()
    Path("sent").mkdir()
    shutil.copy("run/run.sqlite", "sent")
    assert cli("report", "sent", "--json").json["passed"] == 3


def test_a_run_that_ends_while_it_is_being_read_is_whole_in_the_one_file(cli):
    with RunStore.create(Path("run"), named(trials=1)) as store:
        add_tasks(store, [kiosk_task()])
        reader = RunStore.open(Path("run"), thorough=False)
        store.add_trial(trial(1))
    with reader:
        Path("sent").mkdir()
        shutil.copy("run/run.sqlite", "sent")
    assert cli("report", "sent", "--json").json["passed"] == 1


def test_a_failed_start_deletes_only_what_it_made(cli):
    theirs = ["run.lock", "run.sqlite-monday", "run.sqlite-new", "run.sqlite.bak"]
    Path("run").mkdir()
    for name in theirs:
        Path("run", name).write_text("Mine.")
    assert "could not be started" in cli(*NEW_RUN, "--agent-command", "no-such-program", status=2).err
    assert {file.name: file.read_text() for file in Path("run").iterdir()} == dict.fromkeys(theirs, "Mine.")


def test_play_leaves_a_file_that_has_the_name_of_its_note(cli):
    Path("record-to").write_text("Mine.")
    assert "record-to" in cli("play", "start", "kiosk-001", "-o", ".", status=2).err
    assert Path("record-to").read_text() == "Mine."


def test_an_attempt_that_was_served_leaves_the_open_one_of_play(cli):
    task = Plain().task
    cli("play", "start", task.id)
    cli("play", "say", "One moment.")
    store_trial(Path("runs/play"), task, trial(1))
    assert "Agent: One moment." in cli("play", "status").out


def test_a_provisional_attempt_is_not_counted_and_gives_way_to_the_finished_one():
    stored(plain="")
    first, second = (PackedTrial.of(trial(number, "W")) for number in (1, 2))
    with RunStore.open(Path("run"), write=True) as store:
        for packed in (first, first, second):
            store.set_provisional(packed.task, packed.verdict["trial"], packed)
        assert (store.provisional(), list(store.trials())) == ([first, second], [])
        store.add_trial(trial(1))
        assert store.provisional() == [second]
        store.set_provisional(second.task, 2, None)
        assert store.provisional() == []


def test_a_new_store_has_format_2():
    stored(plain="P")
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
