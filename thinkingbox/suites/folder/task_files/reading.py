"""Reads a task file: its starting rows, its brief and its reference calls."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.error_lists import ErrorCollector, read_each
from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.date_placeholders import with_dates_filled
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.parsing.starting_rows import read_rows
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.values import ValueReader, read_flag, read_texts, require_format
from thinkingbox.base.parsing.yaml_files import read_document
from thinkingbox.base.records.brief import Brief, Line
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Solution
from thinkingbox.base.records.task import Check, Fault, Task
from thinkingbox.domain.generation.build_task import as_stored
from thinkingbox.episode.backends.external.elicitation import ANSWERS
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.clocks import read_task_clock
from thinkingbox.suites.folder.real_day import with_clock
from thinkingbox.suites.folder.suite_rules import CHECK_KEYS
from thinkingbox.suites.folder.task_files.brief import read_brief
from thinkingbox.suites.folder.task_files.checks import read_checks, working_tools
from thinkingbox.suites.folder.task_files.drafts import held_back_if_draft
from thinkingbox.suites.folder.task_files.form_answers import read_answers
from thinkingbox.suites.folder.task_files.lists import listed
from thinkingbox.suites.folder.task_files.playback.expected_state import with_expected_state
from thinkingbox.suites.folder.task_files.right_answers.alternatives import read_right_answers
from thinkingbox.suites.folder.task_files.rubrics import Judging, read_judging
from thinkingbox.suites.folder.task_files.setup import SETUP, with_setup
from thinkingbox.suites.folder.task_files.steps import read_stated_value, read_step, read_tool, with_messages
from thinkingbox.suites.folder.task_files.wrong_examples import read_wrong_examples
from thinkingbox.suites.folder.toolsets.broken import BrokenToolset
from thinkingbox.suites.folder.toolsets.interface import Toolset

TASK_FILE_FORMAT = 1
_KEYS = (
    "format",
    "draft",
    "workflow",
    "tags",
    "now",
    "rows",
    SETUP,
    "steps",
    "alternatives",
    "states",
    *CHECK_KEYS,
    "wrong",
    "faults",
    "rubrics",
    "truthful",
    "answers",
)


def read_task_fields(file: Path, errors: ErrorCollector | None = None) -> dict[str, Node]:
    document = read_document(file)
    require_format(document, TASK_FILE_FORMAT)
    return document.fields(*_KEYS, required=["brief"], errors=errors)


def workflow_of(file: Path, parts: Mapping[str, Node]) -> str:
    return parts["workflow"].text() if "workflow" in parts else file.stem


def read_task(file: Path, toolset: Toolset, cache: BuildCache, *, accept_draft: bool = False) -> Task:
    """Read a task file and compute its expected state. A task with no steps can only be played."""
    return toolset.build_file(file, partial(_read_file, file, toolset, cache, accept_draft), cache)


def _read_file(file: Path, toolset: Toolset, cache: BuildCache, accept_draft: bool) -> Task:
    errors = ErrorCollector()
    parts = read_task_fields(file, errors)
    with held_back_if_draft(None if accept_draft else parts.get("draft")):
        return _read_parts(file, toolset, cache, parts, errors)


def _read_parts(
    file: Path, toolset: Toolset, cache: BuildCache, parts: Mapping[str, Node], errors: ErrorCollector
) -> Task:
    clock: Clock = replace(toolset.clock, has_time=True, used={})  # This stands in for a `now` that has an error.
    with errors:
        clock = read_task_clock(parts.get("now"), toolset.clock)
    typing = ValueReader(clock.zone, clock=clock)
    parts = {
        key: part if key in ("now", "rows") else with_dates_filled(part, clock, errors) for key, part in parts.items()
    }
    setup: Json = {}
    if SETUP in parts:
        try:
            parts, setup = with_setup(parts, toolset, typing, clock)
        except InputError as error:
            errors.add(error)
            toolset = BrokenToolset(error)  # No call can be read without the ids that the setup gives.
    reader = _AnswerReader(file, toolset, cache, clock, typing, setup, errors)
    task = read_right_answers(parts, reader.read, partial(read_step, toolset=toolset, typing=typing), errors)
    return as_stored(with_clock(task, clock, toolset.clock))  # A later answer or a range may hold relative dates too.


@dataclass(frozen=True)
class _AnswerReader:
    """Reads a task with one right answer. Each key has a `with errors` block, so that one does not hide the next."""

    file: Path
    toolset: Toolset
    cache: BuildCache
    clock: Clock
    typing: ValueReader
    setup: Json
    errors: ErrorCollector
    """The errors that could make a step fail. No step is played while there are any."""

    def read(self, parts: Mapping[str, Node]) -> Task:
        toolset, errors = self.toolset, self.errors
        rows = []
        with errors:
            rows = read_rows(parts.get("rows"), toolset.columns, self.clock)
        with errors:
            steps = read_each(lambda node: read_step(node, toolset, self.typing), listed(parts.get("steps")))
        with errors:
            tags = sorted(set(read_texts(parts.get("tags"))))
        with errors:
            faults = self._faults(parts.get("faults"))
        with errors:
            given = self._form_answers(parts.get("answers"))

        # The steps do not depend on these keys, so they are played even if one has an error.
        other_errors = ErrorCollector()
        workflow, brief, judging = self.file.stem, Brief(opening=Line(text="")), Judging()
        figures, checks, wrong = [], [], []
        with other_errors:
            workflow = workflow_of(self.file, parts)
        if "brief" in parts:
            with other_errors:
                brief = read_brief(parts["brief"])
        with other_errors:
            figures = self._stated_values(parts)
        with other_errors:
            checks = read_checks(parts, toolset, self.typing)
        with other_errors:
            wrong = read_wrong_examples(listed(parts.get("wrong")), toolset, self.typing)
        with other_errors:
            judging = read_judging(parts, toolset.judging.for_task(self.clock))

        if errors and rows:  # Playing the steps would have checked them.
            with errors:
                toolset.check_rows(rows)
        cache = BuildCache() if other_errors else self.cache
        with other_errors:
            errors.raise_any()
            stated = [Check(name="stated", parameters={"figures": figures})] if figures else []
            spoken = partial(with_messages, brief=brief, figures=figures, checks=checks)
            draft = Task(
                id=self.file.stem,
                workflow=workflow,
                variant=self.file.stem,
                tags=tags,
                setting=toolset.setting,
                now=self.clock.now,
                rows={},
                given=given | self.setup,
                brief=brief,
                faults=faults,
                checks=[Check(name="state"), *checks, *stated],
                rubrics=judging.rubrics,
                truth_decides=judging.truth_decides,
                solution=Solution(steps=[], effects=[]),
                wrong_examples=[[each.step for each in spoken(example)] for example in wrong],
            )
            draft = with_clock(draft, self.clock, toolset.clock)
            task = run_sync(with_expected_state(draft, toolset, rows, spoken(steps), parts["brief"], cache))
        other_errors.raise_any()
        return as_stored(task)

    def _stated_values(self, parts: Mapping[str, Node]) -> list[Json]:
        names = _created_names(listed(parts.get("steps")))
        if not self.setup:  # If there is a setup, it has failed, and so its names have not been replaced by ids.
            names += _created_names(listed(parts.get(SETUP)))
        return read_each(lambda node: read_stated_value(node, names), listed(parts.get("states")))

    def _form_answers(self, node: Node | None) -> Json:
        if node is None:
            return {}
        if not self.toolset.setting.is_external:
            raise node.error("Only a server asks the user questions of its own. Put this in the brief.")
        return {ANSWERS: read_answers(node, self.toolset.tools)}

    def _faults(self, node: Node | None) -> list[Fault]:
        if node and self.toolset.setting.is_external:
            raise node.error("Faults can be planned only for a domain's tools, and not for a server's.")
        return read_each(self._fault, listed(node))

    def _fault(self, node: Node) -> Fault:
        parts = node.fields("where", required=["tool", "committed"])
        tool = read_tool(parts["tool"], working_tools(self.toolset))
        where = self.typing.read(parts["where"], tool.input_schema) if "where" in parts else {}
        return Fault(tool=tool.name, committed=read_flag(parts["committed"]), where=where)


def _created_names(steps: list[Node]) -> list[str]:
    """Return the names in `creates`, even of a step that has an error, so that `states` is not refused for using one."""
    mappings = [step.entries() for step in steps if isinstance(step.value, dict)]
    lists = [node for entries in mappings for key, node in entries.items() if match_name(key, ["creates"])]
    return [name for node in lists for name in read_texts(node)]
