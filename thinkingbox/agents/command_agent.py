"""Any program as the agent. It is started for each trial, and reaches the episode over MCP."""

import asyncio
import json
import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from thinkingbox.agents.confinement.launcher import Confinement
from thinkingbox.agents.provider_outages import outage_in_traceback
from thinkingbox.agents.session import Session, supervise
from thinkingbox.agents.tool_only_episode import instructions_for, prompt_for, server_for
from thinkingbox.base.errors import InputError
from thinkingbox.base.network import loopback_exempted
from thinkingbox.base.processes import KEPT_OUTPUT
from thinkingbox.base.records.events import MESSAGE_USER, unreported_action
from thinkingbox.base.records.plan import AgentSpec
from thinkingbox.episode.episode import Episode
from thinkingbox.episode.mcp.http_gateway import Gateway
from thinkingbox.models.interface import UsageMeter

TEMPORARY_FAILURE = 75
"""`EX_TEMPFAIL`: the program's own provider is down."""
_CANNOT_START = (126, 127)
_UNHEARD = (
    "The agent told the user nothing after its last action, and wrote to stdout. Since it uses message_user, that was "
    "kept as a log. If it is the agent's last message, add --say-stdout."
)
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


async def run_command(
    episode: Episode, spec: AgentSpec, confinement: Confinement | None, gateway: Gateway, meter: UsageMeter
) -> dict[str, str]:
    """Return its output."""
    session = Session(episode, await episode.tools())
    inherited = confinement.without_seed(os.environ) if confinement else dict(os.environ)
    async with gateway.route(server_for(session)) as url:
        with tempfile.TemporaryDirectory(prefix="thinkingbox-", ignore_cleanup_errors=True) as folder:
            environment = inherited | _environment(session, url, Path(folder))
            status, output = await _run(session, spec, confinement, environment)
    if status is not None:
        take_leave(episode, spec, status, output, meter)
    return output


async def _start(
    spec: AgentSpec, confinement: Confinement | None, environment: dict[str, str]
) -> tuple[asyncio.SubprocessTransport, _Output]:
    loop = asyncio.get_running_loop()
    script, stdin = (_WATCHDOG + spec.name, subprocess.PIPE) if os.name == "posix" else (spec.name, subprocess.DEVNULL)
    options: dict[str, Any] = {"stdin": stdin, "cwd": spec.directory, "env": environment, "start_new_session": True}
    if confinement:
        return await loop.subprocess_exec(_Output, *confinement.arguments(script), **options)
    return await loop.subprocess_shell(_Output, script, **options)


async def _run(
    session: Session, spec: AgentSpec, confinement: Confinement | None, environment: dict[str, str]
) -> tuple[int | None, dict[str, str]]:
    """Its exit status, or None if it had to be ended, and its output."""
    starting = asyncio.create_task(_start(spec, confinement, environment))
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
    return {**loopback_exempted(), **variables_for(session, url), "THINKINGBOX_MCP_CONFIG": str(config)}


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


def take_leave(episode: Episode, spec: AgentSpec, status: int, output: dict[str, str], meter: UsageMeter) -> None:
    """Draw the consequences of a program's exit. An image can neither ask for another attempt nor stop the run."""
    if status == 0:
        _hear_stdout(episode, spec, output.get("stdout", "").strip(), meter)
        return
    stderr, trusted = output.get("stderr", ""), spec.kind == "command"
    # The traceback of an exception group is drawn in a box, whose last line says nothing.
    lines = [line.strip("| ") for line in stderr.splitlines() if any(map(str.isalpha, line))]
    last_line = lines[-1][:300] if lines else ""
    if trusted and status in _CANNOT_START and len(episode.events) == 1:
        raise InputError(f"The agent's command could not be started: {last_line or f'status {status}'}.")
    detail = f"The command exited with status {status}. {last_line}"
    if trusted and status == TEMPORARY_FAILURE:
        episode.outage(detail)
    elif trusted and (outage := outage_in_traceback(stderr)):
        episode.outage(outage)
    else:
        episode.stop("agent_crash", detail)


def _hear_stdout(episode: Episode, spec: AgentSpec, text: str, meter: UsageMeter) -> None:
    """A program that talks through `message_user` uses stdout for something else, such as its log."""
    if not text:
        return
    actions = [event for event in episode.events if event.actor == "agent"]
    used_tool = any(event.kind == "message" or event.tool == MESSAGE_USER for event in actions)
    if spec.say_stdout or not used_tool:
        episode.last_words(text)
    elif unreported_action(episode.events):
        meter.warnings.add(_UNHEARD)
