"""Tries a draft's calls on the suite, to learn which of them write, what they create, and which fail."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from thinkingbox.base.error_lists import ErrorCollector, ErrorList, LineError
from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.parsing.date_placeholders import with_dates_filled
from thinkingbox.base.parsing.starting_rows import TypedRow, read_rows
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.base.parsing.yaml_writing import yaml_text
from thinkingbox.base.records.brief import Brief, Line
from thinkingbox.base.records.effects import Effect, graded_effects
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Solution, Step
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.episode.backends.generated_ids import generated_keys
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.clocks import read_task_clock
from thinkingbox.suites.folder.ignore_block import UnstableColumns
from thinkingbox.suites.folder.importing.conversation import Call
from thinkingbox.suites.folder.importing.new_ids import NewIds
from thinkingbox.suites.folder.task_files.reading import read_task
from thinkingbox.suites.folder.task_files.steps import read_step
from thinkingbox.suites.folder.toolsets.interface import Toolset


@dataclass
class TrialRun:
    """What happened to each call, by its place among the calls."""

    problems: list[str] = field(default_factory=list)
    """Why the calls could not be tried, or could not all be."""
    refusals: dict[int, str] = field(default_factory=dict)
    effects: dict[int, list[Effect]] = field(default_factory=dict)
    """The graded effects of each call that succeeded."""
    ids: NewIds = field(default_factory=NewIds)


async def try_calls(content: Json, calls: Sequence[Call], toolset: Toolset) -> TrialRun:
    """Play the `steps` of a draft's content, which are the `calls`, from its `rows`. A failure does not end the run."""
    run = TrialRun()
    try:
        task, rows, steps = _read(content, toolset)
        async with toolset.stage(task, rows) as (_, backend):
            for place, (step, call) in enumerate(zip(steps, calls, strict=True)):
                if isinstance(step, Step):
                    await _try_call(place, step, call, task, backend, run)
                else:
                    run.refusals[place] = " ".join(_causes(step))
    except (InputError, ServerError) as error:
        run.problems = _causes(error)
    except Exception as error:  # The suite's own code may have any bug, and the other drafts may not meet it.
        run.problems = [f"Trying the steps crashed with {error!r}. `validate` shows where."]
    return run


async def _try_call(place: int, step: Step, call: Call, task: Task, backend: Backend, run: TrialRun) -> None:
    result = await backend.call(str(step.tool), run.ids.as_sent(step.arguments, place))
    effects = await backend.effects()
    if result.error or (not effects and reads_as_failure(result.text)):
        run.refusals[place] = result.text
        return
    run.effects[place] = graded_effects(effects, task.setting.shapes)
    new_rows = [effect for effect in effects if generated_keys([effect], task.setting.shapes)]
    run.ids.learn(place, new_rows, result.text, call.result)


def task_of(content: Json, toolset: Toolset) -> Task:
    """Build the task that a file with this content would define. Columns to ignore are raised as `UnstableColumns`."""
    with _as_file(content) as file:
        return read_task(file, toolset, BuildCache())


@contextmanager
def _as_file(content: Json) -> Iterator[Path]:
    """Content is read back from its text, so that what is tried is what the file will say."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "draft.yaml")
        file.write_text(yaml_text(content), encoding="utf-8")
        try:
            yield file
        except UnstableColumns as error:
            columns = [replace(each, place="A chat's starting rows") for each in error.columns]
            raise UnstableColumns(error.manifest, columns) from None
        except InputError as error:
            raise InputError(" ".join(_causes(error)).replace(str(file), "The draft")) from None


def _read(content: Json, toolset: Toolset) -> tuple[Task, list[TypedRow], list[Step | InputError]]:
    with _as_file(content) as file:
        parts = read_document(file).entries()
    clock = read_task_clock(parts.get("now"), toolset.clock)
    steps: list[Step | InputError] = []
    for node in parts["steps"].items() if "steps" in parts else []:
        try:
            filled = with_dates_filled(node, clock, ErrorCollector())
            steps.append(read_step(filled, toolset, ValueReader(clock.zone, clock=clock)).step)
        except InputError as error:
            steps.append(error)
    task = Task(
        id="draft",
        workflow="draft",
        variant="draft",
        tags=[],
        setting=toolset.setting,
        now=clock.now,
        rows={},
        brief=Brief(opening=Line(text="")),
        checks=[],
        solution=Solution(steps=[], effects=[]),
    )
    return task, read_rows(parts.get("rows"), toolset.columns, clock), steps


def _causes(error: Exception) -> list[str]:
    """A block to paste is left out, since it cannot stand in a line. It comes once the other errors are mended."""
    errors = error.errors if isinstance(error, ErrorList) else [error]
    errors = [each for each in errors if not isinstance(each, UnstableColumns)]
    return list(dict.fromkeys(each.cause if isinstance(each, LineError) else str(each) for each in errors))
