"""Finds the events that a rule is about: calls of a tool, or messages that have a phrase.

A pattern is JSON data, as a task file writes it: `{tool, arguments, result, error}`, `{user_says}` or `{agent_says}`.
"""

import json
from collections.abc import Mapping
from typing import Any

from thinkingbox.base.parsing.syntax_tree import match_name
from thinkingbox.base.records.effects import Shape
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.grading.evidence import Evidence
from thinkingbox.grading.messages.phrases import has_phrase
from thinkingbox.grading.row_pairing import RowPairing
from thinkingbox.suites.rules.argument_patterns import value_matches

SPEAKERS = {"user_says": "user", "agent_says": "agent"}


def attempts(pattern: Json, evidence: Evidence) -> list[int]:
    """Return the index of each event that matches, whether or not the tool accepted the call."""
    for key, speaker in SPEAKERS.items():
        if key in pattern:
            return [
                index
                for index, event in enumerate(evidence.events)
                if event.spoken and event.actor == speaker and any(has_phrase(event.text, it) for it in pattern[key])
            ]
    wanted = with_actual_ids(pattern.get("arguments", {}), evidence)
    defaults = _defaults_of(pattern["tool"], evidence) if wanted else {}
    zone = evidence.task.now.tzinfo
    found = []
    for index, event in enumerate(evidence.events):
        tool, sent = event.call or (event.tool, {})
        if tool != pattern["tool"]:
            continue
        arguments = defaults | {name: value for name, value in sent.items() if value is not None}
        has_arguments = all(value_matches(value, arguments.get(name), zone) for name, value in wanted.items())
        if has_arguments and ("result" not in pattern or value_matches(pattern["result"], event.text, zone)):
            found.append(index)
    return found


def occurrences(pattern: Json, evidence: Evidence) -> list[int]:
    """Return the index of each matching message, or of each matching call that went as the pattern expects."""
    found = attempts(pattern, evidence)
    if "tool" not in pattern or ("result" in pattern and "error" not in pattern):
        return found
    return [index for index in found if _has_failed(evidence.events[index], evidence) == pattern.get("error", False)]


def describe_call(pattern: Json) -> str:
    arguments = ", ".join(f"{name}={_shown(value)}" for name, value in pattern.get("arguments", {}).items())
    text = f"{pattern['tool']}({arguments})" if arguments else str(pattern["tool"])
    if "result" in pattern:
        text += f" with the result {_shown(pattern['result'])}"
    return f"{text} with an error" if pattern.get("error") else text


def describe_event(pattern: Json) -> str:
    """Return a clause that can follow "before" or "after"."""
    for key, speaker in SPEAKERS.items():
        if key in pattern:
            return f"the {speaker} said {' or '.join(map(repr, pattern[key]))}"
    if pattern.keys() & {"result", "error"}:
        return f"a call of {describe_call(pattern)}"
    return f"a successful call of {describe_call(pattern)}"


def _has_failed(call: Event, evidence: Evidence) -> bool:
    """A call that timed out after it had written has done its work. A server may report a failure only in words."""
    if call.effects:
        return False
    return call.error or (evidence.task.setting.is_external and reads_as_failure(call.text))


def _defaults_of(tool: str, evidence: Evidence) -> Json:
    task = evidence.task
    specs = [*(task.sandbox.specs if task.sandbox else task.setting.tools), *task.setting.user_tools]
    properties: Json = next((spec.input_schema.get("properties", {}) for spec in specs if spec.name == tool), {})
    return {name: part["default"] for name, part in properties.items() if isinstance(part, dict) and "default" in part}


def with_actual_ids(wanted: Any, evidence: Evidence, argument: str = "") -> Any:
    """Replace the id that the reference solution gets for a new row by the id that the agent was given for it."""
    if isinstance(wanted, dict):
        return {name: with_actual_ids(part, evidence, name) for name, part in wanted.items()}
    if isinstance(wanted, list):
        return [with_actual_ids(part, evidence, argument) for part in wanted]
    shapes = evidence.task.setting.shapes
    for effect in evidence.expected:
        if effect.action != "insert" or effect.key != str(wanted):
            continue
        # A number might just as well be an amount, or the id of a row in another table.
        if not effect.key.isdecimal() or _holds_id_of(argument, effect.table, shapes):
            pairing = RowPairing(evidence.expected, evidence.effects, shapes)
            return pairing.actual_key(effect.table, effect.key) or wanted
    return wanted


def _holds_id_of(argument: str, table: str, shapes: Mapping[str, Shape]) -> bool:
    """Tell whether an argument is named after a table's id, or after a column that points into the table."""
    pointers = [name for shape in shapes.values() for name, target in shape.references.items() if target == table]
    return match_name(argument, [f"{table}_id", *pointers]) is not None


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
