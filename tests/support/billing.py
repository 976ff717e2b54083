"""The suite `billing`, with the same tools as a sandbox and on an external server."""

import json
from textwrap import dedent

from tests.support.attempts import attempt
from tests.support.shops import COMMAND
from tests.support.suites import write
from thinkingbox import load_task
from thinkingbox.base.records.solution import Step

ADA, BO = "CUS-100001", "CUS-100002"
_SANDBOX = '''
import sys
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from sqlalchemy.orm import registry
from sqlmodel import Field

import thinkingbox as tb


class Base(tb.Table, registry=registry()):
    pass


class Customer(Base, table=True):
    prefix = "CUS"
    balance_cents: int
    plan: Literal["basic", "plus", "pro"] = "basic"


class Credit(Base, table=True):
    prefix = "CRD"
    customer_id: str = Field(foreign_key="customer.id")
    amount: float
    tax_cents: int
    needs_approval: bool


class Visit(Base, table=True):
    prefix = "VIS"
    starts_at: datetime
    ends_at: datetime
    day: date


class Purchase(Base, table=True):
    prefix = "PUR"
    count: int
    price_cents: int
    total_cents: int


class Item(BaseModel):
    count: int
    price_cents: int


@tb.tool(writes=True)
def give_credit(db: tb.Db, customer_id: str, amount: float) -> Credit:
    """Credit an account."""
    customer = db.require(Customer, customer_id)
    if not 0 < amount <= 90:
        raise tb.Refusal("A credit is from 0.01 to 90.")
    customer.balance_cents += int(amount * 100)
    return db.insert(Credit(customer_id=customer.id, amount=amount, tax_cents=round(amount * 8.25), needs_approval=amount > 50))


@tb.tool(writes=True)
def charge(db: tb.Db, customer_id: str, cents: int) -> Customer:
    """Take money from an account."""
    customer = db.require(Customer, customer_id)
    customer.balance_cents -= cents
    return customer


@tb.tool(writes=True)
def set_plan(db: tb.Db, customer_id: str, plan: Literal["basic", "plus", "pro"]) -> Customer:
    """Change a plan."""
    customer = db.require(Customer, customer_id)
    customer.plan = plan
    return customer


@tb.tool(writes=True)
def book_visit(db: tb.Db, starts_at: datetime) -> Visit:
    """Book an hour with an engineer."""
    if starts_at.minute or not 9 <= starts_at.hour < 17 or starts_at.weekday() > 4:
        raise tb.Refusal("Visits start on the hour, from 9 to 16 on a weekday.")
    return db.insert(Visit(starts_at=starts_at, ends_at=starts_at + timedelta(hours=1), day=starts_at.date()))


@tb.tool(writes=True)
def extend_visit(db: tb.Db, visit_id: str) -> Visit:
    """Add an hour to a visit."""
    visit = db.require(Visit, visit_id)
    visit.ends_at += timedelta(hours=1)
    return visit


@tb.tool()
def is_free(db: tb.Db, at: datetime) -> bool:
    """Whether an engineer is free."""
    return True


@tb.tool(writes=True)
def buy(db: tb.Db, items: list[Item]) -> str:
    """Buy things."""
    for item in items:
        if abs(item.count) > 99:
            raise tb.Refusal("That is too many.")
        db.insert(Purchase(count=item.count, price_cents=item.price_cents, total_cents=item.count * item.price_cents))
    return "Bought."


sandbox = tb.Sandbox(
    name="billing", role="You bill.", modules=[sys.modules[__name__]], policy=Path(__file__).with_name("policy.md")
)
'''
_SCHEMA = """
CREATE TABLE customer (id TEXT PRIMARY KEY, balance_cents INTEGER, plan TEXT DEFAULT 'basic');
CREATE TABLE credit (
  id TEXT PRIMARY KEY, customer_id TEXT REFERENCES customer, amount REAL, tax_cents INTEGER, needs_approval INTEGER
);
CREATE TABLE log (id INTEGER PRIMARY KEY, text TEXT, rate REAL);
"""
_SERVER = """
import uuid

properties = {
    "give_credit": {"customer_id": TEXT, "amount": {"type": "number"}},
    "set_plan": {"customer_id": TEXT, "plan": TEXT},
    "log": {"amount": {"type": "number"}, "form": TEXT},
    "read_log": {"log_id": {"type": "integer"}, "lines": {"type": "integer"}},
}
tools += [{"name": name, "inputSchema": {"type": "object", "properties": each}} for name, each in properties.items()]


def call(name, given):
    if name == "set_plan":
        database.execute("UPDATE customer SET plan = :plan WHERE id = :customer_id", given)
    elif name == "log":
        database.execute("INSERT INTO log VALUES (NULL, ?, ?)", (given["form"] % given["amount"], given["amount"] / 3))
    elif name == "read_log":
        return text("It is long.")
    elif name != "give_credit":
        return plain(name, given)
    elif not 0 < given["amount"] <= 90:
        return text("A credit is from 0.01 to 90.") | {"isError": True}
    else:
        who, amount = given["customer_id"], given["amount"]
        row = (str(uuid.uuid4()), who, amount, round(amount * 8.25), amount > 50)
        database.execute("INSERT INTO credit VALUES (?, ?, ?, ?, ?)", row)
        database.execute("UPDATE customer SET balance_cents = balance_cents + ? WHERE id = ?", (round(amount * 100), who))
    return text("Done.")
"""
_ROWS = {"customer": [{"id": ADA, "balance_cents": 10_000}, {"id": BO, "balance_cents": 500}]}


def billing(text, on="sandbox", **settings):
    """Write the suite with one task, `task`, whose second line is the first of `text`. Return the task."""
    if on == "sandbox":
        write("billing/domain.py", _SANDBOX)
        write("billing/policy.md", "## House rules\n\n### GEN-1 Be fair\nBe fair.\n")
        manifest = {"code": "domain.py"}
    else:
        write("billing/schema.sql", _SCHEMA)
        write("billing/twist.py", _SERVER)
        manifest = {"role": "You bill.", "server": {"command": [*COMMAND, "{database}"], "database": "schema.sql"}}
    write("billing/suite.yaml", json.dumps({**manifest, "rows": _ROWS, **settings}))
    write(
        "billing/tasks/task.yaml", f"brief: I am {ADA}, on plus or pro, and you let me down.\n{dedent(text).lstrip()}"
    )
    return load_task("task", suite="billing")


def credit(amount, customer_id=ADA):
    return Step(tool="give_credit", arguments={"customer_id": customer_id, "amount": amount})


def plan(name):
    return Step(tool="set_plan", arguments={"customer_id": ADA, "plan": name})


def graded(task, *steps):
    """Return the verdict on these steps. A text is a message."""
    return attempt(task, [Step(say=step) if isinstance(step, str) else step for step in steps]).verdict
