"""One training episode. The policy acts only through tools, and its last call brings the verdict and the reward."""

import logging
from contextlib import nullcontext

from thinkingbox.agents.session import Session
from thinkingbox.agents.tool_only_episode import call_or_say
from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.dual_control import Control, offered_tools
from thinkingbox.base.records.events import ERROR_STOP_REASONS, ToolResult, ToolSpec
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.trial import Verdict
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.episode.backends.interface import DirectBackend
from thinkingbox.episode.conversation_tools import end_conversation, message_user
from thinkingbox.episode.episode import Episode
from thinkingbox.episode.users.interface import User
from thinkingbox.integrations.rl.ready_tasks import ReadyTask
from thinkingbox.integrations.rl.rewards import RewardKind, reward_for


def tools_of(domain: str, control: Control) -> list[ToolSpec]:
    """Return the tools of a rollout: the domain's, and those for talking to the user and ending the episode."""
    sandbox: Sandbox = plugins.load("sandbox", domain)
    own = offered_tools(sandbox.specs, [tool.spec for tool in sandbox.user_tools.values()], control)
    return [*own, end_conversation(sandbox.phrases), message_user(sandbox.phrases)]


class Rollout:
    """One training episode. It calls tools directly, without MCP, and holds nothing that needs an event loop to close."""

    def __init__(
        self, ready: ReadyTask, limits: Limits, user: User | None, control: Control, reward: RewardKind
    ) -> None:
        self.task = task = ready.task
        self.verdict: Verdict | None = None
        self.reward: float | None = None
        self._kind = reward
        self._instance = SandboxInstance(
            plugins.load("sandbox", task.domain), task.setting, ready.image, task.now, task.faults, task.races
        )
        backend = DirectBackend(self._instance)
        self.episode = Episode(task, limits=limits, backend=lambda _: nullcontext(backend), user=user, control=control)
        self.session = Session(self.episode, tools_of(task.domain, control))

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
                self.verdict = await self.episode.finish()
            except InputError:  # An error such as a wrong API key would stop a run. Here it ends one episode.
                self.verdict = Verdict(outcome="error", stop_reason="harness_error")
            self.reward = reward_for(self._kind, self.task, self.episode.events, self.verdict)
            self.close()
            if self.fault:
                logging.getLogger("thinkingbox").error("%s ended in a harness error: %s", self.task.id, self.fault)
        return self.verdict

    @property
    def fault(self) -> str | None:
        """The text of the harness or provider error that ended the episode, if one did."""
        if self.verdict is None or self.verdict.stop_reason not in ERROR_STOP_REASONS:
            return None
        return next(event.text for event in reversed(self.episode.events) if event.kind == "end").strip()

    def close(self) -> None:
        self._instance.close()
