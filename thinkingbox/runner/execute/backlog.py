"""The trials that a run still needs, and which worker takes each."""

from collections import deque
from collections.abc import Hashable
from typing import NamedTuple

from thinkingbox.base.store.run_store import RunStore
from thinkingbox.runner.execute.job import Job


class _TaskLeft(NamedTuple):
    task: str
    trials: deque[int]


class Backlog:
    """Hands out jobs. A worker keeps to one task while it lasts, since a task's first trial is several times slower."""

    def __init__(self, store: RunStore, last_trial: int | None = None) -> None:
        """Find what each task lacks up to `last_trial`, which is by default the last of the plan."""
        plan = store.plan
        all_numbers = range(1, (last_trial or plan.last_trial) + 1)
        self._whole_tasks = plan.stop_on_fail  # To stop at a failure, a task's trials must run one after another.
        self._earlier_attempts: dict[tuple[str, int], int] = {}
        clean: list[_TaskLeft] = []
        with_errors: list[_TaskLeft] = []
        self._unbuilt: dict[str, _TaskLeft] = {}
        for entry in store.planned_entries():
            if not entry.is_built:
                self._unbuilt[entry.id] = _TaskLeft(entry.id, deque(all_numbers))
                continue
            stored = store.attempts(entry.id)
            decided = plan.stop_on_fail and any(outcome == "fail" for _, outcome in stored.values())
            # The first trial is always needed: it alone is unbiased when the others may be skipped.
            wanted = [1] if decided else all_numbers
            errors = {number: attempt for number, (attempt, outcome) in stored.items() if outcome == "error"}
            if errors and plan.judge:
                waiting = {trial.trial for trial in store.trials(entry.id) if trial.awaits_judge}
                errors = {number: attempt for number, attempt in errors.items() if number not in waiting}
            self._earlier_attempts |= {(entry.id, number): attempt for number, attempt in errors.items()}
            if numbers := deque(number for number in wanted if number not in stored or number in errors):
                group = with_errors if errors else clean
                group.append(_TaskLeft(entry.id, numbers))
        self._untouched = deque([*clean, *with_errors])
        self._begun: dict[Hashable, _TaskLeft] = {}
        self.ready = sum(len(left.trials) for left in self._untouched)
        """How many of the trials have their task, and so can be taken."""
        self._size = self.ready + len(self._unbuilt) * len(all_numbers)
        self.lanes = len(self._untouched) + len(self._unbuilt) if self._whole_tasks else self._size
        """How many jobs could run at once, if every task were built and no job taken."""

    def __len__(self) -> int:
        return self._size

    @property
    def has_unbuilt(self) -> bool:
        return bool(self._unbuilt)

    def note_built(self, task_id: str) -> None:
        left = self._unbuilt.pop(task_id)
        self._untouched.append(left)
        self.ready += len(left.trials)

    def take(self, worker: Hashable) -> list[Job]:
        """Return jobs to run one after another. At the end, a worker helps with the tasks that others have begun."""
        if not self.ready:
            return []
        if worker not in self._begun or not self._begun[worker].trials:
            if self._untouched:
                self._begun[worker] = self._untouched.popleft()
            else:
                self._begun[worker] = max(self._begun.values(), key=lambda left: len(left.trials))
        task, numbers = self._begun[worker]
        count = len(numbers) if self._whole_tasks else 1
        taken = [numbers.popleft() for _ in range(count)]
        self._size -= count
        self.ready -= count
        return [Job(task, number, self._earlier_attempts.get((task, number), 0) + 1) for number in taken]
