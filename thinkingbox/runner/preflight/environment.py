"""Checks what a run needs of this machine, such as Docker or a scheduler, before minutes go into building tasks."""

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.errors import InputError
from thinkingbox.base.extras import require_extra
from thinkingbox.base.records.plan import Plan
from thinkingbox.episode.backends.isolated.modes import prepare_isolation
from thinkingbox.grading.judging import no_judge_error
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import check_access
from thinkingbox.runner.execution_options import Execution
from thinkingbox.suites.interface import Suite


def check_environment(plan: Plan, suite: Suite, execution: Execution) -> None:
    """Raise `InputError` if the suite, an image's model, the cluster or the isolation cannot serve this plan."""
    suite.check_plan(plan, remote=execution.is_remote)
    if plan.judge is None and (needing := suite.tasks_needing_judge(plan.tasks)):
        raise no_judge_error(needing)
    if plan.solo:
        _require_user_tools(plan, suite)
    image_models = [arm.agent.model for arm in plan.arm_plans if arm.agent.model]
    for model in {model.model_dump_json(): model for model in image_models}.values():
        run_sync(check_access(model, UsageMeter()))
    if execution.scheduler is not None:
        if execution.function is not None:
            raise InputError(
                "A function cannot be sent to a cluster. Name it as module:function, which the workers import."
            )
        require_extra("cluster", "--scheduler", "distributed")
    if execution.is_remote:
        from thinkingbox.runner.dask.scheduler import reach

        run_sync(reach(str(execution.scheduler)))
    else:
        with prepare_isolation(plan, suite, ()):
            pass


def _require_user_tools(plan: Plan, suite: Suite) -> None:
    """Check that `--solo` would change something. A generated task's sandbox tells this without building the task."""
    draws = list(filter(None, (suite.draw(task_id, plan.fresh) for task_id in plan.tasks)))
    if draws:
        has_any = any(draw.slot.domain.sandbox.user_tools for draw in draws)
    else:
        has_any = any(task.setting.user_tools for task in suite.load_tasks(plan.tasks, plan.fresh))
    if not has_any:
        raise InputError(
            "--solo gives the agent the user's tools, and in these tasks the user has none. Try --suite dual."
        )
