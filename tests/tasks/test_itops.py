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


def test_requests_reach_the_last_backend_from_work_and_from_customers(dept):
    sales = Sales(dept.world)
    backend = dept.service(dept.spare, requests_a_day=1_000)
    gateway = dept.service(dept.spare, backend_id=backend.id)
    sales.plan.service_id = dept.service(dept.spare, backend_id=gateway.id).id
    sales.workload(sales.subscription(sales.account()), march(3), 600)
    change = dept.change(march(17), service_id=gateway.id, requests=401)
    assert incidents(dept) == [("short_of_requests", change.id, march(17))]
    assert incidents(dept, ("scale_service", {"service_id": backend.id, "extra": 1})) == []


def test_a_token_with_no_quota_counts_against_its_owner_s_team_and_that_quota_s_parent(dept):
    parent, child = dept.quota("day", 1_000), dept.quota("day", 5_000)
    child.parent_id, dept.team.quota_id = parent.id, child.id
    change = dept.change(march(9), secret_id=dept.secret(owner_id=dept.staff[0].id).id, calls=1_001)
    assert incidents(dept) == [("short_of_calls", change.id, march(9))]


def test_a_mirror_holds_what_is_written_to_its_sources(dept):
    mirror = dept.volume(free=100)
    dept.storage.mirror_id = mirror.id
    dept.job(march(3), writes_gb=40, keep_days=60)
    assert incidents(dept) == [("volume_full", mirror.id, march(17))]


def test_virtual_servers_share_the_cores_of_their_host(dept):
    host = dept.server(cores=16)
    dept.service(dept.server(host_id=host.id), cores=10)
    change = dept.change(march(9), server_id=dept.server(host_id=host.id).id, cores=7)
    assert incidents(dept) == [("short_of_cores", change.id, march(9))]


def test_work_that_borrows_an_add_on_takes_base_seats_for_the_day(dept):
    base, add_on = dept.pool(5), dept.pool(20)
    add_on.base_id, dept.team.pool_id = base.id, add_on.id
    for day, seats in ((8, 2), (9, 2), (10, 3)):
        dept.change(march(day), pool_id=add_on.id, seats=seats)
    assert incidents(dept) == [("short_of_seats", base.id, march(10))]


def test_the_cost_of_a_job_follows_its_owner_to_another_team(dept):
    team, budget = dept.new_team(), dept.budget(150)
    team.budget_id = budget.id
    dept.hr_event(dept.neighbour, "transfer", team, march(12))
    dept.job(march(3), cost=100)
    assert incidents(dept) == [("short_of_dollars", budget.id, march(24))]
    assert incidents(dept, ("raise_budget", {"budget_id": budget.id, "extra": 150})) == []


def test_seats_are_charged_to_the_pool_s_budget(dept):
    pool, budget = dept.pool(2), dept.budget(150)
    pool.budget_id, pool.seat_price, dept.team.pool_id = budget.id, 100, pool.id
    assert incidents(dept, ("buy_seats", {"pool_id": pool.id, "seats": 1})) == []
    found = incidents(dept, ("buy_seats", {"pool_id": pool.id, "seats": 2}))
    assert found == [("short_of_dollars", budget.id, march(1))]


def test_an_engineer_has_the_hours_of_their_reps_and_of_those_they_cover_for(dept):
    sales = Sales(dept.world)
    engineer, admin = dept.staff[:2]
    sales.staff[0].engineer_id = engineer.id
    sales.campaign(sales.territory, march(3), 5, 7, duty_hours=5)
    maintenance = dept.maintenance(dept.server(admin_id=admin.id), march(3), 7)
    maintenance.duty_hours = 4
    dept.absence(admin, march(17), 1, engineer)
    assert incidents(dept) == [("short_of_hours", maintenance.id, march(17))]


def test_a_discount_also_comes_out_of_the_manager_s(sales):
    sales.staff[0].manager_id = sales.person(discount_left=500).id
    renewal = sales.subscription(sales.account(), renews_on=march(9), renewal_discount=501)
    assert incidents(sales) == [("short_of_dollars_of_discount", renewal.id, march(9))]


def test_a_refill_is_charged_to_the_other_wallet(sales):
    account = sales.account()
    wallet, source = sales.wallet(account, 5_000), sales.wallet(sales.account(), 999)
    wallet.refill_from_id, wallet.refill_below, wallet.refill_dollars = source.id, 5_000, 1_000
    sales.subscription(account, seats=1, bills_on=march(9))
    assert incidents(sales) == [("short_of_dollars", source.id, march(9))]


def test_whatever_is_added_to_something_that_had_enough_is_wasted(dept):
    sales = Sales(dept.world)
    additions = [
        ("grow_volume", "volume_id", dept.storage, "add_gb"),
        ("raise_quota", "quota_id", dept.quota("day", 1_000), "extra"),
        ("raise_budget", "budget_id", dept.budget(1_000), "extra"),
        ("scale_service", "service_id", dept.service(dept.spare), "extra"),
        ("set_overdraft", "wallet_id", sales.wallet(sales.account(), 1_000), "amount"),
    ]
    for tool, name, row, amount in additions:
        assert incidents(dept, (tool, {name: row.id, amount: 1})) == [("addition_unused", row.id, march(31))]
