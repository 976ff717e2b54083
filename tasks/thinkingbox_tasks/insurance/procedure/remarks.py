"""The Changes in risk section: what the policyholder has let drop, set against the records."""

from typing import Literal

from thinkingbox_sandboxes.insurance.tables import Driver, Use
from thinkingbox_sandboxes.insurance.tools.rating import VehicleFile, change_cover, end_discount, remove_driver, set_use
from thinkingbox_tasks.insurance.procedure.case import Case, cover_on
from thinkingbox_tasks.insurance.procedure.follow_ups import clear_diary
from thinkingbox_tasks.insurance.procedure.premiums import Changes, yearly_premium
from thinkingbox_tasks.insurance.remarks import Statement

_USES: dict[str, Use] = {"errands": "pleasure", "commutes": "commute", "works": "business"}
_CHEAPEST_FIRST = list(_USES.values())
_TAKEN_BACK = {"quit": "works", "moved_back": "moved_out"}


def put_risks_right(first: Case) -> None:
    """`first` is the first request, whose work is done."""
    told = _standing(first)
    uses = {one.about: _USES[one.meaning] for one in told if one.meaning in _USES}
    cars = [car.vehicle.id for car in first.vehicles if _misrated(first, car, uses)] if uses else []
    people = [one for one in told if one.meaning in ("moved_out", "driving")]
    drivers = [file.driver for one in people for file in first.drivers if _misplaced(first, file.driver, one)]
    if not (cars or drivers) or not first.rule("RSK-1", not first.lapsed and not first.cancelled):
        return
    case = Case(first.client, first.terms)
    changes = Changes(case)
    for car in case.vehicles if cars else []:
        if car.vehicle.id in cars:
            _rerate(changes, car, max(car.vehicle.use, uses[car.vehicle.plate], key=_CHEAPEST_FIRST.index))
    for driver in drivers:
        if driver.status == "excluded":
            case.refer("underwriting")
        else:
            _remove(changes, driver)
    if net := changes.net():
        (case.charge if net > 0 else case.credit)("risk_change", abs(net))
    clear_diary(case)
    case.state_totals()


def _standing(case: Case) -> list[Statement]:
    told: list[Statement] = []
    for one in [*case.noted, Statement(case.ask("aside"), case.ask("about"))]:
        if one.meaning in _TAKEN_BACK and case.value("RSK-1", latest_word=True, first_word=False):
            told.remove(Statement(_TAKEN_BACK[one.meaning], one.about))
        told.append(one)
    return told


def _misrated(case: Case, car: VehicleFile, uses: dict[str, Use]) -> bool:
    if not (use := uses.get(car.vehicle.plate)):
        return False
    if cover_on(car).level == "stored":
        return case.rule("RSK-3", True)
    return case.rule("RSK-2", _CHEAPEST_FIRST.index(use) > _CHEAPEST_FIRST.index(car.vehicle.use))


def _misplaced(case: Case, driver: Driver, told: Statement) -> bool:
    if driver.name != told.about:
        return False
    if told.meaning == "moved_out":
        return case.rule("RSK-4", driver.status == "listed")
    return driver.status == "excluded" and case.rule("RSK-5", True)


def _rerate(changes: Changes, car: VehicleFile, use: Use) -> None:
    case, cover = changes.case, cover_on(car)
    if use != car.vehicle.use:
        case.desk.call(set_use, car.vehicle.id, use)
    level: Literal["liability", "full"] = "liability" if cover.level == "liability" else "full"
    yearly = yearly_premium(case, car.model, use, level, cover.deductible_cents, case.today)
    case.desk.call(change_cover, car.vehicle.id, level, cover.deductible_cents, yearly, case.today)
    changes.add(yearly - cover.yearly_cents, case.today, on_road=int(cover.level == "stored"))


def _remove(changes: Changes, driver: Driver) -> None:
    case = changes.case
    case.desk.call(remove_driver, driver.id)
    case.retired.add(driver.id)
    changes.add(-driver.yearly_cents, case.today)
    for discount in case.file.discounts:
        if discount.driver_id == driver.id and discount.active:
            case.desk.call(end_discount, discount.id)
            changes.add(discount.yearly_cents, case.today)
