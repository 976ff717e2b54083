"""The rows that a live business runs on with, once the agent has left."""

from collections import defaultdict
from collections.abc import Sequence

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.live import Goal, Outcomes, row_of_key
from thinkingbox.base.records.serialization import Json, Rows
from thinkingbox.base.records.task import Task
from thinkingbox.domain.live.background_parts import background_parts
from thinkingbox.domain.sandbox.sandbox import Sandbox


def final_rows(task: Task, graded: Outcomes, effects: Sequence[Effect], sandbox: Sandbox, *, whole: bool) -> Rows:
    """Return the task's rows after these changes.

    Unless `whole`, the background that neither the task nor the changes bear on is left out where the simulation
    allows. It would run as it does if the agent is idle, and whatever goes wrong in it then is tolerated.
    """
    # A race always lands before the agent writes its rows, and one that the agent never met lands now.
    changes = [*(effect for race in task.races for effect in race.effects), *effects]
    background = None if whole else _linked_background(task, graded, changes, sandbox)
    tables: defaultdict[str, dict[str, Json]] = defaultdict(dict)
    for rows in (task.setting.rows if background is None else background, task.rows):
        for table, batch in rows.items():
            tables[table].update({row["id"]: row for row in batch})
    for change in changes:
        if change.after:
            tables[change.table][change.key] = change.after
        else:
            tables[change.table].pop(change.key, None)
    return {table: list(rows.values()) for table, rows in tables.items()}


def _linked_background(task: Task, graded: Outcomes, changes: Sequence[Effect], sandbox: Sandbox) -> Rows | None:
    """Return the background rows that can make a difference to the verdict, or None if any of them may."""
    if not (sandbox.simulation and sandbox.simulation.linked_by_ids):
        return None
    own = [row for rows in task.rows.values() for row in rows]
    own_ids = {row["id"] for row in own}
    if not all(goal.row or _counts_only_holders_of(goal, own_ids) for goal in graded.goals):
        return None
    watched = [goal.row for goal in graded.goals if goal.row]
    watched += [row_of_key(key) for owned in graded.owners.values() for key in owned]
    rows = [*own, *(change.after for change in changes if change.after)]
    return background_parts(sandbox, task.setting).linked_to(rows, [change.key for change in changes], watched)


def _counts_only_holders_of(goal: Goal, ids: set[str]) -> bool:
    """Tell whether every row that a goal counts must hold one of these ids."""
    options = [test.one_of for test in goal.fields.values() if test.one_of]
    return any(all(isinstance(value, str) and value in ids for value in values) for values in options)
