"""Where a procedure works, with only what an agent has: the tools, and what the user says."""

import inspect
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, ParamSpec, TypeVar, cast

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.dual_control import relayed
from thinkingbox.base.records.effects import Effect, cells_changed
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import FIRST_SAID, Brief, Heard, Rubric, Step
from thinkingbox.base.text import format_amount, joined
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.domain.sandbox.tables import plain
from thinkingbox.domain.sandbox.tools import Tool

P = ParamSpec("P")
T = TypeVar("T")
Label = TypeVar("Label", bound=str)
Use = tuple[str, int]
"""A rule, and how often the procedure had consulted it before."""

_MOST_STEPS = 200


@dataclass(frozen=True)
class Decision:
    use: Use
    outcome: bool | str
    wrong: tuple[bool | str, ...]


class Desk:
    """Each decision goes through `rule`, `choose` or `value`, so that the engine can run it the wrong way too."""

    def __init__(
        self, rehearsal: CallCache, brief: Brief, now: datetime, rules: Collection[str], flips: Mapping[Use, bool | str]
    ) -> None:
        self.now = now
        self._rehearsal, self._rules, self._flips = rehearsal, rules, flips
        self._phrases, self._turns = rehearsal.sandbox.phrases, brief.turns()
        self._correction = brief.correction.facts if brief.correction else {}
        self._later = len(brief.later)
        self._heard = 1
        self._unsaid: list[str] = []
        self._uses: Counter[str] = Counter()
        self.steps: list[Step] = []
        self.effects: list[Effect] = []
        self.decisions: list[Decision] = []
        self.facts_used: list[Heard] = []
        self.figures_stated: list[Json] = []
        self.rubrics: list[Rubric] = []
        self.errors: list[Exception] = []

    @property
    def today(self) -> date:
        return self.now.date()

    def call(self, tool: Tool[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a tool, and get what the agent would read; don't change it. May raise `Refusal` or `Timeout`.

        If it is one of the user's tools, the user is asked to.
        """
        if len(self.steps) >= _MOST_STEPS:
            raise AuthoringError(f"The procedure took over {_MOST_STEPS} steps.")
        named = dict(zip(list(inspect.signature(tool.function).parameters)[1:], args, strict=False)) if args else {}
        arguments = {name: plain(value) for name, value in (named | kwargs).items() if value is not None}
        is_users = tool.name in self._rehearsal.sandbox.user_tools
        name, arguments = relayed(tool.name, arguments) if is_users else (tool.name, arguments)
        answer = self._rehearsal.call(name, arguments)
        self.effects += answer.effects
        creates = [effect.key for effect in answer.effects if effect.action == "insert"]
        writes, error = bool(answer.effects), answer.error is not None
        changes = cells_changed(answer.effects) if is_users else []
        self.steps.append(
            Step(tool=name, arguments=arguments, writes=writes, error=error, creates=creates, changes=changes)
        )
        if answer.error:
            self.errors.append(answer.error)
            raise answer.error
        return cast(T, answer.result.copy() if isinstance(answer.result, list) else answer.result)

    def ask(self, fact: str, *, latest: str | None = None) -> Any:
        """A fact from the user, asking for it if it has not been said.

        `latest` names the rule that a user's last word counts. Where the brief corrects this fact, that rule decides.
        """
        if fact in self._correction or not any(fact in turn.facts for turn in self._turns[: self._heard]):
            self._hear_the_sheet()
        said = [turn for turn in self._turns[: self._heard] if fact in turn.facts]
        if not said:
            raise AuthoringError(f"The procedure asks for {fact!r}, which the user has not said.")
        turn = said[-1]
        corrected = fact in self._correction and turn is self._turns[1]
        if latest and corrected and self.choose(latest, "corrected", FIRST_SAID) == FIRST_SAID:
            turn = said[0]
        self.facts_used.append(Heard(fact=fact, step=len(self.steps), quote=turn.text))
        return turn.facts[fact]

    def rule(self, rule: str, test: bool) -> bool:
        """A yes-or-no decision that the policy makes. "The record exists" is a plain `if`, not a rule."""
        return bool(self._decide(rule, bool(test), (not test,)))

    def choose(self, rule: str, right: Label, *plausible: Label) -> Label:
        """A choice among labels: the right one, then those that a misreading would give (it may be among them)."""
        wrong = tuple(label for label in dict.fromkeys(plausible) if label != right)
        return cast(Label, self._decide(rule, right, wrong))

    def value(self, rule: str, /, **readings: T) -> T:
        """A choice among named values, the right one first: `desk.value("RET-4", paid=900, list_price=1000)`."""
        return readings[self.choose(rule, *readings)]

    def say(self, sentence: str) -> None:
        """Add to the next message. Nothing in it is checked."""
        self._unsaid.append(sentence)

    def state(
        self,
        rule: str,
        words: str,
        *,
        cents: int | None = None,
        number: int | None = None,
        reference: str | None = None,
    ) -> None:
        """Add `words` and a figure to the next message. Every agent must then state that figure, by this rule."""
        self._require(rule)
        given = {"cents": cents, "number": number, "reference": reference}
        [(kind, figure)] = [(k, v) for k, v in given.items() if v is not None]
        shown = figure if cents is None else self._phrases.stated_amount(format_amount(cents))
        self.say(self._phrases.statement.format(words=words, figure=shown))
        if {"rule": rule, kind: figure} not in self.figures_stated:
            self.figures_stated.append({"rule": rule, kind: figure})

    def convey(self, rule: str, sentence: str, *, rubric: str) -> None:
        """Add a sentence that the rule calls for. `rubric` asks a judge, yes or no, whether an agent got it across."""
        self._require(rule)
        if (asked := Rubric(rule=rule, question=rubric)) not in self.rubrics:
            self.say(sentence)
            self.rubrics.append(asked)

    def next_request(self) -> bool:
        """Send what there is to say, and return whether the user then asks for something more."""
        if self._later:
            self._hear_the_sheet()
        self.send()
        if self._later:
            self._later -= 1
            self._heard += 1
            return True
        return False

    def send(self) -> None:
        if self._unsaid or self._later:
            self.steps.append(Step(say=joined(self._unsaid) or self._phrases.done))
            self._unsaid = []

    def _hear_the_sheet(self) -> None:
        if self._heard == 1 and len(self._turns) > 1 + self._later:
            self.steps.append(Step(say=self._phrases.question))
            self._heard = 2

    def _decide(self, rule: str, outcome: bool | str, wrong: tuple[bool | str, ...]) -> bool | str:
        self._require(rule)
        use = (rule, self._uses[rule])
        self._uses[rule] += 1
        self.decisions.append(Decision(use, outcome, wrong))
        return self._flips.get(use, outcome)

    def _require(self, rule: str) -> None:
        if rule not in self._rules:
            raise AuthoringError(f"The procedure uses {rule}, which is not in the policy.")
