"""Demonstrates one training task: plays it in a real episode, checks the result, and returns the chat row."""

from random import Random

from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.token_estimates import episode_tokens
from thinkingbox.domain.generation.build_task import Draw, plant_live
from thinkingbox.episode.backends.interface import open_direct
from thinkingbox.episode.chat_rows import chat_row
from thinkingbox.episode.episode import Episode
from thinkingbox.runner.demos.grounding import foreknowledge
from thinkingbox.runner.demos.live_demo import play_live
from thinkingbox.runner.demos.player import NotDemonstrated, Player
from thinkingbox.runner.demos.procedure_demo import play_procedure
from thinkingbox.runner.demos.tracing import trace_procedure


async def demonstrate(draw: Draw, task: Task, unstored: Task) -> Json:
    """Return the row of a task, or raise `NotDemonstrated`. `unstored` is the task with its facts as Python values."""
    if task.needs_judge:
        raise NotDemonstrated("Only a judge could say that it passes, and demonstrations are made without a model.")
    domain = draw.slot.domain
    random = Random(f"demo/{task.id}")
    async with Episode(task, backend=open_direct) as episode:
        tools = await episode.tools()
        player = Player(episode, tools)
        if task.level is None:
            await play_procedure(player, domain, trace_procedure(domain, unstored), random)
        else:
            await play_live(player, domain.demos, plant_live(draw), random)
        await player.leave()
        verdict = await episode.finish()
    if verdict.outcome != "pass":
        why = verdict.findings[0].message if verdict.findings else episode.events[-1].last_words
        raise NotDemonstrated(f"It does not pass. {why}")
    if problems := foreknowledge(domain.sandbox, episode.instructions, tools, episode.events):
        raise NotDemonstrated(problems[0])
    return chat_row(episode.instructions, tools, episode.events) | {
        "task": task.id,
        "domain": task.domain,
        "workflow": task.workflow,
        "depth": task.solution.depth,
        "tokens": episode_tokens(episode.instructions, tools, episode.events).total,
        "source": "scripted",
    }
