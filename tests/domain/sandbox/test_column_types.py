"""Times, decimals, enums and JSON in a sandbox, from a task file's rows to the verdict."""

import json

import pytest

from tests.support.suites import edit, messages, verdict_of, write
from thinkingbox import InputError, SyncEpisode, load_task
from thinkingbox.domain.sandbox.live.search_filters import Filter

CODE = '''
import sys
from datetime import datetime, time, timedelta
from decimal import Decimal
from enum import Enum, IntEnum
from pathlib import Path
from typing import Any
from uuid import UUID

from pydantic import BaseModel
from sqlalchemy.orm import registry
from sqlmodel import Field

import thinkingbox as tb


class Base(tb.Table, registry=registry()):
    pass


class Status(Enum):
    OPEN = "open"
    ON_HOLD = "held"


class Floor(IntEnum):
    GROUND = 0
    FIRST = 1


class Slot(Base, table=True):
    prefix = "SLT"
    price: Decimal = Field(decimal_places=2)
    rate: Decimal | None = None
    opens: time = time(9)
    length: timedelta = timedelta(hours=1)
    status: Status = Status.OPEN
    floor: Floor | None = None
    token: UUID | None = None
    until: datetime | None = None
    extras: dict[str, Any] = {}
    guests: list[dict] = []


@tb.tool()
def find_slots(db: tb.Db, price: Decimal, status: Status) -> list[Slot]:
    """List the slots with this price and status."""
    return db.find(Slot, price=price, status=status)


@tb.tool(writes=True)
def add_to_price(db: tb.Db, slot_id: str, amount: Decimal) -> str:
    """Raise a price."""
    slot = db.require(Slot, slot_id)
    before = slot.price
    slot.price += round(amount, 2)
    return f"From {before} to {slot.price}"


@tb.tool(writes=True)
def hold(
    db: tb.Db, slot_id: str, opens: time, length: timedelta, until: datetime, rate: Decimal, wishes: dict[str, Any]
) -> Slot:
    """Hold a slot."""
    slot = db.require(Slot, slot_id)
    slot.opens, slot.length, slot.until, slot.rate, slot.status = opens, length, until, rate, Status.ON_HOLD
    slot.extras.setdefault("wishes", []).append(wishes)
    return slot


class Visit(BaseModel):
    until: datetime


@tb.tool(writes=True)
def plan(db: tb.Db, slot_id: str, visits: list[Visit]) -> Slot:
    """Hold a slot until the last visit."""
    slot = db.require(Slot, slot_id)
    slot.until = visits[-1].until
    return slot


sandbox = tb.Sandbox(
    name="studio", role="You let a studio.", modules=[sys.modules[__name__]], policy=Path(__file__).with_name("policy.md")
)
'''
SLOTS = """Id;Price;Rate;Opens;Length;Status;Floor;Extras;Guests
SLT-1;0,10;0,123456789012345678901;2:30 PM;90 minutes;Open;1;"{""wishes"": [], ""lift"": true}";"[{""name"": ""Ada""}]"
"""
TASK = """
now: 2027-03-10 10:00+02:00
rows:
  slot:
    - slots.csv
    - {id: SLT-2, price: 12.50, length: "1:30:00", token: 6F9619FF-8B86-D011-B42D-00C04FC964FF, extras: {size: 2.50}}
brief: Hold SLT-1.
steps:
  - tool: hold
    arguments:
      slot_id: SLT-1
      opens: "15:00"
      length: PT2H
      until: 2027-03-11 18:00
      rate: 0.100000000000000000001
      wishes: {piano: true, chairs: 4}
"""
HOLD = {
    "slot_id": "SLT-1",
    "opens": "15:00:00Z",
    "length": "PT120M",
    "until": "2027-03-11T18:00:00",
    "rate": "0.1000000000000000000010",
    "wishes": {"chairs": 4, "piano": True},
}


@pytest.fixture(autouse=True)
def studio():
    write("studio/suite.yaml", "code: studio.py")
    write("studio/studio.py", CODE)
    write("studio/policy.md", "## House rules\n\n### GEN-1 Be brief\nBe brief.\n")
    write("studio/tasks/slots.csv", SLOTS)
    write("studio/tasks/hold.yaml", TASK)


def test_starting_rows_keep_their_values():
    first, second = load_task("hold", suite="studio").rows["slot"]
    assert first == {
        "id": "SLT-1",
        "price": 0.1,
        "rate": "0.123456789012345678901",
        "opens": "14:30:00",
        "length": "PT1H30M",
        "status": "open",
        "floor": 1,
        "token": None,
        "until": None,
        "extras": {"wishes": [], "lift": True},
        "guests": [{"name": "Ada"}],
    }
    assert (second["token"], second["extras"]) == ("6f9619ff-8b86-d011-b42d-00c04fc964ff", {"size": 2.5})


def test_a_tool_computes_with_exact_decimals_and_finds_rows_by_them():
    with SyncEpisode(load_task("hold", suite="studio")) as episode:
        assert episode.call("add_to_price", {"slot_id": "SLT-1", "amount": 0.2}).text == '"From 0.10 to 0.30"'
        [found] = json.loads(episode.call("find_slots", {"price": "0.300", "status": "open"}).text)
        assert (found["id"], found["price"], found["rate"]) == ("SLT-1", 0.3, "0.123456789012345678901")


def test_a_time_inside_an_object_is_in_the_tasks_zone_too():
    with SyncEpisode(load_task("hold", suite="studio")) as episode:
        result = episode.call("plan", {"slot_id": "SLT-1", "visits": [{"until": "2027-03-11T18:00"}]})
        assert not result.error
        assert json.loads(result.text)["until"] == "2027-03-11T16:00:00Z"


def test_other_spellings_of_the_same_values_pass():
    assert messages(verdict_of("hold", "studio", lambda episode: episode.call("hold", HOLD))) == []


@pytest.mark.parametrize(
    ("change", "column"),
    [
        ({"rate": "0.100000000000000000002"}, "rate"),
        ({"opens": "15:01"}, "opens"),
        ({"length": "PT2H1S"}, "length"),
        ({"until": "2027-03-11T18:00:00Z"}, "until"),
        ({"wishes": {"chairs": 5, "piano": True}}, "extras"),
    ],
)
def test_a_nearby_value_fails(change, column):
    verdict = verdict_of("hold", "studio", lambda episode: episode.call("hold", HOLD | change))
    assert [finding.field for finding in verdict.findings] == [column]


def test_validate_changes_and_fuzzes_each_type(cli):
    assert cli("validate", "--suite", "studio", "--json").json.items() >= {"sound": 1, "problems": []}.items()


def test_a_live_filter_orders_durations_and_long_decimals_by_size():
    [slot] = load_task("hold", suite="studio").sandbox.tables
    assert Filter.parse(slot, "length>PT9H").passes("PT10H")
    assert not Filter.parse(slot, "rate>0.2").passes("0.123456789012345678901")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("90 minutes", "01:30", "Length: '01:30' is not a clear duration"),
        ("2:30 PM", "25:00", "Opens: '25:00' is not a time of day"),
        ("Open;", "Shut;", "Unknown Status 'Shut'"),
        ("0,10;", "0,105;", "no more than 2 decimal places"),
        ('""lift""', "lift", "is not valid JSON"),
    ],
)
def test_a_bad_cell_is_refused_with_its_line(old, new, message):
    edit("studio/tasks/slots.csv", old, new)
    with pytest.raises(InputError, match=f"(?i)slots.csv, line 2: .*{message}"):
        load_task("hold", suite="studio")
