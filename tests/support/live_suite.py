"""The tasks of the suite `live`."""

from functools import cache

from thinkingbox import load_task, task_ids


@cache
def tasks_of(name, per_level):
    """Return this many tasks of each level. Building all 50 of a domain takes about half a minute."""
    ids = [task_ids(suite="live", domains=[name], levels=[level])[:per_level] for level in range(1, 6)]
    return [load_task(task_id) for of_level in ids for task_id in of_level]
