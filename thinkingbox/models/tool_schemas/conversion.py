"""Converts a server's tools to the form that a provider accepts, and the model's calls back to the server's form.

A tool that the provider already accepts is sent unchanged.
"""

import json
import re
from functools import lru_cache

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.models.interface import ToolCall
from thinkingbox.models.providers.quirks import Quirk
from thinkingbox.models.tool_schemas.gemini import GeminiSchema
from thinkingbox.models.tool_schemas.json_schema import in_words, map_schemas, paragraphs, unused_name
from thinkingbox.models.tool_schemas.key_aliases import CLAUDE_KEY, GEMINI_KEY, KeyAliases, with_real_name
from thinkingbox.models.tool_schemas.repairs import as_plain_object, modernize, with_items

_MAX_DESCRIPTION_LENGTH = 1024
_CONTINUED = " (Continued in the description of the parameters.)"


class ConvertedTool:
    """One tool as the model sees it: its `name`, `description` and `parameters`."""

    def __init__(self, tool: ToolSpec, name: str, quirks: frozenset[Quirk]) -> None:
        self.real_name = tool.name
        self.name = name
        allowed = None
        if Quirk.GEMINI_TOOLS in quirks:
            allowed = GEMINI_KEY
        elif Quirk.CLAUDE_TOOLS in quirks:
            allowed = CLAUDE_KEY
        self._keys = KeyAliases(map_schemas(tool.input_schema, modernize), allowed)
        schema, taken_off = as_plain_object(self._keys.renamed_schema())
        self._gemini = None
        note = in_words(taken_off)
        if Quirk.GEMINI_TOOLS in quirks:
            self._gemini = GeminiSchema(schema, takes_formats=Quirk.NO_FORMATS not in quirks)
            schema = self._gemini.schema
            note = self._gemini.in_words(taken_off)
        elif Quirk.OPENAI_TOOLS in quirks:
            schema = map_schemas(schema, with_items)
        description = paragraphs(tool.description, note)
        if name != tool.name:  # The instructions and the server's errors use the real one.
            description = with_real_name(description, tool.name)
        self.parameters: Json | None = schema
        if self._gemini and not schema["properties"]:  # Gemini refuses an object with no properties.
            self.parameters = None
            description = paragraphs(description, schema.get("description"))
        self.description = description
        if Quirk.SHORT_DESCRIPTIONS in quirks:
            self._fit_description(schema)

    def _fit_description(self, schema: Json) -> None:
        """Move the end of a long description to the parameters, and fill in an empty one."""
        if len(self.description) > _MAX_DESCRIPTION_LENGTH:
            start = self.description[: _MAX_DESCRIPTION_LENGTH - len(_CONTINUED)].rsplit(" ", 1)[0]
            rest = self.description[len(start) :].strip()
            self.parameters = schema | {"description": paragraphs(rest, schema.get("description"))}
            self.description = start + _CONTINUED
        self.description = self.description or self.name

    def real_arguments(self, written: str) -> str:
        """Return arguments in the server's form, or as written if they need no change or are not JSON."""
        try:
            arguments = json.loads(written)
            real = self._keys.restore(self._gemini.decode(arguments) if self._gemini else arguments)
            return written if real == arguments else json.dumps(real, ensure_ascii=False)
        except (ValueError, RecursionError):
            return written


class ConvertedTools:
    """A server's tools as the model sees them, each under a name that the provider accepts."""

    def __init__(self, tools: list[ToolSpec], quirks: frozenset[Quirk]) -> None:
        self._starts_with_letter = Quirk.GEMINI_TOOLS in quirks
        self.tools: list[ConvertedTool] = []
        taken = {tool.name for tool in tools}
        for tool in tools:
            name = self._legal_name(tool.name)
            if name != tool.name:
                name = unused_name(name, taken)
            taken.add(name)
            self.tools.append(ConvertedTool(tool, name, quirks))
        # The model may have read a real name in its instructions, so that is as good as the alias.
        self._by_name = {name: tool for tool in self.tools for name in (tool.real_name, tool.name)}

    def restore_call(self, call: ToolCall) -> ToolCall:
        """Return a model's call with the server's names for the tool and its arguments."""
        tool = self._by_name.get(call.tool)
        return ToolCall(call.id, tool.real_name, tool.real_arguments(call.arguments)) if tool else call

    def name_in_history(self, written: str) -> str:
        """Return the name to send back for a call. Even a name that the model made up must be legal."""
        tool = self._by_name.get(written)
        return tool.name if tool else self._legal_name(written)

    def _legal_name(self, name: str) -> str:
        name = re.sub(r"[^a-zA-Z0-9_-]", "_", name) or "_"
        if self._starts_with_letter and name[0] in "-0123456789":
            name = f"_{name}"
        return name[:64]


def convert_tools(tools: list[ToolSpec], quirks: frozenset[Quirk], *, closed: bool = False) -> ConvertedTools:
    """Convert a set of tools, once for all the trials that use it. `closed` forbids undeclared arguments."""
    encoded = json.dumps([(tool.name, tool.description, tool.input_schema) for tool in tools])
    return _convert_cached(encoded, quirks, closed)


@lru_cache(maxsize=64)
def _convert_cached(encoded: str, quirks: frozenset[Quirk], closed: bool) -> ConvertedTools:
    closing = {"additionalProperties": False} if closed else {}
    tools = [
        ToolSpec(name=name, description=description, input_schema=schema | closing)
        for name, description, schema in json.loads(encoded)
    ]
    return ConvertedTools(tools, quirks)
