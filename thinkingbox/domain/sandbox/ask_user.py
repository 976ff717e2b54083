"""`ask_user`: the one tool through which a sandbox serves the user's own."""

from collections.abc import Mapping

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.dual_control import ACTION, ASK_USER, unrelayed
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.domain.sandbox.db import Refusal
from thinkingbox.domain.sandbox.tools import ServedTool


class Relay:
    """Its arguments are the action and, all optional, those of every action. Some providers refuse an open object."""

    def __init__(self, tools: Mapping[str, ServedTool], phrases: Phrases) -> None:
        self._tools, self._phrases = tools, phrases
        parts: Json = {ACTION: {"enum": list(tools), "type": "string"}}
        for tool in tools.values():
            for name, schema in tool.spec.input_schema.get("properties", {}).items():
                bare = {key: value for key, value in schema.items() if key != "default"}
                if parts.setdefault(name, bare) | {"description": ""} != bare | {"description": ""}:
                    raise AuthoringError(
                        f"The user's tool {tool.spec.name} must call its argument {name!r} something else: "
                        f"{ASK_USER} already has one of that name, with another type."
                    )
        schema = {"properties": parts, "required": [ACTION], "type": "object"}
        self.spec = ToolSpec(name=ASK_USER, description=phrases.ask_user, input_schema=schema, writes=True)

    def resolve(self, arguments: Json) -> tuple[ServedTool, Json]:
        """A model may fill the arguments of other actions with null."""
        name, given = unrelayed(ASK_USER, arguments)
        if name not in self._tools:
            problem = self._phrases.unknown_action(str(arguments.get(ACTION, "")), self._tools)
            raise Refusal(self._phrases.invalid_arguments.format(tool=ASK_USER, problem=problem))
        return self._tools[name], {name: value for name, value in given.items() if value is not None}
