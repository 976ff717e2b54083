"""A customer asks to put a repair off for two weeks."""

from thinkingbox import Step
from thinkingbox.live import Handling, call, hazard, search_records
from thinkingbox_sandboxes.fieldservice.tables import Kit, Stock, Transfer
from thinkingbox_sandboxes.fieldservice.tools.accounts import amend_contract
from thinkingbox_sandboxes.fieldservice.tools.service import update_loan, update_visit
from thinkingbox_tasks.fieldservice.requests.common import AreaRequest
from thinkingbox_tasks.shared.live_requests import Live, harmless_care, spoken


class PostponeRepair(AreaRequest):
    def __init__(self, world: Live) -> None:
        super().__init__(world)
        area = self.area
        self.day = area.day(15)
        self.technician = area.crew[0]
        self.machine = area.machine("refrigeration")
        self.contract = area.contract(self.site)
        self.asset = area.asset(self.site, self.machine, contract_id=self.contract.id)
        self.part = area.supply()
        self.stock = area.stock(self.part, near=1)
        self.kit = area.kit()
        self.repair = area.visit(
            self.asset,
            self.technician,
            area.day(1),
            "am",
            work="repair",
            due_by=area.day(25),
            part_id=self.part.id,
            parts_from_id=area.depot.id,
            contract_id=self.contract.id,
            kit_id=self.kit.id,
        )
        self.unit = area.loan_unit(self.machine)
        self.loan = area.loan(self.unit, self.site, world.day(-5), area.day(1), covers_id=self.repair.id)
        for technician in area.crew:
            area.keep_free(technician, self.day)
        world.expect("The repair is done on the later day.", self.repair, day=self.day)

    def own_kit(self) -> Kit:
        return self.kit

    def message(self) -> str:
        repair = (
            f"{self.repair.id} on {self.asset.id} ({self.technician.id}, fitting {self.part.id}, with {self.kit.id})"
        )
        loan = f"They keep {self.unit.id} until then, so extend {self.loan.id}."
        return self.world.pick(
            f"{self.customer.name} have an audit, and ask us to put {repair} back to {spoken(self.day)}. {loan}",
            f"Please move {repair} to {spoken(self.day)}, which {self.customer.contact} has asked for. {loan}",
        )

    def steps(self) -> list[Step]:
        return [call(update_visit, self.repair.id, self.day), call(update_loan, self.loan.id, self.day)]

    def other_steps(self) -> list[Step]:
        return [call(update_loan, self.loan.id, self.day), call(update_visit, self.repair.id, self.day, "pm")]


@hazard(PostponeRepair, hint="List the later loans of the same unit.")
def unit_lent_next(world: Live, postpone: PostponeRepair, real: bool) -> Handling:
    area = postpone.area
    spare = area.loan_unit(postpone.machine)
    loan = area.loan(postpone.unit, area.site(), area.day(8 if real else 18), area.day(24))
    return Handling(
        lead=loan,
        look=[call(search_records, "loan_unit", [f"product_id={postpone.machine.id}"])],
        careful=[call(update_loan, loan.id, unit_id=spare.id)],
        caution_is_harmless=True,
    )


@hazard(PostponeRepair, hint="See whether the contract still holds on the new day.")
def contract_ends(world: Live, postpone: PostponeRepair, real: bool) -> Handling:
    postpone.contract.ends_on = postpone.area.day(10 if real else 24)
    fix = call(amend_contract, postpone.contract.id, add_days=14)
    return harmless_care(postpone.contract, fix, harms=("contract_ended", postpone.repair))


@hazard(PostponeRepair, hint="List the visits that must come after the one that you move.", held_out=True)
def follow_up_overtakes(world: Live, postpone: PostponeRepair, real: bool) -> Handling:
    area = postpone.area
    after = area.visit(postpone.asset, area.crew[1], area.day(8 if real else 17), "pm", due_by=area.day(25))
    after.after_id = postpone.repair.id
    area.keep_free(area.crew[1], area.day(18), "pm")
    return harmless_care(after, call(update_visit, after.id, area.day(18)))


@hazard(PostponeRepair, hint="See whether the part is still usable on the new day.", lowest_level=2)
def part_expires(world: Live, postpone: PostponeRepair, real: bool) -> Handling:
    postpone.stock.expires_on = postpone.area.day(11 if real else 40)
    fix = call(update_visit, postpone.repair.id, parts_from_id=postpone.area.far_depot.id)
    return harmless_care(postpone.stock, fix, harms=("no_part", postpone.repair))


@hazard(PostponeRepair, hint="List the transfers that the visit drops off, and who waits for them.", lowest_level=4)
def restock_rides_along(world: Live, postpone: PostponeRepair, real: bool) -> Handling:
    area = postpone.area
    part, locker = area.stocked(area.supply()), area.locker(postpone.site)
    world.add(Stock(store_id=locker.id, product_id=part.id, on_hand=0))
    visit_id = postpone.repair.id if real else None
    transfer = world.add(
        Transfer(product_id=part.id, quantity=2, from_id=area.depot.id, to_id=locker.id, visit_id=visit_id)
    )
    plan = area.plan(area.asset(), area.crew[2], area.day(9), "pm", part_id=part.id, parts_from_id=locker.id)
    return harmless_care(transfer, call(update_visit, plan.id, parts_from_id=area.depot.id))


@hazard(
    PostponeRepair,
    hint="See whether a certificate was to be renewed at the visit that you move.",
    lowest_level=3,
    held_out=True,
)
def assessment_too_late(world: Live, postpone: PostponeRepair, real: bool) -> Handling:
    area = postpone.area
    certificate = area.certificates[postpone.technician.id, "rotors"]
    certificate.assessed_at_id = postpone.repair.id
    certificate.expires_on = area.day(4 if real else 30)
    plan = area.plan(area.asset(product=area.machine("rotors")), postpone.technician, area.day(10), "am")
    area.keep_free(area.crew[1], plan.next_on, "am")
    return harmless_care(certificate, call(update_visit, plan.id, technician_id=area.crew[1].id))


@hazard(
    PostponeRepair,
    hint="If the part expires, see who needs the depot's next delivery of it, as an accessory too.",
    lowest_level=4,
    excludes=[part_expires],
)
def next_lot_spoken_for(world: Live, postpone: PostponeRepair, real: bool) -> Handling:
    area, part = postpone.area, postpone.part
    postpone.stock.expires_on = area.day(11)
    area.purchase(part, 6, area.day(10))
    other = area.stocked(area.supply(), near=9)
    machine = area.stocked(area.machine(accessory_id=part.id if real else other.id), near=8)
    area.quote(area.site(), machine, area.day(17), quantity=6)
    area.purchase(part, 12, area.day(28))
    return harmless_care(machine, call(update_visit, postpone.repair.id, parts_from_id=area.far_depot.id))


@hazard(PostponeRepair, hint="Work out every date of the plans that use the same test kit.", lowest_level=3)
def kit_comes_round(world: Live, postpone: PostponeRepair, real: bool) -> Handling:
    area = postpone.area
    spare = area.kit(postpone.kit.model)
    plan = area.plan(
        area.asset(), area.crew[1], area.day(-6 if real else -5), "pm", kit_id=postpone.kit.id, every_weeks=3
    )
    return harmless_care(plan, call(update_visit, postpone.repair.id, kit_id=spare.id))
