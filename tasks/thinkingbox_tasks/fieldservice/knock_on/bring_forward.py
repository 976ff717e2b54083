"""The knock-on effects of bringing an install forward."""

from thinkingbox.live import Handling, call, hazard, search_records
from thinkingbox_sandboxes.fieldservice.tools.service import update_visit
from thinkingbox_tasks.fieldservice.requests.bring_forward import BringForward, kit_planned, slot_taken
from thinkingbox_tasks.shared.live_requests import Live, harmless_care


@hazard(
    BringForward,
    hint="Add up what the machine's workshop must test in the new shipping week: the orders, standing orders, "
    "quotes and returning loans of every product that names it.",
    lowest_level=5,
)
def workshop_week_full(world: Live, forward: BringForward, real: bool) -> Handling:
    return forward.tested_in_full_week(forward.machine, forward.area.day(0), real)


@hazard(
    BringForward,
    hint="See whether a plan just before the new day still has the kit: read the kit_days of its machine's product.",
    lowest_level=5,
    held_out=True,
    excludes=[kit_planned],
)
def kit_not_back(world: Live, forward: BringForward, real: bool) -> Handling:
    return forward.kit_left_on_test(forward.kit, forward.day, real)


@hazard(
    BringForward,
    hint="Work out every date of the installer's plans, and read the drive_hours of the site of any on the new day.",
    lowest_level=5,
    excludes=[slot_taken],
)
def installer_far_away(world: Live, forward: BringForward, real: bool) -> Handling:
    area, installer = forward.busy_area(), forward.area.crew[0]
    site = area.site(drive_hours=3 if real else 2)
    area.plan(area.asset(site), installer, area.day(3), "am", every_weeks=4)
    area.keep_free(installer, area.day(31))
    fix = call(update_visit, forward.install.id, technician_id=area.crew[1].id)
    return harmless_care(site, fix)


@hazard(
    BringForward,
    hint="Follow the new machine's feed up its whole chain, and list the repairs of each machine in it on the new day.",
    lowest_level=5,
)
def feed_under_repair(world: Live, forward: BringForward, real: bool) -> Handling:
    area = forward.busy_area()
    technician, plant_room = area.technician(), area.site()
    purifier = area.asset(plant_room, area.feeder())
    tank = area.asset(forward.site, area.feeder("distribution tank"), fed_by_id=purifier.id)
    area.visit(tank, technician, area.day(9), "am")
    repair = area.visit(purifier, technician, forward.day, "am", work="repair")
    if real:
        forward.asset.fed_by_id = tank.id
    return Handling(
        lead=forward.asset,
        look=[call(search_records, "visit", [f"asset_id={purifier.id}"])],
        careful=[call(update_visit, repair.id, day=area.day(4))],
        caution_is_harmless=True,
    )
