"""A run is a folder that holds one SQLite file: the plan, the tasks and every finished trial."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from thinkingbox.errors import InputError, unknown
from thinkingbox.records.data import pack, unpack
from thinkingbox.records.events import Event
from thinkingbox.records.run import Plan
from thinkingbox.records.task import Setting, Task
from thinkingbox.records.trial import Trial

STORE_FORMAT = 1
FILE_NAME = "run.sqlite"
_APPLICATION_ID = int.from_bytes(b"TkBx")
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {STORE_FORMAT};
CREATE TABLE plan (body TEXT NOT NULL);
CREATE TABLE setting (hash TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE task (
    id TEXT PRIMARY KEY, domain TEXT NOT NULL, workflow TEXT NOT NULL, tags TEXT NOT NULL, held_out INTEGER NOT NULL,
    hash TEXT NOT NULL, setting TEXT NOT NULL, body BLOB NOT NULL
);
CREATE TABLE trial (
    number INTEGER PRIMARY KEY, task TEXT NOT NULL, trial INTEGER NOT NULL, attempt INTEGER NOT NULL,
    body TEXT NOT NULL, UNIQUE (task, trial, attempt)
);
CREATE TABLE transcript (number INTEGER PRIMARY KEY, events BLOB NOT NULL);
CREATE TABLE unfinished (task TEXT NOT NULL, events BLOB NOT NULL);
"""
_LATEST = """
SELECT number, body FROM trial AS this
WHERE attempt = (SELECT max(attempt) FROM trial WHERE task = this.task AND trial = this.trial)
"""


@dataclass(frozen=True)
class TaskEntry:
    id: str
    domain: str
    workflow: str
    tags: list[str]
    held_out: bool
    hash: str
    setting: str


