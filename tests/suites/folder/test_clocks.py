"""Relative dates in a suite, with a server that is told the time and with one that has the real clock."""

import json
from datetime import timedelta, timezone
from pathlib import Path

import pytest

from tests.support.library import LEND, SUITE, calendar, library  # noqa: F401
from tests.support.suites import edit, write
from thinkingbox import evaluate, load_task
from thinkingbox.base.store.run_store import RunStore

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("calendar")]

RENEW = """
rows: {loan: [{book: Emma, due: 3 days ago}]}
brief: Emma was due on {3 days ago}. Renew it until {next monday}.
steps: [{tool: renew, arguments: {book: Emma, due: {next monday}}}]
"""
TOLD = "env: {NOW: {now}}"
RUN = ("eval", *SUITE, "--agent", "reference", "-k", 1, "-o", "run")


@pytest.fixture
def days(request):
    return request.getfixturevalue("calendar")


def due(task):
    return task.solution.effects[0].after["due"]


def outcomes(folder):
    with RunStore.open(Path(folder)) as store:
        return [trial.outcome for trial in store.trials()]


def test_a_server_is_told_each_tasks_own_time(cli):
    library("2030-06-05 10:00", TOLD, lend=LEND, later=f"now: in 1 month\n{LEND}", renew=RENEW)
    lend, later, renew = (load_task(name, suite="library") for name in ("lend", "later", "renew"))
    assert (due(lend), due(later), lend.today) == ("2030-06-19", "2030-07-19", None)
    assert renew.opening == "Emma was due on 2030-06-02. Renew it until 2030-06-10."
    cli(*RUN)
    assert outcomes("run") == ["pass"] * 3


@pytest.mark.parametrize(
    ("now", "parameter", "told"),
    [
        ("2030-06-05 10:00 Europe/Berlin", "now", "2030-06-06 10:00:00+02:00"),
        ("2030-06-05 10:00", "now=None", "None"),
        ("", "now=None", "None"),
    ],
)
def test_reset_is_told_the_time_only_if_it_requires_it(now, parameter, told):
    library(now, lend=f"now: tomorrow\n{LEND}" if now else LEND)
    edit("library/suite.yaml", '"{database}"]\n  database: schema.sql', '":memory:"]\n  cwd: {folder}\ncode: hooks.py')
    write(
        "library/hooks.py",
        """
        def reset(folder, rows, now):
            (folder / "now").write_text(str(now))
        def snapshot(folder):
            return {"clock": [{"id": 1, "now": (folder / "now").read_text()}]}
        """,
    )
    edit("library/hooks.py", "rows, now", f"rows, {parameter}")
    edit("library/tasks/lend.yaml", "[{tool: lend, arguments: {book: Emma}}]", "[{say: No.}]")
    assert load_task("lend", suite="library").start["clock"]["1"]["now"] == told


def test_passing_the_time_needs_a_time(cli):
    library(server=TOLD, lend=LEND)
    assert "line 2: To pass the time to the server, give `now`" in cli("tasks", *SUITE, status=2).err


def test_on_the_real_clock_dates_follow_the_day_and_the_hash_holds_within_it(days):
    library(renew=RENEW, fixed="brief: Renew.\nsteps: [{tool: renew, arguments: {book: Emma, due: 2030-01-01}}]")
    first, fixed = load_task("renew", suite="library"), load_task("fixed", suite="library")
    assert (first.now.date(), first.today, fixed.today) == (days.first_day, days.first_day, None)
    assert first.rows["loan"][0]["due"] == first.relative_dates["3 days ago"] == days.day(-3)
    assert days.day(0) not in first.instructions
    days.now = days.now.replace(hour=23, minute=59)
    assert load_task("renew", suite="library").hash == first.hash
    days.advance(1)
    assert load_task("renew", suite="library").rows["loan"][0]["due"] == days.day(-2)
    assert load_task("fixed", suite="library").hash == fixed.hash


def test_with_now_today_the_agent_is_told_the_day_and_the_servers_today_is_graded(days):
    library("today", back="rows: {loan: [{book: Emma}]}\n" + LEND.replace("lend", "give_back"))
    task = load_task("back", suite="library")
    assert task.instructions.endswith(f", that is {days.day(0)}.")
    assert task.solution.effects[0].after["returned"] == days.day(0)


@pytest.mark.parametrize("task", [RENEW, LEND], ids=["relative date", "date that the server computes"])
def test_a_trial_that_crosses_midnight_gets_no_verdict(days, task, capfd):
    library(one=task)
    [step] = [step for step in load_task("one", suite="library").solution.steps if step.tool]
    started = []

    async def agent(session):
        started.append(True)
        days.advance(len(started) - 1)
        await session.call(step.tool, step.arguments)

    evaluate(agent, suite="library", trials=3, concurrency=1, output="run")
    assert outcomes("run") == ["pass"]
    printed = capfd.readouterr().err
    assert "goes by the real clock" in printed
    assert "To go on" not in printed


