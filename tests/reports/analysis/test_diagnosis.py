"""What a report makes of transcripts whose faults are known."""

import asyncio
from dataclasses import replace
from pathlib import Path

import pytest

import thinkingbox
from tests.support.attempts import Plain, call, changed, kiosk_task
from tests.support.runs import misreading, named, played, run_of, stored
from tests.support.simulation import entries, results_of
from thinkingbox import load_task, task_ids
from thinkingbox.base.records.task import FIRST_SAID
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.episode.backends.interface import open_direct
from thinkingbox.reports.analysis.finding_traces import row_diffs, trace_findings
from thinkingbox.reports.analysis.rules import implicated_rules
from thinkingbox.reports.analysis.side_by_side import align_events
from thinkingbox.runner.plan.build_plan import add_tasks
from thinkingbox.suites.installed.catalog import draw_of
from thinkingbox.suites.validation.replay import replay
from thinkingbox_tasks.manifest import DOMAINS


@pytest.fixture(scope="module")
def plain(environment):
    return Plain()


def test_the_curves_and_the_ratio_of_pass_k_to_pass_at_1(cli):
    stored(plan={"trials": 4}, plain="PPPP", gold="PPWW", late="WWWW")
    summary = cli("report", "run", "--json").json
    assert [point["pass_at"] for point in summary["curve"]] == pytest.approx([1 / 2, (1 + 5 / 6) / 3, 2 / 3, 2 / 3])
    assert [point["pass_all"] for point in summary["curve"]] == pytest.approx([1 / 2, (1 + 1 / 6) / 3, 1 / 3, 1 / 3])
    assert summary["survival"] == pytest.approx(2 / 3)
    variants = {"always": "plain", "sometimes": "gold", "never": "late"}
    assert summary["consistency"] == {name: [kiosk_task(variant).id] for name, variant in variants.items()}
    assert "61.1%" in cli("report", "run", "--by", "k").out
    assert "Did you mean 'workflow'" in cli("report", "run", "--by", "workflows", status=2).err


def test_each_failure_has_one_signature_and_only_some_look_like_successes(plain):
    refused = changed(plain.edit, status="nonsense")
    cases = [
        (plain.steps, None, False),
        (plain.swapping(plain.edit, refused, plain.edit), None, False),
        (plain.swapping(plain.edit, refused), "tool_use", False),
        (plain.swapping(plain.edit, call("close_pass")), "tool_use", False),
        ([plain.read, plain.tell], "no_write", False),
        (plain.swapping(plain.refund, changed(plain.refund, cents=1)), "wrong_state", True),
        (plain.swapping(plain.verify), "incomplete_resolution", True),
        (plain.swapping(plain.edit), "incomplete_resolution", True),
        (plain.swapping(plain.tell), "incomplete_resolution", True),
    ]
    trials = [played(plain.task, steps) for steps, *_ in cases]
    assert [(trial.signature, trial.failed_cleanly) for trial in trials] == [tuple(case[1:]) for case in cases]


def test_how_the_agent_worked(cli, plain):
    reworded = changed(plain.edit, memo="Other words.", holder="ann oneil", zones=["south", "north"])
    recovering = plain.swapping(plain.edit, call("close_pass"), reworded)
    giving_up = [*plain.steps[:4], call("pay")]
    run_of("run", (plain.task, recovering), (plain.task, giving_up), (kiosk_task("late"), []), (kiosk_task("late"), []))
    summary = cli("report", "run", "--json").json
    means = {name: (mean["when_passed"], mean["when_failed"]) for name, mean in summary["behaviour"].items()}
    assert means["calls_matched"] == (1, pytest.approx(3 / 5 / 3))
    assert means["calls_missed"] == (0, pytest.approx((2 + 3 + 3) / 3))
    assert (means["invented_tool"], means["recovered"]) == ((1, 0), (1, 0))
    parts = {
        name: [(p["name"], p["passed"], p["trials"]) for p in found] for name, found in summary["breakdowns"].items()
    }
    assert parts["workflow"] == [("kiosk/refund", 1, 4)] and parts["length"] == [("1-9", 1, 4)]
    assert {("kiosk/PAS-1", 1, 4), ("kiosk/PAS-2", 1, 2)} <= set(parts["rule"])


def test_breakdowns_by_tag_and_persona(cli, plain):
    tagged = plain.task.model_copy(update={"tags": ["correction", "fault"]})
    with RunStore.create(Path("run"), named(trials=2)) as store:
        add_tasks(store, [tagged])
        store.add_trial(played(tagged, plain.steps, 1, persona="terse"))
        store.add_trial(played(tagged, [], 2, persona="chatty"))
    found = cli("report", "run", "--json").json["breakdowns"]
    parts = [(p["name"], p["passed"], p["trials"]) for p in found["tag"] + found["persona"]]
    assert parts == [("correction", 1, 2), ("fault", 1, 2), ("chatty", 0, 1), ("terse", 1, 1)]


def test_a_write_that_leaves_out_a_value_is_not_the_references(plain):
    partial = plain.edit.model_copy(
        update={"arguments": {n: v for n, v in plain.edit.arguments.items() if n != "status"}}
    )
    trial = played(plain.task, plain.swapping(plain.edit, partial))
    [trace] = trace_findings(trial, plain.task)
    assert (trial.signals.missed, trace.finding.field, trace.wanted) == (1, "status", plain.edit)


