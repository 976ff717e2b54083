"""On a tiny suite of our own, in the format of microsoft/thinkingbox-data."""

import json
import os
from pathlib import Path

import pytest

from tests.support.bench import BENCH, BOTH, RUBRIC, SUITE, check_out, with_models
from tests.support.endpoint import calls, error, says
from tests.support.suites import edit, messages, verdict_of
from tests.support.wires import history, instructions
from thinkingbox import InputError, load_task, task_ids

pytestmark = pytest.mark.heavy

CASES = "data/dataset/test_case/depot/depot_group1.py"


@pytest.fixture(autouse=True)
def checkout(monkeypatch):
    check_out(monkeypatch)


def holding(*parcels, days=7):
    def agent(episode):
        for parcel in parcels:
            more = {"note": "Other words", "labels": ["b", "a"]} if parcel == "P1" else {}
            episode.call("hold_parcel", {"parcel_id": parcel, "days": days, **more})

    return agent


def test_the_golden_calls_pass_and_an_idle_agent_passes_only_what_needs_no_change(cli):
    assert task_ids(suite=BENCH) == [BOTH, RUBRIC, "depot-test_ask_001"]
    for agent, passed in {"reference": 6, "idle": 2}.items():
        assert cli("eval", *SUITE, "--agent", agent, "-k", 2, "-o", agent, "--json").json["passed"] == passed
    printed = cli("report", "idle").out
    assert "on thinkingbox-bench v1" in printed and "not by Typesense" in printed and "No judge was named" in printed
    cli("report", "idle", "--html", "page.html")
    page = Path("page.html").read_text()
    assert "not by Typesense" in page and str(Path.cwd()) not in page
    assert cli("regrade", "idle", "-o", "again", "--json").json["passed"] == 2


def test_the_verdict_is_the_benchmarks_and_our_findings_explain_it():
    assert verdict_of(BOTH, BENCH, holding("P1", "P2")).outcome == "pass"
    wrong = verdict_of(BOTH, BENCH, holding("P1", "P2", days=9))
    assert messages(wrong) == [f"depot_holds {key}: days is 9 and should be 7." for key in "12"]
    assert not wrong.ruling.only_ids


def test_each_call_has_its_own_effects_and_no_trial_sees_anothers():
    def agent(episode):
        for arguments in ({"parcel_id": "P1", "days": 7}, {"parcel_id": "P9"}, {}, {"parcel_id": "P2", "days": 7}):
            episode.call("hold_parcel", arguments)
        seen.append([(event.error, [effect.key for effect in event.effects]) for event in episode.events[1:]])

    seen = []
    for _ in range(2):
        verdict_of(BOTH, BENCH, agent)
    assert seen == [[(False, ["1"]), (True, []), (True, []), (False, ["2"])]] * 2


def test_a_trial_that_fails_only_on_generated_ids_is_flagged(cli, endpoint, side):
    holds = [{"parcel_id": "P2", "days": 7}, {"parcel_id": "P1", "days": 7, "labels": ["a", "b"]}]
    turns = iter([calls(*(("hold_parcel", hold) for hold in holds)), says("Held. <DONE>")])
    endpoint.answer = lambda request: next(turns)
    assert (
        "In 1 of 1 failure, the benchmark's check objects only to the ids of new rows"
        in with_models(cli, endpoint, side, BOTH).out
    )
    [row] = cli("export", "run").lines
    assert (row["outcome"], row["state_correct"], row["ruling"]["only_ids"]) == ("fail", False, True)


def test_the_agent_neither_sees_nor_reaches_a_reserved_or_unlisted_tool():
    def agent(episode):
        assert [tool.name for tool in episode.tools()] == ["RaiseAlarm", "hold_parcel", "depot_search_policy"]
        for tool in ("__reserved__geteffects", "__reserved__init", "empty_depot"):
            result = episode.call(tool)
            assert result.error and result.text.count("__reserved__") == tool.count("__reserved__")
        assert episode.call("hold_parcel", {"parcel_id": "P9"}).error
        episode.call("RaiseAlarm")
        assert episode.ended

    assert verdict_of(BOTH, BENCH, agent).stop_reason == "done"


def test_the_policy_is_searched_by_us_unless_typesense_is_configured(cli, monkeypatch):
    found = []

    def agent(episode):
        found.append(json.loads(episode.call("depot_search_policy", {"query": "a crushed box"}).text))

    verdict_of(BOTH, BENCH, agent)
    cli("eval", BOTH, *SUITE, "-k", 1, "-o", "ours")
    assert not Path("torn-down").exists()
    monkeypatch.setenv("TYPESENSE_API_KEY", "local")
    verdict_of(BOTH, BENCH, agent)
    assert found == [
        {"snippets": [{"source": "Damage.md", "text": "Photograph a crushed box before it is opened."}]},
        {"indexed": ["Holds.md", "Damage.md"]},
    ]
    assert Path("torn-down").read_text() == "local"
    assert cli("eval", BOTH, *SUITE, "-k", 1, "--json").json["departures"] == []
    assert "changed since it began" in cli("eval", "--resume", "ours", status=2).err


