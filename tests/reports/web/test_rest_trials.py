"""The wrong argument is marked in a trial on a REST API, whose agent sends its own requests."""

from pathlib import Path

import pytest

from examples.rest_api.agent import Workshop
from tests.suites.folder.test_rest_suites import trial_of, workshop  # noqa: F401
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.finding_traces import trace_findings
from thinkingbox.reports.analysis.wrong_arguments import with_incomplete_calls, wrong_arguments

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes", "only_loopback")]


@pytest.mark.parametrize(
    ("repair", "amount", "expected"),
    [
        (1, "20.00", {("refund_repair", "amount")}),
        (0, "15.00", {("cancel_repair", "repair_id"), ("refund_repair", "repair_id"), ("refund_repair", "amount")}),
    ],
    ids=["an amount in the body", "an id in the path"],
)
def test_the_wrong_argument_is_marked(cli, repair, amount, expected):
    def agent(session):
        client = Workshop(session.server_url)
        client.cancel_and_refund(client.repairs_of("noor@example.com")[repair]["id"], amount)
        return "You get $22.50 back."

    trial = trial_of(agent)
    with RunStore.open(Path("run")) as store:
        task = store.task(trial.task)
    found = wrong_arguments(trial, task, with_incomplete_calls(trace_findings(trial, task), trial, task))
    assert {(trial.events[index].tool, *wrong.path) for index in found for wrong in found[index]} == expected
    cli("report", "run", "--html", "report.html")
    assert '<small class="tight">row 1</small>' in Path("report.html").read_text(encoding="utf-8")
