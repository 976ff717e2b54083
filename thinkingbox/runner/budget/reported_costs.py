"""What a limit in dollars requires of a custom agent, whose spending is known only from its own reports."""

from collections.abc import Callable

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.usage import Usage, unanswered_usage
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.runner.budget.arithmetic import spent_in

_NO_COST_REPORTED = (
    "{flag} cannot hold an agent that reports no cost. Call session.report(...), or POST to THINKINGBOX_REPORT_URL, with "
    "`cost`, or with tokens and a `model` whose price is known."
)


def require_known_spending(store: RunStore) -> None:
    """Raise `InputError` if the cost of the run so far is unknown, since no budget could then be kept."""
    spent_in(store.spending())
    has_trials = any(outcome != "error" for _, _, outcome in store.outcomes())
    if has_trials and store.plan.has_custom_agent and "agent" not in store.usage():
        raise InputError(_NO_COST_REPORTED.format(flag="--budget"))


class ReportedCosts:
    """Follows a custom agent's reports, and stops a run whose limit in dollars they cannot hold."""

    def __init__(self, store: RunStore, plan: Plan, stop_run: Callable[[InputError], object]) -> None:
        self._stop_run = stop_run
        self._flag = _limiting_flag(plan)
        self._highest: float | None = None
        """The most that the agent has reported for one attempt, or None until it has reported."""
        if self._flag and plan.has_custom_agent:
            reported = [usage["agent"].confirmed_cost for usage in store.spending() if "agent" in usage]
            self._highest = max(reported, default=None)

    def note(self, attempt_total: Usage, reported: Usage) -> None:
        """Take note of one report, which has brought its attempt to `attempt_total`."""
        if reported.cost is None and self._flag:
            self._stop_for_unknown_cost()
        self._highest = max(self._highest or 0.0, attempt_total.confirmed_cost)

    def assume_usage(self) -> Usage | None:
        """Return what a trial with no report is charged under a limit: as much as the most expensive one so far."""
        if not self._flag:
            return None
        if self._highest is None:
            self._stop_for_unknown_cost()
            return None
        return unanswered_usage(self._highest)

    def _stop_for_unknown_cost(self) -> None:
        self._stop_run(InputError(_NO_COST_REPORTED.format(flag=self._flag)))


def _limiting_flag(plan: Plan) -> str | None:
    """Return the option that sets a limit in dollars, if the run has one."""
    if plan.budget is not None:
        return "--budget"
    return None if plan.limits.max_trial_cost is None else "--max-trial-cost"
