"""Loads a custom Python function, and runs it as the agent."""

import asyncio
import importlib
import importlib.util
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from thinkingbox.agents.loop_lag import agent_task
from thinkingbox.agents.provider_outages import outage_behind
from thinkingbox.agents.self_report import SelfReport
from thinkingbox.agents.session import Session, SyncSession, TrialOver, supervise
from thinkingbox.base.daemon_thread import in_daemon_thread
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.records.serialization import digest
from thinkingbox.episode.episode import Episode
from thinkingbox.models.interface import UsageMeter

AgentFunction = Callable[[Any], Any]
"""A custom agent. It takes a `Session` if it is async and a `SyncSession` if not, and may return a last message."""


def load_function(name: str, directory: str) -> AgentFunction:
    """Import the agent named `module:function` or `file.py:function`, starting from `directory`."""
    source, _, attribute = name.rpartition(":")
    if not source or not attribute:
        raise InputError(f"A function is spelled module:function or file.py:function, and {name!r} is not.")
    try:
        found: Any = _import_source(source, Path(directory))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__)[2:] if "importlib" not in frame.filename]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise InputError(f"Cannot import {source}: {type(error).__name__}: {error}{place}") from error
    for part in attribute.split("."):
        if not hasattr(found, part):
            names = [known for known, value in inspect.getmembers(found, callable) if not known.startswith("_")]
            raise InputError(unknown_name_message("function", part, names, f"It is not in {source}."))
        found = getattr(found, part)
    return check_function(found, name)


def check_function(function: Any, name: str) -> AgentFunction:
    """Return the function, after checking that it can be called as an agent."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise InputError(f"{name} yields. An agent is a function that acts through its session, and returns.")
    try:
        inspect.signature(function).bind("session")
    except TypeError:
        raise InputError(f"{name} must be a function that takes one argument, the session.") from None
    usable: AgentFunction = function
    return usable


def _import_source(source: str, directory: Path) -> ModuleType:
    path = directory / Path(source).expanduser()
    if not source.endswith(".py"):
        if str(directory) not in sys.path:
            sys.path.insert(0, str(directory))
        importlib.invalidate_caches()
        return importlib.import_module(source)
    # The file's folder goes last, since workers inherit the path and a file there could hide a module that they need.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    importlib.invalidate_caches()
    if not path.is_file():
        files = [file.name for file in directory.glob("*.py")]
        raise InputError(unknown_name_message("file", source, files, f"It is not in {directory}."))
    name = f"_agent_{digest([str(path), path.stat().st_mtime_ns])}"  # Its real name may be a loaded module's.
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


async def run_function(episode: Episode, function: AgentFunction, meter: UsageMeter, reports: SelfReport) -> None:
    await episode.open_server_url()
    # The tools are copied, since frameworks rewrite schemas in place and trials share the originals.
    session = Session(episode, [tool.model_copy(deep=True) for tool in await episode.tools()], reports)
    work = agent_task(_call_agent(episode, session, function, meter), episode, meter.warnings)
    try:
        await supervise(session, work)
    finally:
        work.cancel()
        await asyncio.wait([work], timeout=1)


async def _call_agent(episode: Episode, session: Session, function: AgentFunction, meter: UsageMeter) -> None:
    """Call the function, and record how it ended: with a last message, an outage or a crash."""
    try:
        is_async = any(map(inspect.iscoroutinefunction, [function, type(function).__call__]))
        result = await (function(session) if is_async else _in_thread(function, session))
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError("The agent returned a coroutine. Declare it with `async def`, and await what it calls.")
    except (Exception, SystemExit, TrialOver, asyncio.CancelledError) as error:
        task = asyncio.current_task()
        if task and task.cancelling():
            raise asyncio.CancelledError from error
        if outage := outage_behind(error):
            episode.outage(outage)
        elif not isinstance(error, SystemExit) or error.code:
            episode.stop("agent_crash", traceback.format_exc())
    else:
        if isinstance(result, str) and result.strip():
            episode.last_words(result)
        elif not (result is None or isinstance(result, str) or episode.ended):
            meter.warnings.add(
                f"The agent returned a {type(result).__name__}. Only text reaches the user as a last message."
            )


async def _in_thread(function: AgentFunction, session: Session) -> Any:
    over = threading.Event()
    try:
        return await in_daemon_thread(partial(function, SyncSession(session, over.is_set)))
    finally:
        over.set()
