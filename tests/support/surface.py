"""Describes the public surface as lines of text, which `samples/surface*.txt` hold.

The released files only ever grow. `surface-current.txt` is the whole present surface, so that nothing becomes public by
accident. After a deliberate change, write it again with `python -m tests.support.surface`.
"""

import inspect
import re
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"
CURRENT = "surface-current.txt"


def arguments(function, path):
    """Yield each argument by its name, and by its position if it can be passed so."""
    named = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for place, one in enumerate(named, start=1):
        if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD):
            yield f"{path}({place}: {one.name})"
        if one.kind in (one.KEYWORD_ONLY, one.POSITIONAL_OR_KEYWORD):
            yield f"{path}({one.name}=)"


def members(cls):
    """Yield the names of a class's members, with those from OpenEnv, but not from a library such as pydantic."""
    for base in cls.__mro__:
        if base.__module__.startswith(("thinkingbox.", "openenv.")):
            assigned = re.findall(r"\bself\.([a-z]\w*)(?:: [^=\n]+)? = ", inspect.getsource(base))
            for name in [*vars(base), *inspect.get_annotations(base), *assigned]:
                if not name.startswith(("_", "model_")):
                    yield name


def names(value, path):
    yield path
    if inspect.isfunction(value) or (inspect.isclass(value) and not issubclass(value, Exception)):
        yield from arguments(value, path)
    if inspect.isclass(value):
        for name in members(value):
            member = inspect.getattr_static(value, name, None)
            yield from names(member, f"{path}.{name}") if inspect.isfunction(member) else [f"{path}.{name}"]


def exported(module, prefix=""):
    for name in module.__all__:
        yield from names(getattr(module, name), prefix + name)


def flags(command, path):
    yield path
    for option in (one for one in command.params if one.param_type_name == "option"):
        yield from (f"{path} {flag}" for flag in [*option.opts, *option.secondary_opts])
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from flags(subcommand, f"{path} {name}")


def present_surface():
    from typer.main import get_command

    import thinkingbox
    from thinkingbox import checks, live
    from thinkingbox.cli.main import app
    from thinkingbox.integrations import trl
    from thinkingbox.runner.options import Options

    return {
        *flags(get_command(app), "thinkingbox"),
        *(f"evaluate({option}=)" for option in Options.__annotations__),
        *exported(thinkingbox),
        *exported(checks, "checks."),
        *exported(live, "live."),
        *exported(trl),
    }


def recorded(sample):
    lines = (SAMPLES / sample).read_text(encoding="utf-8").splitlines()
    assert lines
    return set(lines)


def gone(sample, present):
    return sorted(recorded(sample) - set(present))


if __name__ == "__main__":
    (SAMPLES / CURRENT).write_text("".join(f"{line}\n" for line in sorted(present_surface())), encoding="utf-8")
