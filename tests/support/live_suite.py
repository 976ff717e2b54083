"""The tasks of the suite `live`."""

from functools import cache

from thinkingbox import load_task, task_ids


@cache
def tasks_of(name):
    return list(map(load_task, task_ids(suite="live", domains=[name])))
