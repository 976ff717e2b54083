"""The handbook's section on vehicles."""

from datetime import date
from itertools import pairwise

from thinkingbox_sandboxes.insurance.tools.claims import list_callouts
from thinkingbox_sandboxes.insurance.tools.rating import (
    VehicleFile,
    add_vehicle,
    change_cover,
    list_quotes,
    remove_vehicle,
)
from thinkingbox_sandboxes.shared.dates import DAY
from thinkingbox_tasks.insurance.procedure.case import ON_ROAD, YEAR_DAYS, Case, cover_on
from thinkingbox_tasks.insurance.procedure.premiums import PremiumChanges, yearly_premium


def add_vehicles(case: Case) -> None:
    terms = case.terms
    changes = PremiumChanges(case)
    asked = case.ask("start_on")
    starts_on = case.value("VEH-1", not_backdated=max(asked, case.today), as_asked=asked)
    insured = {car.vehicle.plate for car in case.vehicles}
    files = sorted(case.client.read_all(list_quotes, case.policy.id), key=lambda file: file.quote.saved_on)
    latest_by_plate = {file.quote.plate: file for file in files}
    for plate, file in latest_by_plate.items():
        quote, model = file.quote, file.model
        if plate in insured:
            continue
        if not case.rule("VEH-1", case.days_since(quote.saved_on) <= terms.quote_days):
            case.desk.leave_out("VEH-1", quote.id)
            continue
        if case.rule("VEH-2", model.value_cents > terms.most_value):
            case.desk.leave_out("VEH-2", quote.id)
            case.refer("underwriting")
            continue
        level = quote.level
        if level == "full" and case.rule("VEH-3", model.value_cents < terms.least_value):
            level = "liability"
        if level == "full" and case.rule("OWN-2", quote.title == "rebuilt"):
            level = "liability"
        yearly = yearly_premium(case, model, quote.use, level, quote.deductible_cents, starts_on)
        case.desk.call(add_vehicle, quote.id, level, yearly, starts_on)
        changes.add(yearly, starts_on, on_road=1)
    changes.post()


def remove_vehicles(case: Case) -> None:
    changes = PremiumChanges(case)
    plates = case.ask("plates")
    sold_on = case.ask("sold_on")
    day = (
        sold_on
        if case.rule("VEH-4", case.days_since(sold_on) <= case.time_limit(case.terms.backdate_days))
        else case.today
    )
    callouts = case.client.read_all(list_callouts, case.policy.id)
    uses = [(callout.vehicle_id, callout.occurred_on, callout.status == "paid") for callout in callouts]
    uses += [(claim.vehicle_id, claim.loss_on, claim.status != "denied") for claim in case.claims]
    for car in case.vehicles:
        if car.vehicle.plate not in plates or cover_on(car).level == "none":
            continue
        if car.liens and case.rule("VEH-6", case.live_lien(car)):
            case.desk.leave_out("VEH-6", car.vehicle.id)
            continue
        # A car stays on the policy through the last day on which its cover was used.
        removed_on = day
        for vehicle_id, used_on, counts in uses:
            if vehicle_id == car.vehicle.id and used_on >= day and case.rule("VEH-5", counts):
                removed_on = max(removed_on, used_on + DAY)
        remove_from_policy(changes, car, removed_on)
    changes.post()


def remove_from_policy(changes: PremiumChanges, car: VehicleFile, day: date) -> None:
    cover = cover_on(car)
    changes.case.desk.call(remove_vehicle, car.vehicle.id, day)
    changes.case.retired.add(car.vehicle.id)
    changes.add(-cover.yearly_cents, day, on_road=-1 if cover.level in ON_ROAD else 0)


def change_deductibles(case: Case) -> None:
    terms = case.terms
    changes = PremiumChanges(case)
    asked = case.ask("deductible")
    for car in case.vehicles:
        cover = cover_on(car)
        deductible = asked
        if cover.level != "full" or _has_open_claim(case, car):
            continue
        if car.liens and asked > terms.deductible_middle and case.rule("VEH-8", case.live_lien(car)):
            deductible = terms.deductible_middle
        if deductible == cover.deductible_cents or (deductible > cover.deductible_cents and case.leased(car)):
            continue
        waits = case.rule("VEH-7", deductible < cover.deductible_cents)
        starts_on = case.add_business_days(case.today, terms.lowering_days) if waits else case.today
        yearly = yearly_premium(case, car.model, car.vehicle.use, "full", deductible, starts_on)
        case.desk.call(change_cover, car.vehicle.id, "full", deductible, yearly, starts_on)
        case.notify_lender("PRM-6", car, "cover_changed")
        changes.add(yearly - cover.yearly_cents, starts_on)
    changes.post()


def store_vehicles(case: Case) -> None:
    changes = PremiumChanges(case)
    kept = case.ask("still_driven")
    for car in case.vehicles:
        cover = cover_on(car)
        if car.vehicle.plate == kept:
            continue
        if not case.rule("VEH-10", cover.level == "full"):
            case.desk.leave_out("VEH-10", car.vehicle.id)
            continue
        if _has_open_claim(case, car):
            continue
        days = _days_stored(case, car)
        if days and case.rule("VEH-11", days >= case.terms.storage_days):
            case.desk.leave_out("VEH-11", car.vehicle.id)
            continue
        if case.leased(car):
            continue
        yearly = yearly_premium(case, car.model, car.vehicle.use, "stored", cover.deductible_cents, case.today)
        case.desk.call(change_cover, car.vehicle.id, "stored", cover.deductible_cents, yearly, case.today)
        case.notify_lender("PRM-6", car, "cover_changed")
        case.retired.add(car.vehicle.id)
        changes.add(yearly - cover.yearly_cents, case.today, on_road=-1)
    changes.post()


def _has_open_claim(case: Case, car: VehicleFile) -> bool:
    statuses = [claim.status for claim in case.claims if claim.vehicle_id == car.vehicle.id]
    if statuses and case.rule("VEH-9", "open" in statuses):
        case.desk.leave_out("VEH-9", car.vehicle.id)
        return True
    return False


def _days_stored(case: Case, car: VehicleFile) -> int:
    """Count the days of the past year that a car spent in storage."""
    since = case.today - YEAR_DAYS * DAY
    spells = pairwise(cover for cover in car.cover_history if not cover.void)
    return sum(
        max(0, (end.starts_on - max(start.starts_on, since)).days) for start, end in spells if start.level == "stored"
    )