@pytest.mark.parametrize("task", [RENEW, LEND], ids=["relative date", "date that the server computes"])
def test_on_a_later_day_resume_is_refused_and_regrade_keeps_the_verdicts(cli, days, task):
    library(one=task)
    cli(*RUN)
    days.advance(1)
    assert "Start a new run" in cli("eval", "--resume", "run", "-k", 2, status=2).err
    assert "the stored verdict was kept" in cli("regrade", "run", "-o", "again").err
    assert outcomes("again") == ["pass"]


@pytest.mark.parametrize("is_told", [True, False], ids=["told the time", "a date that does not move"])
def test_a_later_day_is_no_obstacle_if_the_server_still_gives_the_same(cli, days, is_told):
    if is_told:
        library("today 10:00", TOLD, lend=LEND, renew=RENEW)
        edit("library/suite.yaml", "now: today", "rows: {loan: [{book: Kim, due: tomorrow}]}\nnow: today")
    else:
        library(server=f"env: {{NOW: {days.day(30)}}}", lend=LEND)
    cli(*RUN)
    days.advance(3)
    cli("eval", "--resume", "run", "-k", 2)
    assert "warning" not in cli("regrade", "run", "-o", "again").err
    assert outcomes("again") == ["pass"] * (4 if is_told else 2)


@pytest.mark.parametrize(("hour", "day"), [(2, -1), (18, 0)], ids=["evening", "morning"])
def test_the_servers_zone_is_not_guessed_at_any_hour(cli, days, hour, day):
    days.now = days.now.replace(hour=hour).astimezone(timezone(timedelta(hours=-8)))
    library(renew=RENEW)
    assert "Name the server's time zone" in cli(*RUN, status=2).err
    library("today America/Los_Angeles")
    cli(*RUN)
    assert str(load_task("renew", suite="library").today) == days.day(day)


def test_a_recording_is_still_right_tomorrow(cli, days):
    library(renew=RENEW.partition("steps")[0].replace("due: 3 days ago", "due: 3 days ago, returned: 2020-01-01"))
    monday = load_task("renew", suite="library").relative_dates["next monday"]
    cli("play", "start", "renew", *SUITE, "--record", "library/tasks/renew.yaml")
    for date in (monday, days.day(20), "2020-01-01"):
        cli("play", "call", "renew", json.dumps({"book": "Emma", "due": date}))
    cli("play", "finish")
    days.advance(7)
    task = load_task("renew", suite="library")
    recorded = [step.arguments["due"] for step in task.solution.steps if step.tool]
    assert recorded == [task.relative_dates["next monday"], days.day(27), "2020-01-01"]


def test_a_bad_now_does_not_make_hours_an_error_too(cli):
    library("today", late="now: soon 10:00\nbrief: It came {2 hours ago}.")
    assert cli("tasks", *SUITE, status=2).err.count("error:") == 1


def test_a_domains_task_reads_dates_against_its_own_now(shop):
    write("shop/tasks/dated.yaml", "now: 2031-05-05 09:00\nbrief: It came {2 hours ago}.\nsteps: [{say: Good.}]")
    task = load_task("dated", suite="shop")
    assert (task.opening, task.today) == ("It came 2031-05-05 07:00.", None)


def test_the_suites_rules_are_read_against_each_tasks_clock(shop):
    write("shop/suite.yaml", Path("shop/suite.yaml").read_text() + "never_says: ['on {1 day ago}']\n")
    edit("shop/suite.yaml", "never_says:", "rubrics: ['Is {in 1 day} named?']\nnever_says:")
    write("shop/tasks/dated.yaml", "now: 2031-05-05\nbrief: Hello.\nsteps: [{say: Good.}]")
    task = load_task("dated", suite="shop")
    assert "on 2031-05-04" in json.dumps(task.checks[-1].parameters)
    assert [rubric.question for rubric in task.rubrics] == ["Is 2031-05-06 named?"]
    assert "{" not in load_task("shop-001", suite="shop").rubrics[-1].question


def test_one_word_in_braces_is_a_date_only_if_now_is_relative(cli, days):
    library(lend=LEND.replace("Emma.", "Emma until {tomorrow}."))
    listed = cli("tasks", *SUITE)
    assert "Emma until {tomorrow}." in listed.out and "lend.yaml, line 1: brief: {tomorrow} stays text" in listed.err
    library("today")
    assert load_task("lend", suite="library").opening == f"Lend me Emma until {days.day(1)}."


def test_yesterdays_run_pairs_with_todays(cli, days):
    library(lend=LEND, renew=RENEW)
    cli(*RUN)
    days.advance(8)
    cli(*RUN[:-1], "later")
    assert cli("compare", "run", "later", "--json").json["tasks"] == 2


@pytest.mark.slow
def test_validates_other_time_zone_builds_the_same_day(cli):
    library("today", lend=LEND)
    cli("validate", *SUITE)
