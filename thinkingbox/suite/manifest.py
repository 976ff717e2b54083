"""A suite's manifest: its version, its domains, and the hash of every task."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from thinkingbox import plugins
from thinkingbox.errors import InputError, unknown
from thinkingbox.records.data import Record

CORE = "core"


class DomainHashes(Record):
    tools: str
    """Of the tools' descriptions and schemas, which a task does not hold."""
    tasks: dict[str, str]
    depths: dict[str, int] = {}
    """How many writes each task takes, so that a curriculum can choose without building."""


class Manifest(Record):
    format: int
    version: str
    domains: dict[str, DomainHashes]

    def hash_of(self, domain: str, task_id: str) -> str | None:
        return self.domains[domain].tasks.get(task_id) if domain in self.domains else None


@cache
def manifest_of(suite: str) -> Manifest:
    """A suite's entry point is the path of its manifest."""
    path: Path = plugins.load("suite", suite)
    return Manifest.model_validate_json(path.read_bytes())


def suite_named(name: str) -> str:
    if name not in plugins.installed("suite"):
        raise InputError(unknown("installed suite", name, plugins.installed("suite")))
    return name


def home_of(domains: Iterable[str], first: str = CORE) -> str:
    """The installed suite that has all of these domains, or else `first`. For a `first` with no manifest, read core."""
    wanted, suites = set(domains), plugins.installed("suite")
    first = first if first in suites else CORE
    return next((name for name in (first, *suites) if wanted <= manifest_of(name).domains.keys()), first)
