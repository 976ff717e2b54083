"""What a suite says about the connection to its server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

HANDSHAKE, STATELESS = "2025-11-25", "2026-07-28"
WRONG_ERA = "Handler returned an invalid result"
"""What version 2 of the Python SDK answers after a handshake, if a tool asks for input in the way of 2026."""
TRIAL_FOLDER = "/trial-data"
"""The name by which agents and task files know a trial's own folder, whose real path is new each time."""


@dataclass(frozen=True)
class Options:
    hidden: Mapping[str, str] = field(default_factory=dict)
    """Values that a fault's message must not hold, by the names of their variables."""
    protocol: str | None = None
    """The version to speak, for a server that takes both and works with only one."""
    sampling: str | None = None
    """What the server gets when it asks for a model's text."""
    roots: Sequence[str] = ()
    """The folders that the server is told of when it asks for roots."""
    folder: Path | None = None
    """The trial's own folder, if the server has one."""
    url: str | None = None
    """The server's address, if it has one."""

    def preferring(self, protocol: str | None) -> Self:
        """Return these options with a task's version of the protocol, unless the suite names one."""
        return replace(self, protocol=self.protocol or protocol)

    def shown(self, value: Any) -> Any:
        """Return a JSON value of the server's, with the fixed name in place of the folder's path."""
        if not self.folder:
            return value
        match value:
            case str():
                escaped = str(self.folder).replace("\\", "\\\\")  # That is how JSON text holds a path on Windows.
                for path in dict.fromkeys([escaped, str(self.folder), self.folder.as_posix()]):
                    value = value.replace(path, TRIAL_FOLDER)
            case dict():
                return {self.shown(name): self.shown(item) for name, item in value.items()}
            case list():
                return [self.shown(item) for item in value]
        return value

    def real(self, value: Any) -> Any:
        """Return arguments for the server. Only a text that is such a path as a whole is changed."""
        match value:
            case str() if self.folder and (value == TRIAL_FOLDER or value.startswith(f"{TRIAL_FOLDER}/")):
                return f"{self.folder}{value.removeprefix(TRIAL_FOLDER)}"
            case dict():
                return {name: self.real(item) for name, item in value.items()}
            case list():
                return [self.real(item) for item in value]
        return value
