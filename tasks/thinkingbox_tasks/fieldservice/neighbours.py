"""The other customers' work that shares a workshop, a stock, a feed or a technician's week with a request."""

from datetime import date, timedelta

from thinkingbox_sandboxes.fieldservice.tables import (
    Asset,
    Kit,
    Order,
    Plan,
    Product,
    Site,
    Stock,
    Technician,
    Visit,
    Workshop,
)
from thinkingbox_sandboxes.shared.dates import DAY, recurrences
from thinkingbox_tasks.fieldservice.area import Area

WEEK = timedelta(weeks=1)
RESTOCK_DAY = 35
"""The Monday, counted from today, on which a purchase ends a shortage."""


def fill_workshop(area: Area, workshop: Workshop, monday: date) -> Order:
    """Take up a workshop's week with the machines of four products, and return an order that could leave earlier."""
    world = area.world
    products = [area.stocked(area.machine(workshop_id=workshop.id), near=world.between(14, 22)) for _ in range(4)]
    order = area.order(area.site(), products[0], monday, quantity=2)
    area.loan(area.loan_unit(products[0]), area.site(), world.day(-9), monday + 3 * DAY)
    area.quote(area.site(), products[0], monday + WEEK, quantity=2, status="sent")
    next_on = monday + DAY - WEEK
    dealer = area.standing_order(area.site(), products[1], next_on, quantity=2, every_weeks=1)
    area.account_of(world.find(Site, id=dealer.site_id)[0]).credit_limit = 150_000
    first = area.quote(area.site(), products[2], monday + DAY, quantity=world.between(4, 6))
    rest = workshop.units_a_week - order.quantity - 1 - dealer.quantity - first.quantity
    last = area.quote(area.site(), products[3], monday + 2 * DAY, quantity=rest)
    area.account_of(world.find(Site, id=last.site_id)[0]).credit_limit = 150_000
    return order


def use_kits(area: Area, weekdays: tuple[int, ...]) -> None:
    """Plant a kit for each of these weekdays, with a plan that uses it every week."""
    technician = area.technician()
    for weekday in weekdays:
        next_on = area.world.day(weekday if weekday > 0 else 7)
        area.plan(area.asset(), technician, next_on, "pm", every_weeks=1, kit_id=area.kit().id)


def fluid_needed(area: Area, before: date) -> int:
    """Count the jobs before a day whose kits draw their fluid from the near depot."""
    world = area.world
    days = []
    for kit in world.find(Kit, supply_id=area.fluid.id, supply_from_id=area.depot.id):
        days += [visit.day for visit in world.find(Visit, kit_id=kit.id, status="booked")]
        for plan in world.find(Plan, kit_id=kit.id):
            days += recurrences(plan.next_on, plan.every_weeks, before)
    return sum(day < before for day in days)


def shared_accessory(area: Area) -> tuple[Product, Stock]:
    """Plant an accessory of several products, whose plans and orders need all of it until the depot is restocked."""
    world, technician, store = area.world, area.technician(), area.depot
    accessory = area.supply()
    accessory.name = f"{accessory.name.split()[0]} fitting pack F{world.between(10, 99)}"
    accessory.price = world.between(12, 30)
    parts = [area.supply() for _ in range(4)]
    for part in parts:
        part.accessory_id = accessory.id
        world.add(Stock(store_id=store.id, product_id=part.id, on_hand=world.between(14, 25)))
        world.add(Stock(store_id=area.far_depot.id, product_id=part.id, on_hand=world.between(5, 12)))
    area.visit(area.asset(), technician, world.day(9), "am", work="repair", part_id=parts[0].id, parts_from_id=store.id)
    needed = 1
    for part, first, every_weeks in ((parts[1], 8, 1), (parts[2], 4, 2)):
        plan = area.plan(area.asset(), technician, world.day(first), "pm", every_weeks=every_weeks)
        plan.part_id, plan.parts_from_id = part.id, store.id
        needed += len(recurrences(plan.next_on, every_weeks, world.day(RESTOCK_DAY - 1)))
    standing = area.standing_order(area.site(), parts[3], world.day(2), every_weeks=2, quantity=world.between(3, 4))
    needed += 3 * standing.quantity
    area.purchase(accessory, 30, world.day(RESTOCK_DAY))
    world.add(Stock(store_id=area.far_depot.id, product_id=accessory.id, on_hand=world.between(12, 20)))
    return accessory, world.add(Stock(store_id=store.id, product_id=accessory.id, on_hand=needed))


