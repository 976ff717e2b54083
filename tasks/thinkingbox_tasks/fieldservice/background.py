"""The everyday business that all field service tasks share. Nothing in it goes wrong by itself."""

from collections.abc import Sequence

from thinkingbox import Table, Terms, World
from thinkingbox_sandboxes.fieldservice.tables import (
    WEEKDAYS,
    Absence,
    Account,
    Asset,
    Carrier,
    Certificate,
    Chargeback,
    Contract,
    GoodsReturn,
    Inbound,
    Invoice,
    Kit,
    Loan,
    Order,
    PortalLink,
    Product,
    Record,
    Site,
    Stock,
    Store,
    Technician,
    Transfer,
    Visit,
)
from thinkingbox_sandboxes.shared.dates import recurrences, roll_forward
from thinkingbox_tasks.fieldservice.area import COURIER, FREIGHT, SLOTS, Area
from thinkingbox_tasks.shared.clutter import add_histories
from thinkingbox_tasks.shared.people import TOWNS

SUPPLIERS = ("Borealis Works", "Helix Instruments", "Meridian Supply", "Tundra Cold Chain")
_TERRITORIES = 16
_STAFF = ("a.novak", "j.rourke", "m.ibarra", "s.lockhart", "t.mbeki")
_HISTORY: dict[type[Table], Sequence[str]] = {
    Site: ("Sign in at reception.", "Lab coats are provided.", "Parking is behind the block.", "Lift is key-operated."),
    Visit: ("Reminder sent.", "Decontamination form is on file.", "Contact wants a call on the way."),
    Order: ("Acknowledgement sent.", "Customer's reference added.", "Price checked against the list."),
    Account: ("Statement sent.", "Annual review held.", "Remittance address updated."),
    Technician: ("Van serviced.", "New laptop issued.", "Safety briefing attended."),
    Product: ("Data sheet updated.", "New photo added.", "Tariff code checked."),
    Asset: ("Label replaced.", "Firmware noted.", "Room number added."),
    Contract: ("Signed copy filed.", "Contact confirmed."),
    Invoice: ("Receipt sent.", "Tax checked."),
}
_SIGNS: dict[tuple[type[Table], str], str] = {
    (Account, "parent_id"): "Another account was put under this one.",
    (Asset, "fed_by_id"): "Piped up to feed other machines.",
    (Certificate, "assessed_at_id"): "An assessor is coming along.",
    (GoodsReturn, "trade_in_for_id"): "Trade-in agreed.",
    (Kit, "supply_id"): "Approved for use in test kits.",
    (Loan, "collected_at_id"): "Bring the loan unit back.",
    (PortalLink, "standing_order_id"): "Linked to the customer's portal.",
    (Product, "accessory_id"): "Listed as an accessory of other products.",
    (Product, "replaced_by_id"): "Replaces a discontinued product.",
    (Site, "goods_in_at_id"): "Goods-in agreed to sign for other labs.",
    (Store, "site_id"): "One of our lockers was put in.",
    (Technician, "mentor_id"): "Took on a trainee.",
    (Transfer, "visit_id"): "There is stock to drop off.",
}
"""The line that a record has in its history if this column of another names it, so that no link shows at one end only."""
_TICKETS = (
    ("Copy of a certificate", "Could you send last year's calibration certificate again?"),
    ("New contact", "Please address paperwork to me from now on."),
    ("Thanks", "Your technician was very thorough. No reply needed."),
    ("Manual", "Is there a PDF of the user manual?"),
)


def dress(world: World[Terms]) -> None:
    rows = {row.id: row for row in world.planted if isinstance(row, Record)}
    for (table, column), line in _SIGNS.items():
        for named in {getattr(row, column) for row in rows.values() if isinstance(row, table)} & rows.keys():
            rows[named].history = [*rows[named].history, line]
    add_histories(world, _STAFF, _HISTORY)


def populate(world: World[Terms]) -> None:
    for name in world.random.sample(TOWNS, 4):
        world.add(Store(name=f"{name} depot", kind="depot"))
    world.add(Carrier(name=COURIER, working_days=1, max_kg=45))
    world.add(Carrier(name=FREIGHT, working_days=2, max_kg=900))
    for _ in range(_TERRITORIES):
        area = Area(world, crew=4)
        _plant_absences(area)
        sites = [area.site() for _ in range(5)]
        sites += [
            area.site(area.member_account(area.account_of(site)).id, goods_in_at_id=site.id) for site in sites[:3]
        ]
        products = [area.machine(), area.machine(), area.supply(), area.supply(), area.supply("consumable")]
        for product in products:
            area.stock(product, near=world.between(45, 70), far=world.between(0, 12))
        _plant_sales(area, sites, products)
        _plant_supply(area, sites, products)
        _plant_equipment(area, sites)
        _plant_plans(area, sites, products[2])
        area.fill_diaries(visits=9, plans=3)
    dress(world)


