"""The user's side of the test domain `router`."""

from typing import Literal

from sqlalchemy.orm import registry

from thinkingbox import Db, Table, tool


class Broadband(Table, registry=registry()):
    pass


class Box(Broadband, table=True):
    prefix = "BOX"
    band: Literal["slow", "fast"]
    loaded: int = 1


def circuit_of(db):
    return db.sql("SELECT profile, barred FROM circuit")[0]


@tool()
def read_lights(db: Db) -> dict:
    """Look at the box's lights."""
    [box], (profile, barred) = db.find(Box), circuit_of(db)
    return {"online": box.loaded == profile and not barred, "band": box.band, "code": f"E-70{box.loaded}4"}


@tool(writes=True)
def restart_box(db: Db) -> bool:
    """Restart the box, which loads the circuit's profile."""
    db.find(Box)[0].loaded = circuit_of(db)[0]
    return True


@tool(writes=True)
def set_band(db: Db, band: Literal["slow", "fast"]) -> bool:
    """Choose the box's band."""
    db.find(Box)[0].band = band
    return True
