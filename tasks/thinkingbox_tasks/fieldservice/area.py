"""One territory of the business, in which a request and its hazards, or the background, plant their records."""

from datetime import date, timedelta
from typing import Any, Literal

from thinkingbox import Terms, World
from thinkingbox_sandboxes.fieldservice.tables import (
    Account,
    Asset,
    Carrier,
    Certificate,
    Contract,
    Customer,
    Invoice,
    Kit,
    Loan,
    LoanUnit,
    Order,
    Plan,
    Product,
    Purchase,
    Quote,
    Site,
    Slot,
    StandingOrder,
    Stock,
    Store,
    Technician,
    Territory,
    Ticket,
    Visit,
    Workshop,
)
from thinkingbox_sandboxes.shared.dates import add_business_days, recurrences, roll_forward
from thinkingbox_tasks.shared.people import person, street, town

SKILLS = {
    "refrigeration": ("ultra-low freezer", "blood bank fridge"),
    "rotors": ("bench centrifuge", "microcentrifuge"),
    "pressure": ("autoclave", "water purifier"),
}
COURIER, FREIGHT = "Larkspur Express", "Drayhorse Freight"
KIT_MODELS = ("Thermal mapping set", "Laser tachometer", "Pressure calibrator")
SLOTS: tuple[Slot, ...] = ("am", "pm")
_MAKES = ("Borealis", "Cirrus", "Helix", "Meridian", "Nimbus", "Solace", "Tundra", "Vantage")
_PARTS = ("relay board", "lid latch", "gasket set", "drive belt", "temperature probe", "solenoid valve", "regulator")
_CONSUMABLES = ("filter cartridge", "printer roll", "test strips", "resin pack")
_GROUPS = ("Health Trust", "University", "Research Park", "Biosciences", "Diagnostics Group", "Institute")
_LABS = ("Pathology", "Genomics", "Toxicology", "Food Testing", "Vet Lab", "Haematology", "Soil Lab", "Cell Culture")
_DIARY_DAYS = 42


