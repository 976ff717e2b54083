"""When a program's stdout is its last message, and when it is a log."""

import json
from pathlib import Path

from tests.support.attempts import Plain, ended, one_trial
from tests.support.command import python

PLAYER = Path(__file__).parents[1] / "support" / "plain_player.py"


def player(steps, *more):
    Path("steps.json").write_text(json.dumps([*(step.plain() for step in steps), *more]))
    return "--agent-command", python("-S", PLAYER, "steps.json")


def said(row):
    return [event["text"] for event in row["events"] if event["actor"] == "agent" and event["kind"] != "call"]


def test_the_log_of_a_program_that_talks_through_the_tool_is_not_heard(cli):
    plain = Plain()
    row = one_trial(cli, plain.task, *player(plain.steps, {"print": "DEBUG took 12.50 ms"}))
    assert ended(row) == ("pass", "done") and said(row) == [plain.ask.say, plain.tell.say]
    assert row["output"] == {"stdout": "DEBUG took 12.50 ms\n"}
    assert cli("report", "run", "--json").json["warnings"] == []


def test_a_program_does_not_pass_by_logging_what_it_never_told_the_user(cli):
    plain = Plain()
    row = one_trial(cli, plain.task, *player(plain.steps[:-1], {"print": plain.tell.say}))
    assert {finding["kind"] for finding in row["findings"]} == {"reply"}
    [warning] = cli("report", "run", "--json").json["warnings"]
    assert "add --say-stdout" in warning


def test_a_flag_makes_stdout_the_last_message(cli):
    plain = Plain()
    row = one_trial(cli, plain.task, *player(plain.steps[:-1], {"print": plain.tell.say}), "--say-stdout")
    assert ended(row) == ("pass", "done") and said(row)[-1] == plain.tell.say


def test_stdout_is_the_last_message_of_a_program_that_never_used_the_tool_even_after_it_hung_up(cli):
    hang_up = {"tool": "end_conversation"}
    row = one_trial(cli, Plain().task, *player([], hang_up, hang_up, {"print": "Goodbye."}))
    assert said(row) == ["Goodbye."] and row["events"][-1]["text"] == "The agent ended the conversation."


def test_resuming_keeps_the_flag_and_comparing_knows_it(cli):
    flags = ("kiosk-001", "--domain", "kiosk", "-k", 1, "--agent-command", "true")
    cli("eval", *flags, "-o", "a")
    cli("eval", *flags, "-o", "b", "--say-stdout")
    assert cli("eval", "--resume", "b", "--agent-command", "true", "--json").json["agent"]["say_stdout"]
    assert "--say-stdout was" in cli("eval", "--resume", "a", "--say-stdout", status=2).err
    assert "Only B has --say-stdout" in cli("compare", "a", "b").out


def test_the_flag_needs_a_program(cli):
    assert "goes with --agent-command" in cli("eval", "--agent", "idle", "--say-stdout", status=2).err
