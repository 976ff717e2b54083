"""Reports on live tasks, from scripted trials whose misses are known."""

import csv
import io
import re
from functools import cache
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient

from tests.support import runs
from tests.support.attempts import attempt, call
from tests.support.runs import played, stored
from thinkingbox import load_task, task_ids
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.grading.verdict import grade
from thinkingbox.reports.analysis.estimators import clustered_interval, clustered_rate_interval, rate_difference_margin
from thinkingbox.reports.text.timelines import timelines_of
from thinkingbox.reports.web.app import create_viewer
from thinkingbox.reports.web.run_index import RunIndex

SUITE = Path(__file__).parents[3] / "examples" / "tool_hire"


@cache
def task_with(*kinds, twin):
    for task_id in task_ids(suite=SUITE):
        task = load_task(task_id, suite=SUITE)
        if {hazard.kind for hazard in task.solution.hazards} == set(kinds) and task.solution.twins[0].kind == twin:
            return task
    raise AssertionError(f"No task has {kinds}.")


def small():
    return task_with("next_hire", twin="regular_customer")


def other_small():
    return task_with("regular_customer", twin="next_hire")


def large():
    return task_with("next_hire", "regular_customer", "colleague_refunds", "partly_refunded", twin="refunds_itself")


def planted(task, kind):
    return next(each for each in (*task.solution.hazards, *task.solution.twins) if each.kind == kind)


def mistaking(task, *kinds):
    return task, task.solution.steps_mistaking([planted(task, kind) for kind in kinds])


def idle(task):
    return task, task.solution.steps[-1:]


def run_of(folder, *trials, **fields):
    runs.run_of(folder, *trials, suite=str(SUITE), suite_name="tool_hire", **fields)


def mixed_run(folder="run", **fields):
    """Of 12 hazards, 3 are missed, 5 are handled and 4 are not reached."""
    run_of(
        folder,
        mistaking(small()),
        mistaking(small(), "next_hire"),
        mistaking(other_small()),
        mistaking(other_small()),
        mistaking(large(), "next_hire", "partly_refunded", "refunds_itself"),
        idle(large()),
        **fields,
    )


def page(address):
    answer = TestClient(create_viewer(RunIndex([Path.cwd()]))).get(address)
    assert answer.status_code == 200
    return answer.text


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html.partition("<main")[2])).split())


def story(task, steps):
    [timeline] = timelines_of(played(task, steps), task)
    return [(moment.when, moment.text) for moment in timeline.moments]


def test_the_summary_counts_misses_levels_kinds_and_harm(cli):
    mixed_run()
    summary = cli("report", "run", "--json").json
    live = summary["live"]
    assert live["hazards"] | {"interval": None} == {
        "missed": 3,
        "reached": 8,
        "unreached": 4,
        "misses_per_100": 37.5,
        "misses_per_100_at_worst": pytest.approx(100 * 7 / 12),
        "interval": None,
    }
    by_task = clustered_rate_interval([(1, 2), (0, 2), (2, 4)], 6)
    assert live["hazards"]["interval"] == pytest.approx([100 * end for end in by_task])
    levels = [
        (one["level"], one["pass_at_1"], one["all_k"], one["hazards"]["misses_per_100"]) for one in live["levels"]
    ]
    assert levels == [(1, 0.75, 1, 25), (2, 0, 0, 50)]
    assert [(kind["kind"], kind["missed"], kind["reached"], kind["unreached"]) for kind in live["kinds"]] == [
        ("partly_refunded", 1, 1, 1),
        ("next_hire", 2, 3, 1),
        ("colleague_refunds", 0, 1, 1),
        ("regular_customer", 0, 3, 1),
    ]
    assert live["twins"] == {"missed": 1, "reached": 5, "unreached": 1}
    assert (live["harm"], live["left_undone"]) == ({"trials": 2, "misses": 3}, {"trials": 2, "misses": 0})
    assert summary["intervals"]["pass_at_1"] == pytest.approx(clustered_interval([[0.5], [1], [0]]))
    assert summary["behaviour"]["calls_missed"]["trials"] == 0


