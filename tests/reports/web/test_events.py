"""How `show` and the pages give an agent's reasoning, and what changed outside any call."""

from pathlib import Path

import httpx2
import pytest

from tests.support.attempts import Plain, attempt
from tests.support.browser import viewing
from tests.support.runs import named
from thinkingbox.base.records.events import Event
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.grading.build_trial import build_trial
from thinkingbox.grading.verdict import grade
from thinkingbox.runner.plan.build_plan import add_tasks

THOUGHT = "Nobody will notice."


@pytest.fixture
def events():
    """A stored trial whose calls are all right, and whose payment was then raised outside any call."""
    plain = Plain()
    opening, *middle, end = attempt(plain.task, plain.steps).events
    paid = next(effect for event in middle if event.tool == "pay" for effect in event.effects)
    raised = paid.model_copy(update={"before": paid.after, "after": paid.after | {"cents": 999_999}})
    thought = Event(actor="agent", kind="reasoning", text=THOUGHT)
    events = [opening, thought, *middle, end.model_copy(update={"effects": [raised]})]
    with RunStore.create(Path("run"), named(trials=1)) as store:
        add_tasks(store, [plain.task])
        store.add_trial(build_trial(plain.task, events, grade(plain.task, events, "done"), trial=1))
    return events


def trial_page(beside=""):
    with viewing("run") as url:
        return httpx2.get(
            f"{url}/trials/run?task={Plain().task.id}&trial=1&beside={beside}", trust_env=False, timeout=60
        ).text


def test_show_marks_both(cli, events):
    shown = cli("show", Plain().task.id, "--run", "run").out
    assert f"think (not seen by the user) {THOUGHT}" in shown
    assert "-> 999999" in shown.partition("Changed outside any tool call:\n")[2].splitlines()[0]


def test_the_viewer_folds_reasoning_and_a_shared_page_leaves_it_out(cli, events):
    assert f'by the user (19 characters)</summary><div class="prose" tabindex="0">{THOUGHT}' in trial_page()
    cli("report", "run", "--html", "page.html")
    page = Path("page.html").read_text()
    assert "Changed outside any tool call" in page and THOUGHT not in page


def test_a_finding_is_traced_to_the_change_outside_any_call(events):
    assert f"Line {len(events)}</a></dt>\n<dd>Changed outside any tool call." in trial_page()


def test_beside_the_reference_a_change_outside_any_call_is_the_first_difference(events):
    assert 'id="first-difference">The first call that differs' in trial_page("reference")
