"""Chooses the right answers that an episode is graded against, when its task has several or they have ranges."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from thinkingbox.base.records.effects import Effect, graded_effects
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Task
from thinkingbox.grading.check_lookup import state_findings
from thinkingbox.grading.evidence import Evidence, evidence_of
from thinkingbox.grading.quantities import read_quantity, value_at
from thinkingbox.grading.range_fitting import fitted, is_within, with_values


def nearest_answers(task: Task, events: Sequence[Event]) -> list[Evidence]:
    """Return the evidence against each right answer whose state is the episode's, or else against the nearest ones.

    An answer's other checks may rely on its rows, so they have no say in this.
    """
    answers = [fitted(evidence_of(answer, events)) for answer in task.right_answers()]
    if len(answers) == 1:
        return answers
    distances = list(map(_distance, answers))
    return [evidence for evidence, distance in zip(answers, distances, strict=True) if distance == min(distances)]


def answers_under_way(task: Task, events: Sequence[Event]) -> Iterator[Evidence]:
    """Yield the evidence against each right answer that an unfinished episode may be on its way to."""
    for answer in task.right_answers():
        yield fitted(evidence_of(answer, events, finished=False))
        # Halfway through, a total may not show a range's value yet, so the calls are asked too.
        if values := _values_in_calls(answer, events):
            yield evidence_of(with_values(answer, values), events, finished=False)


def count_deciding_rubrics(answer: Task) -> int:
    return sum(rubric.decides for rubric in answer.rubrics)


def _distance(evidence: Evidence) -> tuple[int, int]:
    """Return how far the state is from the answer's. A wrong refund is nearer to the right refund than to doing nothing."""
    findings = state_findings(evidence)
    if not findings:
        return 0, 0

    def outline(effects: Sequence[Effect]) -> Counter[tuple[str, str]]:
        graded = graded_effects(effects, evidence.task.setting.shapes)
        return Counter((effect.table, effect.action) for effect in graded)

    expected, actual = outline(evidence.expected), outline(evidence.effects)
    return (expected - actual).total() + (actual - expected).total(), len(findings)


def _values_in_calls(answer: Task, events: Sequence[Event]) -> dict[str, Fraction]:
    """Return the value within each range that the agent's writes gave. Each write stands for one step."""
    values = {}
    claimed = set()
    for allowed in answer.solution.ranges:
        place = allowed.places[0]
        for number, event in enumerate(events):
            is_the_step = event.effects and event.tool == answer.solution.steps[place.step].tool
            given = read_quantity(value_at(event.arguments, place.path), answer.now.tzinfo) if is_the_step else None
            if given and is_within(allowed, given.position) and (number, *place.path) not in claimed:
                claimed.add((number, *place.path))
                values[allowed.name] = given.position
                break
    return values
