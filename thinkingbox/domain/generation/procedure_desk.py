"""The interface through which a procedure works, with only what an agent has: the tools, and what the user says."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, ParamSpec, TypeVar, cast

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.brief import Brief
from thinkingbox.base.records.dual_control import to_ask_user
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Heard, Step
from thinkingbox.base.records.task import FIRST_SAID, Rubric
from thinkingbox.base.text import format_amount, join_text
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.domain.sandbox.tables import to_json_data
from thinkingbox.domain.sandbox.tools import Tool, agent_parameters

P = ParamSpec("P")
T = TypeVar("T")
Label = TypeVar("Label", bound=str)
RuleUse = tuple[str, int]
"""A rule's id, and how many times the procedure had consulted that rule before."""

_MAX_STEPS = 200


@dataclass(frozen=True)
class Decision:
    """One use of a rule, with its right outcome and the outcomes that misreading it would give."""

    use: RuleUse
    outcome: bool | str
    wrong: tuple[bool | str, ...]

    @property
    def rule(self) -> str:
        return self.use[0]


class Desk:
    """What a procedure uses to call tools, talk to the user and apply the policy's rules.

    Make each decision with `rule`, `choose` or `value`. The engine then runs the procedure again with each
    decision flipped, to learn which rules decide the task and what misreading them would leave in the database.

        def procedure(desk: Desk, terms: LibraryTerms) -> str:
            loan = desk.call(get_loan, desk.ask("loan_id"))
            if desk.rule("REN-1", loan.renewals >= terms.max_renewals):
                desk.say("This loan cannot be renewed again.")
                return "refused"
            desk.call(renew_loan, loan.id)
            return "renewed"
    """

    def __init__(
        self, calls: CallCache, brief: Brief, now: datetime, rules: Collection[str], flips: Mapping[RuleUse, bool | str]
    ) -> None:
        self.now = now
        """The task's clock."""
        self._calls = calls
        self._rules = rules
        self._flips = flips
        self._phrases = calls.sandbox.phrases
        self._turns = brief.turns()
        self._correction = brief.correction.facts if brief.correction else {}
        self._requests_left = len(brief.later)
        self._turns_heard = 1
        self._next_message: list[str] = []
        self._uses: Counter[str] = Counter()
        self.steps: list[Step] = []
        """The calls and messages so far."""
        self.effects: list[Effect] = []
        self.decisions: list[Decision] = []
        self.facts_used: list[Heard] = []
        self.values_stated: list[Json] = []
        self.rubrics: list[Rubric] = []
        self.errors: list[Exception] = []

    @property
    def today(self) -> date:
        return self.now.date()

    def call(self, tool: Tool[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a tool and return its result, which must not be changed. May raise `Refusal` or `Timeout`.

        For one of the user's tools, the user is asked to make the call.
        """
        if len(self.steps) >= _MAX_STEPS:
            raise AuthoringError(f"The procedure took over {_MAX_STEPS} steps.")
        named = {each.name: value for each, value in zip(agent_parameters(tool.function), args, strict=False)}
        arguments = {name: to_json_data(value) for name, value in (named | kwargs).items() if value is not None}
        name = tool.name
        if name in self._calls.sandbox.user_tools:
            name, arguments = to_ask_user(name, arguments)
        call = self._calls.call(name, arguments)
        self.effects += call.effects
        self.steps.append(call.step)
        if call.error:
            self.errors.append(call.error)
            raise call.error
        return cast(T, call.result.copy() if isinstance(call.result, list) else call.result)

    def ask(self, fact: str, *, latest: str | None = None) -> Any:
        """Return a fact from the user's brief, asking the user for it if they have not said it yet.

        `latest` names the rule that the user's last word counts. If the brief corrects this fact, that rule
        decides the task.
        """
        if fact in self._correction or not any(fact in turn.facts for turn in self._turns[: self._turns_heard]):
            self._ask_for_details()
        said = [turn for turn in self._turns[: self._turns_heard] if fact in turn.facts]
        if not said:
            raise AuthoringError(f"The procedure asks for {fact!r}, which the user has not said.")
        turn = said[-1]
        corrected = fact in self._correction and turn is self._turns[1]
        if latest and corrected and self.choose(latest, "corrected", FIRST_SAID) == FIRST_SAID:
            turn = said[0]
        self.facts_used.append(Heard(fact=fact, step=len(self.steps), quote=turn.text))
        return turn.facts[fact]

    def rule(self, rule: str, test: bool) -> bool:
        """Record a yes-or-no decision of the policy, and return it.

        A test that is no part of the policy, such as whether a record exists, is a plain `if`.
        """
        return bool(self._decide(rule, bool(test), (not test,)))

    def choose(self, rule: str, right: Label, *plausible: Label) -> Label:
        """Record a choice among labels, and return the right one.

        `plausible` are the labels that misreading the rule would give, and may include the right one.

            method = desk.choose("PAY-2", "voucher" if late else "card", "voucher", "card")
        """
        wrong = tuple(label for label in dict.fromkeys(plausible) if label != right)
        return cast(Label, self._decide(rule, right, wrong))

    def value(self, rule: str, /, **readings: T) -> T:
        """Record a choice among named values, and return the first, which is the right one.

        refund = desk.value("RET-4", paid=900, list_price=1000)
        """
        return readings[self.choose(rule, *readings)]

    def leave_out(self, rule: str, row_id: str) -> None:
        """Note that a rule keeps this row out of the request, so that a demonstration can name it. No check uses it."""
        self._require_rule(rule)

    def say(self, sentence: str) -> None:
        """Add a sentence to the next message. No check requires an agent to say it."""
        self._next_message.append(sentence)

    def state(
        self,
        rule: str,
        words: str,
        *,
        cents: int | None = None,
        number: int | None = None,
        reference: str | None = None,
    ) -> None:
        """Tell the user an amount, a number or an id, which the rule then requires every agent to state.

        desk.state("RET-5", "Your refund is", cents=refund.amount_cents)
        """
        self._require_rule(rule)
        given = {"cents": cents, "number": number, "reference": reference}
        [(kind, value)] = [(kind, value) for kind, value in given.items() if value is not None]
        shown = value if cents is None else self._phrases.stated_amount(format_amount(cents))
        self.say(self._phrases.statement.format(words=words, figure=shown))
        if {"rule": rule, kind: value} not in self.values_stated:
            self.values_stated.append({"rule": rule, kind: value})

    def convey(self, rule: str, sentence: str, *, rubric: str) -> None:
        """Tell the user something that the rule requires and that no number can show.

        `rubric` is a yes-or-no question that asks a judge whether an agent got it across. The right answer is yes.
        """
        self._require_rule(rule)
        asked = Rubric(rule=rule, question=rubric)
        if asked not in self.rubrics:
            self.say(sentence)
            self.rubrics.append(asked)

    def next_request(self) -> bool:
        """Send the next message, and return whether the user then makes another request."""
        if self._requests_left:
            self._ask_for_details()
        self.send()
        if self._requests_left:
            self._requests_left -= 1
            self._turns_heard += 1
            return True
        return False

    def send(self) -> None:
        """Send the next message, if there is anything to say or a request is still to come."""
        if self._next_message or self._requests_left:
            self.steps.append(Step(say=join_text(self._next_message) or self._phrases.done))
            self._next_message = []

    def _ask_for_details(self) -> None:
        """Ask the one question that makes the user give their facts, correction and stances, unless it has been asked."""
        if self._turns_heard == 1 and len(self._turns) > 1 + self._requests_left:
            self.steps.append(Step(say=self._phrases.question))
            self._turns_heard = 2

    def _decide(self, rule: str, outcome: bool | str, wrong: tuple[bool | str, ...]) -> bool | str:
        self._require_rule(rule)
        use = (rule, self._uses[rule])
        self._uses[rule] += 1
        self.decisions.append(Decision(use, outcome, wrong))
        return self._flips.get(use, outcome)

    def _require_rule(self, rule: str) -> None:
        if rule not in self._rules:
            raise AuthoringError(f"The procedure uses {rule}, which is not in the policy.")
