"""One request: the client's records, each looked up when first needed, and the handbook's arithmetic and calendar."""

from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any

from thinkingbox import Desk
from thinkingbox_sandboxes.shared.dates import count_business_days
from thinkingbox_sandboxes.travel.tables import RATE_SCALE, Airport, Bulletin, Currency, Flag, Flight, Rate
from thinkingbox_sandboxes.travel.terms import TravelTerms
from thinkingbox_sandboxes.travel.tools.accounts import get_client, list_flags
from thinkingbox_sandboxes.travel.tools.bookings import BookingFile
from thinkingbox_sandboxes.travel.tools.reference import list_airports, list_bulletins, list_holidays, list_rates
from thinkingbox_tasks.shared.tickets import read_tickets
from thinkingbox_tasks.travel.dates import zone
from thinkingbox_tasks.travel.remarks import FoundRemark, Topic, remarks_in


class Case:
    def __init__(self, desk: Desk, terms: TravelTerms, client_id: str, *, first: bool = False) -> None:
        self.desk = desk
        self.terms = terms
        self._first = first
        self.account = desk.call(get_client, client_id)
        self.client = self.account.client
        self.subject: BookingFile | None = None
        """The booking that the ticket will be about."""
        self.referred: set[str] = set()
        """The bookings that have been referred to finance."""
        self.unconfirmed = False
        """Whether a supplier has yet to confirm part of the request."""
        self.new_itinerary = False
        self.lost_upgrades: list[Flight] = []
        """The flight of each business seat that has been moved or cancelled."""
        self.needs_passport = False
        self._applies: dict[FoundRemark, bool] = {}
        self._rates: dict[Currency, list[tuple[date, list[Rate]]]] = {}
        self._bulletins: dict[str, list[Bulletin]] = {}
        self._days: dict[tuple[datetime, str], date] = {}

    def ask(self, fact: str) -> Any:
        return self.desk.ask(fact, latest="GEN-4")

    @cached_property
    def _ticket_remarks(self) -> list[FoundRemark]:
        tickets = read_tickets(self.desk, self.client.id)
        remarks = [remark for ticket in tickets for remark in remarks_in(ticket.notes, ticket.subject_id)]
        if any(remark.applies for remark in remarks):
            return self.desk.value("GEN-9", read=remarks, unread=[])
        return remarks

    def subjects_of(self, rule: str, topic: Topic, booking_id: str | None = None, notes: str = "") -> list[str]:
        """Return who or what the remarks on a topic are about, from the chat, the tickets and a booking's notes."""
        this_booking = self.subject.booking.id if self._first and self.subject else None
        remarks = [*remarks_in(self.desk.ask("aside"), this_booking), *self._ticket_remarks]
        if booking_id:
            remarks = [each for each in (*remarks, *remarks_in(notes, booking_id)) if each.booking_id == booking_id]
        remarks = [each for each in remarks if each.topic == topic]
        for remark in remarks:
            if remark not in self._applies:
                self._applies[remark] = self.desk.rule(rule, remark.applies)
        return [remark.about for remark in remarks if self._applies[remark]]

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

    def has_flag(self, rule: str, kind: str, booking_id: str | None = None) -> bool:
        """Return whether the client has a flag of this kind that is in force today."""
        flags = [flag for flag in self._flags if flag.kind == kind]
        today = self.desk.today
        live = any(f.booking_id == booking_id and f.first_day <= today <= (f.last_day or today) for f in flags)
        return bool(flags) and self.desk.rule(rule, live)

    @cached_property
    def fees_waived(self) -> bool:
        return self.has_flag("STA-4", "hardship")

    @cached_property
    def airports(self) -> dict[str, Airport]:
        return {airport.code: airport for airport in self.desk.call(list_airports)}

    def local(self, moment: datetime, airport: str) -> datetime:
        return moment.astimezone(zone(self.airports[airport].utc_offset_minutes))

    def local_day(self, moment: datetime, airport: str) -> date:
        if (moment, airport) not in self._days:
            local = self.local(moment, airport).date()
            utc = moment.date()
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
        """Count the business days after `first`, up to and including `second`."""
        if not count_business_days(first, second):
            return 0  # With no weekday in the range, the holidays need not be looked up.
        return count_business_days(first, second, self._holidays)

    @cached_property
    def _rounds_up(self) -> bool:
        return self.desk.choose("GEN-8", "down", "up") == "up"

    def share(self, amount: int, part: int, whole: int = 100) -> int:
        """Return `part / whole` of an amount, rounded down."""
        down, rest = divmod(amount * part, whole)
        return down + 1 if rest and self._rounds_up else down

    @cached_property
    def _rate_taken(self) -> int:
        return self.desk.value("PAY-5", in_force=-1, another_week=-2)

    def dollars(self, minor: int, currency: Currency, day: date) -> int:
        """Convert an amount in minor units to US cents, at the rate in force on `day`."""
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
        """Return whether a bulletin for one of these airports covers `what` (flights or hotels) on `day`."""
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
