"""Builds a policy whose records add up: its vehicles, drivers, instalments and ledger."""

from collections.abc import Collection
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
from thinkingbox_sandboxes.shared.dates import DAY, add_months, full_years
from thinkingbox_tasks.insurance.procedure.case import YEAR_DAYS
from thinkingbox_tasks.insurance.procedure.drivers import offence_points
from thinkingbox_tasks.insurance.procedure.premiums import deductible_percent, use_percent
from thinkingbox_tasks.shared.people import FIRST_NAMES, person

InsuranceWorld = World[InsuranceTerms]

_MAKES = ("Norvane", "Castellan", "Ardmoor", "Velloria", "Quillon", "Tessaro", "Brenholt")
_LINES = ("Tern", "Drover", "Mistle", "Caravel", "Ridgeback", "Sprig", "Halyard", "Plover")
_LENDERS = ("Millrace Auto Finance", "Dunmere Credit Union", "Fallowby Savings")


def rounded_share(cents: int, part: int, whole: int = 100) -> int:
    """Return `part / whole` of an amount, to the nearest cent. A half rounds up."""
    return (2 * cents * part + whole) // (2 * whole)


def policyholder(world: InsuranceWorld, name: str | None = None, methods: int = 1) -> Holder:
    """Plant a policyholder with `methods` payment methods, of which the newest is the default."""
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


def vehicle_model(world: InsuranceWorld, value: int | None = None) -> Model:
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


def new_plate(world: InsuranceWorld) -> str:
    return "".join(world.random.sample("BCDFGHJKLMNPRSTVWXZ", 3)) + str(world.between(100, 999))


def deductible_for(terms: InsuranceTerms, traits: Collection[str]) -> int:
    """Return the deductible that the trait `low` or `high` names, or else the middle one."""
    if "low" in traits:
        return terms.deductible_low
    return terms.deductible_high if "high" in traits else terms.deductible_middle


@dataclass
class Car:
    """A planted vehicle, with its model and its history of cover."""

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
        """Return the cover in force on `day`, by default the latest."""
        return [cover for cover in self.covers if not cover.void and cover.starts_on <= day][-1]


