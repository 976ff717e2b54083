"""A server that reports a failure as ordinary text."""

import asyncio
import json

import pytest

from tests.support.ledgers import PAY, REFUNDS, ledger, step, work
from thinkingbox import InputError, load_task
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.suites.validation.external_tasks import validate_external_task

pytestmark = pytest.mark.usefixtures("no_wait_for_late_writes")
MISTYPED = "UPDATE refnud SET cents = 2"


def test_a_mistyped_call_cannot_leave_the_expected_state_empty():
    ledger(REFUNDS, [MISTYPED], states=[2])
    with pytest.raises(InputError, match=r"sql seems to fail, and the steps change nothing.*no such table: refnud"):
        work()


def test_validate_finds_a_mistyped_call_among_others_unless_it_is_meant():
    ledger(REFUNDS, [MISTYPED, PAY])
    assert "sql did not go as planned" in " ".join(asyncio.run(validate_external_task(work())).problems)
    ledger(REFUNDS, [step(MISTYPED, error=True), PAY])
    assert asyncio.run(validate_external_task(work())).problems == []


def test_a_recording_leaves_a_mistyped_call_out(cli):
    ledger(REFUNDS, [PAY])
    cli("play", "start", "work", "--suite", "ledger", "--record", "ledger/tasks/again.yaml")
    for statement in (MISTYPED, "SELECT 1", PAY):
        cli("play", "call", "sql", json.dumps({"statement": statement}))
    cli("play", "finish")
    steps = load_task("again", suite="ledger").solution.steps
    assert [each.arguments["statement"] for each in steps if each.tool] == ["SELECT 1", PAY]


@pytest.mark.parametrize(
    "text",
    [
        "Error: no such order",
        "Database error: no such column: qty",
        "sqlite3.OperationalError: locked",
        "Failed to refund the order.",
        '{"error": "not found"}',
        '{"error": {"code": 404}}',
        '{"order": 7, "success": false}',
        '{"status": "error"}',
        "[{'affected_rows': 0}]",
    ],
)
def test_what_reads_as_a_failure(text):
    assert reads_as_failure(text)


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        '{"error": null, "order": 7}',
        '{"error": "", "order": 7}',
        '[{"error": "disk full", "host": "a"}]',
        '{"jobs": [{"status": "error"}]}',
        "Ticket 7 is about an error: the screen is blank.",
        "[{'affected_rows': 10}]",
    ],
)
def test_what_does_not(text):
    assert not reads_as_failure(text)
