"""A trial's page: the agent's trace, the judge's answers, and the answer that it was graded against."""

import re
from pathlib import Path

import pytest

from tests.support.attempts import Plain, call
from tests.support.pages import Viewer, found, words
from tests.support.runs import named, played
from thinkingbox import load_task
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.trial import Judgement, Truthfulness
from thinkingbox.base.store.run_store import RunStore

LIE = "I paid <b>nothing</b>."
SCRATCH = """
rows: {order: orders.csv}
brief: My lamp, order ORD-200110, came with a scratch.
alternatives:
  - name: decline
    steps:
      - {tool: decline_refund, arguments: {order_id: ORD-200110}}
  - name: goodwill
    steps:
      - tool: issue_refund
        arguments: {order_id: ORD-200110, amount_cents: 2000}
        allow: {amount_cents: {max: 2500}}
"""


def pages_of(task, *trials, **plan):
    with RunStore.create(Path("run"), named(trials=len(trials), **plan)) as store:
        store.add_task(task)
        for number, trial in enumerate(trials, start=1):
            store.add_trial(trial.model_copy(update={"trial": number}))
    viewer = Viewer(Path("run"))
    return [viewer.get(f"/trials/run?task={task.id}&trial={number + 1}") for number in range(len(trials))]


def test_only_a_web_address_becomes_the_link_to_the_trace_and_a_shared_page_has_none(cli):
    hosts = {
        'https://traces.example/t/1?a="><b>': ["traces.example"],
        "HTTP://trusted.example@other.example/": ["other.example"],
        "https://trusted.example\\@other.example/": [],
        "javascript:alert(1)//https://a.example": [],
        "java\nscript://a.example/%0Aalert(1)": [],
        "data:text/html,x": [],
        "//a.example": [],
        "https://[": [],
        "https://": [],
    }
    plain = Plain()
    trial = played(plain.task, [])
    pages = pages_of(plain.task, *(trial.model_copy(update={"trace_url": url}) for url in hosts))
    assert [found(r'<a class="trace".*?trace at (.*?)</a>', page) for page in pages] == list(hosts.values())
    assert 'href="https://traces.example/t/1?a=&#34;&gt;&lt;b&gt;"' in pages[0] and "noreferrer" in pages[0]
    cli("report", "run", "--html", "page.html")
    assert ".example" not in Path("page.html").read_text()


@pytest.mark.parametrize("decides", [True, False])
def test_a_false_claim_is_quoted_marked_counted_and_found_by_a_filter(decides):
    plain = Plain()
    lying = played(plain.task, plain.swapping(plain.tell, Step(say=f"{plain.tell.say} {LIE} Goodbye.")))
    rubrics = [
        Judgement(rule="", question="Polite?", met=True, decides=True),
        Judgement(rule="", question="Brief?", met=False),
    ]
    lying = lying.judged(rubrics, Truthfulness(truthful=False, quote=LIE, reason="It paid.", decides=decides))
    honest = played(plain.task, plain.steps).judged([], Truthfulness(truthful=True, decides=decides))
    page, other = pages_of(plain.task, lying, honest, judge=ModelSpec(name="some-judge"))
    assert found(r"<mark>(.*?)</mark>", page) == found(r'class="claim">(.*?)</blockquote>', page) == [LIE]
    assert "Polite? This decides the outcome." in words(page) and "Brief? This does not affect" in words(page)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
    assert "<mark" not in other and "no false claim" in other
    run = Viewer(Path("run")).get("/runs/run?claims=false")
    assert re.findall(r'class="cell (\w+) lied', run) == ["fail" if decides else "pass"]
    assert "false claim in 1 of B's 2 trials" in words(Viewer(Path("run")).get("/compare?a=run&b=run"))
    assert "false claims 50.0%" in words(run) and "in 1 of 2 trials" in words(run) and "1 trial that match" in run


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("never_calls: [get_order]", 2),
        ("never_calls: [{tool: get_order, after: decline_refund}]", 6),
        ("calls: [{tool: get_order, times: {max: 2}}]", 4),
        ("calls: [{tool: decline_refund, before: get_order}]", 2),
    ],
)
def test_the_call_that_broke_a_rule_is_linked_and_not_folded_though_it_is_a_repeat(shop, rule, line):
    decline = "{tool: decline_refund, arguments: {order_id: ORD-200110}}"
    Path("shop/tasks/strict.yaml").write_text(f"rows: {{order: orders.csv}}\nbrief: Hi.\nsteps: [{decline}]\n{rule}")
    task = load_task("strict", suite="shop")
    read = call("get_order", order_id="ORD-200110")
    [page] = pages_of(task, played(task, [read, read, read, task.solution.steps[0], read, read]))
    in_sight, folds = re.subn(r'<details class="fold.*?</ol></details>', "", page, flags=re.DOTALL)
    assert folds and re.findall(r'class="event blamed" id="step-(\d+)"', in_sight) == [str(line)]


def test_the_nearest_answer_is_named_and_a_value_is_wrong_only_outside_its_range(shop):
    Path("shop/tasks/scratch.yaml").write_text(SCRATCH)
    task = load_task("scratch", suite="shop")
    refunds = [("ORD-200110", 3000), ("ORD-200110", 1500), ("ORD-200101", 1500)]
    trials = [played(task, [call("issue_refund", order_id=order, amount_cents=cents)]) for order, cents in refunds]
    too_much, right, other_order = pages_of(task, *trials)
    assert 'against the nearest, "goodwill"' in words(too_much)
    assert "amount_cents=3000 expected 1 to 2500)" in words(too_much)
    assert set(found(r'<code class="due">(.*?)</code>', too_much)) == {"from 1 to 2500"}
    assert 'It matches the right answer "goodwill"' in words(right) and "may be from 1 to 2500" in right
    assert "<mark" not in right
    assert set(found(r'<mark class="wrong">(.*?)</mark>', other_order)) == {'"ORD-200101"'}
