"""What a domain adds to its procedure so that demonstrations read well. No task or verdict depends on it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step

Ruling = tuple[str, bool | str]
"""A rule's id, and the outcome that the procedure got from it."""
Recheck = Callable[[Json, Json, Sequence[str]], Sequence[Step]]
"""A function that returns the reads to make around a write.

It gets the first row that the write names, the write's arguments, and the ids in the user's request.
"""

_ACTION_KEY = re.compile(r"[\w-]+( [\w.]+(=[^\s=>]+|>-?[0-9]+))*")


@dataclass(frozen=True, kw_only=True)
class DemoGuide:
    """How `thinkingbox demos` words a domain's messages, and which habits of its policy they keep.

        guide = DemoGuide(
            questions={"card_number": "[your card number|the number on your library card]"},
            names={"loan": "your loan of {title}"},
            actions={"renew_loan": "[renewed|extended] {loan_id}< until {row.due_on}>"},
            refused={"refused": ""},
            refusals={("REN-1", True): "it has been renewed as often as we allow"},
        )

    Every text is a template. `[a|b]` is a random choice, `{name}` is a field, and `<...>` is left out if one of its
    fields has no value. docs/demos.md lists the fields.
    """

    topics: Mapping[str, str] = field(default_factory=dict)
    """What the user needs help with, as a noun phrase, for each value of the fact `request`."""
    questions: Mapping[str, str] = field(default_factory=dict)
    """How to ask for each fact, as a noun phrase."""
    asked_only_for: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The requests that need a fact, if the user would also give it for others."""
    names: Mapping[str, str] = field(default_factory=dict)
    """What to call a row of each table. The default is the table's name and the row's id."""
    values: Mapping[str, str] = field(default_factory=dict)
    """The words for a code, by a key such as `reason=late_fee`. The default is the code without its underscores."""
    actions: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """The clause that follows "I have" for each write, or several, of which those with all their fields are said.

    A key is a tool's name, followed by any conditions: `send_notice template=overdue`. The key with the most conditions
    that hold is used. A condition may also test the user's `request`, or the `previous_tool` that wrote. An empty clause
    leaves the write unmentioned.
    """
    on_users_behalf: Sequence[str] = ()
    """The user's tools that only approve the agent's work, which the agent therefore reports as its own."""
    refused: Mapping[str, str] = field(default_factory=dict)
    """The outcomes that refuse a request, each with the reason to give if `refusals` has none.

    A further key such as `not_eligible upgrade` gives the reason for one kind of request.
    """
    may_refuse_in_part: bool = False
    """Whether those outcomes are also given to a request of which a part was carried out."""
    refusals: Mapping[Ruling, str] = field(default_factory=dict)
    """Why a request, or a part of it, is not carried out. List only a ruling that always refuses something."""
    explanations: Mapping[Ruling, str] = field(default_factory=dict)
    """A sentence that explains any other ruling."""
    rewordings: Mapping[str, str] = field(default_factory=dict)
    """What to say in place of the procedure's own sentences, by a regular expression that matches the whole of one.

    Its named groups are fields. The words of `Desk.state` also have the field `value`.
    """
    notes: Mapping[str, str] = field(default_factory=dict)
    """The argument of each tool that takes a note for colleagues, which then sums up the request. It must be ungraded."""
    harms: Mapping[str, str] = field(default_factory=dict)
    """What would have happened to `{row}` in each kind of incident of a live domain: "{row} would have been late"."""
    read_first: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The sections of the policy that a house rule says to read, each with the tools that must wait for it."""
    read_before: Mapping[str, Recheck] = field(default_factory=dict)
    """The reads that a live domain's handbook calls for just before each of these writes."""
    read_after: Mapping[str, Recheck] = field(default_factory=dict)
    """The reads that it calls for just after them."""

    def __post_init__(self) -> None:
        for key in self.actions:
            if not _ACTION_KEY.fullmatch(key):
                raise AuthoringError(f"The action {key!r} must be a tool's name, then conditions such as reason=late.")
        for pattern in self.rewordings:
            try:
                re.compile(pattern)
            except re.error as error:
                raise AuthoringError(f"The rewording {pattern!r} is not a regular expression: {error}.") from None
        plain = (self.topics, self.questions, self.names, self.refused, self.refusals, self.explanations)
        templates = [template for group in (*plain, self.rewordings, self.harms) for template in group.values()]
        for clauses in self.actions.values():
            templates += [clauses] if isinstance(clauses, str) else clauses
        for template in templates:
            for opening, closing in ("[]", "<>", "{}"):
                if template.count(opening) != template.count(closing):
                    raise AuthoringError(f"In the template {template!r}, {opening} and {closing} do not pair up.")
