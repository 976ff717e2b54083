"""The number of trials that `--against` advises for showing that two agents are equally good."""

import pytest

from benchmarks.precision import advice_figures, agents
from thinkingbox.base.records.plan import OtherRun
from thinkingbox.reports.analysis.ties import tie_tolerance, trials_for_a_tie, trials_to_decide


def other_run(passes, trials):
    return OtherRun(run="a", label="a", trials=trials, passes={str(task): count for task, count in enumerate(passes)})


SHORT = other_run([0, 1, 2, 2] * 125, 2)


def test_the_advised_trials_are_the_fewest_that_make_a_tie_likely():
    needed = trials_for_a_tie(SHORT, 0.03)
    fewer = needed - 1
    assert tie_tolerance(SHORT, needed, other_trials=needed) <= 0.03 < tie_tolerance(SHORT, fewer, other_trials=fewer)
    assert needed < 20


def test_no_number_of_trials_is_advised_for_too_few_tasks():
    assert trials_for_a_tie(other_run([0, 1, 2, 2], 2), 0.03) is None


@pytest.mark.parametrize(("rounds", "futile", "advised"), [(20, False, 40), (15, False, 30), (15, True, 40)])
def test_an_undecided_run_is_never_advised_the_trials_that_it_already_has(rounds, futile, advised):
    full = other_run([0, 10, 20, 20] * 125, 20)
    assert trials_to_decide(full, 0.03, rounds, futile=futile) == advised


def test_equal_agents_mostly_tie_when_the_advice_is_taken():
    found = advice_figures(agents(500)["Bimodal"], 30)
    assert found.coarser_within >= 0.8 and found.within >= 0.8
    assert found.coarser < 8 and found.other_trials < 12
