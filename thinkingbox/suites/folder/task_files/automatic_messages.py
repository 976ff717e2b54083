"""The messages that a reference solution gets if its task file has no `say` step."""

from collections.abc import Sequence

from thinkingbox.base.records.brief import Brief
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Check
from thinkingbox.suites.rules.speech_checks import NO_WORDS, example_said, is_said


def first_messages(brief: Brief, checks: Sequence[Check]) -> list[str]:
    """Return what the reference says before its first call. It hears all that the user has to say, and asks if it must."""
    go_on = _if_allowed("Please go on.", checks)
    messages = [go_on] * (len(brief.turns()) - 1)
    messages += [reply.when[0] for reply in brief.replies]
    awaited = _events_awaited(checks)
    if announcements := [event["agent_says"][0] for event in awaited if "agent_says" in event]:
        messages.append("; ".join(announcements))
    if brief.standing_reply or any("user_says" in event for event in awaited):
        messages.append(_if_allowed("Shall I go ahead", checks) + "?" if brief.leaves else go_on)
    return messages


def last_message(figures: Sequence[str], checks: Sequence[Check]) -> str:
    """Return what the reference says after its last call: the values that it must state, and the phrases it must say."""
    required = [*figures, *(example_said(check.parameters) for check in checks if check.name == "says")]
    done = _if_allowed("That is done", checks)
    message = f"{done}: {'; '.join(figures)}." if figures else f"{done}."
    return "\n\n".join([message, *required[len(figures) :]])


def _events_awaited(checks: Sequence[Check]) -> list[Json]:
    """Return the events that must come before some call."""
    keys = {"calls": "after", "never_calls": "before"}
    return [check.parameters[keys[check.name]] for check in checks if keys.get(check.name) in check.parameters]


def _if_allowed(text: str, checks: Sequence[Check]) -> str:
    forbidden = [check.parameters for check in checks if check.name == "never_says"]
    return NO_WORDS if any(is_said(text, each.get("any_of"), each.get("pattern")) for each in forbidden) else text
