"""The wording of demonstrations."""

import re
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest

from thinkingbox import Brief, DemoGuide, InputError, Line
from thinkingbox.base.records.effects import Effect, Shape
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import NO_CLOCK
from thinkingbox.runner.demos.grounding import Shown
from thinkingbox.runner.demos.live_harms import Harm
from thinkingbox.runner.demos.speech.actions import Action, Narrator
from thinkingbox.runner.demos.speech.live_report import Part, live_report
from thinkingbox.runner.demos.speech.messages import Speaker
from thinkingbox.runner.demos.speech.templates import fill
from thinkingbox.runner.demos.tracing import Report, Statement
from thinkingbox.suites.installed.catalog import domain_named

GUIDE = DemoGuide(
    questions={"name": "your name", "card": "your card number", "pin": "your PIN", "bank": "your bank"},
    asked_only_for={"bank": ["pay_fine"]},
    names={"loan": "{title}"},
    actions={
        "renew": "renewed {loan_id}< until {due_on}>",
        "fine": "charged {a fine/# fines}< of {amount_cents:stated}> for {reason}",
        "fine amount_cents=0": "",
    },
    refused={"refused": "it is not allowed"},
    refusals={("REN-1", True): "it is reserved"},
    harms={"overdue": "{row} would have been overdue"},
)
BUILT_IN = "retail travel insurance neobank workplace telecom railway fieldservice itops clinic payroll".split()


@pytest.fixture
def player():
    brief = Brief(
        opening=Line(text="I am Ada Byron.", facts={"name": "Ada Byron"}),
        sheet=[Line(text="7", facts={"card": 7, "bank": "B"})],
    )
    setting = SimpleNamespace(language="en", shapes={"loan": Shape()})
    titles = {"LN-000001": "Emma", "LN-000002": "Dracula", "LN-000003": "Unseen"}
    return SimpleNamespace(
        task=SimpleNamespace(brief=brief, setting=setting, now=NO_CLOCK),
        shown=Shown("LN-000001 Emma LN-000002 Dracula LN-000003", []),
        rows={key: ("loan", {"id": key, "title": title, "due_on": "2000-03-09"}) for key, title in titles.items()},
    )


def renewal(due_on="2000-03-09", *, works=True):
    effects = [Effect(table="loan", key="LN-000001", before={"due_on": "2000-03-01"}, after={"due_on": due_on})]
    arguments = {"loan_id": "LN-000001", "due_on": due_on}
    return Event(actor="agent", kind="call", tool="renew", arguments=arguments, effects=effects if works else [])


def test_a_template_makes_choices_and_drops_what_it_cannot_fill():
    texts = {fill("[Hi|[Good|Fine] day]<, {name}>< ({age})>.", {"name": "Ada"}.get, Random(seed)) for seed in range(30)}
    assert texts == {"Hi, Ada.", "Good day, Ada.", "Fine day, Ada."}
    assert fill("Hi {age}", {}.get, Random(0)) is None


def test_like_actions_share_a_clause_and_an_unseen_name_is_not_used(player):
    actions = [Action("renew", {"loan_id": key}) for key in player.rows]
    assert Narrator(player, GUIDE, Random(0)).clauses(actions) == ["renewed Emma, Dracula and loan LN-000003"]


def test_only_the_amounts_that_the_policy_requires_are_stated(player):
    fines = [(150, "late_return"), (150, "late_return"), (900, "damage"), (0, "damage")]
    actions = [Action("fine", {"amount_cents": cents, "reason": reason}) for cents, reason in fines]
    assert Narrator(player, GUIDE, Random(0), [150]).clauses(actions) == [
        "charged two fines of $1.50 and $1.50 for late return",
        "charged a fine for damage",
    ]


def test_a_write_whose_template_cannot_be_filled_is_still_told(player):
    assert Narrator(player, GUIDE, Random(0)).clauses([Action("renew", {})]) == ["completed the step “renew”"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"actions": {"renew if late": "renewed it"}}, "conditions such as"),
        ({"actions": {"renew": "[renewed|extended it"}}, "do not pair up"),
        ({"rewordings": {"Done (": ""}}, "not a regular expression"),
    ],
)
def test_a_malformed_guide_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        DemoGuide(**fields)


