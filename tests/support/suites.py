"""Helpers for writing and editing suites in folders."""

import json
import sys
from pathlib import Path
from textwrap import dedent

from thinkingbox import SyncEpisode, load_task

SUPPORT = Path(__file__).parent
ROOT = SUPPORT.parents[1]
GYM = f"""
role: You book rooms at a gym. A room costs 1500 cents.
server:
  command: {json.dumps([sys.executable, "-S", str(SUPPORT / "gym_server.py"), "{database}"])}
  database: schema.sql
rows:
  member: [{{card: 0042, name: Ada, town: no}}, {{card: 0043, name: Bo}}]
tables:
  booking:
    ignore: [made_at, note]
    compare: {{room: text}}
"""
GYM_SCHEMA = """
CREATE TABLE member (card TEXT PRIMARY KEY, name TEXT NOT NULL, town TEXT, joined DATE, active BOOLEAN DEFAULT 1);
CREATE TABLE booking (id TEXT PRIMARY KEY, card TEXT REFERENCES member, room TEXT, note TEXT, made_at TEXT);
CREATE TABLE charge (number INTEGER PRIMARY KEY, booking_id TEXT REFERENCES booking, cents INTEGER);
CREATE TABLE visit (card TEXT, door TEXT);
"""
BOOKING = """
brief: Book the Blue Room for card 0042.
steps:
  - {tool: book, arguments: {card: 0042, room: Blue Room, note: Asked by chat}, creates: THE-BOOKING}
  - {tool: charge, arguments: {booking_id: THE-BOOKING, cents: 1500}}
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return Path(name)


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def gym():
    write("gym/suite.yaml", GYM)
    write("gym/schema.sql", GYM_SCHEMA)
    write("gym/tasks/booking.yaml", BOOKING)


def verdict_of(task_id, suite, agent):
    with SyncEpisode(load_task(task_id, suite=suite)) as episode:
        agent(episode)
        return episode.finish()


def messages(verdict):
    return [finding.message for finding in verdict.findings]
