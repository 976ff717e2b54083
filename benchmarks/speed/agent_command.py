"""Whole runs in which a confined command, and then an `async def` function, make the reference solutions' calls.

The command only passes its trial's URL to a player in another process, and waits. The player makes the calls with the
MCP SDK's client, and is the only process that is not counted. So the launcher, the confinement, the shell and the
orphans that they leave all count as ours. This needs Linux.
"""

import asyncio
import ctypes
import gc
import os
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, redirect_stderr, suppress
from io import StringIO
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from benchmarks.speed import Comparison, cpu_seconds, interleaved
from tests.support.mcp_player import play
from thinkingbox import Session, evaluate, load_task, task_ids
from thinkingbox.base.processes import spawn_context
from thinkingbox.base.records.solution import Step

TITLE = "Our own CPU for an `--agent-command` trial, against a function's"
GOAL = 2
TASKS, TRIALS = 4, 20
COMMAND = (
    'trap "exit 0" USR1; printf "%s %s %s\\0" $$ "$THINKINGBOX_MCP_URL" "$THINKINGBOX_OPENING" > started; read _ < idle'
)
_PR_SET_CHILD_SUBREAPER = 36

Solutions = Mapping[str, Sequence[Step]]
"""The steps for each opening message."""


def _play_for_commands(solutions: Solutions, client_options: Mapping[str, Any]) -> None:
    async def play_for(shell: str, url: str, opening: str) -> None:
        await play(url, [step.plain() for step in solutions[opening]], **client_options)
        os.kill(int(shell), signal.SIGUSR1)

    async def listen() -> None:
        started = asyncio.StreamReader()
        with Path("started").open("r+b", buffering=0) as pipe:
            await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(started), pipe)
            async with asyncio.TaskGroup() as trials:
                while True:
                    announced = (await started.readuntil(b"\0")).decode().removesuffix("\0")
                    trials.create_task(play_for(*announced.split(" ", 2)))

    asyncio.run(listen())


@contextmanager
def player(solutions: Solutions, **client_options: Any) -> Iterator[None]:
    """Play each trial that `COMMAND` announces in the working folder."""
    os.mkfifo("started")
    os.mkfifo("idle")
    process = spawn_context().Process(target=_play_for_commands, args=(solutions, client_options))
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def run_seconds(ids: list[str], trials: int, **agent: Any) -> float:
    """Return the CPU time of a run in which every trial must pass."""

    def run() -> None:
        with redirect_stderr(StringIO()):
            report = evaluate(tasks=ids, trials=trials, output=mkdtemp(dir="."), **agent)
        assert report.passed == len(ids) * trials
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass

    gc.collect()  # Neither side pays for the other's garbage.
    return cpu_seconds(run)


def measure(scratch: Path) -> Comparison:
    async def function(session: Session) -> None:
        for step in solutions[session.opening]:
            await (session.call(step.tool, step.arguments) if step.tool else session.say(step.say or ""))

    def by_command(trials: int = TRIALS) -> float:
        return run_seconds(ids, trials, agent_command=COMMAND, confine=True)

    ids = task_ids(limit=TASKS)
    solutions = {task.opening: task.solution.steps for task in map(load_task, ids)}
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans become our children, and so are counted.
    with chdir(scratch), player(solutions):
        by_command(1)  # Importing is not what is measured.
        return interleaved(by_command, lambda: run_seconds(ids, TRIALS, agent=function), rounds=2)
