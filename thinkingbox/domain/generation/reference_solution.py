"""Computes a task's answer by running the procedure, then runs it again with each decision turned the wrong way."""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

from thinkingbox.base import plugins
from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.effects import net
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.task import Check, Flip, Solution, Step, Task
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.domain.generation.desk import Decision, Desk, Use
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.sandbox.db import Refusal
from thinkingbox.domain.sandbox.db_snapshot import starting_image
from thinkingbox.domain.sandbox.instance import SandboxInstance, Timeout
from thinkingbox.domain.sandbox.policy import Terms
from thinkingbox.grading.verdict import Evidence


class Missed(AuthoringError):
    """A draw did not reach what its variant declares. Another draw may."""


class _Watched:
    """Stands in for the terms, and notes which figures are read."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.read: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name in vars(self._terms):
            self.read.add(name)
            return getattr(self._terms, name)
        # A method or property of the terms must read its figures through here too.
        return getattr(type(self._terms), name).__get__(self)


def solve(slot: Slot, draft: Task, terms: Terms, *, explained: bool = True) -> Task:
    """Fill in the solution and the checks that follow from it.

    Unless `explained`, rules are flipped only until those that the variant declares have been seen to decide.
    """
    with closing(_rehearsal(slot, draft)) as rehearsal:
        solver = _Solver(slot, draft, terms, rehearsal)
        solution = solver.solution(explained)
    figures = solver.desk.figures_stated
    checks = [
        Check(name="state"),
        *draft.checks,
        *[Check(name="stated", parameters={"figures": figures})] * bool(figures),
    ]
    return draft.model_copy(update={"solution": solution, "checks": checks, "rubrics": solver.desk.rubrics})


def steps_under(slot: Slot, task: Task, terms: Terms) -> list[Step]:
    """What the procedure does with figures that are not the task's own, as far as it gets."""
    with closing(_rehearsal(slot, task)) as rehearsal:
        desk = Desk(rehearsal, task.brief, task.now, task.setting.rules, {})
        with suppress(Exception):
            slot.domain.procedure(desk, terms)
        desk.send()
        return desk.steps


def _rehearsal(slot: Slot, task: Task) -> CallCache:
    sandbox = slot.domain.sandbox
    image = starting_image(sandbox, task.setting, task.rows, digest([task.setting.hash, task.rows]))
    return CallCache(SandboxInstance(sandbox, task.setting, image, task.now, task.faults))


class _Solver:
    def __init__(self, slot: Slot, draft: Task, terms: Terms, rehearsal: CallCache) -> None:
        self._slot, self._draft, self._terms, self._rehearsal = slot, draft, terms, rehearsal
        self._watched = _Watched(terms)
        try:
            self.desk, self._outcome = self._run({}, self._watched)
        except (Refusal, Timeout) as error:
            raise AuthoringError(f"The procedure met a tool error that nobody planned: {error}") from error
        self._effects = net(self.desk.effects)

    def solution(self, explained: bool) -> Solution:
        variant = self._slot.variant
        if self._outcome != variant.outcome:
            raise Missed(f"The outcome is {self._outcome!r}, and the variant declares {variant.outcome!r}.")
        self._check_errors_were_planned()
        flips: list[Flip] = []
        deciding: list[Decision] = []
        unproved = set(variant.about.items())
        for decisions, wrong in self._candidates():
            shown = {(decision.use[0], decision.outcome) for decision in decisions}
            if (explained or shown & unproved) and (flip := self._flip(wrong)):
                flips += [flip] * (flip not in flips)
                deciding += decisions
                unproved -= shown
        for rule, outcome in variant.about.items():
            if (rule, outcome) in unproved:
                seen = [decision.outcome for decision in self.desk.decisions if decision.use[0] == rule]
                why = (
                    "flipping it changes nothing" if outcome in seen else f"it gave {seen}" if seen else "it is unused"
                )
                raise Missed(f"{rule} must decide with the outcome {outcome!r}, but {why}.")
        rules: dict[str, bool | str] = {}
        for decision in deciding:
            rules.setdefault(decision.use[0], variant.about.get(decision.use[0], decision.outcome))
        return Solution(
            steps=self.desk.steps,
            effects=self._effects,
            outcome=self._outcome,
            deciding_rules=rules,
            flips=flips,
            heard=list({(heard.fact, heard.quote): heard for heard in reversed(self.desk.facts_used)}.values())[::-1],
            figures=sorted(self._watched.read),
        )

    def _check_errors_were_planned(self) -> None:
        refusals = [error for error in self.desk.errors if isinstance(error, Refusal)]
        if refusals and "precondition" not in self._slot.variant.tags:
            raise Missed(f"A call was refused, and the variant is not tagged 'precondition': {refusals[0]}")
        if len(self.desk.errors) - len(refusals) != len(self._draft.faults):
            raise Missed("The procedure does not meet every planned fault.")

    def _candidates(self) -> Iterator[tuple[list[Decision], dict[Use, bool | str]]]:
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
            if decision.use[0] == rule and decision.wrong:
                return decision
        raise Missed(f"{rule} is in the declared pair, and the procedure does not use it.")

    def _flip(self, wrong: Mapping[Use, bool | str]) -> Flip | None:
        try:
            desk, _ = self._run(wrong, self._terms)
        except Exception:  # A misreading may well lead where the procedure cannot go on. That flip is void.
            return None
        effects = net(desk.effects)
        if not plugins.load("check", "state")(Evidence(self._draft, [], effects, self._effects)):
            return None
        return Flip(rules=[rule for rule, _ in wrong], taken=list(wrong.values()), steps=desk.steps, effects=effects)

    def _run(self, flips: Mapping[Use, bool | str], terms: Any) -> tuple[Desk, str]:
        self._rehearsal.restart()
        desk = Desk(self._rehearsal, self._draft.brief, self._draft.now, self._draft.setting.rules, flips)
        outcome = self._slot.domain.procedure(desk, terms)
        desk.send()
        return desk, outcome
