"""What the field service requests have in common."""

from thinkingbox import Step, Table
from thinkingbox.live import Handling, Request, call, search_records
from thinkingbox_sandboxes.fieldservice.tables import Goods, Job
from thinkingbox_sandboxes.fieldservice.tools.goods import transfer_stock, update_order
from thinkingbox_sandboxes.fieldservice.tools.service import update_visit
from thinkingbox_tasks.fieldservice.area import Area
from thinkingbox_tasks.shared.live_requests import Live


class AreaRequest(Request):
    """A request of one customer's, in a territory of its own."""

    def __init__(self, world: Live) -> None:
        self.world = world
        self.area = Area(world)
        self.site = self.area.site()
        self.customer = self.area.customer_of(self.site)
        self.account = self.area.account_of(self.site)

    def finish(self) -> None:
        self.area.fill_diaries()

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
