"""The tool `ask_user`, through which a sandbox serves all of the user's tools."""

from collections.abc import Mapping

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.dual_control import ACTION, ASK_USER, from_ask_user
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.domain.sandbox.db import Refusal
from thinkingbox.domain.sandbox.tools import ServedTool


class AskUserTool:
    """The schema of `ask_user`, and the translation of its calls.

    The schema has the action and, as optional arguments, those of every action, since some providers refuse an
    open object.
    """

    def __init__(self, tools: Mapping[str, ServedTool], phrases: Phrases) -> None:
        self._tools = tools
        self._phrases = phrases
        properties: Json = {ACTION: {"enum": list(tools), "type": "string"}}
        for tool in tools.values():
            for name, schema in tool.spec.input_schema.get("properties", {}).items():
                bare = {key: value for key, value in schema.items() if key != "default"}
                first = properties.setdefault(name, bare)
                if first | {"description": ""} != bare | {"description": ""}:
                    raise AuthoringError(
                        f"The user's tool {tool.spec.name} must call its argument {name!r} something else: "
                        f"{ASK_USER} already has one of that name, with another type."
                    )
        schema = {"properties": properties, "required": [ACTION], "type": "object"}
        self.spec = ToolSpec(name=ASK_USER, description=phrases.ask_user, input_schema=schema, writes=True)

    def resolve(self, arguments: Json) -> tuple[ServedTool, Json]:
        """Return the user's tool that a call names, and its arguments without the nulls sent for other actions."""
        name, given = from_ask_user(ASK_USER, arguments)
        if name not in self._tools:
            problem = self._phrases.unknown_action(str(arguments.get(ACTION, "")), self._tools)
            raise Refusal(self._phrases.invalid_arguments.format(tool=ASK_USER, problem=problem))
        return self._tools[name], {name: value for name, value in given.items() if value is not None}
