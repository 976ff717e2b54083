"""A customer's own rows on both sides, set up so that every service works until a fault is planted."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from thinkingbox_sandboxes.telecom.phone.state import MESSAGES, App, Handset, PhoneContact, Surroundings
from thinkingbox_sandboxes.telecom.tables import (
    Account,
    Addon,
    Area,
    Bill,
    Credit,
    CreditReason,
    ItemKind,
    Outage,
    Plan,
    Purchase,
    Suspension,
)
from thinkingbox_sandboxes.telecom.tools.money import purchase_of
from thinkingbox_tasks.shared import people
from thinkingbox_tasks.telecom import records

_MODELS = ("Arden 12", "Arden 14 Pro", "Kite S8", "Kite Mini", "Pellam One", "Sorrel X3")
_APPS = ("Nightowl", "Tunewell", "Chatterly", "Playdeck", "Snapjar", "Cloudberry", "Matchday", "Pocketline")


@dataclass
class Premises:
    world: records.Carrier
    account: Account
    subscription: records.Subscription
    plan: Plan
    bills: list[Bill]
    """Newest first."""
    area: Area
    home_on: date

    def __post_init__(self) -> None:
        world, self.terms = self.world, self.world.terms
        self.line, self.provisioning, self.sim = (
            self.subscription.line,
            self.subscription.provisioning,
            self.subscription.sim,
        )
        weak, abroad = self.area.indoor_coverage == "weak", self.area.zone != "home"
        self.line.wifi_calling = weak
        handset = Handset(
            line_id=self.line.id,
            model=world.pick(*_MODELS),
            sim_id=self.sim.id,
            saved_wifi_networks=world.between(3, 14),
            heard_voicemails=world.between(2, 12),
            data_roaming=abroad,
            wifi_calling=weak,
        )
        self.handset, self.around = world.add(handset), world.add(Surroundings(area_id=self.area.id))
        self.messages = world.add(App(name=MESSAGES))
        self.app, self.other_app, *_ = [world.add(App(name=name)) for name in world.random.sample(_APPS, 4)]
        names = world.random.sample(people.FIRST_NAMES, 3)
        self.contact, self.other_contact, _ = [world.add(PhoneContact(name=name)) for name in names]
        if abroad and self.plan.included_zone != self.area.zone:
            self.travel_pass = self.bought(f"14-day {self.area.zone} zone pass", self.home_on - timedelta(days=13))

    def bought(self, addon: str, day: date) -> Purchase:
        return self.world.add(purchase_of(self.world.find(Addon, name=addon)[0], self.line, day))

    def suspend(self, reason: Suspension, days_ago: int) -> None:
        self.line.suspension, self.line.suspended_on = reason, self.world.day(-days_ago)

    def outage(
        self, affects: Literal["everything", "data"], hours: float, ended: int | None = None, planned: bool = False
    ) -> None:
        """`ended` is in days ago. Without it, the outage is still going on."""
        end = self.world.now if ended is None else self.world.moment(-ended)
        outage = Outage(area_id=self.area.id, affects=affects, planned=planned, began_at=end - timedelta(hours=hours))
        outage.ended_at = None if ended is None else end
        self.world.add(outage)

    def last_month(self, days_before_the_bill: int) -> date:
        return self.bills[0].issued_on - timedelta(days=days_before_the_bill)

    def billed(self, kind: ItemKind, description: str, day: date, cents: int) -> None:
        records.add_item(self.world, self.bills[0], self.line, kind, description, day, cents)

    def bought_last_month(self, addon: str, day: date) -> Purchase:
        purchase = self.bought(addon, day)
        if purchase.data_mb:
            purchase.ends_on = self.bills[0].issued_on
        self.billed("addon", purchase.name, day, purchase.price_cents)
        return purchase

    def credited(self, reason: CreditReason, cents: int, days_ago: int) -> None:
        self.world.add(
            Credit(line_id=self.line.id, reason=reason, amount_cents=cents, made_on=self.world.day(-days_ago))
        )


Plant = Callable[[Premises], object]


def sets(row: str, **values: object) -> Plant:
    """Plant plain values in one of the rows of the premises."""

    def plant(premises: Premises) -> None:
        for column, value in values.items():
            setattr(getattr(premises, row), column, value)

    return plant
