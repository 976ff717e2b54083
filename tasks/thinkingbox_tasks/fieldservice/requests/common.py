"""What the field service requests have in common."""

from datetime import date

from thinkingbox import Step, Table
from thinkingbox.live import Handling, Request, call, search_records
from thinkingbox_sandboxes.fieldservice.tables import Goods, Job, Kit, Product
from thinkingbox_sandboxes.fieldservice.tools.goods import transfer_stock, update_order
from thinkingbox_sandboxes.fieldservice.tools.service import update_visit
from thinkingbox_sandboxes.shared.dates import DAY
from thinkingbox_tasks.fieldservice.area import Area
from thinkingbox_tasks.fieldservice.neighbours import fill_workshop, fluid_needed, plant_ordinary_work, use_kits
from thinkingbox_tasks.shared.live_requests import Live, harmless_care


class AreaRequest(Request):
    """A request of one customer's, in a territory of its own."""

    def __init__(self, world: Live) -> None:
        self.world = world
        self.area = Area(world)
        self.site = self.area.site()
        self.customer = self.area.customer_of(self.site)
        self.account = self.area.account_of(self.site)
        self._is_busy = False
        self._fluid_margin: tuple[date, int] | None = None

    def busy_area(self) -> Area:
        """Return the area, which is to get more ordinary work. The hardest kinds of hazard call this."""
        self._is_busy = True
        return self.area

    def finish(self) -> None:
        area = self.area
        if self._is_busy:
            plant_ordinary_work(area, self.site, self.own_kit())
        if self._fluid_margin:
            restocked_on, margin = self._fluid_margin
            area.fluid_stock.on_hand = fluid_needed(area, restocked_on) + margin
        area.fill_diaries()

    def own_kit(self) -> Kit | None:
        """Return the kit of the visit that the request moves, if there is one."""
        return None

    def ration_fluid(self, restocked_on: date, margin: int) -> None:
        """Leave the near depot with this much more reference fluid than its kits need before a purchase arrives."""
        area = self.busy_area()
        use_kits(area, (2, 3, 4))
        area.purchase(area.fluid, 40, restocked_on)
        self._fluid_margin = restocked_on, margin

    def topped_up(self, lead: Table, product: Product, store_id: str) -> Handling:
        """Return the handling of a store that may be left one short, and that the far depot can supply."""
        return Handling(
            lead=lead,
            look=[call(search_records, "stock", [f"product_id={product.id}"])],
            careful=[call(transfer_stock, product.id, 1, self.area.far_depot.id, store_id)],
            caution_is_harmless=True,
        )

    def tested_in_full_week(self, machine: Product, monday: date, real: bool) -> Handling:
        """Fill the week of a workshop, which for a real hazard is the machine's, and return the handling."""
        area = self.busy_area()
        workshop = area.new_workshop()
        order = fill_workshop(area, workshop, monday)
        if real:
            machine.workshop_id = workshop.id
        return Handling(
            lead=machine,
            look=[call(search_records, "order", [f"product_id={order.product_id}"])] if real else [],
            careful=[call(update_order, order.id, ship_on=monday - 3 * DAY)],
            caution_is_harmless=True,
        )

    def kit_left_on_test(self, kit: Kit, day: date, real: bool) -> Handling:
        """Plant a plan that takes a kit two days before it is wanted, and may keep it, and return the handling."""
        area = self.busy_area()
        spare = area.kit(kit.model)
        slow, quick = (area.asset(product=area.machine(kit_days=days)) for days in (3, 2))
        asset = slow if real else quick
        plan = area.plan(asset, area.technician(), day - 2 * DAY, "am", kit_id=kit.id)
        return harmless_care(plan, call(update_visit, plan.id, kit_id=spare.id))

    def look(self) -> list[Step]:
        here = [f"territory_id={self.area.territory.id}"]
        return [call(search_records, "technician", here), call(search_records, "kit", here)]

    def supplied_from_afar(self, lead: Table, needy: Goods | Job) -> Handling:
        """Return the handling of an order or a job that the near depot may fail, and the far one can supply."""
        far = self.area.far_depot.id
        if isinstance(needy, Goods):
            product_id, source_id = needy.product_id, needy.store_id
            careful = call(update_order, needy.id, store_id=far)
        else:
            product_id, source_id = str(needy.part_id), str(needy.parts_from_id)
            careful = call(update_visit, needy.id, parts_from_id=far)
        return Handling(
            lead=lead,
            look=[call(search_records, "stock", [f"product_id={product_id}"])],
            careful=[careful],
            also_careful=[call(transfer_stock, product_id, 1, far, source_id)],
            caution_is_harmless=True,
        )
