"""The figures that a policy says to tell the user. This proves mention, never meaning."""

import re

from thinkingbox.base.parsing.visible_text import visible_text
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.trial import Finding
from thinkingbox.base.text import stated_figure
from thinkingbox.grading.verdict import Evidence
from thinkingbox_checks.currency import is_in_tasks_currency
from thinkingbox_checks.figures import Figures, figures_in
from thinkingbox_checks.pairing import Pairing

OTHER_FIGURES = 20
OTHER_FIGURES_PER_ROW = 4
"""A message may hold this many other numbers and ids, and this many more for each row that the task changes. That
leaves room for a full breakdown of the work. All the messages together may hold twice as many."""


def stated(evidence: Evidence, *, figures: list[Json]) -> list[Finding]:
    """Each figure is `{"rule": ..., kind: value}`, where the kind is `cents`, `number` or `reference`.

    Beside `cents`, `currency` may give the sign or code of the only currency that counts.
    """
    texts = [event.text for event in evidence.events if event.spoken and event.actor == "agent"]
    messages = list(map(figures_in, texts))
    in_all = len(set().union(*(message.numbers | message.references for message in messages))) - len(figures)
    room = OTHER_FIGURES + OTHER_FIGURES_PER_ROW * len(evidence.expected)
    findings = []
    for figure in figures:
        rule, wanted = figure["rule"], _as_the_agent_saw_it(figure, evidence)
        if wanted is None:
            continue
        shown = stated_figure(wanted)
        mentions = [
            len(message) - len(figures)
            for message, text in zip(messages, texts, strict=True)
            if _mentions(message, text, wanted, evidence)
        ]
        if not mentions and any(wanted.get("cents") in message.amounts for message in messages):
            problem = f"{shown} is stated only in another currency than the task's."
        elif not mentions:
            problem = f"No message to the user states {shown}."
        elif min(mentions) > room or in_all > 2 * room:
            problem = f"{shown} is stated only among too many other figures."
        else:
            continue
        findings.append(Finding(kind="reply", message=problem, expected=shown, rule=rule))
    return findings


def _as_the_agent_saw_it(figure: Json, evidence: Evidence) -> Json | None:
    """A new row's id follows the pairing. If the row was never made, the state check has said so already."""
    new = [(e.table, e.key) for e in evidence.expected if e.action == "insert" and e.key == figure.get("reference")]
    if not new:
        return figure
    partner = Pairing(evidence.expected, evidence.effects, evidence.task.setting.shapes).actual_of.get(new[0])
    return {"reference": partner[1]} if partner else None


def _mentions(message: Figures, text: str, figure: Json, evidence: Evidence) -> bool:
    if "cents" in figure:
        marks = (currencies for cents, currencies in message.money if cents == figure["cents"])
        return any(is_in_tasks_currency(currencies, figure, evidence) for currencies in marks)
    if "number" in figure:
        return figure["number"] in message.numbers
    reference = figure["reference"].upper()
    if reference.isdecimal():  # An outside server may count its rows, or draw a UUID.
        return int(reference) in message.numbers
    if not figures_in(reference).references >= {reference}:
        return bool(re.search(rf"(?<![A-Z\d]){re.escape(reference)}(?![A-Z\d])", visible_text(text).upper()))
    # People say "return 482913" for RMA-482913.
    digits = reference.rpartition("-")[2]
    return reference in message.references or (
        digits.isdecimal() and len(digits) > 4 and int(digits) in message.numbers
    )
