"""What must hold of a domain as a whole."""

from collections import defaultdict
from dataclasses import dataclass

from thinkingbox.base.languages import is_house_rules
from thinkingbox.base.records.task import Task
from thinkingbox.domain.generation.build_task import PUBLIC, backdrop
from thinkingbox.domain.generation.domain import Domain
from thinkingbox.domain.sandbox.policy import RULE_ID
from thinkingbox.domain.sandbox.policy_search import index_of
from thinkingbox.suites.validation.proof import Proof

FOUND_WITHIN = 3


@dataclass(frozen=True)
class Outline:
    """The little of a task that the proofs across tasks need."""

    id: str
    domain: str
    workflow: str
    hash: str
    opening: str
    facts: frozenset[str]
    deciding: frozenset[str]
    enforced: frozenset[str]
    """The rules of its conduct and reply checks."""

    @classmethod
    def of(cls, task: Task) -> "Outline":
        brief = task.brief
        facts = frozenset(name for line in (brief.opening, *brief.sheet, *brief.stances) for name in line.facts)
        parts = [part for check in task.checks for part in (check.parameters, *check.parameters.get("figures", []))]
        enforced = frozenset(part["rule"] for part in parts if "rule" in part)
        deciding = frozenset(task.solution.deciding_rules)
        return cls(task.id, task.domain, task.workflow, task.hash, task.opening, facts, deciding, enforced)


def prove_domain(domain: Domain, outlines: list[Outline]) -> Proof:
    """`outlines` may be a part of the domain. Only with all of it can every rule be required to matter."""
    proof, rules = Proof(domain.name), domain.sandbox.rules
    index = index_of(tuple(backdrop(domain, PUBLIC).setting.policy))
    deciding = {rule for outline in outlines for rule in outline.deciding}
    enforced = {rule for outline in outlines for rule in outline.enforced}
    whole = domain.slots.keys() <= {outline.id for outline in outlines}
    for rule in sorted(enforced - rules.keys()):
        proof.problems.append(f"A check names {rule}, which is not in the policy.")
    for template in rules.values():
        for cited in sorted(set(RULE_ID.findall(template.text)) - rules.keys()):
            proof.problems.append(f"{template.id} refers to {cited}, which is not in the policy.")
        if not is_house_rules(template.section):
            otherwise = f"or a place under `## {domain.sandbox.phrases.house_rules}`"
            proof.require(template.questions, f"{template.id} needs an `asked:` question that finds it, {otherwise}.")
        for question in template.questions:
            found = [rule.id for rule in index.search(question)[:FOUND_WITHIN]]
            proof.require(template.id in found, f"Searching {question!r} finds {', '.join(found)}, not {template.id}.")
        if whole:
            proof.require(template.id in deciding | enforced, f"{template.id} decides no task.")
    _prove_briefs_give_no_hint(domain, outlines, proof)
    return proof


def _prove_briefs_give_no_hint(domain: Domain, outlines: list[Outline], proof: Proof) -> None:
    first_with: dict[str, str] = {}
    facts: dict[str, set[str]] = defaultdict(set)
    for outline in outlines:
        # Among endless training tasks, two people of one name will now and then ask in the same words.
        same = first_with.setdefault(outline.opening, outline.id) if outline.id in domain.slots else outline.id
        proof.require(same == outline.id, f"{outline.id} has the same opening as {same}.")
        facts[outline.workflow] |= outline.facts
    for outline in outlines:
        if lacking := facts[outline.workflow] - outline.facts:
            proof.problems.append(
                f"{outline.id} lacks facts that other briefs of its workflow hold: {sorted(lacking)}."
            )