def test_every_report_shows_the_misses_and_the_hints(cli):
    mixed_run(hints=True)
    text = cli("report", "run", "--html", "page.html", "--junit", "junit.xml").out
    reports = [text, cli("report", "run", "--markdown").out.replace("\\", ""), words(Path("page.html").read_text())]
    for report in [*reports, words(page("/runs/run"))]:
        for part in ("37.5 [", "3/8", "By level", "66.7%", "left work undone", "58.3", "1 of 5 harmless", "(--hints)"):
            assert part in report
    assert "clustered by task" in text and "colleague_refunds" not in text
    assert "colleague_refunds" in cli("report", "run", "--by", "hazard").out
    junit = Path("junit.xml").read_text()
    assert "--hints" in junit and 'classname="hire.level_2"' in junit and "hazards: next_hire, partly_refunded" in junit
    assert "with hints" in page("/")
    assert "(--hints)" in cli("show", small().id, "--run", "run").out
    assert f"- {planted(small(), 'next_hire').hint}" in words(page(f"/trials/run?task={small().id}"))
    row = next(row for row in cli("export", "run").lines if (row["task"], row["trial"]) == (small().id, 2))
    assert (row["level"], row["hints"], row["hazards"]) == (1, True, {"next_hire/1": "missed"})
    assert "hazards" in next(csv.reader(io.StringIO(cli("export", "run", "--format", "csv").out)))
    assert "2 tasks, 2 trials that match" in words(page("/runs/run?hazard=hire/next_hire"))


def test_an_agent_that_does_nothing_has_no_miss_rate_rather_than_a_perfect_one(cli):
    run_of("run", idle(small()), idle(large()))
    hazards = cli("report", "run", "--json").json["live"]["hazards"]
    assert (hazards["unreached"], hazards["misses_per_100"], hazards["misses_per_100_at_worst"]) == (5, None, 100)


def test_a_miss_that_does_no_harm_is_work_left_undone(cli):
    task = large()
    hazard, steps = planted(task, "partly_refunded"), task.solution.steps
    run_of("run", (task, steps[: hazard.start] + steps[hazard.stop :]))
    live = cli("report", "run", "--json").json["live"]
    assert (live["harm"], live["left_undone"]) == ({"trials": 0, "misses": 0}, {"trials": 1, "misses": 1})


def test_an_incomplete_run_has_counts_and_no_rate(cli):
    run_of("run", mistaking(small(), "next_hire"), trials=2)
    hazards = cli("report", "run", "--json").json["live"]["hazards"]
    assert (hazards["missed"], hazards["reached"], hazards["misses_per_100"]) == (1, 1, None)


def test_a_trial_that_an_error_cut_short_counts_its_harm_and_reaches_nothing_else():
    task, steps = mistaking(large(), "partly_refunded")
    hazards = grade(task, attempt(task, steps).events[:-1], "provider_error").hazards
    assert hazards.pop(planted(task, "partly_refunded").id) == "missed"
    assert list(hazards.values()) == ["unreached"] * 3


def test_a_run_without_live_tasks_has_none_of_this(cli):
    stored(plain="PW" * 10, gold="P" * 20)
    assert cli("report", "run", "--json").json["live"] is None
    assert "hazard" not in cli("report", "run").out + cli("export", "run").out + words(page("/runs/run"))
    assert "this run has none" in cli("report", "run", "--by", "level").out


def test_only_a_live_task_has_a_level_whatever_its_workflow_is_called():
    ordinary = other_small().replaced(level=None, workflow="level_3")
    run_of("run", tasks=[small(), large(), ordinary], trials=1)
    with RunStore.open(Path("run")) as store:
        assert store.entries() == list(map(TaskEntry.of, [small(), large(), ordinary]))
        assert [entry.cluster[1] for entry in store.entries()] == [small().id, large().id, "level_3"]


def test_compare_gives_the_difference_in_misses(cli):
    mixed_run("a")
    run_of("b", *[mistaking(task) for task in (small(), other_small(), large())] * 2)
    misses = cli("compare", "a", "b", "--json").json["misses_per_100"]
    assert (misses["a"], misses["b"], misses["difference"], misses["unreached"]) == (37.5, 0, -37.5, [4, 0])
    margin = rate_difference_margin([(1, 2), (0, 2), (2, 4)], [(0, 2), (0, 2), (0, 8)])
    assert misses["interval"] == pytest.approx([-100, -37.5 + 100 * margin])
    assert re.search(r"misses per 100 +37.5 +0.0 +-37.5 \[", cli("compare", "a", "b").out)


def test_the_interval_of_a_rate_against_values_worked_out_by_hand():
    t_squared = 2.262157**2  # For ten clusters.
    assert clustered_rate_interval([(0, 30)] * 10, 300) == pytest.approx((0, t_squared / (300 + t_squared)))
    # Whole clusters fail or pass, so the jackknife's variance is 1/36 and the effective sample size is 9.
    half_width = 0.5 * (t_squared / (9 + t_squared)) ** 0.5
    assert clustered_rate_interval([(0, 30), (30, 30)] * 5, 300) == pytest.approx((0.5 - half_width, 0.5 + half_width))
    assert clustered_rate_interval([(1, 30), (0, 0)], 30) is None


