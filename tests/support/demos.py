"""Reading and replaying the rows that `thinkingbox demos` writes."""

import json

from thinkingbox import SyncEpisode


def calls_in(row):
    """Return each call of a row as its tool, its arguments and its result."""
    results = {message["tool_call_id"]: message["content"] for message in row["messages"] if message["role"] == "tool"}
    calls = [call for message in row["messages"] for call in message.get("tool_calls", [])]
    return [(call["function"]["name"], call["function"]["arguments"], results[call["id"]]) for call in calls]


def said_in(row):
    return [message["content"] for message in row["messages"] if message["role"] == "assistant" and message["content"]]


def rules_found(result):
    return {rule["id"] for rule in json.loads(result)["rules"]}


def replay(row, task):
    """Repeat a row's actions in a fresh episode, check that it is shown what the row shows, and return the verdict."""
    system, opening, *messages = row["messages"]
    assert (system["content"], opening["content"]) == (task.instructions, task.opening)
    with SyncEpisode(task) as episode:
        assert [tool["function"]["name"] for tool in row["tools"]] == [tool.name for tool in episode.tools()]
        for action, answer in zip(messages[::2], messages[1::2], strict=True):
            if "tool_calls" in action:
                [call] = action["tool_calls"]
                assert answer["content"].endswith(
                    episode.call(call["function"]["name"], call["function"]["arguments"]).text
                )
            else:
                assert episode.say(action["content"]) == answer["content"]
        assert episode.ended
        return episode.finish()
