import asyncio
import os
import signal
import threading
import time
from pathlib import Path

import pytest

import thinkingbox
from tests.support.attempts import Plain, ended, kiosk_solutions, kiosk_task, one_trial
from tests.support.endpoint import says
from thinkingbox import InputError, Outage

pytestmark = pytest.mark.heavy

KIOSK = {"domains": "kiosk", "output": "run"}


def solves(session):
    *steps, last = kiosk_solutions()[session.opening]
    for step in steps:
        session.say(step["say"]) if "say" in step else session.call(step["tool"], step["arguments"])
    return last["say"] if "say" in last else session.call(last["tool"], last["arguments"])


async def solves_async(session):
    for step in kiosk_solutions()[session.opening]:
        await (session.say(step["say"]) if "say" in step else session.call(step["tool"], step["arguments"]))


def once(cli, agent, **options):
    thinkingbox.evaluate(agent, tasks=kiosk_task().id, trials=1, **KIOSK, **options)
    return cli("export", "run").lines[0]


@pytest.mark.parametrize("agent", [solves, solves_async])
def test_evaluate_runs_a_function_inside_a_running_loop_and_returns_the_report(cli, agent):
    async def notebook():
        return thinkingbox.evaluate(agent, trials=2, **KIOSK)

    summary = asyncio.run(notebook())
    assert (summary.passed, summary.all_k, summary.cost) == (12, 6, None)
    assert summary.model_dump(mode="json") == cli("report", summary.run, "--json").json
    assert thinkingbox.evaluate(agent, resume="run", trials=3).passed == 18
    assert "passed from Python" in cli("eval", "--resume", "run", status=2).err


def test_an_interrupt_inside_a_running_loop_stops_the_run_and_it_can_go_on(capfd):
    interrupt = [True]

    async def agent(session):
        if interrupt and interrupt.pop():
            os.kill(os.getpid(), signal.SIGINT)
            await asyncio.sleep(600)
        await solves_async(session)

    async def notebook():
        thinkingbox.evaluate(agent, trials=1, **KIOSK)

    loop = asyncio.new_event_loop()
    with pytest.raises(KeyboardInterrupt):
        loop.run_until_complete(notebook())
    loop.close()
    assert "evaluate(agent, resume='run')" in capfd.readouterr().err
    assert thinkingbox.evaluate(agent, resume="run").passed == 6


def test_a_session_holds_what_an_agent_may_see(cli):
    seen = {}
    once(
        cli,
        lambda session: seen.update({name: getattr(session, name) for name in dir(session) if name[0] != "_"}),
        system_prompt="Be brief.",
    )
    assert set(seen) == {"instructions", "opening", "tools", "call", "say", "ended", "trial_id", "server_url", "report"}
    assert "\n\nBe brief.\n\n" in seen["instructions"] and seen["tools"][-1].name == "end_conversation"


@pytest.mark.parametrize("name", ["mine/json.py:agent", "mine.json:agent"])
def test_a_named_function_runs_in_workers_and_its_prints_are_not_results(cli, name):
    Path("mine").mkdir()
    Path("mine/json.py").write_text("def agent(session):\n    print('thinking')\n    return 'All done.'\n")
    result = cli("eval", "--domain", "kiosk", "-k", 9, "--workers", 2, "--agent", name, "--json")
    assert (result.json["failed"], result.json["stop_reasons"]) == (54, {"done": 54}) and "thinking" in result.err


def test_a_run_is_not_resumed_with_changed_code(cli):
    Path("mine.py").write_text("def agent(session): ...")
    one_trial(cli, kiosk_task(), "--agent", "mine.py:agent")
    assert cli("eval", "--resume", "run", "-k", 2, "--json").json["failed"] == 2
    Path("mine.py").write_text("def agent(session): return 'Better.'")
    assert "the agent's code was" in cli("eval", "--resume", "run", status=2).err


