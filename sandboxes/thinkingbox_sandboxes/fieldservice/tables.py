"""The tables of the field service business. Each docstring is shown to the agent. Money is in whole dollars."""

from datetime import date
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import Db
from thinkingbox.live import FreeLines, LiveTable

Slot = Literal["am", "pm"]
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri")


class Record(LiveTable, registry=registry()):
    history: FreeLines = []


class Territory(Record, table=True):
    """The areas that our technicians cover."""

    prefix = "TER"
    listed = ("name",)

    name: str


class Account(Record, table=True):
    """Billing accounts, in dollars. An order is added to the balance when it ships, and is held if that would pass
    credit_limit plus extra_credit. next_payment is collected on next_payment_on. An account with a parent uses the
    parent's balance and limits.
    """

    prefix = "ACC"
    listed = ("name", "balance", "credit_limit")

    name: str
    balance: int
    credit_limit: int
    extra_credit: int = 0
    next_payment: int = 0
    next_payment_on: date | None = None
    parent_id: str | None = None


class Customer(Record, table=True):
    """Laboratories, and the account that each is billed to."""

    prefix = "CUS"
    listed = ("name", "account_id")

    name: str
    contact: str
    account_id: str = Field(foreign_key="account.id")


class Site(Record, table=True):
    """Premises. A site takes deliveries and visits on its open_days, up to deliveries_a_day, and later deliveries wait.
    Its goods may be taken in at another site, and then count as deliveries there. If it lists cleared technicians, it
    lets in no others. A job at a site of more than 2 drive_hours takes both of the technician's slots.
    """

    prefix = "SIT"
    listed = ("customer_id", "address", "territory_id")

    customer_id: str = Field(foreign_key="customer.id")
    territory_id: str = Field(foreign_key="territory.id")
    address: str
    open_days: list[str] = list(WEEKDAYS)
    deliveries_a_day: int = 6
    drive_hours: int = 1
    goods_in_at_id: str | None = None
    cleared_technician_ids: list[str] = []
    opens_on: date | None = None
    closes_on: date | None = None
    moves_to_id: str | None = None


class Workshop(Record, table=True):
    """Each tests units_a_week machines of the products that name it: first the loan units that come back in that week,
    and then each machine as it ships, from any depot. An order for which there is no room waits for the next week.
    """

    prefix = "WKS"
    listed = ("name", "units_a_week")

    name: str
    units_a_week: int


class Product(Record, table=True):
    """Machines, parts and consumables. A machine takes only its own consumable. Each unit that is shipped or fitted
    takes one of any accessory from the same store. Whatever calls for a discontinued product gets its replacement.
    """

    prefix = "PRD"
    listed = ("name", "kind", "price")

    name: str
    kind: Literal["machine", "part", "consumable"]
    price: int
    kg: int
    skill: str = ""
    consumable_id: str | None = None
    accessory_id: str | None = None
    replaced_by_id: str | None = None
    workshop_id: str | None = None
    kit_days: int | None = None
    feeds_up_to: int | None = None


class Contract(Record, table=True):
    """Service contracts. Each visit under one uses one of visits_left, and cannot go ahead without. A contract holds until
    ends_on, while it covers min_assets working assets.
    """

    prefix = "CON"
    listed = ("account_id", "visits_left", "ends_on")

    account_id: str = Field(foreign_key="account.id")
    visits_left: int
    ends_on: date
    min_assets: int = 1
    visits_added: int = 0
    days_added: int = 0


class Asset(Record, table=True):
    """Customers' machines. One may be fed by another, which can be at another site and another customer's. It works only
    while every machine up its chain of feeds does, and counts towards the feeds_up_to of each one's product. A repair
    stops a machine for the day, and no job can be done on one whose feed is stopped. A machine that moves away no longer
    feeds one that stays.
    """

    prefix = "AST"
    listed = ("site_id", "product_id", "status")

    site_id: str = Field(foreign_key="site.id")
    product_id: str = Field(foreign_key="product.id")
    serial: str
    status: Literal["on_order", "working", "retired"] = "working"
    contract_id: str | None = None
    fed_by_id: str | None = None


class Technician(Record, table=True):
    """Field staff. Each does at most visits_a_week, whose sites' drive_hours add up to at most drive_hours_a_week. A
    trainee works only on days when their mentor does.
    """

    prefix = "TEC"
    listed = ("name", "territory_id")

    name: str
    territory_id: str = Field(foreign_key="territory.id")
    visits_a_week: int = 10
    drive_hours_a_week: int = 20
    mentor_id: str | None = None


class Certificate(Record, table=True):
    """Technicians' skills. A certificate is renewed for a year when its holder does the visit at which they are assessed."""

    prefix = "CRT"
    listed = ("technician_id", "skill", "expires_on")

    technician_id: str = Field(foreign_key="technician.id")
    skill: str
    expires_on: date
    assessed_at_id: str | None = None


