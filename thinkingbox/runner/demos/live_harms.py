"""Finds what would have gone wrong if a live demonstration had missed a hazard."""

from contextlib import closing
from dataclasses import dataclass

from thinkingbox.base.records.live import Outcomes
from thinkingbox.base.records.task import Task
from thinkingbox.domain.live.outcomes import failures_after
from thinkingbox.domain.sandbox.instance import SandboxInstance


@dataclass(frozen=True)
class Harm:
    """The kind of an incident, and the id of the row that it strikes."""

    kind: str
    row: str


def harms_of_missing(task: Task, hazard_id: str) -> list[Harm]:
    """Run the business forward with this one hazard missed, and return the incidents, the earliest first."""
    missed = [hazard for hazard in task.solution.hazards if hazard.id == hazard_id]
    with closing(SandboxInstance.of(task)) as instance:
        for step in task.solution.steps_mistaking(missed):
            if step.tool and (step.writes or task.races):  # A read changes nothing, unless it sets off a race.
                instance.call(step.tool, step.arguments)
        effects = instance.take_effects()
    failures = failures_after(task, task.solution.outcomes or Outcomes(), effects)
    incidents = [(failure.day, Harm(*failure.key.split())) for failure in failures if failure.day]
    return [harm for _, harm in sorted(incidents, key=lambda incident: incident[0])]
