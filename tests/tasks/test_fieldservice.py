"""The rules by which the field service business runs on, each on the few rows that it needs."""

from datetime import date

import pytest

from tests.support.live_worlds import incidents_after, opened
from thinkingbox import Terms, World
from thinkingbox_sandboxes.fieldservice import sandbox
from thinkingbox_sandboxes.fieldservice.tables import Carrier, Store
from thinkingbox_tasks.fieldservice import domain
from thinkingbox_tasks.fieldservice.area import COURIER, FREIGHT, Area


@pytest.fixture
def area():
    world = World("test", Terms(), domain.epoch)
    for name in ("Near", "Far"):
        world.add(Store(name=name, kind="depot"))
    world.add(Carrier(name=COURIER, working_days=1, max_kg=45))
    world.add(Carrier(name=FREIGHT, working_days=2, max_kg=900))
    return Area(world)


def incidents(area, *calls):
    return incidents_after(sandbox, area.world, *calls)


def april(day):
    return date(2027, 4, day)


def test_an_accessory_leaves_with_its_machine_and_a_plan_goes_without(area):
    part = area.stocked(area.supply(), near=1)
    area.order(area.site(), area.stocked(area.machine(accessory_id=part.id)), april(6))
    plan = area.plan(area.asset(), area.crew[0], april(20), "am", part_id=part.id, parts_from_id=area.depot.id)
    assert incidents(area) == [("no_part", plan.id, april(20))]
    transfer = {"product_id": part.id, "quantity": 1, "from_id": area.far_depot.id, "to_id": area.depot.id}
    assert incidents(area, ("transfer_stock", transfer)) == []


@pytest.mark.parametrize(("day", "has_part"), [(6, False), (7, True)])
def test_a_transfer_takes_two_working_days(area, day, has_part):
    part = area.stocked(area.supply(), near=0)
    area.visit(area.asset(), area.crew[0], april(day), "am", part_id=part.id, parts_from_id=area.depot.id)
    transfer = {"product_id": part.id, "quantity": 1, "from_id": area.far_depot.id, "to_id": area.depot.id}
    assert (incidents(area, ("transfer_stock", transfer)) == []) == has_part


def test_each_occurrence_of_a_plan_uses_a_visit_of_the_contract(area):
    site = area.site()
    contract = area.contract(site, visits_left=2)
    asset = area.asset(site, contract_id=contract.id)
    plan = area.plan(asset, area.crew[0], april(7), "am", every_weeks=2, contract_id=contract.id)
    assert incidents(area) == [("no_visits_left", plan.id, date(2027, 5, 5))]
    assert incidents(area, ("amend_contract", {"contract_id": contract.id, "add_visits": 1})) == []


@pytest.mark.parametrize(("paid_on", "is_late"), [(8, False), (9, True)])
def test_an_order_over_the_limit_waits_for_the_next_payment(area, paid_on, is_late):
    site = area.site()
    account = area.account_of(site)
    account.balance = account.next_payment = account.credit_limit
    account.next_payment_on = april(paid_on)
    order = area.order(site, area.stocked(area.machine()), april(6))
    assert incidents(area) == ([("credit_hold", order.id, april(9))] if is_late else [])


def test_a_visit_reports_every_obstacle(area):
    technician = area.crew[0]
    site = area.site(open_days=["Mon"], cleared_technician_ids=[area.crew[1].id])
    visit = area.visit(area.asset(site), technician, april(6), "am")
    assert incidents(area) == [("site_shut", visit.id, april(6)), ("not_cleared", visit.id, april(6))]


def test_the_tools_keep_to_their_limits(area):
    visit = area.visit(area.asset(), area.crew[0], april(6), "am")
    contract = area.contract(area.site())
    with opened(sandbox, area.world) as instance:
        late = instance.call("update_visit", {"visit_id": visit.id, "day": "2027-04-12"})
        past = instance.call("update_visit", {"visit_id": visit.id, "day": "2027-04-05"})
        generous = instance.call("amend_contract", {"contract_id": contract.id, "add_visits": 4})
        assert instance.take_effects() == []
    assert "is due by 2027-04-09" in late.text
    assert "must be after today" in past.text
    assert "at most 3 visits" in generous.text
