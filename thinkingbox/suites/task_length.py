"""Measures a task's length in tokens, by playing its reference solution."""

from thinkingbox.agents.scripted_steps import play_steps
from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.records.events import END_CONVERSATION, SEARCH_POLICY, Event, ToolSpec
from thinkingbox.base.records.task import Task
from thinkingbox.base.token_estimates import TokenLength, episode_tokens
from thinkingbox.episode.backends.interface import open_direct
from thinkingbox.episode.conversation_tools import message_user
from thinkingbox.episode.episode import Episode


def task_tokens(task: Task) -> TokenLength | None:
    """Estimate the `prompt` and the `completion` of a task's reference solution, as a trainer counts them.

    Return None if the task has no solution yet, or if its results would have to come from an external server.
    """
    if task.sandbox is None or not task.solution.steps:
        return None
    tools, events = run_sync(play_solution(task))
    return episode_tokens(task.instructions, [*tools, message_user(task.setting.phrases)], events)


async def play_solution(task: Task) -> tuple[list[ToolSpec], list[Event]]:
    """Search the policy for each deciding rule, play the reference solution, and return the tools and the events."""
    async with Episode(task, backend=open_direct) as episode:
        for rule in task.solution.deciding_rules:
            await episode.call(SEARCH_POLICY, {"query": task.setting.rules[rule].title})
        await play_steps(episode, task.solution.steps)
        await episode.call(END_CONVERSATION)
        return await episode.tools(), episode.events
