from pathlib import Path

import pytest

from tests.support.runs import stored
from thinkingbox.reports.analysis.curve_bands import curve_bands
from thinkingbox.reports.analysis.results import read_results
from thinkingbox.reports.analysis.summary import summarise


def test_the_bands_hold_the_curves_and_end_in_the_headline_intervals():
    stored(plan={"trials": 4}, plain="PPPP", gold="PWWW", two_requests="PPWP", timeout_after="WWWW")
    results = read_results(Path("run"))
    summary, bands = summarise(results), curve_bands(results)
    assert bands.pass_at[0] == bands.pass_all[0] == pytest.approx(summary.intervals["pass_at_1"])
    assert bands.pass_at[-1] == pytest.approx(summary.intervals["pass_at_k"])
    assert [end * summary.tasks for end in bands.pass_all[-1]] == pytest.approx(summary.intervals["all_k"])
    for point, at, every in zip(summary.curve, bands.pass_at, bands.pass_all, strict=True):
        assert at[0] < point.pass_at < at[1] and every[0] < point.pass_all < every[1]


def test_one_workflow_has_no_bands():
    stored(plan={"trials": 2}, plain="PW", gold="PP")
    assert curve_bands(read_results(Path("run"))) is None
