"""`thinkingbox play`. Until the verdict, it prints only what an agent may see."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Context, Option

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.terminal.output import print_note, print_result, truncate_to_width
from thinkingbox.cli.help_text import PlainCommand
from thinkingbox.cli.options import Fresh, Hints, SuiteOfTask, option
from thinkingbox.cli.play_arguments import ACTIONS, DEFAULT_RUN, RUN_OPTIONS, RUN_VARIABLE, PlayArguments

if TYPE_CHECKING:
    from thinkingbox.runner.interactive.play import OpenAttempt
    from thinkingbox.runner.interactive.player import Player

_State = Literal["open", "user_spoke", "over"]
"""The state of an attempt after an action. `user_spoke` means that the user has just said something new."""
_ACTIONS_HELP = """\
  call TOOL {"name": "value"}   call a tool; or: call TOOL name=value ...
  say TEXT                      write to the user, and read their answer
  status                        print the instructions, tools and conversation again
  finish                        end the attempt and have it graded, as end_conversation does"""


class PlayCommand(PlainCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, PlayArguments(args).unambiguous())


def play(
    context: Context,
    words: Annotated[
        list[str], Argument(metavar="WORD", help="A task's id, or an action: start, call, say, status or finish.")
    ],
    run: Annotated[
        Path,
        Option(
            *RUN_OPTIONS,
            envvar=RUN_VARIABLE,
            help="The run to save the attempts in.",
            show_default=f"${RUN_VARIABLE}, or {DEFAULT_RUN}",
        ),
    ] = DEFAULT_RUN,
    suite: SuiteOfTask = "core",
    fresh: Fresh = None,
    hints: Hints = False,
    record: Annotated[
        Path | None, option("At the end, write the attempt as a task file, in YAML or JSON.", metavar="FILE")
    ] = None,
    player: Annotated[str | None, option("The player's name, for the run's report.", metavar="NAME")] = None,
    no_verdict: Annotated[
        bool, Option("--no-verdict", help="At the end, grade and save the attempt, but do not show the verdict.")
    ] = False,
) -> None:
    """Be the agent yourself, at a prompt or one command at a time.

    Examples:
      thinkingbox play retail-001        # at a prompt
      thinkingbox play start retail-001  # or one command at a time:
      thinkingbox play call TOOL '{"name": "value"}'  # or name=value ...
      thinkingbox play say 'TEXT'        # - reads the text from stdin
      thinkingbox play status
      thinkingbox play finish
      thinkingbox play -                 # actions from stdin, one per line
    """
    from thinkingbox.runner.interactive.play import (
        hide_verdict,
        player_plan,
        request_recording,
        start_attempt,
        trust_attempts_suite,
    )
    from thinkingbox.runner.interactive.player import Player

    actor: Player = context.obj or context.with_resource(Player())
    action, *rest = words
    is_task = action not in (*ACTIONS, "-") and not rest and ("-" in action[1:] or suite != "core")
    if action == "start" or is_task:
        if action == "start" and len(rest) != 1:
            raise InputError("Name one task: thinkingbox play start TASK")
        from thinkingbox.suites.loading import load_task

        task = load_task(rest[0] if rest else action, fresh=fresh, suite=suite)
        start_attempt(run, task, player_plan(task, suite, player, fresh, hints), player, record, no_verdict)
        _take_action(actor, run, "status", [])
        if action == "start":
            output = "" if run == DEFAULT_RUN else f" -o {run}"
            print_note(f"\nContinue with `thinkingbox play ACTION{output}`:\n{_ACTIONS_HELP}")
        else:
            print_note(f"\n{_ACTIONS_HELP}")
            if not _take_actions(actor, run, _prompted_lines()):
                print_note(
                    "The attempt stays open. Play the task again to continue, or end it with `thinkingbox play finish`."
                )
        return
    if hints:
        raise InputError("--hints is chosen when an attempt begins: thinkingbox play start TASK --hints")
    if suite != "core":
        trust_attempts_suite(run, suite)
    if record:
        request_recording(run, record)
    if no_verdict:
        hide_verdict(run)
    if words == ["-"]:
        _take_actions(actor, run, _piped_lines())
    elif action in ACTIONS:
        _take_action(actor, run, action, [sys.stdin.read() if word == "-" else word for word in rest])
    elif rest and rest[0].startswith("--"):
        raise InputError(f"No such option: {rest[0]}")
    else:
        raise InputError(unknown_name_message("action", action, ACTIONS))


def _prompted_lines() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  Importing it gives `input` a history and line editing.
    with suppress(EOFError):
        while True:
            yield input("> ")


def _piped_lines() -> Iterator[str]:
    for line in filter(str.strip, sys.stdin):
        print_result(f"> {truncate_to_width(line, 60)}")
        yield line


def _take_actions(player: "Player", run: Path, lines: Iterator[str]) -> bool:
    """Take the action on each line, and return whether the attempt is over."""
    unread = False
    for line in filter(str.strip, lines):
        action, _, rest = line.strip().partition(" ")
        try:
            if unread and (action == "finish" or rest.split()[:1] == ["end_conversation"]):
                raise InputError("The user has said something new, so the chat was not ended. Read it first.")
            state = _take_action(player, run, action, _action_words(action, rest.strip()))
            if state == "over":
                return True
            if state == "user_spoke" and not sys.stdin.isatty():
                unread = True
        except InputError as error:
            if not sys.stdin.isatty():  # The lines that follow were written in the belief that this one would work.
                raise
            print_note(f"error: {error}")
    return False


def _action_words(action: str, line: str) -> list[str]:
    """Split the rest of an action's line into the words that a shell would have passed."""
    if action != "call":
        return [line] if line else []
    tool, _, arguments = line.partition(" ")
    if arguments.lstrip().startswith("{"):
        return [tool, arguments]
    try:
        return shlex.split(line)
    except ValueError as error:
        raise InputError(f"{error}.") from None


