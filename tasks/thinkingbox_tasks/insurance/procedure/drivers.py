"""The handbook's sections on drivers and discounts."""

from datetime import date

from thinkingbox_sandboxes.insurance.tables import DiscountKind, Document, Driver, Violation
from thinkingbox_sandboxes.insurance.terms import InsuranceTerms
from thinkingbox_sandboxes.insurance.tools.rating import (
    DriverFile,
    add_discount,
    decide_document,
    exclude_driver,
    list_documents,
    list_readings,
    rate_driver,
)
from thinkingbox_sandboxes.shared.dates import full_years
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_tasks.insurance.procedure.case import ON_ROAD, YEAR_DAYS, Case, cover_on
from thinkingbox_tasks.insurance.procedure.premiums import PremiumChanges


def add_drivers(case: Case) -> None:
    changes = PremiumChanges(case)
    excluded = False
    for file in case.drivers:
        if file.driver.status != "applied":
            continue
        if _is_suspended(case, file.driver) or case.rule("DRV-3", _points(case, file) >= case.terms.exclusion_points):
            case.desk.call(exclude_driver, file.driver.id)
            case.retired.add(file.driver.id)
            excluded = True
        else:
            changes.add(case.desk.call(rate_driver, file.driver.id, _premium(case, file)).yearly_cents, case.today)
    if excluded:
        case.desk.call(send_notice, case.client.id, "driver_excluded")
    changes.post()


def review_drivers(case: Case) -> None:
    changes = PremiumChanges(case)
    for file in case.drivers:
        if file.driver.status != "listed":
            continue
        difference = _premium(case, file) - file.driver.yearly_cents
        if difference and case.rule("DRV-5", difference < 0) and not _is_suspended(case, file.driver):
            case.desk.call(rate_driver, file.driver.id, file.driver.yearly_cents + difference)
            changes.add(difference, case.today)
    changes.post()


def claim_discounts(case: Case) -> None:
    terms = case.terms
    changes = PremiumChanges(case)
    drivers = {file.driver.id: file for file in case.drivers}
    active = [discount for discount in case.file.discounts if discount.active]
    documents = case.client.read_all(list_documents, case.policy.id)
    for document in sorted(
        (document for document in documents if document.status == "new"), key=lambda document: document.uploaded_on
    ):
        file = drivers[document.driver_id]
        kind: DiscountKind = "student" if document.kind == "transcript" else "course"
        held = any((discount.kind, discount.driver_id) == (kind, file.driver.id) for discount in active)
        usable = (
            file.driver.status == "listed" and case.days_since(document.issued_on) <= terms.document_days and not held
        )
        accepted = case.rule("DSC-1", usable) and _earns_discount(case, document, file)
        case.desk.call(decide_document, document.id, "accepted" if accepted else "rejected")
        if not accepted:
            continue
        percent = terms.student_percent if kind == "student" else terms.course_percent
        cents = case.share(file.driver.yearly_cents, percent)
        room = max(0, terms.discount_cap - sum(discount.yearly_cents for discount in active))
        if cents := case.value("DSC-4", capped=min(cents, room), whole=cents):
            active.append(case.desk.call(add_discount, case.policy.id, kind, cents, file.driver.id))
            changes.add(-cents, case.today)
    changes.post()


def mileage_rebate(case: Case) -> None:
    terms = case.terms
    rebated = {entry.subject_id for entry in case.unreversed(case.ledger(), "low_mileage")}
    for car in case.vehicles:
        cover = cover_on(car)
        vehicle = car.vehicle
        if cover.level not in ON_ROAD:
            continue
        if case.rule("DSC-7", vehicle.use == "business" or vehicle.id in rebated):
            case.desk.leave_out("DSC-7", vehicle.id)
            continue
        taken = case.desk.call(list_readings, vehicle.id)
        from_garage = [
            reading for reading in taken if reading.source == "garage" and reading.taken_on >= case.policy.starts_on
        ]
        readings = case.value("DSC-6", garage_this_term=from_garage, all_readings=taken)
        days = (readings[-1].taken_on - readings[0].taken_on).days if readings else 0
        if not days or not case.rule("DSC-6", days >= terms.reading_days):
            case.desk.leave_out("DSC-6", vehicle.id)
            continue
        yearly_miles = case.share(readings[-1].miles - readings[0].miles, YEAR_DAYS, days)
        if case.rule("DSC-5", yearly_miles <= terms.low_miles):
            case.credit("low_mileage", case.share(cover.yearly_cents, terms.mileage_percent), vehicle.id)
        else:
            case.desk.leave_out("DSC-5", vehicle.id)


def _earns_discount(case: Case, document: Document, file: DriverFile) -> bool:
    if _is_suspended(case, file.driver) or _is_learner(case, file.driver):
        return False
    if document.kind == "transcript":
        return case.rule("DSC-2", (document.score or 0) >= case.terms.least_score and _is_young(case, file.driver))
    return case.rule("DSC-3", not _points(case, file))


def _is_suspended(case: Case, driver: Driver) -> bool:
    return driver.licence == "suspended" and case.rule("OWN-3", True)


def _is_learner(case: Case, driver: Driver) -> bool:
    return driver.licence == "learner" and case.rule("OWN-4", True)


def _is_young(case: Case, driver: Driver) -> bool:
    return full_years(driver.born_on, case.today) < case.terms.young_age


def _premium(case: Case, file: DriverFile) -> int:
    terms = case.terms
    young = case.rule("DRV-4", _is_young(case, file.driver)) and not _is_learner(case, file.driver)
    young_premium = terms.young_premium  # Read either way, since a task lists the parameters read.
    return terms.driver_premium + terms.point_premium * _points(case, file) + (young_premium if young else 0)


def _motor_record(case: Case, file: DriverFile) -> list[Violation]:
    """Return a driver's violations in the policy's state, and in the state that licensed them."""
    driver = file.driver
    if driver.licensed_in == case.policy.state or not case.rule("OWN-5", True):
        return file.violations
    return file.violations + case.client.motor_record(driver)


def offence_points(terms: InsuranceTerms) -> dict[str, int]:
    return {"speeding": terms.speeding_points, "careless": terms.careless_points, "impaired": terms.impaired_points}


def _points(case: Case, file: DriverFile) -> int:
    """Return a driver's points. Of several offences on one day, only the worst counts."""
    terms = case.terms
    scale = offence_points(terms)
    incidents: dict[date, list[int]] = {}
    for violation in _motor_record(case, file):
        days = terms.record_days
        if case.policy.state == "Brevia" and violation.offence == "speeding":
            days = case.value("SPC-8", shorter=terms.brevia_record_days, usual=days)
        recent = case.days_since(violation.decided_on or case.today) <= days
        if violation.offence in scale and case.rule("DRV-1", violation.outcome == "convicted" and recent):
            incidents.setdefault(violation.occurred_on, []).append(scale[violation.offence])
    return sum(case.value("DRV-2", highest=max(points), added=sum(points)) for points in incidents.values())
