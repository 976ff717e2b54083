"""The pages that stand alone as one file, to be sent or published."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TypeVar

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.reports.analysis.comparison import ComparedRun, Comparison
from thinkingbox.reports.analysis.curve_bands import curve_bands
from thinkingbox.reports.analysis.factors import LevelResult
from thinkingbox.reports.analysis.leaderboard import Leaderboard
from thinkingbox.reports.analysis.public_names import public_agent, public_name, public_suite
from thinkingbox.reports.analysis.results import RunResults, TrialResult
from thinkingbox.reports.analysis.served_models import ResponderTrials
from thinkingbox.reports.analysis.summary import Summary
from thinkingbox.reports.web.compare_page import ComparisonView
from thinkingbox.reports.web.paging import Page
from thinkingbox.reports.web.rendering import render
from thinkingbox.reports.web.trial_page import TrialView

_Named = TypeVar("_Named", LevelResult, ModelSpec)
_SAMPLES = 5
_COMPARED_TASKS = 200


def report_page(store: RunStore, results: RunResults, summary: Summary) -> str:
    samples = [
        TrialView.of(store.trial(r.task.id, r.trial), store.task(r.task.id)) for r in _sample_failures(results, summary)
    ]
    public = _public_summary(summary, results)
    bands = curve_bands(results)
    return render("report.html", run=None, summary=public, plan=results.plan, bands=bands, samples=samples)


def _public_summary(summary: Summary, results: RunResults) -> Summary:
    """Return the summary without local folders or addresses."""

    def renamed(part: _Named) -> _Named:
        return part.model_copy(update={"name": public_name(part.name)})

    factors = [factor.model_copy(update={"levels": list(map(renamed, factor.levels))}) for factor in summary.factors]
    answered_by = {role: list(map(_public_responder, found)) for role, found in results.responders.by_role().items()}
    changes = {
        "agent": public_agent(summary.agent),
        "user": renamed(summary.user) if summary.user else None,
        "judge": renamed(summary.judge) if summary.judge else None,
        "suite": public_suite(summary.suite),
        "factors": factors,
        "answered_by": answered_by,
        "warnings": list(map(public_name, summary.warnings)),
    }
    return summary.model_copy(update=changes)


def _public_responder(responder: ResponderTrials) -> ResponderTrials:
    return responder.model_copy(
        update={name: public_name(getattr(responder, name)) for name in ("model", "host", "asked")}
    )


def comparison_page(comparison: Comparison, a: RunResults, b: RunResults) -> str:
    view = ComparisonView.of(_public_comparison(comparison), a, b)
    page = Page.of(view.task_ids(), a.plan.trials + b.plan.trials, 1, most_rows=_COMPARED_TASKS)
    return render("compare_report.html", view=view, page=page)


def _public_comparison(comparison: Comparison) -> Comparison:
    """Return the comparison without local folders or addresses."""

    def public_run(run: ComparedRun) -> ComparedRun:
        return run.model_copy(update={"run": Path(run.run).resolve().name, "agent": public_agent(run.agent)})

    changes = {
        "a": public_run(comparison.a),
        "b": public_run(comparison.b),
        "obstacles": list(map(public_name, comparison.obstacles)),
        "warnings": list(map(public_name, comparison.warnings)),
        "other_changes": list(map(public_name, comparison.other_changes)),
        "gates": [gate.model_copy(update={"message": public_name(gate.message)}) for gate in comparison.gates],
    }
    return comparison.model_copy(update=changes)


def leaderboard_page(leaderboard: Leaderboard) -> str:
    return render("leaderboard.html", leaderboard=leaderboard)


def _sample_failures(results: RunResults, summary: Summary) -> Iterator[TrialResult]:
    """Pick failures of different tasks: for the two most implicated rules, then for each signature, then for other rules."""
    failed = [result for result in results.graded if result.outcome == "fail"]
    by_rule = [
        [r for r in failed if r.task.domain == rule.domain and rule.rule in r.implicated] for rule in summary.rules
    ]
    commonest = sorted(summary.signatures, key=lambda name: -summary.signatures[name])
    by_signature = [[result for result in failed if result.signature == name] for name in commonest]
    shown: set[str] = set()
    for group in chain(by_rule[:2], by_signature, by_rule[2:], [failed] * _SAMPLES):
        result = next((result for result in group if result.task.id not in shown), None)
        if result and len(shown) < _SAMPLES:
            shown.add(result.task.id)
            yield result
