"""Reads an experiment's TOML file."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from thinkingbox.errors import InputError, unknown
from thinkingbox.records.data import Json
from thinkingbox.running.options import Options, read_options
from thinkingbox.typed_files import read_text

EXPERIMENT_FORMAT = 1
MOST_ARMS = 64
_AGENTS = ("model", "agent", "agent_command", "agent_image")
_TOGETHER = {"model", "agent_image"}
_PROMPTS = ("system_prompt", "system_prompt_file")
_TABLES = ("settings", "prices")
_OF_A_LEVEL = (*_AGENTS, *_PROMPTS, *_TABLES, "base_url", "temperature", "reasoning_effort", "max_tokens")
_OF_A_RUN = {*Options.__annotations__, *_OF_A_LEVEL} - {"output", "resume", "stop_on_fail"}


@dataclass(frozen=True)
class Design:
    file: Path
    shared: Json
    """The table `[run]`."""
    factors: dict[str, dict[str, Json]]

    def combinations(self) -> Iterator[tuple[dict[str, str], str | None, Options]]:
        """Each one's levels, its `--agent`, and its other options. Prompts are joined, and a level outranks `[run]`."""
        for names in product(*self.factors.values()):
            levels = dict(zip(self.factors, names, strict=True))
            tables = [self.factors[factor][level] for factor, level in levels.items()]
            named = {name for table in tables for name in _AGENTS if name in table}
            replaced = {name for name in _AGENTS for other in named if {name, other} != _TOGETHER}
            merged: Json = {}
            for table in [{name: value for name, value in self.shared.items() if name not in replaced}, *tables]:
                merged |= table | {
                    name: merged[name] | table[name] for name in _TABLES if name in table and name in merged
                }
            if prompts := [table["system_prompt"] for table in [self.shared, *tables] if table.get("system_prompt")]:
                merged["system_prompt"] = "\n\n".join(prompt.strip() for prompt in prompts)
            agent = merged.pop("agent", None)
            yield levels, agent, read_options(merged)


def read_design(file: Path) -> Design:
    try:
        data = tomllib.loads(text := read_text(file))
    except tomllib.TOMLDecodeError as error:
        hint = " Write straight quotes." * any(mark in text for mark in "\u201c\u201d\u2018\u2019")
        raise InputError(f"{file} is not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise InputError(f"{file} is nested too deeply.") from None
    try:
        return _design(file, data)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _design(file: Path, data: Json) -> Design:
    if str(version := data.pop("format", EXPERIMENT_FORMAT)) != str(EXPERIMENT_FORMAT):
        raise InputError(f"It has format {version!r}, and this thinkingbox reads {EXPERIMENT_FORMAT}.")
    for name in data.keys() - {"run", "factors"}:
        raise InputError(
            unknown("table", name, ["run", "factors"], "Options go under [run], and levels under [factors].")
        )
    shared = _options(data.get("run", {}), "[run]", _OF_A_RUN, file.parent)
    if not (isinstance(data.get("factors"), dict) and data["factors"]):
        raise InputError("It names no factor. Add a table [factors], with a line such as temperature = [0, 1].")
    factors = {name: _levels(name, levels, file.parent) for name, levels in data["factors"].items()}
    if (arms := prod(map(len, factors.values()))) > MOST_ARMS:
        raise InputError(f"Its levels make {arms:,} combinations, and the limit is {MOST_ARMS}.")
    _require_apart(factors)
    return Design(file, shared, factors)


def _levels(factor: str, given: Any, folder: Path) -> dict[str, Json]:
    if isinstance(given, list):
        if factor not in _OF_A_LEVEL or factor in _TABLES:
            hint = (
                f"A list of levels needs an option's name. Otherwise give each level a table under [factors.{factor}]."
            )
            raise InputError(unknown("factor", factor, set(_OF_A_LEVEL) - set(_TABLES), hint))
        if len({str(value) for value in given}) < len(given):
            raise InputError(f"The factor {factor} lists a level twice.")
        given = {str(value) or "none": {factor: value} for value in given}
    if not isinstance(given, dict) or len(given) < 2:
        raise InputError(f"The factor {factor} needs two levels or more.")
    return {
        name: _options(table, f"factors.{factor}.{name}", set(_OF_A_LEVEL), folder) for name, table in given.items()
    }


def _options(table: Any, place: str, allowed: set[str], folder: Path) -> Json:
    if not isinstance(table, dict):
        raise InputError(f'{place} must be a table of options, such as {{ model = "openai/NAME" }}.')
    options = {name.replace("-", "_"): value for name, value in table.items()}
    for name, value in options.items():
        if name not in allowed:
            if name in Options.__annotations__:
                raise InputError(f"{place} cannot set {name}." + " It belongs under [run]." * (name in _OF_A_RUN))
            hint = ' A level\'s name that holds a dot needs quotes: "gpt-4.1".' * isinstance(value, dict)
            raise InputError(f"{place}: {unknown('option', name, allowed)}{hint}")
        if name in (*_AGENTS, *_PROMPTS) and not isinstance(value, str):
            raise InputError(f"{place}: {name} must be text.")
    if name := options.pop("system_prompt_file", None):
        options["system_prompt"] = f"{options.get('system_prompt', '')}\n\n{read_text(folder / name)}".strip()
    if isinstance(options.get("settings"), dict):
        options["settings"] = dict(_dotted(options["settings"]))
    try:
        read_options({name: value for name, value in options.items() if name != "agent"})
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return options


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML nests `a.b = 1`, and as with `-M a.b=1` it must leave the rest of `a` alone."""
    for name, value in table.items():
        yield from _dotted(value, f"{prefix}{name}.") if isinstance(value, dict) and value else [(prefix + name, value)]


def _require_apart(factors: dict[str, dict[str, Json]]) -> None:
    """If two factors set one option, one of them would have no effect."""
    setter: dict[str, str] = {}
    named = {name for levels in factors.values() for table in levels.values() for name in _AGENTS if name in table}
    rivals = () if named == _TOGETHER else _AGENTS
    for factor, levels in factors.items():
        for table in levels.values():
            names = ["the agent" if name in rivals else name for name in table if name not in (*_PROMPTS, *_TABLES)]
            for name in [*names, *(f"{outer}.{inner}" for outer in _TABLES for inner in table.get(outer, {}))]:
                if setter.setdefault(name, factor) != factor:
                    raise InputError(f"The factors {setter[name]} and {factor} both set {name}.")
