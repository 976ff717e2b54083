"""The handbook's section on reporting a loss."""

from datetime import date
from itertools import pairwise

from thinkingbox_sandboxes.insurance.tables import Claim, Cover, Denial, Peril
from thinkingbox_sandboxes.insurance.tools.claims import book_inspection, deny_loss, open_claim
from thinkingbox_sandboxes.insurance.tools.rating import VehicleFile
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_tasks.insurance.procedure.case import Case, cover_on
from thinkingbox_tasks.shared.calls import write_once


def report_loss(case: Case) -> None:
    _record_losses(case, [case.ask("plate")], case.ask("peril"))


def storm_damage(case: Case) -> None:
    _record_losses(case, case.ask("plates"), "weather")


def _record_losses(case: Case, plates: list[str], peril: Peril) -> None:
    """Open or deny a claim for each car. The deductibles of one event share a cap."""
    day = case.ask("loss_on")
    on_file = [claim for claim in case.claims if (claim.peril, claim.loss_on) == (peril, day)]
    room = case.terms.event_cap - sum(claim.deductible_cents for claim in on_file)
    for car in case.vehicles:
        if car.vehicle.plate not in plates:
            continue
        if on_file and case.rule("CLM-6", any(claim.vehicle_id == car.vehicle.id for claim in on_file)):
            continue
        cover = case.value("CLM-1", as_it_stood=cover_on(car, day), latest=cover_on(car))
        if reason := _denial_reason(case, cover, peril, day):
            case.desk.call(deny_loss, car.vehicle.id, peril, day, reason)
            continue
        deductible = _deductible(case, cover, peril, day)
        deductible = case.value("CLM-5", capped=min(deductible, max(0, room)), whole=deductible)
        room -= deductible
        claim = _open_claim(case, car, peril, day, deductible)
        if case.leased(car):
            case.desk.call(send_notice, car.liens[0].id, "loss_reported")
        if claim and case.rule("CLM-8", peril == "collision"):
            case.desk.call(book_inspection, claim.id, case.add_business_days(case.today, case.terms.inspection_days))
        for before, after in pairwise(
            cover for cover in car.cover_history if not cover.void and cover.starts_on <= day
        ):
            raised = (before.level, after.level) == ("liability", "full")
            if raised and case.rule("CLM-7", (day - after.starts_on).days <= case.terms.new_cover_days):
                case.refer("investigations")


def _denial_reason(case: Case, cover: Cover, peril: Peril, day: date) -> Denial | None:
    for lapse in case.file.lapses:
        if case.rule("CLM-2", lapse.gap and lapse.lapsed_on <= day < (lapse.reinstated_on or date.max)):
            return "lapsed"
    if not case.rule("CLM-1", cover.level == "full" or (cover.level == "stored" and peril in ("theft", "weather"))):
        return "no_cover"
    if peril == "collision":
        name = case.ask("driver")
        for driver in (file.driver for file in case.drivers):
            if (driver.name, driver.status) == (name, "excluded") and case.rule("CLM-3", driver.status_since <= day):
                return "excluded_driver"
    return "late_report" if case.rule("CLM-4", case.days_since(day) > case.time_limit(case.terms.report_days)) else None


def _deductible(case: Case, cover: Cover, peril: Peril, day: date) -> int:
    cents = 0 if case.obeys_waiver_note() else cover.deductible_cents
    if peril == "glass" and case.policy.state == "Brevia":
        return case.value("SPC-8", no_deductible=0, usual=cents)
    relief = case.bulletin("deductible_relief", day) if peril == "weather" else None
    return max(0, cents - (relief.amount_cents or 0)) if relief else cents


def _open_claim(case: Case, car: VehicleFile, peril: Peril, day: date, deductible: int) -> Claim | None:
    case.granted = True
    case.totals["Your deductibles total"] += deductible
    made = (car.vehicle.id, peril, day)
    return write_once(
        case.desk,
        "GEN-6",
        lambda: case.desk.call(open_claim, *made, deductible),
        lambda: [claim for claim in case.read_claims() if (claim.vehicle_id, claim.peril, claim.loss_on) == made],
    )
