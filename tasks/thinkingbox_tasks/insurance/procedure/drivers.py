"""The Drivers and Discounts sections."""

from datetime import date

from thinkingbox_sandboxes.insurance.tables import DiscountKind, Document, Driver, Violation
from thinkingbox_sandboxes.insurance.tools.rating import (
    DriverFile,
    add_discount,
    decide_document,
    exclude_driver,
    list_documents,
    list_readings,
    rate_driver,
)
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_tasks.insurance.dates import YEAR_DAYS
from thinkingbox_tasks.insurance.procedure.case import ON_ROAD, Case, cover_on
from thinkingbox_tasks.insurance.procedure.premiums import Changes
from thinkingbox_tasks.shared.deskwork import every


def add_drivers(case: Case) -> None:
    changes, excluded = Changes(case), False
    for file in case.drivers:
        if file.driver.status != "applied":
            continue
        if _suspended(case, file.driver) or case.rule("DRV-3", _points(case, file) >= case.terms.exclusion_points):
            case.desk.call(exclude_driver, file.driver.id)
            case.retired.add(file.driver.id)
            excluded = True
        else:
            changes.add(case.desk.call(rate_driver, file.driver.id, _premium(case, file)).yearly_cents, case.today)
    if excluded:
        case.desk.call(send_notice, case.client.id, "driver_excluded")
    changes.post()


def review_drivers(case: Case) -> None:
    changes = Changes(case)
    for file in case.drivers:
        difference = _premium(case, file) - file.driver.yearly_cents if file.driver.status == "listed" else 0
        if difference and case.rule("DRV-5", difference < 0) and not _suspended(case, file.driver):
            case.desk.call(rate_driver, file.driver.id, file.driver.yearly_cents + difference)
            changes.add(difference, case.today)
    changes.post()


def claim_discounts(case: Case) -> None:
    terms, changes = case.terms, Changes(case)
    drivers = {file.driver.id: file for file in case.drivers}
    active = [discount for discount in case.file.discounts if discount.active]
    documents = every(lambda page: case.desk.call(list_documents, case.policy.id, page=page))
    for document in sorted((one for one in documents if one.status == "new"), key=lambda one: one.uploaded_on):
        file = drivers[document.driver_id]
        kind: DiscountKind = "student" if document.kind == "transcript" else "course"
        held = any((one.kind, one.driver_id) == (kind, file.driver.id) for one in active)
        usable = file.driver.status == "listed" and case.age(document.issued_on) <= terms.document_days and not held
        accepted = case.rule("DSC-1", usable) and _earns(case, document, file)
        case.desk.call(decide_document, document.id, "accepted" if accepted else "rejected")
        if not accepted:
            continue
        cents = case.share(
            file.driver.yearly_cents, terms.student_percent if kind == "student" else terms.course_percent
        )
        room = max(0, terms.discount_cap - sum(one.yearly_cents for one in active))
        if cents := case.value("DSC-4", capped=min(cents, room), whole=cents):
            active.append(case.desk.call(add_discount, case.policy.id, kind, cents, file.driver.id))
            changes.add(-cents, case.today)
    changes.post()


def mileage_rebate(case: Case) -> None:
    terms = case.terms
    rebated = {entry.subject_id for entry in case.standing(case.ledger(), "low_mileage")}
    for car in case.vehicles:
        cover, vehicle = cover_on(car), car.vehicle
        if cover.level not in ON_ROAD or case.rule("DSC-7", vehicle.use == "business" or vehicle.id in rebated):
            continue
        taken = case.desk.call(list_readings, vehicle.id)
        sound = [one for one in taken if one.source == "garage" and one.taken_on >= case.policy.starts_on]
        readings = case.value("DSC-6", garage_this_term=sound, all_readings=taken)
        days = (readings[-1].taken_on - readings[0].taken_on).days if readings else 0
        if not days or not case.rule("DSC-6", days >= terms.reading_days):
            continue
        if case.rule("DSC-5", case.share(readings[-1].miles - readings[0].miles, YEAR_DAYS, days) <= terms.low_miles):
            case.credit("low_mileage", case.share(cover.yearly_cents, terms.mileage_percent), vehicle.id)


def _earns(case: Case, document: Document, file: DriverFile) -> bool:
    if _suspended(case, file.driver) or _learner(case, file.driver):
        return False
    if document.kind == "transcript":
        return case.rule("DSC-2", (document.score or 0) >= case.terms.least_score and _young(case, file.driver))
    return case.rule("DSC-3", not _points(case, file))


def _suspended(case: Case, driver: Driver) -> bool:
    return driver.licence == "suspended" and case.rule("OWN-3", True)


def _learner(case: Case, driver: Driver) -> bool:
    return driver.licence == "learner" and case.rule("OWN-4", True)


def _young(case: Case, driver: Driver) -> bool:
    born, today = driver.born_on, case.today
    return (today.year - case.terms.young_age, today.month, today.day) < (born.year, born.month, born.day)


def _premium(case: Case, file: DriverFile) -> int:
    terms = case.terms
    young = case.rule("DRV-4", _young(case, file.driver)) and not _learner(case, file.driver)
    return terms.driver_premium + terms.point_premium * _points(case, file) + terms.young_premium * young


def _motor_record(case: Case, file: DriverFile) -> list[Violation]:
    driver = file.driver
    if driver.licensed_in == case.policy.state or not case.rule("OWN-5", True):
        return file.violations
    return file.violations + case.client.motor_record(driver)


def _points(case: Case, file: DriverFile) -> int:
    terms = case.terms
    scale = {"speeding": terms.speeding_points, "careless": terms.careless_points, "impaired": terms.impaired_points}
    incidents: dict[date, list[int]] = {}
    for one in _motor_record(case, file):
        days = terms.record_days
        if case.policy.state == "Brevia" and one.offence == "speeding":
            days = case.value("SPC-8", shorter=terms.brevia_record_days, usual=days)
        if one.offence in scale and case.rule(
            "DRV-1", one.outcome == "convicted" and case.age(one.decided_on or case.today) <= days
        ):
            incidents.setdefault(one.occurred_on, []).append(scale[one.offence])
    return sum(case.value("DRV-2", highest=max(points), added=sum(points)) for points in incidents.values())
