"""What an episode needs from its task's suite: the tools, the ending rules and the grader."""

from contextlib import AbstractAsyncContextManager

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.task import Task
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.episode.ending_rules import EndingRules, StandardEndingRules
from thinkingbox.episode.grader import Grader
from thinkingbox.episode.leaving_rules import LeavingRules
from thinkingbox.grading.check_lookup import OwnCheck


class TaskHost:
    """Runs tasks on installed sandboxes, under our ending rules and our grader. Every `Suite` is a host."""

    server_draws_random_ids = False
    """Whether the suite's server may give a new row another id when a call is replayed."""

    def find_sandbox(self, domain: str) -> Sandbox | None:
        sandbox: Sandbox | None = plugins.find("sandbox", domain)
        return sandbox

    def find_check(self, name: str) -> OwnCheck | None:
        """Return a check from the suite's own Python file."""
        return None

    def sandbox_address(self, domain: str) -> str:
        """Return the address from which another process or a container imports the domain's sandbox."""
        return plugins.installed("sandbox")[domain].value

    def open_server(self, task: Task) -> AbstractAsyncContextManager[Backend]:
        """Start the external server of a task whose setting lists its own tools."""
        raise InputError(f"{task.id} runs on its suite's own server. Load the task with that suite.")

    def ending_rules(self, task: Task) -> EndingRules:
        """Return new rules for one episode."""
        return LeavingRules(task) if task.brief.leaves else StandardEndingRules(task.setting.phrases)

    def grader(self, task: Task, backend: Backend) -> Grader:
        return Grader(task, backend)


def host_of(task: Task) -> TaskHost:
    return task.host or TaskHost()
