"""The CPU of a streamed request, beside that of the bare SDK on the same stream: `python -m benchmarks.stream_cost`.

Ours is one turn of a chat: the request is built, and the answer is put together, priced and added to the history.
The SDK is given the request as plain data, by its cheapest method, and only iterates over the stream. It does so once with its
own event types, as its users do, and once with plain JSON, which is the least that it can do. The target holds for the first.
"""

import argparse
import asyncio
import gc
import os
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import anthropic
import openai
from anthropic.types import RawMessageStreamEvent
from openai.types.chat import ChatCompletionChunk
from openai.types.responses import ResponseStreamEvent
from pydantic_core import to_json

from benchmarks.instant_model import CHARACTERS_A_TOKEN, chunked, events_of, serving, streamed
from tests.support.clouds import AWS_FRAMES, chunk_frame
from tests.support.wires import WIRES, Answer
from thinkingbox import Episode, load_task, task_ids
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model
from thinkingbox.models.providers.catalog import PROVIDERS
from thinkingbox.runner.options import Options
from thinkingbox.runner.plan.build_plan import apply_options, default_plan

MAX_TIMES_THE_SDK = 1.3
_REGION = "us-east-1"
_TOKEN = "made-up"
"""With a token, no cloud's chain of credentials is asked, and neither side signs its requests."""
_CLIENTS: dict[str, Callable[..., Any]] = {
    "vllm": partial(openai.AsyncOpenAI, api_key=_TOKEN),
    "openai": partial(openai.AsyncOpenAI, api_key=_TOKEN),
    "anthropic": partial(anthropic.AsyncAnthropic, api_key=_TOKEN),
    "bedrock": partial(anthropic.AsyncAnthropicBedrock, api_key=_TOKEN, aws_region=_REGION),
    "vertex": partial(anthropic.AsyncAnthropicVertex, access_token=_TOKEN, project_id="p", region="global"),
}
_STREAMS: dict[str, tuple[Any, Any]] = {
    "chat": (openai.AsyncStream, ChatCompletionChunk),
    "responses": (openai.AsyncStream, ResponseStreamEvent),
    "messages": (anthropic.AsyncStream, RawMessageStreamEvent),
}
_REQUESTS_A_ROUND = {0: 100, 200: 20, 4000: 2}
"""The requests in a round, by the tokens of reasoning that come before the answer's call."""
_CALL = ("call1", "get_order", '{"order_id": "ORD-10012345", "with_items": true}')


@dataclass(frozen=True)
class FixedResponse:
    response: bytes

    async def __call__(self, body: bytes) -> bytes:
        return self.response


async def cpu_of(request: Callable[[], Awaitable[None]], times: int) -> float:
    gc.collect()
    began = time.process_time()
    for _ in range(times):
        await request()
    return (time.process_time() - began) / times


async def measure(provider: str, tokens: int, instructions: str, tools: list[ToolSpec], rounds: int) -> bool:
    wire = PROVIDERS[provider].wire
    is_cloud = bool(PROVIDERS[provider].cloud)
    stream_type, event_type = _STREAMS[wire]
    thought = "x" * CHARACTERS_A_TOKEN * tokens
    prompt_tokens = (len(instructions) + len(to_json(tools))) // CHARACTERS_A_TOKEN
    answer = Answer(calls=[_CALL], thought=thought or None, tokens=(prompt_tokens, 0, tokens + 20))
    body = {"model": "instant", "stream": True, "system": instructions, "tools": [tool.plain() for tool in tools]}

    async def ours() -> None:
        turn = await chats.pop().next_turn()
        assert turn.reasoning == thought and turn.calls and turn.cost

    async def bare(cast_to: Any) -> None:
        options = {"cast_to": cast_to, "stream": True, "stream_cls": stream_type[cast_to]}
        sent = {"body": dict(body)} if is_cloud else {"content": to_json(body)}  # A cloud's client rewrites the body.
        async for _ in await sdk.post(WIRES[wire], **sent, **options):
            pass

    response = streamed(wire, answer)
    if provider == "bedrock":
        response = chunked((chunk_frame(data) for _, data in events_of(wire, answer)), AWS_FRAMES)
    with serving(FixedResponse(response)) as url:
        options: Options = {"model": f"{provider}/instant", "base_url": url, "prices": {"agent": "1,1"}, "limit": 1}
        spec = apply_options(default_plan(), None, options).agent
        async with Model(spec, "agent", 0) as model, _CLIENTS[provider](base_url=url) as sdk:
            times = _REQUESTS_A_ROUND[tokens]
            chats = [model.start(instructions, tools, UsageMeter()) for _ in range(times * (rounds + 1))]
            for chat in chats:
                chat.add_user("Hello.")
            ways = [ours, lambda: bare(event_type), lambda: bare(object)]
            # The ways take turns, since a shared machine's speed drifts. The first round warms them up.
            taken = [[await cpu_of(way, times) for way in ways] for _ in range(rounds + 1)][1:]
    typed, plain = (median(row[0] / row[column] for row in taken) for column in (1, 2))
    print(f"{provider:10} {tokens:9,} {1000 * median(row[0] for row in taken):8.2f} {typed:12.2f} {plain:18.2f}")
    return typed <= MAX_TIMES_THE_SDK


async def main(rounds: int) -> bool:
    async with Episode(load_task(task_ids(limit=1)[0])) as episode:
        instructions, tools = episode.instructions, await episode.tools()
    os.environ.update({PROVIDERS[provider].key_variable: _TOKEN for provider in _CLIENTS})
    os.environ.update(AWS_REGION=_REGION, GOOGLE_CLOUD_PROJECT="p")
    gc.freeze()
    print(f"Provider   Reasoning  Ours, ms  Times the SDK  Times it, untyped   (target: {MAX_TIMES_THE_SDK})")
    cases = [(provider, tokens) for provider in _CLIENTS for tokens in _REQUESTS_A_ROUND]
    return all([await measure(provider, tokens, instructions, tools, rounds) for provider, tokens in cases])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    sys.exit(0 if asyncio.run(main(parser.parse_args().rounds)) else 1)
