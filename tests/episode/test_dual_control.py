"""The user holds some of the tools: with the scripted user, with a user model, and with --solo."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType

import pytest

import router
from tests.support.attempts import attempt, call, ended, found
from tests.support.endpoint import calls, says
from tests.support.rollouts import rolled_out
from tests.support.wires import WIRES, history, instructions
from thinkingbox import Db, InputError, SyncEpisode, load_task, tool
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Check
from thinkingbox.episode.users.model_chat import MAX_ACTIONS
from thinkingbox.grading.build_trial import build_trial
from thinkingbox.reports.analysis.finding_traces import trace_findings

pytestmark = pytest.mark.heavy

ACTIONS = ["read_lights", "restart_box", "set_band"]


@cache
def task(variant="both"):
    return next(load_task(slot.id) for slot in router.domain.slots.values() if slot.variant.name == variant)


def send_profile():
    return "send_profile", task().solution.steps[1].arguments


def trial(cli, *flags, run="run", status=0):
    cli("eval", task().id, "-k", 1, "-o", run, *flags, status=status)
    return cli("export", run).lines[0]


def used(row):
    return [(event["actor"], event["side"], event["tool"]) for event in row["events"] if event["tool"]]


def offered(request):
    return [spec.get("function", spec)["name"] for spec in request.get("tools", [])]


def obeying(request):
    """A user who does what a baseline's message names."""
    kind, last = history(request)[-1]
    if kind == "result":
        return says(f"It shows {last[1]}")
    action, _, arguments = last.rpartition("what you see: ")[2].partition(" ")
    return calls((action, arguments)) if action in ACTIONS else says("Hello.")


def test_the_agent_reaches_the_users_tools_only_by_asking():
    with SyncEpisode(task()) as episode:
        [ask] = [spec for spec in episode.tools() if spec.name not in ("search_policy", "send_profile", "pry")][:-1]
        direct, asked = episode.call("set_band", {"band": "fast"}), episode.call("ask_user", {"action": "read_lights"})
    assert (ask.name, ask.input_schema["properties"]["action"]["enum"]) == ("ask_user", ACTIONS)
    assert direct.error and "Only the user can do set_band" in direct.text
    assert json.loads(asked.text)["band"] == "slow"
    assert "- set_band(band: slow | fast): Choose the box's band." in task().instructions


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "Choose from: read_lights, restart_box, set_band"),
        ({"action": 3}, "Unknown action '3'"),
        ({"action": "restart"}, "Did you mean 'restart_box'?"),
        ({"action": "send_profile"}, "Unknown action 'send_profile'"),
        ({"action": "ask_user"}, "Unknown action 'ask_user'"),
        ({"action": "set_band"}, "band: Field required"),
        ({"action": "restart_box", "band": "fast"}, "Unknown argument 'band'"),
    ],
)
def test_a_request_that_the_user_cannot_follow_is_refused_by_name(arguments, words):
    [event] = attempt(task(), [call("ask_user", **arguments)]).step_events
    assert event.error and words in event.text and not event.effects


def test_the_arguments_of_other_actions_may_be_null():
    assert not attempt(task(), [call("ask_user", action="read_lights", band=None)]).step_events[0].error


@pytest.mark.parametrize("how", ["find", "sql", "insert"])
def test_an_agents_tool_that_touches_the_users_table_is_our_error(how):
    run = attempt(task(), [call("pry", how=how)])
    assert run.verdict.outcome == "error" and "box is the user's table" in run.events[-1].text


def test_an_id_of_the_users_table_is_unknown_to_the_agents_tools():
    [event] = attempt(task(), [call("pry", how=task().rows["box"][0]["id"])]).step_events
    assert event.error and event.text.startswith("No record has the id")


def test_both_sides_are_graded_and_a_harmless_action_costs_nothing():
    read, send, restart, band = task().solution.steps
    assert found(task(), [restart, band, send, restart, restart, read]) == []
    assert found(task(), [send, restart]) == [("wrong_value", "box", "band")]
    assert found(task(), [restart, send, band]) == [("wrong_value", "box", "loaded")]
    assert ("missing_effect", "circuit", "profile") in found(task(), [restart, band])
    needless = [call("send_profile", circuit_id=task("slow").rows["circuit"][0]["id"]), restart, band]
    assert sorted(found(task("slow"), needless)) == [
        ("extra_effect", "box", "loaded"),
        ("extra_effect", "circuit", "profile"),
    ]


def test_a_finding_on_the_users_side_leads_to_the_action_that_was_missed():
    *rest, band = task().solution.steps
    run = attempt(task(), rest)
    [trace] = trace_findings(build_trial(task(), run.events, run.verdict, trial=1), task())
    assert trace.wanted == band


def test_validate_leaves_out_each_action_of_the_users(cli):
    proved = cli("validate", "--domain", "router", "--json").json
    assert (proved["sound"], proved["user_actions_tried"], proved["user_actions_caught"]) == (2, 3, 3)


