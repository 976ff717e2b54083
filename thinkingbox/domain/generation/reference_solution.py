"""Computes a task's reference solution by running the procedure, then runs it again with each decision flipped."""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import cached_property
from typing import Any

from thinkingbox.base import plugins
from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.effects import Effect, net_effects, state_digest
from thinkingbox.base.records.solution import Flip, Heard, Solution, Step
from thinkingbox.base.records.task import Check, Task
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.generation.procedure_desk import Decision, Desk, RuleUse
from thinkingbox.domain.sandbox.db import Refusal
from thinkingbox.domain.sandbox.db_snapshot import starting_snapshot
from thinkingbox.domain.sandbox.instance import SandboxInstance, Timeout
from thinkingbox.domain.sandbox.policy import Terms
from thinkingbox.grading.evidence import Evidence


class VariantMissed(AuthoringError):
    """A draw did not give the task that its variant declares. Another draw may."""


class _RecordingTerms:
    """A stand-in for the terms that records which policy parameters are read."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.read: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name in vars(self._terms):
            self.read.add(name)
            return getattr(self._terms, name)
        # A method or property of the terms must read its parameters through this object too.
        return getattr(type(self._terms), name).__get__(self)


def solve(slot: Slot, draft: Task, terms: Terms, *, explained: bool = True) -> Task:
    """Return the draft with its solution, and with the checks and rubrics that follow from that.

    Unless `explained`, rules are flipped only until those that the variant declares have been seen to decide the task.
    """
    with closing(_open_sandbox(slot, draft)) as calls:
        solver = _Solver(slot, draft, terms, calls)
        solution = solver.solution(explained)
    checks = [Check(name="state"), *draft.checks]
    if solver.desk.values_stated:
        checks.append(Check(name="stated", parameters={"figures": solver.desk.values_stated}))
    return draft.model_copy(update={"solution": solution, "checks": checks, "rubrics": solver.desk.rubrics})


def steps_with_terms(slot: Slot, task: Task, terms: Terms) -> list[Step]:
    """Return the steps that the procedure takes under other terms than the task's own, as far as it gets."""
    with closing(_open_sandbox(slot, task)) as calls:
        desk = Desk(calls, task.brief, task.now, task.setting.rules, {})
        with suppress(Exception):
            slot.domain.procedure(desk, terms)
        desk.send()
        return desk.steps


def _open_sandbox(slot: Slot, task: Task) -> CallCache:
    sandbox = slot.domain.sandbox
    image = starting_snapshot(sandbox, task.setting, task.rows)
    return CallCache(SandboxInstance(sandbox, task.setting, image, task.now, task.faults))


