"""Starts an external stdio server for each trial, on that trial's own files."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from mcp import StdioServerParameters, stdio_client

from thinkingbox.base.processes import private_temp_dir
from thinkingbox.episode.backends.external.backend import log_tail
from thinkingbox.episode.backends.external.connection import Connection, connected
from thinkingbox.episode.mcp.client.options import ConnectionOptions

DATABASE, FOLDER = "{database}", "{folder}"
NOW = "{now}"
DATABASE_FILE = "trial.sqlite"


def with_now(text: str, now: datetime | None) -> str:
    """Return the text with the task's time, in ISO form, in place of `NOW`."""
    return text.replace(NOW, now.isoformat()) if now else text


@contextmanager
def trial_folder() -> Iterator[Path]:
    """Yield a temporary folder with symlinks resolved, so that its path is recognized if the server resolves them too."""
    with TemporaryDirectory(prefix="thinkingbox-", dir=private_temp_dir(), ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


@dataclass(frozen=True)
class StdioServer:
    """The command that starts a stdio server. Its words may contain the placeholders `DATABASE`, `FOLDER` and `NOW`."""

    command: Sequence[str]
    environment: Mapping[str, str]
    start_in: str
    options: ConnectionOptions

    def mentions(self, placeholder: str) -> bool:
        return any(placeholder in word for word in (*self.command, *self.environment.values(), self.start_in))

    @asynccontextmanager
    async def running(
        self, folder: Path, protocol: str | None = None, now: datetime | None = None
    ) -> AsyncIterator[Connection]:
        """Start the server and connect. It inherits only the variables that the SDK passes on, such as PATH and HOME."""

        def filled(word: str) -> str:
            return with_now(word, now).replace(DATABASE, str(folder / DATABASE_FILE)).replace(FOLDER, str(folder))

        name, *arguments = map(filled, self.command)
        server = StdioServerParameters(
            command=name,
            args=arguments,
            env={key: filled(value) for key, value in self.environment.items()},
            cwd=filled(self.start_in),
            encoding_error_handler="replace",
        )
        options = replace(self.options.with_default_protocol(protocol), folder=folder)
        with TemporaryFile("a+", encoding="utf-8", dir=private_temp_dir()) as log:
            async with connected(stdio_client(server, log), lambda: log_tail(log), options) as connection:
                yield connection
