"""Tells whether this system lets any user create the namespaces in which a command is confined."""

import subprocess
import sys
from functools import cache
from pathlib import Path

_NAMESPACES_SCRIPT = Path(__file__).with_name("namespaces.py")
BARE_PYTHON = (sys.executable, "-I", "-S")


@cache
def why_not_confinable(*, has_seed: bool) -> str | None:
    """Return the reason that this system cannot confine a command, or None if it can. This tries it once."""
    if sys.platform != "linux":
        return "only Linux has the namespaces that it takes"
    arguments = [*BARE_PYTHON, str(_NAMESPACES_SCRIPT), "own" if has_seed else "all"]
    attempt = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, cwd="/", check=False)
    if attempt.returncode == 0:
        return None
    cause = attempt.stderr.decode(errors="replace").strip().rpartition("confined: ")[2]
    return f"this system does not let a user make namespaces ({cause})"
