"""A library over a SQLite file. Its today is `NOW` if that is set, or else the date in the file `today.log`."""

import os
import sqlite3
import sys
from datetime import date, timedelta
from pathlib import Path

from bare_mcp import serve

database = sqlite3.connect(sys.argv[1], isolation_level=None)
TEXT = {"type": "string"}


def today():
    return date.fromisoformat((os.environ.get("NOW") or Path("today.log").read_text())[:10])


def lend(book, days=14):
    with Path("calls.log").open("a") as log:
        log.write("x")
    due = today() + timedelta(days=int(os.environ.get("DAYS", days)))
    database.execute("INSERT INTO loan (book, due) VALUES (?, ?)", (book, due.isoformat()))


def renew(book, due):
    database.execute("UPDATE loan SET due = ? WHERE book = ?", (due, book))


def give_back(book):
    database.execute("UPDATE loan SET returned = ? WHERE book = ?", (today().isoformat(), book))


serve(
    {
        "lend": ({"book": TEXT}, lend),
        "renew": ({"book": TEXT, "due": TEXT}, renew),
        "give_back": ({"book": TEXT}, give_back),
    }
)
