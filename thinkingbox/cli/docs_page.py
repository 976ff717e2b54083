"""Writes docs/cli.md from the commands' own help: `python -m thinkingbox.cli.docs_page`."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from thinkingbox.cli.main import app

_HEAD = """\
# Command reference

Results go to stdout and progress to stderr. `make docs` writes this page.

| Exit status | Meaning |
|---|---|
| 0 | Done, whatever the score |
| 1 | A gate failed, or `validate` found a problem |
| 2 | Bad input, which one line on stderr describes |
| 3 | `eval` ended with trials that are errors or were not run |
| 130 | Interrupted |
"""


def cli_docs_page() -> str:
    """Return the text of docs/cli.md."""
    group: Any = get_command(app)
    root = group.context_class(group, info_name="thinkingbox", terminal_width=110)
    return f"{_HEAD}\n```text\n{group.get_help(root)}\n```\n" + "".join(_sections(root))


def _sections(parent: Any) -> Iterator[str]:
    for name, command in parent.command.commands.items():
        context = command.context_class(command, info_name=name, parent=parent)
        if hasattr(command, "commands"):
            yield from _sections(context)
        else:
            yield f"\n## {context.command_path.partition(' ')[2]}\n\n```text\n{command.get_help(context)}\n```\n"


if __name__ == "__main__":
    print(cli_docs_page(), end="")
