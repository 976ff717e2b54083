"""Worker processes end as an ordinary Python program does."""

import pytest

pytestmark = pytest.mark.heavy

AGENT = """
import os
log = open(f"{__file__}.{os.getpid()}.log", "w")
async def agent(session):
    log.write("trial ")
"""


def test_a_file_that_the_agents_module_left_open_is_flushed(cli, tmp_path):
    (tmp_path / "logs.py").write_text(AGENT)
    cli("new", tmp_path / "shop")
    options = ("-n", 1, "-k", 60, "--workers", 2, "-o", tmp_path / "run")
    cli("eval", "--suite", tmp_path / "shop", "--agent", f"{tmp_path / 'logs.py'}:agent", *options)
    assert sum(len(log.read_text().split()) for log in tmp_path.glob("*.log")) == 60
