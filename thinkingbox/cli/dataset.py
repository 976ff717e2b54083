"""The verbs `dataset export`, `dataset pull` and `dataset push`."""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option, Typer

from thinkingbox.base.extras import require_extra
from thinkingbox.base.terminal.output import counted, note, show
from thinkingbox.cli.options import Domains, Fresh, Limit, Workers

app = Typer(help="Write the tasks as a Hugging Face dataset, and move one to or from the Hub.", rich_markup_mode=None)

_Repo = Annotated[str, Argument(metavar="REPO[@REVISION]", help="OWNER/NAME on the Hub.", show_default=False)]


@app.command()
def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.", show_default=False)],
    suite: Annotated[str, Option(help="An installed suite: core or dual.")] = "core",
    domains: Domains = None,
    limit: Limit = None,
    fresh: Fresh = None,
    train: Annotated[
        int | None, Option(min=0, help="Tasks in the split train.", show_default="as many as in test")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Picks the tasks of the split train.")] = 0,
    workers: Workers = None,
) -> None:
    """Write Parquet and a dataset card: a suite's tasks as the split test, and a sample as train."""
    require_extra("dataset", "A dataset", "pyarrow")
    from thinkingbox.base.processes import cores
    from thinkingbox.base.terminal.progress import metered
    from thinkingbox.domain.generation.manifest import manifest_of, suite_named
    from thinkingbox.suites.dataset.writing import write_dataset
    from thinkingbox.suites.installed.catalog import TRAIN
    from thinkingbox.suites.loading import open_suite, task_ids

    def by_domain(ids: list[str]) -> list[str]:
        """Rows that share their background compress well side by side."""
        return sorted(ids, key=lambda task_id: task_id.partition("-")[0])

    suite, processes = suite_named(suite), workers or cores()
    domains = domains or list(manifest_of(suite).domains)
    tests = by_domain(task_ids(suite=suite, domains=domains, limit=limit))
    suite = open_suite(suite).owner_of(tests).name
    splits = {"test": metered("Writing test", open_suite(suite).load_tasks(tests, fresh, processes), len(tests))}
    if count := len(tests) if train is None else train:
        drawn = by_domain(task_ids(suite=TRAIN, domains=domains, limit=count, seed=seed))
        splits["train"] = metered("Writing train", open_suite(TRAIN).load_tasks(drawn, None, processes), count)
    listed = manifest_of(suite)
    origin = f"{'Tasks' if fresh is None else 'Private twins of tasks'} of the suite `{suite}` {listed.version}."
    sizes = write_dataset(folder, splits, origin if set(domains) <= listed.domains.keys() else "")
    show(f"Wrote {' and '.join(counted(size, f'{split} task') for split, size in sizes.items())} to {folder}.")


@app.command()
def pull(
    repo: _Repo,
    output: Annotated[
        Path | None, Option("-o", "--output", help="Also copy it to this new folder, for editing.")
    ] = None,
) -> None:
    """Download a dataset, and print its folder. --suite hf://REPO then works offline."""
    require_extra("dataset", "The Hub", "pyarrow", "huggingface_hub")
    from thinkingbox.base.atomic_write import new_folder
    from thinkingbox.suites.dataset import hub
    from thinkingbox.suites.dataset.reading import Dataset

    wanted = hub.Repo.named(repo)
    folder = hub.pull(wanted)
    note(f"{hub.Repo(wanted.id, folder.name)} has {counted(len(Dataset(folder, str(wanted)).ids), 'task')}.")
    if output:
        with new_folder(output) as draft:
            shutil.copytree(folder, draft, copy_function=shutil.copyfile, dirs_exist_ok=True)
    show(str(output or folder))


@app.command()
def push(
    repo: _Repo,
    folder: Annotated[
        Path | None, Argument(metavar="DIR", help="The dataset.", show_default="a new export of core")
    ] = None,
    public: Annotated[bool, Option("--public", help="Make a new repository public, and not private.")] = False,
) -> None:
    """Upload a dataset, and print the name of its commit. Every row is checked first."""
    require_extra("dataset", "The Hub", "pyarrow", "huggingface_hub")
    from thinkingbox.base.terminal.progress import metered
    from thinkingbox.suites.dataset import hub
    from thinkingbox.suites.dataset.reading import Dataset

    target = hub.Repo.named(repo)
    hub.require_login()
    with TemporaryDirectory() as scratch:
        if folder is None:
            with redirect_stdout(sys.stderr):
                export(folder := Path(scratch, "dataset"))
        dataset = Dataset(folder, str(folder))
        for task_id in metered("Checking rows", dataset.ids, len(dataset.ids)):
            dataset.task(task_id)
        show(str(hub.push(folder, target, public=public)))
