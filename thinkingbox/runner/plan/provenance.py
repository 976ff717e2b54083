"""Tells a run that was started here from one that was made elsewhere.

A run names addresses that get the user's keys, and code that gets run. Anybody can write those into a run, so they are
used only if the user has named them for that very folder. The record of that is in the user's cache, where the sender of
a run cannot write. If it is lost, or the run is moved, they have only to be named again.
"""

import hashlib
import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thinkingbox.base.atomic_write import write_file
from thinkingbox.base.cache_dir import cache_root
from thinkingbox.base.errors import InputError, flag_of
from thinkingbox.base.records.plan import AgentSpec, ModelSpec, Plan
from thinkingbox.base.records.serialization import canonical
from thinkingbox.models.providers.catalog import PROVIDERS, base_url_of
from thinkingbox.runner.options import AgentOption, Options
from thinkingbox.suites.loading import has_suite_code

_OPTION_OF_KIND = {"function": "agent", "command": "agent_command", "image": "agent_image"}
_ADDRESS_OPTIONS = ("base_url", "user_base_url", "judge_base_url")


@dataclass(frozen=True)
class _Choice:
    """An address or a piece of code that a plan names, with the option that names it."""

    option: str
    value: str
    context: str | None = None
    """The provider whose key goes to an address, the address that a header goes to, or the folder in which code is looked for."""

    @property
    def hash(self) -> str:
        return _hash([self.option, self.value, self.context])

    @property
    def flag(self) -> str:
        return f"{flag_of(self.option)} {shell_word(self.value)}"


def claim(folder: Path, plan: Plan) -> Plan:
    """Record that the user chose all that this plan names, for the run in `folder`. Return the plan to store there."""
    _record(folder, {choice.hash for choice in _choices(plan)})
    return plan.model_copy(update={"folder": str(folder.resolve())})


def claim_copy(source: Path, folder: Path) -> None:
    """Trust a run that was made from another, as by regrading, just as far as that one is trusted."""
    _record(folder, _chosen_for(source))


def claim_suite(folder: Path, plan: Plan, named: str) -> None:
    """Record that the user has `named` the plan's suite again, and nothing else of the plan."""
    if has_suite_code(plan):
        require_own_suite(folder, plan, named)
        _record(folder, {_Choice("suite", plan.suite).hash})


def claim_file(folder: Path, file: Path) -> None:
    """Record that the user named this file to be written from the run in `folder`."""
    _record(folder, {_Choice("record", str(file)).hash})


def is_claimed_file(folder: Path, file: Path) -> bool:
    return _Choice("record", str(file)).hash in _chosen_for(folder)


def require_named(folder: Path, plan: Plan, agent: AgentOption, options: Options) -> None:
    """Refuse to resume a run from elsewhere, unless the options name each of its addresses and all of its code."""
    # No flag takes the place of an arm's agent. Only an experiment's file does.
    given: Mapping[str, Any] = {} if plan.arms else {**options, "agent": agent}
    chosen = _chosen_for(folder)
    missing = [choice for choice in _choices(plan) if choice.hash not in chosen and not _is_named(choice, given)]
    if not missing:
        return
    flags = " ".join(dict.fromkeys(choice.flag for choice in missing))
    if plan.arms:
        command = f"thinkingbox experiment FILE --resume {shell_word(str(folder))}"
        raise InputError(f"{_elsewhere(folder)} It uses {flags}. If you trust that, name its file again: {command}")
    raise InputError(f"{_elsewhere(folder)} If you trust them, add: {flags}")


def require_own_suite(folder: Path, plan: Plan, named: str | Path | None = None) -> None:
    """Refuse to open the suite of a run from elsewhere, which would run its code, unless `--suite` has `named` it."""
    if not has_suite_code(plan):
        return
    choice = _Choice("suite", plan.suite)
    if named is not None and _place_of(str(named)) != _place_of(plan.suite):
        raise InputError(
            f"The run's suite is opened only where it was, as {choice.flag}. Put it there, or a link to it."
        )
    if named is None and choice.hash not in _chosen_for(folder):
        raise InputError(f"{_elsewhere(folder)} If you trust them, add: {choice.flag}")


