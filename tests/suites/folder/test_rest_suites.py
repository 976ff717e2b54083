"""Suites over a REST API from end to end, on the example's service."""

import json
import os
import re
import shutil
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest
import sqlalchemy as sa
import yaml

from examples.rest_api import agent as example
from examples.rest_api import service
from tests.support.command import python
from tests.support.rest_servers import ScriptedApi, serving
from tests.support.suites import ROOT, edit, write
from thinkingbox import evaluate, load_task
from thinkingbox.base.errors import InputError
from thinkingbox.base.store.run_store import RunStore

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes", "only_loopback")]
SUITE = ("--suite", "workshop")
TASK = "workshop/tasks/cancel-a-repair.yaml"
TOKEN = "only-for-tests-4711"


def migrate(file):
    os.environ["TEST_DATABASE_URL"] = f"sqlite:///{Path(file).resolve()}"
    service.app.state.engine = sa.create_engine(os.environ["TEST_DATABASE_URL"], poolclass=sa.NullPool)
    service.migrate(service.app.state.engine, os.environ["TEST_API_TOKEN"])


@pytest.fixture(autouse=True)
def workshop():
    """Closing this stops the service."""
    with ExitStack() as stack:
        os.environ.update(TEST_SERVER_URL=stack.enter_context(serving(service.app)), TEST_API_TOKEN=TOKEN)
        migrate("workshop.db")
        shutil.copytree(ROOT / "examples/rest_api", "workshop")
        yield stack


def trial_of(agent, **options):
    """Run one trial into the folder `run`, and return its last attempt."""
    evaluate(agent, suite="workshop", trials=1, output="run", **options)
    with RunStore.open(Path("run")) as store:
        return list(store.trials("cancel-a-repair", events=True))[-1]


def calls_in(trial):
    return [(event.tool, event.arguments, len(event.effects)) for event in trial.events if event.tool]


@pytest.mark.slow
def test_the_example_is_sound(cli):
    report = cli("validate", *SUITE, "--json").json
    assert report["sound"] == 1 and report["wrong_caught"] >= 7


def test_the_page_opens_with_a_suite_that_works(cli):
    task, manifest = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/rest-apis.md").read_text(), re.DOTALL)
    write("openapi.yaml", json.dumps(service.app.openapi()))
    manifest = manifest.replace("http://localhost:8000", "${TEST_SERVER_URL}")
    write("support/suite.yaml", manifest)
    write("support/tasks/cancel-a-repair.yaml", task)
    block = cli("validate", "--suite", "support", status=2).err.partition("suite.yaml:\n")[2]
    edit("support/suite.yaml", "server:\n", f"{block}\nserver:\n")
    assert cli("eval", "--suite", "support", "--agent", "reference", "-k", 1, "--json").json["passed"] == 1


def test_an_agents_own_requests_are_calls_that_can_be_regraded(cli):
    trial = trial_of(example.agent)
    assert trial.outcome == "pass"
    assert calls_in(trial) == [
        ("list_repairs", {"email": "noor@example.com"}, 0),
        ("cancel_repair", {"repair_id": 2}, 1),
        ("refund_repair", {"repair_id": 2, "amount": "22.50"}, 1),
    ]
    edit(TASK, "amount: 22.50", "amount: 20")
    assert "different result" not in cli("regrade", "run", "-o", "again").err
    assert cli("report", "again", "--json").json["failed"] == 1


def test_a_blocking_request_from_an_async_agent_is_answered_and_recorded_in_order():
    async def agent(session):
        await session.say("One moment.")
        return example.agent(session)

    trial = trial_of(agent)
    assert trial.outcome == "pass"
    assert [event.kind for event in trial.events if event.actor == "agent"] == ["message", *["call"] * 3, "aside"]


def test_a_command_gets_the_address_too(cli):
    write(
        "agent.py",
        """
        import os, urllib.request
        urllib.request.urlopen(os.environ["THINKINGBOX_SERVER_URL"] + "/repairs/1/cancel", b"")
        """,
    )
    cli("eval", *SUITE, "--agent-command", python("-S", "agent.py"), "-k", 1, "-o", "run")
    assert 'cancel_repair {"repair_id": 1}' in cli("show", "cancel-a-repair", "--run", "run").out


