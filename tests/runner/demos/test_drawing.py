"""What every demonstration promises, and which tasks are drawn."""

from functools import cache

import pytest

from tests.support.demos import calls_in, replay, rules_found, said_in
from thinkingbox import InputError, demonstrations, load_task, task_ids
from thinkingbox.base.records.solution import Step
from thinkingbox.domain.generation.build_task import build_without_flips
from thinkingbox.runner.demos import live_demo, policy_reading, procedure_demo
from thinkingbox.runner.demos.live_harms import harms_of_missing
from thinkingbox.suites.installed.catalog import draw_of


@cache
def first_row(domain):
    [row] = demonstrations(1, domains=domain, levels=[1] if domain == "itops" else [])
    return row


def assert_searches_come_first(row):
    """Check each deciding rule against the first write at which misreading it goes another way."""
    task = load_task(row["task"])
    in_view_at_write = []
    in_view = {rule.id for rule in task.setting.policy if rule.text in task.instructions}
    writes = [step for step in task.solution.steps if step.writes]
    for tool, arguments, result in calls_in(row):
        if tool == "search_policy":
            assert rules_found(result) - in_view, f"{arguments} shows nothing new"
            in_view |= rules_found(result)
        elif len(in_view_at_write) < len(writes):
            next_write = writes[len(in_view_at_write)]
            if (tool, arguments | {"note": ""}) == (next_write.tool, next_write.arguments | {"note": ""}):
                in_view_at_write.append(set(in_view))
    assert len(in_view_at_write) == len(writes)
    in_view_at_write.append(in_view)
    for flip in task.solution.flips:
        wrong = [step.call for step in flip.steps if step.writes]
        place = next((n for n, step in enumerate(writes) if wrong[n : n + 1] != [step.call]), len(writes))
        assert flip.rules[0] in in_view_at_write[place], (row["task"], flip.rules)


@pytest.mark.parametrize("domain", ["retail", "railway", "itops"])
def test_a_row_passes_when_replayed_and_ends_after_telling_the_user(domain):
    row = first_row(domain)
    assert replay(row, build_without_flips(draw_of(row["task"]))).outcome == "pass"
    *_, report, _, ending, _ = row["messages"]
    assert report["content"] == said_in(row)[-1]
    assert ending["tool_calls"][0]["function"]["name"] == "end_conversation"


@pytest.mark.parametrize("domain", ["retail", "railway"])
def test_each_deciding_rule_is_found_before_the_write_that_it_decides(domain):
    assert_searches_come_first(first_row(domain))


def test_a_row_without_searches_does_not_meet_that_test(monkeypatch):
    async def read_nothing(*_):
        pass

    monkeypatch.setattr(policy_reading.PolicyReader, "prepare", read_nothing)
    with pytest.raises(AssertionError):
        assert_searches_come_first(next(demonstrations(1, domains="railway")))


def test_a_live_row_reads_each_lead_before_its_first_write():
    row = first_row("itops")
    solution = load_task(row["task"]).solution
    writing = {step.tool for step in solution.steps if step.writes}
    calls = calls_in(row)
    first_write = next(place for place, (tool, *_) in enumerate(calls) if tool in writing)
    leads = [hazard.lead for hazard in solution.hazards if hazard.race is None]
    assert leads
    assert all(any(lead in result for *_, result in calls[:first_write]) for lead in leads)


def test_a_tickets_note_says_what_was_done():
    [note] = [arguments["note"] for tool, arguments, _ in calls_in(first_row("retail")) if tool == "create_ticket"]
    assert "Refunded the price difference on order" in note


def test_missing_a_hazard_shows_harms_that_the_careful_solution_avoids():
    task = load_task(first_row("itops")["task"])
    assert any(harms_of_missing(task, hazard.id) for hazard in task.solution.hazards)
    assert not harms_of_missing(task, "no hazard")


def test_a_lead_that_the_routine_reads_do_not_show_is_an_error(monkeypatch):
    monkeypatch.setattr(live_demo.RoutineReader, "survey", lambda *_: None)
    with pytest.raises(InputError, match=r"itops-train-0-\d+ cannot be demonstrated. The routine reads do not show"):
        next(demonstrations(1, domains="itops", levels=1))


def test_a_row_that_uses_an_id_too_early_is_an_error(monkeypatch):
    play = procedure_demo.play_procedure

    async def peek_first(player, *rest):
        await player.take(Step(tool="get_train", arguments={"train_id": next(iter(player.task.start["train"]))}))
        await play(player, *rest)

    monkeypatch.setattr("thinkingbox.runner.demos.demonstration.play_procedure", peek_first)
    with pytest.raises(InputError, match=r"get_train uses 'TRN-\d+', which nothing has shown"):
        next(demonstrations(1, domains="railway"))


def test_the_tasks_are_those_of_the_suite_train_and_the_seed_fixes_the_rows():
    rows = list(demonstrations(3, domains="railway", seed=4))
    assert [row["task"] for row in rows] == task_ids(suite="train", domains=["railway"], limit=3, seed=4)
    assert list(demonstrations(2, domains="railway", seed=4)) == rows[:2]


def test_a_row_that_does_not_fit_gives_way_to_another():
    first = first_row("railway")
    [shorter] = demonstrations(1, domains="railway", max_tokens=first["tokens"] - 1)
    [deeper] = demonstrations(1, domains="railway", depth=(first["depth"] + 1, 99))
    assert shorter["tokens"] < first["tokens"]
    assert deeper["depth"] > first["depth"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workflows": "recall", "domains": "retail"}, "held out"),
        ({"workflows": "retail-train-0-1"}, "names a training task"),
        ({"depth": (5, 2)}, "from fewer writes to more"),
        ({"depth": "many"}, "such as 1-6"),
        ({"seed": -1}, "Invalid seed -1"),
        ({"domains": "retial"}, "retail"),
    ],
)
def test_a_bad_selection_is_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        demonstrations(1, **options)


@pytest.mark.slow
@pytest.mark.parametrize(("suite", "count"), [("core", 400), ("dual", 120), ("live", 60)])
def test_many_draws_of_every_domain(suite, count):
    for row in demonstrations(count, suite=suite, seed=1):
        assert replay(row, build_without_flips(draw_of(row["task"]))).outcome == "pass"
        assert not any("“" in message for message in said_in(row)), "A write has no wording."
        if suite != "live":
            assert_searches_come_first(row)
