"""Invented airports, and the calendar and exchange rates that scenarios plant against."""

from dataclasses import dataclass
from datetime import date, datetime, time

from thinkingbox import World
from thinkingbox_sandboxes.shared.dates import add_business_days, roll_back
from thinkingbox_sandboxes.travel.tables import Currency, Holiday, Rate
from thinkingbox_sandboxes.travel.terms import TravelTerms
from thinkingbox_tasks.travel.dates import zone

Agency = World[TravelTerms]


@dataclass(frozen=True)
class Place:
    code: str
    city: str
    offset: int
    currency: Currency
    km: int = 0
    """The distance from home."""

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


def business_day_across_holiday(world: Agency, count: int) -> date:
    """Return the date `count` business days from today, and plant a holiday on the way."""
    world.add(Holiday(day=add_business_days(world.today, 1 if count > 0 else -1)))
    holidays = {holiday.day for holiday in world.find(Holiday)}
    # A count of business days leaves out the earlier date and includes the later, so going back it includes today.
    start = world.today if count > 0 else roll_back(world.today, holidays)
    return add_business_days(start, count, holidays)