def _plant_sales(area: Area, sites: Sequence[Site], products: Sequence[Product]) -> None:
    world = area.world
    for site in sites:
        for _ in range(3):
            day = roll_forward(world.day(world.between(-25, 25)))
            product = world.pick(*products)
            order = area.order(site, product, day, status="open" if day > world.today else "delivered")
            if order.status == "delivered":
                area.invoice(site, product.name, product.price, order_id=order.id)
        standing = area.standing_order(site, products[-1], roll_forward(world.day(world.between(1, 55))))
        standing.every_weeks, standing.quantity = world.pick(4, 8, 13), world.between(1, 3)
        if world.between(1, 3) == 1:
            world.add(PortalLink(customer_id=site.customer_id, standing_order_id=standing.id, site_id=site.id))
        starts_on = roll_forward(world.day(world.between(3, 70)))
        area.quote(site, world.pick(*products), starts_on, status=world.pick("sent", "accepted", "declined"))
        area.ticket(site, *world.pick(*_TICKETS), age=world.between(1, 60))


def _plant_supply(area: Area, sites: Sequence[Site], products: Sequence[Product]) -> None:
    world = area.world
    for product in products:
        due_on = roll_forward(world.day(world.between(2, 40)))
        inbound = world.add(Inbound(supplier=world.pick(*SUPPLIERS), due_on=due_on, min_value=product.price * 2))
        area.purchase(product, world.between(4, 12), due_on, inbound_id=inbound.id)
        world.add(Transfer(product_id=product.id, quantity=2, from_id=area.depot.id, to_id=area.far_depot.id))
        for _ in range(2):
            _plant_money_back(area, world.pick(*sites), product)
    for _ in range(6):
        rare = area.supply()
        stock = area.stock(rare, near=world.between(0, 2), far=world.between(1, 9))
        stock.expires_on = world.pick(None, world.day(world.between(8, 90)))
        area.machine(accessory_id=rare.id)
        area.predecessor(world.pick(rare, *products))


def _plant_money_back(area: Area, site: Site, product: Product) -> None:
    world = area.world
    invoice = area.invoice(site, product.name, product.price)
    day = roll_forward(world.day(world.between(1, 25)))
    if world.pick(True, False):
        chargeback = world.add(Chargeback(invoice_id=invoice.id, amount=invoice.total, settles_on=day, status="upheld"))
        if world.pick(True, False):
            chargeback.status = "withdrawn"
    else:
        goods = GoodsReturn(
            customer_id=site.customer_id, product_id=product.id, store_id=area.depot.id, expected_on=day
        )
        goods.invoice_id, goods.refund_on_receipt = invoice.id, world.pick(True, False)
        world.add(goods)


def _plant_equipment(area: Area, sites: Sequence[Site]) -> None:
    world = area.world
    for site in sites[4:]:
        first_day = world.day(world.between(-20, 25))
        area.loan(area.loan_unit(area.common_model), site, first_day, world.day(world.between(26, 40)))
    locker = area.locker(sites[0])
    for _ in range(3):
        stock = world.add(Stock(store_id=locker.id, product_id=area.supply().id, on_hand=world.between(3, 6)))
        stock.min_on_hand, stock.refill_from_id = world.between(1, 3), area.depot.id
    area.truck_round(world.pick(*WEEKDAYS)).min_load_kg = world.pick(0, 20, 30)
    area.technician(mentor_id=area.crew[0].id, visits_a_week=6)


def _plant_absences(area: Area) -> None:
    """Give each technician some days off, and a certificate that runs out soon but that none of their work needs."""
    world = area.world
    for technician in area.crew:
        area.certificates[technician.id, world.pick("refrigeration", "rotors")].expires_on = world.day(
            world.between(5, 60)
        )
        for _ in range(2):
            day = roll_forward(world.day(world.between(1, 40)))
            world.add(Absence(technician_id=technician.id, first_day=day, last_day=day))
            area.keep_free(technician, day)


def _plant_plans(area: Area, sites: Sequence[Site], part: Product) -> None:
    world = area.world
    for site in (*sites, *sites):
        technician, slot = world.pick(*area.crew), world.pick(*SLOTS)
        next_on, every_weeks = roll_forward(world.day(world.between(1, 26))), world.pick(2, 3, 4, 6)
        days = recurrences(next_on, every_weeks, world.day(42))
        if all(area.is_free(technician, day, slot) for day in days):
            contract = area.contract(site, visits_left=len(days) + world.between(0, 3))
            feeder = area.asset(site, contract_id=contract.id)
            asset = world.pick(feeder, area.asset(site, fed_by_id=feeder.id))
            plan = area.plan(asset, technician, next_on, slot, every_weeks=every_weeks, contract_id=contract.id)
            if world.pick(True, False):
                plan.kit_id = area.kit().id
            else:
                plan.part_id, plan.parts_from_id = part.id, area.depot.id
