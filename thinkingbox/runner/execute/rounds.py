"""Runs the trials of a run with `--precision` in rounds. Round r is trial r of every task.

Slow trials fail more often, so the trials that end first are biased, and only a whole round may decide anything. No
trial of the next round starts before that decision, since its tokens might be wasted.
"""

from collections.abc import Awaitable, Callable

from thinkingbox.base.records.plan import Plan
from thinkingbox.base.store.rounds import rounds_begun
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import format_count, print_note
from thinkingbox.runner.budget.ledger import Ledger
from thinkingbox.runner.execute.backlog import Backlog
from thinkingbox.runner.execute.stopping import stop_after_round
from thinkingbox.runner.replay.rejudge import awaits_judge, judge_with_ledger

RunTrials = Callable[[Backlog], Awaitable[str | None]]
"""Runs a backlog's trials, and returns why it gave up, if it did."""
OnRound = Callable[[int, int], object]
"""Takes the number of the round that begins, and how many trials it still needs."""


def has_rounds_left(plan: Plan) -> bool:
    return plan.precision is not None and plan.precision.stopped_after is None


async def run_rounds(store: RunStore, ledger: Ledger, run_trials: RunTrials, on_round: OnRound) -> str | None:
    """Run round after round until the rule stops the run. Return why a round could not be finished, if one could not.

    A resumed run first brings every task up to the highest trial that is stored.
    """
    first = rounds_begun(store) or 1
    for number in range(first, store.plan.trials + 1):
        if backlog := Backlog(store, number):
            on_round(number, len(backlog))
            if halted := await run_trials(backlog):
                return halted
        if awaits_judge(store):
            print_note(f"Judging the trials of round {number} that still wait for the judge.")
            await judge_with_ledger(store, ledger)
        if ungraded := sum(outcome == "error" for _, _, outcome in store.outcomes()):
            cause = "the judge has not answered" if awaits_judge(store) else "of errors"
            return f"Round {number} lacks the outcome of {format_count(ungraded, 'trial')}, because {cause}."
        if stop_after_round(store, number):
            break
    return None
