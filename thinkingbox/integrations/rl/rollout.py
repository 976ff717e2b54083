"""One training episode. The policy acts only through tools, and its last call brings the verdict and the reward."""

import logging
from contextlib import nullcontext

from thinkingbox.agents.session import Session
from thinkingbox.agents.tool_only_episode import call_or_say
from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.dual_control import Control, offered_tools
from thinkingbox.base.records.events import ERROR_STOP_REASONS, ToolResult, ToolSpec
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Setting
from thinkingbox.base.records.trial import Verdict
from thinkingbox.base.secret_detection import redact_possible_keys
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.episode.backends.interface import DirectBackend, OpenBackend
from thinkingbox.episode.conversation_tools import end_conversation, message_user
from thinkingbox.episode.episode import Episode
from thinkingbox.episode.users.interface import User
from thinkingbox.integrations.rl.ready_tasks import ReadyTask
from thinkingbox.integrations.rl.rewards import RewardKind, reward_for


def tools_of(domain: str, control: Control) -> list[ToolSpec]:
    """Return the tools of a rollout in an installed domain."""
    sandbox: Sandbox = plugins.load("sandbox", domain)
    own = offered_tools(sandbox.specs, [tool.spec for tool in sandbox.user_tools.values()], control)
    return _with_conversation_tools(own, sandbox.phrases)


def tools_in(setting: Setting, sandbox: Sandbox | None, control: Control) -> list[ToolSpec]:
    """Return the tools of a rollout. With no sandbox, they are those of the setting's server."""
    own = offered_tools(sandbox.specs if sandbox else setting.tools, setting.user_tools, control)
    return _with_conversation_tools(own, setting.phrases)


def _with_conversation_tools(tools: list[ToolSpec], phrases: Phrases) -> list[ToolSpec]:
    return [*tools, end_conversation(phrases), message_user(phrases)]


class Rollout:
    """One training episode. It calls a sandbox's tools directly, without MCP, and needs no event loop to close."""

    def __init__(
        self, ready: ReadyTask, limits: Limits, user: User | None, control: Control, reward: RewardKind
    ) -> None:
        self.task = task = ready.task
        self.verdict: Verdict | None = None
        self.reward: float | None = None
        self._kind = reward
        self._input_error = ""
        self._instance = None
        backend = None
        if sandbox := task.sandbox:
            self._instance = SandboxInstance(sandbox, task.setting, ready.image, task.now, task.faults, task.races)
            backend = _already_open(DirectBackend(self._instance))
        self.episode = Episode(task, limits=limits, backend=backend, user=user, control=control)
        self.session = Session(self.episode, tools_in(task.setting, sandbox, control))

    async def start(self) -> None:
        await self.episode.__aenter__()

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        result = await call_or_say(self.session, tool, arguments)
        if self.episode.ended:
            await self.finish()
        return result

    async def finish(self) -> Verdict:
        if self.verdict is None:
            try:
                self.verdict = await self._graded()
            except InputError as error:  # An error such as a wrong API key would stop a run. Here it ends one episode.
                self._input_error = str(error)
                self.verdict = Verdict(outcome="error", stop_reason="harness_error")
            self.reward = reward_for(self._kind, self.task, self.episode.events, self.verdict)
            await self.aclose()
            if self.fault:
                logging.getLogger("thinkingbox").error("%s ended in a harness error: %s", self.task.id, self.fault)
        return self.verdict

    @property
    def fault(self) -> str | None:
        """The text of the harness or provider error that ended the episode, if one did. Keys are redacted."""
        if self.verdict is None or self.verdict.stop_reason not in ERROR_STOP_REASONS:
            return None
        ending = next(event for event in reversed(self.episode.events) if event.kind == "end")
        return redact_possible_keys(self._input_error or ending.text).strip()

    def close(self) -> None:
        if self._instance:
            self._instance.close()

    async def aclose(self) -> None:
        self.close()

    async def _graded(self) -> Verdict:
        return await self.episode.finish()


def _already_open(backend: DirectBackend) -> OpenBackend:
    return lambda _: nullcontext(backend)
