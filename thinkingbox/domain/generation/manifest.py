"""A suite's manifest: its version, its domains, and the id and hash of every task."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.token_estimates import TokenLength
from thinkingbox.domain.generation.task_ids import NumberedIds

CORE = "core"
MANIFEST_FORMAT = 3
"""Format 1 has no `ids` and no `earlier`. Format 2 has no lengths in tokens and no `subsets`."""


class DomainHashes(Record):
    """What a manifest lists of one domain."""

    tools: str
    """The hash of the tools' descriptions and schemas, which are no part of a task's hash."""
    ids: NumberedIds | None = None
    tasks: dict[str, str]
    depths: dict[str, int] = {}
    """How many writes each task takes, so that a curriculum can choose without building."""
    prompt_tokens: dict[str, int] = {}
    completion_tokens: dict[str, int] = {}

    def tokens_of(self, task_id: str) -> TokenLength | None:
        if task_id in self.prompt_tokens and task_id in self.completion_tokens:
            return TokenLength(prompt=self.prompt_tokens[task_id], completion=self.completion_tokens[task_id])
        return None


class Manifest(Record):
    format: int
    version: str
    domains: dict[str, DomainHashes]
    earlier: dict[str, dict[str, str]] = {}
    """The hash of each task in each earlier version, oldest first. A dataset may still hold those tasks."""
    subsets: dict[str, list[str]] = {}
    """The ids in each named subset. The subset `mini` of the suite `core` is the suite `core-mini`."""

    def hash_of(self, domain: str, task_id: str) -> str | None:
        return self.domains[domain].tasks.get(task_id) if domain in self.domains else None

    @property
    def hashes(self) -> dict[str, str]:
        """The hash of each task in this version."""
        return {task_id: hashed for domain in self.domains.values() for task_id, hashed in domain.tasks.items()}

    def version_holding(self, hashes: dict[str, str]) -> str | None:
        """Return the latest version in which each of these ids has the given hash, if there is one."""
        versions = self.earlier | {self.version: self.hashes}
        return next((name for name in reversed(versions) if hashes.items() <= versions[name].items()), None)


class _FormatOnly(BaseModel):
    format: int


def read_manifest(path: Path) -> Manifest:
    try:
        text = path.read_bytes()
        found = _FormatOnly.model_validate_json(text).format
        if not 1 <= found <= MANIFEST_FORMAT:
            raise InputError(
                f"{path} has format {found}, and this thinkingbox reads 1 to {MANIFEST_FORMAT}. Upgrade it."
            )
        manifest = Manifest.model_validate_json(text)
    except OSError as error:
        raise InputError(f"Cannot read the manifest {path}: {error.strerror}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join([*map(str, problem["loc"]), problem["msg"]])
        raise InputError(f"The manifest {path} is damaged: {cause}.") from None
    for name, domain in manifest.domains.items():
        if manifest.format > 1 and (domain.ids is None or domain.ids != domain.ids.sealed()):
            raise InputError(
                f"The ids of {name} in {path} have been edited, so one may now name another task. "
                "Restore the file, and let `python -m thinkingbox_tasks.manifest` change it."
            )
    known = {task_id for domain in manifest.domains.values() for task_id in domain.tasks}
    known.update(task_id for domain in manifest.domains.values() if domain.ids for task_id in domain.ids.variants)
    for name, ids in manifest.subsets.items():
        if not name or "-" in name or not ids:
            raise InputError(f"The subset {name!r} in {path} needs a name without a hyphen, and at least one id.")
        for task_id in ids:
            if task_id not in known:
                raise InputError(f"The subset {name} in {path} has {task_id}, which is no task of that suite.")
    return manifest


def manifest_path(suite: str) -> Path:
    """Return the path of an installed suite's manifest, which is what its entry point names."""
    return Path(plugins.load("suite", suite))


@cache
def load_manifest(suite: str) -> Manifest:
    """Return an installed suite's manifest. A subset has that of the whole suite."""
    whole = whole_suite(suite)
    return read_manifest(manifest_path(suite)) if whole == suite else load_manifest(whole)


def whole_suite(name: str) -> str:
    """Return the suite that a subset such as `core-mini` is a part of. Any other name is returned as it is."""
    whole, _, subset = name.rpartition("-")
    suites = plugins.installed("suite")
    if name not in suites and whole in suites and subset in load_manifest(whole).subsets:
        return whole
    return name


def is_in_subset(task_id: str, suite: str) -> bool:
    """Tell whether a subset has the task. A suite that is no subset leaves out none."""
    return whole_suite(suite) == suite or task_id in load_manifest(suite).subsets[suite.rpartition("-")[2]]


def suite_names() -> list[str]:
    """Return the name of each installed suite and of each of its subsets. This reads every manifest."""
    names = []
    for suite in plugins.installed("suite"):
        names += [suite, *(f"{suite}-{subset}" for subset in load_manifest(suite).subsets)]
    return names


def listings_of(domain: str) -> Iterator[DomainHashes]:
    """Yield each installed suite's listing of a domain.

    `core` comes first, and the others are read only when needed.
    """
    for suite in dict.fromkeys([CORE, *plugins.installed("suite")]):
        if domain in load_manifest(suite).domains:
            yield load_manifest(suite).domains[domain]


def require_installed_suite(name: str) -> str:
    """Return the name, after checking that it is that of an installed suite or of a subset of one."""
    if whole_suite(name) not in plugins.installed("suite"):
        raise InputError(unknown_name_message("installed suite", name, suite_names()))
    return name


def suite_with_domains(domains: Iterable[str], first: str = CORE) -> str:
    """Return the first installed suite that has all of these domains, or else `first`.

    `first` is tried before the others. If it is not an installed suite, `core` takes its place.
    """
    wanted = set(domains)
    suites = plugins.installed("suite")
    first = whole_suite(first)
    if first not in suites:
        first = CORE
    return next((name for name in (first, *suites) if wanted <= load_manifest(name).domains.keys()), first)
