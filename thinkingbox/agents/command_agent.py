"""Runs any program as the agent. The program is started for each trial, and reaches the episode over MCP."""

import asyncio
import json
import os
import subprocess
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

from thinkingbox.agents.confinement.launcher import Confinement
from thinkingbox.agents.confinement.process import ConfinedProcess
from thinkingbox.agents.process_cleanup import kill_daemons, kill_process_tree, start_time_of
from thinkingbox.agents.provider_outages import last_line_of, outage_in_traceback
from thinkingbox.agents.report_endpoint import ReportEndpoint
from thinkingbox.agents.self_report import SelfReport
from thinkingbox.agents.session import Session, supervise
from thinkingbox.agents.tool_only_episode import instructions_for, mcp_server_for, prompt_for
from thinkingbox.base.errors import InputError
from thinkingbox.base.network import no_proxy_for_loopback
from thinkingbox.base.processes import MAX_OUTPUT_BYTES
from thinkingbox.base.records.events import MESSAGE_USER, unreported_action
from thinkingbox.base.records.plan import AgentSpec
from thinkingbox.episode.episode import Episode
from thinkingbox.episode.mcp.http_gateway import Gateway
from thinkingbox.models.interface import UsageMeter

TEMPORARY_FAILURE = 75
"""The exit status (`EX_TEMPFAIL`) with which a program says that its model's provider is down."""
_CANNOT_START = (126, 127)
_STDOUT_NOT_SENT = (
    "The agent told the user nothing after its last action, and wrote to stdout. Since it uses message_user, that was "
    "kept as a log. If it is the agent's last message, add --say-stdout."
)
_URL_VARIABLE = "THINKINGBOX_MCP_URL"
_WATCHDOG = "exec 3<&0 </dev/null; ( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec 3<&-; "
"""A shell prefix that kills the command's process group when its stdin closes, as it does if we are killed."""


class _OutputCollector(asyncio.SubprocessProtocol):
    """Keeps the end of stdout and stderr. It reports the exit at once, even if a child holds them open."""

    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        self.exited: asyncio.Future[None] = loop.create_future()
        self.drained: asyncio.Future[None] = loop.create_future()
        self._streams = {1: bytearray(), 2: bytearray()}

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._streams[fd] += data
        del self._streams[fd][:-MAX_OUTPUT_BYTES]

    def process_exited(self) -> None:
        self.exited.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set_result(None)

    def texts(self) -> dict[str, str]:
        streams = zip(("stdout", "stderr"), self._streams.values(), strict=True)
        return {name: data.decode(errors="replace") for name, data in streams if data}


async def run_command(
    episode: Episode,
    spec: AgentSpec,
    confinement: Confinement | None,
    gateway: Gateway,
    meter: UsageMeter,
    reports: SelfReport,
) -> dict[str, str]:
    """Run the command for one trial, and return its output."""
    await episode.open_server_url()
    session = Session(episode, await episode.tools(), reports)
    inherited = confinement.without_seed(os.environ) if confinement else dict(os.environ)
    async with gateway.route(mcp_server_for(session)) as url:
        with (
            gateway.mount(ReportEndpoint(reports)) as report_url,
            tempfile.TemporaryDirectory(prefix="thinkingbox-", ignore_cleanup_errors=True) as folder,
        ):
            environment = inherited | _environment(session, url, Path(folder)) | {"THINKINGBOX_REPORT_URL": report_url}
            status, output = await _run(session, spec, confinement, environment)
    if status is not None:
        record_exit(episode, spec, status, output, meter)
    return output


async def _start(
    spec: AgentSpec,
    confinement: Confinement | None,
    environment: dict[str, str],
    output: _OutputCollector,
    stack: AsyncExitStack,
) -> asyncio.SubprocessTransport | ConfinedProcess:
    script = spec.name
    stdin = subprocess.DEVNULL
    if os.name == "posix":
        script = _WATCHDOG + script
        stdin = subprocess.PIPE
    if confinement:
        return await confinement.start(output, stack, script, spec.directory, environment)
    process, _ = await asyncio.get_running_loop().subprocess_shell(
        lambda: output, script, stdin=stdin, cwd=spec.directory, env=environment, start_new_session=True
    )
    stack.callback(process.close)
    return process


async def _run(
    session: Session, spec: AgentSpec, confinement: Confinement | None, environment: dict[str, str]
) -> tuple[int | None, dict[str, str]]:
    """Return the command's exit status (None if it had to be killed) and its output."""
    output = _OutputCollector()
    async with AsyncExitStack() as stack:
        starting = asyncio.create_task(_start(spec, confinement, environment, output, stack))
        began = 0.0
        try:
            process = await asyncio.shield(starting)  # A start that is cancelled would leave children running.
            began = start_time_of(process.get_pid())
            await supervise(session, output.exited)
        finally:
            process = await starting
            status = process.get_returncode()
            kill_process_tree(process.get_pid(), running=status is None)
            kill_daemons(_URL_VARIABLE, environment[_URL_VARIABLE], began)
            await asyncio.wait([output.drained, output.exited], timeout=2)
    return status, output.texts()


def _environment(session: Session, url: str, folder: Path) -> dict[str, str]:
    config = folder / "mcp.json"
    config.write_text(json.dumps({"mcpServers": {"thinkingbox": {"type": "http", "url": url}}}), encoding="utf-8")
    return {**no_proxy_for_loopback(), **variables_for(session, url), "THINKINGBOX_MCP_CONFIG": str(config)}


def variables_for(session: Session, url: str) -> dict[str, str]:
    """Return the environment variables that tell a command or an image about its trial."""
    return {
        _URL_VARIABLE: url,
        "THINKINGBOX_TRIAL_ID": session.trial_id,
        "THINKINGBOX_PROMPT": prompt_for(session),
        "THINKINGBOX_INSTRUCTIONS": instructions_for(session),
        "THINKINGBOX_OPENING": session.opening,
        **({"THINKINGBOX_SERVER_URL": session.server_url} if session.server_url else {}),
    }


def record_exit(episode: Episode, spec: AgentSpec, status: int, output: dict[str, str], meter: UsageMeter) -> None:
    """Record a program's exit in the episode as a last message, an outage or a crash.

    An image is not trusted, so it can neither ask for another attempt nor stop the run.
    """
    if status == 0:
        _record_stdout(episode, spec, output.get("stdout", "").strip(), meter)
        return
    stderr = output.get("stderr", "")
    is_trusted = spec.kind == "command"
    last_line = last_line_of(stderr).strip("| ")[:300]
    if is_trusted and status in _CANNOT_START and len(episode.events) == 1:
        raise InputError(f"The agent's command could not be started: {last_line or f'status {status}'}.")
    detail = f"The command exited with status {status}. {last_line}"
    outage = None
    if is_trusted:
        outage = detail if status == TEMPORARY_FAILURE else outage_in_traceback(stderr)
    if outage:
        episode.outage(outage)
    else:
        episode.stop("agent_crash", detail)


def _record_stdout(episode: Episode, spec: AgentSpec, text: str, meter: UsageMeter) -> None:
    """Send stdout as the last message, unless the program talks through `message_user`: then stdout is its log."""
    if not text:
        return
    actions = [event for event in episode.events if event.actor == "agent"]
    used_tool = any(event.kind == "message" or event.tool == MESSAGE_USER for event in actions)
    if spec.say_stdout or not used_tool:
        episode.last_words(text)
    elif unreported_action(episode.events):
        meter.warnings.add(_STDOUT_NOT_SENT)
