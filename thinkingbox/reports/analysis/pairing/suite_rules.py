"""Compares the rules that `suite.yaml` gives every task. Like the policy, they may change while the tasks stay paired."""

import json
from collections.abc import Iterator, Mapping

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
    rules = [check_as_rule(check) for check in task.checks if check.from_suite]
    rules += [rubric_as_rule(rubric) for rubric in task.rubrics if rubric.from_suite and rubric.must_be_met]
    return [map_texts(rule, lambda text: renamed_tools.get(text, text)) for rule in rules]


def suite_rule_changes(a: Task, b: Task, renamed_tools: Mapping[str, str]) -> Iterator[str]:
    """Yield a sentence on each rule of the suite that only one version of a task has."""
    leftovers = Matcher(a, b).leftovers(suite_rules(a, renamed_tools), suite_rules(b, {}))
    only_a, only_b = (list(map(_described, rules)) for rules in leftovers)
    for rule in only_a:
        if rule in only_b:
            yield f"The code of a check in suite.yaml changed: {rule}"
        else:
            yield f"Only A was held to this rule of suite.yaml: {rule}"
    for rule in only_b:
        if rule not in only_a:
            yield f"Only B was held to this rule of suite.yaml: {rule}"


def _described(rule: Json) -> str:
    if not rule["parameters"]:
        return str(rule["name"])
    return f"{rule['name']} {json.dumps(rule['parameters'], ensure_ascii=False)}"
