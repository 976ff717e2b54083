"""A suite's options for the connection to its MCP server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

HANDSHAKE_VERSION = "2025-11-25"
STATELESS_VERSION = "2026-07-28"
WRONG_VERSION_ERROR = "Handler returned an invalid result"
"""The error from version 2 of the Python SDK when a tool asks for input in the 2026 style after a handshake."""
TRIAL_FOLDER = "/trial-data"
"""The fixed path that agents and task files use for a trial's folder, whose real path is new each time."""


@dataclass(frozen=True)
class ConnectionOptions:
    secrets: Mapping[str, str] = field(default_factory=dict)
    """Values to redact from error messages, by the names of their environment variables."""
    protocol: str | None = None
    """The MCP version to use, for a server that accepts both but works with only one."""
    sampling: str | None = None
    """The fixed reply to the server's sampling requests."""
    roots: Sequence[str] = ()
    """The folders to report when the server asks for its roots."""
    folder: Path | None = None
    """The trial's folder, if the server uses one."""
    url: str | None = None
    """The server's address, if it has one."""

    def with_default_protocol(self, protocol: str | None) -> Self:
        """Return these options with a task's protocol version, unless the suite already names one."""
        return replace(self, protocol=self.protocol or protocol)

    def mask_folder(self, value: Any) -> Any:
        """Return a JSON value from the server with `TRIAL_FOLDER` in place of the folder's real path."""
        if not self.folder:
            return value
        match value:
            case str():
                escaped = str(self.folder).replace("\\", "\\\\")  # That is how JSON text holds a path on Windows.
                for path in dict.fromkeys([escaped, str(self.folder), self.folder.as_posix()]):
                    value = value.replace(path, TRIAL_FOLDER)
            case dict():
                return {self.mask_folder(name): self.mask_folder(item) for name, item in value.items()}
            case list():
                return [self.mask_folder(item) for item in value]
        return value

    def unmask_folder(self, value: Any) -> Any:
        """Return arguments with the real path in each string that is `TRIAL_FOLDER` or a path below it."""
        match value:
            case str() if self.folder and (value == TRIAL_FOLDER or value.startswith(f"{TRIAL_FOLDER}/")):
                return f"{self.folder}{value.removeprefix(TRIAL_FOLDER)}"
            case dict():
                return {name: self.unmask_folder(item) for name, item in value.items()}
            case list():
                return [self.unmask_folder(item) for item in value]
        return value