def recent_runs(most: int) -> list[Path]:
    """The folders of the runs that were last started here. Some may be gone."""
    started: dict[Path, float] = {}
    for file in (cache_root() / "runs").glob("*.json"):
        with suppress(OSError):
            started[file] = file.stat().st_mtime
    records = map(_read, sorted(started, key=started.__getitem__, reverse=True)[:most])
    return [Path(record["folder"]) for record in records if record]


def shell_word(text: str) -> str:
    """Quote text for a shell. It stays on one line, and nothing in it can hide from the reader."""
    if text.isprintable() and "  " not in text:
        return shlex.quote(text)
    escaped = ""
    for character in text:
        if character.isprintable() and character not in "\\'":
            escaped += character
        else:
            escaped += "".join(f"\\x{byte:02x}" for byte in character.encode(errors="replace"))
    return "$'" + escaped.replace("  ", " \\x20") + "'"


def _elsewhere(folder: Path) -> str:
    return f"There is no record that you started the run {folder} here, so its addresses and code must be named again."


def _choices(plan: Plan) -> Iterator[_Choice]:
    """Every field is read, whatever the agent's kind, since a run from elsewhere may hold any mixture."""
    for agent in [plan.agent, *(arm.agent for arm in plan.arms)]:
        yield from _agent_choices(agent)
    yield from _address("user_base_url", plan.user)
    yield from _address("judge_base_url", plan.judge)
    if has_suite_code(plan):
        yield _Choice("suite", plan.suite)


def _agent_choices(agent: AgentSpec) -> Iterator[_Choice]:
    passed_as_object = agent.kind == "function" and agent.directory is None
    if agent.kind in _OPTION_OF_KIND and not passed_as_object:
        yield _Choice(_OPTION_OF_KIND[agent.kind], agent.name, agent.directory)
    yield from _address("base_url", agent)
    yield from _address("base_url", agent.model)


def _address(option: str, model: ModelSpec | None) -> Iterator[_Choice]:
    """A provider's own address is not the run's choice, and gets only that provider's key.

    A header always is, since it can name any variable of the environment.
    """
    if model is None:
        return
    for name, value in model.headers.items():
        yield _Choice(option.replace("base_url", "headers"), f"{name}: {value}", model.base_url)
    if model.base_url is None:
        return
    provider = model.name.partition("/")[0]
    if provider not in PROVIDERS or model.base_url != PROVIDERS[provider].url:
        yield _Choice(option, model.base_url, provider)


def _is_named(choice: _Choice, given: Mapping[str, Any]) -> bool:
    if given.get(choice.option) is not None:  # What is given takes the place of what is stored.
        return True
    # --base-url also serves a user model or a judge of the agent's provider, as it did when the run was started.
    shared, model = given.get("base_url"), given.get("model")
    if choice.option not in _ADDRESS_OPTIONS or shared is None or choice.context not in PROVIDERS:
        return False
    beside = model or given.get(choice.option.replace("base_url", "model"), "")
    same_provider = beside.partition("/")[0] == choice.context
    return same_provider and base_url_of(PROVIDERS[choice.context], shared, "--base-url") == choice.value


def _place_of(suite: str) -> tuple[str, Path]:
    """A suite's scheme and folder, found without opening it."""
    scheme, _, root = suite.partition(":")
    if not root or Path(suite).exists():
        scheme, root = "", suite
    return scheme, Path(root).expanduser().resolve()


def _record(folder: Path, chosen: set[str]) -> None:
    record = {"folder": str(folder.resolve()), "chosen": sorted(chosen | _chosen_for(folder))}
    with suppress(OSError, InputError):  # A cache that cannot be written is as one that was deleted.
        file = _record_of(folder)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file(file, json.dumps(record).encode(), replace=True)


def _chosen_for(folder: Path) -> set[str]:
    return set(_read(_record_of(folder)).get("chosen", ()))


def _record_of(folder: Path) -> Path:
    return cache_root() / "runs" / f"{_hash(str(folder.resolve()))}.json"


def _read(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return {}


def _hash(value: Any) -> str:
    """The whole SHA-256, since the sender of a run chooses what is hashed."""
    return hashlib.sha256(canonical(value).encode()).hexdigest()
