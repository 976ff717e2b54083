"""A comparison of two runs for people."""

from collections.abc import Iterator, Sequence

from thinkingbox.base.terminal.output import counted
from thinkingbox.reports.analysis.comparison import Change, Comparison, Difference, Side
from thinkingbox.reports.text.blocks import Block, Table
from thinkingbox.reports.text.number_formats import change

_MOST_CHANGES = 10


def comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    partly = [f"Only the {counted(comparison.tasks, 'task')} that both hold count."]
    whole = comparison.tasks in (0, max(comparison.a.tasks, comparison.b.tasks))
    yield [_side("A", comparison.a), _side("B", comparison.b), *partly * (not whole)]
    yield from ([f"Warning: {warning}"] for warning in comparison.warnings)
    if overall := comparison.pass_at_1:
        figures = {"pass@1": overall, f"all {comparison.a.trials}": comparison.all_k}
        rows = [
            [name, f"{d.a:.1%}", f"{d.b:.1%}", change(d.difference, ends=d.interval), f"{d.noise * 100:.1f}"]
            for name, d in figures.items()
            if d
        ]
        notes = [
            "In brackets: 95% intervals, clustered by workflow, for other work of this kind.",
            "Noise: how far apart two runs of one agent can be on these tasks, 19 times in 20. Both are in points.",
        ]
        if comparison.their_pass_k:
            (a, b), k = comparison.their_pass_k, comparison.a.trials
            rows.append([f"their pass^{k}", f"{a:.1%}", f"{b:.1%}", change(b - a), "-"])
            notes.append(f"Their pass^{k} is the benchmark's own figure: the mean over tasks of (passes/{k})^{k}.")
        yield Table(rows, "<>>>>", ["", "A", "B", "B less A", "noise"], notes=notes)
    if comparison.obstacles or not overall:
        yield ["NOT COMPARABLE.", *comparison.obstacles]
        return
    yield list(_verdict(comparison, overall))
    yield from _changes(
        comparison.rule_changes, "Rules", "Trials that kept to the rule, less failures that match no rule."
    )
    yield from _changes(comparison.task_changes, "Tasks", "Trials that passed.")


def _side(name: str, side: Side) -> str:
    sizes = f"{counted(side.tasks, 'task')}{' (fresh twins)' * side.fresh}, {counted(side.trials, 'trial')} each"
    unconfined = ", unconfined" if side.agent.is_unconfined else ""
    return f"{name}: {side.run}, {side.agent.label}{' with --solo' * side.solo}{unconfined}, {sizes}"


def _verdict(comparison: Comparison, overall: Difference) -> Iterator[str]:
    if comparison.verdict == "within_noise":
        yield "The difference in pass@1 is within noise."
    else:
        yield f"B is {comparison.verdict} than A on these tasks, beyond noise."
        if overall.interval and overall.interval[0] <= 0 <= overall.interval[1]:
            yield "Few workflows carry the difference, so it may not hold for others."
    if (cost := comparison.guiding_cost) is not None:
        yield f"The cost of guiding the user (solo less guiding): {change(cost)} points."
        if comparison.a.user_model != comparison.b.user_model:
            yield "The solo run's user was scripted, so this holds the cost of asking for facts too."
    if (gap := comparison.contamination_gap) is not None:
        seen = comparison.verdict != "within_noise" and gap > 0
        yield f"Contamination gap (public less fresh): {change(gap)} points. " + (
            "The agent has probably seen the public tasks." if seen else "That is no sign that it has seen the tasks."
        )


def _changes(changes: Sequence[Change], what: str, unit: str) -> Iterator[Block]:
    for way, sign in (("worse", -1), ("better", 1)):
        moved = [item for item in changes[::-sign] if item.difference * sign > 0]
        if sure := [item for item in moved if item.beyond_noise]:
            rows = _rows(sure[:_MOST_CHANGES])
            more = f" --json has {len(sure) - len(rows):,} more." * (len(sure) > len(rows))
            yield Table(rows, "<>><", ["", "A", "B", ""], f"{what} that got {way}, beyond noise", [unit + more])
    if unsure := [item for item in changes if not item.beyond_noise]:
        down = [item for item in unsure if item.difference < 0]
        title = f"{what} that moved within noise: {len(down):,} down and {len(unsure) - len(down):,} up"
        if down:
            yield Table(_rows(down[:3]), "<>><", ["furthest down", "A", "B", ""], title, [unit])
        else:
            yield [f"{title}."]


def _rows(changes: Sequence[Change]) -> list[list[str]]:
    return [[item.name, "{:,}/{:,}".format(*item.a), "{:,}/{:,}".format(*item.b), item.title] for item in changes]
