"""The viewer's pages, fetched without a browser."""

import re
import shutil
import signal
import subprocess
from pathlib import Path

import httpx2
import pytest

from tests.support.attempts import Plain, call, kiosk_task
from tests.support.browser import viewing
from tests.support.command import THINKINGBOX
from tests.support.runs import run_of, stored
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.web import paging

pytestmark = pytest.mark.heavy


def get(url, status=200, **options):
    answer = httpx2.get(url, trust_env=False, timeout=60, **options)
    assert answer.status_code == status, answer.text[-500:]
    return answer.text


def tasks_on(page):
    return re.findall(r'<th scope="row" class="tight">(.*?)</th>', page)


def test_the_command_serves_a_run_on_loopback_until_ctrl_c():
    stored(plain="PW")
    with subprocess.Popen([*THINKINGBOX, "view", "run", "--port", "0"], stderr=subprocess.PIPE, text=True) as viewer:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/runs/run", viewer.stderr.readline())[0]
            assert tasks_on(get(url)) == [kiosk_task().id]
            get(url, 421, headers={"Host": "rebound.example"})
        finally:
            viewer.send_signal(signal.SIGINT)
        assert "Traceback" not in viewer.communicate(timeout=60)[1]


@pytest.mark.parametrize("sample", ["run-format-1", "dual-format-1/run"])
def test_a_run_of_format_1_has_its_pages(sample):
    shutil.copytree(Path(__file__).parents[2] / "samples" / sample, "run")
    with RunStore.open(Path("run")) as store:
        trial = next(store.trials(events=True))
    with viewing(".") as url:
        assert trial.task in tasks_on(get(f"{url}/runs/run"))
        page = get(f"{url}/trials/run?task={trial.task}&trial={trial.trial}")
    assert all(event.tool in page for event in trial.events if event.kind == "call")


def test_a_page_reads_only_the_transcripts_that_it_shows(cli, monkeypatch):
    stored(plain="PW" * 10, gold="W" * 20)
    read, with_transcript = [], RunStore._with_transcript
    monkeypatch.setattr(RunStore, "_with_transcript", lambda *given: read.append(1) or with_transcript(*given))
    trial = f"/trials/run?task={kiosk_task().id}&trial=2"
    with viewing(".") as url:
        for path, transcripts in {"/": 0, "/runs/run": 0, trial: 1, f"{trial}&beside=1": 2}.items():
            read.clear()
            get(url + path)
            assert len(read) == transcripts
    for flags, transcripts in [((), 0), (("--html", "page.html"), 2)]:
        read.clear()
        cli("report", "run", *flags)
        assert len(read) == transcripts


def test_the_grid_is_filtered_and_paged_with_the_most_failures_first(monkeypatch):
    monkeypatch.setattr(paging, "_MIN_ROWS", 1)
    monkeypatch.setattr(paging, "_MAX_ROWS", 2)
    stored(plan={"trials": 2}, plain="PP", gold="PR", two_requests="WW")
    plain, gold, both = (kiosk_task(variant).id for variant in ("plain", "gold", "two_requests"))
    expected = {
        "": [both, gold],
        "page=2": [plain],
        "page=99": [plain],
        "finding=wrong_value": [both],
        "rule=kiosk/GEN-1": [gold],
        "workflow=kiosk/refund&passed=sometimes": [gold],
        "tag=none&rule=/": [],
    }
    with viewing("run") as url:
        assert {query: tasks_on(get(f"{url}/runs/run?{query}")) for query in expected} == expected
        assert "?page=2&amp;domain=kiosk#tasks" in get(f"{url}/runs/run?domain=kiosk")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/runs/rnu", "Did you mean"),
        ("/runs/..%2Fsecret", "Unknown run"),
        ("/runs/run?page=two", "must be a number"),
        ("/runs/broken", "is damaged"),
        ("/trials/run?task=nothing", "Unknown task"),
        (f"/trials/run?task=kiosk-003&trial={10**30}", "has no trial"),
        ("/docs", "Not Found"),
    ],
)
def test_what_cannot_be_shown_says_why(path, cause):
    stored(folder="runs/run", plain="PW")
    stored(folder="secret", plain="PW")
    Path("runs/broken").mkdir()
    Path("runs/broken/run.sqlite").write_text("Not a database, at all.")
    with viewing("runs") as url:
        assert cause in get(url + path, 404) and "is damaged" in get(url)


def test_every_kind_of_run_and_trial_has_a_page(cli):
    plain = Plain()
    crash, secret = [call("self_test", code="short circuit")], [plain.tell.model_copy(update={"say": "773 555 0182"})]
    shredding = [call("shred_pass", pass_id=plain.strangers_pass["id"]), plain.deposit, plain.deposit]
    run_of("runs/odd", *((plain.task, steps) for steps in ([], crash, secret, shredding, plain.swapping(plain.verify))))
    run_of("runs/unbuilt")
    run_of("runs/unrun", tasks=[plain.task])
    for name, flags in {
        "one": ("-k", 1),
        "short": ("-k", 9, "--stop-on-fail"),
        "right": ("-k", 2, "--agent", "reference"),
    }.items():
        cli("eval", "--domain", "kiosk", "--workers", 1, "-o", f"runs/{name}", *flags)
    with viewing("runs") as url:
        for run in Path("runs").glob("[!.]*"):
            assert f'href="/runs/{run.name}"' in get(url) and "Tasks and trials" in get(f"{url}/runs/{run.name}")
            cli("report", run, "--html", "page.html", "--markdown", "--junit", "tests.xml")
        for trial in range(1, 6):
            for beside in ("", "reference", "2"):
                page = get(f"{url}/trials/odd?task={plain.task.id}&trial={trial}&beside={beside}")
                assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))


def test_the_page_to_share_holds_no_seed_address_or_path(cli, endpoint):
    cli(
        "eval",
        "--domain",
        "kiosk",
        "-k",
        2,
        "--workers",
        1,
        "--fresh",
        "my secret",
        "-o",
        Path.cwd() / "run",
        *endpoint.flags,
    )
    cli("report", Path.cwd() / "run", "--html", "page.html")
    page = Path("page.html").read_text()
    assert page.count('class="card sample"') == 5 and re.findall(r'href="(?!#|data:)', page) == []
    assert [private for private in ("my secret", endpoint.url, str(Path.cwd()), "<script") if private in page] == []
