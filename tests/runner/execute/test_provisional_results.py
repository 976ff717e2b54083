"""When an attempt in flight is recorded."""

import pytest

from thinkingbox import load_task
from thinkingbox.base.records.events import Event
from thinkingbox.runner.execute.provisional_results import AttemptWatch

READ = Event(actor="agent", kind="call", tool="search_policy", arguments={"query": "refunds"})


@pytest.mark.parametrize("steps", [300, 1_000])
def test_a_circling_attempts_records_stay_recent_and_grow_linearly(steps):
    lengths = []
    watch = AttemptWatch(load_task("retail-001"), lambda events: lengths.append(len(events)))
    for count in range(1, steps + 1):
        watch.after_call([READ] * count)
    assert lengths[-1] > 0.9 * steps
    assert sum(lengths) < 11 * steps
