"""A tool call and a full window, in each wire format, on a real model server. docs/models.md has the command.

The first prompt is tiny and ends in examples, so that a model of 135 million parameters can follow it. This proves the
protocol, and nothing about tasks.
"""

import asyncio
import json
import os

import pytest

from tests.support import wires
from tests.support.endpoint import calls, says
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model
from thinkingbox.models.token_limits.context_window import PromptCut
from thinkingbox.runner.plan.build_plan import apply_options, default_plan

SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
TOOL = ToolSpec(name="get_order", description="Look up an order.", input_schema=SCHEMA)


def status(text):
    return ToolResult(text=json.dumps({"status": text}))


@pytest.fixture
def plan(endpoint, wire):
    model = f"{endpoint.model.partition('/')[0]}/{os.environ.get('THINKINGBOX_SMOKE_MODEL', 'smoke')}"
    options = {"model": model, "base_url": os.environ["THINKINGBOX_SMOKE_URL"], "temperature": 0, "max_tokens": 80}
    return apply_options(default_plan(), None, options | {"domains": ["kiosk"]})


@pytest.mark.real_model
def test_a_call_and_its_result(plan, wire):
    spec, meter = plan.agent, UsageMeter()

    async def talk():
        async with Model(spec, "agent", 0) as model:
            chat = model.start("Look orders up with the tool.\n\nThen say their status.", [TOOL], meter)
            for order, state in [("B52", "packed"), ("C90", "lost")]:
                chat.add_user(f"Where is order {order}?")
                [example] = chat._history.add_answer(
                    getattr(wires, wire)(calls((TOOL.name, {"order_id": order})))
                ).calls
                chat.add_result(example, status(state))
                chat._history.add_answer(getattr(wires, wire)(says(f"Order {order} is {state}.")))
            chat.add_user("Where is order A17?")
            [call] = (await chat.next_turn()).calls
            chat.add_result(call, status("delayed"))
            return call, await chat.next_turn()

    call, answer = asyncio.run(talk())
    assert (call.tool, json.loads(call.arguments)) == ("get_order", {"order_id": "A17"})
    assert "delayed" in answer.text
    assert meter.usage["agent"].requests == 2 and meter.usage["agent"].input_tokens > 200 and not meter.warnings


@pytest.mark.real_model
def test_the_window_is_measured(plan):
    """The server's window must be between 1,000 and 200,000 tokens. It may refuse a longer prompt or cut it."""

    async def measure():
        async with Model(plan.agent, "agent", 0) as model:
            holds_short = await model.window.fits(64, UsageMeter())
            try:
                return holds_short, await model.window.fits(200_000, UsageMeter())
            except PromptCut:
                return holds_short, False

    assert asyncio.run(measure()) == (True, False)
