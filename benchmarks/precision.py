"""Simulates `--precision` and `--against` on varied agents, through the stopping rule that `eval` uses.

    python -m benchmarks.precision [--runs N] [--grid | --advice | --pass-k]

An agent is a chance of passing for each task, so the truth is known, and no task is run.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from math import ceil
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import betaincinv, expit, logit

from thinkingbox.base.records.plan import OtherRun, Precision
from thinkingbox.reports.analysis.precision import PrecisionResult, assess
from thinkingbox.reports.analysis.ties import tie_tolerance, trials_to_decide

FULL_TRIALS = 20
CORE_TASKS = 500
SIZES = (5, 20, 100, 200, 500)
POINTS = (1, 2, 3, 5, 7, 10)
_TASK_IDS = [str(number) for number in range(max(SIZES))]
Chances = NDArray[np.float64]

_AGENTS: dict[str, Callable[[Chances], Chances]] = {
    "Near 0%": lambda rank: betaincinv(0.5, 24.5, rank),
    "Weak": lambda rank: betaincinv(0.6, 1.8, rank),
    "A coin on every task": lambda rank: np.full(len(rank), 0.5),
    "70% on every task": lambda rank: np.full(len(rank), 0.7),
    "Any chance, evenly": lambda rank: rank,
    "Bimodal": lambda rank: np.where(rank < 0.4, 0.1, 0.9),
    "Nearly deterministic": lambda rank: np.where(rank < 0.4, 0.01, 0.99),
    "Sure, but for a few coins": lambda rank: np.where(rank < 0.15, 0.5, 0.999),
    "Strong": lambda rank: betaincinv(1.7, 0.3, rank),
    "Near 100%": lambda rank: betaincinv(24.5, 0.5, rank),
}
"""Each kind of agent's chance on a task, given the task's rank from hardest (0) to easiest (1)."""


def agents(tasks: int) -> dict[str, Chances]:
    ranks = (np.arange(tasks) + 0.5) / tasks
    return {name: chances_at(ranks) for name, chances_at in _AGENTS.items()}


def moved(chances: Chances, points: float) -> Chances:
    """Return an agent that is this many points nearer to 50%, or past it, by the same odds ratio on every task."""
    gap = points / 100 if chances.mean() < 0.5 else -points / 100
    odds = logit(chances.clip(1e-9, 1 - 1e-9))
    shift = brentq(lambda shift: expit(odds + shift).mean() - chances.mean() - gap, -30, 30)
    return np.asarray(expit(odds + shift))


@dataclass(frozen=True)
class SimulatedRun:
    rounds: int
    passes: dict[str, int]
    result: PrecisionResult

    @property
    def pass_at_1(self) -> float:
        return sum(self.passes.values()) / (len(self.passes) * self.rounds)


def _by_task(passes: Iterable[int]) -> dict[str, int]:
    return dict(zip(_TASK_IDS, passes, strict=False))


def simulate(
    chances: Chances, precision: Precision, random: np.random.Generator, resumed: SimulatedRun | None = None
) -> SimulatedRun:
    """Run rounds until the rule stops the run, or it has had every trial."""
    rounds = resumed.rounds if resumed else 1
    counts = np.array(list(resumed.passes.values())) if resumed else (random.random(len(chances)) < chances).astype(int)
    while True:
        passes = _by_task(counts.tolist())
        result = assess(precision, passes, rounds, FULL_TRIALS)
        if result.stops_the_run or rounds == FULL_TRIALS:
            return SimulatedRun(rounds, passes, result)
        rounds += 1
        counts += random.random(len(chances)) < chances


@dataclass(frozen=True)
class Figures:
    """The means over many simulated runs. All but `rounds` are fractions."""

    rounds: float
    covered: float
    """How often pass@1 was within its stated margin of the truth."""
    bias: float
    """The mean error of pass@1."""
    gap_covered: float = 0.0
    """How often the difference was within its stated margin of the true gap."""
    winner: float = 0.0
    right_winner: float = 0.0
    within: float = 0.0


def _score_figures(runs: Sequence[SimulatedRun], truth: float) -> tuple[float, float, float]:
    covered = fmean(abs(run.pass_at_1 - truth) <= (run.result.margin or 0) for run in runs)
    return fmean(run.rounds for run in runs), covered, fmean(run.pass_at_1 for run in runs) - truth


def precision_figures(chances: Chances, points: float, runs: int, seed: int = 0) -> Figures:
    random = np.random.default_rng(seed)
    done = [simulate(chances, Precision(points=points), random) for _ in range(runs)]
    return Figures(*_score_figures(done, chances.mean()))


def against_figures(a: Chances, b: Chances, points: float, runs: int, *, short: bool = False, seed: int = 0) -> Figures:
    """Run B against a new run of A each time. A's is a full run, or if `short`, one that the same precision stopped."""
    random = np.random.default_rng(seed)
    done = []
    for _ in range(runs):
        if short:
            first = simulate(a, Precision(points=points), random)
            trials, passes = first.rounds, first.passes
        else:
            trials, passes = FULL_TRIALS, _by_task(random.binomial(FULL_TRIALS, a).tolist())
        other = OtherRun(run="A", label="A", trials=trials, passes=passes)
        done.append(simulate(b, Precision(points=points, against=other), random))
    gap = b.mean() - a.mean()
    found = [run.result.against for run in done if run.result.against]
    return Figures(
        *_score_figures(done, b.mean()),
        gap_covered=fmean(abs(one.difference - gap) <= one.margin for one in found),
        winner=fmean(one.verdict in ("better", "worse") for one in found),
        right_winner=fmean(one.verdict == ("better" if gap > 0 else "worse") for one in found),
        within=fmean(one.verdict == "within" for one in found),
    )


