"""Environments for the `environment_factory` of TRL's `GRPOTrainer`. They run in its process and do not import TRL."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Unpack

from thinkingbox.agents.tool_only_episode import prompt_for
from thinkingbox.base.async_bridge import run_in_background
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.integrations.rl.episode_factory import EnvironmentSettings, EpisodeFactory
from thinkingbox.integrations.rl.open_tasks import open_tasks
from thinkingbox.integrations.rl.rollout import Rollout
from thinkingbox.integrations.rl.splits import ResetArguments, TaskFilter, require_known
from thinkingbox.integrations.rl.task_source import InstalledTasks, Toolbox
from thinkingbox.integrations.rl.tool_methods import method_for
from thinkingbox.models.wire.history import result_text
from thinkingbox.suites.installed.catalog import CORE

__all__ = ["environment_factory", "training_rows"]


def environment_factory(**settings: Unpack[EnvironmentSettings]) -> dict[str, Callable[[], Any]]:
    """Return a factory for each domain, since each has its own tools. A row's `environment` picks one."""
    factory = EpisodeFactory(settings)
    if settings.get("user_model"):
        run_in_background(factory.check()).result()
    toolboxes = factory.tasks.toolboxes(factory.control)
    return {name: partial(_class_for(name, toolbox), factory) for name, toolbox in toolboxes.items()}


def training_rows(seeds: Iterable[int], *, suite: str | Path = CORE, **task_filter: Any) -> list[Json]:
    """Return a row for each seed, for `datasets.Dataset.from_list`.

    The keywords `domain`, `workflow`, `tag`, `level` and `depth` restrict the tasks, as they do in a reset. So does
    `split`, for a suite in a folder.
    """
    if isinstance(seeds, int):
        raise InputError(f"training_rows takes a seed for each row, such as range({seeds}), and not a number of rows.")
    tasks = open_tasks(suite)
    keywords = [*TaskFilter.model_fields, *([] if isinstance(tasks, InstalledTasks) else ["split"])]
    require_known("argument", task_filter, keywords)
    request = ResetArguments.read(task_filter)
    columns = (
        {"domain": tasks.domains} | request.task_filter.plain() | request.model_dump(include={"split"} & {*task_filter})
    )
    rows = []
    for seed in seeds:
        task_id = next(tasks.candidates(ResetArguments.read({**task_filter, "seed": seed})))
        tokens = tasks.tokens_of(task_id)
        lengths = {"prompt_tokens": tokens and tokens.prompt, "completion_tokens": tokens and tokens.completion}
        rows.append({"environment": tasks.environment_of(task_id), "seed": seed, **columns, **lengths})
    return rows


class _Environment:
    """The base class of a domain's environment.

    TRL offers the model every public method except `reset` and `get_reward`, and reuses an instance for many
    episodes.
    """

    _domain: ClassVar[str]

    def __init__(self, factory: EpisodeFactory) -> None:
        self._factory = factory
        self._rollout: Rollout | None = None

    def reset(self, **row: Any) -> str:
        given = {name: row[name] for name in ResetArguments.model_fields if row.get(name) is not None}
        if "task_id" in given:
            given = {"task_id": given["task_id"]}
        elif "seed" not in given:
            raise InputError("A row needs a seed or a task_id, or the rollouts of one group would get different tasks.")
        if self._rollout:
            self._rollout.close()
        request = ResetArguments.read(given if "task_id" in given else {"domain": self._domain} | given)
        self._rollout = rollout = run_in_background(self._factory.begin(request)).result()
        if rollout.task.domain != self._domain:
            raise InputError(
                f"{rollout.task.id} needs the environment {rollout.task.domain!r}, and not {self._domain!r}."
            )
        return prompt_for(rollout.session)

    def get_reward(self) -> float | None:
        """Return the reward, or None after a harness error. TRL then leaves the rollout out of its group."""
        run_in_background(self._open().finish()).result()
        return self._open().reward

    def _open(self) -> Rollout:
        """Return the open rollout. This is not a property, because TRL evaluates properties as it looks for tools."""
        if self._rollout is None:
            raise InputError("No episode is open. Call reset first.")
        return self._rollout


def _class_for(name: str, toolbox: Toolbox) -> type[_Environment]:
    """Return a class with a method for each of a domain's tools. TRL logs the reward under the class's name."""
    methods = {}
    for tool in toolbox.tools:
        # TRL finds a tool by a public attribute, and calls it by the function's own name.
        is_hidden = tool.name.startswith("_") or hasattr(_Environment, tool.name)
        methods[f"tool {tool.name}" if is_hidden else tool.name] = method_for(tool, toolbox.phrases, _call)
    return type(name, (_Environment,), {"_domain": toolbox.domain, **methods})


def _call(environment: _Environment, tool: str, arguments: Json) -> str:
    return result_text(run_in_background(environment._open().call(tool, arguments)).result())
