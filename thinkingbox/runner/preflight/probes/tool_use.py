"""Checks that a model can call a tool and read its result, and tells a faulty server from a weak model."""

import json
from collections.abc import Sequence

from thinkingbox.base.errors import InputError, SetupError
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.models.interface import ChatStopped, Turn
from thinkingbox.models.model import Chat, Model
from thinkingbox.models.providers.catalog import provider_of
from thinkingbox.models.wire.unparsed_calls import unparsed_call_format
from thinkingbox.runner.preflight.probes.first_request import explaining_refusal
from thinkingbox.runner.preflight.probes.probe import REQUEST, TOOL, Probe, random_code, refusal_explained_as

_REQUESTS = (REQUEST, "Where is parcel P-482? Look it up with your tool now. Do not ask me anything first.")
_LONGER = "I have waited for this parcel for a long time, and I would very much like to collect it today."
_REASONING_PARSERS = "--reasoning-parser for vLLM and SGLang, or --reasoning-format for llama.cpp"


class _Unfinished(Turn):
    """A turn that was cut off or garbled, and so is not in the chat's history."""


async def check_tool_use(probe: Probe, model: Model) -> None:
    turns = []
    for request in _REQUESTS:
        chat = probe.ask_for_call(model, [_uncached_tool()], request)
        async with explaining_refusal(probe, has_tools=True):
            turn = await _next_turn(chat)
        if turn.calls and not isinstance(turn, _Unfinished):
            await _check_result_is_read(probe, chat, turn)
            return
        turns.append(turn)
    if any(turn.calls for turn in turns):
        probe.unproved.append(
            "The server parses its tool calls, but no turn that held one came to an end, so no result could be sent "
            "back. Either the model repeats itself, or its output limit is very low."
        )
        return
    await _require_tools_in_prompt(probe, model, turns[0])
    _require_parsers(probe, turns)
    if not await _check_forced_call(probe, model):
        said = f' It answered: "{model.endpoint.clients.quote(turns[-1].text)[:120]}"' if turns[-1].text else ""
        probe.unproved.append(
            "No tool call came back, in two requests for one and a third that demanded one. Either the model is too "
            f"weak to call a tool, or its server has no tool parser for it. These look the same from here.{said}"
        )


def note_reasoning(probe: Probe, turn: Turn) -> None:
    """Warn if the server left the model's reasoning in the text."""
    if turn.has_reasoning_markup:
        probe.meter.warnings.add(
            f"The server of {probe.name} has no reasoning parser, and leaves the reasoning in the text. It is taken out "
            f"by its markup, so grading is not affected. To have the server do that, use {_REASONING_PARSERS}."
        )


def _uncached_tool() -> ToolSpec:
    """Return the tool with random text in it. Some templates put tools first, and some servers count no cached tokens."""
    return TOOL.model_copy(update={"description": f"Desk {random_code()}. {TOOL.description}"})


async def _next_turn(chat: Chat) -> Turn:
    """Return the next turn even if the model rambled to its limit or garbled a call, since the server caused neither.

    A limit that the model reached while it was still reasoning is too low, so that exception is raised.
    """
    try:
        return await chat.next_turn()
    except ChatStopped as stopped:
        written = stopped.turn or Turn("", [])
        has_rambled = stopped.reason in ("output_limit", "timeout") and not written.is_empty
        if stopped.reason != "malformed_call" and not has_rambled:
            raise
        return _Unfinished(written.text, written.calls, written.reasoning, usage=chat.last_usage)


async def _send_result(probe: Probe, chat: Chat, turn: Turn, code: str) -> Turn:
    note_reasoning(probe, turn)
    for call in turn.calls:
        chat.add_result(call, ToolResult(text=json.dumps({"status": "ready for pickup", "pickup_code": code})))
    with refusal_explained_as(
        f"The server of {probe.name} refuses a history that holds the model's own tool call and its result",
        "Its chat template, or a gateway on the way, must accept tool messages.",
    ):
        return await _next_turn(chat)


async def _check_result_is_read(probe: Probe, chat: Chat, turn: Turn) -> None:
    code = random_code()
    answer = await _send_result(probe, chat, turn, code)
    if code in answer.text:
        probe.proved.append("It made a tool call, and read the result that was sent back.")
    else:
        probe.proved.append("It made a tool call, and the server took the result.")
        probe.meter.warnings.add(_why_unread(probe, answer, code))
    if answer.text and not answer.calls:
        chat.add_user("Thank you. Say goodbye.")
        with refusal_explained_as(
            f"The server of {probe.name} refuses a history in which the user writes again after a tool call",
            "Its chat template, or a gateway on the way, must accept the model's earlier turns as they came.",
        ):
            await _next_turn(chat)


def _why_unread(probe: Probe, answer: Turn, code: str) -> str:
    if answer.is_empty and code in answer.reasoning:
        return (
            f"{probe.name} gave its answer inside its reasoning, where no user sees it. If its trials end in empty "
            f"turns, the likely cause is the wrong reasoning parser ({_REASONING_PARSERS})."
        )
    return (
        f"{probe.name} did not repeat a code from a tool's result. Either the model is weak, or its chat template "
        "leaves results out."
    )


async def _require_tools_in_prompt(probe: Probe, model: Model, with_tool: Turn) -> None:
    """Check that the server puts tools in the prompt: one tool must add more tokens than one sentence does."""
    without = await _next_turn(probe.ask_for_call(model, [], f"{REQUEST} {_LONGER}"))
    if 0 < with_tool.usage.input_tokens < without.usage.input_tokens:
        raise SetupError(
            f"The server of {probe.name} does not show the model its tools: a prompt had "
            f"{with_tool.usage.input_tokens} tokens with a tool, and a slightly longer one had "
            f"{without.usage.input_tokens} without. Its chat template drops them. "
            f"{probe.parser_advice()}"
        )


def _require_parsers(probe: Probe, turns: Sequence[Turn]) -> None:
    forms = [form for form in map(unparsed_call_format, turns) if form]
    if len(forms) == len(turns):
        raise SetupError(
            f"{probe.name} wrote its tool calls as text, in the {forms[0].name} format, and its server reported none "
            f"of them. {probe.parser_advice(forms[0])}"
        )
    if all(turn.is_empty and turn.reasoning for turn in turns):
        raise SetupError(
            f"All that {probe.name} wrote came back as reasoning, so each trial would end in empty turns. The likely "
            f"cause is the wrong reasoning parser, or one for a model whose thinking is off ({_REASONING_PARSERS})."
        )


async def _check_forced_call(probe: Probe, model: Model) -> bool:
    """Demand a tool call, which a server can enforce even on a weak model, and return whether one came."""
    demand = {"type": "any"} if provider_of(probe.name).wire == "messages" else "required"
    async with probe.model(model.spec.settings | {"tool_choice": demand}) as forced:
        chat = probe.ask_for_call(forced, [TOOL])
        try:
            turn = await chat.next_turn()
        except (InputError, ChatStopped):  # Not every server can demand one.
            return False
        if not turn.calls:
            return False
        await _send_result(probe, chat, turn, random_code())
    probe.proved.append("It made a tool call when the server forced it to, and the server took the result.")
    probe.meter.warnings.add(
        f"{probe.name} called no tool when it was asked to, twice. Its server can carry a call, so the model is "
        "probably just weak. Read a few transcripts before a long run."
    )
    return True
