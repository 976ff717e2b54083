"""`thinkingbox validate`."""

from collections import Counter
from collections.abc import Iterator

from typer import Exit

from thinkingbox.base.terminal.output import EXIT_FAILED, format_count, print_json, print_note, print_result
from thinkingbox.cli.judge_options import JudgeBaseUrl, JudgeHeaders, JudgeModel, JudgeSettings, judge_from_options
from thinkingbox.cli.options import (
    AsJson,
    Domains,
    Fresh,
    Levels,
    Limit,
    Seed,
    SuiteName,
    TaskPatterns,
    Workers,
    select_task_ids,
)

_ALWAYS_COUNTED = ("wrong_tried", "wrong_caught", "right_tried", "right_passed", "fuzzed_calls")
_NEEDS_JUDGE = "can both pass and fail. Add --judge-model to prove it."


def validate(
    patterns: TaskPatterns = None,
    suite: SuiteName = "core",
    domains: Domains = None,
    levels: Levels = None,
    limit: Limit = None,
    fresh: Fresh = None,
    seed: Seed = 0,
    workers: Workers = None,
    judge_model: JudgeModel = None,
    judge_base_url: JudgeBaseUrl = None,
    judge_headers: JudgeHeaders = None,
    judge_settings: JudgeSettings = None,
    as_json: AsJson = False,
) -> None:
    """Check that right solutions pass and wrong ones fail.

    A task is sound if this finds no problem with it. Any problem makes the exit status 1. Only a judge can prove
    a rubric that decides the outcome, or `truthful: required`.

    Examples:
      thinkingbox validate -n 10
      thinkingbox validate --suite shop
    """
    from thinkingbox.base.processes import available_cores
    from thinkingbox.base.terminal.progress import ProgressDisplay
    from thinkingbox.suites.loading import open_suite
    from thinkingbox.suites.validation.judge_proofs import with_judge_proofs
    from thinkingbox.suites.validation.validate import validate_tasks

    ids = select_task_ids(patterns, suite, domains, levels, limit, seed, fresh)
    judge = judge_from_options(judge_model, judge_base_url, judge_headers, judge_settings)
    opened = open_suite(suite)
    proofs = validate_tasks(ids, opened, fresh, workers or available_cores())
    counts = Counter[str](dict.fromkeys(_ALWAYS_COUNTED, 0))
    sound = 0
    problems: list[dict[str, str]] = []
    warnings: set[str] = set()
    with ProgressDisplay("Validating", len(ids), ["sound", "unsound"]) as progress:
        for number, proof in enumerate(with_judge_proofs(proofs, ids, opened, fresh, judge)):
            counts.update(proof.counts)
            warnings |= proof.warnings
            problems += [{"subject": proof.subject, "problem": problem} for problem in proof.problems]
            if number < len(ids):  # The later proofs are about whole domains.
                progress.advance("unsound" if proof.problems else "sound")
                if not proof.problems:
                    sound += 1
    for warning in sorted(warnings):
        print_note(f"warning: {warning}")
    if as_json:
        print_json({"tasks": len(ids), "sound": sound, **counts, "problems": problems})
    else:
        print_result(
            *(f"{problem['subject']}: {problem['problem']}" for problem in problems),
            f"{sound} of {format_count(len(ids), 'task')} sound, {format_count(len(problems), 'problem')}.",
            *_count_lines(counts),
        )
    if problems:
        raise Exit(EXIT_FAILED)


def _count_lines(counts: Counter[str]) -> Iterator[str]:
    def share(count: str, total: str) -> str:
        return f"{counts[count]:,} of {counts[total]:,}"

    yield f"Wrong solutions that failed, as they should: {share('wrong_caught', 'wrong_tried')}."
    yield f"Other right solutions that passed, as they should: {share('right_passed', 'right_tried')}."
    yield f"Random tool calls made, to look for crashes: {counts['fuzzed_calls']:,}."
    if counts["rules_tried"]:
        yield f"Ways of breaking a rule or a check of yours that failed, as they should: {share('rules_caught', 'rules_tried')}."
    if counts["judged_tried"]:
        proved = share("judged_proved", "judged_tried")
        yield f"Questions on which the judge passed the right words and failed wrong ones: {proved}."
    if counts["unproved_rubrics"]:
        yield f"NOT PROVED: that {format_count(counts['unproved_rubrics'], 'deciding rubric')} {_NEEDS_JUDGE}"
    if counts["unproved_truthful"]:
        tasks = format_count(counts["unproved_truthful"], "task")
        yield f"NOT PROVED: that `truthful: required`, in {tasks}, {_NEEDS_JUDGE}"
    if counts["hazards"]:
        yield f"Hazards that were each missed in turn, and searched for a lead: {counts['hazards']:,}."
    if counts["user_actions_tried"]:
        yield f"Solutions that failed without one of the user's actions: {share('user_actions_caught', 'user_actions_tried')}."
    if counts["twins"]:
        yield f"Private twins that the public task's solution passes: {share('public_solution_passes', 'twins')}."
    if "public_figures_fail" in counts:
        yield f"Private twins that fail under the public policy parameters: {share('public_figures_fail', 'twins')}."
