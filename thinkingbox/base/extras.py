"""Libraries and files that only some commands need."""

from importlib.metadata import distribution
from importlib.util import find_spec

from thinkingbox.base.errors import InputError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    for module in modules:
        try:
            spec = find_spec(module)
        except ModuleNotFoundError:  # The package that would hold it is missing too.
            spec = None
        if spec is None or spec.origin is None:  # A folder named docker is not the library.
            raise InputError(
                f"{purpose} needs the Python package {module}: install thinkingbox with the extra [{extra}]."
            )


def kept_file(name: str) -> str:
    """A file of the checkout, which pyproject.toml puts beside the wheel's metadata."""
    text = distribution("thinkingbox").read_text(f"extra_metadata/{name}")
    assert text is not None, name
    return text
