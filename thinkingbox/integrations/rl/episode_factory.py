"""What the episodes of one server or one trainer share."""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, PositiveInt
from typing_extensions import TypedDict

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.text_files import load_env_file
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.manifest import suite_named
from thinkingbox.episode.users.interface import Act
from thinkingbox.episode.users.model_user import ModelUser
from thinkingbox.episode.users.personas import persona_for
from thinkingbox.integrations.rl.background_loop import in_background
from thinkingbox.integrations.rl.ready_tasks import shelf
from thinkingbox.integrations.rl.rewards import RewardKind
from thinkingbox.integrations.rl.rollout import Rollout
from thinkingbox.integrations.rl.splits import Choice, candidates, split_of
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model
from thinkingbox.runner.options import read_as, read_options
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.runner.plan.participants import recast
from thinkingbox.runner.preflight.opening_checks import probe
from thinkingbox.suites.installed.catalog import CORE


class _UserInBackground(ModelUser):
    """A model's client belongs to one event loop, and episodes may be stepped from any."""

    async def reply(self, heard: str, act: Act) -> str:
        return await asyncio.wrap_future(in_background(super().reply(heard, act)))


class Settings(TypedDict, total=False):
    suite: str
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
        settings = read_as(Settings, given)
        self.train_seed, self._reward = settings.get("train_seed", 0), settings.get("reward", "binary")
        self.suite = suite_named(settings.get("suite", CORE))
        self._fresh = str(settings["fresh"]) if "fresh" in settings else None
        self._limits = Limits(max_steps=settings.get("max_steps", Limits().max_steps))
        if "user_model" in settings:
            load_env_file()
        casting = {
            name: settings.get(name)
            for name in ("user_model", "user_base_url", "user_headers", "user_settings", "persona")
        }
        self._plan = plan = recast(default_plan(), None, read_options(casting))
        self.control = plan.control
        self._user = plan.user and Model(plan.user, "user", plan.max_retries)

    async def begin(self, choice: Choice) -> Rollout:
        for task_id in candidates(choice, self.train_seed, self.suite):
            ready = await shelf().get(task_id, self._fresh if split_of(task_id) == "test" else None)
            if choice.allows(ready.task.solution.depth):
                rollout = Rollout(ready, self._limits, self._user_for(ready.task), self.control, self._reward)
                await rollout.start()
                return rollout
        raise InputError(f"No task was drawn that has all of {choice.narrowing.plain()}. Widen the depth.")

    async def check(self) -> None:
        """Draw a task, and ask the user model for one answer, so that a wrong key shows before any episode."""
        rollout = await self.begin(Choice(seed=0))
        rollout.close()
        await probe(self._plan, list(self._plan.models), rollout.task, UsageMeter())

    def close(self) -> None:
        if self._user:
            in_background(self._user.endpoint.clients.close()).result()

    def _user_for(self, task: Task) -> ModelUser | None:
        if not (self._user and self._plan.persona):
            return None
        persona = persona_for(self._plan.persona, task.id, secrets.randbits(16))
        return _UserInBackground(task, self.control, self._user, persona, UsageMeter())
