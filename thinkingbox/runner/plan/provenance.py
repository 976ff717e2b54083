"""Decides whether the addresses and code that a stored run names can be trusted.

A plan names addresses that get the user's keys, and code that gets run. Anybody can write those into a run, so they are
used only if the user has named them for that very folder. The record of that is in the user's cache, where the sender of
a run cannot write. If the record is lost, or the run is moved, the user only has to name them again.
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
from thinkingbox.base.errors import InputError, flag_for_option
from thinkingbox.base.records.plan import AgentSpec, ModelSpec, Plan
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.models.providers.catalog import PROVIDERS, base_url_of
from thinkingbox.runner.options import AgentOption, Options
from thinkingbox.suites.loading import has_suite_code

_OPTION_OF_KIND = {"function": "agent", "command": "agent_command", "image": "agent_image"}
_ADDRESS_OPTIONS = ("base_url", "user_base_url", "judge_base_url")


@dataclass(frozen=True)
class _Trusted:
    """An address or a piece of code that needs the user's trust, with the option that names it."""

    option: str
    value: str
    context: str | None = None
    """The provider whose key goes to an address, the address that gets a header, or the folder that holds the code."""

    @property
    def hash(self) -> str:
        return _hash([self.option, self.value, self.context])

    @property
    def flag(self) -> str:
        return f"{flag_for_option(self.option)} {quote_for_shell(self.value)}"


def trust_plan(folder: Path, plan: Plan) -> Plan:
    """Record that the user chose everything that this plan names. Return the plan to store in `folder`."""
    _add_to_record(folder, {item.hash for item in _needing_trust(plan)})
    return plan.model_copy(update={"folder": str(folder.resolve())})


def trust_copy(source: Path, folder: Path) -> None:
    """Trust a run that was made from another, as by regrading, exactly as far as that one is trusted."""
    _add_to_record(folder, _trusted_hashes(source))


def trust_suite(folder: Path, plan: Plan, named: str) -> None:
    """Record that the user has `named` the plan's suite again. The rest of the plan gains no trust."""
    if has_suite_code(plan):
        require_trusted_suite(folder, plan, named)
        _add_to_record(folder, {_Trusted("suite", plan.suite).hash})


def trust_file(folder: Path, file: Path) -> None:
    """Record that the user named this file to be written from the run in `folder`."""
    _add_to_record(folder, {_Trusted("record", str(file)).hash})


def is_trusted_file(folder: Path, file: Path) -> bool:
    return _Trusted("record", str(file)).hash in _trusted_hashes(folder)


def require_trusted(folder: Path, plan: Plan, agent: AgentOption, options: Options) -> None:
    """Refuse to resume a run from elsewhere, unless the options name each of its addresses and all of its code."""
    # No flag takes the place of an arm's agent. Only an experiment's file does.
    given: Mapping[str, Any] = {} if plan.arms else {**options, "agent": agent}
    trusted = _trusted_hashes(folder)
    missing = [item for item in _needing_trust(plan) if item.hash not in trusted and not _is_named(item, given)]
    if not missing:
        return
    flags = " ".join(dict.fromkeys(item.flag for item in missing))
    if plan.arms:
        command = f"thinkingbox experiment FILE --resume {quote_for_shell(str(folder))}"
        raise InputError(
            f"{_untrusted_message(folder)} It uses {flags}. If you trust that, name its file again: {command}"
        )
    raise InputError(f"{_untrusted_message(folder)} If you trust them, add: {flags}")


def require_trusted_suite(folder: Path, plan: Plan, named: str | Path | None = None) -> None:
    """Refuse to open the suite of a run from elsewhere, which would run its code, unless `--suite` has `named` it."""
    if not has_suite_code(plan):
        return
    item = _Trusted("suite", plan.suite)
    if named is not None and _locate_suite(str(named)) != _locate_suite(plan.suite):
        raise InputError(f"The run's suite is opened only where it was, as {item.flag}. Put it there, or a link to it.")
    if named is None and item.hash not in _trusted_hashes(folder):
        raise InputError(f"{_untrusted_message(folder)} If you trust them, add: {item.flag}")


