"""Starts a command so that it cannot read the solutions, on a system that lets any user create namespaces.

The command sees the whole machine except for the hidden paths. Landlock cannot do that, because it only allows:
a rule that lets a program read a new file in its working folder also lets it read the runs below that folder.
"""

import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_NAMESPACES_SCRIPT = Path(__file__).with_name("namespaces.py")
_SHORTEST_SECRET_SEED = 6
"""A shorter seed is easy to guess, and unrelated variables often have the same value."""


@dataclass(frozen=True)
class Confinement:
    """What to hide from a command."""

    hidden: Callable[[], Sequence[Path]]
    """Returns the files and folders to hide, which may change during a run."""
    seed: str | None
    """The seed of the private twins. It is on our command line, so with a seed other processes are hidden too."""

    def arguments(self, script: str) -> list[str]:
        """Return the command line that runs a shell script in confinement."""
        return _arguments(script, self.hidden(), has_seed=self.seed is not None)

    def without_seed(self, environment: Mapping[str, str]) -> dict[str, str]:
        """Drop the variables that mention the seed, such as the copies of arguments that `sudo` and `make` set."""
        if self.seed is None:
            return dict(environment)
        before = r"(?<![^\s='\"])" if len(self.seed) >= _SHORTEST_SECRET_SEED else r"(?i:fresh\w*)[\s='\"]+"
        mention = re.compile(before + re.escape(self.seed) + r"(?![^\s;'\"])")
        return {name: value for name, value in environment.items() if not mention.search(f"{name}={value}")}


@cache
def why_not_confinable(*, has_seed: bool) -> str | None:
    """Return the reason that this system cannot confine a command, or None if it can. This tries it once."""
    if sys.platform != "linux":
        return "only Linux has the namespaces that it takes"
    arguments = _arguments("exit 0", [_NAMESPACES_SCRIPT, _NAMESPACES_SCRIPT.parent], has_seed=has_seed)
    attempt = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, cwd="/", check=False)
    if attempt.returncode == 0:
        return None
    cause = attempt.stderr.decode(errors="replace").strip().rpartition("confined: ")[2]
    return f"this system does not let a user make namespaces ({cause})"


def _arguments(script: str, hidden: Iterable[Path], *, has_seed: bool) -> list[str]:
    return [
        sys.executable,
        "-I",
        "-S",
        str(_NAMESPACES_SCRIPT),
        "own" if has_seed else "all",
        script,
        *map(str, hidden),
    ]
