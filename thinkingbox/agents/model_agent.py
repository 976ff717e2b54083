"""The agent loop for a model: ask for a turn, carry it out, and repeat until the episode ends."""

from thinkingbox.agents.setup_advice import SetupAdvisor, suggesting_as_served
from thinkingbox.base.records.events import NOT_SENT
from thinkingbox.episode.episode import MAX_MESSAGE_LENGTH, Episode
from thinkingbox.models.interface import ChatStopped, ToolCall, Turn, UsageMeter
from thinkingbox.models.model import Model


async def run_model(episode: Episode, model: Model, meter: UsageMeter) -> None:
    chat = model.start(episode.instructions, await episode.tools(), meter)
    chat.add_user(episode.opening)
    advisor = SetupAdvisor(model.spec, meter.warnings)
    max_cost = episode.limits.max_trial_cost
    cost = 0.0
    was_nudged = False

    while not episode.ended:
        try:
            with suggesting_as_served():
                turn = await chat.next_turn(episode.seconds_left)
        except ChatStopped as stopped:
            if stopped.turn:
                _store_unsent(episode, stopped.turn)
            episode.stop(stopped.reason, advisor.explain_stop(stopped))
            break
        episode.excuse(turn.waited)
        advisor.watch(turn)

        # A turn that goes past a limit is stored, but not carried out.
        if max_cost is not None:
            cost = round(cost + _cost_of(turn, meter), 12)
            if cost > max_cost:
                _store_unsent(episode, turn)
                episode.stop("cost_limit", f"The agent went past ${max_cost:g}.")
                break
        if episode.seconds_left <= 0:  # The episode ends as a timeout when it is graded.
            _store_unsent(episode, turn)
            break

        # Carry out the turn: make its tool calls, or send its message. An empty turn gets one nudge.
        _store_preamble(episode, turn)
        if turn.calls or turn.is_aside:
            episode.aside(turn.text)
            for place, call in enumerate(_calls_to_make(episode, turn)):
                if place:
                    episode.mark_next("parallel")
                chat.add_result(call, await episode.call(call.tool, call.arguments))
        elif turn.text or not model.spec.conventions.nudges:
            if reply := await episode.say(turn.text):
                chat.add_user(reply)
        elif was_nudged:
            episode.stop("empty_turns", advisor.explain_empty_turns(turn))
        else:
            chat.add_user(episode.task.setting.phrases.nudge)
            episode.mark_next("after_nudge")
        if not turn.is_aside:
            was_nudged = turn.is_empty

    advisor.review(episode.events)


def _cost_of(turn: Turn, meter: UsageMeter) -> float:
    """Return what a turn counts towards `--max-trial-cost`. Failed requests are the provider's, and do not count."""
    if turn.cost is None:
        meter.warnings.add("Some of the agent's answers had no token counts, so --max-trial-cost left them out.")
    return turn.cost or 0.0


def _calls_to_make(episode: Episode, turn: Turn) -> list[ToolCall]:
    """Return the turn's calls, or only the one that ends the chat where the suite's rules drop the others."""
    rules = episode.ending_rules
    if rules.ending_call_stands_alone:
        for call in turn.calls:
            if rules.is_ending_tool(call.tool):
                return [call]
    return turn.calls


def _store_unsent(episode: Episode, turn: Turn) -> None:
    """Store a turn that is not carried out. It is stored as reasoning, which neither the user nor a check sees."""
    _store_preamble(episode, turn)
    written = [turn.text] if turn.text else []
    written += [f"{call.tool} {call.arguments}" for call in turn.calls]
    if written:
        _store_reasoning(episode, "\n\n".join([NOT_SENT, *written]))


def _store_preamble(episode: Episode, turn: Turn) -> None:
    """Store what came before a turn's text and calls: a first try that was cut, and the reasoning."""
    if turn.first_try:
        _store_unsent(episode, turn.first_try)
        if turn.first_try.reasoning and not (turn.first_try.text or turn.first_try.calls):
            episode.think(NOT_SENT)  # Otherwise the reasoning that was cut would pass for part of the second try's.
    _store_reasoning(episode, turn.reasoning)


def _store_reasoning(episode: Episode, text: str) -> None:
    """Store a text as reasoning, in several events if it is too long for one."""
    for start in range(0, len(text), MAX_MESSAGE_LENGTH):
        episode.think(text[start : start + MAX_MESSAGE_LENGTH])
