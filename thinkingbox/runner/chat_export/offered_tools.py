"""Finds the tools that a stored run offered its agent.

A run stores a server's tools whole, but only digests of those that Python code defines. The code is read again, and
is used only if it gives those digests.
"""

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.dual_control import offered_tools
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.task import Setting, Task
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.domain.generation.manifest import CORE
from thinkingbox.runner.plan.fingerprint import is_partial, partial_fingerprint, whole_fingerprint
from thinkingbox.runner.plan.suite_outline import sandbox_tool_digests
from thinkingbox.suites.dataset.suite import DatasetSuite
from thinkingbox.suites.installed.suite import InstalledSuite
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.loading import has_suite_code, open_suite


class OfferedTools:
    """The tools of each of a run's tasks. No suite's code is run, unless the user has `named` that suite."""

    def __init__(self, store: RunStore, named: str | None) -> None:
        self._plan = plan = store.plan
        settings = [store.setting(name) for name in {entry.setting for entry in store.entries()}]
        if named is None and _needs_suite(plan, settings):
            raise InputError(
                f"The run does not hold its tools, which the code of the suite {plan.suite} defines. "
                "To run that code and read them, name the suite with --suite."
            )
        self._suite = InstalledSuite(CORE) if named is None else open_suite(named)
        if isinstance(self._suite, DatasetSuite):  # A mistyped name opens as a dataset, and fails only once it is read.
            self._suite.list_tasks()
        for setting in settings:
            if not setting.is_external and self._suite.find_sandbox(setting.sandbox) is None:
                where = "installed" if named is None else f"in {named}"
                raise InputError(f"The run's tools are those of the domain {setting.sandbox}, which is not {where}.")
        if _have_changed(store, settings, self._suite):
            raise InputError(
                "The tools' names, descriptions or schemas have changed since the run, so its rows would show tools "
                "that the agent never saw. Put back the domain's code as it was, or start a new run."
            )

    def of(self, task: Task) -> list[ToolSpec]:
        setting = task.setting
        sandbox = None if setting.is_external else self._suite.find_sandbox(task.domain)
        served = offered_tools(sandbox.specs if sandbox else setting.tools, setting.user_tools, self._plan.control)
        return self._suite.ending_rules(task).offered_tools(served)


def _needs_suite(plan: Plan, settings: list[Setting]) -> bool:
    """A folder's code can only define tools, but another kind of suite may also bring tools that end the chat."""
    if not has_suite_code(plan):
        return False
    if not plan.has_folder_suite:
        return True
    return any(not setting.is_external and setting.sandbox not in plugins.installed("sandbox") for setting in settings)


def _have_changed(store: RunStore, settings: list[Setting], suite: Suite) -> bool:
    plan = store.plan
    if plan.tools:
        return plan.tools != sandbox_tool_digests(settings, suite)
    if "tools" not in plan.fingerprint:  # The run was stopped while its tasks were being stored.
        return False
    now = partial_fingerprint(store, suite, None) if is_partial(plan.fingerprint) else whole_fingerprint(store, suite)
    return now["tools"] != plan.fingerprint["tools"]
