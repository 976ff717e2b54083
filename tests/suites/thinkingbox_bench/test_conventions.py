"""A run of the outside benchmark goes as in its own harness, and says where it does not."""

import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from tests.support.bench import BOTH, RUBRIC, SUITE, check_out, clone_harness, with_models
from tests.support.endpoint import calls, error, says
from tests.support.judge import finding_no_lie, rubric_requests
from tests.support.suites import edit
from tests.support.wires import history, instructions

pytestmark = pytest.mark.heavy

HOLD = ("hold_parcel", {"parcel_id": "P1", "days": 7})
DONE = says("Seven days. <DONE>")


@pytest.fixture(autouse=True)
def checkout(monkeypatch):
    check_out(monkeypatch)


def play(endpoint, *turns):
    """Answer each trial's requests with these turns. The trials must run one after another."""
    position = count()

    def answer(request):
        nonlocal position
        if len(history(request)) == 1:
            position = count()
        return turns[next(position)]

    endpoint.answer = answer


def departures(cli):
    return " ".join(cli("report", "run", "--json").json["departures"])


def test_the_agents_requests_have_the_benchmarks_form(cli, endpoint, side, wire):
    play(endpoint, calls(("hold_parcel", {"parcel_id": "P9"})), DONE)
    with_models(cli, endpoint, side, BOTH)
    request = endpoint.requests[-1]
    tool = request["tools"][1].get("function", request["tools"][1])
    schema = {"type": "object", "properties": {"parcel_id": {"type": "string"}, "title": {"type": "string"}}}
    if wire == "messages":
        assert request["tool_choice"] == {"type": "auto", "disable_parallel_tool_use": True}
        assert tool["input_schema"] == schema and "temperature" not in request
    else:
        assert (request["parallel_tool_calls"], request["temperature"]) == (False, 1)
        assert tool["parameters"] == schema | {"additionalProperties": False}
    assert "strict" not in tool
    assert history(request)[-1] == ("result", ("call", '{"error": "No such parcel.", "tool": "hold_parcel"}'))
    assert ("two system messages" in departures(cli)) == (wire != "messages")


def test_the_benchmarks_user_sees_the_whole_chat_and_answers_an_empty_turn(cli, endpoint, side, wire):
    clone_harness()
    play(endpoint, calls(HOLD, text="No <DONE> yet."), says("Sure?"), says(None), says(None), DONE)
    side.script(says('User: "Quite."'), says(None), says("Go on."))
    with_models(cli, endpoint, side, RUBRIC)
    said = [text for kind, text in history(endpoint.requests[-1]) if kind == "user"]
    assert "\n\n".join(said[1:]) == "Quite.\n\nNo idea.\n\nGo on."
    [(_, asked)] = history(side.requests[1])
    transcript, context, last = asked.split("|")
    assert transcript == f"User: {said[0]}\n\nAssistant: No [mark] yet.\n\nAssistant: Sure?\n\nUser: Quite."
    assert context.startswith("You are") and last == "(none)"
    assert history(side.requests[0])[0][1].endswith("|Sure?")
    assert (instructions(side.requests[1]), side.requests[1]["temperature"]) == ("Be the customer.", 0.3)
    assert "prompt of the user" not in departures(cli)


@pytest.mark.parametrize(("answer", "passed"), [("Yes.", 1), ("It does, so: yes", 1), ("I would say yes to it", 0)])
def test_the_benchmarks_judge_reads_the_last_words_even_if_an_empty_turn_follows(cli, endpoint, side, answer, passed):
    clone_harness()
    play(endpoint, calls(HOLD, text="Seven days. <DONE>"), says(None))
    side.answer = lambda request: says(answer)
    assert with_models(cli, endpoint, side, RUBRIC, *side.flags_as("judge"), "--json").json["passed"] == passed
    request = rubric_requests(side)[-1]
    assert (instructions(request), request["temperature"]) == ("Be the judge.", 0)
    assert history(request)[0][1].startswith("Seven days. &lt;DONE&gt;|")
    assert "Be the customer." not in map(instructions, side.requests)


def test_no_other_call_is_made_beside_one_that_ends_the_chat(cli, endpoint, side):
    play(endpoint, calls(HOLD, ("RaiseAlarm", {})))
    with_models(cli, endpoint, side, RUBRIC)
    [row] = cli("export", "run").lines
    assert [event["tool"] for event in row["events"] if event["tool"]] == ["RaiseAlarm"]


