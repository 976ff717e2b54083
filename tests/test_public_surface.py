"""A program written against a release keeps working."""

from typer.main import get_command

import thinkingbox
from tests.support.surface import exported, gone
from thinkingbox.cli.main import app
from thinkingbox.integrations import trl
from thinkingbox.runner.options import Options


def flags(command, path):
    yield path
    for option in (one for one in command.params if one.param_type_name == "option"):
        yield from (f"{path} {flag}" for flag in [*option.opts, *option.secondary_opts])
    for name, verb in getattr(command, "commands", {}).items():
        yield from flags(verb, f"{path} {name}")


def surface():
    yield from flags(get_command(app), "thinkingbox")
    yield from (f"evaluate({option}=)" for option in Options.__annotations__)
    yield from exported(thinkingbox)
    yield from exported(trl)


def test_no_released_name_argument_or_flag_has_gone_or_moved():
    assert gone("surface.txt", surface()) == []
