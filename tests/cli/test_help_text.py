import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

from tests.support.command import THINKINGBOX
from thinkingbox.cli.main import app


def commands_under(command, words=()):
    yield words, command
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands_under(subcommand, (*words, name))


COMMANDS = dict(commands_under(get_command(app)))
each_command = pytest.mark.parametrize("words", COMMANDS, ids=" ".join)


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize("arguments", [["--help"], ["eval", "--help"], ["play", "--help"]])
def test_help_imports_no_heavy_library(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *THINKINGBOX[1:], *arguments], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in imported and "Usage" in done.stdout
    assert not imported & {"mcp", "openai", "sqlalchemy", "sqlmodel", "scipy", "numpy", "pyarrow", "anyio"}


@each_command
def test_help_answers_to_h_fits_80_columns_and_shows_no_python(cli, words):
    text = cli(*words, "--help").out
    assert cli(*words, "-h").out == text
    assert max(map(len, text.splitlines())) < 80
    assert not re.search(r"[<>\x1b]|\b(None|True|False)\b", text)


@each_command
def test_help_has_every_flag_and_cuts_no_description_short(cli, words):
    command = COMMANDS[words]
    text = " ".join(cli(*words, "-h").out.split())
    for parameter in command.params:
        assert parameter.help in text
        if parameter.param_type_name == "option":
            assert all(flag in text for flag in [*parameter.opts, *parameter.secondary_opts])
    for subcommand in getattr(command, "commands", {}).values():
        assert subcommand.help.splitlines()[0] in text


@each_command
def test_help_has_examples_and_each_of_them_parses(cli, words):
    examples = re.findall(r"^  thinkingbox (.*)", cli(*words, "-h").out, re.MULTILINE)
    assert any(example.startswith(" ".join(words)) for example in examples)
    for example in examples:
        arguments = shlex.split(example, comments=True)
        path = max((path for path in COMMANDS if tuple(arguments[: len(path)]) == path), key=len)
        assert path
        COMMANDS[path].make_context(path[-1], arguments[len(path) :])


def test_commands_and_long_lists_of_options_come_under_headings(cli):
    assert "\nRead results:\n  report " in cli("-h").out
    assert "\nAgent:\n  -m, --model MODEL " in cli("eval", "-h").out


def test_a_message_that_begins_with_a_dash_is_no_request_for_help(cli):
    cli("play", "start", "kiosk-001")
    cli("play", "say", "- thanks")
    assert "Agent: - thanks" in cli("play", "status").out
