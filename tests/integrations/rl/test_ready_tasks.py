"""Episodes that start from one cached database."""

import asyncio
from contextlib import closing

from tests.support.attempts import kiosk_task
from thinkingbox.integrations.rl.episode_factory import EpisodeFactory
from thinkingbox.integrations.rl.splits import ResetArguments


def test_an_episode_sees_no_write_of_one_beside_it_or_before_it():
    task = kiosk_task("plain")
    held = {"pass_id": task.rows["pass"][0]["id"]}

    async def play(factory):
        first, beside = [await factory.begin(ResetArguments(task_id=task.id)) for _ in range(2)]
        start = await first.call("get_pass", held)
        await first.call("edit_pass", held | {"zones": ["moon"]})
        await first.call("pay", {"member_id": task.rows["member"][0]["id"], "cents": 1})
        assert await first.call("get_pass", held) != start
        await first.finish()
        later = await factory.begin(ResetArguments(task_id=task.id))
        for other in (beside, later):
            assert other.task is first.task
            assert await other.call("get_pass", held) == start
            await other.finish()

    with closing(EpisodeFactory({})) as factory:
        asyncio.run(play(factory))
