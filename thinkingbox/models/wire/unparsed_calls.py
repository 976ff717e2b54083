"""Recognizes a tool call that a server has left in the model's text, and advises how to set up the server.

Such a call is never carried out, because a real application would not get it either.
"""

import re
from dataclasses import dataclass

from thinkingbox.models.interface import Turn


@dataclass(frozen=True)
class CallFormat:
    """The way in which one family of models writes a tool call."""

    name: str
    pattern: str
    """A regular expression that finds the start of a call."""
    vllm_parser: str = "NAME"

    def advice(self, provider: str) -> str:
        """Return how to enable tool parsing on the provider's server, or on each common server if it is unknown."""
        remedies = {
            "vllm": f"start vLLM with --enable-auto-tool-choice --tool-call-parser {self.vllm_parser}",
            "sglang": "start SGLang with --tool-call-parser",
            "llama.cpp": "start llama.cpp with --jinja and a --chat-template-file that renders tool calls",
            "ollama": "in Ollama use a model for which `ollama show` lists tools",
        }
        if provider == "openrouter":
            remedy = "choose another of the model's hosts, with -M 'provider.ignore=[\"HOST\"]'"
        else:
            remedy = remedies.get(provider) or "; ".join(remedies.values())
        cause = "The likely cause is a server with no tool parser for this model, or the wrong one."
        return f"{cause} To fix it, {remedy}."


_HARMONY = CallFormat("Harmony", r"\bto=functions\.[\w-]", "openai")
# The first match wins, so a format that extends another's tags comes before that one.
_FORMATS = (
    _HARMONY,
    CallFormat("Seed-OSS", r"<seed:tool_call>", "seed_oss"),
    CallFormat("MiniMax", r"<minimax:tool_call>", "minimax_m2"),
    CallFormat("Qwen XML", r"<function=[^>\s]{1,200}>\s*(?:<parameter=|</function>)", "qwen3_coder"),
    CallFormat("GLM", r"<arg_key>|<tool_call>[\w.-]+\s*</tool_call>", "glm45"),
    CallFormat("Hermes", r"<tool_call>", "hermes"),
    CallFormat("Kimi", r"<\|tool_calls?(?:_section)?_begin\|>|\bfunctions\.[\w-]+:\d+\s*\{", "kimi_k2"),
    CallFormat("DeepSeek DSML", r"<\WDSML\W", "deepseek_v32"),
    CallFormat("DeepSeek", r"<\Wtool▁calls?▁begin\W>", "deepseek_v31"),
    CallFormat("Mistral", r"\[TOOL_CALLS\]|\w\[ARGS\]\s*\{", "mistral"),
    CallFormat("FunctionGemma", r"<start_function_call>", "functiongemma"),
    CallFormat("Gemma", r"<\|tool_call>|(?<!\w)call:[\w-]+\{", "gemma4"),
    CallFormat("Gemma", r"```tool_(?:code|call)\b", "pythonic"),
    CallFormat("Llama", r"<\|python_tag\|>|<function=[^>\s]{1,200}>", "llama3_json"),
    CallFormat("Llama", r"<\|python_start\|>", "llama4_pythonic"),
    CallFormat("Granite", r"<\|tool_call\|>", "granite"),
    CallFormat("Phi", r"\bfunctools\[\s*\{", "phi4_mini_json"),
    CallFormat("XML", r"<invoke name=|<(?:\w+[:_])?(?:function|tool)_?calls?>|<TOOLCALL>|<\|START_ACTION\|>"),
    CallFormat("JSON", r'"(?:name|tool|tool_name|function)"\s*:\s*"[^"\s]+"\s*,\s*"(?:arguments|parameters|args)"\s*:'),
    CallFormat("JSON", r'\{\s*"(?:arguments|parameters)"\s*:\s*\{[^\n]{0,2000}\}\s*,\s*"name"\s*:'),
    CallFormat("Python", r"\A(?:```\w*\s*)?\[?[A-Za-z_][\w.]*\((?:\w+=|\{|\)\]?\s*\Z)", "pythonic"),
    # On a server that drops special tokens, Mistral's tool name runs into its arguments.
    CallFormat("Mistral", r'\A[A-Za-z_][\w-]*\{\s*["}]', "mistral"),
)


def unparsed_call_format(turn: Turn) -> CallFormat | None:
    """Return the format of a call that the model wrote as text, in a turn for which the server reported no call."""
    if turn.calls:
        return None
    # A model may draft a call as it reasons, so reasoning counts only where nothing followed it. Harmony's calls are
    # taken out of the speech along with its reasoning.
    if re.search(_HARMONY.pattern, turn.reasoning):
        return _HARMONY
    written = turn.text or turn.reasoning
    return next((candidate for candidate in _FORMATS if re.search(candidate.pattern, written)), None)
