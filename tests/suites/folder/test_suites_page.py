"""docs/suites.md lists every key, and its examples of dates are right."""

import re
from datetime import UTC, datetime

from tests.support.suites import ROOT, write
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.suites.folder import manifest
from thinkingbox.suites.folder.task_files import reading

PAGE = (ROOT / "docs/suites.md").read_text(encoding="utf-8")


def section(title):
    return PAGE.partition(f"\n## {title}\n")[2].partition("\n#")[0]


def table(title):
    """Return the code spans in the first two cells of each row in a section."""
    rows = [line.split("|")[1:3] for line in section(title).splitlines() if line.startswith("| `")]
    return [[re.findall("`(.*?)`", cell) for cell in row] for row in rows]


def test_the_tables_have_every_key():
    assert {key for keys, _ in table("suite.yaml") for key in keys} == set(manifest._KEYS)
    assert {key for keys, _ in table("Task files") for key in keys} == {"brief", *reading._KEYS}


def test_the_dates_are_as_the_table_says():
    clock = Clock(datetime(2027, 3, 31, 10, 15, tzinfo=UTC))
    for written, meant in table("Relative dates")[:5]:
        assert list(map(clock.read, written)) == meant


def test_the_task_with_relative_dates_passes(cli, shop):
    write("shop/tasks/shown.yaml", re.findall(r"```yaml\n(.*?)```", section("Relative dates"), re.DOTALL)[0])
    cli("eval", "shown", *shop, "--agent", "reference", "-k", 1, "--fail-under", 1)