def test_a_refusal_is_blamed_only_if_the_agent_left_it_there(plain):
    def blamed(steps):
        trial = played(plain.task, steps)
        return [
            t.event_index is not None for t in trace_findings(trial, plain.task) if t.finding.kind == "missing_effect"
        ]

    assert plain.refund.tool == plain.deposit.tool
    assert blamed(plain.swapping(plain.refund, changed(plain.refund, member_id="nobody"))) == [True]
    assert blamed(plain.swapping(plain.refund, changed(plain.deposit, member_id="nobody"))) == [False]


def test_whether_a_correction_was_followed():
    corrected = (i for i in task_ids(domains=["retail"]) if "correction" in draw_of(i).slot.variant.tags)
    task = load_task(next(corrected))
    deaf = next(flip for flip in task.solution.flips if flip.taken == [FIRST_SAID])
    slipping = [step for step in task.solution.steps if step.tool != "create_ticket"]
    followed = [
        played(task, steps).signals.followed_correction for steps in (task.solution.steps, slipping, deaf.steps, [])
    ]
    assert followed == [True, True, False, None]


def test_a_finding_leads_to_its_call_the_right_call_and_its_rule(plain):
    trial = played(plain.task, misreading(plain.task, "PAS-2"))
    trace = next(trace for trace in trace_findings(trial, plain.task) if trace.finding.field == "cents")
    assert (trial.events[trace.event_index].arguments["cents"], trace.wanted) == (126_000, plain.refund)
    assert ([rule.id for rule in trace.rules], trace.relation) == (["PAS-2"], "consistent")
    wrong, *right = row_diffs(trial, plain.task)
    assert [(c.column, c.expected, c.actual) for c in wrong.cells if c.finding is not None] == [
        ("cents", 125_000, 126_000)
    ]
    assert len(right) == 2 and not any(row.findings for row in right)


def test_of_several_calls_on_one_field_only_a_wrong_one_is_blamed():
    task = load_task("retail-001")
    steps = task.solution.steps
    first, *_, last = (step for step in steps if step.tool == "adjust_points")

    def balance(*taken):
        trial = played(task, [new for step in steps for new in (taken if step is first else [step])])
        trace = next(trace for trace in trace_findings(trial, task) if trace.finding.table == "customer")
        return trace.event_index and trial.events[trace.event_index].arguments["points"], trace.wanted

    assert first is not last and balance() == (None, first) and balance(changed(first, points=-1)) == (-1, first)


def test_aligned_trials_differ_only_where_a_call_differs_in_substance(plain):
    chatty = [call("search_policy", query="fee"), *plain.swapping(plain.edit, changed(plain.edit, memo="Other."))]
    wrong = plain.swapping(plain.deposit, changed(plain.deposit, cents=1))
    right, other, failing = (played(plain.task, steps).events for steps in (plain.steps, chatty, wrong))
    assert not any(
        line.differs for line in align_events(plain.task, right, other) + align_events(plain.task, other, None)
    )
    lines = align_events(plain.task, failing, other)
    [different] = [line for line in lines if line.differs]
    assert (failing[different.left[0]].arguments["cents"], other[different.right[0]].arguments["cents"]) == (1, 2500)
    assert [place for line in lines for place in line.right] == list(range(len(other)))


def test_the_rule_that_an_agent_misreads_on_purpose_is_named_first(cli):
    """The agent also forgets a write now and then."""
    ids = task_ids("late_parcel", "cancel_several")
    tasks, turn = {task.opening: task for task in map(load_task, ids)}, iter(range(1000))

    def agent(session):
        steps = misreading(tasks[session.opening], "TKT-2")
        forgotten = next(step for step in steps if step.writes) if next(turn) % 3 == 0 else None
        for step in (step for step in steps if step is not forgotten):
            session.say(step.say) if step.say else session.call(step.tool, step.arguments)

    summary = thinkingbox.evaluate(agent, tasks=ids, trials=2, output="run")
    assert (summary.rules[0].domain, summary.rules[0].rule) == ("retail", "TKT-2")
    assert "TKT-2" in cli("report", "run").out.partition("Policy rules most often implicated")[2].splitlines()[2]


@pytest.mark.slow
@pytest.mark.parametrize("domain", DOMAINS["core"])
def test_any_misread_rule_is_named_first_unless_another_always_gives_the_same_state(domain):
    tasks = list(map(load_task, task_ids(domains=[domain])))
    known = {entry.id: entry for entry in entries()}
    listed = [replace(known[task.id], rules=list(task.solution.deciding_rules)) for task in tasks]
    rules, alone = {flip.rules[0] for task in tasks for flip in task.solution.flips if len(flip.rules) == 1}, 0

    def trial(task, rule):
        steps = misreading(task, rule)
        verdict = {"outcome": "pass", "stop_reason": "done"}
        if steps is not task.solution.steps:
            verdict = vars(asyncio.run(replay(task, steps, open_direct)).verdict)
        return Trial(task=task.id, trial=1, **verdict)

    for rule in sorted(rules):
        ranked = implicated_rules(results_of(named(trials=1), listed, [trial(task, rule) for task in tasks]).graded, {})
        assert rule in [found.rule for found in ranked if found.failures == ranked[0].failures], (rule, ranked[:3])
        alone += ranked[0].rule == rule
    print(f"{domain}: {alone} of {len(rules)} rules are named first, and the others have as many failures as the first")
