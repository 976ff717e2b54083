"""The verbs `compare` and `leaderboard`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal.output import FAILED, note
from thinkingbox.cli.options import AsJson, AsMarkdown, Junit, Workers


def compare(
    a: Annotated[Path, Argument(metavar="A", help="The run to measure from.")],
    b: Annotated[Path, Argument(metavar="B", help="The run to measure.")],
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Exit with 1 if B's pass@1 is lower, beyond noise.")
    ] = False,
    junit: Junit = None,
    markdown: AsMarkdown = False,
    as_json: AsJson = False,
) -> None:
    """Say whether one run is better than another, and where."""
    from thinkingbox.cli.outputs import Outputs, write
    from thinkingbox.reports.analysis import comparison
    from thinkingbox.reports.analysis.results import read_results
    from thinkingbox.reports.text.blocks import as_text
    from thinkingbox.reports.text.comparison import comparison_blocks
    from thinkingbox.reports.text.junit import comparison_as_junit
    from thinkingbox.reports.text.summary import gate_line

    outputs, runs = Outputs(as_json=as_json, markdown=markdown, junit=junit), (read_results(a), read_results(b))
    if runs[0].folder.resolve() == runs[1].folder.resolve():
        note("warning: A and B are the same run.")
    compared = comparison.compare(*runs)
    if fail_on_regression:
        compared = compared.model_copy(update={"gates": [comparison.regression_gate(compared, *runs)]})
    if junit:
        write(junit, comparison_as_junit(compared))
    body, gates = comparison_blocks(compared), [[gate_line(gate)] for gate in compared.gates]
    outputs.print(compared, [*gates, *body] if markdown else [*body, *gates])
    if as_json and gates:
        note(as_text(gates))
    if not all(gate.passed for gate in compared.gates):
        raise Exit(FAILED)


def leaderboard(
    runs: Annotated[list[Path], Argument(metavar="RUN", help="A run's folder.")],
    output: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="Gets index.html and leaderboard.json.")
    ] = Path("leaderboard"),
    replay: Annotated[
        bool, Option(help="Replay each run's calls to check its verdicts. Without it, every run is self-reported.")
    ] = True,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Rank runs, on a page to publish."""
    from thinkingbox.base.processes import cores
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.cli.outputs import Outputs, require_replaceable, write
    from thinkingbox.reports.analysis.leaderboard import leaderboard_of
    from thinkingbox.reports.analysis.results import read_results
    from thinkingbox.reports.text.leaderboard import leaderboard_blocks
    from thinkingbox.reports.web.run_index import names_for
    from thinkingbox.reports.web.static_pages import leaderboard_page
    from thinkingbox.runner.replay.verify import inconsistency

    files = {"html": output / "index.html", "json": output / "leaderboard.json"}
    for kind, file in files.items():
        require_replaceable(file, kind)
    read = {}
    for results in map(read_results, runs):
        if results.plan.arms:
            note(f"warning: {results.folder} is an experiment, which holds several agents, so it is left out.")
        else:
            read[results.folder.resolve()] = results
    if not read:
        raise InputError("There is no run to rank. Give an experiment's best agent a run of its own.")
    entries = []
    for name, folder in names_for(read).items():
        why = "It was not replayed."
        if replay:
            note(f"Replaying {read[folder].folder}")
            with RunStore.open(folder, thorough=False) as store:
                why = inconsistency(store, workers or cores())
        entries.append((name, read[folder].at_worst, why))
    ranked = leaderboard_of(entries)
    texts = {"html": leaderboard_page(ranked), "json": ranked.model_dump_json(indent=1) + "\n"}
    for kind, text in texts.items():
        write(files[kind], text)
    Outputs(as_json=as_json).print(ranked, leaderboard_blocks(ranked))
