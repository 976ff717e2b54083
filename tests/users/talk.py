import asyncio

from thinkingbox import Episode
from thinkingbox.models.interface import Tab
from thinkingbox.models.model import Model
from thinkingbox.records.run import ModelSpec
from thinkingbox.users.simulated import ModelUser


def talk(side, task, *actions):
    """Each action is a message, or None to hang up. Returns what the agent got back, and the episode."""

    async def run():
        async with Model(ModelSpec(name="vllm/m", base_url=side.url), "user", 0) as model:
            user = ModelUser(task, "user", model, "baseline", Tab())
            async with Episode(task, user=user, control="user") as episode:
                answers = [
                    await episode.say(a) if a else (await episode.call("end_conversation")).text for a in actions
                ]
                return answers, episode

    return asyncio.run(run())
