"""Writes the small, complete suite that `thinkingbox new` starts from."""

import os
import re
from importlib.resources import files
from pathlib import Path

from thinkingbox.base import plugins
from thinkingbox.base.atomic_write import new_folder
from thinkingbox.base.errors import InputError
from thinkingbox.suites.installed.suite import is_installed

_FILES = ("suite.yaml", "domain.py", "policy.md", "tasks/wrong-order-number.yaml", "tasks/orders.csv")
_PLACEHOLDER = 'name="shop"'


def name_for(folder: Path) -> str:
    """Return the name that a new suite's domain takes from its folder, after checking that it is free."""
    name = re.sub(r"[^\w.-]+", "_", Path(os.path.realpath(folder)).name).strip("_.-")[:100]
    if not name or name in plugins.installed("sandbox") or is_installed(name):
        raise InputError(f"The domain would take the folder's name, and {name!r} is not free. Choose another.")
    return name


def scaffold(folder: Path) -> tuple[str, ...]:
    """Copy the template into a new folder, and return the files' names."""
    name = name_for(folder)
    with new_folder(folder) as draft:
        for file in _FILES:
            text = (files("thinkingbox.suites.folder") / "template" / file).read_text(encoding="utf-8")
            (draft / file).parent.mkdir(exist_ok=True)
            (draft / file).write_text(text.replace(_PLACEHOLDER, f'name="{name}"'), encoding="utf-8")
    return _FILES
