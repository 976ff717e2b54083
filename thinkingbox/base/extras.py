"""Finds the optional libraries and the packaged files that only some commands need."""

from importlib.metadata import distribution
from importlib.util import find_spec

from thinkingbox.base.errors import InputError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Check that the modules can be imported, or else say which extra to install."""
    for module in modules:
        try:
            spec = find_spec(module)
        except ModuleNotFoundError:  # The package that would hold it is missing too.
            spec = None
        if spec is None or spec.origin is None:  # A folder named docker is not the library.
            raise InputError(
                f"{purpose} needs the Python package {module}: install thinkingbox with the extra [{extra}]."
            )


def read_packaged_file(name: str) -> str:
    """Return the text of a file of the repository that pyproject.toml packages with the wheel's metadata."""
    text = distribution("thinkingbox").read_text(f"extra_metadata/{name}")
    assert text is not None, name
    return text
