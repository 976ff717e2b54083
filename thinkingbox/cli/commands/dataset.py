"""`thinkingbox dataset export`, `pull` and `push`."""

import shutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Typer

from thinkingbox.base.errors import InputError
from thinkingbox.base.extras import require_extra
from thinkingbox.base.terminal.output import format_count, print_note, print_result
from thinkingbox.cli.help_text import PlainCommand, PlainGroup
from thinkingbox.cli.options import Domains, Fresh, Levels, Limit, NewFolder, Workers, option

app = Typer(cls=PlainGroup, rich_markup_mode=None)

_Repo = Annotated[str, Argument(metavar="REPO[@REVISION]", help="A repository on the Hub, as OWNER/NAME.")]


@app.callback()
def describe_group() -> None:
    """Export tasks as a Hugging Face dataset, or push or pull one.

    Examples:
      thinkingbox dataset export tasks -n 10
      thinkingbox dataset push OWNER/NAME tasks
    """


@app.command(cls=PlainCommand)
def export(
    folder: NewFolder,
    suite: Annotated[
        str, option("An installed suite, such as core, core-mini, dual or live, or a folder of task files.")
    ] = "core",
    domains: Domains = None,
    levels: Levels = None,
    limit: Limit = None,
    fresh: Fresh = None,
    train: Annotated[
        int | None,
        option("The number of tasks in the train split.", metavar="N", default="as many as in test", minimum=0),
    ] = None,
    seed: Annotated[int, option("The seed that picks the tasks of the train split.", minimum=0)] = 0,
    workers: Workers = None,
) -> None:
    """Write a suite as Parquet files with a dataset card.

    The suite's tasks are the test split, and a sample of training tasks is the train split. A suite in a folder
    must be task files over an installed domain, and has no train split.

    Examples:
      thinkingbox dataset export tasks -n 10
      thinkingbox dataset export tasks --suite my-suite
    """
    require_extra("dataset", "A dataset", "pyarrow")
    from thinkingbox.base.processes import available_cores
    from thinkingbox.base.terminal.progress import with_progress
    from thinkingbox.domain.generation.manifest import load_manifest, require_installed_suite
    from thinkingbox.suites.dataset.writing import write_dataset
    from thinkingbox.suites.installed.catalog import TRAIN
    from thinkingbox.suites.loading import is_suite_folder, open_suite, task_ids

    def by_domain(ids: list[str]) -> list[str]:
        """Sort the ids by domain. Rows with the same background records compress well side by side."""
        return sorted(ids, key=lambda task_id: task_id.partition("-")[0])

    processes = workers or available_cores()
    if is_suite_folder(suite):
        if train:
            raise InputError("A suite in a folder has no train split to export, since task files cannot be drawn anew.")
        _export_folder(folder, suite, domains or (), levels or (), limit, fresh, processes)
        return
    suite = require_installed_suite(suite)
    domains = domains or list(load_manifest(suite).domains)
    tests = by_domain(task_ids(suite=suite, domains=domains, levels=levels or (), limit=limit))
    suite = open_suite(suite).owner_of(tests).name
    splits = {"test": with_progress("Writing test", open_suite(suite).load_tasks(tests, fresh, processes), len(tests))}
    count = len(tests) if train is None else train
    if count:
        drawn = by_domain(task_ids(suite=TRAIN, domains=domains, levels=levels or (), limit=count, seed=seed))
        splits["train"] = with_progress("Writing train", open_suite(TRAIN).load_tasks(drawn, None, processes), count)
    listed = load_manifest(suite)
    origin = f"{'Tasks' if fresh is None else 'Private twins of tasks'} of the suite `{suite}` {listed.version}."
    sizes = write_dataset(folder, splits, origin if set(domains) <= listed.domains.keys() else "")
    print_result(
        f"Wrote {' and '.join(format_count(size, f'{split} task') for split, size in sizes.items())} to {folder}."
    )


def _export_folder(
    folder: Path,
    place: str,
    domains: Sequence[str],
    levels: Sequence[int],
    limit: int | None,
    fresh: str | None,
    workers: int,
) -> None:
    from thinkingbox.suites.dataset.from_folder import export_folder_suite, require_installed_tools
    from thinkingbox.suites.folder.suite import FolderSuite
    from thinkingbox.suites.loading import manifest_in, select_tasks

    suite = FolderSuite.open(str(manifest_in(Path(place).expanduser())))
    require_installed_tools(suite)
    ids = select_tasks(suite, (), domains, levels, limit, 0)
    suite.check_fresh(ids, fresh)
    print_result(f"Wrote {format_count(export_folder_suite(folder, suite, ids, workers), 'test task')} to {folder}.")


@app.command(cls=PlainCommand)
def pull(
    repo: _Repo,
    output: Annotated[
        Path | None, option("Also copy the dataset to this new folder, to edit it.", "-o", "--output", metavar="DIR")
    ] = None,
) -> None:
    """Download a dataset from the Hub, and print its folder.

    After that, --suite hf://REPO works offline.

    Examples:
      thinkingbox dataset pull OWNER/NAME
    """
    require_extra("dataset", "The Hub", "pyarrow", "huggingface_hub")
    from thinkingbox.base.atomic_write import new_folder
    from thinkingbox.suites.dataset import hub
    from thinkingbox.suites.dataset.reading import Dataset

    wanted = hub.Repo.named(repo)
    folder = hub.pull(wanted)
    print_note(f"{hub.Repo(wanted.id, folder.name)} has {format_count(len(Dataset(folder, str(wanted)).ids), 'task')}.")
    if output:
        with new_folder(output) as draft:
            shutil.copytree(folder, draft, copy_function=shutil.copyfile, dirs_exist_ok=True)
    print_result(str(output or folder))


@app.command(cls=PlainCommand)
def push(
    repo: _Repo,
    folder: Annotated[
        Path | None, Argument(metavar="DIR", help="The dataset's folder.", show_default="a new export of core")
    ] = None,
    public: Annotated[bool, option("Make a new repository public instead of private.", "--public")] = False,
) -> None:
    """Upload a dataset to the Hub, and print the name of its commit.

    Every row is checked first.

    Examples:
      thinkingbox dataset push OWNER/NAME tasks
    """
    require_extra("dataset", "The Hub", "pyarrow", "huggingface_hub")
    from thinkingbox.base.terminal.progress import with_progress
    from thinkingbox.suites.dataset import hub
    from thinkingbox.suites.dataset.reading import Dataset

    target = hub.Repo.named(repo)
    hub.require_login()
    with TemporaryDirectory() as scratch:
        if folder is None:
            folder = Path(scratch, "dataset")
            with redirect_stdout(sys.stderr):
                export(folder)
        dataset = Dataset(folder, str(folder))
        for task_id in with_progress("Checking rows", dataset.ids, len(dataset.ids)):
            dataset.task(task_id)
        print_result(str(hub.push(folder, target, public=public)))
