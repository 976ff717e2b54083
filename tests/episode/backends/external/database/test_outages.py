"""A server that is busy or down in front of its database."""

from pathlib import Path

import pytest

from tests.support.bank import PAY, running
from tests.support.suites import write
from thinkingbox import SyncEpisode, evaluate, load_task

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]


@pytest.mark.parametrize(("has_written", "requests", "outcome"), [(False, 2, "pass"), (True, 1, "error")])
@pytest.mark.parametrize("status", [500, 503])
def test_a_busy_server_is_asked_again_unless_it_has_written(sqlite_bank, status, has_written, requests, outcome):
    task = load_task("pay", suite="bank")
    sqlite_bank.api.requests.clear()

    def busy_once(request):
        sqlite_bank.api.answer = sqlite_bank.answer
        if has_written:
            sqlite_bank.answer(request)
        return status, b"database is locked"

    sqlite_bank.api.answer = busy_once
    with SyncEpisode(task) as episode:
        running(PAY)(episode)
        assert (episode.finish().outcome, len(sqlite_bank.api.requests)) == (outcome, requests)
        assert (": database is locked" in episode.events[-1].text) == has_written


def test_an_outage_in_a_baseline_is_named_and_so_is_a_task_that_it_leaves_unguarded(sqlite_bank, cli):
    write("bank/tasks/again.yaml", Path("bank/tasks/pay.yaml").read_text().replace("Pay.", "Again."))
    statuses = {"Pay.": 502, "Again.": 500}

    def agent(session):
        status = statuses.pop(session.opening, None)
        sqlite_bank.api.answer = (lambda request: (status, b"away")) if status else sqlite_bank.answer
        session.call("sql", {"body": PAY})

    for run in ("a", "b"):
        evaluate(agent, suite="bank", trials=5, output=run, concurrency=1)
    report = " ".join(cli("report", "a").out.split())
    assert 'In pay, the attempt ended with: "The server failed during the call of sql. It answered HTTP 502' in report
    [gate] = cli("compare", "a", "b", "--fail-on-task-regression", "--json").json["gates"]
    assert "1 of 2 tasks passed every trial. The gate does not guard again." in gate["message"]
