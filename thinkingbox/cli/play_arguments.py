"""Separates the options of `thinkingbox play` from its words, with none of the imports that typer needs.

Typer cannot do this itself, since it reads the message "- your refund is on its way" as the option -o.
"""

import os
from pathlib import Path

ACTIONS = ("start", "call", "say", "status", "finish")
DEFAULT_RUN = Path("runs/play")
RUN_VARIABLE = "THINKINGBOX_PLAY"
RUN_OPTIONS = ("-o", "--output", "--run")
OPTIONS_WITH_VALUE = (*RUN_OPTIONS, "--suite", "--fresh", "--record", "--player")
HELP_FLAGS = ("-h", "--help")
FLAGS = (*HELP_FLAGS, "--no-verdict", "--hints")


class PlayArguments:
    """What follows `thinkingbox play` on a command line."""

    def __init__(self, given: list[str]) -> None:
        self.given = given
        self.words: list[str] = []
        self.options: list[tuple[str, str | None]] = []
        """Each option with its value, which is None for a flag and for an option whose value is missing."""
        remaining = iter(given)
        for argument in remaining:
            name, _, value = argument.partition("=")
            if argument == "--":
                self.words += remaining
            elif argument in FLAGS:
                self.options.append((argument, None))
            elif argument in OPTIONS_WITH_VALUE:
                self.options.append((argument, next(remaining, None)))
            elif name.startswith("--") and name in OPTIONS_WITH_VALUE:
                self.options.append((name, value))
            elif argument.startswith("-o") and self.words[:1] != ["say"]:
                self.options.append(("-o", argument.removeprefix("-o")))
            else:
                self.words.append(argument)

    @property
    def run(self) -> Path:
        named = [value for name, value in self.options if name in RUN_OPTIONS and value is not None]
        return Path(named[-1] if named else os.environ.get(RUN_VARIABLE) or DEFAULT_RUN)

    @property
    def is_single_action(self) -> bool:
        """Whether the command takes one action, and does not prompt for more or ask for help."""
        return bool(self.words) and self.words[0] in ACTIONS and not any(name in HELP_FLAGS for name, _ in self.options)

    def unambiguous(self) -> list[str]:
        """Return the arguments in an order in which typer takes no word for an option."""
        options = [part for option in self.options for part in option if part is not None]
        if any(name in OPTIONS_WITH_VALUE and value is None for name, value in self.options):
            return options  # Typer reports the missing value, and would otherwise take `--` for it.
        return [*options, "--", *self.words]
