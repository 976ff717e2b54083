"""A model as the agent: ask it, carry out what it says, and repeat."""

from thinkingbox.agents.setup_diagnoses import Diagnoses, offering_as_served
from thinkingbox.episode.episode import LONGEST_MESSAGE, Episode
from thinkingbox.models.interface import Stopped, ToolCall, Turn, UsageMeter
from thinkingbox.models.model import Model

NOT_SENT = "[The rest of this turn, which was not sent]"


async def run_model(episode: Episode, model: Model, meter: UsageMeter) -> None:
    chat = model.start(episode.instructions, await episode.tools(), meter)
    chat.add_user(episode.task.opening)
    diagnoses = Diagnoses(model.spec, meter.warnings)
    cap, spent, nudged = episode.limits.max_trial_cost, 0.0, False
    while not episode.ended:
        try:
            with offering_as_served():
                turn = await chat.next_turn(episode.seconds_left)
        except Stopped as stopped:
            if stopped.turn:
                _store_unheard(episode, stopped.turn)
            episode.stop(stopped.reason, diagnoses.of_stop(stopped))
            break
        episode.excuse(turn.waited)
        diagnoses.watch(turn)
        if cap is not None:
            # A request that failed is the provider's fault, so only answers count against the cap.
            if turn.cost is None:
                meter.warnings.add(
                    "Some of the agent's answers had no token counts, so --max-trial-cost left them out."
                )
            spent = round(spent + (turn.cost or 0.0), 12)
            if spent > cap:
                _store_unheard(episode, turn)
                episode.stop("cost_limit", f"The agent went past ${cap:g}.")
                break
        if episode.seconds_left <= 0:  # The episode ends as a timeout when it is graded.
            _store_unheard(episode, turn)
            break
        _store_thinking(episode, turn)
        if turn.calls or turn.is_aside:
            episode.aside(turn.text)
            for call in _calls_to_make(episode, turn):
                chat.add_result(call, await episode.call(call.tool, call.arguments))
        elif turn.text or not model.spec.conventions.nudges:
            if reply := await episode.say(turn.text):
                chat.add_user(reply)
        elif nudged:
            episode.stop("empty_turns", diagnoses.of_empty_turns(turn))
        else:
            chat.add_user(episode.task.setting.phrases.nudge)
        if not turn.is_aside:
            nudged = turn.is_empty
    if episode.events[-1].stop_reason == "done" and not any(e.tool and e.is_step for e in episode.events):
        diagnoses.note_no_calls()


def _calls_to_make(episode: Episode, turn: Turn) -> list[ToolCall]:
    """Where an outside benchmark has a tool that ends the chat, its harness makes no other call of that turn."""
    closing = episode.task.setting.closing
    last_calls = [call for call in turn.calls if closing and any(call.tool == tool.name for tool in closing.tools)]
    return last_calls[:1] or turn.calls


def _store_unheard(episode: Episode, turn: Turn) -> None:
    """Store a turn that is not carried out as reasoning, which neither the user nor a check sees."""
    _store_thinking(episode, turn)
    written = [turn.text] if turn.text else []
    written += [f"{call.tool} {call.arguments}" for call in turn.calls]
    if written:
        _store_reasoning(episode, "\n\n".join([NOT_SENT, *written]))


def _store_thinking(episode: Episode, turn: Turn) -> None:
    """Store all that the model wrote before the turn's own text and calls."""
    if turn.first_try:
        _store_unheard(episode, turn.first_try)
    _store_reasoning(episode, turn.reasoning)


def _store_reasoning(episode: Episode, text: str) -> None:
    """A model may write several times what one event holds."""
    for start in range(0, len(text), LONGEST_MESSAGE):
        episode.think(text[start : start + LONGEST_MESSAGE])
