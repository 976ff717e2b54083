"""Assigns each trial of an experiment its levels."""

from math import lcm, prod
from random import Random

from thinkingbox.base.records.plan import Plan


def levels_for(plan: Plan, task_id: str, trial: int) -> dict[str, str]:
    """Return the level of each factor for a trial. Only the plan's seed is random, so a retry gets the same levels.

    A task's trials cycle through all the combinations, in an order that keeps the counts of a factor's levels within one
    of each other wherever it stops. The order of the levels is drawn anew for each task and each round.
    """
    factors = plan.factors
    rounds, place = divmod(trial - 1, prod(map(len, factors.values())))
    levels = {}
    earlier = 1  # The number of combinations of the factors before this one.
    for factor, names in factors.items():
        Random(f"{plan.seed}/{task_id}/{rounds}/{factor}").shuffle(names)
        step = place % (earlier * len(names))
        # Stepping along with the earlier factors would repeat after `lcm` steps, so the level then shifts by one.
        levels[factor] = names[(step + step // lcm(earlier, len(names))) % len(names)]
        earlier *= len(names)
    return levels
