"""Creates a run's folder and store, and undoes that if the input turns out to be bad."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from thinkingbox.base.errors import ExpiredTask, InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.runner.execution_options import ResumeHint
from thinkingbox.runner.plan.provenance import trust_plan

_RUNS = Path("runs")


@contextmanager
def new_run(plan: Plan, output: Path | None, resume_hint: ResumeHint) -> Iterator[RunStore]:
    """Create a run's store, in `output` or in a new folder under `runs/`.

    If bad input ends the run before anything is spent, it is deleted, so that the corrected command can use the folder.
    """
    made_folder = output is None or not output.exists()
    made_runs = ignore_new_runs_folder(output or _RUNS / "new")
    folder = output or _make_folder(plan.name or plan.agent.name.rpartition("/")[2])
    try:
        with RunStore.create(folder, trust_plan(folder, plan)) as store:
            try:
                yield store
            except InputError as error:
                if any(usage.requests or usage.cost for usage in store.usage().values()):
                    message = f"{error} The run is kept, with what it has spent."
                    if not isinstance(error, ExpiredTask):
                        message += f" To go on with the same settings: {resume_hint(folder, False)}"
                    raise InputError(message) from None
                if next(store.trials(), None) is None:
                    store.discard()
                raise
    except InputError:
        if made_folder:
            with suppress(OSError):  # A folder that is not empty stays.
                folder.rmdir()
        with suppress(OSError):
            if made_runs and len(list(_RUNS.iterdir())) == 1:
                (_RUNS / ".gitignore").unlink()
                _RUNS.rmdir()  # If it stayed, the next run would not take it for new, and git would see that run.
        raise


def ignore_new_runs_folder(run: Path) -> bool:
    """Make `runs/` if this run is its first, and keep it out of git: a run holds whole chats. Return whether it did."""
    if _RUNS.absolute() not in run.absolute().parents:
        return False
    try:
        _RUNS.mkdir()
        (_RUNS / ".gitignore").write_text("# Made by thinkingbox. Delete this file to commit runs.\n*\n", "utf-8")
    except OSError:  # It is there already, or else making the run's own folder reports the cause.
        return False
    return True


@contextmanager
def replacing_plan(store: RunStore, plan: Plan) -> Iterator[None]:
    """Store a resumed run's plan, and restore the changed fields if bad input ends the run before any trial."""
    earlier = {name: value for name, value in store.plan if value != getattr(plan, name)}
    if not store.plan.judge:  # A new judge has been checked, and may have judged stored trials by then.
        earlier.pop("judge", None)
    store.set_plan(plan)
    try:
        yield
    except InputError:
        store.set_plan(store.plan.model_copy(update=earlier))
        raise


def _make_folder(label: str) -> Path:
    """Make a folder named for the time and the label. Two runs that start in the same second get one each."""
    name = re.sub(r"[^A-Za-z0-9.]+", "-", label)[:40].strip("-.")
    stem = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}-{name}".rstrip("-")
    folder = _RUNS / stem
    number = 1
    while True:
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            if not folder.parent.is_dir():
                raise InputError("runs is not a folder. Name one for the run with -o.") from None
            number += 1
            folder = _RUNS / f"{stem}-{number}"
        except OSError as error:
            raise InputError(f"Cannot start a run in {folder}: {error.strerror}.") from error
        else:
            return folder
