"""Reads and writes a run: a folder with one SQLite file that holds the plan, the tasks and every finished trial."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import astuple, replace
from pathlib import Path
from typing import Self

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.live import LEVEL_PREFIX
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import digest, pack, unpack
from thinkingbox.base.records.served_models import Responder, normalize_responders
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.base.records.trial import Outcome, Trial
from thinkingbox.base.records.usage import Role, Usage, add_usage
from thinkingbox.base.secret_detection import redact_keys
from thinkingbox.base.store.database import RunDatabase
from thinkingbox.base.store.packing import PackedTask, PackedTrial
from thinkingbox.base.store.redaction import keys_in
from thinkingbox.base.store.run_files import RUN_FILE_NAME, creating_run, find_run, lock_run, warn_of_missing_log
from thinkingbox.base.store.schema import new_store
from thinkingbox.base.store.task_entry import TaskEntry

_LATEST = (
    "FROM trial AS this WHERE attempt = (SELECT max(attempt) FROM trial WHERE task = this.task AND trial = this.trial)"
)
_TASK_ROW = "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_FILL_UNBUILT = """
UPDATE task SET (domain, workflow, tags, held_out, rules, length, hash, setting, body) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
WHERE id = ?1 AND hash = ''"""


class RunStore:
    """A run's stored data.

    Use `create` or `open` in a `with` block. A run has one writer at a time, and any number of readers.
    """

    host: object = None
    """The run's suite, once it has been opened, if it brings its own tools. Each task that is read then carries it."""

    def __init__(self, folder: Path, lock: ExitStack | None, thorough: bool = True) -> None:
        self.folder = folder
        self._db = RunDatabase(folder / RUN_FILE_NAME, lock, thorough=thorough)
        self._settings: dict[str, Setting] = {}
        self._levels: dict[tuple[str, str], int | None] = {}
        self._last_task: Task | None = None

    @classmethod
    def create(cls, folder: Path, plan: Plan) -> Self:
        with creating_run(folder, new_store(plan)) as lock:
            return cls(folder, lock.pop_all())

    @classmethod
    def open(cls, folder: Path, *, write: bool = False, patience: float = 0, thorough: bool = True) -> Self:
        """Open an existing run. A writer waits up to `patience` seconds for the one before it.

        `thorough` checks the file at once. Without it, damage shows only where it is read. A second store on the
        same run in a writer's process must not be `thorough`: the check opens the file directly, and closing it
        would release the locks that SQLite holds for the writer.
        """
        folder = find_run(folder)
        if thorough:
            warn_of_missing_log(folder)
        return cls(folder, lock_run(folder, patience) if write else None, thorough)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._db.close()

    def discard(self) -> None:
        """Delete the store and nothing else in its folder. Only the writer that created it may do so."""
        self._db.delete()

    def snapshot(self) -> AbstractContextManager[None]:
        """Return a context in which every read sees the run at one moment, even while a writer goes on."""
        return self._db.snapshot()

    @property
    def plan(self) -> Plan:
        with self._db.reading():
            return Plan.model_validate_json(self._db.value("SELECT body FROM plan"))

    def set_plan(self, plan: Plan) -> None:
        if plan == self.plan:
            return
        with self._db.writing():
            self._db.execute("UPDATE plan SET body = ?", [plan.model_dump_json()])

    def add_unbuilt(self, entries: Iterable[TaskEntry]) -> None:
        """Keep a place for each of these tasks that has none. They keep this order, whenever each is built."""
        rows = [_task_row(replace(entry, hash="", setting=""), pack({"level": entry.level})) for entry in entries]
        with self._db.writing():
            self._db.executemany(f"INSERT OR IGNORE INTO task {_TASK_ROW}", rows)

    def add_task(self, task: Task) -> None:
        self._last_task = task
        with self._db.reading():
            has_setting = self._db.value("SELECT count(*) FROM setting WHERE hash = ?", task.setting.hash)
        self.add_packed_task(PackedTask.of(task, with_setting=not has_setting))

    def add_packed_task(self, task: PackedTask) -> None:
        entry = task.entry
        with self._db.writing():
            if task.setting:
                self._db.execute("INSERT OR IGNORE INTO setting VALUES (?, ?)", [entry.setting, task.setting])
            row = _task_row(entry, task.body)
            if not self._db.execute(_FILL_UNBUILT, row).rowcount:
                self._db.execute(f"INSERT INTO task {_TASK_ROW}", row)

    def drop_untried(self, task_id: str) -> bool:
        """Remove a task and its open attempt unless it has a trial, and return whether it was removed."""
        with self._db.writing():
            query = "DELETE FROM task WHERE id = ?1 AND ?1 NOT IN (SELECT task FROM trial)"
            dropped = bool(self._db.execute(query, [task_id]).rowcount)
            if dropped:
                self._db.execute("DELETE FROM unfinished WHERE task = ?", [task_id])
            return dropped

    def entries(self) -> list[TaskEntry]:
        """Return the tasks that have been built."""
        return [entry for entry in self.planned_entries() if entry.is_built]

    def planned_entries(self) -> list[TaskEntry]:
        """Return every task that the run's scores are over, including those that have yet to be built."""
        with self._db.reading():
            rows = self._db.execute(
                "SELECT id, domain, workflow, tags, held_out, rules, length, hash, setting FROM task ORDER BY rowid"
            )
            entries = [
                TaskEntry(name, domain, flow, json.loads(tags), bool(held), json.loads(rules), *rest)
                for name, domain, flow, tags, held, rules, *rest in rows
            ]
            return list(map(self._with_level, entries))

    def _with_level(self, entry: TaskEntry) -> TaskEntry:
        """Add a live task's level. It has no column, and is read from one task of each workflow that may be a level."""
        if not entry.workflow.startswith(LEVEL_PREFIX):
            return entry
        workflow = entry.setting, entry.workflow
        if workflow not in self._levels:
            body = self._db.value("SELECT body FROM task WHERE id = ?", entry.id)
            self._levels[workflow] = unpack(body).get("level")
        return replace(entry, level=self._levels[workflow])

    def domains(self) -> list[str]:
        with self._db.reading():
            return [name for (name,) in self._db.execute("SELECT DISTINCT domain FROM task ORDER BY domain")]

    def setting(self, name: str) -> Setting:
        if name not in self._settings:
            with self._db.reading():
                body = self._db.value("SELECT body FROM setting WHERE hash = ?", name)
                self._settings[name] = Setting.model_validate(unpack(body))
        return self._settings[name]

    def task(self, task_id: str) -> Task:
        with self._db.reading():
            row = self._db.execute("SELECT setting, body FROM task WHERE id = ?", [task_id]).fetchone()
            if row is None:
                ids = [entry.id for entry in self.entries()]
                raise InputError(unknown_name_message("task", task_id, ids, f"It is not in the run {self.folder}."))
            if not row[0]:
                raise InputError(f"The run {self.folder} has not built {task_id} yet, and has no trial of it.")
            task = Task.from_plain(unpack(row[1]), self.setting(row[0]))
        return task.model_copy(update={"host": self.host})

    def task_hash(self, task_id: str) -> str:
        with self._db.reading():
            return str(self._db.value("SELECT hash FROM task WHERE id = ?", task_id))

    def add_trial(self, trial: Trial, meter: str | None = None, *, was_unfinished: bool = False) -> None:
        self.add_packed(PackedTrial.of(trial, self._task_of(trial.task)), meter, was_unfinished=was_unfinished)

    def add_packed(self, trial: PackedTrial, meter: str | None = None, *, was_unfinished: bool = False) -> None:
        """Store a finished attempt, and delete its usage meter in the same transaction.

        `was_unfinished` also closes the attempt that `play` has open.
        """
        verdict = trial.verdict
        with self._db.writing():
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
        """Store the result that counts for a running trial if the run is killed, or with None remove it.

        Reports ignore these.
        """
        with self._db.writing():
            self._db.execute("DELETE FROM provisional WHERE task = ? AND trial = ?", [task_id, trial])
            if packed:
                row = [task_id, trial, json.dumps(packed.verdict), packed.events, packed.output, packed.agent_acted]
                self._db.execute("INSERT INTO provisional VALUES (?, ?, ?, ?, ?, ?)", row)

    def provisional(self) -> list[PackedTrial]:
        """Return the provisional attempts that no finished one has replaced."""
        with self._db.reading():
            if self._db.format == 1:
                return []
            rows = self._db.execute("SELECT body, events, output, agent_acted FROM provisional ORDER BY task, trial")
            return [PackedTrial(json.loads(body), events, output, bool(acted)) for body, events, output, acted in rows]

    def trials(self, task_id: str | None = None, *, events: bool = False) -> Iterator[Trial]:
        """Yield the latest attempt at each trial, by task and trial number. Transcripts are read only with `events`."""
        only = "AND task = ?" if task_id else ""
        values = [task_id] if task_id else []
        with self._db.reading():
            query = f"SELECT number, body, task, trial {_LATEST} {only} ORDER BY task, trial"
            for number, body, *listed in self._db.execute(query, values):
                trial = self._with_transcript(number, body) if events else Trial.model_validate_json(body)
                if [trial.task, trial.trial] != listed:
                    raise sqlite3.DatabaseError("a trial is not the one that it is listed as")
                yield trial

    def trial(self, task_id: str, trial: int) -> Trial:
        """Return the latest attempt at one trial, with its transcript."""
        with self._db.reading():
            query = f"SELECT number, body {_LATEST} AND task = ? AND trial = CAST(? AS INTEGER)"
            if found := self._db.execute(query, [task_id, str(trial)]).fetchone():
                return self._with_transcript(*found)
        raise InputError(f"{self.folder} has no trial {trial} of {task_id}.")

    def outcomes(self) -> Iterator[tuple[str, int, Outcome]]:
        """Yield the task, number and outcome of each trial, at a fraction of the cost of `trials`."""
        with self._db.reading():
            yield from self._db.execute(f"SELECT task, trial, json_extract(body, '$.outcome') {_LATEST}")

    def has_named_answers(self) -> bool:
        """Tell whether any trial was graded against one of several right answers."""
        with self._db.reading():
            return bool(
                self._db.value("SELECT EXISTS (SELECT 1 FROM trial WHERE json_extract(body, '$.answer') != '')")
            )

    def attempts(self, task_id: str) -> dict[int, tuple[int, Outcome]]:
        """Return the number and outcome of the latest attempt at each of a task's trials."""
        with self._db.reading():
            query = f"SELECT trial, attempt, json_extract(body, '$.outcome') {_LATEST} AND task = ?"
            return {trial: (attempt, outcome) for trial, attempt, outcome in self._db.execute(query, [task_id])}

    def earlier_attempts(self) -> Iterator[Trial]:
        """Yield every attempt that has a later one, without its transcript."""
        query = f"SELECT body FROM trial WHERE number NOT IN (SELECT number {_LATEST}) ORDER BY task, trial, attempt"
        with self._db.reading():
            for (body,) in self._db.execute(query):
                yield Trial.model_validate_json(body)

    def events_of(self, attempt: Trial) -> list[Event]:
        """Return the transcript of an attempt that was read without it."""
        query = "SELECT number, body FROM trial WHERE task = ? AND trial = ? AND attempt = ?"
        with self._db.reading():
            found = self._db.execute(query, [attempt.task, attempt.trial, attempt.attempt]).fetchone()
            return self._with_transcript(*found).events

    def replaced_verdicts(self) -> int:
        """Count the passed or failed attempts that have a later one.

        There should be none, since only an error is retried.
        """
        earlier = f"SELECT count(*) FROM trial WHERE number NOT IN (SELECT number {_LATEST})"
        with self._db.reading():
            return int(self._db.value(f"{earlier} AND json_extract(body, '$.outcome') IS NOT 'error'"))

    @property
    def progress(self) -> str:
        """A digest that changes whenever a task or a trial is added, or the plan is changed."""
        with self._db.reading():
            query = "SELECT (SELECT max(rowid) FROM task), (SELECT max(number) FROM trial), body FROM plan"
            return digest(self._db.execute(query).fetchone())

    def set_meters(self, meters: Mapping[str, Mapping[Role, Usage]]) -> None:
        """Store what running attempts have spent so far, so that it still counts if they are cut short."""
        rows = [(meter, json.dumps({role: part.plain() for role, part in meters[meter].items()})) for meter in meters]
        with self._db.writing():
            self._db.executemany("INSERT OR REPLACE INTO tab VALUES (?, ?)", rows)

    def spending(self, *, latest: bool = True) -> Iterator[dict[Role, Usage]]:
        """Yield the usage of every attempt, finished or not, and of the checks on the endpoints.

        With `latest=False`, the attempts that `trials` yields are left out.
        """
        query = "SELECT usage FROM tab UNION ALL SELECT json_extract(body, '$.usage') FROM trial"
        if not latest:
            query += f" WHERE number NOT IN (SELECT number {_LATEST})"
        with self._db.reading():
            for (body,) in self._db.execute(query):
                if body:
                    yield {role: Usage(**part) for role, part in json.loads(body).items()}

    def usage(self) -> dict[Role, Usage]:
        total: dict[Role, Usage] = {}
        for more in self.spending():
            add_usage(total, more)
        return total

    def set_judged(self, trial: Trial, judges: Iterable[Responder] = ()) -> None:
        """Store what a later judging has added to a trial. `judges` are the responders that gave the answers."""
        everyone = normalize_responders(trial.answered_by | {"judge": [*trial.answered_by.get("judge", ()), *judges]})
        answered_by = {role: [one.plain() for one in found] for role, found in everyone.items() if found}
        plain = trial.model_dump(mode="json", include={"rubrics", "truth", "findings"}, exclude_defaults=True)
        keys = keys_in(plain, self._task_of(trial.task), [event.plain() for event in trial.events])
        changes = redact_keys(plain, keys) | {"outcome": trial.outcome, "answered_by": answered_by}
        where = "WHERE (task, trial, attempt) = (?, ?, ?)"
        attempt = [trial.task, trial.trial, trial.attempt]
        with self._db.writing():
            body = json.loads(self._db.value(f"SELECT body FROM trial {where}", *attempt)) | changes
            self._db.execute(f"UPDATE trial SET body = ? {where}", [json.dumps(body, separators=(",", ":")), *attempt])

    def unfinished(self) -> tuple[str, list[Event]] | None:
        """Return the task and the events of the attempt that `play` has open, if there is one."""
        with self._db.reading():
            row = self._db.execute("SELECT task, events FROM unfinished").fetchone()
            if row is None:
                return None
            return row[0], [Event.model_validate(event) for event in unpack(row[1])]

    def set_unfinished(self, task_id: str, events: list[Event]) -> None:
        plain = [event.plain() for event in events]
        body = pack(redact_keys(plain, keys_in(plain, self._task_of(task_id), plain)))
        with self._db.writing():
            self._db.execute("DELETE FROM unfinished")
            self._db.execute("INSERT INTO unfinished VALUES (?, ?)", [task_id, body])

    def _task_of(self, task_id: str) -> Task:
        """Return a task. The last one is cached, since a task's trials are written one after another."""
        if self._last_task is None or self._last_task.id != task_id:
            self._last_task = self.task(task_id)
        return self._last_task

    def _with_transcript(self, number: int, body: str) -> Trial:
        data = json.loads(body) | {
            "events": unpack(self._db.value("SELECT events FROM transcript WHERE number = ?", number))
        }
        for (output,) in self._db.execute("SELECT body FROM output WHERE number = ?", [number]):
            data["output"] = unpack(output)
        return Trial.model_validate(data)


def _task_row(entry: TaskEntry, body: bytes) -> list[object]:
    *cells, _level = astuple(entry)
    return [*(json.dumps(cell) if isinstance(cell, list) else cell for cell in cells), body]


def read_run_plan(folder: Path) -> Plan:
    with RunStore.open(folder, thorough=False) as store:
        return store.plan
