"""A run is a folder that holds one SQLite file: the plan, the tasks and every finished trial."""

import json
import math
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Self

from thinkingbox.base.atomic_write import locked, write_file
from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.responders import Responder, in_order
from thinkingbox.base.records.serialization import digest, pack, unpack
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.base.records.trial import Judgement, Outcome, Trial
from thinkingbox.base.records.usage import Role, Usage, add_usage
from thinkingbox.base.secret_detection import redacted
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.redaction import keys_in
from thinkingbox.base.store.schema import APPLICATION_ID, BEGIN_RAISING_FORMAT_1, STORE_FORMAT, new_store
from thinkingbox.base.store.wal_files import lacks_its_log, require_no_orphaned_log, require_own_log, side_files
from thinkingbox.base.terminal.output import note

FILE_NAME = "run.sqlite"
_LOCK_NAME = "run.lock"
_WRITE_AHEAD = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
_SECONDS_BETWEEN_CHECKPOINTS = 1
_VERDICTS = ("plan", "trial", "tab")
_LATEST = (
    "FROM trial AS this WHERE attempt = (SELECT max(attempt) FROM trial WHERE task = this.task AND trial = this.trial)"
)


@dataclass(frozen=True)
class TaskEntry:
    id: str
    domain: str
    workflow: str
    tags: list[str]
    held_out: bool
    rules: list[str]
    """Those that decide it."""
    length: int
    """Of its solution, in calls."""
    hash: str
    setting: str

    @classmethod
    def of(cls, task: Task) -> Self:
        rules, length = list(task.solution.deciding_rules), task.solution.length
        return cls(
            task.id, task.domain, task.workflow, task.tags, task.held_out, rules, length, task.hash, task.setting.hash
        )

    @property
    def cluster(self) -> tuple[str, str]:
        """Tasks of one workflow are alike, so intervals count each workflow as one draw."""
        return self.domain, self.workflow


