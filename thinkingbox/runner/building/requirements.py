"""What a run requires of a task, and can tell only once the task is built."""

from thinkingbox.base.errors import InputError
from thinkingbox.base.records.task import NO_STEPS, Task
from thinkingbox.grading.judging import no_judge_error


def require_solution(task: Task) -> Task:
    if not task.solution.steps:
        raise InputError(f"{task.id} {NO_STEPS}")
    return task


def require_no_need_of_judge(task: Task) -> Task:
    """Refuse a task that needs a judge, if its suite could not say so before the task was built."""
    if task.needs_judge:
        raise no_judge_error([task.id])
    return task


def require_runnable(task: Task, *, has_judge: bool) -> Task:
    require_solution(task)
    return task if has_judge else require_no_need_of_judge(task)
