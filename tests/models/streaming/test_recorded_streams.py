"""Streams from a real server, byte for byte.

They were recorded from llama.cpp's `llama-server` (conda-forge's build 9222) with SmolLM3-3B at Q4_0, which was asked for the
weather in Zürich and given one tool. Its thinking was held to 16 tokens, to keep them small.
"""

import asyncio
import json
from pathlib import Path

import pytest

from tests.support.endpoint import Stream
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.models.interface import ChatStopped, UsageMeter
from thinkingbox.models.model import Model

RECORDED = Path(__file__).with_name("recorded")
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOL = ToolSpec(name="get_weather", description="Weather in a city.", input_schema=SCHEMA)


def turn_from(endpoint, name, max_tokens=90):
    """Return the turn that a stream makes. The stand-in must then accept the history that holds it."""
    endpoint.speak(name.partition("-")[0])
    sent = (RECORDED / f"{name}.sse").read_bytes()
    endpoint.script(Stream([sent[at : at + 50] for at in range(0, len(sent), 50)]))
    url = endpoint.url.removesuffix("/v1") if name.startswith("messages") else endpoint.url
    limit = "max_output_tokens" if name.startswith("responses") else "max_tokens"
    spec = ModelSpec(name=endpoint.model, base_url=url, settings={limit: max_tokens})

    async def talk():
        async with Model(spec, "agent", 0) as model:
            chat = model.start("Be brief.", [TOOL], UsageMeter())
            chat.add_user("Weather in Zürich?")
            turn = await chat.next_turn()
            for call in turn.calls:
                chat.add_result(call, ToolResult(text="Rain"))
            if not turn.calls:
                chat.add_user("Thanks.")
            await chat.next_turn()
            return turn

    return asyncio.run(talk())


@pytest.mark.parametrize(
    ("name", "reasoning", "has_call", "tokens"),
    [
        ("chat", "Okay, the user wants to know the weather in Zürich. I", True, (226, 41)),
        ("responses-call", "", True, (238, 26)),
        ("responses-thinking", "Okay, let's see. The user asked for something, and my previous", False, (238, 70)),
        ("messages-call", "", True, (226, 26)),
        ("messages-thinking", "Okay, the user is asking for the weather in Zürich. I", False, (220, 40)),
    ],
)
def test_a_recorded_stream_is_read_in_full(endpoint, name, reasoning, has_call, tokens):
    turn = turn_from(endpoint, name)
    assert turn.reasoning.partition("\n")[0] == reasoning
    expected = [("get_weather", {"city": "Zürich"})] if has_call else []
    assert [(call.tool, json.loads(call.arguments)) for call in turn.calls] == expected
    assert (turn.usage.input_tokens, turn.usage.output_tokens) == tokens


def test_an_answer_that_met_its_limit_is_cut_though_the_server_calls_it_completed(endpoint):
    with pytest.raises(ChatStopped) as stopped:
        turn_from(endpoint, "responses-thinking", max_tokens=70)
    assert stopped.value.reason == "output_limit" and stopped.value.turn.reasoning.startswith("Okay, let's see.")