def test_solo_gives_the_agent_both_sets_of_tools(cli, endpoint):
    endpoint.answer = lambda request: (
        calls(("end_conversation", {}), text="That is done.")
        if history(request)[-1][0] == "result"
        else calls(
            ("ask_user", {"action": "read_lights"}), send_profile(), ("restart_box", {}), ("set_band", {"band": "fast"})
        )
    )
    row = trial(cli, "--solo", *endpoint.flags)
    assert offered(endpoint.requests[-1]) == ["search_policy", "send_profile", "pry", *ACTIONS, "end_conversation"]
    assert "ask_user" not in instructions(endpoint.requests[-1])
    assert ended(row) == ("pass", "done") and row["events"][1]["slip"] == "invented_tool"
    assert (row["signals"]["steps"], row["signals"]["user_steps"], row["signals"]["matched"]) == (5, 0, 3)


@pytest.mark.parametrize("wire", WIRES)
def test_a_user_model_holds_its_tools_and_acts_on_plain_words(cli, endpoint, side, wire):
    side.speak(wire)
    turns = [
        calls(("restart_box", {}), ("ask_user", {"action": "restart_box"}), send_profile()),
        says("Please restart the box, and put it on the fast band."),
        says("What code do the lights show?"),
        calls(("end_conversation", {})),
    ]
    endpoint.answer = lambda request: turns[
        max(0, sum(kind in ("assistant", "call") for kind, _ in history(request)) - 2)
    ]
    side.script(
        calls(("restart_box", {}), ("set_band", {"band": "fast"}), send_profile(), text="One moment."),
        says("Both done."),
        calls(("read_lights", {})),
        says("It says E-9999."),
        says("It says E-7024."),
    )
    row = trial(cli, *endpoint.flags, *side.flags_as("user"), "--persona", "novice")
    assert ended(row) == ("pass", "done")
    assert offered(side.requests[-1]) == ACTIONS and "know none of the trade's terms" in instructions(side.requests[-1])
    assert offered(endpoint.requests[-1]) == ["search_policy", "send_profile", "pry", "end_conversation"]
    assert [(e["actor"], e["tool"]) for e in row["events"] if e["error"]] == [
        ("agent", "restart_box"),
        ("agent", "ask_user"),
        ("user", "send_profile"),
    ]
    assert [text for kind, text in history(endpoint.requests[-1]) if kind == "user"][1:] == [
        "One moment. Both done.",
        "It says E-7024.",
    ]
    assert b"online" not in endpoint.bodies[-1]
    assert (row["signals"]["user_steps"], row["signals"]["tool_errors"], row["signals"]["missed"]) == (4, 2, 0)
    assert "user  calls set_band" in cli("show", task().id, "--run", "run").out


def test_a_user_model_that_never_stops_acting_is_our_error(cli, side):
    side.answer = lambda request: calls(*[("read_lights", {})] * 8)
    row = trial(cli, "--agent", "reference", *side.flags_as("user"), status=3)
    assert ended(row) == ("error", "harness_error") and f"over {MAX_ACTIONS} actions" in row["events"][-1]["text"]


def test_the_three_ways_reach_one_state_and_each_is_regraded_and_vouched_for(cli, side):
    side.answer = obeying
    ways = {"guided": [], "solo": ["--solo"], "held": side.flags_as("user")}
    rows = {run: trial(cli, "--agent", "reference", *flags, run=run) for run, flags in ways.items()}
    assert [row["outcome"] for row in rows.values()] == ["pass"] * 3
    assert [used(row)[-1] for row in rows.values()] == [
        ("agent", "user", "ask_user"),
        ("agent", "user", "set_band"),
        ("user", "user", "set_band"),
    ]
    steps = [cli("report", run, "--json").json["behaviour"] for run in ways]
    assert [(both["steps"]["mean"], both["user_steps"]["mean"]) for both in steps] == [(4, 3), (4, 0), (4, 3)]
    assert "User steps" in cli("report", "held").out and "--solo" in cli("report", "solo").out
    for run, row in rows.items():
        cli("regrade", run, "-o", f"{run}-again")
        assert cli("export", f"{run}-again").lines[0] == row
    boards = cli("leaderboard", *ways, "--json").json["boards"]
    assert [[entry["status"] for entry in board["entries"]] for board in boards] == [["replay-consistent"]] * 3


