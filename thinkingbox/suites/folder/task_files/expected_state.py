"""Makes a task file's calls, since nobody types an expected state."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial

from thinkingbox.base.parsing.nodes import Node
from thinkingbox.base.parsing.rows import TypedRow
from thinkingbox.base.records.effects import cells_changed, graded, net
from thinkingbox.base.records.task import Solution, Step, Task
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.episode.backends.external.snapshots import NEW_TABLES, SCHEMA, UNREADABLE
from thinkingbox.episode.backends.generated_ids import generated_keys, rename
from thinkingbox.episode.mcp.client.options import STATELESS_VERSION
from thinkingbox.suites.folder.task_files import random_ids, unstable_values
from thinkingbox.suites.folder.task_files.call_playback import Attempt, Planned, WrongEra, attempted
from thinkingbox.suites.folder.task_files.late_writes import with_late_writes_placed
from thinkingbox.suites.folder.toolsets.interface import Toolset

__all__ = ["Planned", "solved"]

NO_CHANGE = "no_change"
"""The tag of a task file whose answer is to change nothing."""
_REPEATS_TO_TRUST_AN_ORDER = 7

_Make = Callable[[Sequence[Planned]], Awaitable[Attempt]]


async def solved(
    draft: Task, toolset: Toolset, rows: Sequence[TypedRow], planned: Sequence[Planned], file: Node
) -> Task:
    with_steps = draft.replaced(solution=Solution(steps=[each.step for each in planned], effects=[]))
    make = partial(attempted, with_steps, toolset, rows, file)
    try:
        attempt = await make(planned)
    except WrongEra:
        return await solved(
            draft.replaced(given=draft.given | {"protocol": STATELESS_VERSION}), toolset, rows, planned, file
        )
    if not draft.setting.is_external:
        return _task_of(attempt, drawn_names=())
    return await _solved_on_a_server(attempt, make, planned)


async def _solved_on_a_server(attempt: Attempt, make: _Make, planned: Sequence[Planned]) -> Task:
    """The calls are made again wherever one attempt cannot show what the server will do the next time."""
    _require_an_honest_answer(attempt)
    others = []
    if random_ids.names_depend_on_order(attempt):
        others = [await make(planned) for _ in range(_REPEATS_TO_TRUST_AN_ORDER)]
    elif random_ids.has_doubtful_key(attempt) or unstable_values.has_doubtful_cell(random_ids.masked(attempt, ())):
        others = [await make(planned)]
    tables = random_ids.tables_that_draw(attempt, others)
    masked = partial(random_ids.masked, tables=tables)
    unstable_values.require_no_passing_value(masked(attempt), {key for _, key in random_ids.drawn_in(attempt, tables)})
    for other in others:
        unstable_values.require_the_same(masked(attempt), masked(other))
    if attempt.wrote_late:
        calls = [place for place, each in enumerate(planned) if each.step.tool]
        cut_short = [masked(await make(planned[:place])) for place in calls]
        attempt = with_late_writes_placed(masked(attempt), cut_short)
    attempt, names = random_ids.named(attempt, tables)
    _require_no_reuse(attempt)
    return _task_of(attempt, names)


def _task_of(attempt: Attempt, drawn_names: Collection[str]) -> Task:
    """The task keeps an id that is the same each time: a sandbox's, or a server's count. For any other it keeps a name."""
    task, steps = attempt.task, []
    kept: dict[str, str] = {}
    for taken in attempt.taken:
        if taken.step.tool is None:
            steps.append(Step(say=rename(taken.step.say, kept)))
            continue
        done = {
            "arguments": rename(taken.step.arguments, kept),
            "writes": taken.writes,
            "creates": [effect.key for effect in taken.effects if effect.action == "insert"],
            "changes": cells_changed(taken.effects) if task.setting.is_users(taken.step) else [],
        }
        steps.append(taken.step.model_copy(update=done))
        kept |= {name: row.key for name, row in taken.named.items() if name not in drawn_names}
    checks = [check.model_copy(update={"parameters": rename(check.parameters, kept)}) for check in task.checks]
    return task.replaced(checks=checks, solution=Solution(steps=steps, effects=net(attempt.effects)))


def _require_an_honest_answer(attempt: Attempt) -> None:
    """A reference that went wrong in silence would fail every right agent, and pass one that does nothing."""
    effects = net(attempt.effects)
    for effect in effects:
        if (effect.table, effect.key) == (SCHEMA, UNREADABLE):
            raise attempt.place.error(f"These steps leave a file that SQLite cannot read: {effect.row['error']}.")
        if (effect.table, effect.key) == (NEW_TABLES, UNREADABLE):
            raise attempt.place.error(f"These steps leave files that cannot be read. {effect.row['error']}")
    if graded(effects, attempt.task.setting.shapes) or NO_CHANGE in attempt.task.tags:
        return
    for taken in attempt.taken:
        if not taken.step.error and reads_as_failure(taken.answer):
            raise taken.node.error(
                f"{taken.step.tool} seems to fail, and the steps change nothing. If that is meant, add `error: true`. "
                f"{taken.answer[:500]}"
            )


def _require_no_reuse(attempt: Attempt) -> None:
    """The two would add up to a change of one row, which an agent that inserts first could never match."""
    deleted: set[tuple[str, str]] = set()
    for taken in attempt.taken:
        for effect in taken.effects:
            if (effect.table, effect.key) in deleted and generated_keys([effect], attempt.task.setting.shapes):
                raise taken.node.error(
                    f"A new row of {effect.table} gets the id {effect.key} of one that was deleted, so the order of calls "
                    "would decide. Add a starting row with a higher id, or use AUTOINCREMENT."
                )
        deleted |= {(effect.table, effect.key) for effect in taken.effects if effect.action == "delete"}
