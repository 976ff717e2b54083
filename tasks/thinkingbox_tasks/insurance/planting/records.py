"""Plants a policy whose records add up: its vehicles, drivers, instalments and ledger."""

from dataclasses import dataclass
from datetime import date
from typing import Any, get_args

from thinkingbox import World
from thinkingbox_sandboxes.insurance.tables import (
    Booking,
    BookingKind,
    Claim,
    Cover,
    Discount,
    Driver,
    Entry,
    Holder,
    Instalment,
    Level,
    Lien,
    Method,
    Model,
    Offence,
    Payment,
    Payout,
    Peril,
    Policy,
    State,
    Use,
    Vehicle,
    Violation,
)
from thinkingbox_sandboxes.insurance.terms import InsuranceTerms
from thinkingbox_tasks.insurance.dates import DAY, MONTHS, YEAR_DAYS, months_after
from thinkingbox_tasks.shared.people import FIRST_NAMES, person

Insurer = World[InsuranceTerms]

_MAKES = ("Norvane", "Castellan", "Ardmoor", "Velloria", "Quillon", "Tessaro", "Brenholt")
_LINES = ("Tern", "Drover", "Mistle", "Caravel", "Ridgeback", "Sprig", "Halyard", "Plover")
_LENDERS = ("Millrace Auto Finance", "Dunmere Credit Union", "Fallowby Savings")


def rounded(cents: int, part: int, whole: int = 100) -> int:
    return (2 * cents * part + whole) // (2 * whole)


def policyholder(world: Insurer, name: str | None = None, methods: int = 1) -> Holder:
    who = person(world, name)
    holder = world.add(Holder(name=who.name, email=who.email, phone=who.phone))
    for number in range(methods):
        label = f"{world.pick('Debit card', 'Credit card', 'Checking account')} ending {world.between(1000, 9999)}"
        world.add(
            Method(
                holder_id=holder.id,
                label=label,
                account_name=holder.name,
                is_default=not number,
                added_on=world.day(-800 - 90 * number - world.between(0, 80)),
            )
        )
    return holder


def model(world: Insurer, value: int | None = None) -> Model:
    name = f"{world.between(2014, 2022)} {world.pick(*_MAKES)} {world.pick(*_LINES)}"
    value = value or world.between(140, 320) * 10_000
    return world.add(
        Model(
            name=name,
            liability_rate_cents=world.between(42_000, 78_000),
            damage_rate_cents=world.between(30_000, 45_000) + value // 100,
            value_cents=value,
        )
    )


def plate(world: Insurer) -> str:
    return "".join(world.random.sample("BCDFGHJKLMNPRSTVWXZ", 3)) + str(world.between(100, 999))


@dataclass
class Car:
    vehicle: Vehicle
    model: Model
    covers: list[Cover]

    @property
    def id(self) -> str:
        return self.vehicle.id

    @property
    def plate(self) -> str:
        return self.vehicle.plate

    def cover(self, day: date = date.max) -> Cover:
        return [cover for cover in self.covers if not cover.void and cover.starts_on <= day][-1]


