import asyncio

from thinkingbox import Episode
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.episode.users.model_user import ModelUser
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model


def talk(side, task, *actions):
    """Each action is a message, or None to hang up. Returns what the agent got back, and the episode."""

    async def run():
        async with Model(ModelSpec(name="vllm/m", base_url=side.url), "user", 0) as model:
            user = ModelUser(task, "user", model, "baseline", UsageMeter())
            async with Episode(task, user=user, control="user") as episode:
                answers = [
                    await episode.say(a) if a else (await episode.call("end_conversation")).text for a in actions
                ]
                return answers, episode

    return asyncio.run(run())
