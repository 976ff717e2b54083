"""Where tasks come from: an installed suite, a dataset, or a suite that brings its own tools."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.extras import require_extra
from thinkingbox.base.processes import spread
from thinkingbox.base.records.conventions import Conventions
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Task
from thinkingbox.base.terminal.output import counted, note
from thinkingbox.domain.generation.build_task import Draw
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.generation.manifest import home_of
from thinkingbox.domain.generation.task_ids import derived_id
from thinkingbox.domain.generation.training_ids import TRAINING_ID
from thinkingbox.suites.dataset import layout
from thinkingbox.suites.installed import catalog
from thinkingbox.suites.installed.catalog import CORE, TRAIN
from thinkingbox.suites.selection import Listed, chosen, note_positions

if TYPE_CHECKING:
    from thinkingbox.suites.dataset.reading import Dataset

BENCH = "thinkingbox-bench"
MANIFESTS = ("suite.yaml", "suite.yml", "suite.json")
_WORTH_WORKERS = 24


class Visitor(Protocol):
    """A suite that is not installed, and brings its own tools: one in a folder, or another benchmark.

    Opening one runs its code or its server. So nothing that only reads a run, or checks a stranger's, may open its suite.
    """

    pinned: str

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str | None: ...

    def listing(self) -> Sequence[Listed]: ...

    def draw(self, task_id: str, fresh: str | int | None) -> Draw | None:
        """If a scenario makes the task."""

    def task(self, task_id: str, fresh: str | int | None) -> Task: ...

    def require_twin(self, task_id: str, fresh: str | int | None) -> None: ...

    def require_fit(self, plan: Plan, *, remote: bool) -> None:
        """Refuse a plan that it cannot run. `remote`: the workers are on other machines."""

    def require_provable(self) -> None:
        """Refuse `validate`, if its verdicts are not ours."""

    def departures(self, plan: Plan) -> list[str]: ...


@runtime_checkable
class Benchmark(Protocol):
    """A visitor that has a harness of its own, with whose scores ours should compare."""

    def conventions(self) -> Conventions: ...


def task_ids(
    *patterns: str, suite: str | Path = CORE, domains: Sequence[str] = (), limit: int | None = None, seed: int = 0
) -> list[str]:
    """The tasks whose id or workflow matches any glob.

    `limit` takes the first of an order that spreads over domains, and within each over workflows. The suite `train` has
    no end, so it needs a limit, and `seed` picks its tasks.
    """
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be 1 or more, and is {limit}.")
    suite, domains = _named(suite), list(dict.fromkeys([domains] if isinstance(domains, str) else domains))
    if visitor := visitor_of(suite):
        tasks = list(visitor.listing())
        positions = {task.id: draw.slot.position for task in tasks if (draw := visitor.draw(task.id, None))}
        return chosen(tasks, patterns, domains, limit, visitor.name, positions)
    if is_dataset(suite):
        return open_dataset(suite).select(_parts(suite)[1], patterns, domains, limit)
    return catalog.task_ids(patterns, suite, domains, limit, seed)


def load_task(task_id: str, *, fresh: str | int | None = None, suite: str | Path = CORE) -> Task:
    """A task by its id, such as `retail-017` or `retail-train-0-12`. `fresh` is the seed of a private twin.

    A task that is asked for by its position, such as `shop-001`, comes with its own id, which never moves.
    """
    suite = _named(suite)
    slot = _slot_named(task_id, suite)
    if slot and task_id == slot.position:
        note_positions([slot], [task_id], {slot.id: slot.position})
    return _load_as_named(slot.id if slot else task_id, suite=suite, fresh=fresh)


def load_again(stored: Task, suite: str, fresh: str | None) -> Task:
    """The suite's present version of a task that a run holds, under the id that it has in the run.

    That id may be a position which has since shifted, so a scenario's task is found by its variant.
    """
    task_id = stored.id
    is_drawn = bool(stored.solution.outcome)  # Only a procedure gives an outcome.
    if is_drawn and not is_dataset(suite) and not TRAINING_ID.fullmatch(stored.id):
        task_id = derived_id(stored.domain, f"{stored.workflow}/{stored.variant}")
    task = load_task(task_id, suite=suite, fresh=fresh)
    return task if task.id == stored.id else task.replaced(id=stored.id)


def load_tasks(
    ids: Sequence[str], suite: str, fresh: str | None, workers: int = 1, *, checked: bool = True
) -> Iterator[Task]:
    """Each task under the id that is given for it. Unless `checked`, an edited row may contradict its own answer."""
    if visitor := visitor_of(suite):
        if workers == 1 or len(ids) < _WORTH_WORKERS:
            yield from (visitor.task(task_id, fresh) for task_id in ids)
        else:
            yield from spread(partial(_load_as_named, fresh=fresh, suite=visitor.pinned), ids, workers)
    elif is_dataset(suite):
        dataset = open_dataset(suite)
        yield from (dataset.task(task_id, checked=checked) for task_id in ids)
        if dataset.edited:
            note(f"Edited since the export, and used as edited: {counted(len(dataset.edited), 'task')}.")
    else:
        yield from catalog.load_tasks(ids, fresh, workers)


def positions_of(ids: Sequence[str], suite: str) -> dict[str, str]:
    """For those of the tasks that a position such as `shop-001` also names, the id at each position."""
    if is_dataset(suite):
        return {}
    visitor = visitor_of(suite)
    draws = (visitor.draw(task_id, None) if visitor else catalog.draw_of(task_id) for task_id in ids)
    return {draw.slot.position: draw.id for draw in draws if draw and draw.slot.position and draw.id == draw.slot.id}


def _slot_named(task_id: str, suite: str) -> Slot | None:
    if visitor := visitor_of(suite):
        draw = visitor.draw(task_id, None)
        return draw.slot if draw else None
    return None if is_dataset(suite) else catalog.slot_named(task_id)


def _load_as_named(task_id: str, *, suite: str, fresh: str | int | None) -> Task:
    if visitor := visitor_of(suite):
        return visitor.task(task_id, fresh)
    require_twins([task_id], suite, fresh)
    return open_dataset(suite).task(task_id) if is_dataset(suite) else catalog.load_task(task_id, fresh=fresh)


def draw_of(task_id: str, suite: str, fresh: str | None) -> Draw | None:
    """None for a task that no scenario makes."""
    visitor = visitor_of(suite)
    return visitor.draw(task_id, fresh) if visitor else None if is_dataset(suite) else catalog.draw_of(task_id, fresh)


def require_twins(ids: Sequence[str], suite: str, fresh: str | int | None) -> None:
    """Refuse a fresh seed where it does not apply."""
    if fresh is None:
        return
    if visitor := visitor_of(suite):
        for task_id in ids:
            visitor.require_twin(task_id, fresh)
    elif is_dataset(suite):
        raise InputError("A dataset's rows run as they are, and have no fresh twins. Export one with --fresh.")
    else:
        catalog.draw_of(ids[0], fresh)


def suite_holding(ids: Sequence[str], suite: str) -> str:
    """An id or `--domain` may choose the tasks of another installed suite than the one that was named."""
    if suite not in plugins.installed("suite"):
        return suite
    return home_of((task_id.rpartition("-")[0] for task_id in ids), suite)


def is_installed(suite: str) -> bool:
    """An installed suite wins over a folder of its name, which `./` then tells apart."""
    return suite in (*plugins.installed("suite"), TRAIN)


def is_visitor(suite: str) -> bool:
    return suite.partition(":")[0] == BENCH or bool(_manifests(suite))


def is_dataset(suite: str) -> bool:
    return not is_installed(suite) and not is_visitor(suite)


def visitor_of(suite: str) -> Visitor | None:
    kind, _, root = suite.partition(":")
    if kind == BENCH:
        if not root:
            raise InputError(f"Name your checkout of microsoft/thinkingbox-data too: {BENCH}:PATH.")
        from thinkingbox.suites.thinkingbox_bench.suite import open_bench

        return open_bench(Path(root))
    if not (manifests := _manifests(suite)):
        return None
    if len(manifests) > 1:
        raise InputError(f"{suite} holds both {manifests[0].name} and {manifests[1].name}. Keep one.")
    from thinkingbox.suites.folder.suite import open_folder

    return open_folder(manifests[0])


def conventions_of(suite: str) -> Conventions:
    visitor = visitor_of(suite)
    return visitor.conventions() if isinstance(visitor, Benchmark) else Conventions()


def reopen(plan: Plan) -> Visitor | None:
    """Bring a run's tools into this process."""
    if plan.suite_name is None:
        return None
    if not (visitor := visitor_of(plan.suite)):
        raise InputError(f"The suite {plan.suite_name} was in {plan.suite}, and that now has no {MANIFESTS[0]}.")
    return visitor


