"""A sandbox that uses what the built-in ones do not: raw SQL, cascades, unique values and a foreign key to one."""

import sqlite3
import sys
from dataclasses import replace
from functools import cache

from sqlalchemy.orm import registry
from sqlmodel import Field

import kiosk
from tests.support.attempts import kiosk_task
from thinkingbox import Db, Refusal, Table, tool
from thinkingbox.domain.sandbox.db_snapshot import starting_snapshot
from thinkingbox.domain.sandbox.instance import SandboxInstance


class Pantry(Table, registry=registry()):
    pass


class Shelf(Pantry, table=True):
    prefix = "SHELF"
    code: str = Field(unique=True)
    colour: str = "red"


class Jar(Pantry, table=True):
    prefix = "JAR"
    shelf_id: str = Field(foreign_key="shelf.id", ondelete="CASCADE")
    colour: str = "red"


class Label(Pantry, table=True):
    prefix = "LABEL"
    jar_id: str = Field(foreign_key="jar.id", ondelete="CASCADE")


class Sign(Pantry, table=True):
    prefix = "SIGN"
    shelf_code: str = Field(foreign_key="shelf.code")


@tool(writes=True)
def run_sql(db: Db, statements: list[str]) -> list:
    """Run statements, and return the rows of the last."""
    try:
        return [db.sql(statement) for statement in statements][-1]
    except sqlite3.IntegrityError as error:
        raise Refusal(str(error)) from error


@tool(writes=True)
def recode(db: Db, shelf_id: str, code: str) -> list[Shelf]:
    """Give a shelf another code."""
    db.require(Shelf, shelf_id).code = code
    try:
        return db.find(Shelf)
    except sqlite3.IntegrityError as error:
        raise Refusal(str(error)) from error


@tool(writes=True)
def add_jars(db: Db, shelf_id: str, count: int) -> list[Jar]:
    """Put new blue jars on a shelf."""
    jars = []
    for _ in range(count):
        jars.append(db.insert(Jar(shelf_id=db.require(Shelf, shelf_id).id)))
        jars[-1].colour = "blue"
    return jars


@cache
def _start():
    sandbox = replace(kiosk.sandbox, modules=[sys.modules[__name__]])
    rows = {
        "shelf": [Shelf(id=f"SHELF-{code}", code=code).plain() for code in "AB"],
        "jar": [Jar(id="JAR-1", shelf_id="SHELF-A").plain()],
        "label": [Label(id="LABEL-1", jar_id="JAR-1").plain()],
    }
    setting = sandbox.setting(sandbox.terms, rows)
    return sandbox, setting, starting_snapshot(sandbox, setting, {}), kiosk_task().now


def open_pantry():
    return SandboxInstance(*_start(), [])


def sql(*statements):
    return "run_sql", {"statements": list(statements)}
