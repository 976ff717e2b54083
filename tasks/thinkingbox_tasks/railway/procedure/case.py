"""One request of a verified passenger, with the records that it needs, each read once."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property

from thinkingbox import Desk
from thinkingbox_sandboxes.railway.tables import Account, Passenger, Request, Train
from thinkingbox_sandboxes.railway.terms import RailwayTerms
from thinkingbox_sandboxes.railway.tools.accounts import get_account
from thinkingbox_sandboxes.railway.tools.passengers import list_passengers
from thinkingbox_sandboxes.railway.tools.requests import list_requests
from thinkingbox_sandboxes.railway.tools.tickets import Trip, list_tickets
from thinkingbox_tasks.shared.calls import all_pages


@dataclass
class Case:
    """One request. Each list of records is read when it is first needed, and does not show later writes."""

    desk: Desk
    terms: RailwayTerms
    account_id: str
    app_ready: bool = False

    @cached_property
    def account(self) -> Account:
        return self.desk.call(get_account, self.account_id)

    @cached_property
    def passengers(self) -> list[Passenger]:
        return self.desk.call(list_passengers, self.account_id)

    @cached_property
    def trips(self) -> list[Trip]:
        return self.read_trips()

    @cached_property
    def open_requests(self) -> list[Request]:
        return self.read_open_requests()

    def read_trips(self) -> list[Trip]:
        return list(all_pages(lambda page: self.desk.call(list_tickets, self.account_id, page)))

    def read_open_requests(self) -> list[Request]:
        return [
            row for row in all_pages(lambda page: self.desk.call(list_requests, self.account_id, page)) if row.is_open
        ]

    def passenger_named(self, name: str) -> Passenger:
        [passenger] = [row for row in self.passengers if row.name == name]
        return passenger

    def travellers(self) -> list[Passenger]:
        return [self.passenger_named(name) for name in self.desk.ask("travellers")]

    def named_trips(self) -> list[Trip]:
        """Return the tickets that the user identifies by passenger, day and destination."""
        wanted = self.desk.ask("day", latest="SZ-4"), self.desk.ask("destination")
        names = self.desk.ask("travellers")
        return [
            trip
            for trip in self.trips
            if trip.passenger_name in names and (trip.train.day, trip.train.destination) == wanted
        ]

    def named_trip(self) -> Trip:
        [trip] = self.named_trips()
        return trip

    def moment(self, day: date, clock: str) -> datetime:
        return datetime.combine(day, time.fromisoformat(clock), self.desk.now.tzinfo)

    def has_time_left(self, train: Train, *, hours: int = 0, minutes: int = 0) -> bool:
        """Return whether at least this long is left before a train's timetabled departure."""
        return self.moment(train.day, train.departs) - self.desk.now >= timedelta(hours=hours, minutes=minutes)

    def days_since(self, day: date) -> int:
        return (self.desk.today - day).days

    def is_disrupted(self, train: Train) -> bool:
        return train.status == "停运" or train.delay_minutes >= self.terms.late_minutes

    def share(self, fen: int, percent: int) -> int:
        """Return a percentage of an amount in fen, rounded down to a whole yuan."""
        exact = fen * percent // 100
        return self.desk.value("SZ-7", whole_yuan=exact - exact % 100, exact=exact) if exact % 100 else exact