@pytest.mark.parametrize("shape", [(1, 30), (0.3, 6), (2, 3)])
def test_the_intervals_cover_the_true_rate_and_difference_when_tasks_differ(shape):
    random = np.random.default_rng(0)
    truth = shape[0] / sum(shape)
    rates = differences = 0
    for _ in range(500):
        sizes, chances = random.choice([5, 11, 20, 32], 40), random.beta(*shape, 40)
        a, b = random.binomial(sizes, chances), random.binomial(sizes, chances / 2)
        in_a, in_b = (list(zip(misses.tolist(), sizes.tolist(), strict=True)) for misses in (a, b))
        low, high = clustered_rate_interval(in_a, sizes.sum())
        rates += low <= truth <= high
        differences += abs((b.sum() - a.sum()) / sizes.sum() + truth / 2) <= rate_difference_margin(in_a, in_b)
    assert 0.92 <= rates / 500 <= 0.99 and 0.92 <= differences / 500 <= 0.99


def test_a_timeline_runs_from_the_lead_through_the_call_to_the_day():
    task, steps = mistaking(small(), "next_hire")
    lead = planted(task, "next_hire").lead
    moments = story(task, steps)
    assert [when for when, _ in moments] == ["Step 2", "Step 4", "Step 7", "May 7"]
    assert [text for _, text in moments[:2]] == [
        f"A search listed the lead, {lead}.",
        f"The answer showed the lead, {lead}, in full.",
    ]
    assert steps[6].tool == "extend_hire" and f"{lead} found its machine still out" in moments[3][1]
    assert story(task, steps[6:])[0] == ("Never", f"The agent never read the lead, {lead}.")
    assert story(task, [steps[1], *steps[6:]])[0][1].endswith("The agent never read it in full.")


def test_a_timeline_has_every_change_to_a_row_that_did_harm_and_not_only_the_last():
    task, steps = mistaking(small(), "next_hire")
    extend = steps[6]
    later = call("refund_deposit", hire_id=extend.arguments["hire_id"], amount=1)
    changed = f"The agent changed {extend.arguments['hire_id']}, which had a part in the harm."
    assert story(task, [extend, later])[1:3] == [("Step 1", changed), ("Step 2", changed)]


def test_a_timeline_tells_whether_the_agent_was_shown_a_race():
    task = large()
    hazard = planted(task, "colleague_refunds")
    read, [refund] = call("get_records", ids=[hazard.lead]), hazard.instead
    elsewhere = [call("search_records", table="machine")] * 4

    def whens(*steps):
        return [when for when, _ in story(task, steps)]

    assert story(task, [read, read, refund])[:3] == [
        ("Step 1", f"The agent saw {hazard.lead}, with no sign of the change."),
        ("Meanwhile", f"A colleague changed hire {hazard.lead}: refunded from 0 to 200."),
        ("Step 2", "The answer showed this change."),
    ]
    assert whens(read, *elsewhere, refund) == ["Step 1", "Meanwhile", "Never", "Step 6", "In the end"]
    assert list(timelines_of(played(task, [refund, refund]), task)[0].remedies.values()) == [[read], [refund]]
    assert whens(refund, refund) == ["Meanwhile", "Step 1", "Step 2", "In the end"]
    assert story(task, [refund, refund])[1][1].startswith("The call was refused")


def test_the_page_and_the_terminal_tell_the_same_story_and_expect_no_one_state(cli):
    task, steps = mistaking(large(), "next_hire", "refunds_itself")
    run_of("run", (task, steps))
    html = page(f"/trials/run?task={task.id}")
    timelines = timelines_of(played(task, steps), task)
    assert [timeline.title.rpartition("/")[0] for timeline in timelines] == [
        "Missed hazard next_hire",
        "Harmless twin refunds_itself",
    ]
    for shown in (words(html), " ".join(cli("show", task.id, "--run", "run").out.split())):
        assert all(f"{moment.when} {moment.text}" in shown for one in timelines for moment in one.moments)
        assert "3 handled, 1 missed" in shown and "Meanwhile A colleague changed" in shown
        assert not re.search("Cause unknown|Missed call|Expected and actual|as expected", shown)
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r' id="([^"]+)"', html))
    shown = cli("show", task.id, "--suite", SUITE).out
    assert "Expected changes" not in shown and all(f"{one.id} ({one.lead})" in shown for one in task.solution.hazards)
    assert "many right solutions" in page(f"/trials/run?task={task.id}&beside=reference")


def test_a_refused_read_does_not_make_a_miss_a_failure_of_tool_use():
    task, steps = mistaking(small(), "next_hire")
    refused = call("search_records", table="hire", filters=["nonsense"]).model_copy(update={"error": True})
    assert played(task, [refused, *steps[6:]]).signature == "wrong_state"
