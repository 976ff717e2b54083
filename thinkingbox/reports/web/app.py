"""The viewer's routes. None of them changes a run."""

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, PlainTextResponse
from starlette.exceptions import HTTPException

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.reports.web.compare_routes import compare_routes
from thinkingbox.reports.web.grid import Filters, filter_choices, first_findings, grid_of
from thinkingbox.reports.web.responses import HEADERS, html_page, whole_number
from thinkingbox.reports.web.run_index import RunIndex, revision_of
from thinkingbox.reports.web.run_list import COLUMNS, Order
from thinkingbox.reports.web.trend import trend_of
from thinkingbox.reports.web.trial_page import SideBySide, TrialView

_REFERENCE = "reference"


def create_viewer(index: RunIndex) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.include_router(compare_routes(index))

    @app.get("/")
    def runs(sort: str = "-started", suite: str = "") -> HTMLResponse:
        order = Order.of(sort)
        listings, problems = index.listings()
        suites = list(dict.fromkeys(run.suite for run in listings))
        if suite and suite not in suites:
            raise InputError(unknown_name_message("suite", suite, suites, "No run here is of that suite."))
        shown = [run for run in listings if suite in ("", run.suite)]
        return html_page(
            "runs.html",
            runs=order.apply(shown),
            problems=problems,
            columns=COLUMNS,
            order=order,
            suite=suite,
            suites=suites,
            trend=trend_of(shown, index.have_same_tasks),
        )

    @app.get("/runs/{name:path}")
    def run(name: str, request: Request, page: str = "1") -> HTMLResponse:
        filters = Filters.of(request.query_params)
        rule = None
        with index.open(name) as store:
            loaded = index.load(store)
            grid = grid_of(loaded.results, loaded.summary, filters, whole_number(page, "page"))
            findings = first_findings(store, grid, filters)
            domain, _, rule_id = filters.rule.partition("/")
            if task := next((task for task in store.entries() if task.domain == domain), None):
                rule = store.setting(task.setting).rules.get(rule_id)
        return html_page(
            "run.html",
            run=name,
            revision=loaded.revision,
            summary=loaded.summary,
            plan=loaded.results.plan,
            bands=loaded.bands,
            filters=filters,
            rule=rule,
            choices=filter_choices(loaded.results, loaded.summary),
            grid=grid,
            findings=findings,
        )

    @app.get("/revisions/{name:path}")
    def revision(name: str) -> PlainTextResponse:
        with index.open(name) as store:
            return PlainTextResponse(revision_of(store), headers=HEADERS)

    @app.get("/trials/{name:path}")
    def trial(name: str, task: str = "", trial: str = "1", beside: str = "") -> HTMLResponse:
        with index.open(name) as store:
            plan = store.plan
            stored_task = store.task(task)
            view = TrialView.of(store.trial(task, whole_number(trial, "trial")), stored_task)
            other = None
            if beside not in ("", _REFERENCE):
                other = TrialView.of(store.trial(task, whole_number(beside, "trial")), stored_task)
            siblings = list(store.trials(task))
        return html_page(
            "side_by_side.html" if beside else "trial.html",
            run=name,
            plan=plan.for_levels(view.trial.levels),
            view=view,
            siblings=siblings,
            side_by_side=SideBySide.of(view, other) if beside else None,
        )

    @app.exception_handler(InputError)
    def cannot_show(request: Request, error: InputError) -> HTMLResponse:
        return html_page("error.html", 404, problem=str(error))

    @app.exception_handler(HTTPException)
    def no_such_page(request: Request, error: HTTPException) -> HTMLResponse:
        return html_page("error.html", error.status_code, problem=f"{error.detail}: {request.url.path}")

    return app
