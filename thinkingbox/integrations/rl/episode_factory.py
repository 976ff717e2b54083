"""Creates the episodes of one server or trainer, which share settings and a user model."""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveInt
from typing_extensions import TypedDict

from thinkingbox.base.async_bridge import run_in_background
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.text_files import load_env_file
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.task import Task
from thinkingbox.episode.users.interface import CallUserTool
from thinkingbox.episode.users.model_user import ModelUser
from thinkingbox.episode.users.personas import persona_for
from thinkingbox.integrations.rl.open_tasks import open_tasks
from thinkingbox.integrations.rl.rewards import RewardKind
from thinkingbox.integrations.rl.rollout import Rollout
from thinkingbox.integrations.rl.server_rollout import ServerRollout
from thinkingbox.integrations.rl.splits import ResetArguments
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model
from thinkingbox.runner.options import read_options, read_typed_options
from thinkingbox.runner.plan.build_plan import default_plan, with_growth
from thinkingbox.runner.plan.participants import apply_participant_options
from thinkingbox.runner.preflight.opening_checks import probe_roles
from thinkingbox.suites.installed.catalog import CORE


class _UserInBackground(ModelUser):
    """Runs on the background loop, because a model's client belongs to one loop and episodes are stepped from any."""

    async def reply(self, heard: str, act: CallUserTool) -> str:
        return await asyncio.wrap_future(run_in_background(super().reply(heard, act)))


class EnvironmentSettings(TypedDict, total=False):
    """The settings of a training environment, which are also options of `thinkingbox serve --openenv`."""

    suite: str | Path
    reward: RewardKind
    max_steps: PositiveInt
    fresh: str | int
    train_seed: Annotated[int, Field(ge=0, lt=2**64)]
    user_model: str
    user_base_url: str
    user_headers: Sequence[str]
    user_settings: Mapping[str, Any]
    persona: str


class EpisodeFactory:
    def __init__(self, given: Mapping[str, Any]) -> None:
        settings = read_typed_options(EnvironmentSettings, given)
        self._reward = settings.get("reward", "binary")
        self._limits = with_growth(Limits(max_steps=settings.get("max_steps", Limits().max_steps)), settings)
        if "user_model" in settings:
            load_env_file()
        user_options = {
            name: settings.get(name)
            for name in ("user_model", "user_base_url", "user_headers", "user_settings", "persona")
        }
        self._plan = apply_participant_options(default_plan(), None, read_options(user_options))
        self._user = self._plan.user_spec
        self.control = self._user.control
        self._user_model = Model(self._user.model, "user", self._plan.max_retries) if self._user.model else None
        fresh = str(settings["fresh"]) if "fresh" in settings else None
        self.tasks = open_tasks(settings.get("suite", CORE), settings.get("train_seed", 0), fresh)

    async def begin(self, request: ResetArguments) -> Rollout:
        """Start an episode on the first task drawn that satisfies the reset's arguments."""
        for task_id in self.tasks.candidates(request):
            ready = await self.tasks.ready(task_id)
            if request.allows(ready.task.solution.depth):
                kind = ServerRollout if ready.task.setting.is_external else Rollout
                rollout = kind(ready, self._limits, self._user_for(ready.task), self.control, self._reward)
                await rollout.start()
                return rollout
        raise InputError(f"No task was drawn that has all of {request.task_filter.plain()}. Widen the depth.")

    async def check(self) -> None:
        """Draw a task and call the user model once, so that a wrong API key is reported before any episode."""
        rollout = await self.begin(ResetArguments(seed=0))
        await rollout.aclose()
        await probe_roles(self._plan, list(self._plan.models), rollout.task, UsageMeter())

    def close(self) -> None:
        if self._user_model:
            run_in_background(self._user_model.endpoint.clients.close()).result()

    def _user_for(self, task: Task) -> ModelUser | None:
        """Return a model user, or None for the scripted user."""
        if not (self._user_model and self._user.persona):
            return None
        persona = persona_for(self._user.persona, task.id, secrets.randbits(16))
        return _UserInBackground(task, self.control, self._user_model, persona, UsageMeter())
