"""Decides whether an amount is in the task's currency, which is inferred from the task's text unless it is declared."""

import re
from collections.abc import Iterable
from functools import lru_cache

from thinkingbox.base.parsing.currencies import CURRENCY_SIGN, CURRENCY_WORD, currencies_of
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Task
from thinkingbox.base.text import HAN, to_half_width
from thinkingbox.grading.evidence import Evidence

_MARK = re.compile(f"{CURRENCY_SIGN}|(?<![A-Za-z]){CURRENCY_WORD}")
_PRICE = re.compile(rf"({CURRENCY_SIGN}) ?\d|\d ?(?!(?i:pound))({CURRENCY_SIGN}|{CURRENCY_WORD})")
"""Matches a currency mark beside a number. Pounds are left out, since a policy's "50 pounds" may be a weight."""
_CURRENCY_CELL = re.compile(r'currency\w*": ?"(\w{3})"', re.IGNORECASE)


def is_task_currency(said: frozenset[str], evidence: Evidence) -> bool:
    """Return whether one of the currencies that the agent's mark may stand for is the task's.

    The sandbox's declared currency decides. Without one, any currency that the task names will do. If the policy
    holds no price and no row has a currency, the task has none, and so every currency will do.
    """
    task = evidence.task
    policy = "\n".join([task.setting.role, *(rule.text for rule in task.setting.policy)])
    priced_in = _price_currencies(policy)
    if priced_in == {said}:  # This is the usual case, and it needs no sandbox to be imported.
        return True
    if declared := _declared(task):
        return bool(said & declared)
    data = [canonical_json(task.start), *(event.text for event in evidence.events if event.tool and not event.error)]
    in_cells = _currencies_of_all(code.upper() for text in data for code in _CURRENCY_CELL.findall(text))
    if not priced_in and not in_cells:
        return True
    texts = [
        policy,
        *data,
        *(turn.text for turn in task.brief.turns()),
        *(step.say or "" for step in task.solution.steps),
        *(canonical_json(tool.plain()) for tool in task.setting.tools),
    ]
    named = in_cells | _currencies_of_all(mark for text in texts for mark in _MARK.findall(_unescaped(text)))
    if named & {"HKD", "TWD"} and re.search(f"[{HAN}]", policy):  # In Chinese, these dollars are 元 too.
        named |= currencies_of("元")
    return bool(said & named)


@lru_cache(maxsize=32)
def _price_currencies(policy: str) -> set[frozenset[str]]:
    """Return the currencies of each mark that stands beside a number in a policy."""
    return {currencies_of(before or after) for before, after in _PRICE.findall(to_half_width(policy))}


def _declared(task: Task) -> frozenset[str]:
    return currencies_of(task.sandbox.currency) if task.sandbox else frozenset()


def _unescaped(text: str) -> str:
    """Decode the escapes with which JSON may write a sign such as €."""
    return to_half_width(re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), text))


def _currencies_of_all(marks: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(currencies_of, set(marks)))