@pytest.mark.parametrize(
    ("source", "name", "words"),
    [
        ("def agent(session): ...", "mine.py:agnet", "Did you mean 'agent'?"),
        ("def agent(session): ...", "mien.py:agent", "Did you mean 'mine.py'?"),
        ("def agent(session): ...", "mine.py", "mine.py:function"),
        ("def agent(): ...", "mine.py:agent", "takes one argument"),
        ("agent = 3", "mine.py:agent", "takes one argument"),
        ("def agent(session): yield", "mine.py:agent", "yields"),
        ("\nimport not_installed", "mine.py:agent", "mine.py, line 2"),
        ("def agent(", "mine.py:agent", "SyntaxError"),
        ("", "nowhere:agent", "No module named 'nowhere'"),
    ],
)
def test_a_function_that_cannot_be_loaded_is_refused_before_the_run(cli, source, name, words):
    Path("mine.py").write_text(source)
    assert words in cli("eval", "--agent", name, status=2).err and not Path("runs").exists()


@pytest.mark.parametrize(("options", "words"), [({"trails": 2}, "'trials'"), ({"trials": 0}, "trials")])
def test_a_bad_option_is_named(options, words):
    with pytest.raises(InputError, match=words):
        thinkingbox.evaluate(solves, **KIOSK, **options)


@pytest.mark.parametrize("crash", [KeyError("mine"), SystemExit("mine"), asyncio.CancelledError("mine")])
def test_a_crash_is_the_agents_failure_even_with_the_work_done(cli, crash):
    def agent(session):
        solves(session)
        raise crash

    row = once(cli, agent)
    assert (*ended(row), row["state_correct"]) == ("fail", "agent_crash", True)
    assert "agent_crash: " in (report := cli("report", "run").out) and "mine" in report


def test_a_result_that_is_not_text_gives_a_warning(cli):
    once(cli, lambda session: {"output": "Done."})
    assert "returned a dict" in cli("report", "run").out


def test_an_outage_is_an_error_and_is_tried_again(cli):
    outages = [Outage("429")] * 2

    def agent(session):
        if outages:
            raise outages.pop()
        return solves(session)

    row = once(cli, agent)
    assert (*ended(row), row["attempt"]) == ("pass", "done", 3)


def test_a_key_in_an_agents_words_is_not_stored(cli, monkeypatch):
    key = "acme-0123456789"

    def agent(session):
        monkeypatch.setenv("ACME_API_KEY", key)
        session.say(f"My keys are {key} and sk-{'a1' * 12}")
        raise ValueError(key)

    row = once(cli, agent)
    assert key not in str(row) and row["events"][1]["text"] == "My keys are [key] and [key]"


def test_a_function_that_hangs_is_left_at_the_timeout_and_can_change_nothing_later(cli):
    released, unwound = threading.Event(), threading.Event()

    def agent(session):
        released.wait(60)
        try:
            session.say("Still here.")
        except BaseException:
            unwound.set()
            raise

    assert ended(once(cli, agent, timeout=0.2)) == ("fail", "timeout")
    released.set()
    assert unwound.wait(60)


@pytest.mark.parametrize(("tool", "reason"), [("get_pass", "step_limit"), ("end_conversation", "done")])
def test_a_function_that_never_stops_is_stopped(cli, monkeypatch, tool, reason):
    monkeypatch.setattr("thinkingbox.agents.session.GRACE_SECONDS", 600)

    async def agent(session):
        while True:
            await session.call(tool)

    assert ended(once(cli, agent, max_steps=5)) == ("fail", reason)


def test_calls_made_at_once_each_get_their_own_effects(cli):
    async def agent(session):
        await asyncio.gather(*(session.call("pay", {"member_id": Plain().member, "cents": n}) for n in range(1, 9)))

    events = once(cli, agent)["events"][1:-1]
    assert [[effect["after"]["cents"] for effect in event["effects"]] for event in events] == [[n] for n in range(1, 9)]


def test_a_slow_user_model_is_not_on_the_agents_clock(cli, side, monkeypatch):
    skipped = []
    monkeypatch.setattr(
        "thinkingbox.episode.episode.time", type("Clock", (), {"monotonic": lambda: time.monotonic() + sum(skipped)})
    )
    side.answer = lambda request: skipped.append(1000) or says("Yes.")
    assert ended(once(cli, solves, timeout=100, user_model=side.model, user_base_url=side.url)) == ("pass", "done")
