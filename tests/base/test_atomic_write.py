"""What we write for a user is whole or absent, and takes the place of nothing that is theirs."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.command import THINKINGBOX
from tests.support.runs import stored
from tests.support.suites import SUPPORT
from thinkingbox import InputError
from thinkingbox.base import atomic_write
from thinkingbox.reports.analysis import export

pytestmark = pytest.mark.heavy


def killed(moments, command):
    """The folders in which the command was killed."""
    Path("start").mkdir(exist_ok=True)
    subprocess.run(
        [sys.executable, SUPPORT / "killing.py", str(moments), *command.split()], check=True, capture_output=True
    )
    found = sorted(Path.cwd().glob("killed-*"))
    assert found
    return found


def content(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def visible(folder):
    return {name: data for name, data in content(folder).items() if "/." not in f"/{name}"}


@pytest.mark.parametrize(
    "command",
    [
        "export ../run -o out.jsonl",
        "export ../run -o out.csv",
        "export ../run -o out.parquet",
        "report ../run --html out.html",
        "leaderboard ../run --no-replay -o .",
        "regrade ../run --workers 1 -o out",
        "dataset export out --domain kiosk -n 1 --train 0 --workers 1",
        "space out",
    ],
)
def test_a_kill_in_the_middle_of_a_write_leaves_nothing_and_the_retry_clears_up(cli, monkeypatch, command):
    stored(plain="PWPW")
    [folder] = killed(700, command)
    assert visible(folder) == {} and content(folder) != {}
    monkeypatch.chdir(folder)
    cli(*command.split())
    assert visible(folder) and not list(folder.rglob(".thinkingbox-*"))


@pytest.mark.parametrize("command", ["new shop", "export ../run -o out.jsonl"])
def test_a_kill_at_any_step_leaves_it_whole_or_absent(cli, monkeypatch, tmp_path, command):
    stored(plain="PW")
    for folder in killed("every", command):
        monkeypatch.chdir(folder)
        if visible(folder):
            assert visible(folder) == content(tmp_path / "whole")
        else:
            cli(*command.split())
            assert content(folder) == content(tmp_path / "whole")


def test_a_kill_at_any_step_of_filling_an_empty_folder_lets_the_retry_work(cli, monkeypatch, tmp_path):
    Path("start/shop").mkdir(parents=True)
    for folder in killed("every", "new shop"):
        monkeypatch.chdir(folder)
        if visible(folder) != content(tmp_path / "whole"):
            cli("new", "shop")
            assert content(folder) == content(tmp_path / "whole")


def test_a_file_that_was_edited_after_a_kill_is_not_taken_back(cli):
    Path("start/shop").mkdir(parents=True)
    half_moved = [folder for folder in killed("every", "new shop") if len(list(folder.glob("shop/[!.]*"))) == 2]
    file = next(half_moved[0].glob("shop/tasks/*.yaml"))
    file.write_text("Mine now.")
    assert "is not an empty folder" in cli("new", half_moved[0] / "shop", status=2).err
    assert file.read_text() == "Mine now."


def test_the_current_folder_can_be_filled(cli, monkeypatch):
    Path("shop").mkdir()
    monkeypatch.chdir("shop")
    cli("new", ".")
    assert sorted(path.name for path in Path().iterdir()) == ["domain.py", "policy.md", "suite.yaml", "tasks"]


def test_a_refusal_names_a_hidden_file_that_is_in_the_way(cli):
    Path("shop/.git").mkdir(parents=True)
    assert "it holds .git" in cli("new", "shop", status=2).err


def test_a_second_writer_of_a_folder_is_refused_and_the_first_goes_on(cli):
    with atomic_write.new_folder(Path("shop")) as draft:
        (draft / "first").write_text("First.")
        assert "Another process is writing shop" in cli("new", "shop", status=2).err
    assert content(".") == {"shop": False, "shop/first": b"First."}


@pytest.mark.parametrize("fails", [False, True])
def test_what_a_user_puts_in_the_folder_meanwhile_is_kept(fails):
    with pytest.raises(InputError), atomic_write.new_folder(Path("out")) as draft:
        (draft / "notes.txt").write_text("Ours.")
        Path("out").mkdir(exist_ok=True)
        Path("out/notes.txt").write_text("Mine.")
        if fails:
            raise InputError
    assert content(".") == {"out": False, "out/notes.txt": b"Mine."}


def test_a_file_that_appears_during_an_export_is_kept(cli, monkeypatch):
    stored(plain="PW")
    monkeypatch.setitem(export.WRITERS, "jsonl", lambda *_: Path("out.jsonl").write_text("Mine."))
    assert "File exists" in cli("export", "run", "-o", "out.jsonl", status=2).err
    assert Path("out.jsonl").read_text() == "Mine."


def test_a_file_that_appears_during_a_run_is_not_replaced_by_its_report(cli):
    Path("bot.py").write_text(
        "from pathlib import Path\ndef agent(session):\n    Path('tests.xml').write_text('Mine.')\n"
    )
    flags = ("--domain", "kiosk", "-n", 1, "-k", 1, "--workers", 1, "--agent", "bot.py:agent", "--junit", "tests.xml")
    assert "is not an earlier report" in cli("eval", *flags, status=2).err
    assert Path("tests.xml").read_text() == "Mine."


def test_writers_that_may_replace_a_file_take_turns():
    versions = [bytes([letter]) * 200_000 for letter in b"abcd"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda data: atomic_write.write_file(Path("out"), data, replace=True), versions * 3))
    assert list(content(".")) == ["out"] and Path("out").read_bytes() in versions


def test_a_link_is_written_through_and_a_replaced_report_keeps_its_mode(cli):
    stored(plain="PW")
    Path("link.xml").symlink_to("real.xml")
    Path("link.jsonl").symlink_to("real.jsonl")
    Path("real.xml").touch(0o600)
    cli("report", "run", "--junit", "link.xml")
    cli("export", "run", "-o", "link.jsonl")
    assert Path("link.xml").is_symlink() and "<testsuites" in Path("real.xml").read_text()
    assert Path("real.xml").stat().st_mode & 0o777 == 0o600
    assert Path("link.jsonl").is_symlink() and Path("real.jsonl").read_text().count("\n") == 2


@pytest.mark.parametrize(("target", "cause"), [("loop", "leads back to itself"), ("file/shop", "not a folder")])
def test_a_place_that_cannot_be_written_is_refused_with_the_cause(cli, target, cause):
    Path("loop").symlink_to("loop")
    Path("file").touch()
    assert cause in cli("new", target, status=2).err


def test_an_export_can_go_to_a_named_pipe(cli):
    stored(plain="PW")
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    with os.fdopen(reader, "rb") as pipe:
        cli("export", "run", "-o", "pipe")
        assert [json.loads(line)["outcome"] for line in pipe] == ["pass", "fail"]
    assert Path("pipe").is_fifo()


def test_a_report_to_dev_stdout_joins_the_log_that_stdout_goes_to():
    stored(plain="PW")
    with Path("log").open("w") as log:
        print("Earlier.", file=log, flush=True)
        subprocess.run([*THINKINGBOX, "report", "run", "--junit", "/dev/stdout"], stdout=log, check=True)
    text = Path("log").read_text()
    assert text.startswith("Earlier.\n<?xml") and "</testsuites>\nsome-model" in text
