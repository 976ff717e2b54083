"""Somebody's Python function as the agent."""

import asyncio
import importlib
import importlib.util
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from thinkingbox.agents.loop_lag import agent_task
from thinkingbox.agents.provider_outages import outage_behind
from thinkingbox.agents.session import Session, SyncSession, TrialOver, supervise
from thinkingbox.base.errors import InputError, unknown
from thinkingbox.base.records.serialization import digest
from thinkingbox.episode.episode import Episode
from thinkingbox.models.interface import UsageMeter

Function = Callable[[Any], Any]
"""Takes a `Session` if it is async, and a `SyncSession` if not. Any text that it returns is its last message."""


def load_function(name: str, directory: str) -> Function:
    """`module:function` or `file.py:function`, as found from `directory`."""
    source, _, attribute = name.rpartition(":")
    if not source or not attribute:
        raise InputError(f"A function is spelled module:function or file.py:function, and {name!r} is not.")
    try:
        found: Any = _import(source, Path(directory))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__)[2:] if "importlib" not in frame.filename]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise InputError(f"Cannot import {source}: {type(error).__name__}: {error}{place}") from error
    for part in attribute.split("."):
        if not hasattr(found, part):
            names = [known for known, value in inspect.getmembers(found, callable) if not known.startswith("_")]
            raise InputError(unknown("function", part, names, f"It is not in {source}."))
        found = getattr(found, part)
    return checked(found, name)


def checked(function: Any, name: str) -> Function:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise InputError(f"{name} yields. An agent is a function that acts through its session, and returns.")
    try:
        inspect.signature(function).bind("session")
    except TypeError:
        raise InputError(f"{name} must be a function that takes one argument, the session.") from None
    usable: Function = function
    return usable


def _import(source: str, directory: Path) -> ModuleType:
    path = directory / Path(source).expanduser()
    # A file's neighbours come last, since workers inherit the path and one may be named like a module that they need.
    folder, place = (path.parent, len(sys.path)) if source.endswith(".py") else (directory, 0)
    if str(folder) not in sys.path:
        sys.path.insert(place, str(folder))
    importlib.invalidate_caches()
    if not source.endswith(".py"):
        return importlib.import_module(source)
    if not path.is_file():
        raise InputError(
            unknown("file", source, [file.name for file in directory.glob("*.py")], f"It is not in {directory}.")
        )
    # The file may be named like a module that is loaded already.
    if (name := f"_agent_{digest([str(path), path.stat().st_mtime_ns])}") not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


async def run_function(episode: Episode, function: Function, meter: UsageMeter) -> None:
    # Copies, since frameworks rewrite schemas in place and the originals are shared between trials.
    session = Session(episode, [tool.model_copy(deep=True) for tool in await episode.tools()])
    work = agent_task(_attempt(episode, session, function, meter), episode, meter.warnings)
    try:
        await supervise(session, work)
    finally:
        work.cancel()
        await asyncio.wait([work], timeout=1)


async def _attempt(episode: Episode, session: Session, function: Function, meter: UsageMeter) -> None:
    try:
        is_async = any(map(inspect.iscoroutinefunction, [function, type(function).__call__]))
        result = await (function(session) if is_async else _in_thread(function, session))
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError("The agent returned a coroutine. Declare it with `async def`, and await what it calls.")
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError from error
        if outage := outage_behind(error):
            episode.outage(outage)
        elif not (isinstance(error, SystemExit) and not error.code):
            episode.stop("agent_crash", traceback.format_exc())
    else:
        if isinstance(result, str) and result.strip():
            episode.last_words(result)
        elif not (result is None or isinstance(result, str) or episode.ended):
            meter.warnings.add(
                f"The agent returned a {type(result).__name__}. Only text reaches the user as a last message."
            )


async def _in_thread(function: Function, session: Session) -> Any:
    """A daemon thread, and not a pool's: one that hangs must hold up neither other trials nor the exit."""
    loop = asyncio.get_running_loop()
    outcome: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()
    blocking = SyncSession(session, outcome.done)

    def work() -> None:
        try:
            ending: tuple[Any, BaseException | None] = function(blocking), None
        except TrialOver:
            return
        except BaseException as error:
            ending = None, error
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(lambda: None if outcome.done() else outcome.set_result(ending))

    threading.Thread(target=work, daemon=True).start()
    result, error = await outcome
    if error:
        raise error
    return result
