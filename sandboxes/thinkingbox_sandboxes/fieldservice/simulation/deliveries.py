"""Orders, from the day on which they are raised to the day on which they arrive."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from thinkingbox import Table, Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.fieldservice.simulation.sites import is_occupied, is_open
from thinkingbox_sandboxes.fieldservice.simulation.stores import Shelf, Stores
from thinkingbox_sandboxes.fieldservice.simulation.workshops import Workshops
from thinkingbox_sandboxes.fieldservice.tables import (
    Account,
    Asset,
    Carrier,
    Goods,
    Order,
    Product,
    Quote,
    Site,
    StandingOrder,
)
from thinkingbox_sandboxes.shared.dates import add_business_days, is_business_day, recurrences, weekday_name

_DAYS_FOR_A_QUOTE = 3


@dataclass(eq=False)
class _Parcel:
    """One shipment of an order, a standing order or a quote, and whatever last held it up."""

    goods: Goods
    promised_by: date
    arrives_on: date | None = None
    delay: str = "late"
    why: str = "it left too late"
    because: Sequence[Table] = ()

    def hold(self, delay: str, why: str, because: Sequence[Table] = ()) -> None:
        self.delay, self.why, self.because = delay, why, because


class Deliveries:
    def __init__(self, future: Future[Terms], stores: Stores) -> None:
        self._future = future
        self._stores = stores
        self._workshops = Workshops(future)
        self._under_way: list[_Parcel] = []
        self._charged: defaultdict[str, list[Table]] = defaultdict(list)
        self._starting: defaultdict[date, list[_Parcel]] = defaultdict(list)
        self._promised: defaultdict[date, list[_Parcel]] = defaultdict(list)
        self._parcels: dict[str, _Parcel] = {}
        self._delivered: set[_Parcel] = set()
        self.delivered_on: dict[str, date] = {}
        for order in future.all(Order):
            if order.status == "open":
                self._schedule(order, order.ship_on, order.promised_by)
        for quote in future.all(Quote):
            if quote.status == "accepted":
                self._schedule(quote, quote.starts_on, add_business_days(quote.starts_on, _DAYS_FOR_A_QUOTE))
        for standing in future.all(StandingOrder):
            for day in recurrences(standing.next_on, standing.every_weeks, future.end):
                self._schedule(standing, day, add_business_days(day, standing.within_days))

    def delay_of(self, order: Order) -> tuple[str, Sequence[Table]]:
        """Return the kind of thing that last held an order up, and the rows that had a part in it."""
        parcel = self._parcels.get(order.id)
        return (parcel.delay, parcel.because) if parcel else ("cancelled", ())

    def run_day(self) -> None:
        today = self._future.today
        self._under_way += self._starting[today]
        if is_business_day(today):
            for parcel in self._under_way:
                if parcel.arrives_on is None and self._can_leave(parcel):
                    self._ship(parcel)
            self._deliver()
        for parcel in self._promised[today]:
            if parcel not in self._delivered:
                text = f"{parcel.goods.id} had not arrived as promised: {parcel.why}"
                self._future.incident(parcel.delay, parcel.goods, text, because=parcel.because)

    def _schedule(self, goods: Goods, ship_on: date, promised_by: date) -> None:
        parcel = self._parcels[goods.id] = _Parcel(goods, promised_by)
        self._starting[ship_on].append(parcel)
        self._promised[promised_by].append(parcel)

    def _shelves(self, goods: Goods) -> list[Shelf]:
        product = self._future.get(Product, goods.product_id)
        return [(goods.store_id, each) for each in (product.id, product.accessory_id) if each]

    def _payer(self, goods: Goods) -> Account:
        account = self._future.get(Account, goods.account_id)
        return self._future.get(Account, account.parent_id) if account.parent_id else account

    def _weight(self, goods: Goods) -> int:
        return self._future.get(Product, goods.product_id).kg * goods.quantity

    def _can_leave(self, parcel: _Parcel) -> bool:
        goods = parcel.goods
        product = self._future.get(Product, goods.product_id)
        carrier = self._future.get(Carrier, goods.carrier_id)
        account = self._payer(goods)
        if product.kg > carrier.max_kg:
            parcel.hold("too_heavy", f"it is too heavy for {carrier.name}")
            return False
        for shelf in self._shelves(goods):
            if not self._stores.has(shelf, goods.quantity):
                parcel.hold("no_stock", f"{shelf[0]} had too little of {shelf[1]}", self._stores.involved[shelf])
                return False
        if account.balance + product.price * goods.quantity > account.credit_limit + account.extra_credit:
            parcel.hold("credit_hold", f"{account.id} had reached its credit limit", self._charged[account.id])
            return False
        if not self._workshops.has_room(product, goods.quantity):
            others = list(self._workshops.tested(product, self._future.today))
            parcel.hold("workshop_full", f"{product.workshop_id} could test no more machines that week", others)
            return False
        if carrier.weekday not in (None, weekday_name(self._future.today)):
            return False
        if carrier.min_load_kg:
            waiting = [each.goods for each in self._under_way if each.arrives_on in (None, self._future.today)]
            if sum(self._weight(each) for each in waiting if each.carrier_id == carrier.id) < carrier.min_load_kg:
                parcel.hold("round_dropped", f"{carrier.name} had too small a load to go out", [carrier])
                return False
        return True

    def _ship(self, parcel: _Parcel) -> None:
        future, goods = self._future, parcel.goods
        product = future.get(Product, goods.product_id)
        for shelf in self._shelves(goods):
            self._stores.take(shelf, goods.quantity, goods)
        self._workshops.test(product, goods)
        account = self._payer(goods)
        account.balance += product.price * goods.quantity
        self._charged[account.id].append(goods)
        parcel.arrives_on = add_business_days(future.today, future.get(Carrier, goods.carrier_id).working_days)
        if goods.asset_id and product.kind == "consumable":
            asset = future.get(Asset, goods.asset_id)
            if future.get(Product, asset.product_id).consumable_id != product.id:
                future.incident(
                    "wrong_consumable", goods, f"{goods.id} sent what {asset.id} cannot use", because=[asset]
                )

    def _deliver(self) -> None:
        future, today = self._future, self._future.today
        taken: defaultdict[str, list[Table]] = defaultdict(list)
        for parcel in self._under_way:
            if parcel.arrives_on is None or parcel.arrives_on > today:
                continue
            goods = parcel.goods
            site = future.get(Site, future.get(Site, goods.site_id).goods_in_at_id or goods.site_id)
            if not is_occupied(site, today):
                future.incident(
                    "wrong_address", goods, f"{goods.id} went to {site.id}, which was empty", because=[site]
                )
            elif not is_open(site, today):
                parcel.hold("site_shut", f"{site.id} was shut")
                continue
            elif len(taken[site.id]) >= site.deliveries_a_day:
                parcel.hold("dock_full", f"{site.id} could take no more deliveries", taken[site.id])
                continue
            taken[site.id].append(goods)
            self._delivered.add(parcel)
            self.delivered_on[goods.id] = today
        self._under_way = [parcel for parcel in self._under_way if parcel not in self._delivered]
