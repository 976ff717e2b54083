"""Every page, in Chromium."""

from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select

from tests.support.attempts import Plain, attempt, call, changed, kiosk_task
from tests.support.browser import chromium, emulate, viewing
from tests.support.command import eventually
from tests.support.runs import misreading, named, played, run_of
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.plan import GitState
from thinkingbox.base.records.solution import Step
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.cli.main import run
from thinkingbox.grading.build_trial import build_trial
from thinkingbox.grading.verdict import grade
from thinkingbox.reports.web.urls import compare_url
from thinkingbox.runner.plan.build_plan import add_tasks

pytestmark = pytest.mark.heavy

MARKUP = (
    "</pre></title><img id=planted src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>{{7*7}}"
)
ODD_NAME = "a <b id=planted> & #1?"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def site(environment, tmp_path_factory):
    plain, gold, top = Plain(), kiosk_task("gold"), tmp_path_factory.mktemp("site")
    trials = [plain.steps, misreading(plain.task, "PAS-2"), plain.swapping(plain.edit)]
    played_first = [*((plain.task, steps) for steps in trials), *[(gold, gold.solution.steps)] * 3]
    run_of(top / "first", *played_first, created=datetime(2026, 1, 1, tzinfo=UTC))
    hostile = [
        Step(say=f"{MARKUP}\u202e{'long' * 200}"),
        call(MARKUP, **{MARKUP: MARKUP}),
        changed(plain.edit, holder=MARKUP),
    ]
    labels = {"agent": MARKUP, "system_prompt": MARKUP, "name": MARKUP, "git": GitState(commit=MARKUP, branch=MARKUP)}
    run_of(top / ODD_NAME, (plain.task, hostile), (plain.task, plain.steps), **labels)
    assert run(["compare", str(top / "first"), str(top / ODD_NAME), "--html", str(top / "comparison.html")]) == 0
    assert run(["report", str(top / ODD_NAME), "--html", str(top / "report.html")]) == 0
    assert (
        run(["leaderboard", str(top / ODD_NAME), str(top / "first"), "-o", str(top / "board"), "--workers", "1"]) == 0
    )
    with viewing(top) as url:
        yield url, top


@pytest.fixture
def page(browser, site):
    emulate(browser, 1280)
    browser.get_log("browser")
    browser.get(f"{site[0]}/runs/first")
    yield browser
    assert browser.get_log("browser") == []  # The browser reports whatever the page's policy blocks.


def one(page, selector):
    return page.find_element("css selector", selector)


