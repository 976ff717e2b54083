"""Prints the modules outside the standard library that a server imports for the sandboxes named as arguments."""

import sys
from contextlib import redirect_stdout

from thinkingbox.base.importing import import_from_address

if __name__ == "__main__":
    at_start = set(sys.modules) - {"thinkingbox"}
    with redirect_stdout(sys.stderr):
        for address in ["thinkingbox.episode.backends.isolated.sandbox_server:serve", *sys.argv[1:]]:
            import_from_address(address)
    specs = {name: getattr(module, "__spec__", None) for name, module in list(sys.modules.items()) if "." not in name}
    packages = {name for name, spec in specs.items() if spec and spec.name == name} - at_start - sys.stdlib_module_names
    packages = {name for name in packages if not name.startswith("_sysconfig")}
    print(*sorted(name for name in list(sys.modules) if name.partition(".")[0] in packages))
