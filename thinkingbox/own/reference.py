"""Makes a task file's calls, since nobody types an expected state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from thinkingbox.errors import InputError, ServerFault
from thinkingbox.importing import blame
from thinkingbox.own.ground import Ground
from thinkingbox.own.steadiness import looks_random, unsteady
from thinkingbox.records.data import canonical
from thinkingbox.records.effects import Effect, cells_changed, net
from thinkingbox.records.task import Solution, Step, Task
from thinkingbox.serving.backend import Backend
from thinkingbox.serving.ids import generated_in, rename, renamed_effect, renamings
from thinkingbox.typed.nodes import Node
from thinkingbox.typed.rows import TypedRow

T = TypeVar("T")


@dataclass(frozen=True)
class Planned:
    step: Step
    node: Node


async def solved(draft: Task, ground: Ground, rows: Sequence[TypedRow], planned: Sequence[Planned], file: Node) -> Task:
    place = rows[0].node if rows else file
    try:
        async with ground.stage(draft, rows) as (task, backend):
            if task.setting.is_outside and (problem := unsteady(_own_rows(task), canonical(task.given), task, {})):
                raise place.error(problem)
            making = _Making(task, backend)
            steps = []
            for each in planned:
                place = each.node
                steps.append(await making.take(each))
    except InputError:
        raise
    except ServerFault as fault:
        raise place.error(str(fault)) from None
    except Exception as error:
        raise place.error(f"This crashed. {blame(error, file.file.parent.parent)}") from error
    checks = [check.model_copy(update={"parameters": making.as_kept(check.parameters)}) for check in task.checks]
    return task.replaced(checks=checks, solution=Solution(steps=steps, effects=net(making.effects)))


def _own_rows(task: Task) -> list[Effect]:
    shapes = task.setting.shapes
    shared = {(table, row[shapes[table].key]): row for table, rows in task.setting.rows.items() for row in rows}
    return [
        Effect(table=table, key=str(key), before=shared.get((table, key)), after=row)
        for table, rows in task.rows.items()
        for row in rows
        for key in [row[shapes[table].key]]
    ]


class _Making:
    """The task keeps an id that is the same each time: a sandbox's, or a server's count. For any other it keeps a name."""

    def __init__(self, task: Task, backend: Backend) -> None:
        self._task, self._backend = task, backend
        self._live: dict[str, str] = {}
        """The id that each name stands for now."""
        self._sent = canonical(task.given)
        self.effects: list[Effect] = []

    def as_kept(self, value: T) -> T:
        kept: T = rename(value, {name: key for name, key in self._live.items() if name not in self._drawn})
        return kept

    @property
    def _drawn(self) -> dict[str, str]:
        return {name: key for name, key in self._live.items() if self._task.setting.is_outside and not key.isdecimal()}

    async def take(self, planned: Planned) -> Step:
        step, node, setting = planned.step, planned.node, self._task.setting
        if step.tool is None:
            return Step(say=self.as_kept(step.say))
        result = await self._backend.call(step.tool, rename(step.arguments, self._live))
        effects, arguments = await self._backend.effects(), self.as_kept(step.arguments)
        if result.error and not step.error:
            raise node.error(
                f"{step.tool} answers with an error. If that is meant, add `error: true`. {result.text[:500]}"
            )
        if step.error and not result.error:
            raise node.error(f"{step.tool} is marked `error: true`, and it works.")
        new = generated_in(effects, setting.shapes)
        if len(step.creates) > len(new):
            raise node.error(f"`creates` names {len(step.creates)} new rows, and the call makes {len(new)}.")
        self._live |= renamings(step.creates, new)
        if setting.is_outside:
            for key in filter(looks_random, new[len(step.creates) :]):
                self._live[f"<new row {len(self._live) + 1}>"] = key
            self._sent += canonical(step.arguments)
            if problem := unsteady(effects, self._sent, self._task, self._drawn):
                raise node.error(problem)
            effects = [renamed_effect(effect, {key: name for name, key in self._drawn.items()}) for effect in effects]
            self._require_no_reuse(effects, node)
        self.effects += effects
        creates = [effect.key for effect in effects if effect.action == "insert"]
        done = {"arguments": arguments, "writes": bool(effects), "creates": creates}
        return step.model_copy(update=done | {"changes": cells_changed(effects) if setting.is_users(step) else []})

    def _require_no_reuse(self, effects: list[Effect], node: Node) -> None:
        """The two would add up to a change of one row, which an agent that inserts first could never match."""
        deleted = {(effect.table, effect.key) for effect in self.effects if effect.action == "delete"}
        for effect in effects:
            if (effect.table, effect.key) in deleted and generated_in([effect], self._task.setting.shapes):
                raise node.error(
                    f"A new row of {effect.table} gets the id {effect.key} of one that was deleted, so the order of calls "
                    "would decide. Add a starting row with a higher id, or use AUTOINCREMENT."
                )
