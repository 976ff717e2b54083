"""Records what a run spends, request by request, and holds the run to its budget."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.usage import Role, Usage, add_usage, unanswered_usage
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.base.terminal.output import format_dollars, print_note
from thinkingbox.models.interface import REPORTED, Reservation, UsageMeter
from thinkingbox.runner.budget.accounts import Account, AccountWriter
from thinkingbox.runner.budget.arithmetic import Budget
from thinkingbox.runner.budget.reported_costs import ReportedCosts
from thinkingbox.runner.execute.job import Job, TrialUsageMeter
from thinkingbox.runner.experiment.assignment import levels_for

T = TypeVar("T")

_REQUESTS_WAIT = "Requests now wait for room in the budget. A lower --max-tokens lets more go at once."
_TRIALS_WAIT = (
    "Fewer trials now run at once, since the budget keeps room for each to run to its limits. "
    "A lower --max-trial-cost lets more run."
)
_SECONDS_TO_FINISH = 5.0
"""The time left to trials that need no more requests, once no request fits the budget."""


class OutOfBudget(Exception):
    """The budget has no room for what the run must do next."""


class Ledger:
    """The accounts of a run's attempts, which approve each request before it is sent.

    A request is stored at its worst case before it is sent, and its real cost replaces that when the answer comes. So the
    store counts every request however the run ends. The budget makes requests wait, and never drops one.
    """

    def __init__(self, store: RunStore, plan: Plan | None = None) -> None:
        """Keep the accounts of `store`. A `plan` is given when it is about to replace the stored one."""
        self._store = store
        self._plan = plan or store.plan
        self._budget = Budget(self._plan, max((entry.length for entry in store.entries()), default=0))
        self._loop = asyncio.get_running_loop()
        self._accounts: dict[str, Account] = {}
        """The open accounts, oldest first."""
        self._trials: dict[Job, Account] = {}
        self.meters: dict[Job, TrialUsageMeter] = {}
        """The meters of the attempts in flight."""
        self._writer = AccountWriter(store, self._stop)
        self._settled = asyncio.Event()
        self._halt: asyncio.Future[None] = self._loop.create_future()
        self._deadline: asyncio.TimerHandle | None = None
        self._note_once = cache(print_note)
        self._reported = ReportedCosts(store, self._plan, self._stop)
        if self._plan.budget is not None:
            self._budget.add_earlier_spending(list(store.spending()))
            self._budget.has_seen_a_trial = any(outcome != "error" for _, _, outcome in store.outcomes())

    def note_task(self, entry: TaskEntry) -> None:
        """Allow for a task that was built after the ledger was opened. Its trials may have higher limits."""
        self._budget.note_solution_length(entry.length)

    async def admit(self, job: Job) -> bool:
        """Wait until the budget has room for the job, and open its account. Return False if there will never be room."""
        while not self._has_room_for_a_trial():
            if not self._trials:
                self._note_once(self._shortfall("Another trial", self._budget.room_for_a_trial))
                return False
            if self._budget.has_seen_a_trial:
                self._note_once(_TRIALS_WAIT)
            await self._settled.wait()
        self._trials[job] = self._open_account()
        return True

    def open_meter(self, job: Job, on_provisional: Callable[[Job, PackedTrial | None], object]) -> TrialUsageMeter:
        """Return the meter of an admitted job.

        Its hooks never raise, since a trial would take that for its own error. `watch` raises instead.
        """

        def note_provisional(attempt: PackedTrial | None) -> None:
            try:
                if job in self._trials:
                    on_provisional(job, attempt)
            except InputError as reason:
                self._stop(reason)

        account = self._trials[job]
        self.meters[job] = TrialUsageMeter(
            on_reserve=partial(self._reserve, account),
            on_charge=partial(self._charge, account),
            note_provisional=note_provisional,
        )
        return self.meters[job]

    @contextmanager
    def side_meter(self) -> Iterator[UsageMeter]:
        """Open a meter for requests that belong to no trial."""
        account = self._open_account()
        try:
            yield UsageMeter(on_reserve=partial(self._reserve, account), on_charge=partial(self._charge, account))
        finally:
            self._close(account)

    def settle(self, job: Job, trial: PackedTrial) -> None:
        """Store a finished attempt, with what it spent and the levels that it ran under."""
        account = self._trials.pop(job)
        self.meters.pop(job, None)
        levels = levels_for(self._plan, job.task, job.trial)
        if trial.outcome != "error" and self._plan.agent_for_levels(levels).can_report:
            self._charge_unreported(account)
        self._close(account)
        usage = {role: part.plain() for role, part in account.usage.items()}
        more = {"usage": usage, "levels": levels}
        verdict = trial.verdict | {name: value for name, value in more.items() if value}
        self._store.add_packed(trial._replace(verdict=verdict), account.id)
        self._writer.forget(account)
        if trial.outcome != "error":
            self._budget.has_seen_a_trial = True
        self._settled.set()
        self._settled.clear()

    def write(self) -> None:
        """Store the changed accounts, and then send the requests that were waiting for that."""
        self._writer.write()

    async def watch(self) -> None:
        """Wait until the trials in flight must be dropped, and raise the reason. With `OutOfBudget`, no request is in flight."""
        await self._halt

    async def run_watched(self, work: Coroutine[Any, Any, T]) -> T:
        """Return the result of work that uses side meters, or raise as `watch` does."""
        task = asyncio.create_task(work)
        endings: list[asyncio.Future[Any]] = [task, self._halt]
        try:
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        finally:
            task.cancel()
            await asyncio.wait([task])
            self.write()
        if self._halt.done():
            await self._halt
        self._halt.cancel()
        return task.result()

    def _has_room_for_a_trial(self) -> bool:
        return self._budget.limit is None or self._budget.fits_trial([trial.cost for trial in self._trials.values()])

    def _open_account(self) -> Account:
        account = Account()
        self._accounts[account.id] = account
        return account

    def _close(self, account: Account) -> None:
        """Close an account. Any request that is still in flight was lost with its worker, and is charged as unanswered."""
        account.waiting.clear()
        for reservation in list(account.in_flight.values()):
            self._charge(account, reservation, unanswered_usage(reservation.cost))
        del self._accounts[account.id]
        self._approve_waiting()

    def _reserve(self, account: Account, reservation: Reservation, send: Callable[[], object]) -> None:
        if account.id not in self._accounts or self._halt.done():
            return
        account.waiting[reservation.number] = reservation, send
        if self._budget.limit is None:
            self._approve(account, self._budget.bounded(reservation))
        else:
            self._approve_waiting()

    def _charge(self, account: Account, reservation: Reservation, usage: Usage) -> None:
        if reservation == REPORTED:
            self._charge_reported(account, usage)
            return
        account.waiting.pop(reservation.number, None)
        reserved = account.in_flight.pop(reservation.number, None)
        if reserved:
            if usage.assumed_cost and not usage.input_tokens:  # The reservation may have been raised here.
                assumed = max(usage.assumed_cost, reserved.cost or 0.0)
                usage = usage.model_copy(
                    update={"cost": None if usage.cost is None else assumed, "assumed_cost": assumed}
                )
            add_usage(account.usage, {reserved.role: usage})
            self._writer.write_soon(account)
            self._count(account, reserved.role, usage)
        self._approve_waiting()

    def _charge_reported(self, account: Account, usage: Usage) -> None:
        """Count what a custom agent says it has spent. Its requests cannot be held back, so the run stops once it is over."""
        if account.id not in self._accounts:
            return
        add_usage(account.usage, {"agent": usage})
        self._writer.write_soon(account)
        self._reported.note(account.usage["agent"], usage)
        self._count(account, "agent", usage)
        if self._budget.limit is not None and self._budget.left < 0:
            self._loop.call_later(_SECONDS_TO_FINISH, self._stop, OutOfBudget())

    def _charge_unreported(self, account: Account) -> None:
        if "agent" in account.usage:
            return
        if assumed := self._reported.assume_usage():
            account.usage["agent"] = assumed
            self._budget.charge("agent", assumed)

    def _count(self, account: Account, role: Role, usage: Usage) -> None:
        self._budget.charge(role, usage)
        if self._budget.limit is None:
            return
        self._budget.note_trial_cost(account.cost)
        if usage.cost is None and not self._budget.highest_request_cost[role]:
            if usage.input_tokens:
                why = (
                    f"The {role}'s answers have no known price, so --budget cannot hold the run. Give one with --price."
                )
            else:
                why = f"The {role}'s endpoint gives no token counts, so --budget cannot hold the run."
            self._stop(InputError(why))

    def _approve_waiting(self) -> None:
        """Approve the requests that the budget has room for. Older trials go first, so that as many as possible finish."""
        if self._budget.limit is None or self._halt.done():
            return
        if self._deadline:
            self._deadline.cancel()
        accounts = self._accounts.values()
        in_flight = [reservation for account in accounts for reservation in account.in_flight.values()]
        refused: list[Reservation] = []
        for account in accounts:
            for asked, _ in list(account.waiting.values()):
                reservation = self._budget.bounded(asked)  # Costs may have risen while it waited.
                if self._budget.fits_request(reservation, in_flight):
                    self._approve(account, reservation)
                    in_flight.append(reservation)
                elif in_flight:
                    self._note_once(_REQUESTS_WAIT)
                    return
                else:
                    refused.append(reservation)
        if refused and not in_flight:
            reason = OutOfBudget(self._shortfall("The next request", min(request.cost or 0.0 for request in refused)))
            delay = 0.0 if all(account.waiting for account in accounts) else _SECONDS_TO_FINISH
            self._deadline = self._loop.call_later(delay, self._stop_out_of_budget, reason)

    def _approve(self, account: Account, reservation: Reservation) -> None:
        _, send = account.waiting.pop(reservation.number)
        account.in_flight[reservation.number] = reservation
        self._writer.write_soon(account, then=send)

    def _stop_out_of_budget(self, reason: OutOfBudget) -> None:
        if self._trials and not self._halt.done():
            print_note(f"{reason} A lower --max-tokens needs less.")
        self._stop(reason)

    def _stop(self, reason: Exception) -> None:
        if not self._halt.done():
            self._halt.set_exception(reason)

    def _shortfall(self, what: str, room: float) -> str:
        left = max(0.0, round(self._budget.left, 6))
        if format_dollars(left) == format_dollars(room):
            return f"{what} needs room for {format_dollars(room)}, and a little less is left."
        return f"{what} needs room for {format_dollars(room)}, and {format_dollars(left)} is left."
