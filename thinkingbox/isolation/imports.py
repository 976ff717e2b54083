"""Prints the packages, beyond the standard library, that a server of the sandboxes in the named modules imports."""

import sys
from contextlib import redirect_stdout
from importlib import import_module

if __name__ == "__main__":
    at_start = set(sys.modules) - {"thinkingbox"}
    with redirect_stdout(sys.stderr):
        for module in ["thinkingbox.isolation.world_server", *sys.argv[1:]]:
            import_module(module)
    specs = {name: getattr(module, "__spec__", None) for name, module in list(sys.modules.items()) if "." not in name}
    packages = {name for name, spec in specs.items() if spec and spec.name == name} - at_start - sys.stdlib_module_names
    print(*sorted(name for name in packages if not name.startswith("_sysconfig")))
