"""Checks that a plan's models and their servers can give a correct result, and estimates what the run would cost."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.served_models import Responder, normalize_responders
from thinkingbox.base.records.usage import Role, Usage
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import print_note
from thinkingbox.models.interface import ChatStopped, UsageMeter
from thinkingbox.models.model import Model
from thinkingbox.reports.analysis.precision import most_rounds
from thinkingbox.runner.plan.size_choices import SizeChoice
from thinkingbox.runner.preflight.cost_estimate import Estimate, PricedSample, mean_of_arms, price_sample
from thinkingbox.runner.preflight.opening_checks import run_within_budget
from thinkingbox.runner.preflight.probes.probe import Probe
from thinkingbox.runner.preflight.probes.roles import check_connection, check_tasks
from thinkingbox.runner.preflight.prompt_sizes import survey_prompts
from thinkingbox.runner.preflight.run_sizes import RunSize, estimate_sizes
from thinkingbox.suites.interface import Suite


class ModelCheck(Record):
    """What a dry run found out about one model."""

    role: Role
    model: str
    levels: dict[str, str]
    """The levels of the experiment's arm that has this agent."""
    answered_by: list[Responder]
    proved: list[str]
    unproved: list[str]
    """The checks that neither passed nor showed a fault."""
    fault: str | None
    """What is wrong with the set-up, and how to fix it. The checks of a model end at its first fault."""


class DryRun(Estimate):
    """The result of `eval --dry-run`. A fault in the first checks leaves no estimate, so `usage` is then empty."""

    sizes: list[RunSize] = []
    """The run as given, and other sizes of it. An experiment has none."""
    proofs: list[ModelCheck]
    spent: Usage
    """What the dry run itself used."""


@dataclass
class _Candidate:
    """A model in a role, and how its checks have gone."""

    probe: Probe
    levels: dict[str, str]
    fault: str | None = None
    answer_tokens: int = 0

    def proof(self) -> ModelCheck:
        probe = self.probe
        return ModelCheck(
            role=probe.role,
            model=probe.name,
            levels=self.levels,
            answered_by=normalize_responders(probe.meter.responders).get(probe.role, []),
            proved=probe.proved,
            unproved=probe.unproved,
            fault=self.fault,
        )


def check_and_estimate(plan: Plan, choices: Sequence[SizeChoice], suite: Suite, workers: int) -> DryRun:
    arms = list(zip([arm.levels for arm in plan.arms] or [{}], plan.arm_plans, strict=True))
    agents = [_Candidate(Probe(arm, "agent"), levels) for levels, arm in arms if "agent" in arm.models]
    others = [_Candidate(Probe(plan, role), {}) for role in plan.models if role != "agent"]
    candidates = [*agents, *others]
    overall = Estimate(
        tasks=len(plan.tasks), trials=plan.trials, usage={}, cost=None, cost_without_cache=None, warnings=[]
    )
    sizes: list[RunSize] = []

    def answer_tokens(levels: dict[str, str]) -> dict[Role, int]:
        in_arm = [candidate for candidate in candidates if candidate.levels in (levels, {})]
        return {candidate.probe.role: candidate.answer_tokens for candidate in in_arm}

    def price_other_tasks(other: Plan) -> PricedSample:
        return price_sample(other, survey_prompts(other, suite, workers, thorough=False).sample, answer_tokens({}))

    # The ledger needs a store to hold the checks to the budget.
    with TemporaryDirectory() as folder, RunStore.create(Path(folder), plan) as store:
        for candidate in candidates:
            _run_check(store, candidate, check_connection)
        if not any(candidate.fault for candidate in candidates):
            survey = survey_prompts(plan, suite, workers, thorough=bool(candidates))
            for candidate in candidates:
                print_note(f"Sending the {candidate.probe.role} model {candidate.probe.name} prompts of full size.")
                candidate.answer_tokens = _run_check(store, candidate, partial(check_tasks, survey=survey)) or 0
            samples = [price_sample(arm, survey.sample, answer_tokens(levels)) for levels, arm in arms]
            estimates = [sample.scaled_to(plan.tasks, most_rounds(plan), suite) for sample in samples]
            overall = mean_of_arms(estimates, plan.budget)
            if choices and not any(candidate.fault for candidate in candidates):
                sizes = estimate_sizes(choices, suite, samples[0], price_other_tasks)
    meters = [candidate.probe.meter for candidate in candidates]
    warnings = {*overall.warnings, *(warning for meter in meters for warning in meter.warnings)}
    return DryRun(
        **vars(overall.model_copy(update={"warnings": sorted(warnings)})),
        sizes=sizes,
        proofs=[candidate.proof() for candidate in candidates],
        spent=sum((usage for meter in meters for usage in meter.usage.values()), Usage()),
    )


def _run_check(
    store: RunStore, candidate: _Candidate, check: Callable[[Probe, Model], Awaitable[int | None]]
) -> int | None:
    """Run one check within the budget, and return its result. A fault is recorded on the candidate instead of raised."""
    probe = candidate.probe
    result = None

    async def work(budgeted: UsageMeter) -> None:
        nonlocal result
        probe.meter.on_reserve = budgeted.on_reserve
        probe.meter.on_charge = budgeted.on_charge
        async with probe.model() as model:
            result = await check(probe, model)

    try:
        run_sync(run_within_budget(store, store.plan, work))
    except InputError as error:
        candidate.fault = str(error)
    except ChatStopped as stopped:
        if stopped.reason == "timeout":
            probe.unproved.append(
                f"It did not finish its answer to a very simple request. {stopped} Either the server is very slow, or "
                "the model thinks without end."
            )
        else:
            candidate.fault = _explain_stop(probe, stopped)
    usage = probe.meter.usage.get(probe.role, Usage())
    if usage.requests and not usage.input_tokens:
        probe.meter.warnings.add(
            f"The server of {probe.name} gives no token counts. So the run's cost will be unknown, it can have no "
            "--budget, and a prompt that the server cuts in mid-trial will go unnoticed."
        )
    return result


def _explain_stop(probe: Probe, stopped: ChatStopped) -> str:
    if stopped.reason == "output_limit":
        flag = "--max-tokens" if probe.role == "agent" else f"{probe.setting_flag} max_tokens"
        return (
            f"{probe.name} was cut off before it answered a very simple request, so its trials would be too. Raise {flag}, "
            "or lower its reasoning effort. A server's context window that is full has the same effect."
        )
    if stopped.reason == "context_overflow":
        return f"{probe.name} has no room for even a very short request ({stopped})."
    return f"{probe.name} gave no usable answer: {stopped}"
