"""A tiny domain with dual control: the agent holds a circuit, and the user the box at its end."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import router_home
from numbered import NumberedDomain
from router_home import Box, Broadband, read_lights, restart_box, set_band
from thinkingbox import Brief, Db, Sandbox, Variant, scenario, tool


class Circuit(Broadband, table=True):
    prefix = "CIR"
    profile: int = 1
    barred: bool = False


@tool(writes=True)
def send_profile(db: Db, circuit_id: str) -> Circuit:
    """Send the circuit a new profile."""
    circuit = db.require(Circuit, circuit_id)
    circuit.profile += 1
    return circuit


@tool()
def pry(db: Db, how: str) -> bool:
    """Reach for the user's table, which no real tool may."""
    reaches = {
        "find": lambda: db.find(Box),
        "sql": lambda: db.sql("SELECT band FROM box"),
        "insert": lambda: db.insert(Box(band="slow")),
    }
    return bool(reaches.get(how, lambda: db.require_any(how))())


def procedure(desk, terms):
    lights = desk.call(read_lights)
    if desk.rule("BOX-1", not lights["online"]):
        desk.call(send_profile, desk.ask("circuit_id"))
        desk.call(restart_box)
    if desk.rule("BOX-2", lights["band"] == "slow"):
        desk.call(set_band, "fast")
    return "mended"


@scenario(
    Variant("both", "mended", {"BOX-1": True, "BOX-2": True}, loaded=0),
    Variant("slow", "mended", {"BOX-1": False, "BOX-2": True}, loaded=1),
)
def trouble(world, loaded):
    circuit = world.add(Circuit())
    world.add(Box(band="slow", loaded=loaded))
    return Brief(opening=world.line("{circuit_id} is not right.", circuit_id=circuit.id))


here = sys.modules[__name__]
sandbox = Sandbox(
    name="router",
    role="You mend broadband.",
    modules=[here],
    user_modules=[router_home],
    policy=Path(__file__).with_suffix(".md"),
)
domain = NumberedDomain(sandbox=sandbox, procedure=procedure, modules=[here], epoch=datetime(2027, 1, 4, tzinfo=UTC))
