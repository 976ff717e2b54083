"""`thinkingbox leaderboard`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal.output import print_note
from thinkingbox.cli.options import AsJson, Workers, option


def leaderboard(
    runs: Annotated[list[Path], Argument(metavar="RUN", help="A run's folder.")],
    output: Annotated[
        Path, option("The folder to write index.html and leaderboard.json in.", "-o", "--output", metavar="DIR")
    ] = Path("leaderboard"),
    replay: Annotated[
        bool,
        option("Replay each run's calls to check its verdicts. Without that, a run is self-reported.", default="on"),
    ] = True,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Rank runs, and write a page to publish.

    Examples:
      thinkingbox leaderboard runs/* -o site
    """
    from thinkingbox.base.processes import available_cores
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.cli.report_output import ReportOptions, require_replaceable, write_report
    from thinkingbox.reports.analysis.leaderboard import leaderboard_of
    from thinkingbox.reports.analysis.results import read_results
    from thinkingbox.reports.text.leaderboard import leaderboard_blocks
    from thinkingbox.reports.web.run_index import shortest_names
    from thinkingbox.reports.web.static_pages import leaderboard_page
    from thinkingbox.runner.replay.verify import find_inconsistency

    html_file, json_file = output / "index.html", output / "leaderboard.json"
    require_replaceable(html_file, "html")
    require_replaceable(json_file, "json")
    results_by_folder = {}
    for results in map(read_results, runs):
        if results.plan.arms:
            print_note(f"warning: {results.folder} is an experiment, which holds several agents, so it is left out.")
        elif results.plan.hints:
            print_note(f"warning: {results.folder} was run with --hints, as a control, so it is left out.")
        else:
            results_by_folder[results.folder.resolve()] = results
    if not results_by_folder:
        raise InputError("There is no run to rank. An agent needs a run of its own, without --hints.")
    entries = []
    for name, folder in shortest_names(results_by_folder).items():
        results = results_by_folder[folder]
        why_self_reported = "It was not replayed."
        if replay:
            print_note(f"Replaying {results.folder}")
            with RunStore.open(folder, thorough=False) as store:
                why_self_reported = find_inconsistency(store, workers or available_cores())
        entries.append((name, results.at_worst, why_self_reported))
    ranked = leaderboard_of(entries)
    write_report(html_file, "html", leaderboard_page(ranked))
    write_report(json_file, "json", ranked.model_dump_json(indent=1) + "\n")
    ReportOptions(as_json=as_json).print(ranked, leaderboard_blocks(ranked))
