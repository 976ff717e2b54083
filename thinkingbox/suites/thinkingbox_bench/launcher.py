"""Starts the benchmark's servers inside `fork_server`, under the benchmark's own interpreter.

This file imports nothing from thinkingbox, and keeps to Python 3.10.
"""

import json
import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module


def prepare(request: str) -> Callable[[], object]:
    """Import a server once, which takes two seconds. Each child then reruns its module, as `python -m` would."""
    action, module = request.split()
    with suppress(Exception):  # The child hits the same error, and reports it.
        import_module(module)
    return lambda: _describe(module) if action == "describe" else _serve(module)


def _serve(module: str) -> None:
    sys.modules.pop(module, None)
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def _describe(module: str) -> None:
    """Print each table's columns, and those that the benchmark's hash ignores. Only its models record these."""
    tables = {
        table: {
            "columns": list(model.model_fields),
            "unstable": [
                name
                for name, field in model.model_fields.items()
                if any(type(mark).__name__ == "UnstableField" for mark in field.metadata)
            ],
            "drops_extras": getattr(model, "unstable_extra_fields", False) is True,
        }
        for model, table in import_module(module).sandbox_system.db._model_cls_to_stem.items()
    }
    print(json.dumps(tables), flush=True)
