"""Writes docs/cli.md from the commands' own help: `python -m thinkingbox.cli.reference`."""

from typing import Any

from typer.main import get_command

from thinkingbox.cli.main import app

_HEAD = """\
# Command reference

Results go to stdout and progress to stderr. `make docs` writes this page.

| Exit status | Meaning |
|---|---|
| 0 | Done, whatever the score |
| 1 | `validate` found a problem |
| 2 | Bad input; one line says what |
| 3 | `eval` ended with trials that are errors or were not run |
| 130 | Interrupted |
"""


def reference() -> str:
    group: Any = get_command(app)
    root = group.context_class(group, info_name="thinkingbox", terminal_width=110)
    pages = {
        name: command.get_help(command.context_class(command, info_name=name, parent=root))
        for name, command in group.commands.items()
    }
    return _HEAD + "".join(f"\n## {name}\n\n```text\n{page}\n```\n" for name, page in pages.items())


if __name__ == "__main__":
    print(reference(), end="")
