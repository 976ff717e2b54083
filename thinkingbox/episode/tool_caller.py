"""Decides who may call which of an episode's tools, sends a call to the backend, and describes it as an event."""

from contextlib import AbstractContextManager
from typing import Literal

from thinkingbox.base.records.dual_control import Control, from_ask_user, offered_tools, to_ask_user
from thinkingbox.base.records.events import Event, MalformedCallKind, ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json, sanitize_json
from thinkingbox.base.records.task import Setting
from thinkingbox.episode import call_arguments
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.episode.conversation import ENDED
from thinkingbox.episode.ending_rules import EndingRules

Caller = Literal["agent", "user"]
_MAX_TOOL_NAME_LENGTH = 200


class ToolCaller:
    """The tools of one episode, for the agent and for the user."""

    def __init__(self, backend: Backend, setting: Setting, control: Control, ending_rules: EndingRules) -> None:
        self.backend = backend
        self._setting = setting
        self._control = control
        self._ending_rules = ending_rules
        self._agent_tools: list[ToolSpec] | None = None

    async def agent_tools(self) -> list[ToolSpec]:
        if self._agent_tools is None:
            served = offered_tools(await self.backend.list_tools(), self._setting.user_tools, self._control)
            self._agent_tools = self._ending_rules.offered_tools(served)
        return self._agent_tools

    async def call(
        self, actor: Caller, tool: str, sent: Json | str | None, catching_errors: AbstractContextManager[None]
    ) -> tuple[Event, ToolResult]:
        """Make a call. One that crashes the server gets an event too, once `catching_errors` has taken the exception."""
        tool = sanitize_json(tool[:_MAX_TOOL_NAME_LENGTH])
        arguments = call_arguments.decode(sent)
        setting = self._setting
        result = ToolResult(text=ENDED, error=True)
        effects = []
        slip: MalformedCallKind | None = None
        side = actor
        with catching_errors:
            is_restricted = actor == "user" or setting.user_actions
            if is_restricted and (refusal := await self._refusal_to(actor, tool)):
                result = ToolResult(text=refusal, error=True)
                slip = "invented_tool"
            elif isinstance(arguments, str):
                result = ToolResult(text=call_arguments.refusal(tool, setting.phrases), error=True)
                slip = "invalid_arguments"
            else:
                served = to_ask_user(tool, arguments) if tool in setting.user_actions else (tool, arguments)
                side = "user" if from_ask_user(tool, arguments)[0] in setting.user_actions else "agent"
                answer = await self.backend.call(*served)
                effects = await self.backend.effects()
                result = answer
                slip = await self._slip_in(tool, arguments, result)
        event = Event(
            actor=actor,
            kind="call",
            tool=tool,
            arguments=arguments,
            side=side,
            slip=slip if actor == "agent" else None,
            effects=effects,
            **vars(result),
        )
        return event, result

    async def _refusal_to(self, actor: Caller, tool: str) -> str | None:
        """Return why this side may not call the tool. Under dual control, the server has the tools of both sides."""
        setting = self._setting
        allowed = [spec.name for spec in await self.agent_tools()] if actor == "agent" else setting.user_actions
        if tool in allowed:
            return None
        if tool in setting.user_actions:
            return setting.phrases.users_own.format(tool=tool)
        return setting.phrases.unknown_tool(tool, allowed)

    async def _slip_in(self, tool: str, arguments: Json, result: ToolResult) -> MalformedCallKind | None:
        """Name the mistake in the form of a call that reached the server, if it has one."""
        if not result.error and not call_arguments.might_nest_text(arguments):
            return None
        spec = next((spec for spec in await self.agent_tools() if spec.name == tool), None)
        if spec is None:
            return "invented_tool"
        user_actions = self._setting.user_actions
        if user_actions and from_ask_user(tool, arguments)[0] not in {tool, *user_actions}:
            return "invented_tool"
        if not result.error and call_arguments.nests_text(arguments, spec.input_schema):
            return "nested_json_text"
        return None
