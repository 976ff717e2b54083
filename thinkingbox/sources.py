"""Where tasks come from: an installed suite, which builds them, or a dataset, which holds them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from thinkingbox import plugins
from thinkingbox.errors import InputError, unknown
from thinkingbox.extras import require_extra
from thinkingbox.records.task import Task
from thinkingbox.suite import catalog
from thinkingbox.suite.catalog import CORE, TRAIN
from thinkingbox.terminal.output import counted, note

if TYPE_CHECKING:
    from thinkingbox.dataset.reading import Dataset


def task_ids(
    *patterns: str, suite: str = CORE, domains: Sequence[str] = (), limit: int | None = None, seed: int = 0
) -> list[str]:
    """The tasks whose id or workflow matches any glob.

    `limit` takes the first of an order that spreads over domains, and within each over workflows. The suite `train` has
    no end, so it needs a limit, and `seed` picks its tasks.
    """
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be 1 or more, and is {limit}.")
    domains = list(dict.fromkeys([domains] if isinstance(domains, str) else domains))
    if is_dataset(suite):
        return open_dataset(suite).select(_parts(suite)[1], patterns, domains, limit)
    return catalog.task_ids(patterns, suite, domains, limit, seed)


def load_task(task_id: str, *, fresh: str | int | None = None, suite: str = CORE) -> Task:
    """A task by its id, such as `retail-017` or `retail-train-0-12`. `fresh` is the seed of a private twin."""
    require_twins(task_id, suite, fresh)
    return open_dataset(suite).task(task_id) if is_dataset(suite) else catalog.load_task(task_id, fresh=fresh)


def load_tasks(ids: Sequence[str], suite: str, fresh: str | None, workers: int = 1) -> Iterator[Task]:
    if not is_dataset(suite):
        yield from catalog.load_tasks(ids, fresh, workers)
        return
    dataset = open_dataset(suite)
    yield from map(dataset.task, ids)
    if dataset.edited:
        note(f"Edited since the export, and used as edited: {counted(len(dataset.edited), 'task')}.")


def require_twins(task_id: str, suite: str, fresh: str | int | None) -> None:
    """Refuse a fresh seed where it does not apply."""
    if fresh is not None and is_dataset(suite):
        raise InputError("A dataset's rows run as they are, and have no fresh twins. Export one with --fresh.")
    if fresh is not None:
        catalog.draw_of(task_id, fresh)


def is_dataset(suite: str) -> bool:
    """An installed suite wins over a folder of its name, which `./` then tells apart."""
    return suite not in (*plugins.installed("suite"), TRAIN)


def pinned(suite: str) -> str:
    """A name that means the same from any folder, and after a branch has moved."""
    if not is_dataset(suite):
        return suite
    (place, split), folder = _parts(suite), open_dataset(suite).folder
    place = f"{place.partition('@')[0]}@{folder.name}" if place.startswith("hf://") else str(folder.resolve())
    return f"{place}#{split}" if split else place


def open_dataset(suite: str) -> "Dataset":
    place = _parts(suite)[0]
    on_hub, folder = place.startswith("hf://"), Path(place).expanduser()
    if not on_hub and not (place and folder.is_dir()):
        hint = f"Name {', '.join(plugins.installed('suite'))}, {TRAIN}, a dataset's folder or hf://OWNER/NAME."
        if folder.is_file() or "/" in place:
            raise InputError(f"{place} is not a folder. {hint}")
        raise InputError(unknown("suite", place, [*plugins.installed("suite"), TRAIN], hint))
    require_extra("dataset", "A dataset", "pyarrow", *["huggingface_hub"] * on_hub)
    from thinkingbox.dataset.reading import Dataset

    if on_hub:
        from thinkingbox.dataset.hub import Repo, pull

        folder = pull(Repo.named(place))
    return Dataset(folder, place)


def _parts(suite: str) -> tuple[str, str | None]:
    """A dataset, and the split after its `#`."""
    place, mark, split = str(suite).rpartition("#")
    return (place, split) if mark and not Path(suite).is_dir() else (str(suite), None)
