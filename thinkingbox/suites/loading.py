"""Opens the suite that `--suite` names, and loads tasks from it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from thinkingbox.base import plugins
from thinkingbox.base.error_lists import ErrorList, LineError, MergeableError
from thinkingbox.base.errors import AuthoringError, InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.domain.generation.manifest import CORE
from thinkingbox.suites.dataset import layout
from thinkingbox.suites.dataset.suite import DatasetSuite
from thinkingbox.suites.installed.suite import InstalledSuite, is_installed
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.selection import note_positions

MANIFESTS = ("suite.yaml", "suite.yml", "suite.json")


def task_ids(
    *patterns: str,
    suite: str | Path = CORE,
    domains: Sequence[str] = (),
    levels: Sequence[int] | int = (),
    limit: int | None = None,
    seed: int = 0,
) -> list[str]:
    """Return the ids of the tasks whose id or workflow matches any of the glob patterns.

    `limit` picks tasks evenly across domains, and across the workflows of each. The suite `train` has no end, so it needs a
    limit, and `seed` picks its tasks. `levels` selects among live tasks.
    """
    return select_tasks(open_suite(suite), patterns, domains, levels, limit, seed)


def load_task(task_id: str, *, fresh: str | int | None = None, suite: str | Path = CORE) -> Task:
    """Return a task by its id, such as `retail-017` or `retail-train-0-12`. `fresh` is the seed of a private twin.

    A task that is asked for by its position, such as `shop-001`, comes with its own id, which never moves.
    """
    opened = open_suite(suite)
    draw = opened.draw(task_id)
    if draw and task_id == draw.slot.position:
        note_positions([draw.slot], [task_id], {draw.slot.id: task_id})
    return opened.load_task(opened.stable_id(task_id), fresh)


def select_tasks(
    suite: Suite,
    patterns: Sequence[str],
    domains: Sequence[str],
    levels: Sequence[int] | int,
    limit: int | None,
    seed: int,
) -> list[str]:
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be 1 or more, and is {limit}.")
    if isinstance(domains, str):
        domains = [domains]
    if isinstance(levels, int):
        levels = [levels]
    if not all(isinstance(level, int) for level in levels):
        raise InputError(f"Levels must be whole numbers, and are {levels!r}.")
    return suite.select(patterns, list(dict.fromkeys(domains)), levels, limit, seed)


def open_suite(reference: str | Path) -> Suite:
    """Open an installed suite by its name, `SCHEME:PLACE`, a suite's folder, or else a dataset.

    An installed suite wins over a folder of its name, unless that is given as `./NAME` or as a `Path`.
    """
    reference = str(reference.absolute()) if isinstance(reference, Path) else reference
    if is_installed(reference):
        return InstalledSuite(reference)
    scheme, _, place = reference.partition(":")
    if scheme in plugins.installed("suite kind"):
        return _open_by_scheme(scheme, place)
    manifests = _manifests_in(reference)
    if len(manifests) > 1:
        raise InputError(f"{reference} holds both {manifests[0].name} and {manifests[1].name}. Keep one.")
    if manifests:
        from thinkingbox.suites.folder.suite import FolderSuite

        return FolderSuite.open(str(manifests[0]))
    return DatasetSuite(reference)


def is_suite_folder(reference: str | Path) -> bool:
    """Tell whether `open_suite` would find a suite's manifest here, without opening the suite."""
    return bool(_manifests_in(str(reference.absolute()) if isinstance(reference, Path) else reference))


def manifest_in(folder: Path) -> Path:
    """Return the manifest of a suite's folder, without opening the suite."""
    manifests = _manifests_in(str(folder.absolute()))
    if not manifests:
        raise InputError(f"{folder} has no {MANIFESTS[0]}. Make a suite first, with `thinkingbox new`.")
    return folder / manifests[0].name


def suite_of(plan: Plan) -> Suite:
    """Open a run's suite. This may run the suite's code: see `has_suite_code`."""
    suite = open_suite(plan.suite)
    if plan.suite_name is not None and not suite.runs_own_code:
        cause = f"that now has no {MANIFESTS[0]}" if Path(plan.suite).is_absolute() else "that kind is not installed"
        raise InputError(f"The suite {plan.suite_name} was in {plan.suite}, and {cause}.")
    return suite


def attach_suite(store: RunStore) -> Suite:
    """Open a stored run's suite, unless the store has it already. The tasks that the store gives can then be run."""
    plan = store.plan
    if isinstance(store.host, Suite) and store.host.reference == plan.suite:
        return store.host
    suite = suite_of(plan)
    store.host = suite if suite.runs_own_code else None
    return suite


@contextmanager
def with_all_file_errors(suite: Suite, ids: Sequence[str]) -> Iterator[None]:
    """Guard code that builds only some of these tasks. If it meets an error in a file, raise those of all the files."""
    try:
        yield
    except (LineError, MergeableError, ErrorList):
        suite.check_files(ids, workers=1)
        raise


def plan_fields(suite: Suite) -> dict[str, str | None]:
    """Return the fields by which a plan refers to the suite."""
    return {"suite": suite.reference, "suite_name": suite.name if suite.runs_own_code else None}


def has_suite_code(plan: Plan) -> bool:
    """Tell, without opening a run's suite, whether that would run code. A run from elsewhere may omit `suite_name`."""
    scheme = plan.suite.partition(":")[0]
    return plan.suite_name is not None or scheme in plugins.installed("suite kind") or bool(_manifests_in(plan.suite))


def _open_by_scheme(scheme: str, place: str) -> Suite:
    kind = plugins.load("suite kind", scheme)
    if not isinstance(kind, type) or not issubclass(kind, Suite) or kind.scheme != scheme:
        raise AuthoringError(f"The entry point {scheme} must name a subclass of Suite whose `scheme` is {scheme!r}.")
    if not place:
        raise InputError(f"Say where the suite is too: {scheme}:PATH.")
    return kind.open(place)


def _manifests_in(reference: str) -> list[Path]:
    """Return a folder's suite manifests. A folder that says it is a dataset has none, so it is never run as code."""
    with suppress(OSError, RuntimeError):
        folder = Path(reference).expanduser()
        if reference and not is_installed(reference) and not (folder / layout.MANIFEST).exists():
            return [folder / name for name in MANIFESTS if (folder / name).is_file()]
    return []
