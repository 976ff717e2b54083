"""The verb `play`. Until the end it prints only what an agent may see."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.terminal.output import clipped, note, show
from thinkingbox.cli.options import Fresh, SuiteOfTask

if TYPE_CHECKING:
    from thinkingbox.runner.interactive.play import Attempt

_ACTIONS = ("start", "call", "say", "status", "finish")
_HELP = """\
  call TOOL {"name": "value"}   call a tool; or: call TOOL name=value ...
  say TEXT                      write to the user, and read their answer
  status                        the instructions, tools and conversation again
  finish                        end the attempt, and see the verdict, as end_conversation does"""


def play(
    words: Annotated[
        list[str], Argument(metavar="WORDS", help="A task, or an action and what it takes.", show_default=False)
    ],
    run: Annotated[
        Path, Option("-o", "--output", "--run", envvar="THINKINGBOX_PLAY", help="The run that keeps the attempts.")
    ] = Path("runs/play"),
    suite: SuiteOfTask = "core",
    fresh: Fresh = None,
    record: Annotated[
        Path | None, Option(metavar="FILE", help="At the end, write the attempt as a task file, YAML or JSON.")
    ] = None,
    player: Annotated[str | None, Option(help="Who is playing, for the run's report.")] = None,
) -> None:
    """Be the agent yourself.

    \b
    At a prompt:
      thinkingbox play TASK
    Or one command at a time:
      thinkingbox play start TASK
      thinkingbox play call TOOL '{"name": "value"}'   (or name=value ...)
      thinkingbox play say 'TEXT'                      (- reads it from stdin)
      thinkingbox play status
      thinkingbox play finish
    Or several actions from stdin, one a line, as at the prompt:
      thinkingbox play -
    """
    import asyncio

    action, *rest = words
    is_task = action not in (*_ACTIONS, "-") and not rest and ("-" in action[1:] or suite != "core")
    if action == "start" or is_task:
        if action == "start" and len(rest) != 1:
            raise InputError("Name one task: thinkingbox play start TASK")
        from thinkingbox.runner.interactive.play import start_attempt
        from thinkingbox.suites.loading import load_task

        task = load_task(rest[0] if rest else action, fresh=fresh, suite=suite)
        start_attempt(run, task, suite, player, fresh, record)
        if action == "start":
            asyncio.run(_once(run, "status", []))
            note(f"\nGo on with `thinkingbox play ACTION{'' if run == Path('runs/play') else f' -o {run}'}`:\n{_HELP}")
        else:
            asyncio.run(_once(run, "status", []))
            note(f"\n{_HELP}")
            if not _take_turns(run, _typed()):
                note("The attempt stays open. Play the task again to go on, or end it with `thinkingbox play finish`.")
        return
    if suite != "core":
        from thinkingbox.runner.interactive.play import name_suite_again

        name_suite_again(run, suite)
    if record:
        from thinkingbox.runner.interactive.play import record_later

        record_later(run, record)
    if words == ["-"]:
        _take_turns(run, _piped())
    elif action in _ACTIONS:
        asyncio.run(_once(run, action, [sys.stdin.read() if word == "-" else word for word in rest]))
    elif rest and rest[0].startswith("--"):
        raise InputError(f"No such option: {rest[0]}")
    else:
        raise InputError(unknown("action", action, _ACTIONS))


def _typed() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  Importing it gives `input` a history and line editing.
    with suppress(EOFError):
        while True:
            yield input("> ")


def _piped() -> Iterator[str]:
    for line in filter(str.strip, sys.stdin):
        show(f"> {clipped(line, 60)}")
        yield line


def _take_turns(run: Path, lines: Iterator[str]) -> bool:
    """Return whether the attempt is over."""
    import asyncio

    unread = False
    for line in lines:
        action, _, rest = line.strip().partition(" ")
        try:
            if unread and (action == "finish" or rest.split()[:1] == ["end_conversation"]):
                raise InputError("The user has said something new, so the chat was not ended. Read it first.")
            after = asyncio.run(_once(run, action, _split(action, rest.strip()))) if action else "open"
            if after == "over":
                return True
            unread |= after == "news" and not sys.stdin.isatty()
        except InputError as error:
            if not sys.stdin.isatty():  # The lines that follow were written in the belief that this one would work.
                raise
            note(f"error: {error}")
    return False


def _split(action: str, line: str) -> list[str]:
    tool, _, arguments = line.partition(" ")
    if action != "call" or arguments.lstrip().startswith("{"):
        return [tool, arguments] if action == "call" else [line] * bool(line)
    try:
        return shlex.split(line)
    except ValueError as error:
        raise InputError(f"{error}.") from None


async def _once(run: Path, action: str, words: list[str]) -> Literal["open", "news", "over"]:
    """Take one action. There is news if the user has just said something that they had not said before."""
    from thinkingbox.runner.interactive.play import open_attempt

    if action not in _ACTIONS[1:]:
        raise InputError(unknown("action", action, _ACTIONS[1:]))
    if bool(words) != (action in ("call", "say")):
        usage = {"call": "call TOOL [ARGUMENTS]", "say": "say TEXT"}.get(action, f"{action}, with nothing after it")
        raise InputError(f"The action is: {usage}.")
    async with open_attempt(run) as attempt:
        episode, earlier = attempt.episode, len(attempt.episode.events)
        words = [attempt.storable(word) for word in words] if action == "call" else [attempt.storable(" ".join(words))]
        if action == "call":
            result = await episode.call(words[0], _arguments(words[1:]))
            lines = [f"Error: {result.text}" if result.error else result.text]
        elif action == "say":
            reply = await episode.say(words[0])
            lines = [f"User: {reply}" if reply else "The conversation has ended."]
        else:
            lines = await _status(attempt) if action == "status" else []
        lines = [attempt.printable(line) for line in lines]
        if action != "finish" and not episode.ended:
            if action != "status":
                attempt.save()
            show(*lines)
            standing = episode.task.setting.phrases.standing_reply
            news = any(event.actor == "user" and event.text != standing for event in episode.events[earlier:])
            return "news" if news else "open"
        if lines:
            show(*lines)
        await _finish(run, attempt)
        return "over"


async def _finish(run: Path, attempt: "Attempt") -> None:
    from thinkingbox.base.records.effects import net
    from thinkingbox.cli.task_text import effect_line
    from thinkingbox.reports.text.verdicts import verdict_lines

    task, recorded = attempt.episode.task, attempt.record()
    if task.solution.steps:
        trial = await attempt.finish()
        show(
            *map(attempt.printable, verdict_lines(trial, task)),
            f"\nSaved as trial {trial.trial} of {trial.task} in {run}.",
        )
        if trial.trial > 1:
            show("The run's report counts only the first attempt at each task.")
    else:
        effects = net(effect for event in attempt.episode.events for effect in event.effects)
        head = f"{task.id} had no steps, so there is no verdict. The attempt changed{':' if effects else ' nothing.'}"
        show(head, *(f"  {effect_line(effect)}" for effect in effects))
        attempt.discard()
    if recorded:
        show(f"Recorded in {recorded}. `thinkingbox validate --suite FOLDER` checks it.")


async def _status(attempt: "Attempt") -> list[str]:
    from thinkingbox.cli.task_text import tool_lines

    episode = attempt.episode
    tools = [line for tool in await episode.tools() for line in tool_lines(tool)]
    talk = [f"{event.actor.title()}: {event.text}" for event in episode.events if event.spoken]
    return ["# Instructions\n", episode.instructions, "\n# Tools\n", *tools, "\n# Conversation\n", *talk]


def _arguments(words: list[str]) -> dict[str, object] | str:
    if words and all("=" in word and word.partition("=")[0].isidentifier() for word in words):
        return {name: value for name, _, value in (word.partition("=") for word in words)}
    if words and words[0].partition("=")[0].isidentifier() and "=" in words[0]:
        raise InputError("Each argument is name=value. Put quotes around a value that holds a space.")
    return " ".join(words)
