"""The manifests of the built-in suites. After changing a task: `python -m thinkingbox_tasks.manifest SUITE VERSION`."""

import argparse
from pathlib import Path

CORE = Path(__file__).with_name("core.json")
DUAL = Path(__file__).with_name("dual.json")
LIVE = Path(__file__).with_name("live.json")
DOMAINS = {
    "core": ("retail", "travel", "insurance", "neobank", "workplace"),
    "dual": ("telecom", "railway"),
    "live": ("fieldservice", "itops", "clinic", "payroll"),
}


def main() -> None:
    """Rewrite the manifest of an installed suite, which may be a third party's."""
    from thinkingbox.base.atomic_write import write_file
    from thinkingbox.base.errors import InputError
    from thinkingbox.base.processes import available_cores
    from thinkingbox.domain.generation.manifest import manifest_path, require_installed_suite
    from thinkingbox.suites.installed.update_manifest import next_manifest

    parser = argparse.ArgumentParser(prog="python -m thinkingbox_tasks.manifest", description=main.__doc__)
    parser.add_argument("suite")
    parser.add_argument("version", help="The new version. Raise it if the current one has been released.")
    parser.add_argument("--domain", action="append", default=[], help="Add this installed domain to the suite.")
    parser.add_argument(
        "--retire", action="append", default=[], metavar="ID", help="Retire this id, whose variant is gone."
    )
    arguments = parser.parse_args()
    try:
        suite = require_installed_suite(arguments.suite)
        domains = [*DOMAINS.get(suite, ()), *arguments.domain]
        manifest = next_manifest(
            suite, arguments.version, new_domains=domains, retired=arguments.retire, workers=available_cores()
        )
        write_file(manifest_path(suite), f"{manifest.model_dump_json(indent=1)}\n".encode(), replace=True)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
