"""Keeps a cloud's credential valid through a long run. Renewals run one at a time, outside the event loop."""

import asyncio
import time

from thinkingbox.base.daemon_thread import in_daemon_thread
from thinkingbox.base.errors import InputError
from thinkingbox.base.secret_detection import redact_possible_keys, remember_key
from thinkingbox.models.providers.clouds.credentials import Credential, CredentialChain

_RENEW_BEFORE = 300.0
"""How many seconds before it expires a credential is renewed. Requests go on using it meanwhile."""
_CLOCK_SKEW = 30.0
_WAITS = (1.0, 2.0, 4.0, 8.0, 16.0)
"""The seconds between the tries of one renewal. A chain that has never worked gets only one retry."""


class CredentialRenewal:
    def __init__(self, chain: CredentialChain, url: str, key_variable: str) -> None:
        self._chain = chain
        self._url = url
        self.remedy = f"{chain.remedy} or {key_variable}."
        self._credential: Credential | None = None
        self._renew_at = self._usable_until = 0.0
        self._renewing: asyncio.Task[Credential | InputError] | None = None

    async def current(self) -> Credential:
        """Return a valid credential, or raise `InputError` if none can be fetched."""
        now = time.time()
        if self._credential is None or now >= self._usable_until:
            return await self._wait_for_renewal()
        if now >= self._renew_at:
            self._start_renewal()
        return self._credential

    async def replace_refused(self, refused: Credential) -> Credential:
        """Return a newly fetched credential in place of one that the provider has refused."""
        if self._credential == refused:
            self._usable_until = 0.0
        return await self.current()

    def close(self) -> None:
        if self._renewing:
            self._renewing.cancel()

    def _start_renewal(self) -> "asyncio.Task[Credential | InputError]":
        if self._renewing is None or self._renewing.done():
            self._renewing = asyncio.create_task(self._renew())
        return self._renewing

    async def _wait_for_renewal(self) -> Credential:
        outcome = await asyncio.shield(self._start_renewal())  # Other requests wait for it too.
        if isinstance(outcome, InputError):
            raise InputError(str(outcome))
        return outcome

    async def _renew(self) -> Credential | InputError:
        """Fetch a credential, with retries. A failure is returned, since nobody may be there to catch it."""
        waits = list(_WAITS if self._credential else _WAITS[:1])
        while True:
            try:
                return self._store(await in_daemon_thread(lambda: self._chain.fetch(self._url)))
            except Exception as error:  # The libraries raise many types, and none says whether it is transient.
                if not waits:
                    problem = "could not be renewed" if self._credential else "are missing or not valid"
                    return InputError(
                        f"{self._chain.name} credentials {problem} ({error_summary(error)}). {self.remedy}"
                    )
            await asyncio.sleep(waits.pop(0))

    def _store(self, credential: Credential) -> Credential:
        for secret in (credential.token, *(credential.aws_key or ())):
            remember_key(secret)
        lifetime = credential.expires - time.time()
        self._credential = credential
        self._renew_at = credential.expires - min(_RENEW_BEFORE, lifetime / 2)
        self._usable_until = credential.expires - min(_CLOCK_SKEW, lifetime / 4)
        return credential


def error_summary(error: Exception) -> str:
    """Return an error as one line with no keys. The end is kept, since Azure's chain names the failed link last."""
    text = str(error.args[0]) if error.args and isinstance(error.args[0], str) else str(error)
    text = " ".join(redact_possible_keys(text.partition("To mitigate this issue, please")[0]).split()).rstrip(".")
    return text if len(text) <= 400 else f"{text[:100]} ... {text[-300:]}"
