"""A rule reads a day, a time and a new row's id as the tools do."""

import pytest

from tests.support.attempts import call
from tests.support.billing import billing, graded
from thinkingbox import InputError

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]


def looking_at(times):
    rule = f"calls: {{tool: is_free, arguments: {{at: {times}}}}}"
    steps = "steps: {tool: is_free, arguments: {at: 2027-03-12 10:00}}"
    return billing(f"{rule}\n{steps}", now="2027-03-10 09:00 America/New_York")


@pytest.mark.parametrize(
    ("times", "right", "wrong"),
    [
        ("{min: tomorrow, max: today + 2 days}", ["11T00:00", "12T23:59:59", "13T04:00Z"], ["11T04:00Z", "13T00:00"]),
        ("2027-03-12", ["12T00:00", "12T15:30"], ["11T23:59", "13T00:00"]),
        ("2027-03-12 10:00", ["12T10:00", "12T15:00Z"], ["12T10:00Z", "12T11:00"]),
        ("{min: 2027-03-12 09:00, max: 2027-03-12}", ["12T09:00", "12T20:00"], ["12T08:59"]),
        ("{max: 2027-03-13 00:00}", ["13T00:00"], ["13T00:01"]),
    ],
)
def test_a_day_is_the_whole_day_and_a_time_is_in_the_tasks_zone(times, right, wrong):
    task = looking_at(times)
    passed = [at for at in right + wrong if graded(task, call("is_free", at=f"2027-03-{at}")).outcome == "pass"]
    assert passed == right


def test_a_range_that_starts_after_its_last_day_is_refused():
    with pytest.raises(InputError, match="min is more than max"):
        looking_at("{min: 2027-03-13 00:00, max: 2027-03-12}")


def test_a_counted_id_follows_its_row_and_another_number_stays():
    task = billing(
        """
        steps:
          - {tool: log, arguments: {amount: 3, form: first %s}}
          - {tool: log, arguments: {amount: 3, form: second %s}}
          - {tool: read_log, arguments: {log_id: 1, lines: 1}}
        calls: {tool: read_log, arguments: {log_id: 1, lines: 1}}
        """,
        "server",
    )
    swapped = [call("log", amount=3, form=form) for form in ("second %s", "first %s")]
    assert graded(task, *swapped, call("read_log", log_id=2, lines=1)).outcome == "pass"
    assert graded(task, *swapped, call("read_log", log_id=1, lines=1)).outcome == "fail"
