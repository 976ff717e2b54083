"""A repair that was booked for weeks ahead has become urgent."""

from thinkingbox import Step
from thinkingbox.live import Handling, call, hazard
from thinkingbox_sandboxes.fieldservice.tables import Absence, Kit, Stock
from thinkingbox_sandboxes.fieldservice.tools.accounts import amend_contract
from thinkingbox_sandboxes.fieldservice.tools.service import update_visit
from thinkingbox_tasks.fieldservice.requests.common import AreaRequest
from thinkingbox_tasks.shared.live_requests import Live, harmless_care, spoken


class UrgentRepair(AreaRequest):
    def __init__(self, world: Live) -> None:
        super().__init__(world)
        area = self.area
        self.day = world.day(world.pick(3, 4))
        self.technician = area.crew[1]
        self.contract = area.contract(self.site)
        self.asset = area.asset(self.site, area.feeder(), contract_id=self.contract.id)
        self.part = area.supply()
        self.depot_stock = area.stock(self.part, near=0, far=6)
        self.locker = area.locker(area.site())
        self.locker_stock = world.add(Stock(store_id=self.locker.id, product_id=self.part.id, on_hand=4))
        self.kit = area.kit()
        self.repair = area.visit(
            self.asset,
            area.crew[0],
            world.day(45),
            "am",
            work="repair",
            part_id=self.part.id,
            parts_from_id=area.far_depot.id,
            kit_id=self.kit.id,
            contract_id=self.contract.id,
        )
        for technician in area.crew:
            area.keep_free(technician, self.day)
        world.expect("The repair is done on the day that was promised.", self.repair, day=self.day)

    def own_kit(self) -> Kit:
        return self.kit

    def message(self) -> str:
        repair = f"{self.repair.id} (on {self.contract.id}, with {self.kit.id})"
        how = f"{self.technician.name} ({self.technician.id}) could go, with the {self.part.id} in {self.locker.id}."
        return self.world.pick(
            f"{self.asset.id} at {self.customer.name} is worse. I have promised {spoken(self.day)} for {repair}. {how}",
            f"{self.customer.name} cannot wait any longer with {self.asset.id}: {repair} must be {spoken(self.day)}. {how}",
        )

    def steps(self) -> list[Step]:
        return [call(update_visit, self.repair.id, self.day, None, self.technician.id, self.locker.id)]

    def other_steps(self) -> list[Step]:
        return [call(update_visit, self.repair.id, self.day, "pm", self.technician.id, self.locker.id)]


@hazard(UrgentRepair, hint="List the absences of the technician who is to go.")
def on_a_course(world: Live, repair: UrgentRepair, real: bool) -> Handling:
    day = repair.day if real else world.day(49)
    absence = world.add(Absence(technician_id=repair.technician.id, first_day=day, last_day=day, history=["Course."]))
    return harmless_care(absence, call(update_visit, repair.repair.id, technician_id=repair.area.crew[0].id))


@hazard(UrgentRepair, hint="List the visits that use the same test kit on the new day.")
def kit_in_use(world: Live, repair: UrgentRepair, real: bool) -> Handling:
    area = repair.area
    spare = area.kit(repair.kit.model)
    other = area.visit(area.asset(), area.crew[2], repair.day, "pm", kit_id=repair.kit.id if real else spare.id)
    fix = call(update_visit, other.id, kit_id=spare.id)
    return harmless_care(other, fix)


@hazard(UrgentRepair, hint="See whether the repair must come after another visit.")
def decontaminate_first(world: Live, repair: UrgentRepair, real: bool) -> Handling:
    area = repair.area
    first = area.visit(repair.asset, area.crew[2], world.day(44 if real else 1), "am", history=["Decontamination."])
    area.keep_free(area.crew[2], world.day(2), "am")
    repair.repair.after_id = first.id
    return harmless_care(first, call(update_visit, first.id, day=world.day(2)))


@hazard(UrgentRepair, hint="List the plans that draw the same part from the same store.", lowest_level=2)
def part_planned(world: Live, repair: UrgentRepair, real: bool) -> Handling:
    area = repair.area
    plan = area.weekly_need(repair.part, repair.locker if real else area.far_depot, area.crew[2], weekday=1)
    return harmless_care(plan, call(update_visit, plan.id, parts_from_id=area.far_depot.id))


@hazard(UrgentRepair, hint="Count the visits and plans that draw on the contract.", lowest_level=4)
def last_contract_visit(world: Live, repair: UrgentRepair, real: bool) -> Handling:
    area, contract = repair.area, repair.contract
    contract.visits_left = 5
    asset = area.asset(area.site(repair.account.id), contract_id=contract.id)
    plan = area.plan(asset, area.crew[0], world.day(9), "pm", contract_id=contract.id, every_weeks=1 if real else 2)
    return harmless_care(plan, call(amend_contract, contract.id, add_visits=2))


@hazard(
    UrgentRepair,
    hint="List the assets that the repaired machine feeds, and their work on that day.",
    lowest_level=3,
    held_out=True,
)
def stops_another(world: Live, repair: UrgentRepair, real: bool) -> Handling:
    area = repair.area
    other_feeder = area.asset(repair.site)
    fed = area.asset(repair.site, fed_by_id=repair.asset.id if real else other_feeder.id)
    plan = area.plan(fed, area.crew[2], repair.day, "am")
    area.keep_free(area.crew[2], plan.due_by, "am")
    return harmless_care(fed, call(update_visit, plan.id, day=plan.due_by))


@hazard(
    UrgentRepair,
    hint="See whether the locker is refilled when you take a part, and who needs the stock that refills it.",
    lowest_level=4,
    held_out=True,
    excludes=[part_planned],
)
def refill_drains_depot(world: Live, repair: UrgentRepair, real: bool) -> Handling:
    area, stock = repair.area, repair.locker_stock
    stock.min_on_hand, stock.refill_from_id = 4 if real else 2, area.depot.id
    repair.depot_stock.on_hand = 8
    area.weekly_need(repair.part, area.depot, area.crew[2], weekday=1)
    return harmless_care(stock, call(update_visit, repair.repair.id, parts_from_id=area.far_depot.id))