class RunStore:
    """Open one with `create` or `open`, in a `with` block."""

    def __init__(self, folder: Path, mode: str) -> None:
        self.folder, self._writable = folder, mode != "ro"
        self._settings: dict[str, Setting] = {}
        with self._guard():
            address = f"{(folder / FILE_NAME).resolve().as_uri()}?mode={mode}"
            self._db = sqlite3.connect(address, uri=True, timeout=120, check_same_thread=False)

    @classmethod
    def create(cls, folder: Path, plan: Plan) -> Self:
        require_free(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / FILE_NAME).touch(exist_ok=False)
        except OSError as error:
            raise InputError(f"Cannot start a run in {folder}: {error.strerror}.") from error
        store = cls(folder, "rw")
        with store._guard(), store._db:
            store._db.executescript(_SCHEMA)
            store._db.execute("INSERT INTO plan VALUES (?)", [plan.model_dump_json()])
            store._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        return store

    @classmethod
    def open(cls, folder: Path, *, write: bool = False) -> Self:
        """To write is to hold the store alone until it is closed. Others wait their turn."""
        folder = folder.parent if folder.name == FILE_NAME else folder
        if not holds_run(folder):
            runs = [str(file.parent) for near in (folder, folder.parent) for file in near.glob(f"*/{FILE_NAME}")]
            raise InputError(unknown("run", str(folder), runs, f"A run is a folder that holds {FILE_NAME}."))
        store = cls(folder, "rw" if write else "ro")
        try:
            store._check()
        except InputError:
            store._db.close()
            raise
        return store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._writable:
            # Fold the log back in, so that the one file is the whole run. A reader may be in the way, which is fine.
            with suppress(sqlite3.Error):
                self._db.execute("PRAGMA busy_timeout = 0")
                self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()

    @property
    def plan(self) -> Plan:
        with self._guard():
            return Plan.model_validate_json(self._one("SELECT body FROM plan"))

    def set_plan(self, plan: Plan) -> None:
        with self._guard(), self._db:
            self._db.execute("UPDATE plan SET body = ?", [plan.model_dump_json()])

    def add_task(self, task: Task) -> None:
        setting = task.setting
        with self._guard(), self._db:
            if not self._db.execute("SELECT 1 FROM setting WHERE hash = ?", [setting.hash]).fetchone():
                self._db.execute("INSERT INTO setting VALUES (?, ?)", [setting.hash, pack(setting.plain())])
            self._db.execute(
                "INSERT INTO task VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    task.id,
                    task.domain,
                    task.workflow,
                    json.dumps(task.tags),
                    task.held_out,
                    task.hash,
                    setting.hash,
                    pack(task.plain()),
                ],
            )

    def entries(self) -> list[TaskEntry]:
        with self._guard():
            rows = self._db.execute(
                "SELECT id, domain, workflow, tags, held_out, hash, setting FROM task ORDER BY rowid"
            )
            return [
                TaskEntry(name, domain, flow, json.loads(tags), bool(held), *hashes)
                for name, domain, flow, tags, held, *hashes in rows
            ]

    def setting(self, digest: str) -> Setting:
        if digest not in self._settings:
            with self._guard():
                body = self._one("SELECT body FROM setting WHERE hash = ?", digest)
                self._settings[digest] = Setting.model_validate(unpack(body))
        return self._settings[digest]

    def task(self, task_id: str) -> Task:
        with self._guard():
            row = self._db.execute("SELECT setting, body FROM task WHERE id = ?", [task_id]).fetchone()
            if row is None:
                ids = [entry.id for entry in self.entries()]
                raise InputError(unknown("task", task_id, ids, f"It is not in the run {self.folder}."))
            return Task.from_plain(unpack(row[1]), self.setting(row[0]))

    def add_trial(self, trial: Trial) -> None:
        """Store a finished attempt, all or nothing."""
        verdict = trial.model_dump_json(exclude={"events"}, exclude_defaults=True)
        with self._guard(), self._db:
            row = [trial.task, trial.trial, trial.attempt, verdict]
            number = self._db.execute("INSERT INTO trial VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            events = pack([event.plain() for event in trial.events])
            self._db.execute("INSERT INTO transcript VALUES (?, ?)", [number, events])
            self._db.execute("DELETE FROM unfinished WHERE task = ?", [trial.task])

    def trials(self, task_id: str | None = None, *, events: bool = False) -> Iterator[Trial]:
        """The latest attempt at each trial, by task and trial number. Transcripts are read only if asked for."""
        only, values = ("AND task = ?", [task_id]) if task_id else ("", [])
        with self._guard():
            for number, body in self._db.execute(f"{_LATEST} {only} ORDER BY task, trial", values):
                data = json.loads(body)
                if events:
                    data["events"] = unpack(self._one("SELECT events FROM transcript WHERE number = ?", number))
                yield Trial.model_validate(data)

    def unfinished(self) -> tuple[str, list[Event]] | None:
        """The task and events of the attempt that `play` has open."""
        with self._guard():
            row = self._db.execute("SELECT task, events FROM unfinished").fetchone()
            return row and (row[0], [Event.model_validate(event) for event in unpack(row[1])])

    def set_unfinished(self, task_id: str, events: list[Event]) -> None:
        with self._guard(), self._db:
            self._db.execute("DELETE FROM unfinished")
            self._db.execute("INSERT INTO unfinished VALUES (?, ?)", [task_id, pack([e.plain() for e in events])])

    def _check(self) -> None:
        with self._guard():
            if self._writable:
                self._db.executescript("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT;")
            if self._one("PRAGMA application_id") != _APPLICATION_ID:
                raise InputError(f"{self.folder / FILE_NAME} is damaged, or is not a thinkingbox run.")
            if (found := self._one("PRAGMA user_version")) > STORE_FORMAT:
                raise InputError(f"The run {self.folder} has format {found}. Upgrade thinkingbox to read it.")
            if self._one("PRAGMA quick_check(1)") != "ok":
                raise sqlite3.DatabaseError("its pages do not add up")
            if self._one("SELECT count(*) FROM trial WHERE task NOT IN (SELECT id FROM task)"):
                raise sqlite3.DatabaseError("it has trials of a task that it does not hold")

    def _one(self, query: str, *values: Any) -> Any:
        row = self._db.execute(query, values).fetchone()
        if row is None:
            raise sqlite3.DatabaseError("a part of it is missing")
        return row[0]

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, KeyError, TypeError, zlib.error) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            outside = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN)
            state = "cannot be used" if code in (*outside, sqlite3.SQLITE_READONLY) else "is damaged"
            raise InputError(f"{self.folder / FILE_NAME} {state}: {str(error).splitlines()[0]}.") from error


def holds_run(folder: Path) -> bool:
    try:
        return (folder / FILE_NAME).is_file()
    except OSError as error:
        raise InputError(f"Cannot look in {folder}: {error.strerror}.") from error


def require_free(folder: Path) -> None:
    if holds_run(folder):
        raise InputError(f"{folder} already holds a run. Name another folder, or read it with `thinkingbox report`.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a run needs a folder.")