def test_the_question_asks_only_for_what_is_needed_and_missing(player):
    questions = {Speaker(player, GUIDE, Random(seed)).question() for seed in range(20)}
    assert len(questions) > 15
    assert all("your card number" in text for text in questions)
    assert not any(other in text for text in questions for other in ("your name", "PIN", "bank"))


@pytest.mark.parametrize(("rulings", "reason"), [([("REN-1", True)], "it is reserved"), ([], "it is not allowed")])
def test_a_refusal_gives_its_reason_and_claims_no_call_that_changed_nothing(player, rulings, reason):
    text = Speaker(player, GUIDE, Random(0)).report(Report(rulings, outcome="refused"), [renewal(works=False)], 0)
    assert reason in text
    assert "renewed" not in text


def test_a_partial_refusal_names_the_item_that_it_struck(player):
    report = Report([("REN-1", True)], left_out={"REN-1": ["LN-000002"]})
    text = Speaker(player, GUIDE, Random(0)).report(report, [renewal()], 0)
    assert re.search("(leave out|include) Dracula(, because|:) it is reserved", text)


def test_a_note_sums_up_the_request_for_colleagues(player):
    guide = replace(GUIDE, names={"loan": "your loan of {title}"}, refusals={("REN-1", True): "you've had it too long"})
    report = Report([("REN-1", True)], left_out={"REN-1": ["LN-000002"]})
    note = Speaker(player, guide, Random(0)).note(report, [renewal()], 0)
    assert note.startswith("Renewed their loan of Emma until Thursday, March 9. ")
    assert note.endswith(" for their loan of Dracula: they've had it too long.")


def test_a_unit_agrees_with_its_number(player):
    guide = replace(GUIDE, actions={"extend": "added {days} {days:day/days}"})
    actions = [Action("extend", {"days": days}) for days in (1, 3)]
    assert Narrator(player, guide, Random(0)).clauses(actions) == ["added 1 day", "added 3 days"]


def test_a_live_report_names_the_harm_avoided_but_no_unseen_row(player):
    harms = [Harm("overdue", "LN-000009"), Harm("overdue", "LN-000002")]
    text = live_report(player, GUIDE, [[Part([renewal()], "LN-000002", (), harms)]], Random(0))
    assert "Dracula would have been overdue." in text
    assert "LN-000009" not in text


def test_a_report_tells_of_the_work_and_of_each_required_value(player):
    report = Report(statements=[Statement("You owe", "cents", 125000)])
    text = Speaker(player, GUIDE, Random(0)).report(report, [renewal()], 0)
    assert "renewed Emma until Thursday, March 9." in text
    assert "You owe $1,250.00." in text


def test_a_live_report_leaves_out_a_value_that_a_later_call_overwrote(player):
    parts = [Part([renewal("2000-03-05")], "", ()), Part([renewal()], "LN-000002", ())]
    text = live_report(player, GUIDE, [parts], Random(0))
    assert "March 9" in text
    assert "Dracula" in text
    assert "March 5" not in text


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_guide_words_every_write_and_names_only_what_exists(name):
    domain = domain_named(name)
    guide, sandbox = domain.demos, domain.sandbox
    specs = [*sandbox.specs, *(tool.spec for tool in sandbox.user_tools.values())]
    worded = {key.split()[0] for key in guide.actions}
    never_used = {"ask_user", "reset_network_settings"}
    assert {spec.name for spec in specs if spec.writes} - never_used <= worded <= {spec.name for spec in specs}
    assert {rule for rule, _ in [*guide.refusals, *guide.explanations]} <= sandbox.rules.keys()
    assert all(sandbox.tools[tool].grading[name].compare == "free" for tool, name in guide.notes.items())
    assert guide.read_first.keys() <= {rule.section for rule in sandbox.rules.values()}
