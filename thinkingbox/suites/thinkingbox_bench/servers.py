"""Starts the benchmark's tool servers, a process for each trial, under the interpreter that the user names."""

import asyncio
import json
import os
import shutil
import weakref
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryFile

from mcp.client.stdio import get_default_environment

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.backend import log_tail
from thinkingbox.episode.backends.external.connection import Connection, connected
from thinkingbox.episode.backends.isolated.fork_client import ForkClient, arguments_to_serve
from thinkingbox.episode.mcp.socket_streams import message_streams
from thinkingbox.suites.thinkingbox_bench import launcher

PYTHON_VARIABLE = "THINKINGBOX_BENCH_PYTHON"
TYPESENSE_VARIABLE = "TYPESENSE_API_KEY"
_NEEDS = "'fastmcp<4' odata-query typesense"


def interpreter_for(root: Path) -> str:
    if not hasattr(os, "fork"):
        raise InputError("ThinkingBox-Bench needs Linux or macOS.")
    named = os.environ.get(PYTHON_VARIABLE)
    if found := shutil.which(Path(named).expanduser() if named else root / ".venv" / "bin" / "python"):
        return str(Path(found).absolute())  # Resolving the link would leave its virtual environment.
    problem = f"{PYTHON_VARIABLE} is {named}, which is not a program" if named else f"{root} has no .venv"
    raise InputError(f"{problem}. Set {PYTHON_VARIABLE} to a Python for the benchmark's servers, which has {_NEEDS}.")


class BenchServers:
    """Forks the benchmark's servers from one process that has already done their imports."""

    def __init__(self, root: Path, python: str) -> None:
        self._python = python
        packages = sorted(str(file.parent) for file in (root / "servers").glob("*/pyproject.toml"))
        environment = get_default_environment() | {
            "PYTHONPATH": os.pathsep.join(packages),
            "PYTHONDONTWRITEBYTECODE": "1",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            # The servers reach only Typesense, by plain HTTP, yet each trial's client would load every root certificate.
            "SSL_CERT_DIR": os.devnull,
            TYPESENSE_VARIABLE: os.environ.get(TYPESENSE_VARIABLE, ""),
        }
        self._log = TemporaryFile("a+b")  # noqa: SIM115
        command = [python, *arguments_to_serve(launcher)]  # There, `thinkingbox` may be Microsoft's package.
        self._forks = ForkClient(command, environment, self._log.fileno())
        weakref.finalize(self, self._log.close)
        weakref.finalize(self, self._forks.close)

    @asynccontextmanager
    async def start(self, module: str, *, lists_tools: bool = False) -> AsyncIterator[Connection]:
        """Start a server. A trial has no use for the list of tools, which is long, since its task holds them."""
        async with (
            self._forks.start(f"{'list' if lists_tools else 'serve'} {module}") as peer,
            connected(message_streams(peer.channel, b""), lambda: log_tail(self._log)) as connection,
        ):
            yield connection

    async def tables_of(self, module: str) -> dict[str, Json]:
        async with self._forks.start(f"describe {module}") as peer:
            peer.channel.setblocking(False)
            printed = b""
            while more := await asyncio.get_running_loop().sock_recv(peer.channel, 2**16):
                printed += more
        try:
            return dict(json.loads(printed.splitlines()[-1]))
        except (ValueError, IndexError):
            why = log_tail(self._log).splitlines()[-1:]
            raise InputError(f"{self._python} cannot run {module}, which needs {_NEEDS}. {''.join(why)}") from None
