"""A program written against a release keeps working. Add to `samples/surface.txt`, and never take a line out."""

import inspect
from pathlib import Path

from typer.main import get_command

import thinkingbox
from thinkingbox.cli.main import app
from thinkingbox.integrations import trl
from thinkingbox.running.options import Options


def flags(command, path):
    yield path
    for option in (one for one in command.params if one.param_type_name == "option"):
        yield from (f"{path} {flag}" for flag in [*option.opts, *option.secondary_opts])
    for name, verb in getattr(command, "commands", {}).items():
        yield from flags(verb, f"{path} {name}")


def arguments(function, path):
    """Each by its name, and by its place if it can be passed so."""
    named = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for place, one in enumerate(named, start=1):
        if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD):
            yield f"{path}({place}: {one.name})"
        if one.kind in (one.KEYWORD_ONLY, one.POSITIONAL_OR_KEYWORD):
            yield f"{path}({one.name}=)"


def names(value, path):
    yield path
    if inspect.isfunction(value) or (inspect.isclass(value) and not issubclass(value, Exception)):
        yield from arguments(value, path)
    if inspect.isclass(value):
        fields = [name for base in value.__mro__ for name in inspect.get_annotations(base)]
        for name in (name for name in [*dir(value), *fields] if not name.startswith("_")):
            member = inspect.getattr_static(value, name, None)
            yield from names(member, f"{path}.{name}") if inspect.isfunction(member) else [f"{path}.{name}"]


def surface():
    yield from flags(get_command(app), "thinkingbox")
    yield from (f"evaluate({option}=)" for option in Options.__annotations__)
    for module in (thinkingbox, trl):
        for name in module.__all__:
            yield from names(getattr(module, name), name)


def test_no_released_name_argument_or_flag_has_gone_or_moved():
    released = (Path(__file__).parent / "samples/surface.txt").read_text(encoding="utf-8").splitlines()
    assert released and sorted(set(released) - set(surface())) == []
