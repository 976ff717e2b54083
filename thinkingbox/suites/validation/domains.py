"""Validates a domain as a whole: each rule can be found and matters, and no brief hints at its solution."""

from collections import defaultdict
from dataclasses import dataclass

from thinkingbox.base.languages import is_house_rules
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.build_task import PUBLIC_SEED, build_background
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.sandbox.policy import RULE_ID
from thinkingbox.domain.sandbox.policy_search import policy_index
from thinkingbox.suites.validation.report import ValidationReport

FOUND_WITHIN = 3
"""A rule must be among this many search results for each of its sample questions."""


@dataclass(frozen=True)
class TaskOutline:
    """The parts of a task that validation across tasks needs."""

    id: str
    domain: str
    workflow: str
    hash: str
    opening: str
    facts: frozenset[str]
    deciding: frozenset[str]
    enforced: frozenset[str]
    """The rules that the task's conduct and reply checks enforce."""
    hazards: frozenset[str]

    @classmethod
    def of(cls, task: Task) -> "TaskOutline":
        brief = task.brief
        facts = frozenset(name for line in (brief.opening, *brief.sheet, *brief.stances) for name in line.facts)
        parts = [part for check in task.checks for part in (check.parameters, *check.parameters.get("figures", []))]
        enforced = frozenset(part["rule"] for part in parts if "rule" in part)
        deciding = frozenset(task.solution.deciding_rules)
        hazards = frozenset(hazard.kind for hazard in task.solution.hazards)
        return cls(task.id, task.domain, task.workflow, task.hash, task.opening, facts, deciding, enforced, hazards)


def validate_domain(domain: Domain, outlines: list[TaskOutline]) -> ValidationReport:
    """Validate a domain. That every rule decides some task is required only if `outlines` covers all of its tasks."""
    report = ValidationReport(domain.name)
    rules = domain.sandbox.rules
    index = policy_index(tuple(build_background(domain, PUBLIC_SEED).setting.policy))
    deciding = {rule for outline in outlines for rule in outline.deciding}
    enforced = {rule for outline in outlines for rule in outline.enforced}
    whole = domain.slots.keys() <= {outline.id for outline in outlines}
    for rule in sorted(enforced - rules.keys()):
        report.problems.append(f"A check names {rule}, which is not in the policy.")
    for template in rules.values():
        for cited in sorted(set(RULE_ID.findall(template.text)) - rules.keys()):
            report.problems.append(f"{template.id} refers to {cited}, which is not in the policy.")
        if not is_house_rules(template.section):
            otherwise = f"or a place under `## {domain.sandbox.phrases.house_rules}`"
            report.require(template.questions, f"{template.id} needs an `asked:` question that finds it, {otherwise}.")
        for question in template.questions:
            found = [rule.id for rule in index.search(question)[:FOUND_WITHIN]]
            report.require(template.id in found, f"Searching {question!r} finds {', '.join(found)}, not {template.id}.")
        if whole:
            report.require(template.id in deciding | enforced, f"{template.id} decides no task.")
    _validate_briefs(domain, outlines, report)
    return report


def _validate_briefs(domain: Domain, outlines: list[TaskOutline], report: ValidationReport) -> None:
    """Require distinct openings, and the same facts in every brief of a workflow."""
    first_with: dict[str, str] = {}
    facts: dict[str, set[str]] = defaultdict(set)
    for outline in outlines:
        # Only public tasks are compared. Among endless training tasks, two openings will sometimes coincide.
        if outline.id in domain.slots:
            same = first_with.setdefault(outline.opening, outline.id)
            report.require(same == outline.id, f"{outline.id} has the same opening as {same}.")
        facts[outline.workflow] |= outline.facts
    for outline in outlines:
        if lacking := facts[outline.workflow] - outline.facts:
            report.problems.append(
                f"{outline.id} lacks facts that other briefs of its workflow hold: {sorted(lacking)}."
            )