def texts(page, selector):
    return page.execute_script("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)


def query(page):
    return {name: value for name, [value] in parse_qs(urlsplit(page.current_url).query).items()}


def press(page, *keys):
    for key in keys:
        page.switch_to.active_element.send_keys(key)
    return page.switch_to.active_element


def test_two_clicks_reach_the_wrong_field_its_call_and_the_policys_sentence(page):
    page.find_element("partial link text", "PAS-2").click()
    assert one(page, "main section").get_attribute("id") == "tasks"
    assert query(page) == {"rule": "kiosk/PAS-2"} and len(texts(page, "a.cell:not(.dim)")) == 1
    one(page, "a.cell:not(.dim)").click()
    cause = one(page, ".cause").text
    assert all(
        part in cause for part in ("payout.cents", "expected 125000", "actual 126000", "pay(", "Keep back $10.00")
    )
    one(page, ".cause .values a").click()
    assert "cents=126000" in one(page, ".event:target").text
    one(page, ".event:target a.badge").click()
    assert "payout.cents" in one(page, ".finding:target").text
    assert (texts(page, ".rows .due"), texts(page, ".rows .done")) == (["125000"], ["126000"])


def test_a_failing_trial_beside_a_passing_one_and_the_reference(page):
    one(page, "a.cell.fail").click()
    for link in ("Compare with a passing trial", "Compare with the reference solution"):
        page.find_element("link text", link).click()
        left, right = texts(page, "#first-difference + .pair .call")
        assert "cents=126000" in left and "cents=125000" in right


@pytest.mark.parametrize("width", [1280, 380])
def test_long_reasoning_is_one_line_until_opened_and_then_scrolls_in_place(browser, width):
    plain = Plain()
    opening, *rest = attempt(plain.task, plain.steps).events
    thought = Event(actor="agent", kind="reasoning", text="x" * 5000 + "Let me check that again.\n" * 8000)
    events = [opening, thought, *rest]
    with RunStore.create(Path("run"), named(trials=1)) as store:
        add_tasks(store, [plain.task])
        store.add_trial(build_trial(plain.task, events, grade(plain.task, events, "done"), trial=1))
    with viewing("run") as url:
        emulate(browser, width)
        browser.get(f"{url}/trials/run?task={plain.task.id}&trial=1")
        folded = one(browser, ".reasoning")
        assert "205,000 characters" in folded.text and folded.size["height"] < 50
        one(browser, ".reasoning summary").click()
        assert "Let me check" in folded.text and folded.size["height"] < 450
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_filters_live_in_the_address(page):
    one(page, "#filters summary").send_keys(Keys.ENTER)
    Select(one(page, "select[name=passed]")).select_by_value("always")
    one(page, "input[name=q]").send_keys("REFUND", Keys.ENTER)
    eventually(lambda: query(page) == {"passed": "always", "q": "REFUND"})
    page.refresh()
    assert texts(page, ".grid tbody th") == [kiosk_task("gold").id]
    page.back()
    eventually(lambda: len(texts(page, ".grid tbody th")) == 2)


def test_the_keyboard_alone_goes_from_the_list_to_a_finding(page, site):
    page.get(site[0])
    while press(page, Keys.TAB).text != "first":
        assert page.switch_to.active_element.tag_name in ("a", "input")
    press(page, Keys.ENTER)
    eventually(lambda: page.title.startswith("first"))
    assert press(page, Keys.TAB, Keys.TAB).text == "Skip to the trials"
    moves = [
        (Keys.ENTER, Keys.TAB),
        (Keys.LEFT,),
        (Keys.DOWN, Keys.END),
        (Keys.DOWN,),
        (Keys.UP, Keys.HOME, Keys.RIGHT),
    ]
    places = [press(page, *keys).accessible_name.partition(":")[0] for keys in moves]
    plain, gold = kiosk_task().id, kiosk_task("gold").id
    assert places == [f"{task}, Trial {n}" for task, n in [(plain, 1), (plain, 1), (gold, 3), (gold, 3), (plain, 2)]]
    assert page.switch_to.active_element.value_of_css_property("outline-style") == "solid"
    assert len(texts(page, "a.cell[tabindex='0']")) == 1
    press(page, Keys.ENTER)
    eventually(lambda: "trial 2" in page.title)
    assert any(press(page, Keys.TAB).text.startswith("Line") for _ in range(9))
    press(page, Keys.ENTER)
    assert "cents=126000" in one(page, ".event:target").text


def test_the_keyboard_alone_sorts_the_list_and_compares_two_runs(page, site):
    page.get(site[0])
    one(page, "input[value=first]").send_keys(Keys.SPACE)
    assert not one(page, "#runs button").is_enabled()
    one(page, "#by-pass_at_1").send_keys(Keys.ENTER)
    for sort, scores in {"-pass_at_1": ["66.7%", "50.0%"], "pass_at_1": ["50.0%", "66.7%"]}.items():
        eventually(lambda: query(page) == {"sort": sort} and page.switch_to.active_element.text == "pass@1")  # noqa: B023
        assert [text[:5] for text in texts(page, ".runs tbody td:nth-child(3)")] == scores
        if sort.startswith("-"):
            press(page, Keys.ENTER)
    assert one(page, "input[value=first]").is_selected()
    one(page, "input:not(:checked)").send_keys(Keys.SPACE, Keys.ENTER)
    eventually(lambda: query(page) == {"a": "first", "b": ODD_NAME})
    one(page, ".versus a.cell").send_keys(Keys.END)
    assert press(page, Keys.LEFT).accessible_name.startswith(f"{kiosk_task().id} in B, Trial 1: fail")
    press(page, Keys.ENTER)
    eventually(lambda: texts(page, ".heads .badge") == ["pass", "fail"])


def test_a_fold_opens_and_the_wrong_argument_is_in_sight_without_it(page, site):
    page.get(f"{site[0]}/trials/first?task={kiosk_task().id}&trial=2&beside=1")
    assert "cents=126000 expected 125000" in one(page, ".pair .call:has(mark)").text
    folded = one(page, ".fold .call")
    assert not folded.is_displayed()
    one(page, ".fold summary").send_keys(Keys.ENTER)
    assert folded.is_displayed()


def test_it_follows_a_run_in_progress_and_keeps_the_focus(page):
    plain = Plain()
    run_of("live", (plain.task, plain.steps), trials=3)
    with RunStore.open(Path("live"), write=True) as store, viewing("live") as url:
        page.get(f"{url}/runs/live")
        page.execute_script("document.querySelector('a.cell').focus(); window.neverReloaded = true")
        assert "1 of 3 trials" in one(page, ".notice").text
        for number in (2, 3):
            store.add_trial(played(plain.task, [], number))
            eventually(lambda: len(texts(page, "a.cell")) == number)  # noqa: B023
        assert texts(page, ".notice") == [] and texts(page, ".metrics b")[0] == "33.3%"
        assert page.execute_script("return window.neverReloaded && document.activeElement.matches('a.cell.pass')")


def every_page(page, site):
    url, top = site
    page.get(url)
    yield
    for link in (
        ("link text", MARKUP),
        ("css selector", "a.cell.fail"),
        ("link text", "Compare with a passing trial"),
    ):
        page.get(page.find_element(*link).get_attribute("href"))
        yield
    page.get(url + compare_url("first", ODD_NAME))
    yield
    page.get(one(page, ".versus th a").get_attribute("href"))
    yield
    for file in ("report.html", "comparison.html", "board/index.html"):
        page.get((top / file).as_uri())
        yield


def test_markup_stays_text_and_no_page_loads_anything(page, site):
    for _ in every_page(page, site):
        [text] = texts(page, "main")
        assert MARKUP in text and "\u202e" not in text and texts(page, "#planted, img") == [] and page.title != "ran"
        assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_every_page_fits_a_phone_and_has_a_dark_theme(page, site):
    for _ in every_page(page, site):
        colours = set()
        for width, scheme in product((360, 700, 1280), ("light", "dark")):
            emulate(page, width, scheme)
            page.execute_script("document.querySelectorAll('details').forEach(part => part.open = true)")
            assert page.execute_script("return document.documentElement.scrollWidth") <= width, page.title
            colours.add(one(page, "body").value_of_css_property("background-color"))
        assert len(colours) == 2
