"""The viewer's routes that compare two runs."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse, RedirectResponse

from thinkingbox.base.errors import InputError
from thinkingbox.reports.web import urls
from thinkingbox.reports.web.compare_page import telling_trials
from thinkingbox.reports.web.paging import Page
from thinkingbox.reports.web.responses import html_page, whole_number
from thinkingbox.reports.web.run_index import RunIndex
from thinkingbox.reports.web.trial_page import SideBySide, TrialView


def compare_routes(index: RunIndex) -> APIRouter:
    router = APIRouter()

    @router.get(urls.COMPARE_CHOSEN)
    def chosen(run: Annotated[list[str], Query(default_factory=list)]) -> RedirectResponse:
        """Lead from the runs that were ticked to their comparison, with the earlier one as A."""
        if len(run) != 2:
            raise InputError(f"Tick two runs to compare them, and not {len(run)}.")
        a, b = sorted(run, key=lambda name: (index.listing(name).plan.created, name))
        return RedirectResponse(urls.compare_url(a, b), 303)

    @router.get(urls.COMPARE)
    def compare(a: str = "", b: str = "", moved: str = "", page: str = "1") -> HTMLResponse:
        choices = index.listings()[0]
        if not (a and b):
            return html_page("choose.html", names=(a, b), choices=choices)
        view = index.compare(a, b)
        cells = view.a.plan.trials + view.b.plan.trials
        shown = Page.of(view.task_ids(moved), cells, whole_number(page, "page"))
        return html_page("compare.html", names=(a, b), choices=choices, view=view, moved=moved, page=shown)

    @router.get(urls.COMPARE_TRIALS)
    def trials(a: str = "", b: str = "", task: str = "", trial_a: str = "", trial_b: str = "") -> HTMLResponse:
        view = index.compare(a, b)
        compared = view.task(task)
        if not (compared.a and compared.b):
            raise InputError(f"The run {b if compared.a else a} has no task {task!r}.")
        given = [whole_number(text, "trial") if text else None for text in (trial_a, trial_b)]
        numbers = telling_trials(compared.a, compared.b, *given)
        sides = []
        for name, task_id, number in zip((a, b), (view.id_in_a(task), task), numbers, strict=True):
            with index.open(name) as store:
                sides.append(TrialView.of(store.trial(task_id, number), store.task(task_id)))
        return html_page("compare_trials.html", names=(a, b), view=view, task=compared, pair=SideBySide.of(*sides))

    return router
