"""Plants remarks in the chat, in tickets and in the notes of bookings, with harmless ones that look alike."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, cast

from thinkingbox import Line, format_amount
from thinkingbox_sandboxes.shared.paging import PAGE_SIZE
from thinkingbox_sandboxes.travel.tables import Booking, Extra, Traveler, Voucher
from thinkingbox_tasks.shared.remarks import add_closed_ticket
from thinkingbox_tasks.travel.planting.places import Agency
from thinkingbox_tasks.travel.planting.records import Itinerary
from thinkingbox_tasks.travel.remarks import APPLICABLE, HARMLESS, Topic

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
_REPAID: dict[str, Topic] = {
    "delay_compensation": "paid_compensation",
    "oversold_flight": "paid_compensation",
    "expense_claim": "paid_wait",
    "missed_connection": "paid_wait",
    "unused_taxes": "paid_taxes",
    "cancel_rooms": "paid_rooms",
    "overbooked_hotel": "paid_rooms",
    "shrink_group": "paid_places",
}
"""For each request, the topic of the remark that a supplier has already paid for it."""
_UNDER_WAY = ("missed_connection", "oversold_flight")
"""The requests about something that has only just happened, so that no colleague has written about it."""


@dataclass
class RemarkPlanter:
    world: Agency
    client_id: str
    trips: list[Itinerary]
    history: list[Itinerary]

    def plant(self, remarks: str, request: str) -> Line:
        """Plant each `topic:source` in `remarks`, and return what the client says in passing.

        A third part, as in `cannot_walk:ticket:1`, is the index of the trip concerned, if that is not the first.
        """
        world = self.world
        said = ""
        buried_at = None
        for label, source, *number in (entry.split(":") for entry in remarks.split()):
            topic = cast(Topic, label)
            trip = self._trip(topic, int(number[0]) if number else 0)
            if source == "said":
                said = self._say(topic, trip, applies=True)
            else:
                written_at = self._write_note(topic, trip, cast(Source, source), applies=True)
                if source == "old_ticket":
                    buried_at = written_at
        decoys = [topic for topic in self._possible_topics(request) if topic not in remarks]
        world.random.shuffle(decoys)
        sayable = [topic for topic in decoys if HARMLESS[topic].said]
        if sayable and not said:
            decoys.remove(sayable[0])
            said = self._say(sayable[0], self._trip(sayable[0]), applies=False)
        self._plant_decoy_note(decoys, request)
        self._plant_idle_tickets(buried_at)
        return world.line("{aside}", aside=said or world.line(*_SMALL_TALK).text)

    def _plant_decoy_note(self, decoys: list[Topic], request: str) -> None:
        """Write a harmless note on the first of these topics, in three stories out of four."""
        if request in _UNDER_WAY:
            decoys = [topic for topic in decoys if topic != _REPAID[request]]
        if decoys and self.world.between(0, 3):
            trip = self._trip(decoys[0])
            on_booking = trip in self.trips and decoys[0] != "gave_voucher" and self.world.pick(True, False)
            self._write_note(decoys[0], trip, "note" if on_booking else "ticket", applies=False)

    def _plant_idle_tickets(self, buried_at: datetime | None) -> None:
        """Plant harmless tickets. With `buried_at`, they fill a page, so that the ticket of that time is on the next."""
        world = self.world
        if buried_at:
            since = buried_at
            count = PAGE_SIZE
        else:
            since = world.now - timedelta(days=world.pick(30, 200))
            count = world.between(0, PAGE_SIZE)
        for text in world.random.sample(_IDLE_TICKETS, count):
            self._plant_ticket(text, None, self._moment_after(since, 5, 95))

    def _possible_topics(self, request: str) -> list[Topic]:
        """Return the topics that could come up in this story."""
        fitting: list[Topic] = [_REPAID[request]] if request in _REPAID else []
        if request == "missing_miles":
            return ["miles_elsewhere"]
        if self._vouchers():
            fitting.append("gave_voucher")
        if self.trips and any(seat.status == "booked" for seat in self.trips[0].seats):
            fitting.append("split_trip")
            if self._companions(self.trips[0]):
                fitting += ["cannot_walk", "no_passport"]
        return fitting

    def _trip(self, topic: Topic, number: int = 0) -> Itinerary:
        if topic == "miles_elsewhere":
            return next((trip for trip in self.history if trip.marked("elsewhere")), self.history[1])
        return (self.trips or self.history)[number]

    def _companions(self, trip: Itinerary) -> list[Traveler]:
        """Return the travelers marked `talked_of`, or else the other adults who have no mark."""
        plain = [each for each, marks in zip(trip.travelers, trip.marks, strict=True) if len(marks) == 1]
        return [each for each, _ in trip.marked("talked_of")] or [each for each in plain if not each.is_client]

    def _vouchers(self) -> list[Voucher]:
        held = self.world.find(Voucher, client_id=self.client_id, status="active")
        return [
            each
            for each in held
            if each.balance_cents and each.expires_on >= self.world.today and each.reason != "promotion"
        ]

    def _about(self, topic: Topic, trip: Itinerary, *, applies: bool, said: bool) -> str:
        world = self.world
        if topic in ("cannot_walk", "no_passport"):
            return world.pick(*self._companions(trip)).name
        if topic == "split_trip":
            return self._split_trip(trip) if applies else world.pick("cooking class", "boat ride", "wine tasting")
        if topic == "gave_voucher":
            voucher = world.pick(*self._vouchers())
            return format_amount(voucher.amount_cents, "$") if said else voucher.id
        return format_amount(world.between(3, 6 if topic == "paid_taxes" else 12) * 500, "$")

    def _split_trip(self, trip: Itinerary) -> str:
        """Move the trip's extras to an earlier booking of their own, and return their names."""
        world = self.world
        extras = self.world.find(Extra, booking_id=trip.booking.id)
        booked_at = trip.booking.booked_at - timedelta(days=world.between(2, 5), minutes=world.between(5, 90))
        booking = world.add(Booking(client_id=self.client_id, city=trip.booking.city, booked_at=booked_at))
        cents = sum(extra.paid_cents for extra in extras)
        self.history.append(Itinerary(booking, trip.home, trip.place, trip.flight, other_cents=cents))
        trip.other_cents -= cents
        for extra in extras:
            extra.booking_id = booking.id
        return " and ".join("airport pickup" if extra.kind == "transfer" else "tour" for extra in extras)

    def _say(self, topic: Topic, trip: Itinerary, *, applies: bool) -> str:
        about = self._about(topic, trip, applies=applies, said=True)
        remark = APPLICABLE[topic] if applies else HARMLESS[topic]
        return remark.say(self.world, about=about).text

    def _write_note(self, topic: Topic, trip: Itinerary, source: Source, *, applies: bool) -> datetime:
        """Write a remark on the booking or in a ticket, and return when it was written.

        That is after the booking, and after the flight if the remark is about one that was flown.
        """
        world = self.world
        about = self._about(topic, trip, applies=applies, said=False)
        remark = APPLICABLE[topic] if applies else HARMLESS[topic]
        text = remark.note(world, about=about)
        moments = (trip.booking.booked_at, trip.flight.departs_at, trip.flight.landed_at)
        since = max(moment for moment in moments if moment and moment < world.now)
        if topic in ("cannot_walk", "no_passport", "split_trip"):
            since = trip.booking.booked_at
        elif topic == "gave_voucher":
            since = world.now - timedelta(days=25)
        elif topic == "paid_places":
            since = world.now - timedelta(days=2)
        when = self._moment_after(since, 20, 50)
        if source == "note":
            trip.booking.notes = f"{trip.booking.notes} Client rang. {text}".strip()
        else:
            self._plant_ticket(text, None if topic == "gave_voucher" else trip.booking.id, when)
        return when

    def _moment_after(self, since: datetime, least: int, most: int) -> datetime:
        """Return a moment between `least` and `most` percent of the way from `since` to now."""
        moment = since + (self.world.now - since) * self.world.between(least, most) / 100
        return moment.replace(second=0, microsecond=0)

    def _plant_ticket(self, text: str, subject_id: str | None, when: datetime) -> None:
        add_closed_ticket(
            self.world,
            self.client_id,
            category="account",
            opened_at=when,
            notes=text,
            subject_id=subject_id,
            resolution="updated",
        )
