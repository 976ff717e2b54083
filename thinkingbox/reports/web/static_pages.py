"""Pages that stand alone, to be sent or published."""

from collections.abc import Iterator
from itertools import chain
from typing import TypeVar

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.factors import Level
from thinkingbox.reports.analysis.leaderboard import Leaderboard
from thinkingbox.reports.analysis.public_names import public_agent, public_name, public_suite
from thinkingbox.reports.analysis.responders import Served
from thinkingbox.reports.analysis.results import Result, Results
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.web.rendering import render
from thinkingbox.reports.web.trial_page import Attempt

Named = TypeVar("Named", Level, ModelSpec)
_SAMPLES = 5


def report_page(store: RunStore, results: Results, summary: Summary) -> str:
    samples = [Attempt.of(store.trial(r.task.id, r.trial), store.task(r.task.id)) for r in _samples(results, summary)]
    return render("report.html", run=None, summary=_public(summary, results), plan=results.plan, samples=samples)


def _public(summary: Summary, results: Results) -> Summary:
    def renamed(part: Named) -> Named:
        return part.model_copy(update={"name": public_name(part.name)})

    factors = [factor.model_copy(update={"levels": list(map(renamed, factor.levels))}) for factor in summary.factors]
    models = {role: renamed(spec) for role in ("user", "judge") if (spec := getattr(summary, role))}
    models["agent"] = public_agent(summary.agent)
    answered_by = {role: list(map(_public_responder, served)) for role, served in results.responders.by_role().items()}
    changes = {"suite": public_suite(summary.suite), "factors": factors, "answered_by": answered_by}
    return summary.model_copy(update={**changes, **models, "warnings": list(map(public_name, summary.warnings))})


def _public_responder(served: Served) -> Served:
    return served.model_copy(update={name: public_name(getattr(served, name)) for name in ("model", "host", "asked")})


def leaderboard_page(leaderboard: Leaderboard) -> str:
    return render("leaderboard.html", leaderboard=leaderboard)


def _samples(results: Results, summary: Summary) -> Iterator[Result]:
    """Each is of another task: one for each of the two commonest rules, then for each signature, then for other rules."""
    failed = [result for result in results.graded if result.outcome == "fail"]
    by_rule = [
        [r for r in failed if r.task.domain == rule.domain and rule.rule in r.implicated] for rule in summary.rules
    ]
    commonest = sorted(summary.signatures, key=lambda name: -summary.signatures[name])
    by_signature = [[result for result in failed if result.signature == name] for name in commonest]
    shown: set[str] = set()
    for group in chain(by_rule[:2], by_signature, by_rule[2:], [failed] * _SAMPLES):
        if len(shown) < _SAMPLES and (result := next((r for r in group if r.task.id not in shown), None)):
            shown.add(result.task.id)
            yield result
