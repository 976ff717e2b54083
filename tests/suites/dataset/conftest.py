import shutil
from pathlib import Path

import pytest

from thinkingbox.cli.main import run


@pytest.fixture(scope="session")
def exported(tmp_path_factory, environment):
    folder = tmp_path_factory.mktemp("exported") / "kiosk"
    assert run(["dataset", "export", str(folder), "--domain", "kiosk", "--train", "4"]) == 0
    return folder


@pytest.fixture
def folder(exported):
    """A copy to edit."""
    return Path(shutil.copytree(exported, "mine"))
