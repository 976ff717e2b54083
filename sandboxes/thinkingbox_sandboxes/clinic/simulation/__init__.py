"""How the clinic group runs on.

A visit that lacks one thing still takes all else that it needs, so that one obstacle never hides another.
"""

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.clinic.simulation.calendar import Closures, visits_by_day
from thinkingbox_sandboxes.clinic.simulation.equipment import Equipment
from thinkingbox_sandboxes.clinic.simulation.patients import Patients
from thinkingbox_sandboxes.clinic.simulation.pharmacy import Pharmacy
from thinkingbox_sandboxes.clinic.simulation.staff import Staff
from thinkingbox_sandboxes.clinic.tables import Payer, Procedure, Store
from thinkingbox_sandboxes.shared.dates import is_business_day

_WAREHOUSE_CAPACITY = 10_000


def only_looks_up(row: Table, column: str) -> bool:
    """Tell whether a row is one that all sites share without competing for it.

    The central pharmacy's lots bear on each other only when a delivery needs room there. Transfers out of it do
    compete for its cold boxes, but no site has one in its routine.
    """
    if isinstance(row, Store):
        return row.capacity >= _WAREHOUSE_CAPACITY and column != "to_id"
    return isinstance(row, Procedure | Payer)


def run(future: Future[Terms]) -> None:
    closures = Closures(future)
    staff, patients = Staff(future, closures), Patients(future)
    equipment, pharmacy = Equipment(future, closures), Pharmacy(future, closures)
    visits_on = visits_by_day(future)
    for day in future.days():
        pharmacy.start_day()
        for visit in visits_on[day]:
            for department in (staff, patients, equipment, pharmacy):
                for kind, why, because in department.serve(visit):
                    text = f"{visit.row.id} could not go ahead: {why}"
                    future.incident(kind, visit.row, text, because=[*because, *visit.rows])
        patients.run_shuttles(visits_on[day])
        if is_business_day(day):
            equipment.sterilise()