def _take_action(player: "Player", run: Path, action: str, words: list[str]) -> _State:
    if action not in ACTIONS[1:]:
        raise InputError(unknown_name_message("action", action, ACTIONS[1:]))
    if bool(words) != (action in ("call", "say")):
        usage = {"call": "call TOOL [ARGUMENTS]", "say": "say TEXT"}.get(action, f"{action}, with nothing after it")
        raise InputError(f"The action is: {usage}.")
    return player.act(run, partial(_act, run, action, words))


async def _act(run: Path, action: str, words: list[str], attempt: "OpenAttempt") -> _State:
    episode = attempt.episode
    earlier = len(episode.events)
    if action == "call":
        tool, *arguments = map(attempt.storable, words)
        result = await episode.call(tool, _parse_arguments(arguments))
        lines = [f"Error: {result.text}" if result.error else result.text]
    elif action == "say":
        reply = await episode.say(attempt.storable(" ".join(words)))
        lines = [f"User: {reply}" if reply else "The conversation has ended."]
    else:
        lines = await _status_lines(attempt) if action == "status" else []
    lines = [attempt.printable(line) for line in lines]
    if action != "finish" and not episode.ended:
        if action != "status":
            attempt.save()
        print_result(*lines)
        standing = episode.task.brief.standing_reply or episode.task.setting.phrases.standing_reply
        spoke = any(event.actor == "user" and event.text != standing for event in episode.events[earlier:])
        return "user_spoke" if spoke else "open"
    if lines:
        print_result(*lines)
    await _finish(run, attempt)
    return "over"


async def _finish(run: Path, attempt: "OpenAttempt") -> None:
    from thinkingbox.base.records.effects import net_effects
    from thinkingbox.reports.text.transcript import effect_line
    from thinkingbox.reports.text.verdicts import verdict_lines
    from thinkingbox.runner.plan.provenance import quote_for_shell

    task = attempt.episode.task
    plan = attempt.store.plan
    suite = quote_for_shell(plan.suite) if plan.has_folder_suite else "FOLDER"
    recorded = attempt.record()
    if task.solution.steps:
        trial = await attempt.finish()
        if not attempt.hides_verdict:
            print_result(*map(attempt.printable, verdict_lines(trial, task)), "")
        print_result(f"Saved as trial {trial.trial} of {trial.task} in {run}.")
        if trial.trial > 1:
            print_result("The run's report counts only the first trial of each task.")
    else:
        effects = net_effects(effect for event in attempt.episode.events for effect in event.effects)
        head = f"{task.id} had no steps, so there is no verdict. The attempt changed{':' if effects else ' nothing.'}"
        print_result(head, *(f"  {effect_line(effect)}" for effect in effects))
        attempt.discard()
    if recorded:
        print_result(f"Recorded in {recorded}. `thinkingbox validate --suite {suite}` checks it.")


async def _status_lines(attempt: "OpenAttempt") -> list[str]:
    from thinkingbox.reports.text.task import tool_lines

    episode = attempt.episode
    tools = [line for tool in await episode.tools() for line in tool_lines(tool)]
    talk = [f"{event.actor.title()}: {event.text}" for event in episode.events if event.spoken]
    return ["# Instructions\n", episode.instructions, "\n# Tools\n", *tools, "\n# Conversation\n", *talk]


def _parse_arguments(words: list[str]) -> dict[str, object] | str:
    """Return `name=value` words as a dict, and any other words as JSON text for the episode to decode."""
    if words and all("=" in word and word.partition("=")[0].isidentifier() for word in words):
        return {name: value for name, _, value in (word.partition("=") for word in words)}
    if words and words[0].partition("=")[0].isidentifier() and "=" in words[0]:
        raise InputError("Each argument is name=value. Put quotes around a value that holds a space.")
    return " ".join(words)