class _Solver:
    def __init__(self, slot: Slot, draft: Task, terms: Terms, calls: CallCache) -> None:
        self._slot = slot
        self._draft = draft
        self._terms = terms
        self._calls = calls
        self._recording_terms = _RecordingTerms(terms)
        try:
            self.desk, self._outcome = self._run({}, self._recording_terms)
        except (Refusal, Timeout) as error:
            raise AuthoringError(f"The procedure met a tool error that nobody planned: {error}") from error
        self._effects = net_effects(self.desk.effects)

    def solution(self, explained: bool) -> Solution:
        variant = self._slot.variant
        if self._outcome != variant.outcome:
            raise VariantMissed(f"The outcome is {self._outcome!r}, and the variant declares {variant.outcome!r}.")
        self._check_errors_were_planned()
        # The second rule of a pair may come up only in a flipped run. Any other must have come up by now.
        reached = {(decision.rule, decision.outcome) for decision in self.desk.decisions}
        self._require_none({each for each in variant.about.items() - reached if each[0] not in (variant.pair or ())})
        flips: list[Flip] = []
        deciding: list[Decision] = []
        unproved = set(variant.about.items())
        for decisions, wrong in self._candidates():
            shown = {(decision.rule, decision.outcome) for decision in decisions}
            if not explained and not shown & unproved:
                continue
            if flip := self._flip(wrong):
                if flip not in flips:
                    flips.append(flip)
                deciding += decisions
                unproved -= shown
        self._require_none(unproved)
        rules: dict[str, bool | str] = {}
        for decision in deciding:
            rules.setdefault(decision.rule, variant.about.get(decision.rule, decision.outcome))
        first_heard: dict[tuple[str, str], Heard] = {}
        for heard in self.desk.facts_used:
            first_heard.setdefault((heard.fact, heard.quote), heard)
        # The facts are ordered by their last use, which is part of a task's hash.
        latest_first = dict.fromkeys((heard.fact, heard.quote) for heard in reversed(self.desk.facts_used))
        return Solution(
            steps=self.desk.steps,
            effects=self._effects,
            outcome=self._outcome,
            deciding_rules=rules,
            flips=flips,
            heard=[first_heard[key] for key in reversed(latest_first)],
            figures=sorted(self._recording_terms.read),
        )

    def _require_none(self, unproved: set[tuple[str, bool | str]]) -> None:
        """Raise `VariantMissed` for the first of the variant's rules that has not been seen to decide the task."""
        for rule, outcome in self._slot.variant.about.items():
            if (rule, outcome) in unproved:
                why = self._why_not_deciding(rule, outcome)
                raise VariantMissed(f"{rule} must decide with the outcome {outcome!r}, but {why}.")

    def _why_not_deciding(self, rule: str, outcome: bool | str) -> str:
        seen = [decision.outcome for decision in self.desk.decisions if decision.rule == rule]
        if outcome in seen:
            return "flipping it changes nothing"
        return f"it gave {seen}" if seen else "it is unused"

    def _check_errors_were_planned(self) -> None:
        refusals = [error for error in self.desk.errors if isinstance(error, Refusal)]
        if refusals and "precondition" not in self._slot.variant.tags:
            raise VariantMissed(f"A call was refused, and the variant is not tagged 'precondition': {refusals[0]}")
        if len(self.desk.errors) - len(refusals) != len(self._draft.faults):
            raise VariantMissed("The procedure does not meet every planned fault.")

    def _candidates(self) -> Iterator[tuple[list[Decision], dict[RuleUse, bool | str]]]:
        """Yield each way to misread the policy: the decisions involved, and the wrong outcome to give each."""
        for decision in self.desk.decisions:
            for wrong in decision.wrong:
                yield [decision], {decision.use: wrong}
        if pair := self._slot.variant.pair:
            first = self._first_use(self.desk, pair[0])
            flipped = {first.use: first.wrong[0]}
            # The second rule may come up only once the first has been misread.
            second = self._first_use(self._run(flipped, self._terms)[0], pair[1])
            yield [first, second], flipped | {second.use: second.wrong[0]}

    @staticmethod
    def _first_use(desk: Desk, rule: str) -> Decision:
        for decision in desk.decisions:
            if decision.rule == rule and decision.wrong:
                return decision
        raise VariantMissed(f"{rule} is in the declared pair, and the procedure does not use it.")

    def _flip(self, wrong: Mapping[RuleUse, bool | str]) -> Flip | None:
        """Run the procedure with these wrong outcomes. Return None if it fails, or still reaches the expected state."""
        try:
            desk, _ = self._run(wrong, self._terms)
        except Exception:  # A misreading may well lead where the procedure cannot go on. That flip is void.
            return None
        effects = net_effects(desk.effects)
        if self._is_expected_state(effects):
            return None
        return Flip(rules=[rule for rule, _ in wrong], taken=list(wrong.values()), steps=desk.steps, effects=effects)

    def _is_expected_state(self, effects: list[Effect]) -> bool:
        """Tell whether the state check accepts these effects. Two cheaper tests settle most cases."""
        if effects == self._effects:
            return True
        if state_digest(effects, self._draft.setting.shapes) != self._expected_digest:
            return False
        return not plugins.load("check", "state")(Evidence(self._draft, [], effects, self._effects))

    @cached_property
    def _expected_digest(self) -> str:
        return state_digest(self._effects, self._draft.setting.shapes)

    def _run(self, flips: Mapping[RuleUse, bool | str], terms: Any) -> tuple[Desk, str]:
        self._calls.restart()
        desk = Desk(self._calls, self._draft.brief, self._draft.now, self._draft.setting.rules, flips)
        outcome = self._slot.domain.procedure(desk, terms)
        desk.send()
        return desk, outcome