class Book:
    """One policy, which starts with one fully covered car and its holder as a driver. `first` is that car's traits."""

    def __init__(self, world: Insurer, holder: Holder, state: State, starts_on: date, *first: str) -> None:
        self.world, self.terms, self.holder = world, world.terms, holder
        self.policy = world.add(
            Policy(holder_id=holder.id, state=state, starts_on=starts_on, ends_on=starts_on + YEAR_DAYS * DAY)
        )
        self.method = world.find(Method, holder_id=holder.id, is_default=True)[0]
        self.cars: list[Car] = []
        self.drivers: list[Driver] = []
        self.instalments: list[Instalment] = []
        self.first = self.car(*first)
        self.driver()

    def car(self, *traits: str) -> Car:
        """Traits that are not known here are left to the scenario."""
        world, terms, rated = self.world, self.terms, model(self.world)
        use: Use = (
            "business"
            if "business" in traits
            else "pleasure"
            if "pleasure" in traits
            else world.pick("pleasure", "commute")
        )
        car = Car(
            world.add(Vehicle(policy_id=self.policy.id, model_id=rated.id, plate=plate(world), use=use)), rated, []
        )
        self.cars.append(car)
        if "rebuilt" in traits:
            car.vehicle.title = "rebuilt"
        if "booked" in traits:
            self.book("garage_check", car.id)
        deductible = (
            terms.deductible_low
            if "low" in traits
            else terms.deductible_high
            if "high" in traits
            else terms.deductible_middle
        )
        self.change(car, world.between(760, 800), "liability" if "liability" in traits else "full", deductible)
        if "stored" in traits:
            self.change(car, world.between(75, 95), "stored")
        if "removed" in traits:
            self.change(car, world.between(3, 5), "none")
        if {"lien", "lease", "released"} & set(traits):
            released_on = world.day(-world.between(70, 160)) if "released" in traits else None
            world.add(
                Lien(
                    vehicle_id=car.id,
                    lender=world.pick(*_LENDERS),
                    kind="lease" if "lease" in traits else "loan",
                    payoff_cents=world.between(300_000, 700_000),
                    released_on=released_on,
                )
            )
        if "open_claim" in traits or "closed_claim" in traits:
            self.glass_claim(car, world.between(60, 70), closed="closed_claim" in traits)
        return car

    def change(self, car: Car, ago: int, level: Level, deductible: int | None = None, *, void: bool = False) -> None:
        """A cover record, later than the car's others, and what it did to the ledger."""
        terms, day = self.terms, self.world.day(-ago)
        deductible = (
            0
            if level in ("liability", "none")
            else deductible or car.cover().deductible_cents or terms.deductible_middle
        )
        loading = {"pleasure": 100, "commute": terms.commute_percent, "business": terms.business_percent}[
            car.vehicle.use
        ]
        factor = {terms.deductible_low: terms.low_percent, terms.deductible_high: terms.high_percent}.get(
            deductible, 100
        )
        liability, damage = rounded(car.model.liability_rate_cents, loading), car.model.damage_rate_cents
        yearly = {
            "liability": liability,
            "full": liability + rounded(damage, factor),
            "stored": rounded(damage, terms.stored_percent),
            "none": 0,
        }[level]
        if day >= self.policy.starts_on and not void:
            difference = yearly - car.cover().yearly_cents
            cents = rounded(abs(difference), (self.policy.ends_on - day).days, YEAR_DAYS)
            self.entry("charge" if difference > 0 else "credit", "policy_change", cents, day)
        car.covers.append(
            self.world.add(
                Cover(
                    vehicle_id=car.id,
                    level=level,
                    deductible_cents=deductible,
                    yearly_cents=yearly,
                    starts_on=day,
                    void=void,
                )
            )
        )

    def entry(self, side: Any, reason: Any, cents: int, day: date, **columns: Any) -> Entry:
        return self.world.add(
            Entry(policy_id=self.policy.id, side=side, reason=reason, amount_cents=cents, posted_on=day, **columns)
        )

    def claim(self, car: Car, ago: int, peril: Peril, status: Any = "open", **columns: Any) -> Claim:
        day = self.world.day(-ago)
        free = status == "denied" or (peril, self.policy.state) == ("glass", "Brevia")
        deductible = 0 if free else car.cover(day).deductible_cents
        return self.world.add(
            Claim(vehicle_id=car.id, peril=peril, loss_on=day, status=status, deductible_cents=deductible, **columns)
        )

    def glass_claim(self, car: Car, ago: int, *, closed: bool = True) -> None:
        """One that the handbook would have opened: covered, an event of its own, and paid if it is closed."""
        world = self.world
        taken = {one.loss_on for one in world.find(Claim, peril="glass")}
        while world.day(-ago) in taken:
            ago -= 1
        assert car.cover(world.day(-ago)).level == "full", "Only full cover pays for glass."
        claim = self.claim(car, ago, "glass", "closed" if closed else "open")
        cents = world.between(180, 640) * 100
        claim.estimate_cents = claim.deductible_cents + cents
        if closed:
            paid_on = world.day(-ago // 2)
            world.add(Payout(claim_id=claim.id, payee="shop", reason="repair", amount_cents=cents, paid_on=paid_on))

    def book(self, kind: BookingKind, subject_id: str, day: date | None = None, cents: int | None = None) -> None:
        day = day or self.world.day(self.world.between(2, 16))
        self.world.add(Booking(policy_id=self.policy.id, kind=kind, subject_id=subject_id, day=day, amount_cents=cents))

    def driver(self, *traits: str, status: Any = "listed") -> Driver:
        """One who is listed was last rated when the term began."""
        world, terms, start = self.world, self.terms, self.policy.starts_on
        taken = {driver.name for driver in self.drivers}
        names = [f"{first} {self.holder.name.split()[-1]}" for first in FIRST_NAMES]
        name = world.pick(*(name for name in names if name not in taken)) if taken else self.holder.name
        if "birthday" in traits or "eve" in traits:
            birthday = world.day(int("eve" in traits))
            born_on = birthday.replace(year=birthday.year - terms.young_age)
        else:
            born_on = world.day(-world.between(6_950, 7_700) if "young" in traits else -world.between(11_000, 22_000))
        since = world.day(-world.between(1, 4) if status == "applied" else -world.between(700, 760))
        others = [state for state in get_args(State) if state != self.policy.state]
        licensed_in = world.pick(*others) if "incomer" in traits else self.policy.state
        driver = world.add(
            Driver(
                policy_id=self.policy.id,
                licensed_in=licensed_in,
                name=name,
                born_on=born_on,
                status=status,
                status_since=since,
            )
        )
        self.drivers.append(driver)
        driver.licence = "learner" if "learner" in traits else "suspended" if "suspended" in traits else "full"
        if "booked" in traits:
            self.book("driving_course", driver.id)
        # An incomer's offences before that trait are on the policy state's record, and those after it on their own state's.
        abroad = traits[traits.index("incomer") :] if "incomer" in traits else ()
        points = sum(
            self._incident(driver, trait, licensed_in if trait in abroad else self.policy.state) for trait in traits
        )
        if status == "listed":
            young = (start.year - terms.young_age, start.month, start.day) < (born_on.year, born_on.month, born_on.day)
            young = young and driver.licence != "learner"
            driver.yearly_cents = terms.driver_premium + terms.point_premium * points + terms.young_premium * young
        return driver

    def _incident(self, driver: Driver, trait: str, state: State) -> int:
        """Plant what the trait puts on a motor record, and return what it scored when the term began."""
        world, terms = self.world, self.terms
        usual = world.between(260, 520)
        incidents: dict[str, tuple[int, list[Offence]]] = {
            "speeding": (usual, ["speeding"]),
            "careless": (usual, ["careless"]),
            "impaired": (usual, ["impaired", "parking"]),
            "one_night": (usual, ["impaired", "careless"]),
            "one_stop": (usual, ["careless", "speeding"]),
            "dismissed": (usual, ["impaired"]),
            "pending": (world.between(5, 20), ["careless"]),
            "recent": (world.between(20, 60), ["speeding"]),
            "last_day": (terms.record_days, ["careless"]),
            "aged": (terms.record_days + 1, ["careless"]),
            "old_speeding": (terms.brevia_record_days + world.between(1, 60), ["speeding"]),
        }
        if trait not in incidents:
            return 0
        ago, offences = incidents[trait]
        outcome: Any = trait if trait in ("dismissed", "pending") else "convicted"
        occurred_on, decided_on = (
            world.day(-ago - world.between(20, 70)),
            None if trait == "pending" else world.day(-ago),
        )
        for offence in offences:
            world.add(
                Violation(
                    driver_id=driver.id,
                    state=state,
                    offence=offence,
                    occurred_on=occurred_on,
                    outcome=outcome,
                    decided_on=decided_on,
                )
            )
        scale = {
            "speeding": terms.speeding_points,
            "careless": terms.careless_points,
            "impaired": terms.impaired_points,
        }
        return scale[offences[0]] if outcome == "convicted" and trait != "recent" else 0

    def on_road(self, day: date = date.max) -> int:
        return sum(car.cover(day).level in ("liability", "full") for car in self.cars)

    def schedule(self, parts: int = MONTHS) -> list[Instalment]:
        """The term's instalments, paid to date. This fixes the term premium, so plant vehicles and drivers first."""
        world, terms, policy = self.world, self.terms, self.policy
        if self.instalments:
            return self.instalments
        premium = sum(car.cover(policy.starts_on).yearly_cents for car in self.cars) + sum(
            one.yearly_cents for one in self.drivers
        )
        premium -= sum(one.yearly_cents for one in world.find(Discount, policy_id=policy.id))
        policy.term_premium_cents = premium - terms.multi_car_discount * (
            self.on_road(policy.starts_on) >= terms.multi_car_from
        )
        each, odd = divmod(policy.term_premium_cents, parts)
        for number in range(parts):
            due_on = months_after(policy.starts_on, number)
            one = world.add(Instalment(policy_id=policy.id, due_on=due_on, amount_cents=each + odd * (not number)))
            self.instalments.append(one)
            if due_on < world.today:
                self.pay(one, one.amount_cents, due_on)
        return self.instalments

    def past(self) -> list[Instalment]:
        return [one for one in self.schedule() if one.due_on < self.world.today]

    def pay(self, instalment: Instalment, cents: int, day: date, *, returned: bool = False) -> None:
        self.world.add(
            Payment(
                instalment_id=instalment.id,
                method_id=self.method.id,
                requested_cents=cents,
                taken_cents=cents,
                paid_on=day,
                status="returned" if returned else "cleared",
            )
        )
        instalment.paid_cents += cents * (not returned)
        instalment.status = "paid" if instalment.paid_cents == instalment.amount_cents else "open"

    def unpay(self, instalment: Instalment) -> None:
        ours = {payment.id for payment in self.world.find(Payment, instalment_id=instalment.id)}
        self.world.planted[:] = [row for row in self.world.planted if row.id not in ours]
        instalment.paid_cents, instalment.status = 0, "open"

    def fall_behind(self, count: int) -> None:
        """Leave the latest instalments overdue, the first of them part paid."""
        overdue = self.past()[-count:] if count else []
        for one in overdue:
            self.unpay(one)
        for one in overdue[:1]:
            self.pay(one, self.world.between(15, 45) * 100, one.due_on)
