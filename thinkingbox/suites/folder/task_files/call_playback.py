"""One run through a task file's calls, with the ids that its new rows got that time."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from thinkingbox.base.errors import InputError, ServerFault
from thinkingbox.base.importing import blame
from thinkingbox.base.parsing.nodes import Node
from thinkingbox.base.parsing.rows import TypedRow
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.serialization import canonical
from thinkingbox.base.records.task import Step, Task
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.episode.backends.generated_ids import ExternalStoreBackend, generated_keys, rename, renamings
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.episode.mcp.client.options import WRONG_VERSION_ERROR
from thinkingbox.suites.folder.toolsets.interface import Toolset

_SECONDS_BETWEEN_CALLS = 0.05
"""Without this pause, a write that comes just after its call would pass for the work of the next one."""


class WrongEra(InputError):
    """The server takes the older handshake, and one of the reference's tools may work only without it."""


@dataclass(frozen=True)
class Planned:
    step: Step
    node: Node


@dataclass(frozen=True)
class Taken:
    step: Step
    node: Node
    answer: str = ""
    effects: Sequence[Effect] = ()
    named: Mapping[str, Effect] = field(default_factory=dict)
    """The new row that each name in `creates` stands for."""
    writes: bool = False


@dataclass
class Attempt:
    task: Task
    """It has its starting rows, and no solution yet."""
    place: Node
    """Where a fault in the starting rows is reported."""
    tables_in_order: Collection[str] = ()
    """The tables whose new rows the store is known to list in the order in which they were made."""
    taken: list[Taken] = field(default_factory=list)
    at_the_end: Sequence[Effect] = ()
    """What changed after the last call, or as the server stopped."""
    wrote_late: bool = False

    @property
    def effects(self) -> list[Effect]:
        return [*(effect for taken in self.taken for effect in taken.effects), *self.at_the_end]

    @property
    def sent(self) -> str:
        """All that the server was given, as JSON."""
        return canonical([self.task.given, *(taken.step.arguments for taken in self.taken)])


async def attempted(
    draft: Task, toolset: Toolset, rows: Sequence[TypedRow], file: Node, planned: Sequence[Planned]
) -> Attempt:
    place = rows[0].node if rows else file
    try:
        async with toolset.stage(draft, rows) as (task, backend):
            attempt = Attempt(task, place, backend.tables_in_order if isinstance(backend, ExternalStoreBackend) else ())
            for each in planned:
                place = each.node
                attempt.taken.append(await _take(each, attempt, backend))
            if isinstance(backend, ExternalStoreBackend):
                attempt.at_the_end = await backend.settle()
                attempt.wrote_late |= backend.wrote_late
            return attempt
    except InputError:
        raise
    except ServerFault as fault:
        raise place.error(str(fault)) from None
    except Exception as error:
        raise place.error(f"This crashed. {blame(error, file.file.parent.parent)}") from error


async def _take(planned: Planned, attempt: Attempt, backend: Backend) -> Taken:
    step, node, setting = planned.step, planned.node, attempt.task.setting
    if step.tool is None:
        return Taken(step, node)
    live = {name: row.key for taken in attempt.taken for name, row in taken.named.items()}
    result = await backend.call(step.tool, rename(step.arguments, live))
    effects = await backend.effects()
    if setting.is_external:
        await asyncio.sleep(_SECONDS_BETWEEN_CALLS)
        late = await backend.effects()
        attempt.wrote_late |= bool(late)
        effects = [*effects, *late]
    if isinstance(backend, ExternalStoreBackend) and backend.unanswered:
        raise node.error(backend.unanswered[0])
    if result.error and result.text == WRONG_VERSION_ERROR and "protocol" not in attempt.task.given:
        raise WrongEra(WRONG_VERSION_ERROR)
    if result.error and not step.error:
        raise node.error(f"{step.tool} answers with an error. If that is meant, add `error: true`. {result.text[:500]}")
    failed = result.error or (setting.is_external and reads_as_failure(result.text))
    if step.error and not failed:
        raise node.error(f"{step.tool} is marked `error: true`, and it works.")
    new = [effect for effect in effects if generated_keys([effect], setting.shapes)]
    if len(step.creates) > len(new):
        advice = " A row can be named only if it is stored within a second of the call." if setting.is_external else ""
        raise node.error(f"`creates` names {len(step.creates)} new rows, and the call makes {len(new)}.{advice}")
    named = {name: row for name, row in zip(step.creates, new, strict=False) if renamings([name], [row.key])}
    return Taken(step, node, result.text, effects, named, writes=bool(effects))
