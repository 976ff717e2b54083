"""A suite over `library_server.py`, and a calendar that moves the real day for both thinkingbox and that server."""

import json
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.suites import SUPPORT, write

SUITE = ("--suite", "library")
LEND = "brief: Lend me Emma.\nsteps: [{tool: lend, arguments: {book: Emma}}]\n"


def library(now="", server="", **tasks):
    command = json.dumps([sys.executable, "-S", str(SUPPORT / "library_server.py"), "{database}"])
    manifest = f"role: You run a library.\nserver:\n  command: {command}\n  database: schema.sql\n  {server}\n"
    write("library/suite.yaml", manifest + (f"now: {now}\n" if now else ""))
    write("library/schema.sql", "CREATE TABLE loan (id INTEGER PRIMARY KEY, book TEXT, due DATE, returned TEXT);")
    for name, text in tasks.items():
        write(f"library/tasks/{name}.yaml", text)


class Calendar:
    def __init__(self):
        self.now = datetime.now(UTC)
        self.first_day = self.now.date()
        self.advance(0)

    def advance(self, days):
        self.now += timedelta(days=days)
        write("library/today.log", self.now.date().isoformat())

    def day(self, days):
        """Return the date that is this many days after the first day."""
        return (self.first_day + timedelta(days=days)).isoformat()


@pytest.fixture
def calendar(monkeypatch, scratch_folder, no_wait_for_late_writes):
    calendar = Calendar()
    monkeypatch.setattr("thinkingbox.suites.folder.clocks.real_now", lambda: calendar.now)
    return calendar