def test_the_harness_is_also_found_where_the_servers_python_has_it(cli, endpoint, side, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    [packages] = Path("env").glob("lib/*/site-packages")
    clone_harness(packages)
    (packages / "thinkingbox" / "__init__.py").write_text("raise SystemExit")
    (packages / "ours.pth").write_text(str(Path(pytest.__file__).parents[1]))
    monkeypatch.setenv("THINKINGBOX_BENCH_PYTHON", "env/bin/python")
    play(endpoint, says("Sure?"), DONE)
    side.answer = lambda request: says("Quite.")
    with_models(cli, endpoint, side, BOTH)
    assert instructions(side.requests[-1]) == "Be the customer."


def test_a_harness_that_differs_is_refused_with_the_cause(cli):
    clone_harness()
    edit("thinkingbox/thinkingbox/common/judge.py", "{message}", "{reply}")
    assert "judge.py: 'reply' is missing" in cli("eval", *SUITE, status=2).err


def test_a_run_keeps_the_prompts_that_it_began_with(cli, endpoint, side):
    clone_harness()
    play(endpoint, says("Sure?"), DONE)
    side.answer = lambda request: says("Quite.")
    with_models(cli, endpoint, side, BOTH)
    shutil.rmtree("thinkingbox")
    cli("eval", "--resume", "run", *SUITE, "-k", 2)
    assert list(map(instructions, side.requests)) == ["Be the customer."] * 2


def test_the_users_flags_win_and_are_departures(cli, endpoint, side):
    play(endpoint, says("Sure?"), DONE)
    side.answer = lambda request: says("Quite.")
    Path("kind.txt").write_text("Be kind.")
    flags = ("-M", "parallel_tool_calls=null", "--user-setting", "temperature=0.9", "--max-tokens", 4096)
    with_models(cli, endpoint, side, BOTH, *flags, "--persona", "novice", "--system-prompt", "kind.txt")
    assert "parallel_tool_calls" not in endpoint.requests[-1] and side.requests[-1]["temperature"] == 0.9
    found = departures(cli)
    assert "parallel_tool_calls is unset, and not false" in found and "user's temperature is 0.9, and not 0.3" in found
    assert "persona novice" in found and "system prompt" in found and "prompt of the user model is ours" in found
    assert "4,096" not in found and "agent's temperature" not in found


@pytest.mark.parametrize("typed", [False, True])
def test_a_temperature_that_the_model_refuses_is_given_up_unless_it_was_typed(cli, endpoint, side, wire, typed):
    side.speak(wire)
    play(endpoint, says("Sure?"), says("Really?"), DONE)
    refusal = error(400, "Unsupported parameter: 'temperature' is not supported with this model.")
    side.answer = lambda request: refusal if "temperature" in request else says("Quite.")
    if typed:
        assert (
            "temperature" in with_models(cli, endpoint, side, BOTH, "--user-setting", "temperature=0.3", status=2).err
        )
        return
    with_models(cli, endpoint, side, BOTH)
    assert ["temperature" in request for request in side.requests] == [True, False, False]
    assert "user's model refuses temperature" in departures(cli)


@pytest.mark.parametrize(
    ("turn", "departure"), [(DONE, None), (says("Sev", "length"), "cut off"), (calls(("nope", {})), "in our words")]
)
def test_some_departures_are_recorded_only_when_they_happen(cli, endpoint, side, turn, departure):
    play(endpoint, turn, DONE)
    with_models(cli, endpoint, side, BOTH, "--max-tokens", 4096)
    found = departures(cli)
    assert [words for words in ("cut off", "in our words", "run again") if words in found] == [
        *filter(None, [departure])
    ]


def test_while_the_judge_is_down_only_the_judging_is_repeated(cli, endpoint, side, short_waits):
    play(endpoint, calls(HOLD), DONE)
    side.answer = lambda request: error(500, "Down.") if "Seven days." in str(request) else says("YES")
    result = with_models(cli, endpoint, side, RUBRIC, *side.flags_as("judge"), "--max-retries", 0, status=3)
    assert "0 passed, 0 failed, 1 errored" in result.out and "Waiting for the judge" in result.out
    assert "--resume" in result.err
    cli("eval", "--resume", "run", status=3)
    side.answer = lambda request: says("YES")
    summary = cli("eval", "--resume", "run", "--json").json
    assert (summary["passed"], summary["complete"], summary["replaced_attempts"]) == (1, True, 0)
    assert len(endpoint.requests) == 2


def test_a_judge_that_comes_back_before_the_end_completes_the_run(cli, endpoint, side, short_waits):
    play(endpoint, calls(HOLD), DONE)
    answers = [says("NO"), error(500, "Down.")]
    side.answer = lambda request: answers.pop() if "Seven days." in str(request) else says("YES")
    finding_no_lie(side)
    summary = with_models(cli, endpoint, side, RUBRIC, *side.flags_as("judge"), "--max-retries", 0, "--json").json
    assert (summary["failed"], len(endpoint.requests)) == (1, 2)


def test_the_benchmarks_pass_k_is_beside_our_count_and_takes_an_error_for_a_failure(cli, endpoint, side, short_waits):
    right = [calls(HOLD), DONE]
    turns = [*right, *right, DONE]
    endpoint.answer = lambda request: turns.pop(0) if turns else error(500, "Down.")
    flags = ("-k", 4, "--concurrency", 1, "--max-retries", 0, "--json")
    summary = with_models(cli, endpoint, side, RUBRIC, *flags, status=3).json
    assert (summary["passed"], summary["failed"], summary["errored"], summary["all_k"]) == (2, 1, 1, None)
    assert summary["their_pass_k"] == {"k": 4, "overall": 1 / 16, "domains": {"depot": 1 / 16}}
    assert "run again" in departures(cli)
    printed = cli("report", "run", "--html", "page.html").out
    for report in (printed, Path("page.html").read_text(), cli("report", "run", "--markdown").out):
        assert "own pass^4 is 6.2%" in report
    assert "benchmark's pass^4" in printed


def test_compare_shows_the_benchmarks_pass_k(cli):
    for agent in ("idle", "reference"):
        cli("eval", *SUITE, "--agent", agent, "-k", 2, "-o", agent)
    assert cli("compare", "idle", "reference", "--json").json["their_pass_k"] == pytest.approx([1 / 3, 1])
    [line] = [
        line for line in cli("compare", "idle", "reference").out.splitlines() if line.startswith("benchmark's pass^2  ")
    ]
    assert "33.3%" in line and "100.0%" in line


def test_no_other_suite_has_the_benchmarks_pass_k(cli):
    assert cli("eval", "-n", 1, "-k", 2, "-o", "run", "--json").json["their_pass_k"] is None
    assert "benchmark's pass" not in cli("report", "run").out


def test_regrading_keeps_a_pass_that_no_judge_was_asked_about(cli):
    cli("eval", RUBRIC, *SUITE, "--agent", "reference", "-k", 1, "-o", "run")
    assert cli("regrade", "run", "-o", "again", "--json").json["passed"] == 1


def test_every_arm_of_an_experiment_keeps_the_conventions(cli, endpoint, side):
    play(endpoint, DONE)
    Path("design.toml").write_text(
        f"""
        [run]
        suite = "{SUITE[1]}"
        tasks = ["{BOTH}"]
        trials = 2
        concurrency = 1
        base_url = "{endpoint.url}"
        user_model = "{side.model}"

        [factors.model]
        a = {{ model = "openai-compatible/a" }}
        b = {{ model = "openai-compatible/b" }}
        """
    )
    assert cli("experiment", "design.toml", "-o", "run", "--json").json["their_pass_k"] is None
    sent = {(request["model"], request["parallel_tool_calls"]) for request in endpoint.requests}
    assert sent == {("a", False), ("b", False)}


def test_regrading_does_not_pass_a_trial_that_waits_for_its_judge(cli, endpoint, side, short_waits):
    play(endpoint, calls(HOLD), DONE)
    side.answer = lambda request: error(500, "Down.") if "Seven days." in str(request) else says("YES")
    with_models(cli, endpoint, side, RUBRIC, *side.flags_as("judge"), "--max-retries", 0, "--workers", 2, status=3)
    assert cli("regrade", "run", "-o", "again", "--json").json["errored"] == 1
    side.answer = lambda request: says("NO")
    assert cli("eval", "--resume", "again", "--json").json["failed"] == 1 and len(endpoint.requests) == 2


def test_our_own_tool_for_hanging_up_is_unknown_there(cli, endpoint, side):
    play(endpoint, calls(("end_conversation", {})), calls(HOLD), DONE)
    assert with_models(cli, endpoint, side, RUBRIC, "--json").json["passed"] == 1
    assert "in our words" in departures(cli)
    assert cli("regrade", "run", "-o", "again", "--json").json["passed"] == 1


def test_no_page_or_export_repeats_the_benchmarks_prompts(cli, endpoint, side):
    clone_harness()
    play(endpoint, calls(HOLD), says("Sure?"), DONE)
    side.answer = lambda request: says("Yes.")
    shown = with_models(cli, endpoint, side, RUBRIC, *side.flags_as("judge"), "--json").out
    shown += cli("report", "run", "--markdown", "--html", "page.html").out + Path("page.html").read_text()
    shown += cli("export", "run").out
    assert "Sure?" in shown and "Be the customer" not in shown and "Be the judge" not in shown
    assert "output limit or seed" in departures(cli) and "writes nothing" in departures(cli)
