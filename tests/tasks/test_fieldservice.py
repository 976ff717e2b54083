"""The rules by which the field service business runs on, each on the few rows that it needs."""

import json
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


def test_a_fitted_part_takes_its_accessory(area):
    part = area.stocked(area.supply())
    part.accessory_id = area.stocked(area.supply(), near=0).id
    visit = area.visit(area.asset(), area.crew[0], april(6), "am", part_id=part.id, parts_from_id=area.depot.id)
    assert incidents(area) == [("no_part", visit.id, april(6))]


def test_each_job_uses_up_one_of_its_kits_supply(area):
    area.fluid_stock.on_hand = 2
    plan = area.plan(area.asset(), area.crew[0], april(7), "am", every_weeks=1, kit_id=area.kit().id)
    assert incidents(area) == [("no_part", plan.id, april(21))]


def test_reserved_counts_what_a_booked_visit_takes_and_not_what_a_plan_will(area):
    part = area.stocked(area.supply())
    part.accessory_id = area.fluid.id
    needs = {"part_id": part.id, "parts_from_id": area.depot.id, "kit_id": area.kit().id}
    area.visit(area.asset(), area.crew[0], april(6), "am", **needs)
    area.plan(area.asset(), area.crew[0], april(7), "am", **needs)
    with opened(sandbox, area.world) as instance:
        (stock,) = json.loads(instance.call("get_records", {"ids": [area.fluid_stock.id]}).text)
    assert stock["reserved"] == 2


@pytest.mark.parametrize(("day", "is_back"), [(13, False), (14, True)])
def test_a_job_keeps_its_kit_for_working_days(area, day, is_back):
    kit = area.kit()
    area.visit(area.asset(product=area.machine(kit_days=3)), area.crew[0], april(9), "am", kit_id=kit.id)
    later = area.visit(area.asset(), area.crew[1], april(day), "am", kit_id=kit.id)
    assert incidents(area) == ([] if is_back else [("kit_in_use", later.id, april(day))])


@pytest.mark.parametrize(("hours", "fits"), [(2, True), (3, False)])
def test_a_job_at_a_far_site_takes_both_slots(area, hours, fits):
    area.visit(area.asset(area.site(drive_hours=hours)), area.crew[0], april(6), "am")
    later = area.visit(area.asset(), area.crew[0], april(6), "pm")
    assert incidents(area) == ([] if fits else [("double_booked", later.id, april(6))])


def test_a_technician_drives_only_so_far_in_each_week(area):
    technician, asset = area.technician(drive_hours_a_week=8), area.asset(area.site(drive_hours=4))
    visits = [area.visit(asset, technician, april(day), "am") for day in (6, 7, 8, 12)]
    assert incidents(area) == [("too_much_driving", visits[2].id, april(8))]


@pytest.mark.parametrize(("back_on", "is_late"), [(16, True), (19, False)])
def test_a_workshop_keeps_room_for_the_loan_units_of_the_week(area, back_on, is_late):
    area.workshop.units_a_week = 2
    area.loan(area.loan_unit(area.machine()), area.site(), april(1), april(back_on))
    order = area.order(area.site(), area.stocked(area.machine()), april(12), quantity=2)
    assert incidents(area) == ([("workshop_full", order.id, april(15))] if is_late else [])


def test_a_repair_stops_what_is_fed_through_another_machine(area):
    feeder = area.asset()
    last = area.asset(fed_by_id=area.asset(fed_by_id=feeder.id).id)
    area.visit(feeder, area.crew[0], april(6), "pm", work="repair")
    service = area.visit(last, area.crew[1], april(6), "am")
    assert incidents(area) == [("feed_stopped", service.id, april(6))]


@pytest.mark.parametrize(("limit", "copes"), [(1, False), (2, True)])
def test_a_feeder_counts_what_it_feeds_through_another_machine(area, limit, copes):
    feeder = area.asset(product=area.machine(feeds_up_to=limit))
    area.asset(fed_by_id=area.asset(fed_by_id=feeder.id).id)
    assert incidents(area) == ([] if copes else [("overloaded", feeder.id, april(6))])


def test_a_machine_that_moves_feeds_only_those_that_move_with_it(area):
    site = area.site()
    feeder = area.asset(site)
    area.asset(site, fed_by_id=feeder.id)
    stays = area.asset(fed_by_id=feeder.id)
    move = {"site_id": site.id, "new_site_id": area.site(customer_id=site.customer_id).id, "day": "2027-04-12"}
    assert incidents(area, ("record_move", move)) == [("unfed", stays.id, april(12))]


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
