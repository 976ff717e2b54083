"""The viewer's URLs. A page's address holds all its state, so that it can be bookmarked."""

from urllib.parse import quote, urlencode


def run_url(run: str, **query: object) -> str:
    return _address("runs", run, query)


def trial_url(run: str, task: str, trial: int, beside: int | str | None = None) -> str:
    return _address("trials", run, {"task": task, "trial": trial, "beside": beside})


def revision_url(run: str) -> str:
    return _address("revisions", run, {})


def _address(kind: str, run: str, query: dict[str, object]) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    path = f"/{kind}/{quote(run)}"
    return f"{path}?{given}" if given else path