class Records:
    """The rows of one policy, which starts with one fully covered car and with its holder as a driver.

    `first_traits` are the traits of that car, which is kept as `first`.
    """

    def __init__(
        self, world: InsuranceWorld, holder: Holder, state: State, starts_on: date, *first_traits: str
    ) -> None:
        self.world, self.terms, self.holder = world, world.terms, holder
        self.policy = world.add(
            Policy(holder_id=holder.id, state=state, starts_on=starts_on, ends_on=starts_on + YEAR_DAYS * DAY)
        )
        self.method = world.find(Method, holder_id=holder.id, is_default=True)[0]
        self.cars: list[Car] = []
        self.drivers: list[Driver] = []
        self.instalments: list[Instalment] = []
        self.first = self.car(*first_traits)
        self.driver()

    def car(self, *traits: str) -> Car:
        """Plant a car with these traits. A trait that is not known here is left for the scenario to plant."""
        world = self.world
        model = vehicle_model(world)
        use: Use
        if "business" in traits:
            use = "business"
        elif "pleasure" in traits:
            use = "pleasure"
        else:
            use = world.pick("pleasure", "commute")
        vehicle = world.add(Vehicle(policy_id=self.policy.id, model_id=model.id, plate=new_plate(world), use=use))
        car = Car(vehicle, model, covers=[])
        self.cars.append(car)
        if "rebuilt" in traits:
            car.vehicle.title = "rebuilt"
        if "booked" in traits:
            self.booking("garage_check", car.id)
        deductible = deductible_for(self.terms, traits)
        self.change_cover(car, world.between(760, 800), "liability" if "liability" in traits else "full", deductible)
        if "stored" in traits:
            self.change_cover(car, world.between(75, 95), "stored")
        if "removed" in traits:
            self.change_cover(car, world.between(3, 5), "none")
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

    def change_cover(
        self, car: Car, ago: int, level: Level, deductible: int | None = None, *, void: bool = False
    ) -> None:
        """Plant a change of cover `ago` days back, with its ledger entry. It must be the car's latest."""
        terms = self.terms
        day = self.world.day(-ago)
        if level in ("liability", "none"):
            deductible = 0
        else:
            deductible = deductible or car.cover().deductible_cents or terms.deductible_middle
        liability = rounded_share(car.model.liability_rate_cents, use_percent(terms, car.vehicle.use))
        damage = car.model.damage_rate_cents
        yearly = {
            "liability": liability,
            "full": liability + rounded_share(damage, deductible_percent(terms, deductible)),
            "stored": rounded_share(damage, terms.stored_percent),
            "none": 0,
        }[level]
        if day >= self.policy.starts_on and not void:
            difference = yearly - car.cover().yearly_cents
            cents = rounded_share(abs(difference), (self.policy.ends_on - day).days, YEAR_DAYS)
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
        """Plant a glass claim that the handbook allows: covered, on a day of its own, and paid if it is closed."""
        world = self.world
        taken = {claim.loss_on for claim in world.find(Claim, peril="glass")}
        while world.day(-ago) in taken:
            ago -= 1
        assert car.cover(world.day(-ago)).level == "full", "Only full cover pays for glass."
        claim = self.claim(car, ago, "glass", "closed" if closed else "open")
        cents = world.between(180, 640) * 100
        claim.estimate_cents = claim.deductible_cents + cents
        if closed:
            paid_on = world.day(-ago // 2)
            world.add(Payout(claim_id=claim.id, payee="shop", reason="repair", amount_cents=cents, paid_on=paid_on))

    def booking(self, kind: BookingKind, subject_id: str, day: date | None = None, cents: int | None = None) -> None:
        day = day or self.world.day(self.world.between(2, 16))
        self.world.add(Booking(policy_id=self.policy.id, kind=kind, subject_id=subject_id, day=day, amount_cents=cents))

    def relative_name(self) -> str:
        """Draw a name with the holder's surname that no driver on the policy has."""
        taken = {driver.name for driver in self.drivers}
        names = [f"{first} {self.holder.name.split()[-1]}" for first in FIRST_NAMES]
        return self.world.pick(*(name for name in names if name not in taken))

    def driver(self, *traits: str, status: Any = "listed") -> Driver:
        """Plant a driver: the holder first, and then relatives. A listed driver was last rated when the term began."""
        world, terms = self.world, self.terms
        name = self.relative_name() if self.drivers else self.holder.name
        if "birthday" in traits or "eve" in traits:
            birthday = world.day(1 if "eve" in traits else 0)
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
        if "learner" in traits:
            driver.licence = "learner"
        elif "suspended" in traits:
            driver.licence = "suspended"
        if "booked" in traits:
            self.booking("driving_course", driver.id)
        # Offences listed after the trait `incomer` go on the record of the driver's own state, not the policy's.
        abroad = traits[traits.index("incomer") :] if "incomer" in traits else ()
        points = sum(
            self._incident(driver, trait, licensed_in if trait in abroad else self.policy.state) for trait in traits
        )
        if status == "listed":
            driver.yearly_cents = terms.driver_premium + terms.point_premium * points
            if full_years(born_on, self.policy.starts_on) < terms.young_age and driver.licence != "learner":
                driver.yearly_cents += terms.young_premium
        return driver

    def _incident(self, driver: Driver, trait: str, state: State) -> int:
        """Plant the offences that a trait names, and return their points at the start of the term."""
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
        occurred_on = world.day(-ago - world.between(20, 70))
        decided_on = None if trait == "pending" else world.day(-ago)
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
        return offence_points(terms)[offences[0]] if outcome == "convicted" and trait != "recent" else 0

    def count_on_road(self, day: date = date.max) -> int:
        return sum(car.cover(day).level in ("liability", "full") for car in self.cars)

    def schedule(self, parts: int = 12) -> list[Instalment]:
        """Return the term's instalments, planting them paid to date on the first call.

        This fixes the term premium, so plant the vehicles and drivers first.
        """
        world, terms, policy = self.world, self.terms, self.policy
        if self.instalments:
            return self.instalments
        premium = sum(car.cover(policy.starts_on).yearly_cents for car in self.cars)
        premium += sum(driver.yearly_cents for driver in self.drivers)
        premium -= sum(discount.yearly_cents for discount in world.find(Discount, policy_id=policy.id))
        if self.count_on_road(policy.starts_on) >= terms.multi_car_from:
            premium -= terms.multi_car_discount
        policy.term_premium_cents = premium
        each, odd = divmod(policy.term_premium_cents, parts)
        for number in range(parts):
            due_on = add_months(policy.starts_on, number)
            cents = each + odd if number == 0 else each
            instalment = world.add(Instalment(policy_id=policy.id, due_on=due_on, amount_cents=cents))
            self.instalments.append(instalment)
            if due_on < world.today:
                self.pay(instalment, instalment.amount_cents, due_on)
        return self.instalments

    def past_instalments(self) -> list[Instalment]:
        return [instalment for instalment in self.schedule() if instalment.due_on < self.world.today]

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
        if not returned:
            instalment.paid_cents += cents
        instalment.status = "paid" if instalment.paid_cents == instalment.amount_cents else "open"

    def unpay(self, instalment: Instalment) -> None:
        """Remove an instalment's payments, and reopen it."""
        self.world.remove(*self.world.find(Payment, instalment_id=instalment.id))
        instalment.paid_cents, instalment.status = 0, "open"

    def fall_behind(self, count: int) -> None:
        """Make the latest `count` instalments overdue, with the first of them part paid."""
        overdue = self.past_instalments()[-count:] if count else []
        for instalment in overdue:
            self.unpay(instalment)
        for instalment in overdue[:1]:
            self.pay(instalment, self.world.between(15, 45) * 100, instalment.due_on)
