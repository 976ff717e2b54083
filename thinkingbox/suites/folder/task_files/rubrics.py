"""Reads what a task file or a suite's manifest asks of the judge: `rubrics` and `truthful`."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from thinkingbox.base.error_lists import ErrorCollector, read_each
from thinkingbox.base.parsing.date_placeholders import with_dates_filled
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.values import read_flag
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Rubric, Task
from thinkingbox.suites.folder.task_files.lists import listed

JUDGING_KEYS = ("rubrics", "truthful")
_TRUTH_DECIDES = {"required": True, "reported": False}


@dataclass(frozen=True)
class Judging:
    """The questions that the judge is asked about a task, and which of them decide the outcome."""

    rubrics: list[Rubric] = field(default_factory=list)
    truth_decides: bool = False
    written: Node | None = None
    """A suite's rubrics as they are typed, since each task reads their dates against its own clock."""

    @property
    def needs_judge(self) -> bool:
        return self.truth_decides or any(rubric.decides for rubric in self.rubrics)

    def for_task(self, clock: Clock) -> "Judging":
        """Return a suite's questions as a task with this clock gets them."""
        errors = ErrorCollector()
        rubrics = read_each(_read_rubric, [with_dates_filled(item, clock, errors) for item in listed(self.written)])
        errors.raise_any()
        return Judging([rubric.model_copy(update={"from_suite": True}) for rubric in rubrics], self.truth_decides)

    def applied_to(self, task: Task) -> Task:
        """Return the task with these questions. They replace any of its own that have the same wording."""
        asked = {rubric.question for rubric in self.rubrics}
        rubrics = [*(rubric for rubric in task.rubrics if rubric.question not in asked), *self.rubrics]
        if (rubrics, self.truth_decides) == (task.rubrics, task.truth_decides):
            return task
        return task.replaced(rubrics=rubrics, truth_decides=self.truth_decides)


def read_judging(parts: Mapping[str, Node], of_suite: Judging | None = None) -> Judging:
    """Read the keys of a manifest, or those of a task file, which add to its suite's and win where they differ."""
    of_suite = of_suite or Judging()
    errors = ErrorCollector()
    with errors:
        own = read_each(_read_rubric, listed(parts.get("rubrics")))
    with errors:
        truth_decides = _read_truthful(parts["truthful"]) if "truthful" in parts else of_suite.truth_decides
    errors.raise_any()
    asked = {rubric.question for rubric in own}
    rubrics = [*own, *(rubric for rubric in of_suite.rubrics if rubric.question not in asked)]
    return Judging(rubrics, truth_decides)


def _read_rubric(node: Node) -> Rubric:
    if not isinstance(node.value, dict):
        return Rubric(rule="", question=node.text().strip())
    if len(node.value) == 1 and " " in next(iter(node.value)).strip():
        raise node.error("Put quotes around a question that holds a colon.")
    parts = node.fields("decides", "fails_on", required=["question"])
    question = parts["question"].text().strip()
    if not question:
        raise parts["question"].refuse("this must be a yes-or-no question.")
    decides = read_flag(parts.get("decides"))
    fails_on = parts["fails_on"].text().strip() if "fails_on" in parts else ""
    if fails_on and not decides:
        raise parts["fails_on"].error("fails_on goes with `decides: true`, since no other rubric can fail a trial.")
    return Rubric(rule="", question=question, decides=decides, fails_on=fails_on)


def _read_truthful(node: Node) -> bool:
    choice = match_name(node.text(), _TRUTH_DECIDES)
    if choice is None:
        raise node.refuse(
            f"{node.text()!r} must be `required`, so that a false claim fails the trial, or `reported`, so that it is "
            "only counted."
        )
    return _TRUTH_DECIDES[choice]


def judging_as_written(task: Task) -> Json:
    """Return a task's `rubrics` and `truthful` as a task file has them. The suite's rubrics stay in `suite.yaml`."""
    rubrics = [
        rubric.model_dump(include={"question", "decides", "fails_on"}, exclude_defaults=True)
        if rubric.decides
        else rubric.question
        for rubric in task.rubrics
        if not rubric.from_suite
    ]
    return {"rubrics": rubrics, "truthful": "required" if task.truth_decides else None}
