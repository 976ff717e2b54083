"""A stdio server that is started for each trial, over files of that trial's own."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from mcp import StdioServerParameters, stdio_client

from thinkingbox.base.processes import private_temp
from thinkingbox.episode.backends.external.backend import last_words_in
from thinkingbox.episode.backends.external.connection import Connection, connected
from thinkingbox.episode.mcp.client.options import Options

DATABASE, FOLDER = "{database}", "{folder}"
DATABASE_FILE = "trial.sqlite"


@contextmanager
def trial_folder() -> Iterator[Path]:
    """Links are resolved, since a server may do so too, and its paths must still be known for the trial's."""
    with TemporaryDirectory(prefix="thinkingbox-", dir=private_temp(), ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    environment: Mapping[str, str]
    start_in: str
    options: Options

    def mentions(self, placeholder: str) -> bool:
        return any(placeholder in word for word in (*self.command, *self.environment.values(), self.start_in))

    @asynccontextmanager
    async def running(self, folder: Path, protocol: str | None = None) -> AsyncIterator[Connection]:
        """Of our own environment it gets only what the SDK passes on, such as PATH and HOME."""

        def filled(word: str) -> str:
            return word.replace(DATABASE, str(folder / DATABASE_FILE)).replace(FOLDER, str(folder))

        name, *arguments = map(filled, self.command)
        server = StdioServerParameters(
            command=name,
            args=arguments,
            env={key: filled(value) for key, value in self.environment.items()},
            cwd=filled(self.start_in),
            encoding_error_handler="replace",
        )
        options = replace(self.options.preferring(protocol), folder=folder)
        with TemporaryFile("a+", encoding="utf-8", dir=private_temp()) as log:
            async with connected(stdio_client(server, log), lambda: last_words_in(log), options) as connection:
                yield connection