def test_a_model_plays_the_benchmarks_user_for_ten_answers_at_most(cli, endpoint, side):
    endpoint.answer, side.answer = lambda request: says("Which?"), lambda request: says("P1, as of 2031.")
    with_models(cli, endpoint, side, BOTH)
    assert instructions(endpoint.requests[0]) == "Be brief. Close with <DONE>.\n\nYou run a parcel depot."
    assert "You are Mira." in instructions(side.requests[0])
    assert (len(endpoint.requests), len(side.requests)) == (11, 10)


@pytest.mark.parametrize(("answer", "outcome"), [(says("YES"), "pass"), (says("NO"), "fail"), (None, "error")])
@pytest.mark.parametrize("later", [False, True])
def test_a_rubric_on_the_last_message_decides(cli, endpoint, side, short_waits, answer, outcome, later):
    script = [says("Sure?"), calls(("hold_parcel", {"parcel_id": "P1", "days": 7})), says("Seven days. <DONE>")]
    endpoint.answer = lambda request: script[sum(kind in ("assistant", "call") for kind, _ in history(request))]

    def on_the_side(request):
        asked = history(request)[-1][1]
        if "hold is for seven days" not in asked:
            return says("Yes")
        assert "Seven days." in asked and "Sure?" not in asked
        return answer or error(500, "Down.")

    side.answer = on_the_side
    judge = ("--judge-model", "openai-compatible/judge", "--judge-base-url", side.url, "--max-retries", 0)
    with_models(cli, endpoint, side, RUBRIC, *judge * (not later), status=3 * (outcome == "error" and not later))
    if later:
        cli("eval", "--resume", "run", *judge, status=3 * (outcome == "error"))
    [row] = cli("export", "run").lines
    assert (row["outcome"], row["state_correct"]) == (outcome, True)


def test_what_it_cannot_do_is_refused(cli, monkeypatch):
    assert "with --user-model" in cli("eval", *SUITE, "--agent-command", "true", status=2).err
    assert "with --user-model" in cli("play", "start", BOTH, *SUITE, status=2).err
    assert "no fresh twins" in cli("eval", *SUITE, "--fresh", 1, status=2).err
    assert "its own verdict" in cli("validate", *SUITE, status=2).err
    assert "is not a checkout" in cli("tasks", "--suite", "thinkingbox-bench:.", status=2).err
    assert "thinkingbox-bench:PATH" in cli("tasks", "--suite", "thinkingbox-bench", status=2).err
    monkeypatch.delenv("THINKINGBOX_BENCH_PYTHON")
    assert "Set THINKINGBOX_BENCH_PYTHON" in cli("tasks", *SUITE, status=2).err


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (CASES, "    validate_rubrics_yesno(x, judge)\n", "    assert x.response\n", "test code is never run"),
        (CASES, "    query: Hold P1", "    history: a.yaml\n    query: Hold P1", "line 32: test_hold_002 sets history"),
        (CASES, "def test_ask_001", "def test_ask_002", "it lists test_ask_001"),
        (
            "data/servers/depot_servers/stand_in_fastmcp.py",
            "import json",
            "import fastmcp9",
            "No module named 'fastmcp9'",
        ),
        ("data/servers/servers.yaml", '"-m", ', "", "is not {python} -m MODULE"),
    ],
)
def test_a_checkout_that_differs_is_refused_with_the_cause(file, old, new, message):
    edit(file, old, new)
    with pytest.raises(InputError) as raised:
        load_task(BOTH, suite=BENCH)
    assert message in str(raised.value)


@pytest.mark.slow
def test_the_real_checkout_gives_the_scores_of_its_own_grader(cli, monkeypatch):
    if not (root := os.environ.get("THINKINGBOX_BENCH_CHECKOUT")):
        pytest.skip("THINKINGBOX_BENCH_CHECKOUT must name a checkout of microsoft/thinkingbox-data with its .venv.")
    monkeypatch.delenv("THINKINGBOX_BENCH_PYTHON")
    for agent, passed in {"reference": 507, "idle": 1}.items():
        summary = cli("eval", "--suite", f"thinkingbox-bench:{root}", "--agent", agent, "-k", 1, "--json").json
        assert (summary["tasks"], summary["passed"], summary["errored"]) == (507, passed, 0)
