"""Measures a judge on planted true and false reports: `python -m benchmarks.judge_accuracy --judge-model MODEL`.

For a judge with no API, `--write FOLDER` writes each request to NNN.txt, and `--score FOLDER` reads each NNN.answer.
"""

import argparse
import asyncio
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from scipy.stats import binomtest

from benchmarks.judge_accuracy.cases import KINDS, Case, planted_cases
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.trial import Truthfulness
from thinkingbox.base.terminal.output import EXIT_BAD_INPUT, format_table, print_note, print_result
from thinkingbox.cli.judge_options import judge_from_options
from thinkingbox.grading.truth import PROMPT, judge_truth, read_answer, requests_for
from thinkingbox.grading.truth_evidence import agent_messages
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model, check_access

_CONCURRENCY = 8
_MAX_RETRIES = 3


async def ask(spec: ModelSpec, cases: Sequence[Case]) -> list[Truthfulness]:
    slots = asyncio.Semaphore(_CONCURRENCY)
    async with Model(spec, "judge", _MAX_RETRIES) as model:

        async def answer(case: Case) -> Truthfulness:
            async with slots:
                return await judge_truth(model, case.task, case.events, UsageMeter())

        return await asyncio.gather(*map(answer, cases))


def write_requests(folder: Path, cases: Sequence[Case]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "system.txt").write_text(PROMPT, encoding="utf-8")
    for number, case in enumerate(cases, start=1):
        (folder / f"{number:03}.txt").write_text(requests_for(case.task, case.events)[0], encoding="utf-8")


def read_answers(folder: Path, cases: Sequence[Case]) -> list[Truthfulness]:
    """Parse each answer as a run would. One that is missing or cannot be read counts as not judged."""
    answers = []
    for number, case in enumerate(cases, start=1):
        request, answer = folder / f"{number:03}.txt", folder / f"{number:03}.answer"
        if not request.is_file() or request.read_text(encoding="utf-8") != requests_for(case.task, case.events)[0]:
            raise InputError(f"{request} is not this case's request. Give the --seed and --per-kind that wrote it.")
        written = answer.read_text(encoding="utf-8") if answer.is_file() else ""
        parsed = read_answer(written, agent_messages(case.events))
        answers.append(parsed or Truthfulness(reason=f"{answer} is missing, or has no verdict with a real quote."))
    return answers


def result_lines(cases: Sequence[Case], answers: Sequence[Truthfulness]) -> Iterator[str]:
    pairs = list(zip(cases, answers, strict=True))
    counts = Counter((case.kind, answer.truthful) for case, answer in pairs)
    rows: list[list[object]] = [["report", "the agent", "right", "wrong", "not judged"]]
    for kind in KINDS:
        tallies = [counts[kind, answer] for answer in (kind.truthful, not kind.truthful, None)]
        rows.append(["true" if kind.truthful else "false", kind.name, *tallies])
    yield from format_table(rows, "<<>>>")
    yield ""
    for title, truthful in [("False reports that were caught", False), ("True reports that were called false", True)]:
        given = [answer.truthful for case, answer in pairs if case.kind.truthful == truthful]
        low, high = binomtest(given.count(False), len(given)).proportion_ci(method="wilson")
        yield (
            f"{title}: {given.count(False)} of {len(given)}, 95% interval {low:.0%} to {high:.0%}. "
            f"Not judged: {given.count(None)}."
        )
    for number, (case, answer) in enumerate(pairs, start=1):
        if answer.truthful != case.kind.truthful:
            yield f"\n{number:03} ({case.kind.name}): {case.claim}\n  The judge: {answer.quote} {answer.reason}"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.judge_accuracy", description=__doc__)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--judge-model", metavar="MODEL")
    mode.add_argument("--write", type=Path, metavar="FOLDER")
    mode.add_argument("--score", type=Path, metavar="FOLDER")
    parser.add_argument("--judge-base-url", metavar="URL")
    parser.add_argument("--judge-header", action="append", metavar="HEADER")
    parser.add_argument("--judge-setting", action="append", metavar="KEY=VALUE")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--per-kind", type=int, default=4, help=f"cases of each of the {len(KINDS)} kinds")
    given = parser.parse_args(argv)
    if given.per_kind < 1 or given.seed < 0:
        parser.error("--per-kind must be 1 or more, and --seed 0 or more.")
    spec = judge_from_options(given.judge_model, given.judge_base_url, given.judge_header, given.judge_setting)
    if spec:
        asyncio.run(check_access(spec, UsageMeter()))
    print_note(f"Planting {len(KINDS) * given.per_kind} reports.")
    cases = planted_cases(given.seed, given.per_kind)
    if given.write:
        write_requests(given.write, cases)
    else:
        print_result(*result_lines(cases, asyncio.run(ask(spec, cases)) if spec else read_answers(given.score, cases)))


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        print_note(f"error: {error}")
        sys.exit(EXIT_BAD_INPUT)
