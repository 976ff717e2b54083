"""The manifests of the built-in suites. After changing a task: `python -m thinkingbox_tasks.manifest SUITE VERSION`."""

import argparse
from pathlib import Path

CORE, DUAL = Path(__file__).with_name("core.json"), Path(__file__).with_name("dual.json")
DOMAINS = {"core": ("retail", "travel", "insurance", "neobank", "workplace"), "dual": ("telecom", "railway")}


def main() -> None:
    """Rewrite the manifest of an installed suite, which may be a third party's."""
    from thinkingbox.base.atomic_write import write_file
    from thinkingbox.base.errors import InputError
    from thinkingbox.base.processes import cores
    from thinkingbox.domain.generation.manifest import path_of, suite_named
    from thinkingbox.suites.installed.update_manifest import next_manifest

    parser = argparse.ArgumentParser(prog="python -m thinkingbox_tasks.manifest", description=main.__doc__)
    parser.add_argument("suite")
    parser.add_argument("version", help="Raise it if the version in the suite's manifest has been released.")
    parser.add_argument("--domain", action="append", default=[], help="Add this installed domain to the suite.")
    parser.add_argument("--retire", action="append", default=[], metavar="ID", help="Its variant has been removed.")
    given = parser.parse_args()
    try:
        suite = suite_named(given.suite)
        domains = [*DOMAINS.get(suite, ()), *given.domain]
        manifest = next_manifest(suite, given.version, new_domains=domains, retired=given.retire, workers=cores())
        write_file(path_of(suite), f"{manifest.model_dump_json(indent=1)}\n".encode(), replace=True)
    except InputError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
