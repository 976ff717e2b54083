import asyncio
from contextlib import closing

from thinkingbox.integrations.rl.episode_factory import EpisodeFactory
from thinkingbox.integrations.rl.splits import ResetArguments


def as_calls(steps):
    """Convert steps to pairs of a tool and its arguments, followed by the call that ends the episode."""
    calls = [("message_user", {"text": step.say}) if step.say else (step.tool, step.arguments) for step in steps]
    return [*calls, ("end_conversation", {})]


def rolled_out(task, steps, **settings):
    async def play():
        rollout = await arena.begin(ResetArguments(task_id=task.id))
        for tool, arguments in as_calls(steps):
            await rollout.call(tool, arguments)
        await rollout.finish()
        return rollout

    with closing(EpisodeFactory(settings)) as arena:
        return asyncio.run(play())


def drawn(train_seed=0, **choice):
    rollout = asyncio.run(EpisodeFactory({"train_seed": train_seed}).begin(ResetArguments.read(choice)))
    rollout.close()
    return rollout.task
