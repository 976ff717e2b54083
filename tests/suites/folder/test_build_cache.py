"""A server's built tasks are cached, and never served stale."""

import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from examples.rest_api import service
from tests.support.library import LEND, SUITE, calendar, library  # noqa: F401
from tests.support.rest_servers import serving
from tests.support.suites import ROOT, SUPPORT, edit, write
from thinkingbox import load_task
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.runner.execute.hidden_from_agent import AnswerFiles
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.suites.folder import suite
from thinkingbox.suites.folder.task_files.playback import expected_state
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


def test_an_unchanged_task_is_played_only_once_and_is_the_same_task(own_server, playbacks, cli):
    cold, count = playbacks()
    assert count == 2
    cli("eval", *SUITE, "--agent", "reference", "-k", 1, "-o", "library/runs/one")
    write("library/tasks/other.yaml", LEND)
    warm, count = playbacks()
    assert (warm.hash, count) == (cold.hash, 1)


def test_a_change_that_nothing_in_the_suite_points_to_gives_a_new_answer(own_server, playbacks, request):
    days = request.getfixturevalue("calendar")
    write("elsewhere/terms", "14")
    edit(SERVER, "days=14", "days=int(next(Path('..').glob('else*/t*')).read_text())")
    assert due(playbacks()[0]) == days.day(14)
    assert playbacks()[1] == 1
    write("elsewhere/terms", "21")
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


def test_a_rebuild_repeats_every_playback(own_server, playbacks, monkeypatch):
    playbacks()
    monkeypatch.setattr(expected_state, "_confirms", lambda *_: pytest.fail("The cache was read."))
    open_suite("library").check_files(["lend"], workers=1, rebuild=True)


def test_a_damaged_entry_is_built_again_and_entries_are_hidden_from_an_agent(own_server, playbacks):
    cold, _ = playbacks()
    [entry] = cache_root().glob("tasks-*/*.task")
    assert any(map(entry.is_relative_to, AnswerFiles(default_plan(), open_suite("library")).places()))
    entry.write_bytes(entry.read_bytes()[:-9])
    assert playbacks()[0].hash == cold.hash


def test_a_domains_tools_may_read_any_file_too(shop, playbacks):
    write("elsewhere/fee", "0")
    fee = "int(next(Path().glob('else*/f*')).read_text())"
    edit("shop/domain.py", "amount_cents=amount_cents, note", f"amount_cents=amount_cents - {fee}, note")

    def refunded():
        effects = playbacks("wrong-order-number", "shop")[0].solution.effects
        return [effect.after["amount_cents"] for effect in effects if effect.table == "refund"]

    assert refunded() == [12900]
    write("elsewhere/fee", "100")
    assert refunded() == [12800]


def test_the_folder_is_not_listed_again_for_each_task(shop, monkeypatch):
    for number in range(5):
        write(f"shop/tasks/hello-{number}.yaml", "brief: Hello.")
    listings, find = [], suite.find_task_files
    monkeypatch.setattr(suite, "find_task_files", lambda *given: listings.append(1) or find(*given))
    for number in range(5):
        load_task(f"hello-{number}", suite="shop")
    assert len(listings) == 1
