"""Servers whose file does not show a call's work when the call returns."""

import asyncio
import json
import time

import pytest

from tests.support.ledgers import PAY, REFUNDS, ledger, step, verdict_on, work
from tests.support.suites import messages
from thinkingbox import InputError, SyncEpisode, evaluate, task_ids
from thinkingbox.suites.validation.external_tasks import validate_external_task

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
SUITE = ("--suite", "ledger")
RAISE = "UPDATE refund SET cents = 2 WHERE id = 'old'"


def test_emptying_a_table_fails_though_the_server_keeps_its_file_locked():
    ledger(REFUNDS, [RAISE], "prompt")
    task = work()
    assert verdict_on(task, "PRAGMA locking_mode = EXCLUSIVE", RAISE).outcome == "pass"
    emptied = verdict_on(task, RAISE, "PRAGMA locking_mode = EXCLUSIVE", "DELETE FROM refund")
    assert "refund old should not have been deleted." in messages(emptied)


@pytest.mark.parametrize("habit", ["locks", "one_transaction", "at_exit", "replaces"])
def test_a_task_is_the_same_whenever_its_server_writes(habit):
    steps = ["SELECT 1", PAY, RAISE, "SELECT 2"]
    ledger(REFUNDS, steps)
    prompt = work()
    ledger(REFUNDS, steps, habit)
    solution = work().solution
    assert [each.writes for each in solution.steps] == [False, True, True, False, False]
    assert solution.steps == prompt.solution.steps
    assert sorted(solution.effects, key=repr) == sorted(prompt.solution.effects, key=repr)


def test_a_transaction_that_is_never_committed_changes_nothing():
    ledger(REFUNDS, [RAISE])
    spill = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3000) INSERT INTO refund SELECT i, i FROM n"
    assert verdict_on(work(), RAISE, "PRAGMA cache_size = 1", "BEGIN", spill).outcome == "pass"


@pytest.mark.parametrize(
    ("statement", "finding"),
    [("delete the file", "refund old should not have been deleted"), ("garble the file", "file is not a database")],
)
def test_a_file_that_is_destroyed_is_a_failure(statement, finding):
    ledger(REFUNDS, [RAISE])
    verdict = verdict_on(work(), RAISE, statement)
    assert verdict.outcome == "fail" and finding in " ".join(messages(verdict))


def test_a_reference_that_destroys_the_file_is_refused():
    ledger(REFUNDS, ["garble the file"])
    with pytest.raises(InputError, match="leave a file that SQLite cannot read"):
        work()


@pytest.mark.parametrize("journal_mode", ["DELETE", "WAL"])
def test_a_crash_shows_what_was_committed_and_nothing_else(journal_mode):
    ledger(REFUNDS, [RAISE], "locks", journal_mode)
    verdict = verdict_on(work(), "INSERT INTO refund VALUES ('extra', 9)", "BEGIN", "DELETE FROM refund", "crash")
    assert (verdict.outcome, messages(verdict)) == ("fail", ["refund extra should not have been created: cents=9."])


@pytest.mark.parametrize("habit", [pytest.param("locks", marks=pytest.mark.slow), "at_exit"])
def test_validate_accepts_such_a_task(habit):
    ledger(REFUNDS, [PAY, RAISE], habit)
    report = asyncio.run(validate_external_task(work()))
    assert (report.problems, report.counts["wrong_caught"], report.counts["right_passed"]) == ([], 7, 2)


def test_regrade_keeps_the_verdict_on_what_came_to_light_in_a_crash(cli):
    def agent(session):
        session.call("sql", {"statement": "DELETE FROM refund; crash"})

    ledger(REFUNDS, [RAISE])
    assert evaluate(agent, suite="ledger", trials=1, output="run").failed == 1
    regraded = cli("regrade", "run", "-o", "again", "--json")
    assert regraded.json["failed"] == 1 and "no replay can repeat" in regraded.err


def test_play_grades_and_records_a_write_that_comes_at_exit(cli):
    ledger(REFUNDS, [RAISE], "at_exit")
    cli("play", "start", "work", *SUITE, "--record", "ledger/tasks/again.yaml")
    cli("play", "call", "sql", json.dumps({"statement": RAISE}))
    assert cli("play", "finish").out.startswith("PASS")
    assert evaluate("idle", tasks="again", suite="ledger", trials=1).failed == 1


def test_play_follows_an_id_whose_row_is_not_stored_yet(cli):
    ledger(REFUNDS, [PAY], "at_exit")
    cli("play", "start", "work", *SUITE)
    shown = json.loads(cli("play", "call", "sql", json.dumps({"statement": PAY.replace("500", "5")})).out)
    cli("play", "call", "sql", json.dumps({"statement": f"UPDATE refund SET cents = 500 WHERE id = '{shown}'"}))
    assert cli("play", "finish").out.startswith("PASS")


class TestAServerThatLosesItsWorkIfStoppedAtOnce:
    @pytest.fixture(autouse=True)
    def patient(self, no_wait_for_late_writes, monkeypatch):
        monkeypatch.setattr("thinkingbox.episode.backends.external.store_backend.SECONDS_FOR_A_LATE_WRITE", 1.0)

    def test_it_is_given_time(self):
        ledger(REFUNDS, [RAISE], "timer")
        task = work()
        assert [verdict_on(task, *statements).outcome for statements in ([RAISE], [])] == ["pass", "fail"]

    def test_the_answer_has_the_end_of_work_that_a_call_only_began(self):
        ledger(REFUNDS, [f"UPDATE refund SET cents = 0; {RAISE}"], "timer")
        assert [effect.row["cents"] for effect in work().solution.effects] == [2]

    @pytest.mark.slow
    def test_a_slow_agent_does_not_make_it_seem_prompt(self):
        ledger(REFUNDS, [RAISE])
        task = work()
        ledger(REFUNDS, [RAISE], "timer")
        task_ids(suite="ledger")  # This opens it anew, like a worker that has not seen the reference write late.
        with SyncEpisode(task) as slow:
            slow.call("sql", {"statement": RAISE})
            time.sleep(0.6)
            slow.call("sql", {"statement": "SELECT 1"})
            slow.finish()
        assert verdict_on(task, RAISE).outcome == "pass"

    @pytest.mark.slow
    def test_its_new_row_can_be_named(self):
        ledger(REFUNDS, [step(PAY, creates="NEW"), "UPDATE refund SET cents = 7 WHERE id = 'NEW'"], "timer")
        assert [effect.row for effect in work().solution.effects] == [{"id": "NEW", "cents": 7}]
        assert evaluate("reference", suite="ledger", trials=1).passed == 1
