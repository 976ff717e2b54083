"""Counts a run's trials by the model and host that answered, and warns if that changed during the run."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from thinkingbox.base.records.plan import ModelSpec, Plan
from thinkingbox.base.records.served_models import AnsweredBy, Responder
from thinkingbox.base.records.usage import Role
from thinkingbox.base.terminal.output import format_count

_MAX_NAMED = 3


class RequestedModel(NamedTuple):
    """A model as the run's plan names it."""

    role: Role
    name: str
    variant: str
    """The model's address and settings in an experiment, whose levels may send one model to different hosts on purpose."""


class ResponderCounts:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.trials: dict[RequestedModel, Counter[Responder]] = defaultdict(Counter)

    def add(self, answered_by: AnsweredBy, levels: Mapping[str, str]) -> None:
        """Count one trial."""
        plan = self._plan
        specs: dict[Role, ModelSpec | None] = {
            "agent": plan.agent_for_levels(levels),
            "user": plan.user,
            "judge": plan.judge,
        }
        for role, responders in answered_by.items():
            if spec := specs[role]:
                variant = spec.model_dump_json(include={"base_url", "settings"}) if plan.arms else ""
                self.trials[RequestedModel(role, spec.name, variant)].update(responders)

    def changes(self) -> dict[RequestedModel, str]:
        """Return a warning for each model that more than one responder has answered for."""
        return {
            asked: f"The model or host that answered has changed within the run: the {asked.role}, {asked.name}, was "
            f"{format_responders(trials)}. The results mix them."
            for asked, trials in self.trials.items()
            if len(distinct_responders(trials)) > 1
        }


def distinct_responders(responders: Collection[Responder]) -> set[Responder]:
    """Return the distinct responders. One that names no model is dropped if others at its host do name one."""
    named_at = {responder.host for responder in responders if responder.model}
    return {responder for responder in responders if responder.model or responder.host not in named_at}


def format_responders(trials: Counter[Responder]) -> str:
    """Describe the most common responders, each with its number of trials."""
    named = [
        f"{responder.label} ({format_count(count, 'trial')})" for responder, count in trials.most_common(_MAX_NAMED)
    ]
    if len(trials) > _MAX_NAMED:
        named.append("others")
    return ", ".join(named)
