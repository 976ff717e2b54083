"""Starts a command so that it cannot read the solutions, on a system that lets any user create namespaces.

The command sees the whole machine except for the hidden paths. Landlock cannot do that, because it only allows:
a rule that lets a program read a new file in its working folder also lets it read the runs below that folder.
"""

import asyncio
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from thinkingbox.agents.confinement import namespaces
from thinkingbox.agents.confinement.availability import BARE_PYTHON
from thinkingbox.agents.confinement.process import ConfinedProcess
from thinkingbox.episode.backends.isolated.fork_client import ForkClient, arguments_to_serve

_SHORTEST_SECRET_SEED = 6
"""A shorter seed is easy to guess, and unrelated variables often have the same value."""


class Confinement:
    """Starts the commands of one run, with the answers hidden from them."""

    def __init__(self, hidden: Callable[[], Sequence[Path]], seed: str | None) -> None:
        self._hidden = hidden
        """Returns the files and folders to hide, which may change during a run."""
        self._seed = seed
        """The seed of the private twins. It is on our command line, so with a seed other processes are hidden too."""
        self._forks = ForkClient([*BARE_PYTHON, *arguments_to_serve(namespaces)], self.without_seed(os.environ))

    async def start(
        self,
        protocol: asyncio.SubprocessProtocol,
        stack: AsyncExitStack,
        script: str,
        folder: str | None,
        environment: Mapping[str, str],
    ) -> ConfinedProcess:
        """Start a shell script in a session of its own. Its stdin stays open until `stack` is closed."""
        request = namespaces.Request(
            script=os.fsencode(script),
            folder=bytes(Path(folder or ".").absolute()),
            environment={os.fsencode(name): os.fsencode(value) for name, value in environment.items()},
            hidden=list(map(bytes, self._hidden())),
            hides_processes=self._seed is not None,
        )
        process = ConfinedProcess(protocol, stack)
        await process.start(self._forks, request)
        return process

    def close(self) -> None:
        self._forks.close()

    def without_seed(self, environment: Mapping[str, str]) -> dict[str, str]:
        """Drop the variables that mention the seed, such as the copies of arguments that `sudo` and `make` set."""
        if self._seed is None:
            return dict(environment)
        before = r"(?<![^\s='\"])" if len(self._seed) >= _SHORTEST_SECRET_SEED else r"(?i:fresh\w*)[\s='\"]+"
        mention = re.compile(before + re.escape(self._seed) + r"(?![^\s;'\"])")
        return {name: value for name, value in environment.items() if not mention.search(f"{name}={value}")}
