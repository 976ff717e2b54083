"""How a suite's command is found, and a server over the files in a folder."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.support.shops import COMMAND, shop
from tests.support.suites import messages, write
from thinkingbox import InputError, SyncEpisode, evaluate
from thinkingbox.suites.folder.server_manifest import split_command

pytestmark = pytest.mark.usefixtures("no_wait_for_late_writes")
HOOKS = """
def reset(folder, rows):
    for row in rows.get("file", []):
        (folder / row["name"]).write_text(row["text"])

def snapshot(folder):
    files = [{"name": file.name, "text": file.read_text(), "path": str(file)} for file in folder.iterdir()]
    if any(row["text"] == "locked" for row in files):
        raise OSError("It is locked.")
    return {"file": files}
"""
WRITING = "call = lambda _, given: text([given['path'], Path(given['path']).write_text(given['text'])])"
WRITE = {"path": "/trial-data/notes.txt", "text": "new"}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r".venv\Scripts\python.exe src\server.py", [r".venv\Scripts\python.exe", r"src\server.py"]),
        (
            r'"C:\Program Files\python.exe" --in C:\data\ -v',
            [r"C:\Program Files\python.exe", "--in", "C:\\data\\", "-v"],
        ),
        (r'"\\host\my share\serve.exe" #1', [r"\\host\my share\serve.exe", "#1"]),
        (r"""my\ env/python -c "print(\"a\n\")" '\d' """, ["my env/python", "-c", r'print("a\n")', r"\d"]),
    ],
)
def test_a_command_keeps_the_backslashes_of_a_windows_path(command, words):
    assert split_command(command) == words


@pytest.mark.parametrize(
    "program", [r"my env\Scripts\python.exe", "my env/Scripts/python.exe", r"'my env\Scripts\python.exe'"]
)
def test_a_program_is_found_from_the_suites_folder(program):
    Path("shop/my env/Scripts").mkdir(parents=True)
    Path("shop/my env/Scripts/python.exe").symlink_to(Path(sys.executable).resolve())
    shutil.copy(COMMAND[-1], "shop/server.py")
    assert shop(server={"command": f"{program} -S server.py {{database}}"}).solution.effects


def files(write_this=WRITE, **server):
    write("shop/hooks.py", HOOKS)
    return shop(
        WRITING,
        server={"command": [*COMMAND, ":memory:", "{folder}"], "database": None, **server},
        suite={"code": "hooks.py", "tables": {"file": {"key": "name"}}},
        rows={"file": [{"name": "notes.txt", "text": "old"}]},
        steps=[{"tool": "sql", "arguments": write_this}],
    )


def test_each_trial_has_a_folder_of_its_own_under_one_name():
    assert files().hash == files().hash
    seen = []

    def agent(session):
        seen.append(session.call("sql", WRITE).text)

    assert evaluate(agent, suite="shop", trials=3).passed == 3 and set(seen) == {'["/trial-data/notes.txt", 3]'}


def test_files_that_cannot_be_read_for_a_while_are_graded_at_the_end():
    task = files()
    with SyncEpisode(task) as episode:
        episode.call("sql", WRITE | {"text": "locked"})
        episode.call("sql", WRITE | {"text": "wrong"})
        assert messages(episode.finish()) == ['file notes.txt: text is "wrong" and should be "new".']
    with SyncEpisode(task) as episode:
        episode.call("sql", WRITE | {"text": "locked"})
        verdict = episode.finish()
    assert verdict.outcome == "fail" and "The hook snapshot failed" in " ".join(messages(verdict))


def test_a_reference_that_leaves_unreadable_files_is_refused():
    with pytest.raises(InputError, match=r"leave files that cannot be read.*It is locked"):
        files(WRITE | {"text": "locked"})


def test_a_server_can_start_in_the_trials_folder():
    write("shop/hooks.py", HOOKS)
    boot = f"import os, sys; here = os.getcwd(); os.chdir({str(Path('shop').resolve())!r}); exec(open({COMMAND[-1]!r}).read())"
    twist = f"os.chdir(here); {WRITING}"
    task = shop(
        twist,
        server={"command": [sys.executable, "-c", boot, ":memory:"], "database": None, "cwd": "{folder}"},
        suite={"code": "hooks.py", "tables": {"file": {"key": "name"}}},
        steps=[{"tool": "sql", "arguments": WRITE | {"path": "here.txt"}}],
    )
    assert [effect.row["path"] for effect in task.solution.effects] == ["/trial-data/here.txt"]


def test_a_server_that_would_share_its_files_between_trials_is_refused():
    with pytest.raises(InputError, match=r"must hold \{folder}"):
        files(command=[*COMMAND, ":memory:"])
