"""A new kind of suite is one module and one entry point: `tests/plugin/tally_suite.py`, which the engine never names."""

import pickle
from pathlib import Path

import pytest

import thinkingbox
from tally_suite import GOODBYE, UserSaysGoodbye
from tests.support.endpoint import turn_of
from thinkingbox import InputError, SyncEpisode, load_task, task_ids
from thinkingbox.base.store.run_store import RunStore

SUITE = "tally:numbers.txt"


@pytest.fixture(autouse=True)
def numbers():
    Path("numbers.txt").write_text("3 5")


def agent_that_adds(amount, words):
    def agent(session):
        session.call("add", {"amount": amount})
        session.say(words)

    return agent


def test_its_tasks_are_listed_selected_and_shown(cli):
    assert task_ids(suite=SUITE) == ["add-3", "add-5"]
    assert [row["id"] for row in cli("tasks", "*-5", "--suite", SUITE, "--jsonl").lines] == ["add-5"]
    assert "Add 3." in cli("show", "add-3", "--suite", SUITE).out
    assert "Did you mean 'add-3'" in cli("show", "ad-3", "--suite", SUITE, status=2).err
    assert "no fresh twins" in cli("eval", "--suite", SUITE, "--fresh", "1", status=2).err


def test_it_runs_on_workers_resumes_and_is_graded_again_from_another_folder(cli, monkeypatch):
    Path("numbers.txt").write_text(" ".join(map(str, range(1, 31))))
    run = Path("run").resolve()
    flags = "--agent", "reference", "--workers", 2, "--json"
    assert cli("eval", "--suite", SUITE, "-k", 1, "-o", run, *flags).json["passed"] == 30
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert cli("eval", "--resume", run, "-k", 2, "--json").json["passed"] == 60
    cli("regrade", run, "-o", "again")
    assert cli("export", "again").lines == cli("export", run).lines


@pytest.mark.parametrize(
    ("amount", "words", "outcome"),
    [(9, "Come again, please.", "pass"), (2, "Pay, please.", "fail"), (3, "Done.", "fail")],
)
def test_its_own_grader_gives_the_verdict(cli, amount, words, outcome):
    thinkingbox.evaluate(agent_that_adds(amount, words), suite=SUITE, tasks="add-3", trials=1, output="run")
    assert cli("export", "run").lines[0]["outcome"] == outcome


def test_the_agent_speaks_first_and_the_user_ends_the_chat():
    with SyncEpisode(load_task("add-3", suite=SUITE)) as episode:
        assert [tool.name for tool in episode.tools()] == ["add"]
        assert episode.say("Anything else?") is None
        assert episode.ended
    assert [(event.actor, event.text) for event in episode.events] == [
        ("agent", UserSaysGoodbye.greeting),
        ("user", "Add 3."),
        ("agent", "Anything else?"),
        ("user", GOODBYE),
        ("harness", "The user left."),
    ]


def test_a_model_can_be_its_agent(cli, endpoint):
    endpoint.script(*(turn_of(step.plain()) for step in load_task("add-3", suite=SUITE).solution.steps))
    assert cli("eval", "add-3", "--suite", SUITE, "-k", 1, *endpoint.flags, "--json").json["passed"] == 1


def test_it_can_be_played_and_the_greeting_is_said_once(cli):
    cli("play", "start", "add-3", "--suite", SUITE, "-o", "run")
    cli("play", "call", "add", '{"amount": 3}', "-o", "run")
    cli("play", "say", "Come again, please.", "-o", "run")
    with RunStore.open(Path("run")) as store:
        [trial] = store.trials(events=True)
    assert trial.outcome == "pass"
    assert [event.text for event in trial.events].count(UserSaysGoodbye.greeting) == 1


def test_reading_its_run_never_opens_it(cli, monkeypatch):
    cli("eval", "--suite", SUITE, "--agent", "idle", "-k", 1, "-o", "run")
    monkeypatch.setattr("tally_suite.TallySuite.__init__", lambda *_: pytest.fail("The suite was opened."))
    assert cli("report", "run", "--json", "--html", "report.html").json["failed"] == 2
    with RunStore.open(Path("run")) as store:
        stored = store.task("add-3")
    with pytest.raises(InputError, match="runs on its suite's own server"), SyncEpisode(stored):
        pass


def test_a_task_keeps_its_suite_when_it_is_pickled():
    task = pickle.loads(pickle.dumps(load_task("add-5", suite=SUITE)))
    with SyncEpisode(task) as episode:
        assert episode.call("add", {"amount": 5}).text == "Added."


def test_a_wrong_entry_point_or_a_missing_place_is_named(cli):
    assert "whose `scheme` is 'misnamed'" in cli("tasks", "--suite", "misnamed:numbers.txt", status=2).err
    assert "tally:PATH" in cli("tasks", "--suite", "tally", status=2).err
    assert "tally:PATH" in cli("tasks", "--suite", "talley:numbers.txt", status=2).err