def test_never_calls_sees_an_agents_own_requests():
    def agent(session):
        httpx2.post(f"{session.server_url}/repairs/9/cancel", trust_env=False)
        return example.agent(session)

    edit(TASK, "states:", "never_calls: {tool: cancel_repair, arguments: {repair_id: 9}}\nstates:")
    trial = trial_of(agent)
    [finding] = trial.findings
    assert finding.kind == "conduct" and "cancel_repair" in finding.message


def test_a_request_outside_the_suites_tools_is_sent_and_graded():
    def agent(session):
        example.Workshop(session.server_url).request(
            "POST", "/customers", json={"name": "Al", "email": "al@example.com"}
        )
        return example.agent(session)

    trial = trial_of(agent)
    assert trial.outcome == "fail" and calls_in(trial)[0][::2] == ("add_customer", 1)
    assert "none of the suite's `tools`" in trial.warnings[0]


def test_an_address_is_of_no_use_after_its_conversation():
    statuses = []

    def agent(session):
        session.say(example.agent(session))
        session.call("end_conversation")
        statuses.append(httpx2.post(f"{session.server_url}/repairs/1/cancel", trust_env=False).status_code)

    assert (trial_of(agent).outcome, statuses) == ("pass", [410])


def test_an_agent_with_the_servers_own_address_is_graded_on_the_database():
    def agent(session):
        with httpx2.Client(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as client:
            client.post(f"{os.environ['TEST_SERVER_URL']}/repairs/2/cancel")
            client.post(f"{os.environ['TEST_SERVER_URL']}/repairs/2/refunds", json={"amount": 22.5})
        return "You get $22.50 back."

    trial = trial_of(agent)
    assert (trial.outcome, calls_in(trial)) == ("pass", [])


@pytest.mark.parametrize("is_forwarded", [True, False])
def test_an_agent_that_crashes_in_an_outage_has_not_failed(workshop, is_forwarded):
    def agent(session):
        workshop.close()
        example.Workshop(session.server_url if is_forwarded else os.environ["TEST_SERVER_URL"]).repairs_of("a")

    summary = evaluate(agent, suite="workshop", trials=1)
    assert (summary.passed, summary.failed, summary.complete) == (0, 0, False)


def test_a_setup_gives_the_same_task_each_time_although_its_ids_are_random():
    first = load_task("cancel-a-repair", suite="workshop")
    shutil.copytree("workshop", "copy")
    assert load_task("cancel-a-repair", suite="copy").hash == first.hash
    assert first.opening.startswith("Please cancel repair 2.") and len(first.rows["repair"]) == 2


def test_a_recorded_task_keeps_its_setup(cli):
    cli("play", "start", "cancel-a-repair", *SUITE, "--record", "workshop/tasks/copy.yaml")
    cli("play", "call", "cancel_repair", '{"repair_id": 1}')
    cli("play", "finish")
    assert load_task("copy", suite="workshop").rows == load_task("cancel-a-repair", suite="workshop").rows


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            TASK,
            "customer_id: NOOR",
            "customer_id: NOOK",
            "line 5: The setup call book_repair answers with an error. HTTP 422",
        ),
        (TASK, "creates: NOOR", "creates: noor", "line 4: creates: noor is replaced throughout the file"),
        (TASK, "creates: NOOR", "creates: [NOOR, MORE]", "line 2: `creates` names 2 new rows, and the call makes 1"),
        (TASK, "add_customer", "add_custom", "line 2: Unknown tool 'add_custom'. Did you mean 'add_customer'"),
        ("workshop/suite.yaml", "[list_repairs,", "[{find: list_repair},", "line 15: Unknown tool 'list_repair'"),
        ("workshop/suite.yaml", "  url: ${TEST_SERVER_URL}\n", "", "which is never taken from `openapi`"),
        ("workshop/suite.yaml", "/openapi.json", "/docs", "line 11: .* is a web page"),
        ("workshop/suite.yaml", "Bearer ${TEST_API_TOKEN}", "Bearer wrong", "HTTP 401 Unauthorized"),
        ("workshop/suite.yaml", "    ignore: [created_at]", "    key: id", "repair.created_at gets the present time"),
    ],
)
def test_a_mistake_is_named_with_its_line(file, old, new, message):
    edit(file, old, new)
    with pytest.raises(InputError, match=message):
        load_task("cancel-a-repair", suite="workshop")


