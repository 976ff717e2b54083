"""A model as the agent: ask it, carry out what it says, and repeat."""

from thinkingbox.episode import Episode
from thinkingbox.models.interface import Stopped, Tab
from thinkingbox.models.model import Model


async def run_model(episode: Episode, model: Model, tab: Tab) -> None:
    chat = model.start(episode.instructions, await episode.tools(), tab)
    chat.add_user(episode.task.opening)
    cap, spent, nudged = episode.limits.max_trial_cost, 0.0, False
    while not episode.ended:
        try:
            turn = await chat.next_turn()
        except Stopped as stopped:
            episode.stop(stopped.reason, str(stopped))
            return
        episode.excuse(turn.waited)
        episode.think(turn.reasoning)
        if cap is not None:
            # A request that failed is the provider's fault, so only answers count against the cap.
            if turn.cost is None:
                tab.warnings.add("Some of the agent's answers had no token counts, so --max-trial-cost left them out.")
            spent = round(spent + (turn.cost or 0.0), 12)
            if spent > cap:
                episode.stop("cost_limit", f"The agent went past ${cap:g}.")
                return
        if turn.calls:
            if turn.text:
                episode.aside(turn.text)
            for call in turn.calls:
                chat.add_result(call, await episode.call(call.tool, call.arguments))
        elif turn.text:
            if reply := await episode.say(turn.text):
                chat.add_user(reply)
        elif nudged:
            episode.stop("empty_turns", "The model sent two empty turns in a row.")
        else:
            chat.add_user(episode.task.setting.phrases.nudge)
        nudged = turn.is_empty
    if episode.events[-1].stop_reason == "done" and not any(e.tool and e.is_step for e in episode.events):
        tab.warnings.add("In some trials the model called no tool at all. Check that its server parses tool calls.")
