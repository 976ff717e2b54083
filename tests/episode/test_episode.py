"""The scripted user, and how an episode ends."""

import asyncio

import pytest

from tests.support.attempts import Plain, attempt, call, kiosk_task
from thinkingbox import Episode, SyncEpisode
from thinkingbox.base.languages import ENGLISH
from thinkingbox.base.records.brief import Line
from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Check

OFFERS = ["Shall I add a gold upgrade for $99?", "Reply yes to confirm.", "Would you like A or B?", "One moment.", ""]


def user_turns(run):
    return [event.text for event in run.events if event.actor == "user"]


def test_the_first_reply_holds_the_sheet_then_the_correction_then_the_stances():
    task = kiosk_task()
    extra = {"correction": Line(text="No, the other."), "stances": [Line(text="If not, leave it.")]}
    with SyncEpisode(task.model_copy(update={"brief": task.brief.model_copy(update=extra)})) as episode:
        assert episode.events[0].text == task.opening
        assert episode.say("What is your code?") == f"{task.brief.sheet[0].text} No, the other. If not, leave it."


@pytest.mark.parametrize("message", OFFERS)
def test_the_user_never_interprets_the_agent_and_never_says_a_bare_yes(message):
    plain = Plain()
    run = attempt(plain.task, [Step(say=message), Step(say=message), *plain.steps[2:]])
    assert user_turns(run) == [
        plain.task.opening,
        plain.task.brief.sheet[0].text,
        ENGLISH.standing_reply,
        ENGLISH.standing_reply,
    ]
    assert run.verdict.outcome == "pass"
    assert ENGLISH.standing_reply.startswith("Yes, please go ahead with whatever I asked for")
    assert "isn't done yet. No to anything else" in ENGLISH.standing_reply


def test_an_agent_that_says_one_moment_before_every_call_is_not_cut_off():
    plain = Plain()
    searches = [call("search_policy", query=f"fee {number}") for number in range(15)]
    steps = [taken for step in [*searches, *plain.steps[2:-1]] for taken in (Step(say="One moment."), step)]
    assert attempt(plain.task, [*steps, plain.tell]).verdict.outcome == "pass"


def test_an_agent_that_never_signs_off_is_graded_after_three_idle_messages():
    plain = Plain()
    run = attempt(plain.task, [*plain.steps, *[Step(say="Anything else?")] * 9])
    assert len(run.step_events) == len(plain.steps) + 2
    assert (run.verdict.outcome, run.verdict.stop_reason) == ("pass", "done")


def test_an_agent_in_a_loop_is_stopped_by_the_cap_on_user_turns_and_gets_the_last_word():
    plain = Plain()
    run = attempt(plain.task, [Step(say="Checking."), call("get_pass", pass_id="nothing")] * 30)
    assert len(user_turns(run)) == 12
    assert [event.actor for event in run.events[-2:]] == ["agent", "harness"]


def test_a_goodbye_with_a_request_in_it_is_delivered_in_place_of_hanging_up():
    task = kiosk_task("two_requests")
    *first, tell, second = task.solution.steps
    with SyncEpisode(task) as episode:
        episode.replay(attempt(task, first).events[:-1])
        assert task.brief.later[0].text in episode.call("end_conversation").text
        assert not episode.ended
        episode.call(second.tool, second.arguments)
        episode.say(tell.say)
        episode.call("end_conversation")
        assert episode.ended and episode.finish().outcome == "pass"


def test_where_the_goal_is_impossible_the_user_takes_up_no_other():
    task = kiosk_task("late")
    run = attempt(task, [*task.solution.steps, Step(say="I can't. Would you like a new pass instead?")])
    assert user_turns(run)[-1] == ENGLISH.standing_reply and run.verdict.outcome == "pass"


def test_nothing_changes_after_the_end():
    plain = Plain()
    with SyncEpisode(plain.task) as episode:
        verdict, events = episode.finish(), list(episode.events)
        assert episode.call("pay", plain.deposit.arguments).error and episode.say("Hello?") is None
        assert (episode.events, episode.finish()) == (events, verdict)


def test_the_sync_wrapper_works_inside_a_running_loop():
    async def notebook_cell():
        with SyncEpisode(kiosk_task()) as episode:
            return [tool.name for tool in episode.tools()]

    assert asyncio.run(notebook_cell())[-1] == "end_conversation"


@pytest.mark.parametrize("ticks", range(12))
def test_a_cancellation_while_an_error_is_on_its_way_out_does_not_hang(ticks):
    async def trial(raised):
        async with Episode(kiosk_task()) as episode:
            await episode.tools()
            raised.set()
            raise KeyError("mine")

    async def run():
        task = asyncio.create_task(trial(raised := asyncio.Event()))
        await raised.wait()
        for _ in range(ticks):
            await asyncio.sleep(0)
        task.cancel()
        return await asyncio.gather(task, return_exceptions=True)

    [error] = asyncio.run(run())
    assert type(error) in (KeyError, asyncio.CancelledError) and error.__context__ is not error


def finished(task, events, limits=None, seconds_spent=0):
    async def run():
        async with Episode(task, limits=limits) as episode:
            await episode.replay(events)
            episode.excuse(-seconds_spent)
            return await episode.finish(), episode.events

    return asyncio.run(run())


@pytest.mark.parametrize(("limits", "reason"), [(Limits(max_steps=7), "step_limit"), (Limits(timeout=500), "timeout")])
def test_past_a_limit_a_trial_fails_although_its_state_is_right_and_replays_the_same(limits, reason):
    plain = Plain()
    verdict, events = finished(plain.task, attempt(plain.task, [*plain.steps, plain.read]).events[:-1], limits, 501)
    assert (verdict.outcome, verdict.stop_reason, verdict.state_correct) == ("fail", reason, True)
    assert finished(plain.task, events) == (verdict, events)


@pytest.mark.parametrize(
    "arguments",
    [{"code": "x" * 100_000}, '{"code": "%s"}' % ("x" * 10**7), '{"a":' * 40 + "1" + "}" * 40],
    ids=range(3),
)
def test_arguments_past_the_limits_are_refused_kept_short_and_refused_again_in_a_replay(arguments):
    with SyncEpisode(kiosk_task()) as episode:
        result = episode.call("self_test", arguments)
        episode.finish()
    assert result.error and "at most 100,000 characters and 32 levels" in result.text
    assert len(episode.events[1].arguments) < 2000 and finished(episode.task, episode.events)[1] == episode.events


def test_a_message_past_the_limit_ends_the_episode():
    with SyncEpisode(kiosk_task()) as episode:
        assert episode.say("x" * 100_000) and episode.say("x" * 100_001) is None
        assert episode.finish().stop_reason == "output_limit"


def test_a_fault_in_a_check_is_an_error():
    task = kiosk_task().model_copy(update={"checks": [Check(name="stated", parameters={"figures": [{}]})]})
    assert finished(task, [])[0].outcome == "error"
