"""Finds the graded columns that hold the reference solution's own wording, which no agent would repeat."""

import re
from collections.abc import Iterator

from thinkingbox.base.cell_values import json_in_text
from thinkingbox.base.records.effects import ADDED_KEY_COLUMN, NEW_ROW_PREFIX
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.text import HAN
from thinkingbox.episode.backends.external.snapshots import NEW_TABLES, SCHEMA
from thinkingbox.suites.folder.ignore_block import UnstableColumn

_PHRASE = re.compile(rf"[^\W\d_]\S* +\S*[^\W\d_]|[{HAN}]{{4}}")


def wording_columns(task: Task) -> Iterator[UnstableColumn]:
    """Yield each column into which a call writes a phrase that is not in the brief, the prompt or the starting rows.

    A column for which the suite gives `compare` is left alone, since its author has decided how it is graded.
    """
    if not task.setting.is_external:
        return
    known = None
    for answer in task.right_answers():
        sent = canonical_json([step.arguments for step in answer.solution.steps]).replace("''", "'")  # As in SQL.
        for effect in answer.solution.effects:
            shape = task.setting.shapes[effect.table]
            for column, cell in (effect.after or {}).items():
                if effect.table in (NEW_TABLES, SCHEMA) or column in (ADDED_KEY_COLUMN, *shape.compare):
                    continue
                if _is_phrase(cell) and _as_in_json(cell) in sent:
                    known = known or _what_an_agent_can_read(task)
                    if _as_in_json(cell).casefold() not in known:
                        yield UnstableColumn(effect.table, column, task.id, "holds the agent's own wording", cell)


def _is_phrase(cell: object) -> bool:
    return (
        isinstance(cell, str) and bool(_PHRASE.search(cell)) and NEW_ROW_PREFIX not in cell and not json_in_text(cell)
    )


def _what_an_agent_can_read(task: Task) -> str:
    tools = [tool.plain() for tool in task.setting.tools]
    return canonical_json([task.brief.plain(), task.setting.role, tools, task.start, task.given]).casefold()


def _as_in_json(text: str) -> str:
    return canonical_json(text)[1:-1]