def pinned(suite: str | Path) -> dict[str, str | None]:
    """A plan's `suite` and `suite_name`. They mean the same from any folder, and after a branch has moved."""
    if visitor := visitor_of(suite := _named(suite)):
        return {"suite": visitor.pinned, "suite_name": visitor.name}
    if is_dataset(suite):
        (place, split), folder = _parts(suite), open_dataset(suite).folder
        place = f"{place.partition('@')[0]}@{folder.name}" if place.startswith("hf://") else str(folder.resolve())
        suite = f"{place}#{split}" if split else place
    return {"suite": suite, "suite_name": None}


def open_dataset(suite: str) -> "Dataset":
    place = _parts(suite)[0]
    on_hub, folder = place.startswith("hf://"), Path(place).expanduser()
    if not on_hub and not (place and folder.is_dir()):
        names = [*plugins.installed("suite"), TRAIN]
        hint = f"Name {', '.join(names)}, the folder of a suite or a dataset, hf://OWNER/NAME or {BENCH}:PATH."
        if folder.is_file() or "/" in place:
            raise InputError(f"{place} is not a folder. {hint}")
        raise InputError(unknown("suite", place, names, hint))
    if not on_hub and not (folder / layout.MANIFEST).exists():
        raise InputError(f"{place} is not a suite or a dataset: it has no {MANIFESTS[0]} and no {layout.MANIFEST}.")
    require_extra("dataset", "A dataset", "pyarrow", *["huggingface_hub"] * on_hub)
    from thinkingbox.suites.dataset.reading import Dataset

    if on_hub:
        from thinkingbox.suites.dataset.hub import Repo, pull

        folder = pull(Repo.named(place))
    return Dataset(folder, place)


def _named(suite: str | Path) -> str:
    """A `Path` is a folder, even if an installed suite has its name."""
    return str(suite.absolute()) if isinstance(suite, Path) else suite


def _manifests(suite: str) -> list[Path]:
    """A folder that says it is a dataset is never run as code, whatever else it holds."""
    with suppress(OSError, RuntimeError):
        folder = Path(suite).expanduser()
        if suite and not is_installed(suite) and not (folder / layout.MANIFEST).exists():
            return [folder / name for name in MANIFESTS if (folder / name).is_file()]
    return []


def _parts(suite: str) -> tuple[str, str | None]:
    """A dataset, and the split after its `#`."""
    place, mark, split = str(suite).rpartition("#")
    return (place, split) if mark and not Path(suite).is_dir() else (str(suite), None)