@dataclass(frozen=True)
class AdviceFigures:
    """The means for a user who compares an equal agent with a run that `--precision 3` stopped, and takes advice."""

    coarser: float
    """The coarser precision that is offered, in points."""
    coarser_within: float
    other_trials: float
    """The trials of each task that A has in the end, if the user insists on 3 points."""
    within: float
    winner: float


def advice_figures(chances: Chances, runs: int, seed: int = 0) -> AdviceFigures:
    random = np.random.default_rng(seed)
    rows = []
    for _ in range(runs):
        first = simulate(chances, Precision(points=3), random)
        other = OtherRun(run="A", label="A", trials=first.rounds, passes=first.passes)
        coarser = ceil(tie_tolerance(other, other.trials) * 100)
        coarse = simulate(chances, Precision(points=coarser, against=other), random).result.against
        second = simulate(chances, Precision(points=3, against=other), random)
        found = second.result.against
        assert coarse and found
        if found.verdict == "undecided":
            needed = trials_to_decide(other, 0.03, second.rounds, futile=found.futile)
            trials = max(needed or 0, other.trials)
            passes = random.binomial(trials - other.trials, chances) + list(other.passes.values())
            other = OtherRun(run="A", label="A", trials=trials, passes=_by_task(passes.tolist()))
            found = simulate(chances, Precision(points=3, against=other), random, second).result.against
            assert found
        is_winner = found.verdict in ("better", "worse")
        rows.append((coarser, coarse.verdict == "within", other.trials, found.verdict == "within", is_winner))
    return AdviceFigures(*map(fmean, zip(*rows, strict=True)))


def _print_advice(runs: int) -> None:
    rows = {
        name: list(astuple(advice_figures(chances, runs, seed)))
        for seed, (name, chances) in enumerate(agents(CORE_TASKS).items())
    }
    columns = {"Coarser P": ".1f", "Within that": ".1%", "Trials of A": ".1f", "Within 3": ".1%", "A winner": ".1%"}
    _print_table("Taking the advice after --against a run with --precision 3, with no gap", columns, rows)


def _print_pass_k(runs: int, tasks: int = 100, points: float = 7, k: int = 3) -> None:
    """Print the error of pass^k in those runs that the rule lets reach round k."""
    rows = {}
    for seed, (name, chances) in enumerate(agents(tasks).items()):
        errors = []
        for passed in np.random.default_rng(seed).random((runs, k, tasks)) < chances:
            counts = passed.cumsum(axis=0).tolist()
            earlier = (assess(Precision(points=points), _by_task(counts[r - 1]), r, k) for r in range(1, k))
            if not any(result.reached for result in earlier):
                errors.append(passed.all(axis=0).mean() - (chances**k).mean())
        if errors:
            rows[name] = [len(errors) / runs, fmean(errors) * 100]
    columns = {"Runs that had every trial": ".1%", f"Bias of their pass^{k}, points": "+z.1f"}
    _print_table(f"--precision {points:g} -k {k} on {tasks} tasks", columns, rows, mean=False)


