"""A server's tools in the form that a provider takes, and the model's calls in the form that the server takes.

A tool that the provider takes already is sent as it is.
"""

import json
import re
from functools import lru_cache

from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.models.interface import ToolCall
from thinkingbox.models.providers.quirk_patterns import Quirk
from thinkingbox.models.tool_schemas.gemini import GeminiSchema
from thinkingbox.models.tool_schemas.json_schema import in_words, paragraphs, rewritten, unused
from thinkingbox.models.tool_schemas.key_aliases import CLAUDE_KEY, GEMINI_KEY, Keys, with_real_name
from thinkingbox.models.tool_schemas.repairs import as_plain_object, up_to_date, with_items

_LONGEST_DESCRIPTION = 1024
_CONTINUED = " (Continued in the description of the parameters.)"


class ToolForm:
    """One tool as the model sees it."""

    def __init__(self, tool: ToolSpec, name: str, quirks: frozenset[Quirk]) -> None:
        self.real_name, self.name = tool.name, name
        allowed = GEMINI_KEY if Quirk.GEMINI_TOOLS in quirks else CLAUDE_KEY if Quirk.CLAUDE_TOOLS in quirks else None
        self._keys = Keys(rewritten(tool.input_schema, up_to_date), allowed)
        schema, taken_off = as_plain_object(self._keys.renamed_schema())
        self._gemini = None
        told = in_words(taken_off)
        if Quirk.GEMINI_TOOLS in quirks:
            self._gemini = GeminiSchema(schema, takes_formats=Quirk.NO_FORMATS not in quirks)
            schema, told = self._gemini.schema, self._gemini.in_words(taken_off)
        elif Quirk.OPENAI_TOOLS in quirks:
            schema = rewritten(schema, with_items)
        description = paragraphs(tool.description, told)
        if name != tool.name:  # The instructions and the server's errors use the real one.
            description = with_real_name(description, tool.name)
        self.parameters: Json | None = schema
        if self._gemini and not schema["properties"]:  # Gemini refuses an object with no properties.
            self.parameters, description = None, paragraphs(description, schema.get("description"))
        self.description = description
        if Quirk.SHORT_DESCRIPTIONS in quirks:
            self._fit_description(schema)

    def _fit_description(self, schema: Json) -> None:
        if len(self.description) > _LONGEST_DESCRIPTION:
            start = self.description[: _LONGEST_DESCRIPTION - len(_CONTINUED)].rsplit(" ", 1)[0]
            rest = self.description[len(start) :].strip()
            self.parameters = schema | {"description": paragraphs(rest, schema.get("description"))}
            self.description = start + _CONTINUED
        self.description = self.description or self.name

    def real_arguments(self, written: str) -> str:
        """Arguments that need no change, or that are not JSON, stay just as the model wrote them."""
        try:
            arguments = json.loads(written)
            real = self._keys.restored(self._gemini.decoded(arguments) if self._gemini else arguments)
            return written if real == arguments else json.dumps(real, ensure_ascii=False)
        except (ValueError, RecursionError):
            return written


class ToolForms:
    def __init__(self, tools: list[ToolSpec], quirks: frozenset[Quirk]) -> None:
        self._starts_with_letter = Quirk.GEMINI_TOOLS in quirks
        self.forms: list[ToolForm] = []
        taken = {tool.name for tool in tools}
        for tool in tools:
            name = tool.name if self._legal(tool.name) == tool.name else unused(self._legal(tool.name), taken)
            taken.add(name)
            self.forms.append(ToolForm(tool, name, quirks))
        # The model may have read a real name in its instructions, so that is as good as the alias.
        self._by_name = {name: form for form in self.forms for name in (form.real_name, form.name)}

    def for_server(self, call: ToolCall) -> ToolCall:
        form = self._by_name.get(call.tool)
        return ToolCall(call.id, form.real_name, form.real_arguments(call.arguments)) if form else call

    def name_in_history(self, written: str) -> str:
        """Providers hold the names in a history to the same rules, even that of a tool that the model made up."""
        form = self._by_name.get(written)
        return form.name if form else self._legal(written)

    def _legal(self, name: str) -> str:
        name = re.sub(r"[^a-zA-Z0-9_-]", "_", name) or "_"
        return (f"_{name}" if self._starts_with_letter and name[0] in "-0123456789" else name)[:64]


def forms_of(tools: list[ToolSpec], quirks: frozenset[Quirk], *, closed: bool = False) -> ToolForms:
    """Convert a set of tools, once for all the trials that have it. A `closed` tool takes no other arguments."""
    return _converted(json.dumps([(tool.name, tool.description, tool.input_schema) for tool in tools]), quirks, closed)


@lru_cache(maxsize=64)
def _converted(encoded: str, quirks: frozenset[Quirk], closed: bool) -> ToolForms:
    closing = {"additionalProperties": False} if closed else {}
    tools = [
        ToolSpec(name=name, description=description, input_schema=schema | closing)
        for name, description, schema in json.loads(encoded)
    ]
    return ToolForms(tools, quirks)
