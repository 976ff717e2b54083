import io
import json
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import pytest
from typer.main import get_command

from tests.support.attempts import Plain, attempt, kiosk_task
from tests.support.command import THINKINGBOX
from tests.support.suites import edit
from thinkingbox import Episode
from thinkingbox.cli.main import app
from thinkingbox.cli.play_arguments import FLAGS, HELP_FLAGS, OPTIONS_WITH_VALUE

pytestmark = pytest.mark.heavy


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def words_of(step):
    return ("say", step.say) if step.say else ("call", step.tool, json.dumps(step.arguments))


def test_one_command_at_a_time_gives_the_same_events_and_verdict_as_mcp(cli):
    task = kiosk_task("timeout_after")
    printed = cli("play", "start", task.id, "--player", "someone").out
    assert task.instructions in printed and task.opening in printed and "edit_pass: Change a pass." in printed
    printed += "".join(cli("play", *words_of(step)).out for step in task.solution.steps)
    printed += cli("play", "status").out
    assert not [hidden for hidden in (task.variant, task.workflow, "PASS\n", "PAS-3", "FAIL") if hidden in printed]
    assert cli("play", "finish").out.startswith("PASS\n")
    [row] = cli("export", "runs/play").lines
    assert (row["agent"], row["outcome"]) == ("someone", "pass")
    assert row["events"] == [event.model_dump(mode="json") for event in attempt(task, task.solution.steps).events]


def test_at_a_prompt_a_typo_costs_nothing(cli, monkeypatch):
    plain = Plain()
    lines = [" ".join(words_of(step)) for step in plain.steps]
    typed = [
        "",
        "cal x",
        "say",
        "call pay 'open",
        f"call get_pass pass_id={plain.pass_id}",
        *lines,
        "call end_conversation",
    ]
    monkeypatch.setattr("sys.stdin", Keyboard("\n".join(typed)))
    result = cli("play", plain.task.id)
    assert "\nPASS\n" in result.out and "Did you mean 'call'?" in result.err


def test_several_actions_can_be_piped_in_and_a_bad_one_stops_the_rest(cli, monkeypatch):
    plain = Plain()
    lines = [" ".join(words_of(step)) for step in plain.steps]
    cli("play", "start", plain.task.id)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*lines[:4], "cal x", *lines[4:]])))
    assert cli("play", "-", status=2).out.count("> ") == 5
    monkeypatch.setattr("sys.stdin", io.StringIO("\r\n".join([*lines[4:], "", "finish"])))
    assert "\nPASS\n" in cli("play", "-").out


def test_piped_actions_cannot_hang_up_on_a_request_that_the_player_has_not_read(cli, monkeypatch):
    task = kiosk_task("two_requests")
    cli("play", "start", task.id)
    cli("play", "say", "Your code?")
    monkeypatch.setattr("sys.stdin", io.StringIO("say All done.\ncall end_conversation {}"))
    result = cli("play", "-", status=2)
    assert task.brief.later[0].text in result.out and "was not ended" in result.err
    assert cli("export", "runs/play").lines == []


def test_the_end_of_input_leaves_the_attempt_open(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("say Hello"))
    assert "stays open" in cli("play", "kiosk-001").err
    assert "kiosk-001 is open" in cli("play", "start", "kiosk-002", status=2).err
    assert "Agent: Hello" in cli("play", "start", "kiosk-001").out


def test_the_report_counts_only_first_attempts(cli):
    plain = Plain()
    for task_id, steps in [(plain.task.id, []), (plain.task.id, plain.steps), (kiosk_task("late").id, [])]:
        for words in [("start", task_id), *map(words_of, steps), ("finish",)]:
            cli("play", *words)
    assert cli("report", "runs/play", "--json").json.items() >= {"passed": 0, "failed": 2, "complete": True}.items()
    assert len(cli("export", "runs/play").lines) == 3


def test_commands_run_side_by_side_lose_no_action(cli):
    cli("play", "start", "kiosk-001")
    commands = [[*THINKINGBOX, "play", "call", "search_policy", f"query=fee {number}"] for number in range(4)]
    assert [process.wait() for process in [subprocess.Popen(command) for command in commands]] == [0] * 4
    cli("play", "finish")
    assert sum(event["tool"] == "search_policy" for event in cli("export", "runs/play").lines[0]["events"]) == 4


