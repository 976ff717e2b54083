"""Compares the rules that `suite.yaml` gives every task. They may change while the tasks stay paired."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from thinkingbox.base.records.effects import map_texts
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Check, Rubric, Task
from thinkingbox.reports.analysis.pairing.matching import Matcher


def check_as_rule(check: Check) -> Json:
    return {"name": check.name, "parameters": check.parameters, "code": check.code}


def rubric_as_rule(rubric: Rubric) -> Json:
    return {"name": "rubric", "parameters": rubric.question, "code": ""}


def suite_rules(task: Task, renamed_tools: Mapping[str, str]) -> list[Json]:
    """Return the checks and the deciding rubrics that a task has from its suite, with the tools' new names."""
    checks = [check for check in task.checks if check.from_suite]
    return _rules(checks, [rubric for rubric in task.rubrics if rubric.from_suite], renamed_tools)


def suite_rule_changes(versions: Sequence[tuple[Task, Task]], renamed_tools: Mapping[str, str]) -> Iterator[str]:
    """Yield a sentence on each rule of the suite that only one version of some task is held to."""
    only_a = dropped_rules(versions, renamed_tools)
    only_b = _distinct(rule for a, b in versions for rule in _added_rules(a, b, renamed_tools))
    for rule in only_a:
        if rule in only_b:
            yield f"The code of a check in suite.yaml changed: {rule}"
        else:
            yield f"Only A was held to this rule of suite.yaml: {rule}"
    for rule in only_b:
        if rule not in only_a:
            yield f"Only B was held to this rule of suite.yaml: {rule}"


def dropped_rules(versions: Sequence[tuple[Task, Task]], renamed_tools: Mapping[str, str]) -> list[str]:
    """Describe each rule of A's suite that some task of B is not held to, either by its suite or by its own file.

    Every task is read, because one that repeats or overrides a rule says nothing about the others.
    """
    dropped = []
    for a, b in versions:
        matcher, rules = Matcher(a, b), suite_rules(a, renamed_tools)
        for answer in b.right_answers():
            dropped += matcher.leftovers(rules, _rules(answer.checks, answer.rubrics, {}))[0]
    return _distinct(dropped)


def _added_rules(a: Task, b: Task, renamed_tools: Mapping[str, str]) -> list[Json]:
    return Matcher(a, b).leftovers(_rules(a.checks, a.rubrics, renamed_tools), suite_rules(b, {}))[1]


def _rules(checks: Iterable[Check], rubrics: Iterable[Rubric], renamed_tools: Mapping[str, str]) -> list[Json]:
    rules = [*map(check_as_rule, checks), *(rubric_as_rule(rubric) for rubric in rubrics if rubric.must_be_met)]
    return [map_texts(rule, lambda text: renamed_tools.get(text, text)) for rule in rules]


def _distinct(rules: Iterable[Json]) -> list[str]:
    return list(dict.fromkeys(map(_described, rules)))


def _described(rule: Json) -> str:
    if not rule["parameters"]:
        return str(rule["name"])
    return f"{rule['name']} {json.dumps(rule['parameters'], ensure_ascii=False)}"
