"""Demonstrates a task that a procedure solves."""

from random import Random

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.solution import Step
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.runner.demos.player import Player
from thinkingbox.runner.demos.policy_reading import PolicyReader
from thinkingbox.runner.demos.speech.messages import Speaker
from thinkingbox.runner.demos.tracing import Trace


async def play_procedure(player: Player, domain: Domain, trace: Trace, random: Random) -> None:
    """Take the procedure's steps, with searches of the policy before them and with messages in new words."""
    policy = PolicyReader(player, domain, trace)
    speaker = Speaker(player, domain.demos, random)
    reading_tools = {tool.name for tool in player.tools if not tool.writes}
    calls: list[Event] = []
    still_true: list[Step] = []
    requests_closed = 0
    for position, step in enumerate(trace.steps):
        await policy.prepare(position)
        if position in trace.reports:
            await player.say(speaker.report(trace.reports[position], calls, requests_closed))
            calls = []
            requests_closed += 1
        elif step.tool is None:
            await player.say(speaker.question())
        elif step not in still_true:  # A procedure may repeat a read although nothing has changed.
            arguments = dict(step.arguments)
            if name := domain.demos.notes.get(step.tool):
                arguments[name] = speaker.note(trace.report_after(position), calls, requests_closed)
            calls.append(await player.take(step.model_copy(update={"arguments": arguments})))
            if step.tool in reading_tools and not step.error:
                still_true.append(step)
            else:
                still_true.clear()
