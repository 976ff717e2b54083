"""How this process carries out a plan. Unlike the plan, none of this is stored."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from thinkingbox.agents.function_agent import AgentFunction

LOCAL = "local"
"""The value of `--scheduler` that starts a Dask cluster on this machine."""

ResumeHint = Callable[[Path, bool], str]
"""Returns the command that resumes a run, given its folder and whether its budget must be raised."""


@dataclass(frozen=True)
class Execution:
    workers: int = 1
    scheduler: str | None = None
    """The address of a Dask scheduler, or `LOCAL`. Without one, the workers are plain processes."""
    output: Path | None = None
    """The folder that was named for the run."""
    function: AgentFunction | None = None
    """An agent that was passed as an object, and so exists only in this process."""

    @property
    def is_remote(self) -> bool:
        return self.scheduler not in (None, LOCAL)
