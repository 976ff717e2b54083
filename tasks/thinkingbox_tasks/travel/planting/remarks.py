"""Plants what a client says in passing and what their file reports in prose, with harmless talk of the same look."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, cast

from thinkingbox import Line
from thinkingbox.base.text import fill
from thinkingbox_sandboxes.shared.helpdesk import Ticket
from thinkingbox_sandboxes.shared.paging import PAGE_SIZE
from thinkingbox_sandboxes.travel.tables import Booking, Extra, Traveler, Voucher
from thinkingbox_tasks.travel.places import Agency
from thinkingbox_tasks.travel.records import Itinerary
from thinkingbox_tasks.travel.reports import HARMLESS, HOLDING, Matter

Source = Literal["said", "note", "ticket", "old_ticket"]

_SMALL_TALK = (
    "Sorry if I'm slow, I'm writing this on my phone.",
    "It's been quite a month here, with builders in the kitchen.",
    "A neighbor recommended you years ago, and I've never gone anywhere else.",
    "To top it all, our puppy has chewed up the doormat.",
)
_IDLE_TICKETS = (
    "Asked about the baggage allowance on light fares. Gave it.",
    "Could not sign in to the website. Talked them through it.",
    "Asked whether we sell rail passes. We do not.",
    "Wanted last year's invoices for their accountant. Sent.",
    "Asked for our opening hours over the holidays. Gave them.",
    "Asked which plug adapter to pack, as they ruined a hair dryer last time. Advised.",
    "Wanted a brochure sent to a cousin who is thinking of a cruise. Sent.",
    "Asked whether a guitar counts as hand luggage. Told them to ask the airline.",
)
_REPAID: dict[str, Matter] = {
    "delay_compensation": "paid_compensation",
    "oversold_flight": "paid_compensation",
    "expense_claim": "paid_wait",
    "missed_connection": "paid_wait",
    "unused_taxes": "paid_taxes",
    "cancel_rooms": "paid_rooms",
    "overbooked_hotel": "paid_rooms",
    "shrink_group": "paid_places",
}
_UNDER_WAY = ("missed_connection", "oversold_flight")
"""These have only just happened, so no colleague has written about them."""


@dataclass
class Hearsay:
    world: Agency
    client_id: str
    trips: list[Itinerary]
    history: list[Itinerary]

    def plant(self, told: str, request: str) -> Line:
        """Plant each `matter:source` in `told`, and return the client's aside.

        A third part, as in `cannot_walk:ticket:1`, is the number of the trip that it concerns, if not the first.
        """
        world, aside, buried = self.world, "", self.world.now
        entries = [entry.split(":") for entry in told.split()]
        for label, source, *number in entries:
            matter = cast(Matter, label)
            trip = self._trip(matter, int(number[0]) if number else 0)
            if source == "said":
                aside = self._said(matter, trip, holds=True)
            else:
                when = self._note(matter, trip, cast(Source, source), holds=True)
                buried = when if source == "old_ticket" else buried
        decoys = [matter for matter in self._fitting(request) if matter not in told]
        world.random.shuffle(decoys)
        if not aside and (spoken := next((matter for matter in decoys if HARMLESS[matter].said), None)):
            decoys.remove(spoken)
            aside = self._said(spoken, self._trip(spoken), holds=False)
        if request in _UNDER_WAY:
            decoys = [matter for matter in decoys if matter != _REPAID[request]]
        if decoys and world.between(0, 3):
            trip = self._trip(decoys[0])
            on_booking = trip in self.trips and decoys[0] != "gave_voucher" and world.pick(True, False)
            self._note(decoys[0], trip, "note" if on_booking else "ticket", holds=False)
        deep = buried < world.now
        since = buried if deep else world.now - timedelta(days=world.pick(30, 200))
        for text in world.random.sample(_IDLE_TICKETS, PAGE_SIZE if deep else world.between(0, PAGE_SIZE)):
            self._ticket(text, None, self._after(since, 5, 95))
        return world.line("{aside}", aside=aside or world.line(*_SMALL_TALK).text)

    def _fitting(self, request: str) -> list[Matter]:
        """The matters that could come up in this story."""
        fitting: list[Matter] = [_REPAID[request]] if request in _REPAID else []
        if request == "missing_miles":
            return ["miles_elsewhere"]
        if self._vouchers():
            fitting.append("gave_voucher")
        if self.trips and any(seat.status == "booked" for seat in self.trips[0].seats):
            fitting.append("split_trip")
            if self._companions(self.trips[0]):
                fitting += ["cannot_walk", "no_passport"]
        return fitting

    def _trip(self, matter: Matter, number: int = 0) -> Itinerary:
        if matter == "miles_elsewhere":
            return next((trip for trip in self.history if trip.marked("elsewhere")), self.history[1])
        return (self.trips or self.history)[number]

    def _companions(self, trip: Itinerary) -> list[Traveler]:
        """Adults whom the story has given no other part, unless one is marked `talked_of`."""
        plain = [each for each, marks in zip(trip.travelers, trip.marks, strict=True) if len(marks) == 1]
        return [each for each, _ in trip.marked("talked_of")] or [each for each in plain if not each.is_client]

    def _vouchers(self) -> list[Voucher]:
        held = self.world.find(Voucher, client_id=self.client_id, status="active")
        return [
            each
            for each in held
            if each.balance_cents and each.expires_on >= self.world.today and each.reason != "promotion"
        ]

    def _about(self, matter: Matter, trip: Itinerary, *, holds: bool, said: bool) -> str:
        world = self.world
        if matter in ("cannot_walk", "no_passport"):
            return world.pick(*self._companions(trip)).name
        if matter == "split_trip":
            return self._split(trip) if holds else world.pick("cooking class", "boat ride", "wine tasting")
        if matter == "gave_voucher":
            voucher = world.pick(*self._vouchers())
            return fill("{cents:money}", {"cents": voucher.amount_cents}) if said else voucher.id
        return fill("{cents:money}", {"cents": world.between(3, 6 if matter == "paid_taxes" else 12) * 500})

    def _split(self, trip: Itinerary) -> str:
        """Move the trip's extras to an earlier booking of their own, and name them."""
        world, extras = self.world, self.world.find(Extra, booking_id=trip.booking.id)
        booked_at = trip.booking.booked_at - timedelta(days=world.between(2, 5), minutes=world.between(5, 90))
        booking = world.add(Booking(client_id=self.client_id, city=trip.booking.city, booked_at=booked_at))
        cents = sum(extra.paid_cents for extra in extras)
        self.history.append(Itinerary(booking, trip.home, trip.place, trip.flight, other_cents=cents))
        trip.other_cents -= cents
        for extra in extras:
            extra.booking_id = booking.id
        return " and ".join("airport pickup" if extra.kind == "transfer" else "tour" for extra in extras)

    def _said(self, matter: Matter, trip: Itinerary, *, holds: bool) -> str:
        about = self._about(matter, trip, holds=holds, said=True)
        return self.world.line(*(HOLDING if holds else HARMLESS)[matter].said, about=about).text

    def _note(self, matter: Matter, trip: Itinerary, source: Source, *, holds: bool) -> datetime:
        """Returns when it was written: after the booking, and after the flight if it is about one that was flown."""
        world, about = self.world, self._about(matter, trip, holds=holds, said=False)
        text = world.pick(*(HOLDING if holds else HARMLESS)[matter].noted).format(about=about)
        moments = (trip.booking.booked_at, trip.flight.departs_at, trip.flight.landed_at)
        since = max(moment for moment in moments if moment and moment < world.now)
        if matter in ("cannot_walk", "no_passport", "split_trip"):
            since = trip.booking.booked_at
        elif matter == "gave_voucher":
            since = world.now - timedelta(days=25)
        elif matter == "paid_places":
            since = world.now - timedelta(days=2)
        when = self._after(since, 20, 50)
        if source == "note":
            trip.booking.notes = f"{trip.booking.notes} Client rang. {text}".strip()
        else:
            self._ticket(text, None if matter == "gave_voucher" else trip.booking.id, when)
        return when

    def _after(self, since: datetime, least: int, most: int) -> datetime:
        """A moment that is between these percentages of the way to now."""
        moment = since + (self.world.now - since) * self.world.between(least, most) / 100
        return moment.replace(second=0, microsecond=0)

    def _ticket(self, text: str, subject_id: str | None, when: datetime) -> None:
        self.world.add(
            Ticket(
                requester_id=self.client_id,
                category="account",
                subject_id=subject_id,
                status="closed",
                resolution="updated",
                opened_at=when,
                notes=text,
            )
        )
