"""Runs in order. Its JSON form is published, so it holds no seed, path or address."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.serialization import Json, Record, digest
from thinkingbox.base.records.usage import total_cost
from thinkingbox.reports.analysis.comparability import user_of
from thinkingbox.reports.analysis.estimators import Interval
from thinkingbox.reports.analysis.public_names import public_agent, public_name, public_suite
from thinkingbox.reports.analysis.results import Results


class Entry(Record):
    run: str
    agent: str
    kind: str
    rank: int | None = None
    """By all-k, then pass@1. None for a baseline, and for a run that is incomplete."""
    complete: bool
    stopped_on_fail: bool = False
    """Its all-k is exact, and its pass@1 is of first trials alone, so it breaks no tie."""
    pass_at_1: float | None
    pass_at_k: float | None
    all_k: int | None
    intervals: dict[str, Interval | None]
    cost_per_trial: float | None
    """Of the agent's model, in US dollars, as the run reports it."""
    pareto: bool = False
    """No other ranked run is as cheap and as reliable, and better in one of the two."""
    status: Literal["replay-consistent", "self-reported"]
    why: str
    """Why it is only self-reported."""
    unconfined: bool = False
    """The agent could have read the answers, so the run is self-reported whatever a replay shows."""
    say_stdout: bool = False
    settings: Json
    system_prompt: str
    judge: str | None
    created: datetime
    version: str
    regraded: str | None


class Board(Record):
    """Runs that measured the same thing."""

    suite: str
    suite_version: str | None
    fresh: bool
    tasks: int
    trials: int
    user: str
    limits: Limits
    entries: list[Entry]


class Leaderboard(Record):
    format: int = 1
    boards: list[Board]


def leaderboard_of(runs: Sequence[tuple[str, Results, str]]) -> Leaderboard:
    """Each run has a name, and the reason why it is not replay-consistent, which is empty if it is."""
    groups = defaultdict(list)
    for name, run, why in runs:
        plan, hashes = run.plan, sorted(task.hash for task in run.tasks.values())
        parts = [plan.fingerprint.get(part) for part in ("tools", "user", "judge")]
        groups[digest([hashes, plan.trials, user_of(plan), plan.limits.plain(), parts])].append(
            (run, _entry(name, run, why))
        )
    boards = [_board(group[0][0], [entry for _, entry in group]) for group in groups.values()]
    return Leaderboard(boards=sorted(boards, key=lambda board: (-board.tasks * board.trials, -len(board.entries))))


def _entry(name: str, run: Results, why: str) -> Entry:
    plan, scores = run.plan, run.overall
    cost = total_cost([run.usage["agent"]]) if "agent" in run.usage else None
    if plan.has_unconfined_agent and not why:
        why = "Its agent was unconfined, so it could have read the answers."
    return Entry(
        run=name,
        agent=public_agent(plan.agent).full_name,
        kind=plan.agent.kind,
        stopped_on_fail=run.cut_short,
        cost_per_trial=None if cost is None or not scores.complete else cost / (scores.passed + scores.failed),
        status="self-reported" if why else "replay-consistent",
        why=why,
        unconfined=plan.has_unconfined_agent,
        say_stdout=plan.agent.say_stdout,
        settings=plan.agent.settings,
        system_prompt=plan.system_prompt,
        judge=public_name(plan.judge.name) if plan.judge else None,
        **plan.model_dump(include={"created", "version", "regraded"}),
        **scores.model_dump(include={"complete", "pass_at_1", "pass_at_k", "all_k", "intervals"}),
    )


def _board(first: Results, entries: list[Entry]) -> Board:
    ranked = [entry for entry in entries if entry.complete and entry.kind != "baseline"]
    rough = {entry.all_k for entry in ranked if entry.stopped_on_fail}

    def score(entry: Entry) -> tuple[int, float]:
        return entry.all_k or 0, 0 if entry.all_k in rough else entry.pass_at_1 or 0

    priced = [(entry.all_k or 0, entry.cost_per_trial) for entry in ranked if entry.cost_per_trial is not None]

    def placed(entry: Entry) -> Entry:
        ours, cost = entry.all_k or 0, entry.cost_per_trial
        pareto = cost is not None and not any(k >= ours and c <= cost and (k, c) != (ours, cost) for k, c in priced)
        return entry.model_copy(
            update={"rank": 1 + sum(score(other) > score(entry) for other in ranked), "pareto": pareto}
        )

    plan, others = first.plan, [entry for entry in entries if entry not in ranked]
    return Board(
        suite=public_suite(plan.suite),
        suite_version=plan.suite_version,
        fresh=plan.fresh is not None,
        tasks=len(first.tasks),
        trials=plan.trials,
        user=public_name(user_of(plan)),
        limits=plan.limits,
        entries=[*map(placed, sorted(ranked, key=score, reverse=True)), *sorted(others, key=score, reverse=True)],
    )
