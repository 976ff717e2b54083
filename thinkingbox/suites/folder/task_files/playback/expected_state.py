"""Computes a task file's expected state by playing its reference calls. Nobody types an expected state."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol, runtime_checkable

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.starting_rows import TypedRow
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.effects import cells_changed, graded_effects, net_effects
from thinkingbox.base.records.solution import Solution, Step
from thinkingbox.base.records.task import Task
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.episode.backends.external.snapshots import NEW_TABLES, SCHEMA, UNREADABLE
from thinkingbox.episode.backends.generated_ids import generated_keys, replace_ids
from thinkingbox.episode.mcp.client.options import STATELESS_VERSION
from thinkingbox.suites.folder.build_cache import BuildCache, CachedTask
from thinkingbox.suites.folder.task_files.playback import random_ids, unstable_values
from thinkingbox.suites.folder.task_files.playback.call_playback import (
    NeedsStatelessProtocol,
    Playback,
    RefusedStep,
    SourceStep,
    play_calls,
)
from thinkingbox.suites.folder.task_files.playback.late_writes import with_late_writes_placed
from thinkingbox.suites.folder.toolsets.interface import Toolset

NO_CHANGE = "no_change"
"""The tag of a task whose correct outcome is to change nothing."""
_REPEATS_TO_TRUST_AN_ORDER = 7

_Play = Callable[[Sequence[SourceStep]], Awaitable[Playback]]


@runtime_checkable
class _ServerTools(Protocol):
    manifest: Path


async def with_expected_state(
    draft: Task,
    toolset: Toolset,
    rows: Sequence[TypedRow],
    planned: Sequence[SourceStep],
    file: Node,
    cache: BuildCache,
) -> Task:
    """Return the task with the solution and expected state that its steps produce."""
    draft = draft.replaced(solution=Solution(steps=[each.step for each in planned], effects=[]))
    play = partial(play_calls, draft, toolset, rows, file)
    try:
        playback = await play(planned)
    except NeedsStatelessProtocol:
        play = partial(
            play_calls, draft.replaced(given=draft.given | {"protocol": STATELESS_VERSION}), toolset, rows, file
        )
        playback = await play(planned)
    if not isinstance(toolset, _ServerTools):
        return _task_of(playback, random_names=())
    first_line = planned[0].node.line if planned else None
    name = [draft.id, first_line]  # Each of a task's right answers has an entry.
    key = [draft.hash, [[row.table, list(row.cells.items())] for row in rows]]
    kept = cache.load(name, key, draft.setting)
    if kept and _confirms(playback, kept):
        return kept.task
    built = await _finish_on_server(playback, play, planned, toolset.manifest)
    cache.store(name, key, built)
    return built.task


def _confirms(playback: Playback, kept: CachedTask) -> bool:
    """Tell whether one playback gives exactly the cached task. The cache stands in only for the repetitions."""
    with suppress(InputError):
        _require_no_silent_failure(playback)
        return _task_of(*random_ids.with_named_ids(playback, kept.random_tables)).hash == kept.task.hash
    return False


async def _finish_on_server(
    playback: Playback, play: _Play, planned: Sequence[SourceStep], manifest: Path
) -> CachedTask:
    """Finish a task on an external server. The calls are replayed when one playback cannot show what would vary."""
    _require_no_silent_failure(playback)
    others = await _repetitions(playback, play, planned)
    tables = random_ids.tables_with_random_ids(playback, others)
    masked = partial(random_ids.masked, tables=tables)
    random_rows = random_ids.rows_with_random_ids(playback, tables)
    unstable_values.require_stable_values(masked(playback), [masked(other) for other in others], random_rows, manifest)
    if playback.wrote_late:
        calls = [place for place, each in enumerate(planned) if each.step.tool]
        prefixes = [masked(await play(planned[:place])) for place in calls]
        playback = with_late_writes_placed(masked(playback), prefixes)
    playback, names = random_ids.with_named_ids(playback, tables)
    _require_no_reuse(playback)
    return CachedTask(_task_of(playback, names), tables)


async def _repetitions(playback: Playback, play: _Play, planned: Sequence[SourceStep]) -> list[Playback]:
    """Play the steps as many more times as it takes to show what varies, which is often not at all."""
    has_fresh_timestamp = unstable_values.has_fresh_timestamp(playback.task)
    if has_fresh_timestamp:  # The clock must move on between two resets.
        await asyncio.sleep(max(0, playback.started + 1 - time.monotonic()))
    if random_ids.names_depend_on_order(playback):
        return [await play(planned) for _ in range(_REPEATS_TO_TRUST_AN_ORDER)]
    if (
        has_fresh_timestamp
        or random_ids.may_have_random_key(playback)
        or unstable_values.may_have_random_cell(random_ids.masked(playback, ()))
    ):
        return [await play(planned)]
    return []


def _task_of(playback: Playback, random_names: Collection[str]) -> Task:
    """Return the task that a playback defines.

    An id that is the same each time, such as a sandbox's or a counter's, stays in the task. A random id is replaced
    by its name.
    """
    task = playback.task
    steps = []
    kept: dict[str, str] = {}
    for played in playback.played:
        if played.step.tool is None:
            steps.append(Step(say=replace_ids(played.step.say, kept)))
            continue
        done = {
            "arguments": replace_ids(played.step.arguments, kept),
            "writes": played.writes,
            "creates": [effect.key for effect in played.effects if effect.action == "insert"],
            "changes": cells_changed(played.effects) if task.setting.is_users(played.step) else [],
        }
        steps.append(played.step.model_copy(update=done))
        kept |= {name: row.key for name, row in played.named.items() if name not in random_names}
    checks = [check.model_copy(update={"parameters": replace_ids(check.parameters, kept)}) for check in task.checks]
    return task.replaced(checks=checks, solution=Solution(steps=steps, effects=net_effects(playback.effects)))


def _require_no_silent_failure(playback: Playback) -> None:
    """Reject a reference solution that failed silently. It would fail every correct agent, and pass an idle one."""
    effects = net_effects(playback.effects)
    for effect in effects:
        if (effect.table, effect.key) == (SCHEMA, UNREADABLE):
            raise playback.place.error(f"These steps leave a file that SQLite cannot read: {effect.row['error']}.")
        if (effect.table, effect.key) == (NEW_TABLES, UNREADABLE):
            raise playback.place.error(f"These steps leave files that cannot be read. {effect.row['error']}")
    if graded_effects(effects, playback.task.setting.shapes) or NO_CHANGE in playback.task.tags:
        return
    for played in playback.played:
        if not played.step.error and reads_as_failure(played.result_text):
            advice = (
                f"{played.step.tool} seems to fail, and the steps change nothing. If that is meant, add `error: true`."
            )
            raise RefusedStep.at(played.node, advice, played.result_text)


def _require_no_reuse(playback: Playback) -> None:
    """Reject a new row that reuses a deleted row's id.

    The two effects would add up to an update of one row, which an agent that inserts first could never match.
    """
    deleted: set[tuple[str, str]] = set()
    for played in playback.played:
        for effect in played.effects:
            if (effect.table, effect.key) in deleted and generated_keys([effect], playback.task.setting.shapes):
                raise played.node.error(
                    f"A new row of {effect.table} gets the id {effect.key} of one that was deleted, so the order of calls "
                    "would decide. Add a starting row with a higher id, or use AUTOINCREMENT."
                )
        deleted |= {(effect.table, effect.key) for effect in played.effects if effect.action == "delete"}
