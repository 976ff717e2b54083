"""Plays an answer's steps with other values of a range: at both ends, and between them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from thinkingbox.base.errors import InputError
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.task import Task
from thinkingbox.grading.quantities import SECONDS_A_DAY, SECONDS_AN_HOUR, written_like
from thinkingbox.suites.folder.task_files.playback.call_playback import RefusedStep
from thinkingbox.suites.folder.task_files.right_answers.allowances import Allowance
from thinkingbox.suites.folder.task_files.right_answers.range_bounds import Bounds

BuildAnswer = Callable[[Sequence[Node]], Task]
"""Plays these steps, and returns the task that has them as its only answer."""
_BETWEEN = (Fraction(3719, 10_000), Fraction(8231, 10_000))
"""Where to play between the ends. Round values would hide a server's rounding."""
DAYS_TO_TRY = 3
"""How many days to try at each end of a range of dates, which is enough to get past a weekend."""


@dataclass(frozen=True)
class Sample:
    """What the steps leave with one value of a range."""

    position: Fraction
    value: Any
    answer: Task


def play_samples(
    reference: Task, steps: Sequence[Node], allowance: Allowance, bounds: Bounds, build: BuildAnswer
) -> list[Sample]:
    """Return the reference and the other values that the tools accept, from the lowest to the highest."""
    samples = {bounds.reference.position: Sample(bounds.reference.position, allowance.argument.value, reference)}
    refusals: dict[Fraction, RefusedStep] = {}
    for candidates in _candidates(bounds):
        for position in candidates:
            if position in refusals or not bounds.low <= position <= bounds.high:
                continue
            if position not in samples:
                value = written_like(allowance.argument.value, position)
                try:
                    samples[position] = Sample(
                        position, value, play_with(reference, steps, [(allowance, value)], build)
                    )
                except RefusedStep as refusal:
                    refusals[position] = refusal
                    continue
            break
    if len(samples) == 1:
        first = next(iter(refusals.values()))
        raise allowance.node.refuse(f"the tools refuse each other value that was tried, so use `one_of`. {first.reply}")
    return [samples[position] for position in sorted(samples)]


def play_with(
    reference: Task, steps: Sequence[Node], values: Sequence[tuple[Allowance, Any]], build: BuildAnswer
) -> Task:
    """Play the steps with other values. Raise `RefusedStep` if a tool does not take them."""
    for allowance, value in values:
        steps = allowance.steps_with(steps, replace(allowance.node, value=str(value), quoted=isinstance(value, str)))
    try:
        answer = build(steps)
    except RefusedStep:
        raise
    except InputError as error:
        raise InputError(f"{error} That is with {describe_values(values)}, which `allow` lets in.") from None
    for ours, theirs in zip(reference.solution.steps, answer.solution.steps, strict=True):
        if ours.creates and not theirs.writes:  # A server may word a refusal like any other result.
            raise RefusedStep.at(values[0][0].node, "", f"{ours.tool} writes nothing.")
    return answer


def describe_values(values: Sequence[tuple[Allowance, Any]]) -> str:
    return " and ".join(f"{allowance.name} {value}" for allowance, value in values)


def _candidates(bounds: Bounds) -> Iterator[list[Fraction]]:
    """Yield lists of values to play. The later ones in a list stand in for the first, if a tool refuses it."""
    low, high, own = bounds.low, bounds.high, bounds.reference.position
    # A server may take only whole amounts, or only times on the hour and within opening hours.
    unit = {"number": 1, "numeral": 1, "time": SECONDS_AN_HOUR}.get(bounds.reference.kind, SECONDS_A_DAY)
    tries = range(DAYS_TO_TRY if unit == SECONDS_A_DAY else 1)
    start = 0 if bounds.reference.is_number else own
    yield [low, *(low + (start - low) % unit + count * unit for count in tries)]
    yield [high, *(high - (high - start) % unit - count * unit for count in tries)]
    for share in _BETWEEN:
        between = low + round((high - low) * share / bounds.grain) * bounds.grain
        yield [between, between - (between - start) % unit]
    if bounds.reference.kind == "datetime":
        yield [own + SECONDS_AN_HOUR, own - SECONDS_AN_HOUR]
