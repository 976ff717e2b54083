"""Plays a task file's calls once, and records their results, effects and new row ids."""

import asyncio
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from thinkingbox.base.error_lists import LineError
from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.importing import describe_error_in
from thinkingbox.base.parsing.starting_rows import TypedRow
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.episode.backends.generated_ids import (
    ExternalStoreBackend,
    generated_keys,
    id_replacements,
    replace_ids,
)
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.episode.mcp.client.options import WRONG_VERSION_ERROR
from thinkingbox.suites.folder.toolsets.interface import Toolset

_LONGEST_REPLY = 500
_SECONDS_BETWEEN_CALLS = 0.05
"""Without this pause, a write that lands just after its call would be attributed to the next call."""


class NeedsStatelessProtocol(InputError):
    """The server accepts the older handshake, but one of the reference's tools may work only with stateless MCP."""


class RefusedStep(LineError):
    """A tool did not do what a step asked."""

    reply = ""
    """What the tool said, without the advice that the message adds."""

    @classmethod
    def at(cls, node: Node, advice: str, reply: str) -> "RefusedStep":
        quoted = reply[:_LONGEST_REPLY]
        refusal = cls(node.file, node.line, f"{advice} {quoted}")
        refusal.reply = quoted
        return refusal


@dataclass(frozen=True)
class SourceStep:
    """A step, with its location in the task file."""

    step: Step
    node: Node


@dataclass(frozen=True)
class PlayedStep:
    """A step after playback, with its result and effects."""

    step: Step
    node: Node
    result_text: str = ""
    effects: Sequence[Effect] = ()
    named: Mapping[str, Effect] = field(default_factory=dict)
    """The new row that each name in `creates` stands for."""
    writes: bool = False


@dataclass
class Playback:
    """One run through a task file's steps."""

    task: Task
    """The task with its starting rows, and no solution yet."""
    place: Node
    """Where to report a problem with the starting rows."""
    tables_in_order: Collection[str] = ()
    """The tables whose rows the store is known to list in insertion order."""
    played: list[PlayedStep] = field(default_factory=list)
    final_effects: Sequence[Effect] = ()
    """The effects that came after the last call, or as the server stopped."""
    wrote_late: bool = False
    started: float = field(default_factory=time.monotonic)
    """When the starting rows were in place, by the monotonic clock."""

    @property
    def effects(self) -> list[Effect]:
        return [*(effect for played in self.played for effect in played.effects), *self.final_effects]

    @property
    def sent(self) -> str:
        """Everything that was sent to the server, as JSON text."""
        return canonical_json([self.task.given, *(played.step.arguments for played in self.played)])


async def play_calls(
    draft: Task, toolset: Toolset, rows: Sequence[TypedRow], file: Node, planned: Sequence[SourceStep]
) -> Playback:
    """Play the steps from a fresh starting state. An error names the line of the step that caused it."""
    place = rows[0].node if rows else file
    try:
        async with toolset.stage(draft, rows) as (task, backend):
            in_order = backend.tables_in_order if isinstance(backend, ExternalStoreBackend) else ()
            playback = Playback(task, place, in_order)
            for each in planned:
                place = each.node
                playback.played.append(await _play_step(each, playback, backend))
            if isinstance(backend, ExternalStoreBackend):
                playback.final_effects = await backend.settle()
                if backend.wrote_late:
                    playback.wrote_late = True
            return playback
    except InputError:
        raise
    except ServerError as fault:
        raise place.error(str(fault)) from None
    except Exception as error:
        raise place.error(f"This crashed. {describe_error_in(error, file.file.parent.parent)}") from error


async def _play_step(planned: SourceStep, playback: Playback, backend: Backend) -> PlayedStep:
    step, node = planned.step, planned.node
    setting = playback.task.setting
    if step.tool is None:
        return PlayedStep(step, node)
    live = {name: row.key for played in playback.played for name, row in played.named.items()}
    result = await backend.call(step.tool, replace_ids(step.arguments, live))
    effects = await backend.effects()
    if setting.is_external:
        await asyncio.sleep(_SECONDS_BETWEEN_CALLS)
        late = await backend.effects()
        if late:
            playback.wrote_late = True
        effects = [*effects, *late]
    if isinstance(backend, ExternalStoreBackend) and backend.unanswered:
        raise node.error(backend.unanswered[0])
    if result.error and result.text == WRONG_VERSION_ERROR and "protocol" not in playback.task.given:
        raise NeedsStatelessProtocol(WRONG_VERSION_ERROR)
    if result.error and not step.error:
        raise RefusedStep.at(
            node, f"{step.tool} answers with an error. If that is meant, add `error: true`.", result.text
        )
    failed = result.error or (setting.is_external and reads_as_failure(result.text))
    if step.error and not failed:
        raise node.error(f"{step.tool} is marked `error: true`, and it works.")
    new = [effect for effect in effects if generated_keys([effect], setting.shapes)]
    if len(step.creates) > len(new):
        advice = " A row can be named only if it is stored within a second of the call." if setting.is_external else ""
        raise node.error(f"`creates` names {len(step.creates)} new rows, and the call makes {len(new)}.{advice}")
    named = {name: row for name, row in zip(step.creates, new, strict=False) if id_replacements([name], [row.key])}
    return PlayedStep(step, node, result.text, effects, named, writes=bool(effects))
