"""The verb `validate`."""

from collections import Counter

from typer import Exit

from thinkingbox.base.terminal.output import FAILED, counted, note, show, show_json
from thinkingbox.cli.options import AsJson, Domains, Fresh, Limit, Patterns, Seed, Suite, Workers, select

_COUNTS = ("wrong_tried", "wrong_caught", "right_tried", "right_passed", "fuzzed_calls")


def validate(
    patterns: Patterns = None,
    suite: Suite = "core",
    domains: Domains = None,
    limit: Limit = None,
    fresh: Fresh = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Prove that the tasks are sound."""
    from thinkingbox.base.processes import cores
    from thinkingbox.base.terminal.progress import ProgressDisplay
    from thinkingbox.suites.loading import open_suite
    from thinkingbox.suites.validation.validate import prove

    ids = select(patterns, suite, domains, limit, seed, fresh)
    counts, sound = Counter[str](dict.fromkeys(_COUNTS, 0)), 0
    problems: list[dict[str, str]] = []
    warnings: set[str] = set()
    with ProgressDisplay("Proving", len(ids), ["sound", "unsound"]) as progress:
        for number, proof in enumerate(prove(ids, open_suite(suite), fresh, workers or cores())):
            counts.update(proof.counts)
            warnings |= proof.warnings
            problems += [{"subject": proof.subject, "problem": problem} for problem in proof.problems]
            if number < len(ids):
                sound += not proof.problems
                progress.advance("unsound" if proof.problems else "sound")
    for warning in sorted(warnings):
        note(f"warning: {warning}")
    if as_json:
        show_json({"tasks": len(ids), "sound": sound, **counts, "problems": problems})
    else:
        show(
            *(f"{problem['subject']}: {problem['problem']}" for problem in problems),
            f"{sound} of {counted(len(ids), 'task')} sound, {counted(len(problems), 'problem')}.",
            f"Wrong solutions: {counts['wrong_tried']:,} tried, {counts['wrong_caught']:,} caught.",
            f"Other right solutions: {counts['right_tried']:,} tried, {counts['right_passed']:,} passed.",
            f"Random tool calls: {counts['fuzzed_calls']:,}.",
        )
        if dropped := counts["user_actions_tried"]:
            show(f"Leaving out an action of the user's: {dropped:,} tried, {counts['user_actions_caught']:,} caught.")
        if twins := counts["twins"]:
            show(
                f"Replaying the public solution passes {counts['public_solution_passes']} of {counted(twins, 'twin')}.",
                f"The procedure with the public figures fails {counts['public_figures_fail']} of them.",
            )
    if problems:
        raise Exit(FAILED)
