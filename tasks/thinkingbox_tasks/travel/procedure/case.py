"""One request: the client's records, each looked up when first needed, and the handbook's arithmetic and calendar."""

from datetime import date, datetime, timedelta, timezone
from functools import cached_property
from typing import Any

from thinkingbox import Desk
from thinkingbox_sandboxes.shared.helpdesk import list_tickets
from thinkingbox_sandboxes.travel.tables import RATE_SCALE, Airport, Bulletin, Currency, Flag, Flight, Rate, Traveler
from thinkingbox_sandboxes.travel.terms import TravelTerms
from thinkingbox_sandboxes.travel.tools.accounts import get_client, list_flags
from thinkingbox_sandboxes.travel.tools.bookings import BookingFile
from thinkingbox_sandboxes.travel.tools.reference import list_airports, list_bulletins, list_holidays, list_rates
from thinkingbox_tasks.shared.calls import all_pages
from thinkingbox_tasks.travel.reports import Matter, Report, reports_in

SATURDAY = 5


def age(traveler: Traveler, day: date) -> int:
    born = traveler.born_on
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def zone(offset_minutes: int) -> timezone:
    return timezone(timedelta(minutes=offset_minutes))


def days_between(first: date, until: date) -> list[date]:
    """From `first` up to the day before `until`."""
    return [first + timedelta(days=offset) for offset in range((until - first).days)]


class Case:
    def __init__(self, desk: Desk, terms: TravelTerms, client_id: str, *, first: bool = False) -> None:
        self.desk, self.terms, self._first = desk, terms, first
        self.account = desk.call(get_client, client_id)
        self.client = self.account.client
        self.subject: BookingFile | None = None
        """What the ticket will be about."""
        self.referred: set[str] = set()
        self.unconfirmed = False
        self.new_itinerary = False
        self.lost_upgrades: list[Flight] = []
        """The flight of each business seat that has been moved or cancelled."""
        self.needs_passport = False
        self._believed: dict[Report, bool] = {}
        self._rates: dict[Currency, list[tuple[date, list[Rate]]]] = {}
        self._bulletins: dict[str, list[Bulletin]] = {}
        self._days: dict[tuple[datetime, str], date] = {}

    def ask(self, fact: str) -> Any:
        return self.desk.ask(fact, latest="GEN-4")

    @cached_property
    def _ticket_reports(self) -> list[Report]:
        tickets = all_pages(lambda page: self.desk.call(list_tickets, self.client.id, page))
        reports = [report for ticket in tickets for report in reports_in(ticket.notes, ticket.subject_id)]
        return self.desk.value("GEN-9", read=reports, unread=[]) if any(each.holds for each in reports) else reports

    def learned(self, rule: str, matter: Matter, booking_id: str | None = None, notes: str = "") -> list[str]:
        """Whom or what the client's aside, their tickets and the booking's notes report this matter about."""
        spoken_of = self.subject.booking.id if self._first and self.subject else None
        reports = [*reports_in(self.desk.ask("aside"), spoken_of), *self._ticket_reports]
        if booking_id:
            reports = [each for each in (*reports, *reports_in(notes, booking_id)) if each.booking_id == booking_id]
        reports = [each for each in reports if each.matter == matter]
        for report in reports:
            if report not in self._believed:
                self._believed[report] = self.desk.rule(rule, report.holds)
        return [report.about for report in reports if self._believed[report]]

    @property
    def gold(self) -> bool:
        return self.client.tier == "gold"

    @property
    def household(self) -> list[str]:
        return [self.client.id, *self.account.others_in_household]

    @cached_property
    def in_corvane(self) -> bool:
        return self.client.province == "Corvane" and self.desk.rule("STA-9", True)

    @cached_property
    def _flags(self) -> list[Flag]:
        return self.desk.call(list_flags, self.client.id)

    def flagged(self, rule: str, kind: str, booking_id: str | None = None) -> bool:
        flags, today = [flag for flag in self._flags if flag.kind == kind], self.desk.today
        live = any(f.booking_id == booking_id and f.first_day <= today <= (f.last_day or today) for f in flags)
        return bool(flags) and self.desk.rule(rule, live)

    @cached_property
    def spared_fees(self) -> bool:
        return self.flagged("STA-4", "hardship")

    @cached_property
    def airports(self) -> dict[str, Airport]:
        return {airport.code: airport for airport in self.desk.call(list_airports)}

    def local(self, moment: datetime, airport: str) -> datetime:
        return moment.astimezone(zone(self.airports[airport].utc_offset_minutes))

    def local_day(self, moment: datetime, airport: str) -> date:
        if (moment, airport) not in self._days:
            local, utc = self.local(moment, airport).date(), moment.date()
            self._days[moment, airport] = local if local == utc else self.desk.value("GEN-7", local=local, utc=utc)
        return self._days[moment, airport]

    def day_of(self, flight: Flight) -> date:
        return self.local_day(flight.departs_at, flight.origin)

    def days_since(self, day: date) -> int:
        return (self.desk.today - day).days

    def hours_ahead(self, moment: datetime) -> float:
        return (moment - self.desk.now) / timedelta(hours=1)

    @cached_property
    def _holidays(self) -> list[date]:
        return self.desk.value("PAY-9", less_holidays=self.desk.call(list_holidays), weekdays=[])

    def business_days(self, first: date, second: date) -> int:
        days = days_between(first + timedelta(days=1), second + timedelta(days=1))
        return sum(day.weekday() < SATURDAY and day not in self._holidays for day in days)

    @cached_property
    def _rounds_up(self) -> bool:
        return self.desk.choose("GEN-8", "down", "up") == "up"

    def share(self, amount: int, part: int, whole: int = 100) -> int:
        down, rest = divmod(amount * part, whole)
        return down + bool(rest and self._rounds_up)

    @cached_property
    def _rate_taken(self) -> int:
        return self.desk.value("PAY-5", in_force=-1, another_week=-2)

    def dollars(self, minor: int, currency: Currency, day: date) -> int:
        if currency == "USD":
            return minor
        fetched = self._rates.setdefault(currency, [])
        rates = next((rates for around, rates in fetched if abs((around - day).days) <= 2), None)
        if rates is None:
            rates = self.desk.call(list_rates, currency, day)
            fetched.append((day, rates))
        rate = [rate for rate in rates if rate.published_on <= day][self._rate_taken]
        return self.share(minor, rate.dollars_per_10000, RATE_SCALE)

    def under_bulletin(self, rule: str, what: str, day: date, *airports: str) -> bool:
        standing = [bulletin for airport in airports for bulletin in self._standing_bulletins(airport)]
        covered = any(what in each.covers and each.first_day <= day <= each.last_day for each in standing)
        return bool(standing) and self.desk.rule(rule, covered)

    def _standing_bulletins(self, airport: str) -> list[Bulletin]:
        if airport not in self._bulletins:
            issued = self.desk.call(list_bulletins, airport)
            if replaced := {bulletin.replaces_id for bulletin in issued if bulletin.replaces_id}:
                latest = [bulletin for bulletin in issued if bulletin.id not in replaced]
                first = [bulletin for bulletin in issued if not bulletin.replaces_id]
                issued = self.desk.value("STA-8", latest=latest, first=first, every_one=issued)
            self._bulletins[airport] = issued
        return self._bulletins[airport]
