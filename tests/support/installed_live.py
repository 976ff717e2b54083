"""The live suite `examples/tool_hire` as the installed domain `hired`, which training and datasets need."""

import importlib
import shutil
import sys
from contextlib import contextmanager

import pytest

from tests.support.tool_hire import EXAMPLE
from thinkingbox.base import plugins

_ENTRY_POINTS = "[thinkingbox.sandboxes]\nhired = hired:sandbox\n[thinkingbox.domains]\nhired = hired:domain\n"


@contextmanager
def installed_in(site):
    (site / "hired.py").write_text((EXAMPLE / "domain.py").read_text().replace('name="hire"', 'name="hired"'))
    shutil.copy(EXAMPLE / "policy.md", site)
    metadata = site / "hired-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: hired\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(_ENTRY_POINTS)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        _forget()
        yield
    _forget()


def _forget():
    sys.modules.pop("hired", None)
    importlib.invalidate_caches()
    plugins.installed.cache_clear()
    plugins.load.cache_clear()
