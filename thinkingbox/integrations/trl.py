"""Environments for the `environment_factory` of TRL's `GRPOTrainer`. They run in its process, and import none of it."""

import inspect
import json
from collections.abc import Callable, Iterable
from functools import cache, partial
from types import GenericAlias
from typing import Any, ClassVar, Literal, Unpack

from thinkingbox.agents.tool_only_episode import prompt_for
from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.text import joined
from thinkingbox.domain.generation.manifest import manifest_of, suite_named
from thinkingbox.integrations.rl.background_loop import in_background
from thinkingbox.integrations.rl.episode_factory import EpisodeFactory, Settings
from thinkingbox.integrations.rl.rollout import Rollout, tools_of
from thinkingbox.integrations.rl.splits import Choice, Narrowing, candidates
from thinkingbox.models.wire.history import result_text
from thinkingbox.suites.installed.catalog import CORE, draw_of

__all__ = ["environment_factory", "training_rows"]

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}


def environment_factory(**settings: Unpack[Settings]) -> dict[str, Callable[[], Any]]:
    """A factory for each installed domain, since each has its own tools. A row's `environment` picks one."""
    arena = EpisodeFactory(settings)
    if settings.get("user_model"):
        in_background(arena.check()).result()
    return {name: partial(_class_for(name, arena.control), arena) for name in plugins.installed("domain")}


def training_rows(seeds: Iterable[int], *, suite: str = CORE, **narrowing: Any) -> list[Json]:
    """A row for each seed, for `datasets.Dataset.from_list`. It takes the `domain`, `workflow`, `tag` and `depth` of reset."""
    if odd := sorted(narrowing.keys() - Narrowing.model_fields.keys()):
        raise InputError(unknown("argument", odd[0], Narrowing.model_fields))
    columns = {"domain": sorted(manifest_of(suite_named(suite)).domains)} | Choice.read(narrowing).narrowing.plain()
    firsts = ((seed, next(candidates(Choice.read({**narrowing, "seed": seed}), 0, suite))) for seed in seeds)
    return [{"environment": draw_of(task_id).slot.domain_name, "seed": seed, **columns} for seed, task_id in firsts]


class _Environment:
    """TRL offers the model every public method but `reset` and `get_reward`, and reuses an instance for many episodes."""

    _domain: ClassVar[str]

    def __init__(self, arena: EpisodeFactory) -> None:
        self._arena = arena
        self._rollout: Rollout | None = None

    def reset(self, **row: Any) -> str:
        given = {name: row[name] for name in Choice.model_fields if row.get(name) is not None}
        if "task_id" in given:
            given = {"task_id": given["task_id"]}
        elif "seed" not in given:
            raise InputError("A row needs a seed or a task_id, or the rollouts of one group would get different tasks.")
        if self._rollout:
            self._rollout.close()
        choice = Choice.read(given if "task_id" in given else {"domain": self._domain} | given)
        self._rollout = rollout = in_background(self._arena.begin(choice)).result()
        if rollout.task.domain != self._domain:
            raise InputError(
                f"{rollout.task.id} needs the environment {rollout.task.domain!r}, and not {self._domain!r}."
            )
        return prompt_for(rollout.session)

    def get_reward(self) -> float | None:
        """None after an error of ours. TRL then leaves the rollout out of its group."""
        in_background(self._open().finish()).result()
        return self._open().reward

    def _open(self) -> Rollout:
        """Not a property, which TRL would read as it looks for the tools."""
        if self._rollout is None:
            raise InputError("No episode is open. Call reset first.")
        return self._rollout


@cache
def _class_for(domain: str, control: Control) -> type[_Environment]:
    """TRL logs the reward under this class's name."""
    phrases = plugins.load("sandbox", domain).phrases
    methods = {tool.name: _method_for(tool, phrases) for tool in tools_of(domain, control)}
    return type(domain, (_Environment,), {"_domain": domain, **methods})


def _method_for(tool: ToolSpec, phrases: Phrases) -> Callable[..., str]:
    """transformers makes a tool's schema again from its signature and docstring. The episode checks the arguments."""

    def method(self: _Environment, /, **arguments: Any) -> str:
        return result_text(in_background(self._open().call(tool.name, arguments)).result())

    properties, required = tool.input_schema.get("properties", {}), tool.input_schema.get("required", [])
    hints = {name: _hint(schema) for name, schema in properties.items()}
    absent, parameter = inspect.Parameter.empty, inspect.Parameter
    parameters = [
        parameter(name, parameter.KEYWORD_ONLY, annotation=hint, default=absent if name in required else None)
        for name, hint in hints.items()
    ]
    described = [f"    {name}: {_about(name, schema, phrases)}" for name, schema in properties.items()]
    method.__name__ = method.__qualname__ = tool.name
    method.__doc__ = "\n".join([tool.description, "", *["Args:"] * bool(described), *described])
    method.__annotations__ = hints
    vars(method)["__signature__"] = inspect.Signature([parameter("self", parameter.POSITIONAL_ONLY), *parameters])
    return method


def _hint(schema: Json) -> Any:
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    return GenericAlias(list, _hint(schema["items"])) if schema["type"] == "array" else _TYPES.get(schema["type"], dict)


def _about(name: str, schema: Json, phrases: Phrases) -> str:
    default = (
        phrases.by_default.format(value=json.dumps(schema["default"], ensure_ascii=False))
        if schema.get("default", "") != ""
        else ""
    )
    words = [schema.get("description"), phrases.formats.get(schema.get("items", schema).get("format")), default]
    return joined(filter(None, words)) or phrases.an_argument.format(name=name.replace("_", " "))
