"""What the clinic's requests have in common."""

from dataclasses import replace
from datetime import date

from thinkingbox import Step, Table
from thinkingbox.live import Handling, Request, call, search_records
from thinkingbox_sandboxes.clinic.tables import Activity, Product, Store
from thinkingbox_sandboxes.clinic.tools.diary import assign_resource
from thinkingbox_sandboxes.clinic.tools.supplies import transfer_stock
from thinkingbox_tasks.clinic.routine import Routine
from thinkingbox_tasks.clinic.site import Clinic
from thinkingbox_tasks.shared.live_requests import Live


class ClinicRequest(Request):
    """A request about a site of its own."""

    def __init__(self, world: Live) -> None:
        self.world = world
        self.clinic = Clinic(world)

    def finish(self) -> None:
        Routine(self.clinic, self.clinic.routine_hours, patients=10, products=2).plant(appointments=20, repeating=3)

    def look(self) -> list[Step]:
        return [self.list_here("clinician"), self.list_here("room")]

    def list_here(self, table: str) -> Step:
        return call(search_records, table, [f"site_id={self.clinic.site.id}"])

    def reassigned(self, lead: Table, activity: Activity, resource: Table, *, harmless: bool = True) -> Handling:
        """Return the handling of a booking or an outreach that may need another of the site's resources."""
        return Handling(
            lead=lead,
            look=[self.list_here(str(type(resource).__tablename__))],
            careful=[call(assign_resource, activity.id, resource.id)],
            caution_is_harmless=harmless,
        )

    def topped_up(self, lead: Table, product: Product, store: Store, day: date, packs: int = 1) -> Handling:
        """Return the handling of a store that may run short, and that the central pharmacy can supply."""
        return Handling(
            lead=lead,
            look=[call(search_records, "lot", [f"product_id={product.id}"])],
            careful=[call(transfer_stock, product.id, packs, self.clinic.pharmacy.id, store.id, day)],
            caution_is_harmless=True,
        )


def after(step: Step, handling: Handling) -> Handling:
    """Return a handling that starts with a step which the hazard and its harmless twin both need."""
    return replace(handling, literal=[step], careful=[step, *handling.careful])


def named(row: Table) -> str:
    """Return a person or a thing as a colleague writes it, such as "Room B4 (ROM-123456)"."""
    return f"{vars(row)['name']} ({row.id})"
