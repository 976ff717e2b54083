import json
import os
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

from pydantic import BaseModel
from stand_in_fastmcp import FastMCP


class UnstableField:
    pass


class Parcel(BaseModel):
    id: str
    shelf: str


class Hold(BaseModel):
    id: str
    parcel_id: str
    days: int
    labels: list[str] = []
    note: Annotated[str, UnstableField()] = ""


def state():
    return deepcopy(config["data_patch"] | {"depot_holds": holds})


TABLES = {Parcel: "depot_parcels", Hold: "depot_holds"}
sandbox_system = SimpleNamespace(db=SimpleNamespace(_model_cls_to_stem=TABLES, to_state_dict=state))
config, holds = {}, []
ARGUMENTS = {"parcel_id": {"type": "string", "title": "Parcel"}, "title": {"type": "string", "title": "Title"}}


def hold(held, parcel_id, **more):
    if parcel_id not in [parcel["id"] for parcel in config["data_patch"]["depot_parcels"]]:
        return {"error": "No such parcel.", "tool": "hold_parcel"}
    held.append(Hold(id=str(len(held) + 1), parcel_id=parcel_id, **more).model_dump())
    return held[-1]


def effects():
    golden = []
    for call in config["golden_test_case"]["tool_interactions"]:
        hold(golden, **call["parameters"])
    ours, theirs = ([row | {"note": "", "labels": sorted(row["labels"])} for row in rows] for rows in (holds, golden))
    return {
        "result_db_state": state(),
        "golden_db_state": config["data_patch"] | {"depot_holds": golden},
        "result_db_hash": json.dumps(ours),
        "golden_db_hash": json.dumps(theirs),
        "diff": [{"path": "depot_holds", "type": "value mismatch"}] * (ours != theirs),
    }


def tear_down():
    Path(os.environ["HOME"], "torn-down").write_text(os.environ["TYPESENSE_API_KEY"])
    return {"status": "ok"}


mcp = FastMCP(
    {
        "__reserved__init": ({}, lambda **given: config.update(given["config"]) or {}),
        "__reserved__geteffects": ({}, effects),
        "__reserved__teardown": ({}, tear_down),
        "hold_parcel": (ARGUMENTS, lambda **arguments: hold(holds, **arguments)),
        "depot_search_policy": ({}, lambda query: {"indexed": [source["name"] for source in config["sources"]]}),
        "empty_depot": ({}, holds.clear),
    }
)
