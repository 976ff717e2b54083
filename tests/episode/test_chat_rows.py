"""What a run's export does not reach: greetings, retried turns and values that `datasets` cannot read."""

from thinkingbox.base.records.events import NOT_SENT, Event
from thinkingbox.episode.chat_rows import chat_row

OPENING = Event(actor="user", kind="message", text="Hello.")


def agent(kind, text="", **fields):
    return Event(actor="agent", kind=kind, text=text, **fields)


def messages_of(*events):
    return chat_row("Be kind.", [], events)["messages"][1:]


def test_the_harnesss_greeting_the_users_calls_and_an_unanswered_message_are_left_out():
    users_call = Event(actor="user", kind="call", tool="restart", arguments={}, text="Done.")
    messages = messages_of(agent("message", "Welcome."), OPENING, agent("message", "Restart it."), users_call, OPENING)
    assert messages == [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Restart it."}]


def test_a_try_that_was_cut_and_asked_for_again_leaves_nothing():
    cut = [agent("reasoning", "First."), agent("reasoning", f"{NOT_SENT}\n\nI was")]
    [_, turn] = messages_of(
        OPENING, *cut, agent("reasoning", "Second."), agent("aside", "Well."), agent("message", "Hi.")
    )
    assert turn == {"role": "assistant", "content": "Well.\n\nHi.", "reasoning_content": "Second."}


def test_only_an_integer_of_over_64_bits_becomes_text():
    kept = [-(2**63), 2**64 - 1, True, 0.5, None]
    [_, turn, result] = messages_of(OPENING, agent("call", tool="pay", arguments={"cents": [*kept, 2**64]}))
    assert turn["tool_calls"][0]["function"]["arguments"] == {"cents": [*kept, str(2**64)]}
    assert result["content"] == "(no output)"
