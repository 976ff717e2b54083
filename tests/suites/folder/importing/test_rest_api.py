"""Recorded chats become tasks over a REST API, on SQLite and on PostgreSQL."""

import json
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
import sqlalchemy as sa

from examples.rest_api import service
from tests.support.postgres import running_postgres
from tests.support.recordings import RECORDED_AT, anthropic, write_lines
from tests.support.rest_servers import serving
from tests.support.suites import ROOT, edit, write
from thinkingbox import load_task

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes", "only_loopback")]
SAM = {"id": "0d9c8b7a-1111-4222-8333-944455556666", "name": "Sam", "email": "sam@example.com"}
REPAIR = {"id": 812, "customer_id": SAM["id"], "work": "Chain", "deposit": "22.50", "status": "booked"}
CANCEL = ("cancel_repair", {"repair_id": 812}, REPAIR | {"status": "cancelled"})
KNOWN_CUSTOMER = [
    ("user", "Cancel my repair. I am sam@example.com."),
    ("list_repairs", {"email": SAM["email"]}, [REPAIR]),
    CANCEL,
]
NEW_CUSTOMER = [
    ("user", "I am Sam, sam@example.com. Book a Chain for $22.50, and cancel it."),
    ("add_customer", {"name": "Sam", "email": SAM["email"]}, SAM),
    ("book_repair", {"customer_id": SAM["id"], "work": "Chain", "deposit": 22.5}, REPAIR),
    CANCEL,
]


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def workshop(request):
    with ExitStack() as stack:
        url = f"sqlite:///{Path('workshop.db').resolve()}"
        if request.param == "postgres":
            url = f"postgresql+psycopg://test@/postgres?host={stack.enter_context(running_postgres())}"
        service.app.state.engine = sa.create_engine(url, poolclass=sa.NullPool)
        service.migrate(service.app.state.engine, "only-for-tests-4711")
        server = stack.enter_context(serving(service.app))
        os.environ.update(TEST_SERVER_URL=server, TEST_DATABASE_URL=url, TEST_API_TOKEN="only-for-tests-4711")
        shutil.copytree(ROOT / "examples/rest_api", "workshop")
        edit("workshop/suite.yaml", "[list_repairs,", "[add_customer, book_repair, list_repairs,")
        yield


def test_an_agent_with_functions_of_its_own_supplies_its_requests_as_steps(cli, workshop):
    chat = [
        ("user", "Cancel repair 812. I am sam@example.com."),
        ("find_repairs", {"email": SAM["email"]}, [REPAIR]),
        ("cancel_and_refund", {"repair": 812, "amount": "22.5"}, "Done"),
    ]
    write_lines("chats.jsonl", [{"messages": anthropic(chat), "created": RECORDED_AT}])
    [result] = cli("import", "chats.jsonl", "--suite", "workshop", "--agent", "workshop/agent.py:agent", "--json").json
    file = Path(result["file"])
    edit(file, "\ndraft: true", "")
    calls = [step.tool for step in load_task(file.stem, suite="workshop").solution.steps if step.tool]
    assert calls == ["list_repairs", "cancel_repair", "refund_repair"]


@pytest.mark.parametrize("workshop", ["sqlite"], indirect=True)
def test_a_large_api_is_cut_down_by_pasting_one_line(cli, workshop):
    description = service.app.openapi()
    paths = description["paths"] | {f"/other{n}": {"get": {"operationId": f"other{n}"}} for n in range(462)}
    assert (
        "467 tools"
        in cli("new", "big", "--from-openapi", write("api.json", json.dumps(description | {"paths": paths}))).out
    )
    assert "other461  # GET /other461" in Path("big/operations.txt").read_text()
    write_lines("chats.jsonl", [{"messages": anthropic(NEW_CUSTOMER), "created": RECORDED_AT}])
    partly = cli("import", "chats.jsonl", write("broken.json", "[{"), "--suite", "big", status=2).out
    assert "Wrote 1 draft" in partly and "  tools:" not in partly
    [draft] = Path("big/tasks").glob("cancel-*")
    draft.unlink()
    said = cli("import", "chats.jsonl", "--suite", "big").out
    [line] = [line for line in said.splitlines() if line.startswith("  tools:")]
    edit("big/suite.yaml", '  tools: ["*"]', f"{line}\ntables: {{repair: {{ignore: created_at}}}}")
    [file] = Path("big/tasks").glob("cancel-*")
    edit(file, "\ndraft: true", "")
    tools = load_task(file.stem, suite="big").setting.tools
    assert {tool.name for tool in tools} == {"add_customer", "book_repair", "cancel_repair"}


def test_rows_and_ids_from_production_work_on_the_test_server(cli, workshop):
    chats = [{"messages": anthropic(chat), "created": RECORDED_AT} for chat in (KNOWN_CUSTOMER, NEW_CUSTOMER)]
    results = cli("import", write_lines("chats.jsonl", chats), "--suite", "workshop", "--json").json
    [made_up], nothing = (result["to_do"] for result in results)
    assert all(name in made_up for name in (SAM["id"], "customer.name", "repair.created_at")) and nothing == []
    tasks = []
    for file in (Path(result["file"]) for result in results):
        edit(file, "\ndraft: true", "")
        tasks.append(load_task(file.stem, suite="workshop"))
    assert [(row["id"], row["email"]) for row in tasks[0].rows["customer"]] == [(SAM["id"], SAM["email"])]
    assert [(effect.action, effect.row["status"]) for task in tasks for effect in task.solution.effects[-1:]] == [
        ("update", "cancelled"),
        ("insert", "cancelled"),
    ]
