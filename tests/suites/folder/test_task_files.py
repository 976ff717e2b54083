import json
from pathlib import Path

import pytest
import yaml

from tests.support.suites import edit, messages, verdict_of, write
from thinkingbox import InputError, load_task

ID = "wrong-order-number"
TASK, ROWS = f"shop/tasks/{ID}.yaml", "shop/tasks/orders.csv"
CLEAN = "id,item,price_cents,delivered_on\nORD-200101,no,4900,2027-03-01\nORD-200110,01234,12900,2027-03-22\n"
WIDER = "id,item,price_cents,delivered_on,status\n"
pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("shop")]


def task():
    return load_task(ID, suite="shop")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", " ; "),
        "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        "Orders, March, 2027, draft, two\nitem list,,,\n\n" + CLEAN,
        CLEAN.replace("id,item,price_cents,delivered_on", "ID,Item,Price Cents,DELIVERED-ON"),
        "".join(f",{line},,\n" for line in CLEAN.splitlines()),
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        CLEAN.replace("12900", '"12,900"').replace("2027-03-22", "22/03/2027").replace("01234", '"=""01234"""'),
        CLEAN.replace("on\n", "on,status\n").replace("-01\n", "-01,Delivered\n"),
        "\n".join(CLEAN.splitlines()[place] for place in (0, 2, 0, 1)),
        CLEAN.replace("on\n", "on,Remarks\n"),
        CLEAN.replace("4900", "４９００"),
        CLEAN.replace("2027-03-01", "01/03/2027").replace("2027-03-22", "22/03/2027"),
        CLEAN.replace("2027-03-01", "3/1/2027").replace("2027-03-22", "3/22/2027"),
        CLEAN.replace("ORD-200110", f"\n{WIDER}ORD-200110"),
        f"{CLEAN}\n{WIDER}ORD-200110,01234,12900,2027-03-22,delivered\n",
    ],
)
def test_rows_as_spreadsheets_save_them_give_the_same_task(saved):
    write(ROWS, CLEAN)
    clean = task()
    assert [row["item"] for row in clean.rows["order"]] == ["no", "01234"]
    write(ROWS, saved if isinstance(saved, bytes) else saved.encode())
    assert task().hash == clean.hash


def test_inline_rows_json_and_another_letter_case_give_the_same_task():
    write(ROWS, CLEAN)
    clean = task().hash
    inline = """
    - {id: ORD-200101, Item: no, price_cents: 4900, delivered_on: 2027-03-01}
    - {id: ORD-200110, item: 01234, price cents: "12900", delivered_on: 22 March 2027}"""
    data = yaml.safe_load(Path(TASK).read_text()) | {"states": "129.00"}
    edit(TASK, "orders.csv", inline)
    edit(TASK, "brief:\n  opening", "Brief:\n  Opening")
    write(TASK, Path(TASK).read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert task().hash == clean
    Path(TASK).unlink()
    write(f"shop/tasks/{ID}.json", json.dumps(data, indent="\t"))
    assert task().hash == clean


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (ROWS, "2027-03-02", "03/04/2026", "orders.csv, line 3: delivered_on: 03/04/2026 could be"),
        (ROWS, "price_cents", "prize_cents", "orders.csv, line 1: Unknown column 'prize_cents'. Did you mean"),
        (ROWS, "item,", "item,Item,", "line 1: The column item is there twice"),
        (ROWS, "Floor lamp", "Floor lamp, tall", "line 3: '2027-03-02' is under no heading"),
        (ROWS, "Floor lamp", '"Floor lamp', "line 3: This row cannot be read"),
        (ROWS, "12900", "", "line 3: A row of order needs a value for price_cents"),
        (ROWS, "ORD-200110", "ORD-200101", "line 3: Another row of order has the id ORD-200101"),
        (ROWS, "id,item,price_cents,delivered_on\n", "", "line 1: No row at the top names the columns"),
        (TASK, "format: 1", "format: 2\nnovelty: 1", "line 2: The file has format 2"),
        (TASK, "states:", "stats:", "line 15: Unknown key 'stats'. Did you mean 'states'"),
        (TASK, "  facts:", "  fact:", "line 8: Unknown key 'fact'"),
        (TASK, "  order:", "  orders:", "line 5: Unknown table 'orders'"),
        (TASK, "orders.csv", "gone.csv", "line 5: order: there is no file"),
        (TASK, "orders.csv", "orders.xlsx", "line 5: order: 'orders.xlsx' is neither a row nor a CSV file"),
        (TASK, "rows:", "rows:\n  refund: {order_id: X, amount_cents: 1}", "line 5: order_id is 'X', and no row"),
        (TASK, "2027-03-10", "03/10/2027", "line 3: now: 03/10/2027 could be"),
        (TASK, "get_order", "get_orders", "line 11: Unknown tool 'get_orders'"),
        (TASK, "amount_cents", "amount", "line 14: Unknown name 'amount'"),
        (TASK, "12900}", "129.00}", "line 14: amount_cents: 129.00 must be a whole number"),
        (TASK, "12900}", "13000}", "line 13: issue_refund answers with an error"),
        (TASK, "tool: get_order", "tool: get_order\n    error: yes", "line 11: get_order is marked `error: true`"),
        (TASK, "[129.00]", "[1,129.00]", "line 15: 1,129.00 could be one value or two"),
        (TASK, "order ORD-200101.", "order #200101.", "line 7: YAML would drop #200101 as a comment"),
        (TASK, "order ORD-200101.", "order # 200101 today.", "line 7: YAML would drop # 200101 as a comment"),
        (TASK, "[129.00]", "[$1,290.00]", "line 15: $1,290.00 could be one value or two"),
        (TASK, "12900}", "12900, note: Late, sorry}", "line 14: A name in braces has no value"),
        (TASK, "I'd like to return order ORD-200101.", "' '", "line 7: opening: the user must say something"),
        (TASK, "[129.00]", "[sorry]", "line 15: states: 'sorry' must be an amount"),
        (TASK, "states: [129.00]", "checks: [secrets_kept: {rule: A}]", "line 15: secrets_kept: 'secrets' is missing"),
        (
            "shop/domain.py",
            "return db.require(Order, order_id)",
            "return 1 / 0",
            "domain.py, line 51: ZeroDivisionError",
        ),
    ],
)
def test_a_mistake_names_its_file_line_and_cause(file, old, new, message):
    edit(file, old, new)
    with pytest.raises(InputError) as raised:
        task()
    assert message in str(raised.value)