def _print_table(title: str, columns: dict[str, str], rows: dict[str, list[float]], *, mean: bool = True) -> None:
    """Print a Markdown table. `columns` has each heading with its format."""
    if mean:
        rows = rows | {"Mean": [fmean(column) for column in zip(*rows.values(), strict=True)]}
    print(f"\n{title}\n\n| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(map(format, values, columns.values()))} |")


def _print_precision(runs: int) -> None:
    rows = {}
    for seed, (name, chances) in enumerate(agents(CORE_TASKS).items()):
        found = precision_figures(chances, 3, runs, seed)
        rows[name] = [chances.mean(), found.rounds, found.covered, found.bias * 100]
    columns = {"pass@1": ".0%", "Rounds": ".1f", "Covered": ".1%", "Bias, points": "+z.2f"}
    _print_table(f"--precision 3 on {CORE_TASKS} tasks", columns, rows)


def _print_against(runs: int, *, short: bool) -> None:
    rows, covered, biases = {}, [], []
    for seed, (name, a) in enumerate(agents(CORE_TASKS).items()):
        five, three, none = (
            against_figures(a, b, 3, runs, short=short, seed=seed) for b in (moved(a, 5), moved(a, 3), a)
        )
        rows[name] = [five.right_winner, five.rounds, none.winner, none.within, none.rounds, three.within]
        covered += [min(found.covered, found.gap_covered) for found in (five, three, none)]
        biases += [abs(found.bias) for found in (five, three, none)]
    columns = {
        "Gap of 5: found": ".1%",
        "Gap of 5: rounds": ".1f",
        "No gap: a winner": ".1%",
        "No gap: within": ".1%",
        "No gap: rounds": ".1f",
        "Gap of 3: within": ".1%",
    }
    _print_table(f"--against {'a run with --precision 3' if short else 'a full run'}", columns, rows)
    print(f"\nThe lowest coverage is {min(covered):.1%}, and the largest bias is {max(biases) * 100:.2f} points.")


def grid(tasks: int, points: Iterable[float] = POINTS) -> Iterator[tuple[Chances, float]]:
    """Yield every kind of agent with every precision."""
    return ((chances, each) for each in points for chances in agents(tasks).values())


def _worst(cases: Sequence[Callable[..., Figures]], runs: int, *faults: Callable[[Figures], float]) -> Iterator[float]:
    """Yield the highest value of each fault over the cases.

    The worst of many figures is partly bad luck, so a first pass only picks the case, which is then measured afresh.
    """
    screened = [case(runs // 4, seed=seed) for seed, case in enumerate(cases)]
    for fault in faults:
        values = list(map(fault, screened))
        yield fault(cases[values.index(max(values))](runs * 4, seed=len(cases)))


def _bias_in_points(found: Figures) -> float:
    return abs(found.bias) * 100


def _print_grid(runs: int) -> None:
    rows = {}
    for tasks in SIZES:
        alone = [partial(precision_figures, *case) for case in grid(tasks)]
        equal = [partial(against_figures, a, a, points) for a, points in grid(tasks, (3, 10))]
        apart = [partial(against_figures, a, moved(a, points), points) for a, points in grid(tasks, (3, 10))]
        missed, bias = _worst(alone, runs, lambda found: 1 - found.covered, _bias_in_points)
        [winner] = _worst(equal, runs, lambda found: found.winner)
        within, bias_against = _worst(apart, runs, lambda found: found.within, _bias_in_points)
        rows[f"{tasks} tasks"] = [1 - missed, bias, winner, within, bias_against]
    columns = {
        "Covered": ".1%",
        "Bias, points": ".2f",
        "No gap: a winner": ".1%",
        "Gap of P: within": ".1%",
        "Bias with --against": ".2f",
    }
    _print_table("The worst of all agents and precisions", columns, rows, mean=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000, help="simulated runs for each figure")
    parser.add_argument("--grid", action="store_true", help="try other sizes and precisions instead")
    parser.add_argument("--advice", action="store_true", help="follow the advice after --against a short run instead")
    parser.add_argument("--pass-k", action="store_true", help="measure pass^k in runs that had every trial instead")
    options = parser.parse_args()
    for wanted, print_instead in [
        (options.grid, _print_grid),
        (options.advice, _print_advice),
        (options.pass_k, _print_pass_k),
    ]:
        if wanted:
            print_instead(options.runs)
            return
    _print_precision(options.runs)
    _print_against(options.runs, short=False)
    _print_against(options.runs, short=True)


if __name__ == "__main__":
    main()
