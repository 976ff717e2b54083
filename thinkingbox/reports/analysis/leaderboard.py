"""Ranks runs. A `Leaderboard` is published as JSON, so it holds no seed, path or address."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from thinkingbox.base.records.plan import Limits
from thinkingbox.base.records.serialization import Json, Record, absent_if_none, digest
from thinkingbox.base.records.usage import total_cost
from thinkingbox.reports.analysis.estimators import Interval
from thinkingbox.reports.analysis.public_names import public_agent, public_name, public_suite
from thinkingbox.reports.analysis.results import RunResults


class LeaderboardEntry(Record):
    run: str
    agent: str
    kind: str
    rank: int | None = None
    """The rank by pass^k and then by pass@1. None for a baseline, an incomplete run, or one that stopped early."""
    complete: bool
    stopped_on_fail: bool = False
    """Whether `--stop-on-fail` skipped trials. pass^k is then exact, but pass@1 counts only first trials."""
    stopped_after: int | None = absent_if_none()
    """The number of trials of each task, if `--precision` stopped the run before it had the board's. It has no pass^k."""
    pass_at_1: float | None
    pass_at_k: float | None
    all_k: int | None
    intervals: dict[str, Interval | None]
    cost_per_trial: float | None
    """The cost of the agent's model in US dollars, as the run reports it."""
    pareto: bool = False
    """Whether no other ranked run is at least as cheap and as reliable, and better in one of the two."""
    status: Literal["replay-consistent", "self-reported"]
    why: str
    """The reason why the run is only self-reported, or empty."""
    unconfined: bool = False
    """Whether the agent could have read the reference solutions. Such a run is self-reported whatever a replay shows."""
    say_stdout: bool = False
    settings: Json
    system_prompt: str
    judge: str | None
    created: datetime
    version: str
    regraded: str | None


class Board(Record):
    """The runs that measured the same thing, in order of rank."""

    suite: str
    suite_version: str | None
    fresh: bool
    live: bool = False
    """Whether the board has live tasks, whose intervals are clustered by task."""
    tasks: int
    trials: int
    user: str
    limits: Limits
    entries: list[LeaderboardEntry]


class Leaderboard(Record):
    format: int = 1
    boards: list[Board]


def leaderboard_of(runs: Sequence[tuple[str, RunResults, str]]) -> Leaderboard:
    """Rank runs. Each is given as its name, its results, and the reason why it is self-reported, which may be empty."""
    groups = defaultdict(list)
    for name, run, why in runs:
        groups[_board_key(run)].append((run, _entry(name, run, why)))
    boards = [_board(group[0][0], [entry for _, entry in group]) for group in groups.values()]
    return Leaderboard(boards=sorted(boards, key=lambda board: (-board.tasks * board.trials, -len(board.entries))))


def _board_key(run: RunResults) -> str:
    """Return a digest of everything that must be the same for two runs to share a board."""
    plan = run.plan
    hashes = sorted(task.hash for task in run.tasks.values())
    fingerprints = [plan.fingerprint.get(part) for part in ("tools", "user", "judge")]
    return digest([hashes, run.max_trials, plan.user_spec.label, plan.limits.plain(), fingerprints])


def _entry(name: str, run: RunResults, why: str) -> LeaderboardEntry:
    plan = run.plan
    scores = run.overall
    cost = total_cost([run.usage["agent"]]) if "agent" in run.usage and not run.has_unreported_cost else None
    if plan.has_unconfined_agent and not why:
        why = "Its agent was unconfined, so it could have read the answers."
    return LeaderboardEntry(
        run=name,
        agent=public_agent(plan.agent).full_name,
        kind=plan.agent.kind,
        stopped_on_fail=run.cut_short,
        stopped_after=plan.trials if run.stopped_early and scores.complete else None,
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


def _board(first: RunResults, entries: list[LeaderboardEntry]) -> Board:
    ranked = [entry for entry in entries if entry.complete and entry.kind != "baseline" and not entry.stopped_after]
    unranked = [entry for entry in entries if entry not in ranked]
    # A run that stopped on failures has only a rough pass@1, so pass@1 breaks no tie that such a run is part of.
    unbreakable_ties = {entry.all_k for entry in ranked if entry.stopped_on_fail}
    priced = [(entry.all_k or 0, entry.cost_per_trial) for entry in ranked if entry.cost_per_trial is not None]

    def score(entry: LeaderboardEntry) -> tuple[int, float]:
        return entry.all_k or 0, 0 if entry.all_k in unbreakable_ties else entry.pass_at_1 or 0

    def with_rank(entry: LeaderboardEntry) -> LeaderboardEntry:
        rank = 1 + sum(score(other) > score(entry) for other in ranked)
        all_k, cost = entry.all_k or 0, entry.cost_per_trial
        pareto = cost is not None and not any(k >= all_k and c <= cost and (k, c) != (all_k, cost) for k, c in priced)
        return entry.model_copy(update={"rank": rank, "pareto": pareto})

    plan = first.plan
    return Board(
        suite=public_suite(plan.suite),
        suite_version=plan.suite_version,
        fresh=plan.fresh is not None,
        live=first.has_live_tasks,
        tasks=len(first.tasks),
        trials=first.max_trials,
        user=public_name(plan.user_spec.label),
        limits=plan.limits,
        entries=[*map(with_rank, sorted(ranked, key=score, reverse=True)), *sorted(unranked, key=score, reverse=True)],
    )
