"""What each attempt has spent and reserved, and the storing of that before a request is sent."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.usage import Role, Usage, add_usage, unanswered_usage
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.models.interface import Reservation
from thinkingbox.runner.budget.arithmetic import confirmed_cost


@dataclass
class Account:
    """The requests of one attempt, or of some work outside any trial."""

    id: str = field(default_factory=lambda: uuid4().hex)
    usage: dict[Role, Usage] = field(default_factory=dict)
    waiting: dict[int, tuple[Reservation, Callable[[], object]]] = field(default_factory=dict)
    in_flight: dict[int, Reservation] = field(default_factory=dict)

    @property
    def cost(self) -> float:
        return confirmed_cost(self.usage)

    def usage_if_lost(self) -> dict[Role, Usage]:
        """Return the account's usage on the assumption that no request in flight is ever answered."""
        usage = dict(self.usage)
        for reservation in self.in_flight.values():
            add_usage(usage, {reservation.role: unanswered_usage(reservation.cost)})
        return usage


class AccountWriter:
    """Stores accounts when a turn of the event loop ends, so that changes that come together are written together."""

    def __init__(self, store: RunStore, stop_run: Callable[[InputError], object]) -> None:
        self._store = store
        self._stop_run = stop_run
        self._loop = asyncio.get_running_loop()
        self._unwritten: dict[str, Account] = {}
        self._callbacks: list[Callable[[], object]] = []

    def write_soon(self, account: Account, then: Callable[[], object] | None = None) -> None:
        """Have an account stored. `then` is called once it is, and never if the store fails."""
        if not self._unwritten:
            self._loop.call_soon(self.write)
        self._unwritten[account.id] = account
        if then:
            self._callbacks.append(then)

    def forget(self, account: Account) -> None:
        """Do not write an account whose usage is now stored with its trial, since it would then count twice."""
        self._unwritten.pop(account.id, None)

    def write(self) -> None:
        accounts, self._unwritten = self._unwritten, {}
        callbacks, self._callbacks = self._callbacks, []
        try:
            if accounts:
                self._store.set_meters({name: account.usage_if_lost() for name, account in accounts.items()})
        except InputError as reason:
            self._stop_run(reason)
        else:
            for callback in callbacks:
                callback()
