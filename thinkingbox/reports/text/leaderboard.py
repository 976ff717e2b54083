"""The text of a leaderboard."""

from collections.abc import Iterator

from thinkingbox.base.terminal.output import format_count, format_dollars
from thinkingbox.reports.analysis.leaderboard import Board, Leaderboard, LeaderboardEntry
from thinkingbox.reports.text.blocks import Block, ReportTable
from thinkingbox.reports.text.metrics import interval_key, metric_key
from thinkingbox.reports.text.number_formats import format_interval, format_pass_all, format_value

_REPLAY_KEY = "replay-consistent: replaying the run's calls gives its verdicts. That does not show who made the calls."


def leaderboard_blocks(leaderboard: Leaderboard) -> Iterator[Block]:
    if len(leaderboard.boards) > 1:
        yield [separate_boards_note(leaderboard)]
    for board in leaderboard.boards:
        rows = []
        for entry in board.entries:
            scores = [" ".join(cell).strip() for cell in metric_cells(entry, board)]
            rows.append([entry.rank or "-", entry.run, agent_label(entry), *scores, cost_cell(entry), entry.status])
        k = board.trials
        heading = ["rank", "run", "agent", f"pass^{k}", "pass@1", f"pass@{k}", "cost per trial", "evidence"]
        notes = [
            *board_key(board),
            *(f"{entry.run} is self-reported. {entry.why}" for entry in board.entries if entry.why),
        ]
        yield ReportTable(rows, "><<>>>><", heading, board_title(board), notes)


def separate_boards_note(leaderboard: Leaderboard) -> str:
    return f"The runs differ in their tasks, trials, user or limits, so they make {len(leaderboard.boards)} boards."


def board_title(board: Board) -> str:
    suite = f"{board.suite} {board.suite_version or '(not as in a manifest)'}"
    if board.fresh:
        suite += ", private twins"
    return (
        f"{suite}: {format_count(board.tasks, 'task')}, {format_count(board.trials, 'trial')} each, user {board.user}"
    )


def board_key(board: Board) -> list[str]:
    ranking = f"rank: by pass^{board.trials}, then by pass@1. Baselines and incomplete runs have no rank."
    key = [ranking, *metric_key(["all_k", "pass_at_1", "pass_at_k"], board.trials), interval_key(board.live)]
    if any(entry.stopped_after for entry in board.entries):
        key.append(f"A run that --precision stopped has no pass^{board.trials}, and so no rank.")
    if any(entry.status == "replay-consistent" for entry in board.entries):
        key.append(_REPLAY_KEY)
    return key


def agent_label(entry: LeaderboardEntry) -> str:
    marks = {
        "scripted baseline, not a model": entry.kind == "baseline",
        "unconfined": entry.unconfined,
        "with --say-stdout": entry.say_stdout,
        "pass@1 of first trials": entry.stopped_on_fail,
        f"stopped after {format_count(entry.stopped_after or 0, 'trial')}": entry.stopped_after is not None,
        "incomplete": not entry.complete,
    }
    return " ".join([entry.agent, *(f"({mark})" for mark, applies in marks.items() if applies)])


def metric_cells(entry: LeaderboardEntry, board: Board) -> list[tuple[str, str]]:
    """Return pass^k, pass@1 and pass@k, each with its interval."""
    cells = [format_pass_all(entry.all_k, board.tasks, entry.intervals.get("all_k"))]
    for metric in ("pass_at_1", "pass_at_k"):
        cells.append((format_value(getattr(entry, metric), "share"), format_interval(entry.intervals.get(metric))))
    return cells


def cost_cell(entry: LeaderboardEntry) -> str:
    return "-" if entry.kind == "baseline" else format_dollars(entry.cost_per_trial)
