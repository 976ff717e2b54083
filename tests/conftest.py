import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.endpoint import Endpoint

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def environment(tmp_path_factory):
    """Child processes see the test domain too, and nothing of the developer's own set-up."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THINKINGBOX_CACHE", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"))
        patch.setenv("PYTHONPATH", str(Path(__file__).with_name("plugin")))
        patch.setenv("NO_PROXY", "127.0.0.1")
        patch.delenv("OPENAI_API_KEY", raising=False)
        patch.delenv("THINKINGBOX_PLAY", raising=False)
        yield


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capfd):
    from tests.support.command import Command

    return Command(capfd)


@pytest.fixture
def endpoint():
    with Endpoint() as running:
        yield running
