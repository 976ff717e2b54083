"""The rules by which the software company runs on, each on the few rows that it needs."""

import json
from datetime import date

import pytest

from tests.support.live_worlds import incidents_after, opened
from thinkingbox import Terms, World
from thinkingbox_sandboxes.itops import sandbox
from thinkingbox_tasks.itops import domain
from thinkingbox_tasks.itops.departments import Engineering, Sales


@pytest.fixture
def dept():
    return Engineering(World("test", Terms(), domain.epoch))


@pytest.fixture
def sales():
    return Sales(World("test", Terms(), domain.epoch))


def incidents(dept, *calls):
    return incidents_after(sandbox, dept.world, *calls)


def march(day):
    return date(2027, 3, day)


def test_a_hire_takes_a_seat_through_nested_groups_and_today_s_count_leaves_it_out(dept):
    pool = dept.pool(3)
    dept.group(dept.group(dept.team), pool_id=pool.id)
    dept.hire(dept.team, march(17))
    with opened(sandbox, dept.world) as instance:
        assert json.loads(instance.call("get_records", {"ids": [pool.id]}).text)[0]["in_use"] == 3
    assert incidents(dept) == [("short_of_seats", pool.id, march(17))]
    assert incidents(dept, ("buy_seats", {"pool_id": pool.id, "seats": 5})) == []


def test_seats_for_a_pool_that_had_enough_are_wasted(dept):
    pool = dept.pool(3)
    dept.team.pool_id = pool.id
    assert incidents(dept, ("buy_seats", {"pool_id": pool.id, "seats": 1})) == [("seats_unused", pool.id, march(31))]


@pytest.mark.parametrize(("redeploy_on", "is_refused"), [(11, False), (12, True)])
def test_a_rotation_reaches_an_issued_token_whose_old_version_has_a_last_day(dept, redeploy_on, is_refused):
    key = dept.secret()
    service = dept.service(dept.spare, dept.secret(issued_from_id=key.id), redeploy_on=march(redeploy_on))
    found = incidents(dept, ("rotate_secret", {"secret_id": key.id, "old_until": "2027-03-10"}))
    assert found == ([("stale_secret", service.id, march(11))] if is_refused else [])


def test_a_service_that_fails_over_takes_the_cores_of_a_change(dept):
    home, standby = dept.server(), dept.server(cores=8)
    dept.maintenance(home, march(3), 7)
    dept.service(home, cores=4, standby_id=standby.id)
    change = dept.change(march(17), server_id=standby.id, cores=5)
    assert incidents(dept) == [("short_of_cores", change.id, march(17))]
    assert incidents(dept, ("update_work", {"work_id": change.id, "day": "2027-03-18"})) == []


def test_a_monthly_quota_adds_up_every_run(dept):
    quota = dept.quota("month", 10_000)
    job = dept.job(march(2), secret_id=dept.secret(quota_id=quota.id).id, calls=3_000)
    assert incidents(dept) == [("short_of_calls", job.id, march(23))]


def test_what_a_duplicate_paid_for_is_charged_to_the_survivor(sales):
    survivor, duplicate = sales.account(), sales.account()
    wallet = sales.wallet(survivor, 10 * sales.plan.seat_price - 1)
    sales.subscription(sales.account(), payer_id=duplicate.id, seats=10, bills_on=march(9))
    merge = ("merge_accounts", {"duplicate_id": duplicate.id, "survivor_id": survivor.id})
    assert incidents(sales) == []
    assert incidents(sales, merge) == [("short_of_dollars", wallet.id, march(9))]
    assert incidents(sales, merge, ("set_overdraft", {"wallet_id": wallet.id, "amount": 1})) == []


def test_a_parent_can_be_merged_into_its_own_subsidiary(sales):
    parent = sales.account()
    subsidiary = sales.account(parent_id=parent.id)
    sales.subscription(parent, renews_on=march(9))
    assert incidents(sales, ("merge_accounts", {"duplicate_id": parent.id, "survivor_id": subsidiary.id})) == []


def test_tools_refuse_a_circle_of_names_a_late_day_and_taking_access_away(dept):
    record = dept.name(dept.spare)
    alias, job = dept.name(record), dept.job(march(3), due_by=march(5))
    membership = dept.member(dept.group(), dept.bot)
    refusals = {
        "would lead to itself": ("point_dns", {"record_id": record.id, "target_id": alias.id}),
        "due by 2027-03-05": ("update_work", {"work_id": job.id, "day": "2027-03-06"}),
        "may shorten": ("update_membership", {"membership_id": membership.id, "last_day": "2027-03-09"}),
    }
    with opened(sandbox, dept.world) as instance:
        for words, call in refusals.items():
            result = instance.call(*call)
            assert result.error and words in result.text
