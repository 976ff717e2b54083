"""Connects to a Dask scheduler, or starts one on this machine."""

import logging
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any

import dask.config
import distributed

from thinkingbox.base.errors import InputError
from thinkingbox.base.listening import LOOPBACK
from thinkingbox.base.processes import starting_workers
from thinkingbox.runner.execution_options import LOCAL

_SECONDS_TO_CONNECT = 10
_NO_KEY = "Dask has no TLS key here. Set DASK_CONFIG to a file that names one, such as docker/dask.yaml."
_GUARD_STREAMS = """
import os
from thinkingbox.base.terminal.streams import guard_streams
os.dup2(2, 1)  # Stdout is for the run's result.
guard_streams()
"""
_LOCAL_SETTINGS = {
    "distributed.nanny.pre-spawn-environ": {},  # It would be put into our caller's environment.
    "distributed.worker.daemon": False,  # A daemon's agent could start no process.
    "distributed.worker.preload": [_GUARD_STREAMS],
    "distributed.worker.profile.enabled": False,
}


@asynccontextmanager
async def connected(address: str, workers: int = 1) -> AsyncIterator[distributed.Client]:
    """Open a client of the scheduler. TLS comes from Dask's own configuration, as for any Dask client."""
    untyped: Any = distributed
    async with AsyncExitStack() as stack:
        stack.enter_context(_quiet())
        target = await stack.enter_async_context(_local_cluster(workers)) if address == LOCAL else address
        try:
            client = untyped.Client(target, asynchronous=True, set_as_default=False, timeout=_SECONDS_TO_CONNECT)
            stack.push_async_callback(client.close)
            await client
        except Exception as error:
            cause = _NO_KEY if "ssl_context" in _cause(error) else _cause(error)
            raise InputError(f"Cannot use the Dask scheduler at {address}: {cause}") from error
        yield client


async def reach(address: str) -> None:
    """Raise `InputError` unless the scheduler answers."""
    if not address.strip():
        raise InputError(f"--scheduler is empty. Give an address, such as tls://HOST:8786, or {LOCAL}.")
    async with connected(address):
        pass


@asynccontextmanager
async def _local_cluster(workers: int) -> AsyncIterator[Any]:
    """Start a cluster on loopback that accepts only a key made for this run, since a scheduler runs any client's code."""
    untyped: Any = distributed
    with dask.config.set(_LOCAL_SETTINGS):
        cluster = untyped.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=0,
            host=LOOPBACK,
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
            silence_logs=logging.CRITICAL,
            asynchronous=True,
        )
        async with AsyncExitStack() as stack:
            with starting_workers():
                await stack.enter_async_context(cluster)
            yield cluster


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence Dask's logs and version warnings. The driver reports lost and mismatched workers itself."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
            yield
    finally:
        logger.setLevel(level)


def _cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return " ".join(str(error).split()) or f"no answer in {_SECONDS_TO_CONNECT} seconds"
