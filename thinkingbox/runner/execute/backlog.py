"""The trials that a run still needs, and who takes which."""

from collections import deque
from collections.abc import Hashable

from thinkingbox.base.store.run_store import RunStore
from thinkingbox.runner.execute.trial import Job

_Left = tuple[str, deque[int]]


class Backlog:
    """A worker keeps to one task for as long as it lasts, since the first trial of a task costs several others' time."""

    def __init__(self, store: RunStore) -> None:
        plan, self._attempts = store.plan, dict[tuple[str, int], int]()
        self._whole_tasks = plan.stop_on_fail  # To stop at a failure, a task's trials must run one after another.
        clean, troubled = list[_Left](), list[_Left]()
        for entry in store.entries():
            stored = store.attempts(entry.id)
            decided = plan.stop_on_fail and any(outcome == "fail" for _, outcome in stored.values())
            # The first trial is always needed: it alone is unbiased when the others may be skipped.
            wanted = range(1, (1 if decided else plan.trials) + 1)
            errors = {number: attempt for number, (attempt, outcome) in stored.items() if outcome == "error"}
            if errors and plan.judge:
                waiting = {trial.trial for trial in store.trials(entry.id) if trial.awaits_judge}
                errors = {number: attempt for number, attempt in errors.items() if number not in waiting}
            self._attempts |= {(entry.id, number): attempt for number, attempt in errors.items()}
            if numbers := deque(number for number in wanted if number not in stored or number in errors):
                (troubled if errors else clean).append((entry.id, numbers))
        self._untouched = deque([*clean, *troubled])
        self._begun: dict[Hashable, _Left] = {}
        self._size = sum(len(numbers) for _, numbers in self._untouched)
        self.lanes = len(self._untouched) if self._whole_tasks else self._size
        """How many could run at once, at the start."""

    def __len__(self) -> int:
        return self._size

    def take(self, worker: Hashable) -> list[Job]:
        """Jobs to run one after another. At the end, a worker helps with what others have begun."""
        if not self._size:
            return []
        if not self._begun.get(worker, ("", ()))[1]:
            self._begun[worker] = (
                self._untouched.popleft()
                if self._untouched
                else max(self._begun.values(), key=lambda left: len(left[1]))
            )
        task, numbers = self._begun[worker]
        taken = [numbers.popleft() for _ in range(len(numbers) if self._whole_tasks else 1)]
        self._size -= len(taken)
        return [Job(task, number, self._attempts.get((task, number), 0) + 1) for number in taken]
