"""A folder suite's built tasks are cached, and never served stale."""

import json
import os
import shutil
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from examples.rest_api import service
from tests.support.library import LEND, SUITE, calendar, library  # noqa: F401
from tests.support.rest_servers import serving
from tests.support.suites import ROOT, SUPPORT, edit, write
from thinkingbox import load_task, task_ids
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.runner.execute.hidden_from_agent import AnswerFiles
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.suites.folder import build_cache, suite
from thinkingbox.suites.folder.task_files import expected_state
from thinkingbox.suites.loading import open_suite

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("calendar")]
SERVER = Path("app/server/library_server.py")


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("THINKINGBOX_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def playbacks(monkeypatch):
    """Returns a function that loads a task as a new command would, and gives it with how often its steps were played."""
    played, play_calls = [], expected_state.play_calls
    monkeypatch.setattr(expected_state, "play_calls", lambda *given: played.append(1) or play_calls(*given))

    def load(task_id="lend", folder="library"):
        played.clear()
        suite._opened.clear()
        return load_task(task_id, suite=folder), len(played)

    return load


@pytest.fixture
def own_server():
    """The library, with a copy of its server outside the suite's folder."""
    library(lend=LEND)
    write(SERVER, (SUPPORT / "library_server.py").read_bytes())
    write(SERVER.with_name("bare_mcp.py"), (SUPPORT / "bare_mcp.py").read_bytes())
    edit("library/suite.yaml", json.dumps(str(SUPPORT / "library_server.py")), f"../{SERVER}")


def due(task):
    return task.solution.effects[0].after["due"]


def test_an_unchanged_task_is_not_played_again_and_is_the_same_task(own_server, playbacks, cli):
    cold, count = playbacks()
    assert count == 2
    cli("eval", *SUITE, "--agent", "reference", "-k", 1, "-o", "library/runs/one")
    write("library/tasks/other.yaml", LEND)
    warm, count = playbacks()
    assert (warm.hash, count) == (cold.hash, 0)


def _days_from(expression):
    return lambda: edit(SERVER, "days=14", f"days=int({expression})")


def _from_a_package():
    venv.create("env", symlinks=os.name != "nt")
    packages = next(Path("env").rglob("site-packages"))
    write(packages / "terms.py", "DAYS = 14")
    python = Path("env", "Scripts/python.exe" if os.name == "nt" else "bin/python").absolute()
    edit("library/suite.yaml", f'{json.dumps(sys.executable)}, "-S"', f'{json.dumps(str(python))}, "-B"')
    _days_from("__import__('terms').DAYS")()


def _from_a_variable():
    os.environ["LOAN_DAYS"] = "14"
    edit("library/suite.yaml", "  database:", "  env: {DAYS: '${LOAN_DAYS}'}\n  database:")


def _from_a_file(path, expression):
    def set_up():
        write(path, "14")
        _days_from(f"{expression}.read_text()")()

    return set_up, lambda: write(path, "21")


CHANGES = {
    "the server's code": (lambda: None, lambda: edit(SERVER, "days=14", "days=21")),
    "a file of the suite": _from_a_file("library/data/days.txt", "next(Path().rglob('*.txt'))"),
    "a file beside the server": _from_a_file("app/server/days.txt", "next(Path(__file__).parent.glob('*.txt'))"),
    "a file that the server names": _from_a_file("app/conf/days", "Path(Path(__file__).parents[1], 'conf', 'days')"),
    "a variable": (_from_a_variable, lambda: os.environ.update(LOAN_DAYS="21")),
    "an installed package": (_from_a_package, lambda: edit(next(Path("env").rglob("terms.py")), "14", "21")),
}


@pytest.mark.parametrize("what", CHANGES)
def test_a_change_to_the_server_gives_a_new_answer(own_server, playbacks, request, what):
    days = request.getfixturevalue("calendar")
    set_up, change = CHANGES[what]
    set_up()
    assert due(playbacks()[0]) == days.day(14)
    assert playbacks()[1] == 0
    change()
    assert due(playbacks()[0]) == days.day(21)


def test_a_new_day_gives_a_new_answer(own_server, playbacks, request):
    playbacks()
    days = request.getfixturevalue("calendar")
    days.advance(1)
    assert due(playbacks()[0]) == days.day(15)


def test_a_change_to_the_task_or_its_rows_gives_a_new_answer(own_server, playbacks):
    write("library/tasks/lend.yaml", f"rows: {{loan: loans.csv}}\n{LEND}")
    write("library/tasks/loans.csv", "book\nKim\n")
    playbacks()
    write("library/tasks/loans.csv", "book\nKim\nUlysses\n")
    assert playbacks()[0].solution.effects[0].key == "3"
    edit("library/tasks/lend.yaml", "book: Emma", "book: Heidi")
    assert playbacks()[0].solution.effects[0].after["book"] == "Heidi"


@pytest.mark.skipif(not shutil.which("env"), reason="It starts the server through `env`.")
def test_a_server_that_can_change_unseen_gets_one_playback_to_confirm(own_server, playbacks, request):
    edit("library/suite.yaml", "command: [", "command: [env, ")
    write("library/days.log", "14")
    _days_from("Path('days.log').read_text()")()
    cold, count = playbacks()
    warm, confirmations = playbacks()
    assert (count, confirmations, warm.hash) == (2, 1, cold.hash)
    write("library/days.log", "21")
    assert due(playbacks()[0]) == request.getfixturevalue("calendar").day(21)


def test_a_service_at_a_url_is_confirmed_once_and_its_new_code_is_noticed(playbacks, monkeypatch):
    with serving(service.app) as url:
        os.environ.update(TEST_SERVER_URL=url, TEST_API_TOKEN="token", TEST_DATABASE_URL="sqlite:///workshop.db")
        service.app.state.engine = sa.create_engine(os.environ["TEST_DATABASE_URL"], poolclass=sa.NullPool)
        service.migrate(service.app.state.engine, "token")
        shutil.copytree(ROOT / "examples/rest_api", "workshop")
        cold, count = playbacks("cancel-a-repair", "workshop")
        warm, confirmations = playbacks("cancel-a-repair", "workshop")
        assert (count, confirmations, warm.hash) == (2, 1, cold.hash)
        monkeypatch.setattr(service, "Status", SimpleNamespace(cancelled=service.Status.done))
        changed, _ = playbacks("cancel-a-repair", "workshop")
    assert [effect.after["status"] for effect in changed.solution.effects if effect.table == "repair"] == ["done"]


@pytest.mark.slow
def test_validate_replaces_what_is_cached(own_server, playbacks, cli, request):
    write("library/days.log", "14")  # No log is an input, so the cache cannot see this change.
    _days_from("Path('days.log').read_text()")()
    playbacks()
    write("library/days.log", "21")
    cli("validate", *SUITE)
    task, count = playbacks()
    assert (due(task), count) == (request.getfixturevalue("calendar").day(21), 0)


def test_a_damaged_entry_is_built_again_and_entries_are_hidden_from_an_agent(own_server, playbacks):
    cold, _ = playbacks()
    [entry] = cache_root().glob("tasks-*/*.task")
    assert any(map(entry.is_relative_to, AnswerFiles(default_plan(), open_suite("library")).places()))
    entry.write_bytes(entry.read_bytes()[:-9])
    assert playbacks()[0].hash == cold.hash


def test_a_domains_scenarios_and_task_files_are_cached_until_its_code_changes(shop, playbacks, monkeypatch):
    built, build = [], build_cache.build_from_draw
    monkeypatch.setattr(build_cache, "build_from_draw", lambda draw: built.append(1) or build(draw))
    scenario, *_, file = task_ids(suite="shop")
    cold = [playbacks(task_id, "shop")[0].hash for task_id in (scenario, file)]
    warm = [playbacks(task_id, "shop") for task_id in (scenario, file)]
    assert ([task.hash for task, _ in warm], warm[1][1], len(built)) == (cold, 0, 1)
    assert load_task(scenario, suite="shop", fresh="secret").hash != cold[0]
    write("shop/domain.py", Path("shop/domain.py").read_text() + "\n")
    assert (playbacks(scenario, "shop")[0].hash, playbacks(file, "shop")[1], len(built)) == (cold[0], 1, 3)


def test_a_suite_that_was_edited_after_it_was_opened_leaves_nothing_in_the_cache(shop):
    *_, file = task_ids(suite="shop")
    opened = open_suite("shop")
    write("shop/domain.py", Path("shop/domain.py").read_text() + "\n")
    opened.load_task(file)
    assert not list(cache_root().glob("tasks-*/*.task"))


def test_the_folder_is_not_listed_again_for_each_task(shop, monkeypatch):
    for number in range(5):
        write(f"shop/tasks/hello-{number}.yaml", "brief: Hello.")
    listings, find = [], suite.find_task_files
    monkeypatch.setattr(suite, "find_task_files", lambda *given: listings.append(1) or find(*given))
    for number in range(5):
        load_task(f"hello-{number}", suite="shop")
    assert len(listings) == 1
