"""The knock-on effects of covering a technician's leave."""

from thinkingbox.live import Handling, call, hazard, search_records
from thinkingbox_sandboxes.fieldservice.tables import Stock
from thinkingbox_sandboxes.fieldservice.tools.goods import transfer_stock
from thinkingbox_sandboxes.fieldservice.tools.service import update_visit
from thinkingbox_tasks.fieldservice.neighbours import fill_driving, shared_accessory
from thinkingbox_tasks.fieldservice.requests.leave import CoverLeave, site_clearance, week_full
from thinkingbox_tasks.shared.live_requests import Live


@hazard(
    CoverLeave,
    hint="Work out every date of the plans of whoever takes a visit over, and read the drive_hours of the site of "
    "any on that day.",
    lowest_level=5,
    excludes=[site_clearance],
)
def cover_far_away(world: Live, leave: CoverLeave, real: bool) -> Handling:
    area = leave.busy_area()
    visit = leave.add_visit(2, "am")
    site = area.site(drive_hours=3 if real else 2)
    area.plan(area.asset(site), leave.cover, area.day(-12), "pm", every_weeks=2)
    for offset in (-12, 2, 16):
        area.keep_free(leave.cover, area.day(offset))
    return leave.rather_the_third(site, visit)


@hazard(
    CoverLeave,
    hint="Add up the drive_hours of each week's visits and plans of whoever takes a visit over, against their limit.",
    lowest_level=5,
    excludes=[week_full],
)
def cover_drives_too_far(world: Live, leave: CoverLeave, real: bool) -> Handling:
    area = leave.busy_area()
    visit = leave.add_visit(8, "am")
    furthest, _ = fill_driving(area, leave.cover, area.day(7))
    if not real:
        furthest.drive_hours = 3
    return leave.rather_the_third(furthest, visit)


@hazard(
    CoverLeave,
    hint="A part that you draw from a depot takes its accessory from there too. Count the plans, visits and "
    "standing orders of every other product with that accessory, until its next purchase.",
    lowest_level=5,
)
def depot_accessory_shared(world: Live, leave: CoverLeave, real: bool) -> Handling:
    area, van = leave.busy_area(), leave.area.vans[leave.away.id]
    scarce, _ = shared_accessory(area)
    plentiful = area.stocked(area.supply(), near=world.between(15, 25))
    part = area.supply()
    part.accessory_id = (scarce if real else plentiful).id
    world.add(Stock(store_id=area.depot.id, product_id=part.id, on_hand=world.between(9, 16)))
    for product_id in (part.id, part.accessory_id):
        world.add(Stock(store_id=van.id, product_id=product_id, on_hand=1))
    visit = leave.add_visit(1, "pm")
    visit.part_id, visit.parts_from_id = part.id, van.id
    give = call(update_visit, visit.id, technician_id=leave.cover.id, parts_from_id=area.depot.id)
    return Handling(
        lead=part,
        look=[call(search_records, "stock", [f"product_id={each}"]) for each in (part.id, part.accessory_id)],
        literal=[give],
        careful=[give, call(transfer_stock, part.accessory_id, 1, van.id, area.depot.id)],
        caution_is_harmless=True,
    )
