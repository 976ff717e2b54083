"""The lines of `samples/surface*.txt`. Add to those files, and never take a line out."""

import inspect
from pathlib import Path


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


def exported(module):
    for name in module.__all__:
        yield from names(getattr(module, name), name)


def gone(sample, present):
    released = (Path(__file__).parents[1] / "samples" / sample).read_text(encoding="utf-8").splitlines()
    assert released
    return sorted(set(released) - set(present))
