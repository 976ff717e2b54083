"""Reads an experiment's TOML file."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.parsing.syntax_tree import match_name
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.base.parsing.toml_files import TomlFile
from thinkingbox.base.records.serialization import Json, flatten_items
from thinkingbox.models.settings.request_fields import PORTABLE_SETTINGS
from thinkingbox.runner.options import Options, read_options

EXPERIMENT_FORMAT = 1
MAX_ARMS = 64
_AGENTS = ("model", "agent", "agent_command", "agent_image")
_COMPATIBLE_AGENTS = {"model", "agent_image"}
"""The only two options that name an agent and may be combined: an image, and the model that it reaches."""
_PROMPTS = ("system_prompt", "system_prompt_file")
_TABLES = ("settings", "prices")
_LEVEL_OPTIONS = (*_AGENTS, *_PROMPTS, *_TABLES, *PORTABLE_SETTINGS, "base_url", "headers", "say_stdout")
_RUN_OPTIONS = {*Options.__annotations__, *_LEVEL_OPTIONS} - {
    "output",
    "resume",
    "stop_on_fail",
    "precision",
    "against",
}
_WHERE_THINGS_GO = "Options go under [run], and levels under [factors]."
_Keys = tuple[str, ...]


@dataclass(frozen=True)
class Design:
    """An experiment as its file describes it."""

    file: Path
    shared: Json
    """The options of the table `[run]`, which every arm shares."""
    factors: dict[str, dict[str, Json]]
    """The options of each level of each factor."""

    def combinations(self) -> Iterator[tuple[dict[str, str], str | None, Options]]:
        """Yield each combination's levels, its `--agent`, and its other options.

        A level's options override those of `[run]`, except for system prompts, which are joined.
        """
        for names in product(*self.factors.values()):
            levels = dict(zip(self.factors, names, strict=True))
            tables = [self.factors[factor][level] for factor, level in levels.items()]
            named = {name for table in tables for name in _AGENTS if name in table}
            replaced = {name for name in _AGENTS for other in named if {name, other} != _COMPATIBLE_AGENTS}
            merged = {name: value for name, value in self.shared.items() if name not in replaced}
            for table in tables:
                joined = {name: merged[name] | table[name] for name in _TABLES if name in table and name in merged}
                merged |= table | joined
            if prompts := [table["system_prompt"] for table in [self.shared, *tables] if table.get("system_prompt")]:
                merged["system_prompt"] = "\n\n".join(prompt.strip() for prompt in prompts)
            agent = merged.pop("agent", None)
            yield levels, agent, read_options(merged)


def read_design(file: Path) -> Design:
    toml = TomlFile(file)
    parts = _known_entries(toml, (), toml.data, ["format", "run", "factors"], "table", _WHERE_THINGS_GO)
    keys, version = parts.get("format", ((), EXPERIMENT_FORMAT))
    if str(version) != str(EXPERIMENT_FORMAT):
        raise toml.error(keys, f"It has format {version}, and this thinkingbox reads {EXPERIMENT_FORMAT}.")
    shared = _read_table(toml, *parts.get("run", ((), {})), _RUN_OPTIONS)
    keys, given = parts.get("factors", ((), {}))
    if not (isinstance(given, dict) and given):
        raise toml.error(keys, "It names no factor. Add a table [factors], with a line such as temperature = [0, 1].")
    factors = {name: _read_levels(toml, (*keys, name), levels) for name, levels in given.items()}
    arms = prod(map(len, factors.values()))
    if arms > MAX_ARMS:
        raise toml.error(keys, f"Its levels make {arms:,} combinations, and the limit is {MAX_ARMS}.")
    _require_independent(toml, keys, factors)
    return Design(file, shared, factors)


def _known_entries(
    toml: TomlFile, keys: _Keys, table: Json, known: Collection[str], what: str, hint: str = ""
) -> dict[str, tuple[_Keys, Any]]:
    """Return each entry's path as written and its value, under its correct spelling. Refuse unknown and repeated names."""
    found = {}
    for written, value in table.items():
        name = match_name(written, known)
        if name is None:
            message = unknown_name_message(what, written, known, hint)
            if len(keys) > 2 and type(value) is dict:
                message += ' A level\'s name that holds a dot needs quotes: "gpt-4.1".'
            raise toml.error((*keys, written), message)
        if name in found:
            raise toml.error((*keys, written), f"The {what} {name} is given twice.")
        found[name] = (*keys, written), value
    return found


def _read_levels(toml: TomlFile, keys: _Keys, given: Any) -> dict[str, Json]:
    """Read a factor, which is either a list of one option's values or a table of named levels."""
    factor = keys[-1]
    if not isinstance(given, list | dict) or len(given) < 2:
        raise toml.error(keys, f"The factor {factor} needs two levels or more.")
    if isinstance(given, dict):
        return {name: _read_table(toml, (*keys, name), table, _LEVEL_OPTIONS) for name, table in given.items()}
    hint = f"A list of levels needs an option's name. Otherwise give each level a table under [factors.{factor}]."
    _known_entries(toml, keys[:-1], {factor: given}, set(_LEVEL_OPTIONS) - set(_TABLES), "factor", hint)
    if len({str(value) for value in given}) < len(given):
        raise toml.error(keys, f"The factor {factor} lists a level twice.")
    return {str(value) or "none": _read_table(toml, keys[:-1], {factor: value}, _LEVEL_OPTIONS) for value in given}


def _read_table(toml: TomlFile, keys: _Keys, table: Any, allowed: Collection[str]) -> Json:
    if not isinstance(table, dict):
        raise toml.error(keys, f'{".".join(keys)} must be a table of options, such as {{ model = "openai/NAME" }}.')
    options: Json = {}
    known = {*Options.__annotations__, *allowed}
    for name, (place, value) in _known_entries(toml, keys, table, known, "option").items():
        if name not in allowed:
            hint = " It belongs under [run]." if name in _RUN_OPTIONS else ""
            raise toml.error(place, f"{name} cannot be set here.{hint}")
        if name in (*_AGENTS, *_PROMPTS) and not isinstance(value, str):
            raise toml.error(place, f"{name} must be text.")
        try:
            if name == "system_prompt_file":
                value = read_text(toml.file.parent / value)  # noqa: PLW2901
            # TOML nests `a.b = 1`, and as with `-M a.b=1` it must leave the rest of `a` alone.
            options[name] = (
                dict(flatten_items(value)) if name.endswith("settings") and isinstance(value, dict) else value
            )
            read_options({name: options[name]} if name in Options.__annotations__ else {})
        except InputError as error:
            raise toml.error(place, str(error)) from None
    if "system_prompt_file" in options:
        options["system_prompt"] = f"{options.get('system_prompt', '')}\n\n{options.pop('system_prompt_file')}".strip()
    return options


def _require_independent(toml: TomlFile, keys: _Keys, factors: dict[str, dict[str, Json]]) -> None:
    """Refuse two factors that set the same option, since one of them would have no effect."""
    setter: dict[str, str] = {}
    named = {name for levels in factors.values() for table in levels.values() for name in _AGENTS if name in table}
    rivals = () if named == _COMPATIBLE_AGENTS else _AGENTS
    for factor, levels in factors.items():
        for table in levels.values():
            names = ["the agent" if name in rivals else name for name in table if name not in (*_PROMPTS, *_TABLES)]
            for name in [*names, *(f"{outer}.{inner}" for outer in _TABLES for inner in table.get(outer, {}))]:
                if setter.setdefault(name, factor) != factor:
                    raise toml.error((*keys, factor), f"The factors {setter[name]} and {factor} both set {name}.")