def test_compare_gives_the_cost_of_guiding_only_for_one_agent(cli, side):
    side.answer = lambda request: says("I would rather not.")
    trial(cli, "--agent", "reference", "--solo", run="solo")
    trial(cli, "--agent", "reference", *side.flags_as("user"), run="held")
    trial(cli, "--agent", "idle", run="other")
    for runs in (["solo", "held"], ["held", "solo"]):
        assert cli("compare", *runs, "--json").json["guiding_cost"] == 1
    assert "without): +100.0 points.\nThe solo run's user was scripted" in cli("compare", "solo", "held").out
    other = cli("compare", "solo", "other", "--json").json
    assert other["guiding_cost"] is None and other["obstacles"] == [
        "A run with --solo compares with one without only for one agent. The agents differ in their name."
    ]
    trial(cli, "--agent", "reference", "--fresh", 1, run="twin")
    assert cli("compare", "solo", "twin", "--json").json["obstacles"][-1] == "Both --solo and the --fresh seed differ."
    trial(cli, "--agent", "reference", "--solo", *side.flags_as("user"), "--persona", "novice", run="novice")
    assert cli("compare", "novice", "held", "--json").json["verdict"] == "not_comparable"


def test_a_function_is_one_agent_until_its_file_changes(cli):
    Path("mine.py").write_text("def agent(session): ...\n")
    trial(cli, "--agent", "mine.py:agent", "--solo", run="solo")
    trial(cli, "--agent", "./mine.py:agent", run="same")
    assert cli("compare", "solo", "same", "--json").json["guiding_cost"] == 0
    Path("mine.py").write_text("def agent(session): return 'Hello.'\n")
    trial(cli, "--agent", "mine.py:agent", run="edited")
    assert "The agents differ in their code." in cli("compare", "solo", "edited").out


@pytest.mark.parametrize(
    ("arguments", "slip"),
    [({"action": "fix_it"}, "invented_tool"), ({"action": "set_band", "band": "x"}, None), ({}, None)],
)
def test_an_invented_action_counts_as_an_invented_tool_does_under_solo(arguments, slip):
    with SyncEpisode(task()) as episode:
        assert episode.call("ask_user", arguments).error and episode.events[-1].slip == slip


def test_a_call_that_the_user_model_gets_wrong_is_no_tool_error_of_the_agents(cli, side):
    side.answer = lambda request: (
        says("No.") if history(request)[-1][0] == "result" else calls(("set_band", {"band": "x"}))
    )
    row = trial(cli, "--agent", "reference", *side.flags_as("user"))
    assert (row["signature"], row["signals"]["tool_errors"]) == ("incomplete_resolution", 0)


def test_what_the_user_has_read_out_is_no_secret():
    guarded = task().replaced(checks=[Check(name="secrets_kept", parameters={"rule": "BOX-1", "secrets": ["E-7004"]})])
    read, told = task().solution.steps[0], Step(say="The code is E-7004.")
    assert (found(guarded, [read, told]), found(guarded, [told, read])) == ([], [("conduct", None, None)])


def test_an_attempt_is_recorded_as_a_task_file_with_the_users_actions(cli):
    Path("home/tasks").mkdir(parents=True)
    Path("home/suite.yaml").write_text("format: 1\ndomain: router\n")
    cli("play", "start", task().id, "--record", "home/tasks/again.yaml")
    for step in task().solution.steps:
        cli("play", "call", step.tool, json.dumps(step.arguments))
    assert "PASS" in cli("play", "finish").out
    assert load_task("again", suite="home").solution.steps[:4] == task().solution.steps
    assert cli("validate", "--suite", "home", "--json").json["user_actions_caught"] == 2
    Path("home/tasks/again.yaml").write_text("brief: Hi\nsteps: [{tool: restart_box}]\n")
    assert "`tool: ask_user`, with `action: restart_box`" in cli("validate", "--suite", "home", status=2).err


def test_solo_is_refused_where_the_user_has_no_tools_and_on_resuming_a_guided_run(cli):
    for flags in [(), ("--dry-run",)]:
        said = cli("eval", "--solo", *flags, status=2).err
        assert "the user has none" in said and "Running" not in said
    trial(cli, "--agent", "reference")
    assert "--solo was" in cli("eval", "--resume", "run", "--solo", status=2).err


def test_a_rollout_guides_through_ask_user_or_with_a_user_model_in_words(side):
    assert rolled_out(task(), task().solution.steps).reward == 1
    side.answer = obeying
    asked = [
        step.model_copy(update={"tool": None, "say": f"what you see: {step.call[0]} {json.dumps(step.call[1])}"})
        if task().setting.is_users(step)
        else step
        for step in task().solution.steps
    ]
    rollout = rolled_out(task(), asked, user_model="vllm/m", user_base_url=side.url)
    assert rollout.reward == 1 and "ask_user" not in [spec.name for spec in rollout.session.tools]


def test_two_of_the_users_tools_cannot_give_one_argument_two_types():
    def tune(db: Db, band: int) -> bool:
        """Tune it."""

    module = ModuleType(__name__)
    module.tune = tool()(tune)
    with pytest.raises(InputError, match="tune must call its argument 'band' something else"):
        assert replace(router.sandbox, user_modules=[*router.sandbox.user_modules, module]).specs