class Absence(Record, table=True):
    """Leave and training."""

    prefix = "ABS"
    listed = ("technician_id", "first_day", "last_day")
    sorted_by = "first_day"

    technician_id: str = Field(foreign_key="technician.id")
    first_day: date
    last_day: date


class Kit(Record, table=True):
    """Test instruments. One serves one job at a time in its territory, while it is calibrated. A job keeps it for as
    many working days as the kit_days of the machine's product, counting its own day, and uses up one of the kit's supply
    from the store supply_from.
    """

    prefix = "KIT"
    listed = ("model", "territory_id")

    model: str
    territory_id: str = Field(foreign_key="territory.id")
    calibrated_until: date
    supply_id: str = Field(foreign_key="product.id")
    supply_from_id: str = Field(foreign_key="store.id")


class Store(Record, table=True):
    """Depots, technicians' own vans, and lockers, which stand inside a customer's site and serve its territory until
    that site closes.
    """

    prefix = "STR"
    listed = ("name", "kind")

    name: str
    kind: Literal["depot", "van", "locker"]
    technician_id: str | None = None
    site_id: str | None = None


class Stock(Record, table=True):
    """What each store holds, which is usable until any expires_on. reserved counts open orders and booked visits.
    Stock that falls below min_on_hand is topped up to twice that from the store refill_from.
    """

    prefix = "STK"
    listed = ("store_id", "product_id", "on_hand", "reserved")

    store_id: str = Field(foreign_key="store.id")
    product_id: str = Field(foreign_key="product.id")
    on_hand: int
    expires_on: date | None = None
    min_on_hand: int | None = None
    refill_from_id: str | None = None

    def computed(self, db: Db) -> dict[str, int]:
        orders = db.find(Order, store_id=self.store_id, status="open")
        visits = db.find(Visit, parts_from_id=self.store_id, status="booked")
        kits = db.find(Kit, supply_id=self.product_id, supply_from_id=self.store_id)
        with_it = {self.product_id, *(product.id for product in db.find(Product, accessory_id=self.product_id))}
        ordered = sum(order.quantity for order in orders if order.product_id in with_it)
        fitted = sum(visit.part_id in with_it for visit in visits)
        used_up = sum(len(db.find(Visit, kit_id=kit.id, status="booked")) for kit in kits)
        return {"reserved": ordered + fitted + used_up}


class Carrier(Record, table=True):
    """Couriers, and our own truck rounds. A round serves one territory on its weekday, if its orders weigh min_load_kg
    together. max_kg is for one item.
    """

    prefix = "CAR"
    listed = ("name", "working_days", "max_kg", "territory_id")

    name: str
    working_days: int
    max_kg: int
    territory_id: str | None = None
    weekday: str | None = None
    min_load_kg: int = 0


class Goods(Record):
    """The columns that orders, standing orders and quotes have in common."""

    customer_id: str = Field(foreign_key="customer.id")
    account_id: str = Field(foreign_key="account.id")
    site_id: str = Field(foreign_key="site.id")
    product_id: str = Field(foreign_key="product.id")
    quantity: int = 1
    store_id: str = Field(foreign_key="store.id")
    carrier_id: str = Field(foreign_key="carrier.id")
    asset_id: str | None = None


class Order(Goods, table=True):
    """Sales orders, at list price. One leaves on ship_on, or on the first weekday after that on which it can. Where
    orders compete, the one that was to leave first goes first, and on one day those of quotes and then of standing
    orders go last.
    """

    prefix = "ORD"
    listed = ("customer_id", "product_id", "quantity", "ship_on", "status")
    sorted_by = "ship_on"

    ship_on: date
    promised_by: date
    status: Literal["open", "delivered", "cancelled"] = "open"


class StandingOrder(Goods, table=True):
    """Each raises an order on next_on and then every_weeks, which is promised within_days working days later."""

    prefix = "STO"
    listed = ("customer_id", "product_id", "quantity", "next_on")
    sorted_by = "next_on"

    next_on: date
    every_weeks: int = 8
    within_days: int = 3


class Quote(Goods, table=True):
    """Offers to customers. An accepted one raises its order on starts_on, which is promised three working days later."""

    prefix = "QUO"
    listed = ("customer_id", "product_id", "starts_on", "status")
    sorted_by = "starts_on"

    starts_on: date
    status: Literal["sent", "accepted", "declined"]


class PortalLink(Record, table=True):
    """Links to customers' purchasing systems, from which their standing orders are refreshed each night."""

    prefix = "LNK"
    listed = ("customer_id", "standing_order_id")

    customer_id: str = Field(foreign_key="customer.id")
    standing_order_id: str
    site_id: str = Field(foreign_key="site.id")


