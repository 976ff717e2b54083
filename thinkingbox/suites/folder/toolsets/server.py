"""An external MCP server or REST API as the tools of a folder suite."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.error_lists import ErrorCollector, LineError
from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.languages import ENGLISH
from thinkingbox.base.parsing.starting_rows import Columns, TypedRow, by_table, read_rows
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.parsing.values import ValueReader, read_flag
from thinkingbox.base.records.events import END_CONVERSATION, MESSAGE_USER, ToolSpec
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import Rows, canonical_json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.episode.backends.external.database.late_writes import WatchPolicy
from thinkingbox.episode.backends.external.database.store import DatabaseStore
from thinkingbox.episode.backends.external.elicitation import ANSWERS
from thinkingbox.episode.backends.external.hooked_store import UrlStore
from thinkingbox.episode.backends.external.rest.backend import RestBackend
from thinkingbox.episode.backends.external.rest.connection import RestConnection
from thinkingbox.episode.backends.external.snapshots import require_keys, rows_in
from thinkingbox.episode.backends.external.store_backend import StoreBackend, WriteTiming
from thinkingbox.episode.backends.external.store_interface import Store, StoreSession
from thinkingbox.episode.backends.generated_ids import is_distinctive
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.suites.folder.build_cache import BuildCache
from thinkingbox.suites.folder.clocks import SuiteClock
from thinkingbox.suites.folder.ignore_block import WHOLE_TABLE, UnstableColumn, UnstableColumns
from thinkingbox.suites.folder.suite_rules import SuiteRules
from thinkingbox.suites.folder.task_files.form_answers import read_answers
from thinkingbox.suites.folder.task_files.playback.expected_state import NO_CHANGE
from thinkingbox.suites.folder.task_files.rubrics import Judging
from thinkingbox.suites.folder.task_files.setup import SETUP, Setup
from thinkingbox.suites.folder.toolsets.setup_calls import SetupRun
from thinkingbox.suites.folder.toolsets.tool_selection import selected_tools

_FROM_THE_SERVER = "The server that provides your tools gives these instructions:"
_WRITTEN_LATE = (
    "changed seconds after the last call, as a log does.\n"
    "    To grade such a table instead, add `wait: 6` under `server`.\n"
    "    If other people use this database, stop using it here, and get their rows back from {file}"
)


@dataclass(frozen=True)
class _FileVersion:
    file: Path
    content: bytes

    def is_unedited(self) -> bool:
        return self.file.is_file() and self.file.read_bytes() == self.content


class ServerToolset:
    judging = Judging()
    rules = SuiteRules()
    refuses_late_tables = True
    """Whether a graded table that is written late is an error. If not, it is only left out."""

    def __init__(
        self,
        name: str,
        role: list[str],
        store: Store,
        server: Mapping[str, Node],
        rows: Node | None,
        clock: SuiteClock,
    ) -> None:
        self.name = name
        self.store = store
        self.clock = clock
        self.uses_real_clock = not store.is_told_the_time
        self.slots: Mapping[str, Slot] = {}
        self.manifest = next(iter(server.values())).file
        self._role = role
        self._offered = server.get("tools")
        self._rows = rows
        self._answers = server.get("answers")
        self._passes_instructions = "instructions" not in server or read_flag(server["instructions"])
        self._has_unseen_write = False
        self._unseen: _FileVersion | None = None
        """The task file whose calls succeeded and changed nothing, in a database that no call has ever changed."""
        self._timing = WriteTiming()
        self._watching = store.watching if isinstance(store, DatabaseStore) else WatchPolicy()

    @property
    def capacity(self) -> int | None:
        return len(set(self.store.urls)) if isinstance(self.store, DatabaseStore | UrlStore) else None

    @property
    def columns(self) -> Mapping[str, Columns]:
        try:
            return self.store.columns
        except ServerError as fault:
            raise InputError(f"The suite {self.name} cannot start. {fault}") from None

    @property
    def tools(self) -> dict[str, ToolSpec]:
        return {tool.name: tool for tool in self.setting.tools}

    @cached_property
    def setting(self) -> Setting:
        try:
            return run_sync(self._read_setting(self._shared))
        except ServerError as fault:
            raise InputError(f"The suite {self.name} cannot start. {fault}") from None

    def check_plan(self, plan: Plan, *, remote: bool) -> None:
        if plan.isolation == "docker":
            raise InputError(
                "--isolation docker is for a domain's tools. Have the suite's own command start a container."
            )
        if remote and self.store.is_shared:
            raise InputError("Trials take turns at a server's URL, which workers on other machines cannot do.")

    def check_rows(self, rows: Sequence[TypedRow]) -> None:
        self.store.check_rows([*self._shared, *rows])

    def build_file(self, file: Path, build: Callable[[], Task], cache: BuildCache) -> Task:
        """Build a suite's task file, unless another has shown that the server may use some other database.

        Nothing would undo the calls there. That other file is always tried again, and an edit to it clears the doubt.
        """
        if cache.suite is None:  # Such a file, as one that `import` tries out, says nothing about the suite's others.
            return self._build_watching(build)
        if self._unseen and self._unseen.file != file and self._unseen.is_unedited():
            raise LineError(file, 1, f"This was not played, since the writes of {self._unseen.file.name} did not show.")
        self._unseen, self._has_unseen_write = None, False
        try:
            return self._build_watching(build, thorough=cache.is_rebuilding)
        finally:
            if (
                self._has_unseen_write
                and isinstance(self.store, DatabaseStore)
                and not self.store.has_ever_been_written()
            ):
                self._unseen = _FileVersion(file, file.read_bytes())

    def _build_watching(self, build: Callable[[], Task], *, thorough: bool = False) -> Task:
        """Build a task, and refuse it if the server writes late to a graded table.

        Such a table is left out from then on, and the task is built again, so that one command finds all the errors.
        """
        self._watching.each_kind_of_write = thorough
        try:
            while True:
                errors, known = ErrorCollector(), len(self._watching.late_tables)
                with errors:
                    task = build()
                if len(self._watching.late_tables) == known:
                    break
                self._timing = WriteTiming()
        finally:
            self._watching.each_kind_of_write = False
        with errors:
            self._require_no_late_table()
        errors.raise_any()
        return task

    async def read_setup(self, node: Node, rows: Sequence[TypedRow], typing: ValueReader, now: datetime) -> Setup:
        """Read a task's `setup` by making its calls, since each may need the ids that earlier ones get."""
        self.check_rows(rows)
        try:
            async with self._open_store(_plain(rows), None, now) as session:
                setup = SetupRun(session, self.store, self._timing)
                try:
                    return await setup.read(node, typing)
                finally:
                    self._has_unseen_write = setup.changed_nothing
        except ServerError as fault:
            raise node.error(str(fault)) from None

    @asynccontextmanager
    async def stage(self, draft: Task, rows: Sequence[TypedRow]) -> AsyncIterator[tuple[Task, Backend]]:
        self.check_rows(rows)
        async with self._open(_plain(rows), draft) as backend:
            own = {
                table: {key: row for key, row in held.items() if draft.start[table].get(key) != row}
                for table, held in backend.state.items()
            }
            answers = draft.given.get(ANSWERS, []) + read_answers(self._answers, self.tools)
            given = draft.given | {"rows": _plain(rows)} | ({ANSWERS: answers} if answers else {})
            if self.store.is_told_the_time:
                given["now"] = draft.now.isoformat()
            task = draft.replaced(rows=rows_in(own), given=given)
            backend.use_answers_of(task)
            backend.require_start_of(task, self.store.advice)
            backend.wait_for_rows_of(draft.solution.steps)
            yield task, backend
            tool = backend.unseen_write(draft.solution.steps) if isinstance(backend, RestBackend) else None
            if tool and NO_CHANGE not in task.tags:
                self._has_unseen_write = True
                raise ServerError(
                    f"{tool} succeeds, and the steps change no graded table. An argument may be missing, or set a value "
                    f"that the row has already. If the task is meant to change nothing, add `tags: {NO_CHANGE}`. If no "
                    "task changes anything, check that the suite's database is the one that the server uses."
                )

    @asynccontextmanager
    async def open_server(self, task: Task) -> AsyncIterator[Backend]:
        self._require_no_late_table()
        shapes = task.setting.shapes
        if shapes != {name: layout.shape for name, layout in self.store.layouts.items() if name in shapes}:
            raise InputError(f"The tables of {self.name} are not as they were when {task.id} was built.")
        async with self._open(task.given["rows"], task) as backend:
            backend.grade_only(shapes)
            backend.use_answers_of(task)
            backend.require_start_of(task, self.store.advice)
            steps = [(step, answer) for answer in task.right_answers() for step in answer.solution.steps]
            backend.wait_for_rows_of([step for step, answer in steps if _creates_id_used_later(step, answer)])
            yield backend
        self._require_no_late_table()

    def late_tables(self) -> list[UnstableColumn]:
        return [
            UnstableColumn(name, WHOLE_TABLE, self.manifest.name, _WRITTEN_LATE.format(file=table.undone), None)
            for name, table in self._watching.late_tables.items()
        ]

    def _require_no_late_table(self) -> None:
        if self.refuses_late_tables and self.late_tables():
            raise UnstableColumns(self.manifest, self.late_tables())

    @cached_property
    def _shared(self) -> list[TypedRow]:
        return read_rows(self._rows, self.columns, self.clock)

    @asynccontextmanager
    async def _open_store(self, own: Rows, protocol: str | None, now: datetime) -> AsyncIterator[StoreSession]:
        shared = _plain(self._shared)
        rows = {table: shared.get(table, []) + own.get(table, []) for table in shared | own}
        # A log that is flushed on a timer may by chance have come in time for the first trial.
        self._watching.times = 3 if self._timing.has_written_late else 1
        async with self.store.open(rows, protocol, now) as session:
            yield session

    @asynccontextmanager
    async def _open(self, own: Rows, task: Task | None) -> AsyncIterator[StoreBackend]:
        given = task.given if task else {}
        async with self._open_store(own, given.get("protocol"), task.now if task else self.clock.now) as session:
            if SETUP in given:
                await SetupRun(session, self.store, self._timing).repeat(given[SETUP])
            state = await session.read_state()
            require_keys(state, self.store.layouts)
            backend = RestBackend if isinstance(session.connection, RestConnection) else StoreBackend
            yield backend(self.store, session, task.setting.tools if task else [], state, self._timing)

    async def _read_setting(self, shared: Sequence[TypedRow]) -> Setting:
        self.store.check_rows(shared)
        async with self._open({}, None) as backend:
            tools = {tool.name: tool for tool in await backend.connection.tools()}
            state = backend.state
            instructions = backend.connection.instructions
        role = list(self._role)
        # A suite may have copied them into its own text.
        if self._passes_instructions and instructions not in "\n\n".join(role):
            role.append(f"{_FROM_THE_SERVER}\n{instructions}")
        names = selected_tools(self._offered, tools) if self._offered else list(tools)
        if not names:
            raise InputError(f"The server of {self.name} has no tool.")
        for name in {END_CONVERSATION, MESSAGE_USER}.intersection(names):
            raise InputError(f"The server's tool {name} has the name of one of ours. List the others under `tools`.")
        return Setting(
            sandbox=self.name,
            role="\n\n".join([*role, ENGLISH.how_to_work.format(talk=ENGLISH.writing_is_talk)]),
            terms={},
            policy=[],
            shapes={name: layout.shape for name, layout in self.store.layouts.items()},
            rows=rows_in(state),
            tools=[tools[name] for name in names],
            has_clock=self.clock.is_stated,
        )


def _creates_id_used_later(step: Step, task: Task) -> bool:
    """Tell whether another step of the reference solution uses an id that the server draws in this one."""
    said = canonical_json([other.say or other.arguments for other in task.solution.steps])
    return any(is_distinctive(name) and name in said for name in step.creates)


def _plain(rows: Sequence[TypedRow]) -> Rows:
    return {table: [row.cells for row in batch] for table, batch in by_table(rows).items()}
