"""Lists the tasks of installed domains from the cache and the manifests, without reading the tasks themselves."""

from collections.abc import Iterator, Sequence
from functools import partial

from thinkingbox.base.processes import parallel_map
from thinkingbox.base.records.task import Task
from thinkingbox.base.token_estimates import TokenLength
from thinkingbox.domain.generation.build_task import Draw
from thinkingbox.domain.generation.manifest import listings_of
from thinkingbox.suites.installed.catalog import cache_folder, draw_of, load_task, workers_for
from thinkingbox.suites.task_cache import cached_summary, store_summary
from thinkingbox.suites.task_length import task_tokens
from thinkingbox.suites.task_summary import TaskSummary


def summaries_of(ids: Sequence[str], fresh: str | None, workers: int) -> Iterator[TaskSummary]:
    ready = {task_id: _ready_summary(draw_of(task_id, fresh)) for task_id in ids}
    missing = [task_id for task_id in ids if ready[task_id] is None]
    made = parallel_map(partial(_make_summary, fresh=fresh), missing, workers_for(missing, workers))
    for task_id in ids:
        yield ready[task_id] or next(made)


def summary_of(task: Task) -> TaskSummary:
    return TaskSummary.of(task, _tokens_in_manifest(task) or task_tokens(task))


def _ready_summary(draw: Draw) -> TaskSummary | None:
    """Return a task's summary with its length, if that needs no task to be read or played."""
    folder = cache_folder(draw)
    summary = cached_summary(folder, draw.key) if folder else None
    if summary is None or summary.tokens:
        return summary
    tokens = _tokens_in_manifest(summary)
    return summary.model_copy(update={"tokens": tokens}) if tokens else None


def _make_summary(task_id: str, fresh: str | None) -> TaskSummary:
    draw = draw_of(task_id, fresh)
    summary = summary_of(load_task(task_id, fresh=fresh))
    folder = cache_folder(draw)
    if folder:
        store_summary(folder, draw.key, summary)
    return summary


def _tokens_in_manifest(task: Task | TaskSummary) -> TokenLength | None:
    """Return the length that a manifest lists for this very task, and not for a twin or an earlier version of it."""
    for listed in listings_of(task.domain):
        if listed.tasks.get(task.id) == task.hash:
            return listed.tokens_of(task.id)
    return None
