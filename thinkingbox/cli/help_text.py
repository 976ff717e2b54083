"""Formats `--help` as plain text, with examples, and with commands and options under headings.

Typer's own plain help has no headings, cuts descriptions short and prints Python types. Its Rich help is slow to import.

A command's docstring is its help: a summary, any further paragraphs, and last a paragraph headed `Examples:`, which is
printed as it is written. The `rich_help_panel` of a command or option is its heading.
"""

import textwrap
from collections.abc import Iterator
from typing import Any

from typer.core import TyperCommand, TyperGroup

_MAX_UNGROUPED_OPTIONS = 10
_WIDEST_TERM = 27
_Row = tuple[str, str]


class PlainCommand(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(_help(self, ctx.command_path, formatter.width))


class PlainGroup(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(_help(self, ctx.command_path, formatter.width))


def _help(command: Any, path: str, width: int) -> str:
    description, _, examples = command.help.partition("\n\nExamples:\n")
    sections = _sections(command)
    column = max(len(term) for rows in sections.values() for term, _ in rows if len(term) <= _WIDEST_TERM)
    paragraphs = [f"Usage: {path} {_usage(command)}"]
    paragraphs += [_wrap(" ".join(paragraph.split()), width) for paragraph in description.split("\n\n")]
    paragraphs.append(f"Examples:\n{examples}")
    for heading, rows in sections.items():
        paragraphs.append("\n".join([f"{heading}:", *(_format_row(term, text, column, width) for term, text in rows)]))
    if isinstance(command, TyperGroup):
        paragraphs.append(_wrap(f"Run `{path} COMMAND -h` for a command's options and examples.", width))
    return "\n\n".join(paragraphs)


def _usage(command: Any) -> str:
    words = ["COMMAND"] if isinstance(command, TyperGroup) else []
    for argument in _parameters(command, "argument"):
        name = argument.metavar if argument.required else f"[{argument.metavar}]"
        words.append(f"{name}..." if argument.nargs == -1 else name)
    return " ".join([*words, "[OPTIONS]"])


def _sections(command: Any) -> dict[str, list[_Row]]:
    """Return the rows under each heading: subcommands first, then arguments, then options."""
    sections: dict[str, list[_Row]] = {}
    for name, subcommand in getattr(command, "commands", {}).items():
        summary = " ".join(subcommand.help.partition("\n\n")[0].split())
        sections.setdefault(subcommand.rich_help_panel or "Commands", []).append((name, summary))
    for argument in _parameters(command, "argument"):
        sections.setdefault("Arguments", []).append((argument.metavar, _describe(argument)))
    options = list(_parameters(command, "option"))
    grouped = len(options) > _MAX_UNGROUPED_OPTIONS
    for option in options:
        heading = option.rich_help_panel if grouped else "Options"
        sections.setdefault(heading, []).append((_option_term(option), _describe(option)))
    sections.setdefault("Help" if grouped else "Options", []).append(("-h, --help", "Print this help."))
    return sections


def _parameters(command: Any, kind: str) -> Iterator[Any]:
    return (parameter for parameter in command.params if parameter.param_type_name == kind)


def _option_term(option: Any) -> str:
    names = " / ".join([", ".join(option.opts), *option.secondary_opts])
    return names if option.is_flag else f"{names} {option.metavar or option.name.upper()}"


def _describe(parameter: Any) -> str:
    default = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    if default is None or isinstance(default, bool):
        return str(parameter.help)
    return f"{parameter.help} Default: {default}."


def _format_row(term: str, text: str, column: int, width: int) -> str:
    indent = " " * (column + 4)
    description = _wrap(text, width, indent)
    if len(term) > column:
        return f"  {term}\n{description}"
    return f"  {term:{column}}  {description.lstrip()}"


def _wrap(text: str, width: int, indent: str = "") -> str:
    """Wrap at spaces only, so that a flag or a path stays whole."""
    lines = textwrap.wrap(text, width - len(indent), break_on_hyphens=False, break_long_words=False)
    return "\n".join(indent + line for line in lines)
