"""A tool call that the server leaves as text. The samples follow each model's chat template."""

import pytest

from thinkingbox.models.interface import ToolCall
from thinkingbox.models.wire.history import read_turn
from thinkingbox.models.wire.unparsed_calls import unparsed_call_format

HERMES = '<tool_call>\n{"name": "pay", "arguments": {"cents": 5}}\n</tool_call>'


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Hermes", f"<think>Pay it.</think>One moment.\n{HERMES}"),
        ("Hermes", f"<think>I will pay.\n{HERMES}"),
        ("Qwen XML", "<tool_call>\n<function=pay>\n<parameter=cents>\n5\n</parameter>\n</function>\n</tool_call>"),
        ("GLM", "<tool_call>pay\n<arg_key>cents</arg_key>\n<arg_value>5</arg_value>\n</tool_call>"),
        ("Llama", '<|python_tag|>{"name": "pay", "parameters": {"cents": 5}}'),
        ("Llama", '<function=pay>{"cents": 5}</function>'),
        ("Python", "[pay(cents=5), get_pass()]"),
        ("Python", "end_conversation()"),
        ("Mistral", '[TOOL_CALLS][{"name": "pay", "arguments": {"cents": 5}}]'),
        ("Mistral", 'pay[ARGS]{"cents": 5}'),
        ("Mistral", 'pay{"cents": 5}'),
        ("DeepSeek", "<\uff5ctool▁calls▁begin\uff5c><\uff5ctool▁call▁begin\uff5c>pay<\uff5ctool▁sep\uff5c>{}"),
        ("DeepSeek DSML", '<\uff5cDSML\uff5cfunction_calls>\n<\uff5cDSML\uff5cinvoke name="pay">'),
        ("Kimi", "<|tool_calls_section_begin|><|tool_call_begin|>functions.pay:0<|tool_call_argument_begin|>{}"),
        ("Kimi", 'Paying. functions.pay:0{"cents": 5}'),
        ("Harmony", "<|channel|>commentary to=functions.pay <|constrain|>json<|message|>{}<|call|>"),
        ("Harmony", "<|start|>assistant to=functions.pay<|channel|>commentary json<|message|>{}<|call|>"),
        ("Harmony", "<|channel|>analysis to=functions.pay<|message|>{}<|call|>"),
        ("Harmony", 'analysisWe must pay.assistantcommentary to=functions.pay json{"cents": 5}'),
        ("Gemma", "<|tool_call>call:pay{cents:5}<tool_call|>"),
        ("Gemma", "```tool_code\npay(cents=5)\n```"),
        ("MiniMax", '<minimax:tool_call>\n<invoke name="pay">\n</invoke>\n</minimax:tool_call>'),
        ("JSON", 'Sure.\n```json\n{\n  "name": "pay",\n  "arguments": {"cents": 5}\n}\n```'),
        ("JSON", '{"arguments": {"cents": 5}, "name": "pay"}'),
    ],
)
def test_each_familys_format_is_named(name, written):
    assert unparsed_call_format(read_turn(written, [], "")).name == name


@pytest.mark.parametrize(
    "written",
    [
        "I will call you back about the tool_call fee (it is $5).",
        'Your record is {"name": "Ada", "zones": [1, 2]}.',
        "Pass(es) P-1 and P-2 are active.",
        f"<think>I could send {HERMES}, but I must ask first.</think>Which pass is it?",
        "<|channel|>analysis<|message|>Ask.<|end|><|start|>assistant<|channel|>final<|message|>Which pass?",
        "",
    ],
)
def test_speech_is_not_taken_for_a_call(written):
    assert unparsed_call_format(read_turn(written, [], "")) is None


def test_a_call_that_the_server_has_also_parsed_is_no_fault():
    assert unparsed_call_format(read_turn(HERMES, [ToolCall("1", "pay", "{}")], "")) is None
