"""Says whether an amount was told in the task's currency. Most tasks do not declare one, so it is read off their text."""

import re
from collections.abc import Iterable
from functools import lru_cache

from thinkingbox.base import plugins
from thinkingbox.base.parsing.currencies import SIGN, WORD, currencies_of
from thinkingbox.base.records.serialization import Json, canonical
from thinkingbox.base.records.task import Task
from thinkingbox.base.text import HAN, half_width
from thinkingbox.grading.verdict import Evidence

_MARK = re.compile(f"{SIGN}|(?<![A-Za-z]){WORD}")
_PRICE = re.compile(rf"({SIGN}) ?\d|\d ?(?!(?i:pound))({SIGN}|{WORD})")
"""A policy's "50 pounds" may be a weight."""
_CURRENCY_CELL = re.compile(r'currency\w*": ?"(\w{3})"', re.IGNORECASE)


def is_in_tasks_currency(said: frozenset[str], figure: Json, evidence: Evidence) -> bool:
    """`said` holds the currencies that the agent's mark may stand for, and is empty if the amount had no mark.

    The figure's own currency decides, and after it the sandbox's. With neither, any currency that the task names will do.
    If the policy holds no price and no row has a currency, the task has none, and so every currency will do.
    """
    if not said:
        return True
    if "currency" in figure:
        return bool(said & currencies_of(figure["currency"]))
    task = evidence.task
    policy = "\n".join([task.setting.role, *(rule.text for rule in task.setting.policy)])
    priced_in = _prices(policy)
    if priced_in == {said}:  # This is the usual case, and it needs no sandbox to be imported.
        return True
    if declared := _declared(task):
        return bool(said & declared)
    data = [canonical(task.start), *(event.text for event in evidence.events if event.tool and not event.error)]
    in_cells = _union(code.upper() for text in data for code in _CURRENCY_CELL.findall(text))
    if not priced_in and not in_cells:
        return True
    texts = [
        policy,
        *data,
        *(turn.text for turn in task.brief.turns()),
        *(step.say or "" for step in task.solution.steps),
        *(canonical(tool.plain()) for tool in task.setting.tools),
    ]
    named = in_cells | _union(mark for text in texts for mark in _MARK.findall(_unescaped(text)))
    if named & {"HKD", "TWD"} and re.search(f"[{HAN}]", policy):  # In Chinese, these dollars are 元 too.
        named |= currencies_of("元")
    return bool(said & named)


@lru_cache(maxsize=32)
def _prices(policy: str) -> set[frozenset[str]]:
    """The currencies of each mark that stands beside a number."""
    return {currencies_of(before or after) for before, after in _PRICE.findall(half_width(policy))}


def _declared(task: Task) -> frozenset[str]:
    if task.setting.is_external or not plugins.has("sandbox", task.home):
        return frozenset()
    return currencies_of(plugins.load("sandbox", task.home).currency)


def _unescaped(text: str) -> str:
    """JSON may write a sign such as € as an escape."""
    return half_width(re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), text))


def _union(marks: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(currencies_of, set(marks)))
