"""Airports, bulletins, exchange rates and the agency's calendar."""

from datetime import date

from thinkingbox import Db, tool
from thinkingbox_sandboxes.travel.tables import Airport, Bulletin, Currency, Holiday, Rate

_DAYS_AROUND = 14


@tool()
def list_airports(db: Db) -> list[Airport]:
    """Every airport. Local time is UTC plus utc_offset_minutes; connection_minutes is the minimum connection time."""
    return db.find(Airport)


@tool()
def list_bulletins(db: Db, airport: str) -> list[Bulletin]:
    """Every bulletin issued for an airport code and its city, replaced ones included."""
    return db.find(Bulletin, airport=airport.upper())


@tool()
def list_rates(db: Db, currency: Currency, around: date) -> list[Rate]:
    """The exchange rates published within two weeks of a day. dollars_per_10000 is the US dollars that 10,000 units
    of the currency are worth, so 10850 means 1.0850 dollars a unit."""
    rates = [rate for rate in db.find(Rate, currency=currency) if rate.published_on <= db.today]
    near = [rate for rate in rates if abs((rate.published_on - around).days) <= _DAYS_AROUND]
    return sorted(near, key=lambda rate: rate.published_on)


@tool()
def list_holidays(db: Db) -> list[date]:
    """The agency's holidays."""
    return sorted({holiday.day for holiday in db.find(Holiday)})
