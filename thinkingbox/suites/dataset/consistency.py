"""Checks that an edited row is still self-consistent. Otherwise a correct agent would fail it."""

from contextlib import closing

from thinkingbox.base import plugins
from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.task import Task
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.grading.evidence import Evidence

_SOLUTION_CHECKS = {
    "state": "lead to its expected_effects",
    "outcomes": "meet its outcomes",
    "stated": "say what its checks require",
}
"""The checks that depend on the reference solution, each with what it requires of the steps."""


def require_consistent(task: Task) -> None:
    """Raise `ValueError` unless the reference steps leave the expected effects and state the required amounts."""
    said = [Event(actor="agent", kind="message", text=step.say) for step in task.solution.steps if step.say]
    evidence = Evidence(task, said, _effects_of_steps(task), task.solution.effects)
    for check in task.checks:
        if check.name not in _SOLUTION_CHECKS:
            continue
        try:
            findings = plugins.load("check", check.name)(evidence, **check.parameters)
        except Exception as error:  # A simulation may rely on rows that the edit has removed.
            raise ValueError(f"it was edited, and its check {check.name} now crashes: {error!r}") from None
        if findings:
            asked = _SOLUTION_CHECKS[check.name]
            raise ValueError(f"it was edited, and its steps no longer {asked}: {findings[0].message}")


def _effects_of_steps(task: Task) -> list[Effect]:
    with closing(SandboxInstance.of(task)) as instance:
        for step in task.solution.steps:
            if step.tool is None:
                continue
            try:
                result = instance.call(step.tool, step.arguments)
            except Exception as error:  # A tool may rely on rows that the edit has removed.
                raise ValueError(f"it was edited, and its step {step.call[0]} now crashes: {error!r}") from None
            if result.error and not step.error:
                raise ValueError(f"it was edited, and its step {step.call[0]} is now refused: {result.text}")
        return instance.take_effects()
