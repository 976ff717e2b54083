"""Reads a task file's right answers: its `alternatives`, and the options and ranges that their steps allow.

Each answer is read as if it were the file's only one, and the results are then joined.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from math import prod
from typing import Any

from thinkingbox.base.error_lists import ErrorCollector, read_each
from thinkingbox.base.parsing.syntax_tree import Node
from thinkingbox.base.records.serialization import canonical_json
from thinkingbox.base.records.task import Alternative, Task
from thinkingbox.grading.restating import restated
from thinkingbox.suites.folder.task_files.lists import listed
from thinkingbox.suites.folder.task_files.playback.call_playback import RefusedStep
from thinkingbox.suites.folder.task_files.playback.state_differences import changed_values
from thinkingbox.suites.folder.task_files.right_answers.allowances import Allowance, ReadStep, read_allowances
from thinkingbox.suites.folder.task_files.right_answers.following_cells import with_ranges
from thinkingbox.suites.folder.task_files.right_answers.range_samples import describe_values
from thinkingbox.suites.folder.task_files.steps import no_call

MAX_ANSWERS = 32
_REQUIREMENTS = ("states", "says", "calls")
_ANSWER_KEYS = (*_REQUIREMENTS, "never_says", "never_calls", "checks", "rubrics")
"""The keys that an alternative may add to."""
_UNCLEAR_SCOPE = (
    "this could be meant for the `steps` beside it, or for every answer. Move `steps` into `alternatives`, with what "
    "belongs to them. What stays outside holds for every answer."
)

ReadAnswer = Callable[[Mapping[str, Node]], Task]
"""Reads the keys of a task file that has one answer, and plays its steps."""


@dataclass(frozen=True)
class _TypedAnswer:
    name: str
    node: Node
    parts: Mapping[str, Node]
    """The file's keys, as they would be if this were its only answer."""
    steps: list[Node]

    def build(self, read_answer: ReadAnswer, steps: Sequence[Node]) -> Task:
        return read_answer({**self.parts, "steps": replace(self.node, value=list(steps))})


def read_right_answers(
    parts: Mapping[str, Node], read_answer: ReadAnswer, read_step: ReadStep, errors: ErrorCollector
) -> Task:
    """`errors` is shared with `read_answer`, which adds its own to them, and plays no step while there are any."""
    typed = list(_typed_answers(parts, errors))
    if not typed:
        return read_answer(parts)
    with errors:
        allowances = read_each(lambda answer: read_allowances(answer.steps, read_step), typed)
        _require_few_answers(typed, allowances)
    references = read_each(lambda answer: answer.build(read_answer, answer.steps), typed)
    built = read_each(
        lambda each: list(_built_answers(*each, read_answer, read_step)),
        zip(typed, references, allowances, strict=True),
    )
    first, *others = (answer for answers in built for answer in answers)
    if not others:
        return first.replaced(solution=first.solution.model_copy(update={"name": ""}))
    alternatives = [Alternative(solution=each.solution, checks=each.checks, rubrics=each.rubrics) for each in others]
    # One answer's tools may need a later version of the protocol, which is then used for all.
    given = {name: value for each in (first, *others) for name, value in each.given.items()}
    return first.replaced(alternatives=alternatives, given=given)


def _typed_answers(parts: Mapping[str, Node], errors: ErrorCollector) -> Iterator[_TypedAnswer]:
    alternatives = listed(parts.get("alternatives"))
    steps = listed(parts.get("steps"))
    names = set()
    if steps:
        names.add("answer 1")
        yield _TypedAnswer("answer 1" if alternatives else "", parts["steps"], parts, steps)
    for key in _REQUIREMENTS:
        if steps and alternatives and key in parts:
            errors.add(parts[key].refuse(_UNCLEAR_SCOPE))
    numbered = enumerate(alternatives, start=2 if steps else 1)
    for answer in errors.each(lambda each: _typed_alternative(*each, parts), numbered):
        if answer.name in names:
            errors.add(answer.node.error(f"Another alternative has the name {answer.name!r}."))
        names.add(answer.name)
        yield answer


def _typed_alternative(number: int, node: Node, shared: Mapping[str, Node]) -> _TypedAnswer:
    own = node.fields("name", "steps", *_ANSWER_KEYS)
    if not own:
        raise node.error("This alternative is empty. Give it `steps`, or what the agent must say instead.")
    name = " ".join(own["name"].text().split()) if "name" in own else ""
    added = {
        key: replace(own[key], value=[*listed(shared.get(key)), *listed(own[key])])
        for key in _ANSWER_KEYS
        if key in own
    }
    steps = listed(own.get("steps")) or [no_call(node)]
    return _TypedAnswer(name or f"answer {number}", node, {**shared, **added}, steps)


def _require_few_answers(typed: Sequence[_TypedAnswer], allowances: Sequence[Sequence[Allowance]]) -> None:
    count = 0
    for answer, allowed in zip(typed, allowances, strict=True):
        count += prod(len(each.parts["one_of"].items()) for each in allowed if "one_of" in each.parts)
        if count > MAX_ANSWERS:
            raise answer.node.error(
                f"A task can have at most {MAX_ANSWERS} right answers, and each mix of options under `one_of` is one."
            )


def _built_answers(
    typed: _TypedAnswer, reference: Task, allowances: Sequence[Allowance], read_answer: ReadAnswer, read_step: ReadStep
) -> Iterator[Task]:
    """Yield an answer for each mix of the options under `one_of`. The one that the steps have comes first."""
    build = partial(typed.build, read_answer)
    choices = [each for each in allowances if "one_of" in each.parts]
    ranges = [each for each in allowances if "one_of" not in each.parts]
    options = [_options(each, typed.steps, read_step) for each in choices]
    for number, mix in enumerate(product(*options)):
        steps, answer = typed.steps, reference
        values = [(allowance, value) for allowance, (_, value) in zip(choices, mix, strict=True)]
        if number:
            for allowance, (node, _) in zip(choices, mix, strict=True):
                steps = allowance.steps_with(steps, node)
            try:
                answer = build(steps)
            except RefusedStep as refusal:
                raise choices[0].node.refuse(f"{describe_values(values)} is refused. {refusal.reply}") from None
            answer = restated(answer, changed_values(reference, answer, values))
        answer = with_ranges(answer, steps, ranges, build, read_step)
        update = {"name": typed.name, "choices": {allowance.name: value for allowance, value in values}}
        yield answer.replaced(solution=answer.solution.model_copy(update=update))


def _options(allowance: Allowance, steps: Sequence[Node], read_step: ReadStep) -> list[tuple[Node, Any]]:
    """Return each option of `one_of` as it is typed and as it is read, with the step's own value first."""
    one_of = allowance.parts["one_of"]
    options = [(node, allowance.read_value(node, steps, read_step)) for node in listed(one_of)]
    values = [value for _, value in options]
    own = allowance.argument.value
    for place, (node, value) in enumerate(options):
        if value in values[:place]:
            raise node.error(f"`one_of` lists {canonical_json(value)} twice.")
    if own not in values:
        raise one_of.error(f"The step's own {allowance.name}, {canonical_json(own)}, must be among the options.")
    if len(options) < 2:
        raise one_of.error(f"List at least two options for {allowance.name}, as in `one_of: [a, b]`.")
    return sorted(options, key=lambda option: option[1] != own)
