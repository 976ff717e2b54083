"""What `fork_server` runs under the benchmark's own interpreter. It imports nothing of ours, and keeps to Python 3.10."""

import json
import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module


def prepare(request: str) -> Callable[[], object]:
    """A server's imports take two seconds, and are done once. Each child then runs its module anew, as `python -m` would."""
    action, module = request.split()
    with suppress(Exception):  # The child meets the same fault, and reports it.
        import_module(module)
    return lambda: _describe(module) if action == "describe" else _serve(module)


def _serve(module: str) -> None:
    sys.modules.pop(module, None)
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def _describe(module: str) -> None:
    """Which columns the benchmark's hash leaves out. Its protocol does not say, so the models are asked."""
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
