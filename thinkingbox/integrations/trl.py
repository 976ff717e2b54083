"""Environments for the `environment_factory` of TRL's `GRPOTrainer`. They run in its process and do not import TRL."""

import json
from collections.abc import Callable, Iterable
from functools import cache, partial
from inspect import Parameter, Signature
from types import GenericAlias
from typing import Any, ClassVar, Literal, Unpack

from thinkingbox.agents.tool_only_episode import prompt_for
from thinkingbox.base import plugins
from thinkingbox.base.async_bridge import run_in_background
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.text import join_text
from thinkingbox.domain.generation.manifest import load_manifest, require_installed_suite
from thinkingbox.integrations.rl.episode_factory import EnvironmentSettings, EpisodeFactory
from thinkingbox.integrations.rl.rollout import Rollout, tools_of
from thinkingbox.integrations.rl.splits import ResetArguments, TaskFilter, candidates
from thinkingbox.models.wire.history import result_text
from thinkingbox.suites.installed.catalog import CORE, draw_of

__all__ = ["environment_factory", "training_rows"]

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}


def environment_factory(**settings: Unpack[EnvironmentSettings]) -> dict[str, Callable[[], Any]]:
    """Return a factory for each installed domain, since each has its own tools. A row's `environment` picks one."""
    factory = EpisodeFactory(settings)
    if settings.get("user_model"):
        run_in_background(factory.check()).result()
    return {name: partial(_class_for(name, factory.control), factory) for name in plugins.installed("domain")}


def training_rows(seeds: Iterable[int], *, suite: str = CORE, **task_filter: Any) -> list[Json]:
    """Return a row for each seed, for `datasets.Dataset.from_list`.

    The keywords `domain`, `workflow`, `tag`, `level` and `depth` restrict the tasks, as they do in a reset.
    """
    if unexpected := task_filter.keys() - TaskFilter.model_fields.keys():
        raise InputError(unknown_name_message("argument", min(unexpected), TaskFilter.model_fields))
    columns = {"domain": sorted(load_manifest(require_installed_suite(suite)).domains)} | ResetArguments.read(
        task_filter
    ).task_filter.plain()
    rows = []
    for seed in seeds:
        task_id = next(candidates(ResetArguments.read({**task_filter, "seed": seed}), 0, suite))
        rows.append({"environment": draw_of(task_id).slot.domain_name, "seed": seed, **columns})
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


@cache
def _class_for(domain: str, control: Control) -> type[_Environment]:
    """Return a class with a method for each of a domain's tools. TRL logs the reward under the class's name."""
    phrases = plugins.load("sandbox", domain).phrases
    methods = {tool.name: _method_for(tool, phrases) for tool in tools_of(domain, control)}
    return type(domain, (_Environment,), {"_domain": domain, **methods})


def _method_for(tool: ToolSpec, phrases: Phrases) -> Callable[..., str]:
    """Return a method that calls a tool. transformers rebuilds the tool's schema from its signature and docstring."""

    def method(self: _Environment, /, **arguments: Any) -> str:
        return result_text(run_in_background(self._open().call(tool.name, arguments)).result())

    properties = tool.input_schema.get("properties", {})
    required = tool.input_schema.get("required", [])
    parameters = [Parameter("self", Parameter.POSITIONAL_ONLY)]
    docstring = [tool.description, "", "Args:"] if properties else [tool.description, ""]
    for name, schema in properties.items():
        default = Parameter.empty if name in required else None
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, annotation=_hint(schema), default=default))
        docstring.append(f"    {name}: {_about(name, schema, phrases)}")
    method.__name__ = method.__qualname__ = tool.name
    method.__doc__ = "\n".join(docstring)
    method.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters[1:]}
    vars(method)["__signature__"] = Signature(parameters)
    return method


def _hint(schema: Json) -> Any:
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    return GenericAlias(list, _hint(schema["items"])) if schema["type"] == "array" else _TYPES.get(schema["type"], dict)


def _about(name: str, schema: Json, phrases: Phrases) -> str:
    default = ""
    if schema.get("default", "") != "":
        default = phrases.by_default.format(value=json.dumps(schema["default"], ensure_ascii=False))
    words = [schema.get("description"), phrases.formats.get(schema.get("items", schema).get("format")), default]
    return join_text(filter(None, words)) or phrases.an_argument.format(name=name.replace("_", " "))
