from contextlib import closing

import pytest

from tests.support.tool_hire import answer, variant
from thinkingbox.domain.sandbox.instance import SandboxInstance

CHAIN = '''
@tool(writes=True)
def add_regular(db: Db, machine_id: str) -> Regular:
    """Add a regular customer."""
    return db.insert(Regular(machine_id=machine_id, next_day=db.today))


@automation(Regular)
def postpone(db, regular, before):
    regular.next_day += timedelta(days=7)


@automation(Hire, "price")
def note_old_price(db, hire, before):
    if hire.price > 10_000:
        raise Refusal("That is too long a hire.")
    db.require(Machine, hire.machine_id).model = f"Was {before['price']}"


@automation(Hire, "refunded")
def run_away(db, hire, before):
    if hire.refunded >= 1000:
        hire.refunded += 1
'''


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return variant(CHAIN, folder=tmp_path_factory.mktemp("chain")).task()


@pytest.fixture
def shop(task):
    with closing(SandboxInstance.of(task)) as instance:
        yield instance


@pytest.fixture
def hire(task):
    return task.setting.rows["hire"][0]


def test_the_answer_shows_what_an_automation_did(shop, hire):
    assert answer(shop, "extend_hire", hire_id=hire["id"], last_day=hire["first_day"])["price"] == 40


def test_one_automation_sets_off_another_within_the_calls_effects(shop, hire):
    answer(shop, "extend_hire", hire_id=hire["id"], last_day=hire["first_day"])
    assert [effect.row.get("model") for effect in shop.take_effects()] == [None, "Was 0"]


def test_a_write_that_leaves_the_column_alone_sets_nothing_off(shop, hire):
    answer(shop, "extend_hire", hire_id=hire["id"], last_day=hire["last_day"])
    assert answer(shop, "refund_deposit", hire_id=hire["id"], amount=5)["price"] == 0


def test_an_automation_with_no_columns_runs_once_for_a_new_row(shop, hire):
    assert answer(shop, "add_regular", machine_id=hire["machine_id"])["next_day"] == "2027-05-10"


def test_an_automations_refusal_undoes_the_whole_call(shop, hire):
    assert answer(shop, "extend_hire", hire_id=hire["id"], last_day="2030-01-01") == "That is too long a hire."
    assert answer(shop, "get_records", ids=[hire["id"]]) == [hire]


def test_automations_that_never_settle_are_a_bug_and_change_nothing(shop, hire):
    with pytest.raises(RuntimeError, match="still setting each other off"):
        answer(shop, "refund_deposit", hire_id=hire["id"], amount=1000)
    assert answer(shop, "get_records", ids=[hire["id"]]) == [hire]
