"""Fills in the workflow, whose template is itself a valid workflow with example values."""

import json
import re
import shlex
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from thinkingbox.base.errors import InputError
from thinkingbox.base.secret_detection import holds_key

WORKFLOW_FILE = Path(".github/workflows/thinkingbox.yml")
_SECRET_NAME = re.compile(r"(?!GITHUB_)[A-Z_][A-Z0-9_]*", re.IGNORECASE | re.ASCII)
_USUAL_SECRETS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")


def workflow_text(*, suite: str, branch: str, requirement: str, options: Sequence[str], secrets: Sequence[str]) -> str:
    """Return the workflow that runs `eval` with these options on the suite, whose path starts at the repository's root."""
    for value in (suite, branch, requirement, *options):
        if holds_key(value):
            raise InputError("The workflow gets committed, so it cannot hold a key. Name a secret with --secret.")
        if "${{" in value or not value.isprintable():
            raise InputError(f"{value!r} cannot go into a workflow, since it holds a control character or ${{{{.")
    for name in secrets:
        if not _SECRET_NAME.fullmatch(name):
            raise InputError(
                "--secret takes the name of a secret, such as GATEWAY_TOKEN, that does not start with GITHUB_."
            )
    values = {
        '"main"': _quoted(branch),
        '"suite"': _quoted(suite),
        '"./vendor/thinkingbox"': _quoted(requirement),
        '"3.12"': _quoted(f"{sys.version_info.major}.{sys.version_info.minor}"),
        "--agent agent.py:agent -k 5": shlex.join(options),
        _secret_lines(_USUAL_SECRETS): _secret_lines([*_USUAL_SECRETS, *secrets]),
    }
    template = (files(__package__) / WORKFLOW_FILE.name).read_text(encoding="utf-8")
    return re.sub("|".join(map(re.escape, values)), lambda example: values[example[0]], template)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _secret_lines(names: Sequence[str]) -> str:
    return "".join(f"          {name}: ${{{{ secrets.{name} }}}}\n" for name in sorted(set(names)))