class RunStore:
    """Open one with `create` or `open`, in a `with` block. It has one writer at a time, and any number of readers."""

    host: object = None
    """The run's suite, once it has been opened, if it brings its own tools. Each task that is read then carries it."""

    def __init__(self, folder: Path, lock: ExitStack | None, thorough: bool = True) -> None:
        """A writer gives the `lock` that it holds, and the store releases it."""
        self.folder, self._file, self._lock = folder, folder / FILE_NAME, lock
        self._settings: dict[str, Setting] = {}
        self._last_task: Task | None = None
        self._last_checkpoint = -math.inf
        with ExitStack() as undo, self._guard():
            if lock:
                undo.enter_context(lock)
            if thorough:
                require_own_log(self._file)
            address = f"{self._file.resolve().as_uri()}?mode={'rw' if lock else 'ro'}"
            self._db = sqlite3.connect(address, uri=True, timeout=120, check_same_thread=False)
            undo.callback(self._db.close)
            self._check(thorough)
            self._format: int = self._one("PRAGMA user_version")
            if lock and self._format == STORE_FORMAT:
                self._db.executescript(_WRITE_AHEAD)
            undo.pop_all()

    @classmethod
    def create(cls, folder: Path, plan: Plan) -> Self:
        require_free(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with _locked(folder, 0) as lock:
                require_free(folder)
                for stale in side_files(folder / FILE_NAME):  # Those that are left hold no data.
                    stale.unlink(missing_ok=True)
                write_file(folder / FILE_NAME, new_store(plan))
                return cls(folder, lock.pop_all())
        except OSError as error:
            raise InputError(f"Cannot start a run in {folder}: {error.strerror}.") from error

    @classmethod
    def open(cls, folder: Path, *, write: bool = False, patience: float = 0, thorough: bool = True) -> Self:
        """A writer waits `patience` seconds for the one before it. Unless `thorough`, damage shows only where it is read.

        A second store on the same run in a writer's process must not be `thorough`. That reads the file itself, and
        closing it would release the locks that SQLite holds for the writer.
        """
        folder = folder.parent if folder.name == FILE_NAME else folder
        if not holds_run(folder):
            runs = [str(file.parent) for near in (folder, folder.parent) for file in near.glob(f"*/{FILE_NAME}")]
            raise InputError(unknown("run", str(folder), runs, f"A run is a folder that holds {FILE_NAME}."))
        if thorough and lacks_its_log(folder / FILE_NAME, folder / _LOCK_NAME):
            note(
                f"warning: {folder / FILE_NAME} was not closed, and its log is not beside it, so its last trials may be "
                f"missing. To copy a run that is going or was killed, copy its whole folder, with {FILE_NAME}-wal."
            )
        return cls(folder, _locked(folder, patience) if write else None, thorough)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._lock:
            # Fold the log back in, so that the one file is the whole run. A reader may keep the log from being removed.
            with suppress(sqlite3.Error):
                self._db.execute("PRAGMA busy_timeout = 2000")
                self._db.execute("PRAGMA wal_checkpoint(FULL)")
            with suppress(sqlite3.Error):
                self._db.execute("PRAGMA busy_timeout = 0")
                self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()
        if self._lock:
            self._lock.close()

    def discard(self) -> None:
        """Delete the store and nothing else in its folder. Only the writer that created it may do so."""
        self._db.close()
        for file in [*side_files(self._file), self._file]:
            file.unlink(missing_ok=True)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All that is read within sees the run at one moment, though a writer goes on."""
        with self._guard():
            self._db.execute("BEGIN")
        try:
            yield
        finally:
            self._db.rollback()

    @property
    def plan(self) -> Plan:
        with self._guard():
            return Plan.model_validate_json(self._one("SELECT body FROM plan"))

    def set_plan(self, plan: Plan) -> None:
        if plan == self.plan:
            return
        with self._transaction():
            self._db.execute("UPDATE plan SET body = ?", [plan.model_dump_json()])

    def add_task(self, task: Task) -> None:
        setting, self._last_task = task.setting, task
        with self._transaction():
            if not self._db.execute("SELECT 1 FROM setting WHERE hash = ?", [setting.hash]).fetchone():
                self._db.execute("INSERT INTO setting VALUES (?, ?)", [setting.hash, pack(setting.plain())])
            row = [json.dumps(cell) if isinstance(cell, list) else cell for cell in astuple(TaskEntry.of(task))]
            self._db.execute("INSERT INTO task VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [*row, pack(task.plain())])

    def drop_untried(self, task_id: str) -> bool:
        """Take a task out, with its open attempt, unless it has a trial."""
        with self._transaction():
            query = "DELETE FROM task WHERE id = ?1 AND ?1 NOT IN (SELECT task FROM trial)"
            if dropped := bool(self._db.execute(query, [task_id]).rowcount):
                self._db.execute("DELETE FROM unfinished WHERE task = ?", [task_id])
            return dropped

    def entries(self) -> list[TaskEntry]:
        with self._guard():
            rows = self._db.execute(
                "SELECT id, domain, workflow, tags, held_out, rules, length, hash, setting FROM task ORDER BY rowid"
            )
            return [
                TaskEntry(name, domain, flow, json.loads(tags), bool(held), json.loads(rules), *rest)
                for name, domain, flow, tags, held, rules, *rest in rows
            ]

    def domains(self) -> list[str]:
        with self._guard():
            return [name for (name,) in self._db.execute("SELECT DISTINCT domain FROM task ORDER BY domain")]

    def setting(self, name: str) -> Setting:
        if name not in self._settings:
            with self._guard():
                body = self._one("SELECT body FROM setting WHERE hash = ?", name)
                self._settings[name] = Setting.model_validate(unpack(body))
        return self._settings[name]

    def task(self, task_id: str) -> Task:
        with self._guard():
            row = self._db.execute("SELECT setting, body FROM task WHERE id = ?", [task_id]).fetchone()
            if row is None:
                ids = [entry.id for entry in self.entries()]
                raise InputError(unknown("task", task_id, ids, f"It is not in the run {self.folder}."))
            task = Task.from_plain(unpack(row[1]), self.setting(row[0]))
        return task.model_copy(update={"host": self.host})

    def add_trial(self, trial: Trial, meter: str | None = None, *, was_unfinished: bool = False) -> None:
        self.add_packed(PackedTrial.of(trial, self._task_of(trial.task)), meter, was_unfinished=was_unfinished)

    def add_packed(self, trial: PackedTrial, meter: str | None = None, *, was_unfinished: bool = False) -> None:
        """Store a finished attempt, all or nothing, in place of its meter. `was_unfinished` closes `play`'s open attempt."""
        verdict = trial.verdict
        with self._transaction():
            row = [trial.task, verdict["trial"], verdict.get("attempt", 1), json.dumps(verdict, separators=(",", ":"))]
            number = self._db.execute("INSERT INTO trial VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            self._db.execute("INSERT INTO transcript VALUES (?, ?)", [number, trial.events])
            if trial.output:
                self._db.execute("INSERT INTO output VALUES (?, ?)", [number, trial.output])
            self._db.execute("DELETE FROM tab WHERE id = ?", [meter])
            self._db.execute("DELETE FROM provisional WHERE task = ? AND trial = ?", row[:2])
            if was_unfinished:
                self._db.execute("DELETE FROM unfinished WHERE task = ?", [trial.task])

    def set_provisional(self, task_id: str, trial: int, packed: PackedTrial | None) -> None:
        """Keep what stands for a trial in flight if the run is killed, or with None forget it. No reader counts it."""
        with self._transaction():
            self._db.execute("DELETE FROM provisional WHERE task = ? AND trial = ?", [task_id, trial])
            if packed:
                row = [task_id, trial, json.dumps(packed.verdict), packed.events, packed.output, packed.agent_acted]
                self._db.execute("INSERT INTO provisional VALUES (?, ?, ?, ?, ?, ?)", row)

    def provisional(self) -> list[PackedTrial]:
        """The provisional attempts that no finished one has replaced."""
        with self._guard():
            if self._format == 1:
                return []
            rows = self._db.execute("SELECT body, events, output, agent_acted FROM provisional ORDER BY task, trial")
            return [PackedTrial(json.loads(body), events, output, bool(acted)) for body, events, output, acted in rows]

    def trials(self, task_id: str | None = None, *, events: bool = False) -> Iterator[Trial]:
        """The latest attempt at each trial, by task and trial number. Transcripts are read only if asked for."""
        only, values = ("AND task = ?", [task_id]) if task_id else ("", [])
        with self._guard():
            query = f"SELECT number, body, task, trial {_LATEST} {only} ORDER BY task, trial"
            for number, body, *listed in self._db.execute(query, values):
                trial = self._whole(number, body) if events else Trial.model_validate_json(body)
                if [trial.task, trial.trial] != listed:
                    raise sqlite3.DatabaseError("a trial is not the one that it is listed as")
                yield trial

    def trial(self, task_id: str, trial: int) -> Trial:
        """With its transcript."""
        with self._guard():
            query = f"SELECT number, body {_LATEST} AND task = ? AND trial = CAST(? AS INTEGER)"
            if found := self._db.execute(query, [task_id, str(trial)]).fetchone():
                return self._whole(*found)
        raise InputError(f"{self.folder} has no trial {trial} of {task_id}.")

    def outcomes(self) -> Iterator[tuple[str, int, Outcome]]:
        """The task, number and outcome of each trial, at a fraction of the cost of `trials`."""
        with self._guard():
            yield from self._db.execute(f"SELECT task, trial, json_extract(body, '$.outcome') {_LATEST}")

    def attempts(self, task_id: str) -> dict[int, tuple[int, Outcome]]:
        """The latest at each of a task's trials: its number and its outcome."""
        with self._guard():
            query = f"SELECT trial, attempt, json_extract(body, '$.outcome') {_LATEST} AND task = ?"
            return {trial: (attempt, outcome) for trial, attempt, outcome in self._db.execute(query, [task_id])}

    def earlier_attempts(self) -> Iterator[Trial]:
        """Every attempt that has a later one, without its transcript."""
        query = f"SELECT body FROM trial WHERE number NOT IN (SELECT number {_LATEST}) ORDER BY task, trial, attempt"
        with self._guard():
            for (body,) in self._db.execute(query):
                yield Trial.model_validate_json(body)

    def replaced_verdicts(self) -> int:
        """How many graded attempts have a later one. Only an error is ever tried again."""
        earlier = f"SELECT count(*) FROM trial WHERE number NOT IN (SELECT number {_LATEST})"
        with self._guard():
            return int(self._one(f"{earlier} AND json_extract(body, '$.outcome') IS NOT 'error'"))

    @property
    def progress(self) -> str:
        """It changes whenever a task or a trial is added, or the plan is changed."""
        with self._guard():
            query = "SELECT (SELECT max(rowid) FROM task), (SELECT max(number) FROM trial), body FROM plan"
            return digest(self._db.execute(query).fetchone())

    def set_meters(self, meters: Mapping[str, Mapping[Role, Usage]]) -> None:
        """Note what attempts have spent so far, so that it still counts if they are cut short."""
        rows = [(meter, json.dumps({role: part.plain() for role, part in meters[meter].items()})) for meter in meters]
        with self._transaction():
            self._db.executemany("INSERT OR REPLACE INTO tab VALUES (?, ?)", rows)

    def spending(self, *, latest: bool = True) -> Iterator[dict[Role, Usage]]:
        """Of every attempt, finished or not, and of checking the endpoints. `latest` are those that `trials` gives."""
        query = "SELECT usage FROM tab UNION ALL SELECT json_extract(body, '$.usage') FROM trial"
        query += "" if latest else f" WHERE number NOT IN (SELECT number {_LATEST})"
        with self._guard():
            for (body,) in self._db.execute(query):
                if body:
                    yield {role: Usage(**part) for role, part in json.loads(body).items()}

    def usage(self) -> dict[Role, Usage]:
        total: dict[Role, Usage] = {}
        for more in self.spending():
            add_usage(total, more)
        return total

    def set_rubrics(self, trial: Trial, rubrics: list[Judgement], judges: Iterable[Responder] = ()) -> None:
        """Store a later judging. `judges` are the responders that gave it."""
        everyone = in_order(trial.answered_by | {"judge": [*trial.answered_by.get("judge", ()), *judges]})
        answered_by = {role: [one.plain() for one in found] for role, found in everyone.items() if found}
        plain = [rubric.plain() for rubric in rubrics]
        body = json.dumps(redacted(plain, keys_in(plain, self._task_of(trial.task))))
        with self._transaction():
            self._db.execute(
                "UPDATE trial SET body = json_set(body, '$.rubrics', json(?), '$.outcome', ?, '$.answered_by', json(?)) "
                "WHERE (task, trial, attempt) = (?, ?, ?)",
                [body, trial.judged(rubrics).outcome, json.dumps(answered_by), trial.task, trial.trial, trial.attempt],
            )

    def unfinished(self) -> tuple[str, list[Event]] | None:
        """The task and events of the attempt that `play` has open."""
        with self._guard():
            row = self._db.execute("SELECT task, events FROM unfinished").fetchone()
            return row and (row[0], [Event.model_validate(event) for event in unpack(row[1])])

    def set_unfinished(self, task_id: str, events: list[Event]) -> None:
        plain = [event.plain() for event in events]
        body = pack(redacted(plain, keys_in(plain, self._task_of(task_id), plain)))
        with self._transaction():
            self._db.execute("DELETE FROM unfinished")
            self._db.execute("INSERT INTO unfinished VALUES (?, ?)", [task_id, body])

    def _task_of(self, task_id: str) -> Task:
        """The last one is kept, since a task's trials are written one after another."""
        if self._last_task is None or self._last_task.id != task_id:
            self._last_task = self.task(task_id)
        return self._last_task

    def _whole(self, number: int, body: str) -> Trial:
        data = json.loads(body) | {
            "events": unpack(self._one("SELECT events FROM transcript WHERE number = ?", number))
        }
        for (output,) in self._db.execute("SELECT body FROM output WHERE number = ?", [number]):
            data["output"] = unpack(output)
        return Trial.model_validate(data)

    def _check(self, thorough: bool) -> None:
        with self._guard():
            if self._one("PRAGMA application_id") != APPLICATION_ID:
                raise InputError(f"{self.folder / FILE_NAME} is damaged, or is not a thinkingbox run.")
            if (found := self._one("PRAGMA user_version")) > STORE_FORMAT:
                raise InputError(f"The run {self.folder} has format {found}. Upgrade thinkingbox to read it.")
            if not thorough:
                return
            # A reader may want no transcript, and each has a checksum of its own.
            if any(self._one(f"PRAGMA quick_check({part})") != "ok" for part in ([1] if self._lock else _VERDICTS)):
                raise sqlite3.DatabaseError("its pages do not add up")
            if self._one("SELECT count(*) FROM trial WHERE task NOT IN (SELECT id FROM task)"):
                raise sqlite3.DatabaseError("it has trials of a task that it does not hold")

    def _one(self, query: str, *values: Any) -> Any:
        row = self._db.execute(query, values).fetchone()
        if row is None:
            raise sqlite3.DatabaseError("a part of it is missing")
        return row[0]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """The first write brings an older store to this format. Until then the release that made it can go on with it."""
        with self._guard():
            if self._format == 1:
                self._db.executescript(f"{_WRITE_AHEAD} {BEGIN_RAISING_FORMAT_1}")
            with self._db:
                yield
            self._format = STORE_FORMAT
        # A checkpoint keeps the file itself up to date, for whoever copies it alone. It waits for the disk, so it is rare.
        if time.monotonic() - self._last_checkpoint > _SECONDS_BETWEEN_CHECKPOINTS:
            with suppress(sqlite3.Error):  # What was committed is safe in the log.
                self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")
            self._last_checkpoint = time.monotonic()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, KeyError, TypeError, zlib.error) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            outside = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN)
            state = "cannot be used" if code in (*outside, sqlite3.SQLITE_READONLY) else "is damaged"
            hint = " Is the disk full?" if code == sqlite3.SQLITE_IOERR else ""
            raise InputError(f"{self.folder / FILE_NAME} {state}: {str(error).splitlines()[0]}.{hint}") from error


def _locked(folder: Path, patience: float) -> ExitStack:
    lock = ExitStack()
    lock.enter_context(locked(folder / _LOCK_NAME, f"the run {folder}", patience))
    return lock


def holds_run(folder: Path) -> bool:
    try:
        return (folder / FILE_NAME).is_file()
    except OSError as error:
        raise InputError(f"Cannot look in {folder}: {error.strerror}.") from error


def plan_in(folder: Path) -> Plan:
    with RunStore.open(folder, thorough=False) as store:
        return store.plan


def require_free(folder: Path) -> None:
    if holds_run(folder):
        raise InputError(f"{folder} already holds a run. Name another folder, or go on with it by --resume.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a run needs a folder.")
    require_no_orphaned_log(folder / FILE_NAME)