def fill_driving(area: Area, technician: Technician, monday: date) -> tuple[Site, Visit]:
    """Use up a technician's driving for a week with five jobs, none on Tuesday. Return the furthest site, and Friday's job."""
    for offset in range(5):
        area.keep_free(technician, monday + offset * DAY)
    for offset in (-11, 17):
        area.keep_free(technician, monday + offset * DAY)
    furthest = area.site(drive_hours=6)
    area.plan(area.asset(furthest), technician, monday - 11 * DAY, "am", every_weeks=2)
    near = [area.asset(area.site(drive_hours=2)) for _ in range(3)]
    technician.drive_hours_a_week = area.world.between(17, 18)
    area.visit(area.asset(area.site(drive_hours=technician.drive_hours_a_week - 12)), technician, monday, "am")
    area.visit(near[0], technician, monday + 2 * DAY, "am", work="repair")
    area.plan(near[1], technician, monday + 2 * DAY, "pm")
    return furthest, area.visit(near[2], technician, monday + 4 * DAY, "am", due_by=monday + 4 * DAY)


def feed_others(area: Area, feeder: Asset, site: Site) -> Asset:
    """Have a machine feed two at its site, one of which feeds two in other labs. Return one of the last."""
    area.asset(site, fed_by_id=feeder.id)
    between = area.asset(site, area.feeder("distribution tank"), fed_by_id=feeder.id)
    area.asset(fed_by_id=between.id)
    return area.asset(fed_by_id=between.id)


def fill_bay(area: Area, bay: Site, ship_on: date) -> Site:
    """Have a site take in goods for five others, four of which fill the day after `ship_on`. Return one of the four."""
    bay.deliveries_a_day = 4
    goods = area.stocked(area.supply("consumable"), near=60)
    tenants = [area.site(goods_in_at_id=bay.id) for _ in range(5)]
    area.order(tenants[0], goods, ship_on - 5 * DAY)
    area.quote(tenants[1], goods, ship_on)
    for tenant, every_weeks in zip(tenants[2:], (2, 1, 3), strict=True):
        earlier = ship_on - every_weeks * WEEK
        next_on = earlier if earlier > area.world.today else ship_on
        area.standing_order(tenant, goods, next_on, every_weeks=every_weeks, within_days=1)
    return tenants[-1]


def plant_ordinary_work(area: Area, site: Site, kit: Kit | None) -> None:
    """Surround a request with work of the sorts that its hazards use, all of which has room to spare."""
    world, technician = area.world, area.technician()
    use_kits(area, (1,))
    if kit:
        for offset in (7, 9, 21, 23):
            area.visit(area.asset(), technician, area.day(offset), "am", kit_id=kit.id)
    feeder = area.asset(site, area.feeder("air compressor"))
    area.visit(area.asset(site, fed_by_id=feeder.id), technician, world.day(1), "am")
    area.quote(area.site(goods_in_at_id=site.id), area.fluid, world.day(world.pick(9, 17)), status="declined")
    account = area.account_of(site)
    for _ in range(2):
        product = area.stocked(area.machine(kit_days=world.between(1, 3)), near=world.between(6, 15))
        area.order(area.site(), product, world.day(world.pick(1, 2, 3) + 7 * world.between(0, 4)))
        member = area.site(area.member_account(account).id)
        area.quote(member, product, world.day(world.pick(8, 16, 24)), status=world.pick("sent", "declined"))
    for colleague in area.crew:
        day = world.day(world.pick(36, 37, 38, 39))
        if area.is_free(colleague, day, "am") and area.is_free(colleague, day, "pm"):
            area.visit(area.asset(area.site(drive_hours=world.between(3, 4))), colleague, day, "am")
            area.keep_free(colleague, day)
