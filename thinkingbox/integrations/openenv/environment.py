"""The OpenEnv environment. The server runs one for each client, and it also works without a server."""

from importlib.metadata import version
from typing import Any, Self, Unpack
from uuid import uuid4

from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.mcp_types import CallToolAction, ListToolsAction, Tool, ToolError, ToolErrorType
from openenv.core.env_server.types import Action, EnvironmentMetadata

from thinkingbox.agents.tool_only_episode import instructions_for
from thinkingbox.base.async_bridge import run_in_background
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json, sanitize_json
from thinkingbox.integrations.openenv.messages import ThinkingboxObservation, ThinkingboxState
from thinkingbox.integrations.rl import splits
from thinkingbox.integrations.rl.episode_factory import EnvironmentSettings, EpisodeFactory
from thinkingbox.integrations.rl.rollout import Rollout

NAME = "thinkingbox"
DESCRIPTION = "Stateful business tasks for tool-using agents, graded on the state that they leave in a database."
MAX_LISTED = 1000
_NO_EPISODE = (
    "No episode is open. Call reset first. On a server an episode lives on one WebSocket, and not across HTTP routes."
)
_CLOSED = "This environment is closed, as a server's is when it stays idle for too long. Open a new one."


def _tools(rollout: Rollout) -> list[Tool]:
    return [Tool(name=t.name, description=t.description, input_schema=t.input_schema) for t in rollout.session.tools]


class SharedEnvironment(Environment[Action, ThinkingboxObservation, ThinkingboxState]):
    """One client's environment, over a shared factory. OpenEnv creates one per request, so it starts empty."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, factory: EpisodeFactory) -> None:
        super().__init__()
        self._factory = factory
        self._rollout: Rollout | None = None
        self._episode_id: str | None = None
        self._steps = 0
        self._closed = False

    def reset(self, seed: int | None = None, episode_id: str | None = None, **request: Any) -> ThinkingboxObservation:
        """Start an episode, by `task_id`, by `split` and `index`, or by `seed`, `split` and a `TaskFilter`'s fields."""
        return run_in_background(self.reset_async(seed, episode_id, **request)).result()

    def step(self, action: Action, timeout_s: float | None = None, **_: Any) -> ThinkingboxObservation:
        return run_in_background(self.step_async(action)).result()

    async def reset_async(
        self, seed: int | None = None, episode_id: str | None = None, **request: Any
    ) -> ThinkingboxObservation:
        if self._closed:  # OpenEnv leaves the socket of an idle client open, and no longer counts it.
            raise InputError(_CLOSED)
        arguments = splits.ResetArguments.read({**request, "seed": seed})
        if self._rollout and self._rollout.task.setting.is_external:  # The next episode may need the same server.
            next(self._factory.tasks.candidates(arguments))  # A reset that names no task leaves the episode open.
            await self._rollout.aclose()
            self._rollout = None
        rollout = await self._factory.begin(arguments)
        self._drop()
        self._rollout = rollout
        self._episode_id = str(uuid4() if episode_id is None else episode_id)
        task = rollout.task
        told = {"task_id": task.id, "instructions": instructions_for(rollout.session), "opening": task.opening}
        # OpenEnv's MCP client keeps only the fields that it knows, and the metadata.
        return ThinkingboxObservation.model_validate(told | {"tools": _tools(rollout), "metadata": told})

    async def step_async(self, action: Action, timeout_s: float | None = None, **_: Any) -> ThinkingboxObservation:
        if not isinstance(action, CallToolAction | ListToolsAction):
            raise InputError(f"An action is a CallToolAction or a ListToolsAction, not {type(action).__name__}.")
        rollout = self._rollout
        if rollout is None:
            raise InputError(_CLOSED if self._closed else _NO_EPISODE)
        self._steps += 1
        was_over = rollout.verdict is not None
        seen = await self._call(rollout, action) if isinstance(action, CallToolAction) else {"tools": _tools(rollout)}
        verdict = rollout.verdict
        if verdict is None:
            return ThinkingboxObservation(**seen, reward=0.0)
        fault = rollout.fault
        ending: Json = {
            "task_id": rollout.task.id,
            **verdict.model_dump(mode="json", include={"outcome", "stop_reason", "findings"}),
        }
        if fault:
            ending["fault"] = fault.splitlines()[-1]
        # The reward is given once, so that stepping past the end cannot raise the sum over the steps.
        reward = 0.0 if was_over and not fault else rollout.reward
        return ThinkingboxObservation(**seen, **ending, done=True, reward=reward, metadata=ending)

    @staticmethod
    async def _call(rollout: Rollout, action: CallToolAction) -> Json:
        result = await rollout.call(action.tool_name, action.arguments)
        seen: Json = {"tool_name": sanitize_json(action.tool_name), "result": result.text}
        if result.error:
            known = any(tool.name == action.tool_name for tool in rollout.session.tools)
            kind = ToolErrorType.EXECUTION_ERROR if known else ToolErrorType.TOOL_NOT_FOUND
            seen["error"] = ToolError(error_type=kind, message=result.text)
        return seen

    @property
    def state(self) -> ThinkingboxState:
        rollout = self._rollout
        return ThinkingboxState(
            episode_id=self._episode_id,
            step_count=self._steps,
            task_id=rollout.task.id if rollout else None,
            outcome=rollout.verdict.outcome if rollout and rollout.verdict else None,
            reward=rollout.reward if rollout else None,
        )

    def get_metadata(self) -> EnvironmentMetadata:
        return EnvironmentMetadata(name=NAME, description=DESCRIPTION, version=version(NAME))

    def list_splits(self) -> list[str]:
        return list(splits.SPLITS)

    def num_tasks(self, split: str) -> int:
        return self._factory.tasks.size_of(splits.parse_split(split))

    def list_tasks(self, split: str) -> list[Json]:
        """Return a split's first thousand tasks. The split `train` may be endless."""
        return self.get_task_range(split, 0, MAX_LISTED)

    def get_task(self, split: str, index: int) -> Json:
        position = range(self.num_tasks(split))[index]
        return self._factory.tasks.describe(splits.parse_split(split), position)

    def get_task_range(self, split: str, start: int | None = None, stop: int | None = None) -> list[Json]:
        indexes = range(self.num_tasks(split))[start:stop]
        if len(indexes) > MAX_LISTED:
            raise InputError(f"Ask for at most {MAX_LISTED:,} tasks at a time, with start and stop.")
        return [self.get_task(split, index) for index in indexes]

    def close(self) -> None:
        self._closed = True
        self._drop()

    def _drop(self) -> None:
        if self._rollout:
            self._rollout.close()
        self._rollout = None
        self._episode_id = None
        self._steps = 0


class ThinkingboxEnvironment(SharedEnvironment):
    """The environment without a server. It takes the same settings as `thinkingbox serve --openenv`."""

    def __init__(self, **settings: Unpack[EnvironmentSettings]) -> None:
        super().__init__(EpisodeFactory(settings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        super().close()
        self._factory.close()
