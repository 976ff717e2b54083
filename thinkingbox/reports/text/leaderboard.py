"""A leaderboard for people."""

from collections.abc import Iterator

from thinkingbox.base.terminal.output import counted, dollars
from thinkingbox.reports.analysis.leaderboard import Board, Entry, Leaderboard
from thinkingbox.reports.text.blocks import Block, Table
from thinkingbox.reports.text.number_formats import amount, interval


def leaderboard_blocks(leaderboard: Leaderboard) -> Iterator[Block]:
    if len(leaderboard.boards) > 1:
        yield [apart(leaderboard)]
    for board in leaderboard.boards:
        rows = [
            [entry.rank or "-", entry.run, label(entry), *map(" ".join, figures(entry)), cost(entry), entry.status]
            for entry in board.entries
        ]
        heading = ["", "run", "agent", f"all {board.trials}", "pass@1", f"pass@{board.trials}", "a trial", ""]
        notes = [f"{entry.run}: {entry.why}" for entry in board.entries if entry.why]
        yield Table(rows, "><<>>>><", heading, title(board), notes)


def apart(leaderboard: Leaderboard) -> str:
    return f"The runs differ in their tasks, trials, user or limits, so they make {len(leaderboard.boards)} boards."


def title(board: Board) -> str:
    suite = f"{board.suite} {board.suite_version or '(not as in a manifest)'}{', fresh twins' * board.fresh}"
    return f"{suite}: {counted(board.tasks, 'task')}, {counted(board.trials, 'trial')} each, user {board.user}"


def label(entry: Entry) -> str:
    marks = {
        "scripted baseline, not a model": entry.kind == "baseline",
        "unconfined": entry.unconfined,
        "with --say-stdout": entry.say_stdout,
        "pass@1 of first trials": entry.stopped_on_fail,
        "incomplete": not entry.complete,
    }
    return " ".join([entry.agent, *(f"({mark})" for mark, applies in marks.items() if applies)])


def figures(entry: Entry) -> list[tuple[str, str]]:
    """All-k, pass@1 and pass@k, each with its interval."""
    rates = [
        (amount(getattr(entry, name), "share"), interval(entry.intervals.get(name)))
        for name in ("pass_at_1", "pass_at_k")
    ]
    return [
        ("-" if entry.all_k is None else str(entry.all_k), interval(entry.intervals.get("all_k"), count=True)),
        *rates,
    ]


def cost(entry: Entry) -> str:
    return "-" if entry.kind == "baseline" else dollars(entry.cost_per_trial)