def test_starting_again_keeps_the_steps_of_an_open_attempt_whose_task_was_edited(cli):
    cli("new", "shop")
    start = ("play", "start", "wrong-order-number", "--suite", "shop")
    cli(*start)
    cli("play", "say", "One moment.")
    edit("shop/tasks/wrong-order-number.yaml", "still sealed", "unopened")
    again = cli(*start)
    assert "Agent: One moment." in again.out and "has changed" in again.err


def test_a_folder_from_elsewhere_runs_no_suite_until_it_is_named_again(cli):
    cli("new", "shop")
    start = ("play", "start", "wrong-order-number", "--suite", "shop")
    cli(*start, "-o", "theirs")
    shutil.copytree("theirs", "sent")
    assert "add: --suite" in cli("play", "status", "-o", "sent", status=2).err
    assert "add: --suite" in cli("regrade", "sent", status=2).err
    cli("regrade", "sent", "--suite", "shop")
    cli("play", "status", "-o", "sent", "--suite", "theirs", status=2)
    cli("play", "status", "-o", "sent", "--suite", "shop")
    cli("play", "status", "-o", "sent")


def test_a_folder_from_elsewhere_records_to_no_file_until_it_is_named_again(cli):
    cli("play", "start", "kiosk-001", "-o", "theirs", "--record", "planted.yaml")
    cli("play", "say", "Hello.", "-o", "theirs")
    shutil.copytree("theirs", "sent")
    assert "add: --record" in cli("play", "finish", "-o", "sent", status=2).err
    cli("play", "finish", "-o", "sent", "--record", "mine.yaml")
    assert [file.name for file in Path().glob("*.yaml")] == ["mine.yaml"]


@pytest.mark.parametrize("text", ["- your refund is on its way", "-or not", "--no-verdict yet", "--run it again", "-5"])
def test_text_that_looks_like_an_option_is_said(cli, text):
    cli("play", "start", "kiosk-001", "-orun")
    cli("play", "say", text, "--output=run")
    assert f"Agent: {text}\n" in cli("play", "--run", "run", "status").out


def test_an_option_is_said_only_after_two_dashes_and_needs_its_value(cli):
    cli("play", "start", "kiosk-001")
    assert "requires an argument" in cli("play", "say", "Hello", "-o", status=2).err
    cli("play", "say", "--", "-h")
    assert "Agent: -h\n" in cli("play", "status").out


def test_the_quick_parser_knows_every_option_of_the_command():
    options = [option for option in get_command(app).commands["play"].params if option.param_type_name == "option"]
    assert {name for option in options if not option.is_flag for name in option.opts} == set(OPTIONS_WITH_VALUE)
    assert {name for option in options if option.is_flag for name in option.opts} == set(FLAGS) - set(HELP_FLAGS)


@pytest.mark.parametrize("ending", [("finish",), ("call", "end_conversation")])
def test_no_verdict_grades_and_saves_one_attempt_and_shows_only_that(cli, ending):
    cli("play", "start", "kiosk-001", "--no-verdict")
    cli("play", "start", "kiosk-001")
    cli("play", "say", "Your code?")
    result = cli("play", *ending)
    assert result.out.splitlines()[len(ending) - 1 :] == ["Saved as trial 1 of kiosk-001 in runs/play."]
    assert result.err == ""
    assert [row["outcome"] for row in cli("export", "runs/play").lines] == ["fail"]
    cli("play", "start", "kiosk-001")
    assert "FAIL" in cli("play", "finish").out


def test_piped_actions_share_one_episode_even_after_a_typo(cli, monkeypatch):
    cli("play", "start", "kiosk-001")
    monkeypatch.setattr("sys.stdin", Keyboard("say One\ncall search_policy query=a fee\nsay Two\nstatus"))
    with mock.patch.object(Episode, "replay", autospec=True, side_effect=Episode.replay) as replay:
        assert "Agent: Two" in cli("play", "-").out
    assert replay.call_count == 1
