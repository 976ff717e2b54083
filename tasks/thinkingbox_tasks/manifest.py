"""The manifests of the built-in suites. After changing a task: `python -m thinkingbox_tasks.manifest SUITE VERSION`."""

import argparse
from pathlib import Path

from thinkingbox.processes import cores
from thinkingbox.suite.catalog import domain_named, load_tasks
from thinkingbox.suite.manifest import DomainHashes, Manifest

CORE, DUAL = Path(__file__).with_name("core.json"), Path(__file__).with_name("dual.json")
DOMAINS = {"core": ("retail", "travel", "insurance", "neobank", "workplace"), "dual": ("telecom", "railway")}


def current(suite: str, version: str) -> Manifest:
    domains = {}
    for domain in map(domain_named, DOMAINS[suite]):
        hashes, depths = {}, {}
        for task in load_tasks(list(domain.slots), workers=cores()):
            hashes[task.id], depths[task.id] = task.hash, task.solution.depth
        domains[domain.name] = DomainHashes(tools=domain.sandbox.tools_hash, tasks=hashes, depths=depths)
    return Manifest(format=1, version=version, domains=domains)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=DOMAINS)
    parser.add_argument("version", help="Raise it if the version in the suite's manifest has been released.")
    given = parser.parse_args()
    text = current(given.suite, given.version).model_dump_json(indent=1)
    CORE.with_stem(given.suite).write_text(f"{text}\n", encoding="utf-8")
