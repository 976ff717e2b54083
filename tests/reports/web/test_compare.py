"""The pages that compare two runs."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support.attempts import kiosk_task
from tests.support.pages import Viewer, found, words
from tests.support.runs import stored
from thinkingbox.base.records.plan import Limits
from thinkingbox.reports.web import paging

FIVE = {"trials": 5}
TASK = """
rows: {{order: orders.csv}}
brief: {brief}
steps:
  - {{tool: issue_refund, arguments: {{order_id: ORD-200110, amount_cents: 12900}}}}
"""


def tasks_on(page):
    return found(r'<th scope="row" class="tight">(.*?)</th>', page)


def trials_on(page):
    return found(r'<span class="letter">[AB]</span>(.*?)</b>', page)


@pytest.fixture
def viewer():
    stored(
        folder="runs/old",
        plan=FIVE | {"created": datetime(2026, 1, 1, tzinfo=UTC)},
        plain="WWPWW",
        gold="PPPPP",
        two_requests="PPPPP",
    )
    stored(folder="runs/new", plan=FIVE, plain="WPPPP", gold="PPPWP", two_requests="WWWWW")
    return Viewer(Path("runs"))


def test_a_regressed_task_comes_first_and_the_earlier_run_is_the_baseline(viewer):
    plain, gold, both = (kiosk_task(variant).id for variant in ("plain", "gold", "two_requests"))
    page = viewer.get("/compare/chosen?run=new&run=old")
    assert found(r"<h2>(.*?)</h2>", page)[:3] == ["A old", "B new", "1 task went from always to never passing"]
    assert found(r"<h3>(.*?)</h3>", page) == [f"{both} 5/5 in A, 0/5 in B"]
    assert tasks_on(page) == [both, gold, plain]
    assert tasks_on(viewer.get("/compare?a=old&b=new&moved=better")) == [plain]
    assert "always to never" not in viewer.get("/compare?a=new&b=old")


def test_the_tasks_are_paged(viewer, monkeypatch):
    monkeypatch.setattr(paging, "_MIN_ROWS", 1)
    monkeypatch.setattr(paging, "_MAX_ROWS", 1)
    [following] = re.findall(r'rel="next" href="([^"#]*)', viewer.get("/compare?a=old&b=new&moved=worse"))
    assert tasks_on(viewer.get(following)) == [kiosk_task("gold").id]


def test_a_task_opens_on_a_pass_beside_a_failure_unless_a_trial_is_named(viewer):
    address = "/compare/trials?a=old&b=new&task="
    assert trials_on(viewer.get(address + kiosk_task("gold").id)) == ["Trial 1 pass", "Trial 4 fail"]
    assert trials_on(viewer.get(address + kiosk_task().id)) == ["Trial 1 fail", "Trial 2 pass"]
    assert trials_on(viewer.get(f"{address}{kiosk_task().id}&trial_a=3")) == ["Trial 3 pass", "Trial 1 fail"]


def test_runs_that_are_not_comparable_say_why_and_get_no_verdict(viewer):
    stored(folder="runs/short", plan=FIVE | {"limits": Limits(max_steps=5)}, plain="WWWWW", gold="WWWWW")
    stored(folder="runs/unfinished", plan=FIVE, plain="", gold="W")
    for name, reason in {"short": "--max-steps is 200 in A, and 5 in B.", "unfinished": "B is incomplete."}.items():
        page = viewer.get(f"/compare?a=old&b={name}")
        assert "not comparable" in page and reason in words(page)
        assert [claim for claim in ("always to never", "is worse", "beyond noise", "down<") if claim in page] == []
        for link in set(re.findall(r'href="(/[^"#]*)', page)):
            viewer.get(link)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("/compare/chosen", "Tick two runs"),
        ("/compare/chosen?run=old&run=new&run=old", "and not 3"),
        ("/compare?a=old&b=nwe", "Did you mean"),
        ("/compare/trials?a=old&b=new&task=nothing", "has no task"),
        ("/compare/trials?a=old&b=new&task=kiosk-003&trial_b=x", "must be a number"),
    ],
)
def test_what_cannot_be_compared_says_why(viewer, address, cause):
    assert cause in viewer.get(address, 404)


def test_edits_to_a_teams_suite_are_listed_and_only_an_edited_task_breaks_the_trend(cli, shop):
    def run(name, *ids):
        cli("eval", *ids, *shop, "--agent", "reference", "-k", 1, "--workers", 1, "-o", f"runs/{name}")

    def edit(file, old, new):
        Path(file).write_text(Path(file).read_text().replace(old, new))

    for name in ("kept", "edited"):
        Path(f"shop/tasks/{name}.yaml").write_text(TASK.format(brief=f"Refund my {name} lamp."))
    run("first", "kept", "edited")
    edit("shop/policy.md", "in figures", "in digits")
    run("second", "kept", "edited")
    edit("shop/tasks/edited.yaml", "lamp", "floor lamp")
    run("third", "kept", "edited")
    Path("shop/tasks/kept.yaml").rename("shop/tasks/renamed.yaml")
    run("two-days-on", "renamed")
    viewer = Viewer(Path("runs"))
    renamed = viewer.get("/compare/trials?a=first&b=two-days-on&task=renamed")
    assert re.findall(r'href="/trials/(.*?)&', renamed) == ["first?task=kept", "two-days-on?task=renamed"]
    page = viewer.get("/compare?a=first&b=third")
    paired, _, unpaired = page.partition('id="unpaired"')
    assert (tasks_on(paired), tasks_on(unpaired)) == (["kept"], ["edited"]) and "changed: brief" in unpaired
    assert "on only the 1 task compared" in page
    assert "GEN-1" in found(r'id="changes">(.*?)</section>', page)[0]
    assert "This task is not compared" in viewer.get("/compare/trials?a=first&b=third&task=edited")
    trend = viewer.get("/")
    lines = [len(points.split()) for points in re.findall(r'<polyline class="" points="(.*?)"', trend)]
    assert lines == [2, 1, 1]


def test_the_page_to_share_has_the_gates_and_no_link_script_or_path(cli):
    stored("/models/private/old.gguf", "runs/old", FIVE, plain="PPPPP", gold="PPPPP")
    stored("/models/private/new.gguf", "runs/new", FIVE, plain="PPPPP", gold="WWWWW")
    runs = Path.cwd() / "runs"
    cli("compare", runs / "old", runs / "new", "--fail-on-task-regression", "--html", "page.html", status=1)
    page = Path("page.html").read_text()
    assert tasks_on(page) == [kiosk_task("gold").id, kiosk_task().id] and "new.gguf" in page
    assert 'class="notice fail">Gate FAILED' in page and re.findall(r'href="(?!#|data:)', page) == []
    assert [private for private in ("private/", str(Path.cwd()), "<script") if private in page] == []
