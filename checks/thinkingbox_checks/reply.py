"""Checks that the agent told the user the amounts, numbers and ids that the policy requires.

This proves that a value was mentioned, never that the sentence around it is true.
"""

import re
from typing import Any

from thinkingbox import Evidence, Finding, format_amount
from thinkingbox.checks import Mentions, RowPairing, mentions_in, visible_text

OTHER_VALUES = 20
OTHER_VALUES_PER_ROW = 4
"""A message may hold 20 other numbers and ids, and 4 more for each row that the task changes.

That leaves room for a full breakdown of the work, but not for guessing. All the messages together may hold twice
as many.
"""

Required = dict[str, Any]


def stated(evidence: Evidence, *, figures: list[Required]) -> list[Finding]:
    """Check that the agent's messages state each required value.

    Each of `figures` is `{"rule": ..., kind: value}`, where the kind is `cents`, `number` or `reference`. Beside
    `cents`, `currency` may give the sign or code of the only currency that counts.
    """
    texts = [event.text for event in evidence.events if event.spoken and event.actor == "agent"]
    messages = list(map(mentions_in, texts))
    others_in_all = len(set().union(*(message.numbers | message.references for message in messages))) - len(figures)
    allowed = OTHER_VALUES + OTHER_VALUES_PER_ROW * len(evidence.expected)
    findings = []
    for figure in figures:
        rule = figure["rule"]
        required = _with_actual_id(figure, evidence)
        if required is None:
            continue
        shown = _format(required)
        others_beside_it = [
            len(message.numbers) + len(message.references) - len(figures)
            for message, text in zip(messages, texts, strict=True)
            if _states(message, text, required, evidence)
        ]
        if not others_beside_it and any(required.get("cents") in message.amounts for message in messages):
            problem = f"{shown} is stated only in another currency than the task's."
        elif not others_beside_it:
            problem = f"No message to the user states {shown}."
        elif min(others_beside_it) > allowed or others_in_all > 2 * allowed:
            problem = f"{shown} is stated only among too many other figures."
        else:
            continue
        findings.append(Finding(kind="reply", message=problem, expected=shown, rule=rule))
    return findings


def _with_actual_id(required: Required, evidence: Evidence) -> Required | None:
    """Replace the expected id of a new row by the id that the agent was given for it.

    Return None if the agent never made the row, which the `state` check has reported already.
    """
    for effect in evidence.expected:
        if effect.action == "insert" and effect.key == required.get("reference"):
            pairing = RowPairing(evidence.expected, evidence.effects, evidence.task.setting.shapes)
            actual_key = pairing.actual_key(effect.table, effect.key)
            return None if actual_key is None else {"reference": actual_key}
    return required


def _format(required: Required) -> str:
    if "cents" in required:
        return format_amount(required["cents"], required.get("currency", ""))
    return str(required.get("number", required.get("reference")))


def _states(message: Mentions, text: str, required: Required, evidence: Evidence) -> bool:
    if "cents" in required:
        return message.has_amount(required["cents"], evidence, currency=required.get("currency"))
    if "number" in required:
        return required["number"] in message.numbers
    reference = required["reference"].upper()
    # An external server may number its rows, or give them ids of another form, such as UUIDs.
    if reference.isdecimal():
        return int(reference) in message.numbers
    if reference not in mentions_in(reference).references:
        return bool(re.search(rf"(?<![A-Z\d]){re.escape(reference)}(?![A-Z\d])", visible_text(text).upper()))
    if reference in message.references:
        return True
    # People say "return 482913" for RMA-482913.
    digits = reference.rpartition("-")[2]
    return digits.isdecimal() and len(digits) > 4 and int(digits) in message.numbers
