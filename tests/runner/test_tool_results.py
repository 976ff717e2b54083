"""Which differences in a replay's tool results count."""

from datetime import UTC, datetime, timedelta

import pytest

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.trial import Trial
from thinkingbox.runner.replay.tool_results import results_differ


def trial_with(text):
    events = [Event(actor="agent", kind="call", tool="get", text=text)]
    return Trial(task="t", trial=1, outcome="pass", stop_reason="done", events=events)


@pytest.mark.parametrize("write", [datetime.isoformat, datetime.timestamp, lambda at: int(at.timestamp() * 1000)])
def test_only_a_real_clocks_own_stamps_may_differ(write):
    now = datetime.now(UTC)
    began = now - timedelta(days=3)
    old, new, due = (trial_with(f'{{"at": "{write(at)}"}}') for at in (began, now, now + timedelta(days=2)))
    assert not results_differ(old, new, began)
    assert results_differ(old, new, None) and results_differ(old, due, began)
