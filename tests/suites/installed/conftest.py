"""A third party's package, `acme`, that a test installs and edits."""

import importlib
import json
import runpy
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.suites import ROOT
from thinkingbox import load_task, task_ids
from thinkingbox.base import plugins
from thinkingbox.domain.generation import manifest
from thinkingbox.integrations.rl import splits

TEMPLATE = ROOT / "thinkingbox/suites/folder/template"
SCENARIO = """
@tb.scenario(*[tb.Variant(name, "refunded", {{"REF-2": True}}, late=-5, opened=True) for name in {variants!r}])
def {workflow}(world, late, opened):
    return _plant(world, late, opened)
"""
ENTRY_POINTS = "[thinkingbox.sandboxes]\nacme = acme:sandbox\n[thinkingbox.domains]\nacme = acme:domain\n"


class Acme:
    """The template's shop under another name, with the variants that a test gives it."""

    first = {"refund": ["a", "b", "c", "d"], "exchange": ["a", "b", "c"], "recall": ["a", "b"]}

    def __init__(self, site, monkeypatch):
        self._monkeypatch = monkeypatch
        self.package, self.manifest = site / "acme", site / "acme/acme.json"
        self._entry_points = site / "acme-1.0.dist-info/entry_points.txt"
        self.package.mkdir(parents=True)
        self._entry_points.parent.mkdir()
        self._entry_points.with_name("METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
        self._entry_points.write_text(ENTRY_POINTS)
        shutil.copy(TEMPLATE / "policy.md", self.package)
        monkeypatch.syspath_prepend(site)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        self.define(self.first)

    def define(self, workflows, held_out=("recall",)):
        source = (TEMPLATE / "domain.py").read_text().replace('name="shop"', 'name="acme"')
        start, end = source.index("@tb.scenario("), source.index("def populate")
        plant = source[source.index("def refund(") : end].replace("def refund(", "def _plant(")
        scenarios = "".join(SCENARIO.format(workflow=name, variants=names) for name, names in workflows.items())
        rest = source[end:].replace("populate=populate", f"populate=populate, held_out=[{', '.join(held_out)}]")
        manifest_path = 'MANIFEST = Path(__file__).with_name("acme.json")\n'
        (self.package / "__init__.py").write_text(source[:start] + plant + scenarios + rest + manifest_path)
        self.restart()

    def list_in(self, text):
        """Make it a suite, with this manifest."""
        self.manifest.write_text(text)
        self._entry_points.write_text(f"{ENTRY_POINTS}[thinkingbox.suites]\nacme = acme:MANIFEST\n")
        self.restart()

    def list_in_sample(self, number):
        self.list_in((ROOT / f"tests/samples/manifest-format-{number}.json").read_text())

    def list_anew(self):
        self.list_in(json.dumps({"format": 2, "version": "0", "domains": {}}))
        assert self.pin("1.0", "--domain", "acme") == 0

    def pin(self, *arguments):
        """Run the tool that writes manifests, and return its exit status."""
        self._monkeypatch.setattr(sys, "argv", ["manifest", "acme", *arguments])
        try:
            runpy.run_path(str(ROOT / "tasks/thinkingbox_tasks/manifest.py"), run_name="__main__")
        except SystemExit as ending:
            return ending.code
        finally:
            self.restart()
        return 0

    def names(self):
        """The variant that each id stands for."""
        tasks = map(load_task, task_ids(domains=["acme"]))
        return {task.id: f"{task.workflow}/{task.variant}" for task in tasks}

    def restart(self):
        """Forget what a new process would not know."""
        for name in ("acme", "acme_fees"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        for module in (plugins, manifest, splits):
            for member in vars(module).values():
                if hasattr(member, "cache_clear"):
                    member.cache_clear()


@pytest.fixture
def acme(tmp_path, monkeypatch):
    monkeypatch.setenv("THINKINGBOX_CACHE", str(tmp_path / "cache"))
    installed = Acme(Path(tmp_path, "site"), monkeypatch)
    yield installed
    installed.restart()
