"""The manifest of the suite `core`. After changing a task: `python -m thinkingbox_tasks.manifest VERSION`."""

import argparse
from pathlib import Path

from thinkingbox.processes import cores
from thinkingbox.suite.catalog import domain_named, load_tasks
from thinkingbox.suite.manifest import DomainHashes, Manifest

CORE = Path(__file__).with_name("core.json")
DOMAINS = ("retail", "travel", "insurance", "neobank", "workplace")


def current(version: str) -> Manifest:
    domains = {}
    for domain in map(domain_named, DOMAINS):
        hashes, depths = {}, {}
        for task in load_tasks(list(domain.slots), workers=cores()):
            hashes[task.id], depths[task.id] = task.hash, task.solution.depth
        domains[domain.name] = DomainHashes(tools=domain.sandbox.tools_hash, tasks=hashes, depths=depths)
    return Manifest(format=1, version=version, domains=domains)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", help="Raise it if the version in core.json has been released.")
    CORE.write_text(current(parser.parse_args().version).model_dump_json(indent=1) + "\n", encoding="utf-8")
