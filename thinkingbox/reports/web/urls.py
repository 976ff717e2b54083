"""The viewer's URLs. A page's address holds all its state, so that it can be bookmarked."""

from urllib.parse import quote, urlencode

COMPARE = "/compare"
COMPARE_CHOSEN = "/compare/chosen"
COMPARE_TRIALS = "/compare/trials"


def list_url(**query: object) -> str:
    return _with_query("/", query)


def compare_url(a: str, b: str, **query: object) -> str:
    return _with_query(COMPARE, {"a": a, "b": b, **query})


def compared_trials_url(a: str, b: str, task: str, trial_a: int = 0, trial_b: int = 0) -> str:
    """Return the address of a trial of A beside one of B. The page chooses a trial whose number is not given."""
    return _with_query(COMPARE_TRIALS, {"a": a, "b": b, "task": task, "trial_a": trial_a, "trial_b": trial_b})


def run_url(run: str, **query: object) -> str:
    return _address("runs", run, query)


def trial_url(run: str, task: str, trial: int, beside: int | str | None = None) -> str:
    return _address("trials", run, {"task": task, "trial": trial, "beside": beside})


def revision_url(run: str) -> str:
    return _address("revisions", run, {})


def _address(kind: str, run: str, query: dict[str, object]) -> str:
    return _with_query(f"/{kind}/{quote(run)}", query)


def _with_query(path: str, query: dict[str, object]) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path
