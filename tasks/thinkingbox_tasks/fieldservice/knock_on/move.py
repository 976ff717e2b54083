"""The knock-on effects of a customer's move."""

from thinkingbox.live import Handling, call, hazard, search_records
from thinkingbox_sandboxes.fieldservice.tables import Stock
from thinkingbox_sandboxes.fieldservice.tools.accounts import update_asset
from thinkingbox_sandboxes.fieldservice.tools.goods import update_order
from thinkingbox_sandboxes.fieldservice.tools.service import update_visit
from thinkingbox_tasks.fieldservice.neighbours import fill_bay, fill_driving
from thinkingbox_tasks.fieldservice.requests.move import MoveSite, dock_shared
from thinkingbox_tasks.shared.live_requests import Live, harmless_care


@hazard(
    MoveSite,
    hint="For each machine at the old site, list the assets that it feeds: one may be in a lab that stays.",
    lowest_level=5,
)
def feeds_a_neighbour(world: Live, move: MoveSite, real: bool) -> Handling:
    area = move.busy_area()
    purifier = area.feeder()
    feeder = area.asset(move.site, purifier)
    for _ in range(2):
        area.asset(move.site, fed_by_id=feeder.id)
        area.asset(move.site, area.machine())
    neighbour = area.site()
    standby = area.asset(neighbour, purifier)
    fed = area.asset(neighbour, fed_by_id=(feeder if real else standby).id)
    if real:
        feeder.history = ["Spare outlet connected."]
    return Handling(
        lead=feeder,
        look=[call(search_records, "asset", [f"site_id={neighbour.id}"])] if real else [],
        careful=[call(update_asset, fed.id, fed_by_id=standby.id)],
        caution_is_harmless=True,
    )


@hazard(
    MoveSite,
    hint="List the sites whose goods are taken in at the new site, and count all their deliveries on each day, with"
    " every date of their standing orders.",
    lowest_level=5,
    excludes=[dock_shared],
)
def tenants_fill_the_bay(world: Live, move: MoveSite, real: bool) -> Handling:
    area, bay = move.busy_area(), move.new_site
    tenant = fill_bay(area, bay, area.day(22))
    if not real:
        tenant.goods_in_at_id = None
    order = move.movable(area.order(move.site, move.supplies, area.day(22)))
    later = call(update_order, order.id, site_id=bay.id, ship_on=area.day(23))
    return Handling(lead=tenant, literal=[move.redirect(order)], careful=[later], caution_is_harmless=True)


@hazard(
    MoveSite,
    hint="List the stores inside the old site, the kits that draw their supply from them, and those kits' plans.",
    lowest_level=5,
)
def locker_supplies_a_kit(world: Live, move: MoveSite, real: bool) -> Handling:
    area = move.busy_area()
    elsewhere = area.site()
    locker = area.locker(move.site if real else elsewhere)
    for product in (area.stocked(area.supply()), area.fluid, area.stocked(area.supply())):
        world.add(Stock(store_id=locker.id, product_id=product.id, on_hand=world.between(6, 12)))
    kit = area.kit()
    kit.supply_from_id = locker.id
    spare = area.kit(kit.model)
    plan = area.plan(area.asset(), area.technician(), area.day(-5), "am", every_weeks=3, kit_id=kit.id)
    return harmless_care(locker, call(update_visit, plan.id, kit_id=spare.id))


@hazard(
    MoveSite,
    hint="The new site is a longer drive. Add up the drive_hours of the week of each technician who is to go there,"
    " against their limit.",
    lowest_level=5,
)
def longer_drive(world: Live, move: MoveSite, real: bool) -> Handling:
    area = move.busy_area()
    technician = area.technician()
    move.site.drive_hours, move.new_site.drive_hours = 1, 2 if real else 1
    fill_driving(area, technician, area.day(7))
    technician.drive_hours_a_week += 1
    visit = area.visit(area.asset(move.site), technician, area.day(8), "am")
    area.keep_free(area.crew[0], visit.day, "am")
    return harmless_care(move.new_site, call(update_visit, visit.id, technician_id=area.crew[0].id))
