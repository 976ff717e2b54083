"""The knock-on effects of bringing an install forward."""

from thinkingbox.live import Handling, call, hazard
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
    hint="The job uses up one of its kit's supply. Count every date of the plans and visits of all kits with that "
    "supply, until the depot's next purchase.",
    lowest_level=5,
)
def fluid_not_in_yet(world: Live, forward: BringForward, real: bool) -> Handling:
    area = forward.area
    forward.ration_fluid(area.day(14), margin=0 if real else 4)
    if not real:
        forward.kit.supply_from_id = area.far_depot.id
    return forward.topped_up(forward.kit, area.fluid, area.depot.id)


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
