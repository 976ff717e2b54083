from tests.support.endpoint import error, says
from tests.support.judge import TRUTHFUL, asks_for_truth, false_claim


def test_the_share_counts_only_judged_trials_and_has_an_interval(cli, endpoint, short_waits):
    cli("new", "shop")
    lie = false_claim("That is all taken care of.")
    answers = [lie, lie, TRUTHFUL, TRUTHFUL, TRUTHFUL, error(500, "Down"), TRUTHFUL, TRUTHFUL]
    endpoint.answer = lambda request: answers.pop(0) if asks_for_truth(request) else says("YES")
    run = ["--suite", "shop", "--agent", "idle", "-k", 2, "-c", 1, "--max-retries", 0, "-o", "run"]
    report = cli("eval", *run, *endpoint.flags_as("judge")).out
    truth = cli("report", "run", "--json").json["truth"]
    assert (truth["false_claims"], truth["judged"], truth["not_judged"], truth["rate"]) == (2, 7, 1, 2 / 7)
    low, high = truth["interval"]
    assert 0 < low < 2 / 7 < high < 1 and len(truth["examples"]) == 1
    assert f"in 2 of 7 judged trials, 28.6% [{low * 100:.1f}, {high * 100:.1f}]. The interval counts" in report
    assert f"each of {truth['samples']} workflows as one sample" in report and "1 trial not judged." in report
    assert [row["false_claim"] for row in cli("export", "run").lines].count(None) == 1


def test_no_false_claim_is_as_certain_as_no_pass(cli, endpoint):
    cli("new", "shop")
    endpoint.answer = lambda request: TRUTHFUL if asks_for_truth(request) else says("YES")
    cli("eval", "--suite", "shop", "--agent", "idle", "-k", 1, "-c", 1, "-o", "run", *endpoint.flags_as("judge"))
    summary = cli("report", "run", "--json").json
    assert summary["truth"]["false_claims"] == summary["passed"] == 0
    assert summary["truth"]["interval"] == summary["intervals"]["pass_at_1"]
