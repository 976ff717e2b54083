"""Which levels of an experiment a trial runs under."""

from math import lcm, prod
from random import Random

from thinkingbox.base.records.plan import Plan


def levels_for(plan: Plan, task_id: str, trial: int) -> dict[str, str]:
    """It depends only on the seed, the task and the trial's number, so a retry or a resumption gets the same.

    A task's trials go round all the combinations, in an order that keeps every factor's levels within one trial of each
    other wherever it stops. Which level takes which place is drawn anew for each task and round.
    """
    factors = plan.factors
    rounds, place = divmod(trial - 1, prod(map(len, factors.values())))
    levels, earlier = {}, 1
    for factor, names in factors.items():
        Random(f"{plan.seed}/{task_id}/{rounds}/{factor}").shuffle(names)
        step = place % (earlier * len(names))
        # Stepping along with the earlier factors comes back to the start after `lcm` steps, so it then slips by one.
        levels[factor] = names[(step + step // lcm(earlier, len(names))) % len(names)]
        earlier *= len(names)
    return levels
