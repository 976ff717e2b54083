"""Keeps a command from reading the answers, on a system that lets any user make namespaces.

The command sees the machine as it is, less the hidden paths. Landlock could not do that: it only allows, and a rule that
lets a program read a new file in its working folder also lets it read the runs below that folder.
"""

import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_LAUNCHER = Path(__file__).with_name("namespaces.py")
_SHORTEST_SECRET_SEED = 6
"""A shorter seed is soon guessed, and many an unrelated variable has it as its value."""


@dataclass(frozen=True)
class Confinement:
    hidden: Callable[[], Sequence[Path]]
    """Gives the files and folders that hold answers just now."""
    seed: str | None
    """The seed of the private twins. It is on our command line, so the command then sees no process but its own."""

    def arguments(self, script: str) -> list[str]:
        """The program and arguments that run a shell script in confinement."""
        return _arguments(script, self.hidden(), has_seed=self.seed is not None)

    def without_seed(self, environment: Mapping[str, str]) -> dict[str, str]:
        """A seed is often kept in a variable, and `sudo` and `make` put their arguments in one."""
        if self.seed is None:
            return dict(environment)
        before = r"(?<![^\s='\"])" if len(self.seed) >= _SHORTEST_SECRET_SEED else r"(?i:fresh\w*)[\s='\"]+"
        mention = re.compile(before + re.escape(self.seed) + r"(?![^\s;'\"])")
        return {name: value for name, value in environment.items() if not mention.search(f"{name}={value}")}


@cache
def why_not_confinable(*, has_seed: bool) -> str | None:
    """Say why this system cannot confine a command, or None if it can. Only an attempt tells."""
    if sys.platform != "linux":
        return "only Linux has the namespaces that it takes"
    arguments = _arguments("exit 0", [_LAUNCHER, _LAUNCHER.parent], has_seed=has_seed)
    attempt = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, cwd="/", check=False)
    if attempt.returncode == 0:
        return None
    cause = attempt.stderr.decode(errors="replace").strip().rpartition("confined: ")[2]
    return f"this system does not let a user make namespaces ({cause})"


def _arguments(script: str, hidden: Iterable[Path], *, has_seed: bool) -> list[str]:
    return [sys.executable, "-I", "-S", str(_LAUNCHER), "own" if has_seed else "all", script, *map(str, hidden)]