class Inbound(Record, table=True):
    """Suppliers' consolidated deliveries. One is sent only if the purchases on it are worth min_value."""

    prefix = "INB"
    listed = ("supplier", "due_on")
    sorted_by = "due_on"

    supplier: str
    due_on: date
    min_value: int


class Purchase(Record, table=True):
    """Our orders to suppliers, which go into stock on due_on."""

    prefix = "PUR"
    listed = ("product_id", "quantity", "store_id", "due_on", "status")
    sorted_by = "due_on"

    product_id: str = Field(foreign_key="product.id")
    quantity: int
    unit_cost: int
    store_id: str = Field(foreign_key="store.id")
    due_on: date
    inbound_id: str | None = None
    status: Literal["open", "received", "cancelled"] = "open"


class Transfer(Record, table=True):
    """Stock on its way between stores. It takes two working days, or arrives after the visit on which it is dropped off."""

    prefix = "TRF"
    listed = ("product_id", "quantity", "from_id", "to_id", "status")

    product_id: str = Field(foreign_key="product.id")
    quantity: int
    from_id: str = Field(foreign_key="store.id")
    to_id: str = Field(foreign_key="store.id")
    visit_id: str | None = None
    status: Literal["open", "done"] = "open"


class Job(Record):
    """The columns that visits and maintenance plans have in common."""

    site_id: str = Field(foreign_key="site.id")
    asset_id: str = Field(foreign_key="asset.id")
    technician_id: str = Field(foreign_key="technician.id")
    slot: Slot
    due_by: date
    part_id: str | None = None
    parts_from_id: str | None = None
    kit_id: str | None = None
    contract_id: str | None = None


class Visit(Job, table=True):
    """Booked work. A visit may install an order, fit one part, and have to come after another visit."""

    prefix = "VIS"
    listed = ("day", "slot", "technician_id", "site_id", "work", "status")
    sorted_by = "day"

    work: Literal["install", "repair", "service", "survey"]
    day: date
    order_id: str | None = None
    after_id: str | None = None
    status: Literal["booked", "done", "cancelled"] = "booked"


class Plan(Job, table=True):
    """Maintenance plans. Each makes a service visit on next_on, and then every_weeks."""

    prefix = "PLN"
    listed = ("next_on", "slot", "every_weeks", "technician_id", "site_id")
    sorted_by = "next_on"

    next_on: date
    every_weeks: int = 13
    status: Literal["active", "cancelled"] = "active"


class LoanUnit(Record, table=True):
    """Our own machines, which we lend out."""

    prefix = "UNT"
    listed = ("product_id", "label")

    product_id: str = Field(foreign_key="product.id")
    label: str


class Loan(Record, table=True):
    """A unit is out from first_day to last_day, or until the visit that collects it. A loan that covers a repair must last
    until then.
    """

    prefix = "LOA"
    listed = ("unit_id", "site_id", "first_day", "last_day")
    sorted_by = "first_day"

    unit_id: str
    site_id: str = Field(foreign_key="site.id")
    first_day: date
    last_day: date
    covers_id: str | None = None
    collected_at_id: str | None = None


class Invoice(Record, table=True):
    """Invoices and deposits that have been paid."""

    prefix = "INV"
    listed = ("customer_id", "paid_on", "total", "refunded")
    sorted_by = "-paid_on"

    customer_id: str = Field(foreign_key="customer.id")
    description: str
    paid_on: date
    total: int
    refunded: int = 0
    order_id: str | None = None


class Chargeback(Record, table=True):
    """Card disputes. An upheld one pays the customer back on settles_on."""

    prefix = "CBK"
    listed = ("invoice_id", "amount", "status")
    sorted_by = "-settles_on"

    invoice_id: str = Field(foreign_key="invoice.id")
    amount: int
    settles_on: date
    status: Literal["upheld", "withdrawn", "settled"]


class GoodsReturn(Record, table=True):
    """Goods that come back into stock on expected_on. A return may refund its invoice then. A trade-in is cancelled with
    its order.
    """

    prefix = "RMA"
    listed = ("customer_id", "product_id", "expected_on", "status")
    sorted_by = "-expected_on"

    customer_id: str = Field(foreign_key="customer.id")
    product_id: str = Field(foreign_key="product.id")
    store_id: str = Field(foreign_key="store.id")
    expected_on: date
    invoice_id: str | None = None
    refund_on_receipt: bool = False
    trade_in_for_id: str | None = None
    status: Literal["open", "received", "cancelled"] = "open"


class Ticket(Record, table=True):
    """What customers have written to us."""

    prefix = "TKT"
    listed = ("customer_id", "opened_on", "subject")
    sorted_by = "-opened_on"

    customer_id: str = Field(foreign_key="customer.id")
    opened_on: date
    subject: str
    messages: FreeLines = []