def test_a_csv_file_from_excel_on_windows_keeps_its_accents():
    write(ROWS, CLEAN.replace(",no,", ",Muñoz “Café” €,").replace("\n", "\r\n").encode("cp1252"))
    assert task().rows["order"][0]["item"] == "Muñoz “Café” €"


@pytest.mark.parametrize("written", ["$129", "129 dollars", "USD 129.00"])
def test_an_amount_to_state_may_have_a_currency(written):
    def says(amount):
        def agent(episode):
            episode.call("issue_refund", {"order_id": "ORD-200110", "amount_cents": 12900})
            episode.say(f"You get {amount}.")

        return verdict_of(ID, "shop", agent).outcome

    edit(TASK, "129.00", written)
    assert (says("$129.00"), says("$12.90")) == ("pass", "fail")


def test_the_expected_state_is_what_the_steps_leave():
    def refunds(order):
        def agent(episode):
            episode.call("issue_refund", {"order_id": order, "amount_cents": 4900})
            episode.say("You get $49.00.")

        return agent

    verdict = verdict_of(ID, "shop", refunds("ORD-200110"))
    assert [finding.kind for finding in verdict.findings] == ["wrong_value", "reply"] and verdict.diagnosis is None
    edit(TASK, "12900", "4900")
    edit(TASK, "129.00", "49.00")
    assert verdict_of(ID, "shop", refunds("ORD-200110")).outcome == "pass"
    assert any("should have stayed" in message for message in messages(verdict_of(ID, "shop", refunds("ORD-200101"))))


def test_a_step_can_name_a_row_that_it_creates(cli):
    edit(TASK, "12900}", "12900}\n    creates: the refund")
    edit(TASK, "129.00", "the refund")
    [new] = [effect.key for effect in task().solution.effects if effect.table == "refund"]
    assert task().checks[-1].parameters["figures"] == [{"rule": None, "reference": new}]
    cli("validate", ID, "--suite", "shop")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("  correction: Sorry, I mistyped. It is ORD-200110.\n", "", "order_id='ORD-200110', which nobody said"),
        ("steps:", "steps:\n  - say: Go on.", "No message to the user states 129.00"),
        ("steps:", "steps:\n" + "  - say: Hm. $129.00\n" * 5, "The reference does not pass"),
    ],
)
def test_validate_finds_an_unfair_task(cli, old, new, problem):
    edit(TASK, old, new)
    assert problem in cli("validate", ID, "--suite", "shop", status=1).out


def test_a_task_that_an_idle_agent_passes_must_say_so(cli):
    write("shop/tasks/quiet.yaml", "brief: Hello?\nsteps: [say: Hello.]")
    assert "does nothing passes" in cli("validate", "quiet", "--suite", "shop", status=1).out
    edit("shop/tasks/quiet.yaml", "brief", "tags: no_change\nbrief")
    cli("validate", "quiet", "--suite", "shop")


def test_a_draft_can_be_listed_and_is_never_scored(cli):
    write("shop/tasks/draft.yaml", "brief: Hello?")
    assert "draft" in cli("tasks", "--suite", "shop").out
    assert "draft: It has no steps yet" in cli("validate", "draft", "--suite", "shop", status=1).out
    for verb in ("eval", "serve"):
        assert "draft has no steps yet" in cli(verb, "draft", "--suite", "shop", status=2).err


def test_a_checks_table_must_exist_and_its_flags_may_be_in_capitals():
    def with_checks(table, flag):
        checks = f"- strangers_untouched: {{rule: A-1, table: {table}, person: X}}\n"
        checks += f"- verified_first: {{rule: A-1, tool: search_policy, result: {{ok: {flag}}}}}\n"
        write(TASK, f"{before}\nchecks:\n{checks}")
        return task().hash

    before = Path(TASK).read_text()
    assert with_checks("ORDER", "TRUE") == with_checks("order", "true")
    with pytest.raises(InputError, match="Unknown table 'orders'"):
        with_checks("orders", "true")
