"""Any program as the agent. It is started for each trial, and reaches the episode over MCP."""

import asyncio
import json
import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from thinkingbox.agents.remote import instructions_for, prompt_for, server_for
from thinkingbox.agents.session import Session, supervise
from thinkingbox.episode import Episode
from thinkingbox.errors import InputError
from thinkingbox.processes import KEPT_OUTPUT
from thinkingbox.records.events import StopReason
from thinkingbox.serving.http import Gateway

TEMPORARY_FAILURE = 75
"""`EX_TEMPFAIL`: the program's own provider is down."""
_CANNOT_START = (126, 127)
_URL = "THINKINGBOX_MCP_URL"
_WATCHDOG = "exec 3<&0 </dev/null; ( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec 3<&-; "
"""Kills the command's process group when our end of its stdin closes, so that it ends even if this process is killed."""


class _Output(asyncio.SubprocessProtocol):
    """Keeps the ends of the streams. The exit is known at once, even if a child keeps them open."""

    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[None] = loop.create_future()
        self.drained: asyncio.Future[None] = loop.create_future()
        self._streams = {1: bytearray(), 2: bytearray()}

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._streams[fd] += data
        del self._streams[fd][:-KEPT_OUTPUT]

    def process_exited(self) -> None:
        self.exited.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set_result(None)

    def texts(self) -> dict[str, str]:
        streams = zip(("stdout", "stderr"), self._streams.values(), strict=True)
        return {name: data.decode(errors="replace") for name, data in streams if data}


async def run_command(episode: Episode, command: str, directory: str | None, gateway: Gateway) -> dict[str, str]:
    """Return its output."""
    session = Session(episode, await episode.tools())
    async with gateway.route(server_for(session)) as url:
        with tempfile.TemporaryDirectory(prefix="thinkingbox-", ignore_cleanup_errors=True) as folder:
            status, output = await _run(session, command, directory, _environment(session, url, Path(folder)))
    if status is not None:
        take_leave(episode, status, output)
    return output


async def _run(
    session: Session, command: str, directory: str | None, environment: dict[str, str]
) -> tuple[int | None, dict[str, str]]:
    """Its exit status, or None if it had to be ended, and its output."""
    script, stdin = (_WATCHDOG + command, subprocess.PIPE) if os.name == "posix" else (command, subprocess.DEVNULL)
    starting = asyncio.create_task(
        asyncio.get_running_loop().subprocess_shell(
            _Output, script, stdin=stdin, cwd=directory, env=environment, start_new_session=True
        )
    )
    try:
        _, output = await asyncio.shield(starting)  # Cancelled halfway, it would leave its children running.
        await supervise(session, output.exited)
    finally:
        process, output = await starting
        status = process.get_returncode()
        _kill_family(process.get_pid(), running=status is None)
        _kill_holders_of(environment[_URL])
        try:
            await asyncio.wait([output.drained], timeout=2)
        finally:
            process.close()
    return status, output.texts()


def _environment(session: Session, url: str, folder: Path) -> dict[str, str]:
    config = folder / "mcp.json"
    config.write_text(json.dumps({"mcpServers": {"thinkingbox": {"type": "http", "url": url}}}), encoding="utf-8")
    # A client that follows HTTP_PROXY would send the trial's address to the proxy.
    direct = {
        name: ",".join(filter(None, [os.environ.get(name) or os.environ.get(name.swapcase()), "127.0.0.1"]))
        for name in ("NO_PROXY", "no_proxy")
    }
    return {**os.environ, **direct, **variables_for(session, url), "THINKINGBOX_MCP_CONFIG": str(config)}


def variables_for(session: Session, url: str) -> dict[str, str]:
    return {
        _URL: url,
        "THINKINGBOX_PROMPT": prompt_for(session),
        "THINKINGBOX_INSTRUCTIONS": instructions_for(session),
        "THINKINGBOX_OPENING": session.opening,
    }


def _kill_family(leader: int, *, running: bool) -> None:
    """Its descendants and its process group. Once it has exited, its id may be another's."""
    family: list[psutil.Process] = []
    with suppress(psutil.Error):
        family = [psutil.Process(leader), *psutil.Process(leader).children(recursive=True)] if running else []
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
    for process in family:
        with suppress(psutil.Error):
            process.kill()


def _kill_holders_of(url: str) -> None:
    """A daemon leaves its family and its group, and still has this trial's address in its environment."""
    born = psutil.Process().create_time()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.create_time() >= born and process.environ().get(_URL) == url:
                process.kill()


def take_leave(episode: Episode, status: int, output: dict[str, str], *, trusted: bool = True) -> None:
    """An agent that is not `trusted` can neither ask for another attempt nor stop the run."""
    # The traceback of an exception group is drawn in a box, whose last line says nothing.
    lines = [line.strip("| ") for line in output.get("stderr", "").splitlines() if any(map(str.isalpha, line))]
    last_words = lines[-1][:300] if lines else ""
    if trusted and status in _CANNOT_START and len(episode.events) == 1:
        raise InputError(f"The agent's command could not be started: {last_words or f'status {status}'}.")
    if status:
        reason: StopReason = "provider_error" if trusted and status == TEMPORARY_FAILURE else "agent_crash"
        episode.stop(reason, f"The command exited with status {status}. {last_words}")
    elif text := output.get("stdout", "").strip():
        episode.aside(text)
