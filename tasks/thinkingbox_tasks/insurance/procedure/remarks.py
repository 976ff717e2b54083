"""The handbook's section on changes in risk: correcting the records that a remark contradicts."""

from typing import Literal

from thinkingbox_sandboxes.insurance.tables import Driver, Use
from thinkingbox_sandboxes.insurance.tools.rating import VehicleFile, change_cover, end_discount, remove_driver, set_use
from thinkingbox_tasks.insurance.procedure.case import Case, cover_on
from thinkingbox_tasks.insurance.procedure.follow_ups import cancel_stale_bookings
from thinkingbox_tasks.insurance.procedure.premiums import PremiumChanges, yearly_premium
from thinkingbox_tasks.insurance.remarks import Mention

_USES: dict[str, Use] = {"errands": "pleasure", "commutes": "commute", "works": "business"}
_CHEAPEST_FIRST = list(_USES.values())
_RETRACTS = {"quit": "works", "moved_back": "moved_out"}


def act_on_remarks(first: Case) -> None:
    """Rerate cars and remove drivers as the remarks require. `first` is the first request, already settled."""
    told = _unretracted(first)
    uses = {mention.about: _USES[mention.meaning] for mention in told if mention.meaning in _USES}
    cars = [car.vehicle.id for car in first.vehicles if _is_misrated(first, car, uses)] if uses else []
    people = [mention for mention in told if mention.meaning in ("moved_out", "driving")]
    drivers = [
        file.driver for mention in people for file in first.drivers if _has_wrong_status(first, file.driver, mention)
    ]
    if not (cars or drivers) or not first.rule("RSK-1", not first.lapsed and not first.cancelled):
        return
    case = Case(first.client, first.terms)
    changes = PremiumChanges(case)
    if cars:  # Reading `case.vehicles` is a tool call, which only a misrated car needs.
        for car in case.vehicles:
            if car.vehicle.id in cars:
                _rerate(changes, car, max(car.vehicle.use, uses[car.vehicle.plate], key=_CHEAPEST_FIRST.index))
    for driver in drivers:
        if driver.status == "excluded":
            case.refer("underwriting")
        else:
            _remove_driver(changes, driver)
    net = changes.net()
    if net > 0:
        case.charge("risk_change", net)
    elif net < 0:
        case.credit("risk_change", -net)
    cancel_stale_bookings(case)
    case.state_totals()


def _unretracted(case: Case) -> list[Mention]:
    """Return the noted remarks and today's, without those that a later one retracts."""
    told: list[Mention] = []
    for mention in [*case.noted, Mention(case.ask("aside"), case.ask("about"))]:
        if mention.meaning in _RETRACTS and case.value("RSK-1", latest_word=True, first_word=False):
            told.remove(Mention(_RETRACTS[mention.meaning], mention.about))
        told.append(mention)
    return told


def _is_misrated(case: Case, car: VehicleFile, uses: dict[str, Use]) -> bool:
    use = uses.get(car.vehicle.plate)
    if not use:
        return False
    if cover_on(car).level == "stored":
        return case.rule("RSK-3", True)
    return case.rule("RSK-2", _CHEAPEST_FIRST.index(use) > _CHEAPEST_FIRST.index(car.vehicle.use))


def _has_wrong_status(case: Case, driver: Driver, told: Mention) -> bool:
    if driver.name != told.about:
        return False
    if told.meaning == "moved_out":
        return case.rule("RSK-4", driver.status == "listed")
    return driver.status == "excluded" and case.rule("RSK-5", True)


def _rerate(changes: PremiumChanges, car: VehicleFile, use: Use) -> None:
    case = changes.case
    cover = cover_on(car)
    if use != car.vehicle.use:
        case.desk.call(set_use, car.vehicle.id, use)
    level: Literal["liability", "full"] = "liability" if cover.level == "liability" else "full"
    yearly = yearly_premium(case, car.model, use, level, cover.deductible_cents, case.today)
    case.desk.call(change_cover, car.vehicle.id, level, cover.deductible_cents, yearly, case.today)
    changes.add(yearly - cover.yearly_cents, case.today, on_road=1 if cover.level == "stored" else 0)


def _remove_driver(changes: PremiumChanges, driver: Driver) -> None:
    case = changes.case
    case.desk.call(remove_driver, driver.id)
    case.retired.add(driver.id)
    changes.add(-driver.yearly_cents, case.today)
    for discount in case.file.discounts:
        if discount.driver_id == driver.id and discount.active:
            case.desk.call(end_discount, discount.id)
            changes.add(discount.yearly_cents, case.today)
