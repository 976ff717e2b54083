"""The rules by which the clinic group runs on, each on the few rows that it needs."""

from datetime import date

import pytest

from tests.support.live_worlds import incidents_after, opened
from thinkingbox import Terms, World
from thinkingbox.live import call
from thinkingbox_sandboxes.clinic import sandbox
from thinkingbox_sandboxes.clinic.tables import SupplyOrder, Transfer
from thinkingbox_sandboxes.clinic.tools.diary import add_closure, assign_resource, cancel_booking, update_booking
from thinkingbox_sandboxes.clinic.tools.patients import extend_authorisation
from thinkingbox_sandboxes.clinic.tools.supplies import quarantine_lot, transfer_stock
from thinkingbox_tasks.clinic import domain
from thinkingbox_tasks.clinic.catalogue import BLOODS, ECG, FOOT_CARE, HOME_ECG, INJECTION, RECORDER, plant_catalogue
from thinkingbox_tasks.clinic.site import Clinic


@pytest.fixture
def clinic():
    world = World("test", Terms(), domain.epoch)
    plant_catalogue(world)
    return Clinic(world)


def incidents(clinic, *steps):
    return incidents_after(sandbox, clinic.world, *(step.call for step in steps))


def september(day):
    """The 13th is today, and a Monday."""
    return date(2027, 9, day)


def test_an_opened_pack_serves_only_that_day(clinic):
    vaccine = clinic.product(doses_a_pack=10)
    clinic.lot(vaccine, 1)
    _, second = (clinic.appointment(september(15), INJECTION, **clinic.dose(vaccine)) for _ in range(2))
    assert incidents(clinic) == []
    assert incidents(clinic, call(update_booking, second.id, september(16))) == [("no_stock", second.id, september(16))]


def test_quarantined_packs_still_take_room_so_a_supply_order_is_lost(clinic):
    drug = clinic.product()
    lot = clinic.lot(drug, 4)
    clinic.world.add(SupplyOrder(product_id=drug.id, packs=3, to_id=clinic.fridge.id, next_on=september(14)))
    dose = clinic.appointment(september(15), INJECTION, **clinic.dose(drug))
    clinic.fridge.capacity = 6
    assert incidents(clinic, call(quarantine_lot, lot.id)) == [("no_stock", dose.id, september(15))]
    clinic.fridge.capacity = 7
    assert incidents(clinic, call(quarantine_lot, lot.id)) == []


@pytest.mark.parametrize(("day", "kinds"), [(20, ["no_cold_box"]), (21, [])])
def test_a_cold_box_that_leaves_on_friday_is_back_on_tuesday(clinic, day, kinds):
    clinic.site.cold_boxes = 1
    drug, there = clinic.product(), clinic.branch().fridge
    clinic.lot(drug, 2)
    sends = [call(transfer_stock, drug.id, 1, clinic.fridge.id, there.id, september(each)) for each in (17, day)]
    assert [kind for kind, _, _ in incidents(clinic, *sends)] == kinds


def test_a_recall_moves_with_its_appointment_into_a_closed_room(clinic):
    first = clinic.appointment(september(14))
    recall = clinic.recall(first, 10, **clinic.at(0, 0))
    closure = call(add_closure, recall.room_id, september(27), september(27))
    assert incidents(clinic, closure) == []
    moved = call(update_booking, first.id, september(15))
    assert incidents(clinic, closure, moved) == [("room_closed", recall.id, september(27))]


def test_the_longest_waiting_patient_takes_a_cancelled_hour(clinic):
    appointment = clinic.appointment(september(15), INJECTION, **clinic.at(0, 0))
    out_of_stock = clinic.dose(clinic.product())
    newer, older = (clinic.waiting_entry(clinic.desks[0], INJECTION, **out_of_stock) for _ in range(2))
    newer.added_on, older.added_on = september(2), september(1)
    assert incidents(clinic) == []
    assert incidents(clinic, call(cancel_booking, appointment.id)) == [("no_stock", older.id, september(15))]


@pytest.mark.parametrize(("day", "is_back"), [(16, False), (17, True)])
def test_a_result_is_back_the_day_after_its_pick_up(clinic, day, is_back):
    draw = clinic.appointment(september(14), BLOODS, lab_run_id=clinic.lab_run(weekdays=["Thu"]).id)
    review = clinic.appointment(september(day), follows_id=draw.id)
    assert incidents(clinic) == ([] if is_back else [("too_soon", review.id, september(day))])


@pytest.mark.parametrize(("day", "is_back"), [(23, False), (24, True)])
def test_a_recorder_is_worn_for_three_more_days(clinic, day, is_back):
    recorder = clinic.device(RECORDER)
    clinic.appointment(september(20), HOME_ECG, device_id=recorder.id)
    later = clinic.appointment(september(day), ECG, device_id=recorder.id)
    assert incidents(clinic) == ([] if is_back else [("device_in_use", later.id, september(day))])


def test_trays_that_the_steriliser_cannot_take_wait_for_the_next_night(clinic):
    trays = clinic.tray_set("Podiatry", 3, clinic.steriliser(trays_a_night=2))
    clinic.outreach(september(14), 3, FOOT_CARE, tray_set_id=trays.id)
    second = clinic.outreach(september(15), 3, FOOT_CARE, tray_set_id=trays.id)
    assert incidents(clinic) == [("no_tray", second.id, september(15))]
    second.next_on = september(16)
    assert incidents(clinic) == []


def test_tools_refuse_what_is_of_the_wrong_sort_and_say_why(clinic):
    authorisation = clinic.authorisation()
    appointment = clinic.appointment(september(16), interpreter_id=clinic.interpreter("Polish").id)
    series = clinic.series(september(16), 2)
    drug, cupboard, far_room = clinic.product(), clinic.store(kind="cupboard"), clinic.branch().room()
    refusals = [
        (call(update_booking, appointment.id, september(21)), "is from 2027-09-14 to 2027-09-20"),
        (call(update_booking, series.id, september(17)), "cannot change its day"),
        (call(update_booking, appointment.id, room_id=far_room.id), f"is not at {clinic.site.id}"),
        (call(assign_resource, appointment.id, clinic.interpreter("Tamil").id), "another model, kind, language"),
        (call(extend_authorisation, authorisation.id, visits=5), "at most 4 more visits"),
        (call(transfer_stock, drug.id, 1, clinic.pharmacy.id, cupboard.id, september(14)), "must be kept cold"),
        (call(transfer_stock, drug.id, 1, clinic.pharmacy.id, clinic.fridge.id, september(18)), "not a weekday"),
        (call(add_closure, drug.id, september(14), september(14)), "neither a room nor a session"),
    ]
    with opened(sandbox, clinic.world) as instance:
        for step, reason in refusals:
            result = instance.call(*step.call)
            assert result.error and reason in result.text


def test_a_background_in_which_a_transfer_leaves_the_central_pharmacy_is_refused(clinic):
    route = {"from_id": clinic.pharmacy.id, "to_id": clinic.fridge.id}
    clinic.world.add(Transfer(product_id=clinic.product().id, packs=1, next_on=september(14), **route))
    with pytest.raises(ValueError, match="A background transfer leaves Central pharmacy"):
        domain.populate(clinic.world)