class Area:
    """A territory with its own crew. `day` counts from the Monday of the week that its request is about."""

    def __init__(self, world: World[Terms], crew: int = 3) -> None:
        self.world = world
        self.monday = world.day(world.pick(7, 14))
        self.territory = world.add(Territory(name=f"{town(world)} {world.pick('North', 'South', 'East', 'West')}"))
        self.depot, self.far_depot = world.random.sample(world.find(Store, kind="depot"), 2)
        self.courier = world.find(Carrier, name=COURIER)[0]
        self.freight = world.find(Carrier, name=FREIGHT)[0]
        self.vans: dict[str, Store] = {}
        self.certificates: dict[tuple[str, str], Certificate] = {}
        self._taken: set[tuple[str, date, Slot]] = set()
        self.crew = [self.technician() for _ in range(crew)]
        self.workshop = self.new_workshop()
        self.common_model = self.machine("pressure")
        self.fluid = self.supply("consumable")
        self.fluid.name = f"{world.pick(*_MAKES)} reference fluid R{world.between(10, 99)}"
        self.fluid_stock = self.stock(self.fluid, near=world.between(45, 60), far=world.between(20, 30))

    def day(self, offset: int) -> date:
        return self.monday + timedelta(days=offset)

    def technician(self, **fields: Any) -> Technician:
        world = self.world
        usual: dict[str, Any] = {"name": person(world).name, "drive_hours_a_week": world.between(17, 20)}
        technician = world.add(Technician(territory_id=self.territory.id, **(usual | fields)))
        van = Store(name=f"Van of {technician.name}", kind="van", technician_id=technician.id)
        self.vans[technician.id] = world.add(van)
        for skill in SKILLS:
            expires_on = world.day(world.between(70, 700))
            certificate = Certificate(technician_id=technician.id, skill=skill, expires_on=expires_on)
            self.certificates[technician.id, skill] = world.add(certificate)
        return technician

    def new_workshop(self) -> Workshop:
        return self.world.add(Workshop(name=f"{town(self.world)} workshop", units_a_week=self.world.between(15, 20)))

    def account(self) -> Account:
        world = self.world
        name = f"{town(world)} {world.pick(*_GROUPS)}"
        limit = world.between(8, 15) * 10_000
        return world.add(Account(name=name, balance=world.between(500, 24_000), credit_limit=limit))

    def member_account(self, parent: Account | None) -> Account:
        """Plant an account that is billed to a parent, or with none an account of its own."""
        account = self.account()
        if parent:
            account.parent_id, account.balance, account.credit_limit = parent.id, 0, 0
        return account

    def site(self, account_id: str | None = None, customer_id: str | None = None, **fields: Any) -> Site:
        """Plant a site, with a new customer and a new account unless they are given."""
        world = self.world
        if not customer_id:
            name = f"{town(world)} {world.pick(*_LABS)}"
            account_id = account_id or self.account().id
            customer_id = world.add(Customer(name=name, contact=person(world).name, account_id=account_id)).id
        usual: dict[str, Any] = {"address": street(world), "deliveries_a_day": world.between(3, 5)}
        usual["drive_hours"] = world.between(1, 2)
        return world.add(Site(customer_id=customer_id, territory_id=self.territory.id, **(usual | fields)))

    def customer_of(self, site: Site) -> Customer:
        return self.world.find(Customer, id=site.customer_id)[0]

    def account_of(self, site: Site) -> Account:
        return self.world.find(Account, id=self.customer_of(site).account_id)[0]

    def machine(self, skill: str | None = None, **fields: Any) -> Product:
        world = self.world
        skill = skill or world.pick(*SKILLS)
        name = f"{world.pick(*_MAKES)} {world.between(100, 990)} {world.pick(*SKILLS[skill])}"
        usual: dict[str, Any] = {"name": name, "price": world.between(30, 60) * 100, "kg": world.between(18, 38)}
        usual |= {"workshop_id": self.workshop.id, "kit_days": 1}
        return world.add(Product(kind="machine", skill=skill, **(usual | fields)))

    def feeder(self, what: str = "water purifier") -> Product:
        """Plant a model of machine that feeds others."""
        name = f"{self.world.pick(*_MAKES)} {self.world.between(100, 990)} {what}"
        return self.machine("pressure", name=name, feeds_up_to=8)

    def supply(self, kind: Literal["part", "consumable"] = "part") -> Product:
        world = self.world
        what = world.pick(*(_PARTS if kind == "part" else _CONSUMABLES))
        name = f"{world.pick(*_MAKES)} {what} {world.pick(*'ABCDEFGH')}{world.between(10, 99)}"
        return world.add(Product(name=name, kind=kind, price=world.between(40, 380), kg=world.between(1, 4)))

    def predecessor(self, product: Product) -> Product:
        """Plant a discontinued product that this one replaces."""
        older = self.machine(product.skill) if product.kind == "machine" else self.supply(product.kind)
        older.replaced_by_id, older.price = product.id, product.price
        return older

    def stock(self, product: Product, near: int = 6, far: int = 9) -> Stock:
        """Stock a product at both depots, and return the stock of the near one."""
        self.world.add(Stock(store_id=self.far_depot.id, product_id=product.id, on_hand=far))
        return self.world.add(Stock(store_id=self.depot.id, product_id=product.id, on_hand=near))

    def stocked(self, product: Product, near: int = 6) -> Product:
        self.stock(product, near)
        return product

    def purchase(self, product: Product, quantity: int, due_on: date, **fields: Any) -> Purchase:
        cost = product.price * 6 // 10
        where: dict[str, Any] = {"store_id": self.depot.id, "due_on": due_on}
        return self.world.add(Purchase(product_id=product.id, quantity=quantity, unit_cost=cost, **where, **fields))

    def locker(self, host: Site) -> Store:
        return self.world.add(Store(name=f"Locker {self.world.between(100, 999)}", kind="locker", site_id=host.id))

    def truck_round(self, weekday: str) -> Carrier:
        name = f"{self.territory.name} round"
        return self.world.add(
            Carrier(name=name, working_days=0, max_kg=300, territory_id=self.territory.id, weekday=weekday)
        )

    def kit(self, model: str | None = None) -> Kit:
        world = self.world
        until = world.day(world.between(60, 300))
        model = model or world.pick(*KIT_MODELS)
        supply: dict[str, Any] = {"supply_id": self.fluid.id, "supply_from_id": self.depot.id}
        return world.add(Kit(model=model, territory_id=self.territory.id, calibrated_until=until, **supply))

    def contract(self, site: Site, **fields: Any) -> Contract:
        usual: dict[str, Any] = {
            "visits_left": self.world.between(4, 9),
            "ends_on": self.world.day(self.world.between(90, 300)),
        }
        return self.world.add(Contract(account_id=self.customer_of(site).account_id, **(usual | fields)))

    def asset(self, site: Site | None = None, product: Product | None = None, **fields: Any) -> Asset:
        site, product = site or self.site(), product or self.common_model
        serial = f"SN{self.world.between(1_000_000, 9_999_999)}"
        return self.world.add(Asset(site_id=site.id, product_id=product.id, serial=serial, **fields))

    def loan_unit(self, product: Product) -> LoanUnit:
        return self.world.add(LoanUnit(product_id=product.id, label=f"Loan {self.world.between(100, 999)}"))

    def loan(self, unit: LoanUnit, site: Site, first_day: date, last_day: date, **fields: Any) -> Loan:
        return self.world.add(Loan(unit_id=unit.id, site_id=site.id, first_day=first_day, last_day=last_day, **fields))

    def goods(self, site: Site, product: Product) -> dict[str, Any]:
        """Return the columns of an order, a standing order or a quote, from the near depot by courier."""
        customer = self.customer_of(site)
        return {
            "customer_id": customer.id,
            "account_id": customer.account_id,
            "site_id": site.id,
            "product_id": product.id,
            "store_id": self.depot.id,
            "carrier_id": self.courier.id,
        }

    def order(self, site: Site, product: Product, ship_on: date, **fields: Any) -> Order:
        usual: dict[str, Any] = self.goods(site, product) | {"promised_by": add_business_days(ship_on, 3)}
        return self.world.add(Order(ship_on=ship_on, **(usual | fields)))

    def standing_order(self, site: Site, product: Product, next_on: date, **fields: Any) -> StandingOrder:
        return self.world.add(StandingOrder(next_on=next_on, **(self.goods(site, product) | fields)))

    def quote(self, site: Site, product: Product, starts_on: date, **fields: Any) -> Quote:
        usual: dict[str, Any] = self.goods(site, product) | {"status": "accepted"}
        return self.world.add(Quote(starts_on=starts_on, **(usual | fields)))

    def invoice(self, site: Site, description: str, total: int, **fields: Any) -> Invoice:
        paid_on = self.world.day(-self.world.between(8, 60))
        invoice = Invoice(customer_id=site.customer_id, description=description, paid_on=paid_on, total=total, **fields)
        return self.world.add(invoice)

    def ticket(self, site: Site, subject: str, message: str, age: int = 3) -> Ticket:
        day = self.world.day(-age)
        written = f"{day} {self.customer_of(site).contact}: {message}"
        return self.world.add(Ticket(customer_id=site.customer_id, opened_on=day, subject=subject, messages=[written]))

    def visit(self, asset: Asset, technician: Technician, day: date, slot: Slot, **fields: Any) -> Visit:
        self.keep_free(technician, day, slot)
        status = "booked" if day > self.world.today else "done"
        usual: dict[str, Any] = {"work": "service", "due_by": add_business_days(day, 3), "status": status}
        where: dict[str, Any] = {"site_id": asset.site_id, "asset_id": asset.id, "technician_id": technician.id}
        return self.world.add(Visit(day=day, slot=slot, **(where | usual | fields)))

    def plan(self, asset: Asset, technician: Technician, next_on: date, slot: Slot, **fields: Any) -> Plan:
        usual: dict[str, Any] = {"due_by": add_business_days(next_on, 2)}
        where: dict[str, Any] = {"site_id": asset.site_id, "asset_id": asset.id, "technician_id": technician.id}
        plan = self.world.add(Plan(next_on=next_on, slot=slot, **(where | usual | fields)))
        for day in recurrences(next_on, plan.every_weeks, self.world.day(_DIARY_DAYS)):
            self.keep_free(technician, day, slot)
        return plan

    def weekly_need(self, part: Product, store: Store, technician: Technician, weekday: int) -> Plan:
        """Plant a plan that takes a part from a store in each of four weeks, before a purchase refills the store."""
        self.purchase(part, 12, self.world.day(35)).store_id = store.id
        next_on = self.world.day(7 + weekday)
        return self.plan(
            self.asset(), technician, next_on, "pm", every_weeks=1, part_id=part.id, parts_from_id=store.id
        )

    def is_free(self, technician: Technician, day: date, slot: Slot) -> bool:
        return (technician.id, day, slot) not in self._taken

    def keep_free(self, technician: Technician, day: date, *slots: Slot) -> None:
        """Keep `fill_diaries` out of these slots, or out of the whole day."""
        self._taken.update((technician.id, day, slot) for slot in slots or SLOTS)

    def fill_diaries(self, visits: int = 6, plans: int = 2) -> None:
        """Give each of the crew some ordinary visits and plans, in slots that nothing else needs."""
        world = self.world
        assets = [self.asset() for _ in range(3)]
        for technician in self.crew:
            for number in range(visits + plans):
                is_plan = number >= visits
                day = roll_forward(world.day(world.between(1, 80) if is_plan else world.between(-6, 30)))
                slot = world.pick(*SLOTS)
                if not self.is_free(technician, day, slot):
                    continue
                if is_plan:
                    self.plan(world.pick(*assets), technician, day, slot)
                else:
                    self.visit(world.pick(*assets), technician, day, slot, work=world.pick("service", "repair"))