def recent_runs(most: int) -> list[Path]:
    """Return the folders of the runs that were last started here. Some may no longer exist."""
    started: dict[Path, float] = {}
    for file in (cache_root() / "runs").glob("*.json"):
        with suppress(OSError):
            started[file] = file.stat().st_mtime
    records = map(_read_record, sorted(started, key=started.__getitem__, reverse=True)[:most])
    return [Path(record["folder"]) for record in records if record]


def quote_for_shell(text: str) -> str:
    """Quote text for a shell, on one line and with every invisible character escaped."""
    if text.isprintable() and "  " not in text:
        return shlex.quote(text)
    escaped = ""
    for character in text:
        if character.isprintable() and character not in "\\'":
            escaped += character
        else:
            escaped += "".join(f"\\x{byte:02x}" for byte in character.encode(errors="replace"))
    return "$'" + escaped.replace("  ", " \\x20") + "'"


def _untrusted_message(folder: Path) -> str:
    return f"There is no record that you started the run {folder} here, so its addresses and code must be named again."


def _needing_trust(plan: Plan) -> Iterator[_Trusted]:
    """Yield all that the plan names. Every field is read whatever the agent's kind, since a run may mix them."""
    for agent in [plan.agent, *(arm.agent for arm in plan.arms)]:
        yield from _agent_needing_trust(agent)
    yield from _model_needing_trust("user_base_url", plan.user)
    yield from _model_needing_trust("judge_base_url", plan.judge)
    if has_suite_code(plan):
        yield _Trusted("suite", plan.suite)


def _agent_needing_trust(agent: AgentSpec) -> Iterator[_Trusted]:
    passed_as_object = agent.kind == "function" and agent.directory is None
    if agent.kind in _OPTION_OF_KIND and not passed_as_object:
        yield _Trusted(_OPTION_OF_KIND[agent.kind], agent.name, agent.directory)
    yield from _model_needing_trust("base_url", agent)
    yield from _model_needing_trust("base_url", agent.model)


def _model_needing_trust(option: str, model: ModelSpec | None) -> Iterator[_Trusted]:
    """Yield a model's headers, which can name any environment variable, and its address.

    A provider's own address needs no trust, since it gets only that provider's key.
    """
    if model is None:
        return
    for name, value in model.headers.items():
        yield _Trusted(option.replace("base_url", "headers"), f"{name}: {value}", model.base_url)
    if model.base_url is None:
        return
    provider = model.name.partition("/")[0]
    if provider not in PROVIDERS or model.base_url != PROVIDERS[provider].url:
        yield _Trusted(option, model.base_url, provider)


def _is_named(item: _Trusted, given: Mapping[str, Any]) -> bool:
    """Return whether the given options replace or repeat the item."""
    if given.get(item.option) is not None:  # What is given takes the place of what is stored.
        return True
    # --base-url also serves a user model or a judge of the agent's provider, as it did when the run was started.
    shared = given.get("base_url")
    if item.option not in _ADDRESS_OPTIONS or shared is None or item.context not in PROVIDERS:
        return False
    its_model = given.get("model") or given.get(item.option.replace("base_url", "model"), "")
    same_provider = its_model.partition("/")[0] == item.context
    return same_provider and base_url_of(PROVIDERS[item.context], shared, "--base-url") == item.value


def _locate_suite(suite: str) -> tuple[str, Path]:
    """Return a suite's scheme and folder, without opening it."""
    scheme, _, root = suite.partition(":")
    if not root or Path(suite).exists():
        return "", Path(suite).expanduser().resolve()
    return scheme, Path(root).expanduser().resolve()


def _add_to_record(folder: Path, hashes: set[str]) -> None:
    record = {"folder": str(folder.resolve()), "chosen": sorted(hashes | _trusted_hashes(folder))}
    with suppress(OSError, InputError):  # A cache that cannot be written only means that things must be named again.
        file = _record_file(folder)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file(file, json.dumps(record).encode(), replace=True)


def _trusted_hashes(folder: Path) -> set[str]:
    return set(_read_record(_record_file(folder)).get("chosen", ()))


def _record_file(folder: Path) -> Path:
    return cache_root() / "runs" / f"{_hash(str(folder.resolve()))}.json"


def _read_record(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return {}


def _hash(value: Any) -> str:
    """Return the whole SHA-256. A short digest would not do, since the sender of a run chooses what is hashed."""
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()
