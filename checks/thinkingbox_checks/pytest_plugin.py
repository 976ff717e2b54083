"""The pytest plugin, which pytest imports at every start in an environment that has thinkingbox.

The plugin lives outside the package `thinkingbox`, and imports that only for a test that uses the fixture.
Another package of that name, such as Microsoft's harness, may come first on the path, and must not stop pytest
from starting.
"""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from thinkingbox.reports.analysis.summary import Summary


@pytest.fixture
def assert_reliable(tmp_path: Path) -> Callable[..., "Summary"]:
    """assert_reliable(agent, *tasks, trials=5, at_least=trials, **options) evaluates an agent.

    It takes the options of `thinkingbox.evaluate`, and fails the test, with the findings, unless each task passes
    `at_least` times.
    """
    found = find_spec("thinkingbox")
    if found and found.origin and not (Path(found.origin).parent / "integrations/pytest_plugin.py").exists():
        pytest.fail(
            f"assert_reliable cannot run, because `import thinkingbox` finds another package: {found.origin}. "
            "Rename it, or take its folder off the path of these tests.",
            pytrace=False,
        )
    from thinkingbox.integrations.pytest_plugin import reliability_check

    return reliability_check(tmp_path)
