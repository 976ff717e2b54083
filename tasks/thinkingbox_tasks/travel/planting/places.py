"""Invented airports, and the calendar and exchange rates that scenarios plant against."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from thinkingbox import World
from thinkingbox_sandboxes.travel.tables import Currency, Holiday, Rate
from thinkingbox_sandboxes.travel.terms import TravelTerms
from thinkingbox_tasks.travel.procedure.case import SATURDAY, zone

Agency = World[TravelTerms]


@dataclass(frozen=True)
class Place:
    code: str
    city: str
    offset: int
    currency: Currency
    km: int = 0
    """From home."""

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(zone(self.offset))

    def at(self, day: date, hour: int, minute: int = 0) -> datetime:
        return datetime.combine(day, time(hour, minute), zone(self.offset))


HOMES = (Place("QHB", "Harrow Bay", -300, "USD"), Place("QLM", "Lake Merrin", -360, "USD"))
NEAR = (
    Place("XPA", "Port Aldous", -240, "GBP", 1_420),
    Place("XSV", "Sainte Verane", -180, "EUR", 2_760),
    Place("XKL", "Kelmouth", -210, "GBP", 2_180),
    Place("XMR", "Miravela", -420, "EUR", 1_890),
    Place("XOB", "Obersund", -180, "CHF", 2_540),
    Place("XTI", "Tessaly Island", -240, "EUR", 1_160),
)
FAR = (
    Place("ZVA", "Valdoria", 60, "EUR", 6_310),
    Place("ZBR", "Brunnhalde", 120, "CHF", 7_040),
    Place("ZCA", "Castrelle", 60, "EUR", 5_820),
    Place("ZNA", "Narapur", 330, "GBP", 9_650),
    Place("ZOS", "Ostrivna", 180, "EUR", 7_730),
    Place("ZYM", "Yumehara", 540, "CHF", 9_980),
)


def rate_on(world: Agency, currency: Currency, day: date) -> int:
    published = (rate for rate in world.find(Rate, currency=currency) if rate.published_on <= day)
    return max(published, key=lambda rate: rate.published_on).dollars_per_10000


def business_day(world: Agency, count: int) -> date:
    """The business day that is this many from today, ahead or back, with a holiday planted on the way."""
    step = 1 if count > 0 else -1
    holiday = next(day for n in range(1, 5) if (day := world.day(n * step)).weekday() < SATURDAY)
    world.add(Holiday(day=holiday))
    closed = {each.day for each in world.find(Holiday)}

    def is_open(day: date) -> bool:
        return day.weekday() < SATURDAY and day not in closed

    # Counting leaves out the earlier date and includes the later, so going back it includes today.
    day, left = world.today, abs(count) + (step < 0 and not is_open(world.today))
    while left:
        day += timedelta(days=step)
        left -= is_open(day)
    return day
