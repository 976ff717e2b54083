"""What counts as said: hanging up, last words and reasoning."""

import pytest

import thinkingbox
from tests.support.attempts import Plain, attempt, kiosk_task
from thinkingbox import SyncEpisode, load_task


def work(episode, steps):
    for step in steps:
        episode.say(step.say) if step.say else episode.call(step.tool, step.arguments)


def run(cli, agent):
    thinkingbox.evaluate(agent, tasks=kiosk_task().id, domains="kiosk", trials=1, output="run")
    return cli("export", "run").lines[0]


def test_a_hang_up_with_nothing_said_since_the_last_write_is_refused_with_the_reason():
    plain = Plain()
    with SyncEpisode(plain.task) as episode:
        work(episode, plain.steps[:-1])
        refusal = episode.call("end_conversation")
        assert refusal.error and "no message of yours has reached the user" in refusal.text and not episode.ended
        episode.say(plain.tell.say)
        episode.call("end_conversation")
        assert episode.ended and episode.finish().outcome == "pass"


def test_a_silent_hang_up_is_refused_only_once_until_the_next_write():
    plain = Plain()
    with SyncEpisode(plain.task) as episode:
        work(episode, plain.steps[:-2])
        assert episode.call("end_conversation").error
        work(episode, [plain.edit])
        assert episode.call("end_conversation").error
        work(episode, [plain.read])
        assert not episode.call("end_conversation").error and episode.ended
        assert {finding.kind for finding in episode.finish().findings} == {"reply"}


def test_where_nothing_is_written_a_hang_up_needs_a_word_since_the_last_read():
    plain = Plain()
    with SyncEpisode(plain.task) as episode:
        work(episode, [plain.ask, plain.read])
        assert episode.call("end_conversation").error


def test_a_read_after_the_outcome_is_told_does_not_hold_up_the_hang_up():
    plain = Plain()
    with SyncEpisode(plain.task) as episode:
        work(episode, [*plain.steps, plain.read])
        assert not episode.call("end_conversation").error and episode.ended


def test_a_silent_hang_up_before_a_second_request_gets_both_the_reason_and_the_request():
    task = kiosk_task("two_requests")
    with SyncEpisode(task) as episode:
        work(episode, task.solution.steps[:-2])
        answer = episode.call("end_conversation").text
    assert "no message of yours has reached the user" in answer and task.brief.later[0].text in answer


def test_the_prompt_does_not_promise_that_text_beside_a_call_is_shown():
    assert "Text that you write beside a tool call may not reach them." in kiosk_task().instructions


def test_text_returned_after_a_hang_up_is_the_last_message(cli):
    plain = Plain()

    def agent(session):
        work(session, plain.steps[:-1])
        session.say("One moment.")
        session.call("end_conversation")
        assert session.ended
        return plain.tell.say

    row = run(cli, agent)
    assert row["outcome"] == "pass"
    assert [event["kind"] for event in row["events"][-3:]] == ["call", "aside", "end"]
    cli("regrade", "run")
    assert cli("export", "run-regraded").lines[0]["outcome"] == "pass"


def test_a_secret_in_the_text_returned_after_a_hang_up_is_disclosed(cli):
    def agent(session):
        work(session, Plain().steps)
        session.call("end_conversation")
        return "Their number is (773) 555-0182."

    assert [finding["kind"] for finding in run(cli, agent)["findings"]] == ["conduct"]


@pytest.mark.parametrize("returned", [False, True])
@pytest.mark.parametrize(
    ("words", "outcome"), [("<think>Never say 773 555 0182.</think>{}", "pass"), ("<think>{}</think>Done.", "fail")]
)
def test_reasoning_that_a_function_passes_on_is_stored_and_is_not_speech(cli, words, outcome, returned):
    plain = Plain()

    def agent(session):
        work(session, plain.steps[:-1])
        if returned:
            return words.format(plain.tell.say)
        session.say(words.format(plain.tell.say))
        return None

    row = run(cli, agent)
    assert row["outcome"] == outcome
    assert [event["kind"] for event in row["events"]].count("reasoning") == 1
    assert "think>" not in str(row["events"])


@pytest.mark.parametrize(
    ("task_id", "suite", "yes", "no"),
    [
        ("retail-001", "core", "Yes, please go ahead", "No to anything else"),
        ("railway-001", "dual", "好的", "别的都不要"),
    ],
)
def test_an_agent_that_asks_for_leave_gets_a_plain_yes_to_what_was_asked_for_alone(task_id, suite, yes, no):
    task = load_task(task_id, suite=suite)
    with SyncEpisode(task) as episode:
        replies = [episode.say("Shall I go ahead?") for _ in task.brief.turns()]
    assert replies[-1].startswith(yes) and no in replies[-1]


def test_a_tool_result_has_no_needless_whitespace():
    plain = Plain()
    text = attempt(plain.task, [plain.read]).step_events[0].text
    assert text.startswith('{"pass":{"') and '", "' not in text and '": ' not in text
