"""A model as the agent: ask it, carry out what it says, and repeat."""

from thinkingbox.episode import Episode
from thinkingbox.models.interface import Stopped, Tab
from thinkingbox.models.model import Model
from thinkingbox.records.usage import Usage


async def run_model(episode: Episode, model: Model, tab: Tab) -> None:
    chat = model.start(episode.instructions, await episode.tools(), tab)
    chat.add_user(episode.task.opening)
    nudged = False
    while not episode.ended:
        cap = episode.limits.max_trial_cost
        if cap is not None and not tab.agents_known_cost and tab.usage.get("agent", Usage()).cost is None:
            tab.warnings.add("The agent's endpoint gave no token counts, so --max-trial-cost could not hold.")
        if cap is not None and tab.agents_known_cost >= cap:
            episode.stop("cost_limit", f"The agent went past ${cap:g}.")
            return
        try:
            turn = await chat.next_turn()
        except Stopped as stopped:
            episode.stop(stopped.reason, str(stopped))
            return
        episode.excuse(turn.waited)
        episode.think(turn.reasoning)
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
