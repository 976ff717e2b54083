"""Records what `compare` needs to know of a folder suite, and cannot read from a run's tasks."""

from collections.abc import Iterable

from thinkingbox.base.records.plan import ToolDigest
from thinkingbox.base.records.task import Setting
from thinkingbox.suites.interface import Suite


def sandbox_tool_digests(settings: Iterable[Setting], suite: Suite) -> dict[str, ToolDigest]:
    """Return a digest of each tool that Python code defines. A server's tools are stored whole, in their setting."""
    names = {setting.sandbox for setting in settings if not setting.is_external}
    sandboxes = filter(None, map(suite.find_sandbox, sorted(names)))
    return {tool.name: ToolDigest.of(tool) for sandbox in sandboxes for tool in sandbox.specs}


def unselected_tasks(selected: Iterable[str], suite: Suite) -> list[str]:
    return sorted({task.id for task in suite.list_tasks()}.difference(map(suite.stable_id, selected)))
