"""Keeps a cloud's credential valid through a long run, with one renewal at a time and none in the event loop."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from thinkingbox.base.errors import InputError
from thinkingbox.base.secret_detection import remember_key, without_keys
from thinkingbox.models.providers.clouds.credentials import Chain, Credential

T = TypeVar("T")

_RENEW_BEFORE = 300.0
"""The seconds before its end at which a credential is renewed, while requests go on using it."""
_CLOCK_SKEW = 30.0
_WAITS = (1.0, 2.0, 4.0, 8.0, 16.0)
"""The seconds between the tries of one renewal. A chain that has never worked gets only the first."""


class Renewal:
    def __init__(self, chain: Chain, url: str, key_variable: str) -> None:
        self._chain, self._url = chain, url
        self.remedy = f"{chain.remedy} or {key_variable}."
        self._credential: Credential | None = None
        self._renew_at = self._usable_until = 0.0
        self._renewing: asyncio.Task[Credential | InputError] | None = None

    async def current(self) -> Credential:
        """Return a valid credential. Raises `InputError` if there is none to be had."""
        now = time.time()
        if self._credential is None or now >= self._usable_until:
            return await self._renewed()
        if now >= self._renew_at:
            self._start()
        return self._credential

    async def instead_of(self, refused: Credential) -> Credential:
        """Return what the chain has now, since the provider has refused what it had before."""
        if self._credential == refused:
            self._usable_until = 0.0
        return await self.current()

    def close(self) -> None:
        if self._renewing:
            self._renewing.cancel()

    def _start(self) -> "asyncio.Task[Credential | InputError]":
        if self._renewing is None or self._renewing.done():
            self._renewing = asyncio.create_task(self._renew())
        return self._renewing

    async def _renewed(self) -> Credential:
        outcome = await asyncio.shield(self._start())  # Other requests wait for it too.
        if isinstance(outcome, InputError):
            raise InputError(str(outcome))
        return outcome

    async def _renew(self) -> Credential | InputError:
        """A failure is returned and not raised, since no request may be waiting for it."""
        waits = list(_WAITS if self._credential else _WAITS[:1])
        while True:
            try:
                return self._keep(await _in_thread(lambda: self._chain.fetch(self._url)))
            except Exception as error:  # The libraries raise many kinds, and none says whether a failure will pass.
                if not waits:
                    problem = "could not be renewed" if self._credential else "are missing or not valid"
                    return InputError(f"{self._chain.name} credentials {problem} ({one_line(error)}). {self.remedy}")
            await asyncio.sleep(waits.pop(0))

    def _keep(self, credential: Credential) -> Credential:
        for secret in (credential.token, *(credential.aws_key or ())):
            remember_key(secret)
        lifetime = credential.expires - time.time()
        self._credential = credential
        self._renew_at = credential.expires - min(_RENEW_BEFORE, lifetime / 2)
        self._usable_until = credential.expires - min(_CLOCK_SKEW, lifetime / 4)
        return credential


def one_line(error: Exception) -> str:
    """Azure's chain reports on each of its links, and the one that failed is the last."""
    text = str(error.args[0]) if error.args and isinstance(error.args[0], str) else str(error)
    text = " ".join(without_keys(text.partition("To mitigate this issue, please")[0]).split()).rstrip(".")
    return text if len(text) <= 400 else f"{text[:100]} ... {text[-300:]}"


async def _in_thread(work: Callable[[], T]) -> T:
    """Unlike a thread of the loop's pool, a daemon that hangs on a token endpoint does not keep Ctrl-C waiting."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