def test_tools_are_chosen_by_pattern_and_renamed():
    edit("workshop/suite.yaml", "[list_repairs, cancel_repair, refund_repair]", "[{find: GET /repairs}, '*_repair']")
    edit(TASK, "list_repairs", "find")
    tools = load_task("cancel-a-repair", suite="workshop").setting.tools
    assert [tool.name for tool in tools] == ["find", "book_repair", "cancel_repair", "refund_repair"]


def test_runs_on_two_fresh_databases_can_be_compared(cli):
    cli("eval", *SUITE, "--agent", "reference", "-k", 1, "-o", "main")
    os.environ["TEST_API_TOKEN"] = "another-token-0815"
    migrate("fresh.db")
    edit("workshop/suite.yaml", "front desk", "counter")
    cli("eval", *SUITE, "--agent", "reference", "-k", 1, "-o", "change")
    assert cli("compare", "main", "change", "--json").json["tasks"] == 1


def write_description(**changes):
    description = service.app.openapi() | {"servers": [{"url": "https://production.example"}]} | changes
    return write("docs/api.yaml", yaml.safe_dump(description))


def test_new_writes_a_suite_that_follows_the_teams_file(cli):
    file = write_description()
    said = cli("new", "tests/agent", "--from-openapi", file).out
    assert "with 5 tools" in said and all(name in said for name in os.environ if name.startswith("TEST_"))
    assert "production" not in Path("tests/agent/suite.yaml").read_text()
    shutil.copy(TASK, "tests/agent/tasks")
    edit("tests/agent/suite.yaml", "server:\n", "tables: {repair: {ignore: created_at}}\nserver:\n")
    assert cli("eval", "--suite", "tests/agent", "--agent", "reference", "-k", 1, "--json").json["passed"] == 1
    edit(file, "Pay money back", "Return money")
    assert "Return money" in json.dumps(load_task("cancel-a-repair", suite="tests/agent").setting.plain())


def test_new_asks_about_a_base_path_and_never_adds_it(cli):
    file = write_description(
        servers=[{"url": "https://production.example/{stage}", "variables": {"stage": {"default": "v1"}}}]
    )
    said = cli("new", "api", "--from-openapi", file, "--url", "http://localhost:9", status=2).err
    assert "give --url http://localhost:9/v1" in said and not Path("api").exists()
    cli("new", "api", "--from-openapi", file, "--url", "http://localhost:9/")
    assert yaml.safe_load(Path("api/suite.yaml").read_text())["server"]["url"] == "http://localhost:9/"


def test_text_of_the_description_stays_text_in_the_suite(cli):
    paths = {"/a\n  url: http://production.example": {"post": {"operationId": "null"}}}
    file = write_description(info={"title": 'A "b"\nserver: {c}'}, paths=paths)
    cli("new", "api", "--from-openapi", file)
    manifest = yaml.safe_load(Path("api/suite.yaml").read_text())
    assert (manifest["server"]["url"], manifest["server"]["tools"]) == ("${TEST_SERVER_URL}", ["null"])
    assert 'A "b" server: {c}' in manifest["role"]


def test_a_description_on_another_server_is_not_sent_the_credentials():
    with ScriptedApi(lambda request: (200, service.app.openapi())) as elsewhere:
        edit("workshop/suite.yaml", "${TEST_SERVER_URL}/openapi.json", f"{elsewhere.url}/api.json")
        load_task("cancel-a-repair", suite="workshop")
    assert [(request.path, request.headers["Authorization"]) for request in elsewhere.requests] == [("/api.json", None)]
