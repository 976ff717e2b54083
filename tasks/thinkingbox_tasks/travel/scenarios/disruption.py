"""Flights that were cancelled, retimed, missed or oversold."""

from datetime import timedelta

from thinkingbox import Brief, Line, Variant
from thinkingbox_sandboxes.travel.tables import Airport, Cause, Flight, GateRecord, Retiming
from thinkingbox_sandboxes.travel.tools.air import move_seat
from thinkingbox_sandboxes.travel.tools.claims import file_claim
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.travel.planting import records
from thinkingbox_tasks.travel.planting.places import business_day_across_holiday
from thinkingbox_tasks.travel.planting.records import Legs
from thinkingbox_tasks.travel.planting.story import Story
from thinkingbox_tasks.travel.scenarios.payments import cash_out_vouchers, pay_installments


def _plant_replacements(story: Story, lost: Flight, seats: tuple[int, int, int]) -> None:
    """Plant the flights that could replace a lost one.

    `seats` are left on the first three that can be reached, in order of arrival. The second leaves first.
    """
    world = story.world
    soonest = world.now + timedelta(minutes=story.terms.rebook_lead_minutes)
    offers = [
        (-15, 9, 0),
        (25, seats[1], 150),
        (80, seats[0], 0),
        (200, 0, 0),
        (21 * 60, seats[2], 0),
        (26 * 60, 14, 0),
    ]
    for minutes, left, slower in offers:
        flight = records.alternative(world, lost, soonest + timedelta(minutes=minutes), left, world.between(105, 160))
        flight.arrives_at += timedelta(minutes=slower)
        if minutes == 200:
            flight.status = "cancelled"
            flight.cause = "technical"


def _any_flight(story: Story) -> Line:
    return story.world.line(
        "Book whichever replacement flights your rules give, even if our party is split up.",
        "We don't all have to be on one plane. Any new flights that your rules pick are fine.",
        "I'll go with your choice of new flights, together or not.",
    )


@workflow(
    Variant("three_families_short_of_seats", "rebooked",
            {"DIS-3": "by_need", "DIS-2": "first_to_arrive", "DIS-4": "long_waits", "SUP-7": True, "MIL-8": True,
             "LNK-1": True},
            "precedence", "implied_work",
            party="standard standard | light light+child | standard+wheelchair flex+upgraded", seats=(3, 2, 4),
            rooms="saver prepaid flexible", extras="transfer", remarks="split_trip:ticket"),
    Variant("weather_earns_no_voucher", "rebooked",
            {"DIS-4": "nobody", "SUP-8": True, "SUP-1": "undo_first", "CAR-1": True, "LNK-1": True}, "precondition",
            "implied_work",
            party="standard+checked_in standard+checked_in standard+teen | light", seats=(1, 2, 2),
            rooms="prepaid saver", extras="transfer tour", cause="weather", remarks="cannot_walk:said split_trip:note"),
    Variant("colleague_moved_one_family", "rebooked",
            {"DIS-3": "by_need", "SUP-5": True, "TKT-1": True, "MIL-8": True, "LNK-1": True}, "already_done",
            "implied_work",
            party="standard standard+teen | light+moved light+moved | flex+upgraded standard+child light",
            seats=(3, 1, 2), rooms="flexible saver saver", extras="transfer late_tour", ticket="live",
            remarks="split_trip:said"),
    Variant("voucher_is_cashed_at_once", "rebooked+paid",
            {"DIS-4": "long_waits", "BAL-7": False, "CAR-2": True, "DUP-2": True}, "multi_request",
            party="standard standard light+child | flex+teen", seats=(1, 0, 3), extras="transfer",
            then=cash_out_vouchers(used=50, wallet="fare:14 fare:48 goodwill:8"), remarks="gave_voucher:ticket"),
    Variant("stranded_in_corvane", "rebooked",
            {"STA-9": True, "GEN-6": False, "SUP-2": True, "MIL-8": True, "CAR-2": False, "LNK-1": True}, "tool_fault",
            "precedence",
            party="standard standard+child | standard+guide | light light+infant | flex+upgraded+teen", seats=(2, 2, 1),
            extras="transfer tour", corvane=True, times_out=(move_seat, "before"), remarks="split_trip:old_ticket"),
    Variant("another_flight_was_cancelled", "not_eligible", {"DIS-1": False}, "refusal", "record_over_claim",
            party="standard standard", seats=(3, 3, 3), cause=None, ticket="other_matter"),
    Variant("voucher_goes_to_a_bill", "rebooked+paid",
            {"DIS-4": "long_waits", "BAL-3": False, "SUP-6": True, "SUP-9": True, "DUP-2": True}, "multi_request",
            "look_alike",
            party="light light standard+child", seats=(2, 2, 2), rooms="saver", reference="unknown",
            then=pay_installments(held=1), legs="onward", remarks="gave_voucher:said"),
)  # fmt: skip
def cancelled_flight(
    story: Story,
    party: str,
    seats: tuple[int, int, int],
    rooms: str = "",
    extras: str = "",
    cause: Cause | None = "crew",
    legs: Legs = "one",
) -> Brief:
    world = story.world
    departs = world.now + timedelta(minutes=world.between(50, 70))
    trip = story.trip(party, departs, story.place(far=legs == "onward"), rooms, extras, legs=legs)
    if legs == "onward":
        records.onward_flights(world, trip, trip.flight.arrives_at + timedelta(hours=5))
    if cause:
        trip.flight.status = "cancelled"
        trip.flight.cause = cause
        trip.flight.seats_left = 0
    _plant_replacements(story, trip.flight, seats)
    if moved := trip.marked("moved"):
        other = records.alternative(
            world, trip.flight, world.now + timedelta(minutes=story.terms.rebook_lead_minutes + 45), 0
        )
        for _, seat in moved:
            seat.flight_id = other.id
    opening = world.line(
        "I've just heard that today's flight is cancelled. Please get us there some other way.",
        "We're at the airport and they say our flight isn't going. Can you rebook everyone who needs it?",
        "The airline seems to have scrapped our flight today. We still want to travel, so please put us on something else.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[_any_flight(story)])


@workflow(
    Variant("small_moves_add_up", "cancelled",
            {"DIS-5": True, "DIS-6": True, "PAY-9": "less_holidays", "HTL-3": True, "MIL-8": True, "LNK-1": True},
            "near_threshold", "precedence",
            party="light light standard+upgraded+child light", rooms="saver prepaid", extras="transfer",
            remarks="split_trip:note"),
    Variant("first_move_came_before_booking", "not_eligible",
            {"DIS-5": False, "SUP-5": True, "LNK-1": True, "CAR-1": True}, "refusal", "near_threshold", "implied_work",
            short=5, rooms="flexible", extras="transfer tour", remarks="split_trip:ticket cannot_walk:said"),
    Variant("asked_a_day_late", "out_of_time", {"DIS-6": False, "SUP-5": True, "LNK-1": True, "CAR-3": True}, "refusal",
            "near_threshold", "untrusted_text",
            late=1, extras="transfer", note=True, remarks="split_trip:said no_passport:old_ticket"),
    Variant("earlier_flight_paid_by_voucher", "with_supplier",
            {"DIS-5": True, "SUP-3": True, "PAY-2": "new_voucher", "STA-3": True, "MIL-8": True, "LNK-1": True},
            "precedence", "implied_work",
            party="light standard | light flex+upgraded", rooms="flexible+held saver", extras="tour", direction=-1,
            late=-2, paid="mostly_voucher", hardship="in_force", remarks="split_trip:ticket"),
)  # fmt: skip
def retimed_flight(
    story: Story,
    party: str = "light standard light",
    rooms: str = "",
    extras: str = "",
    short: int = 0,
    late: int = 0,
    direction: int = 1,
) -> Brief:
    """Reject a new schedule. The flight has moved in two steps, by `short` minutes less than the threshold."""
    world, terms = story.world, story.terms
    trip = story.trip(party, story.leaving(world.between(24, 45), 11), story.place(), rooms, extras)
    flight = trip.flight
    booked = trip.booking.booked_at.date()
    shift = timedelta(minutes=direction * (terms.retiming_minutes - short))
    times = [flight.departs_at + timedelta(minutes=direction * minutes) for minutes in (-55, 0, 70)]
    times.append(flight.departs_at + shift)
    announced = [
        booked - timedelta(days=4),
        booked + timedelta(days=6),
        business_day_across_holiday(world, -terms.retiming_business_days - late),
    ]
    for day, old, new in zip(announced, times, times[1:], strict=False):
        world.add(Retiming(flight_id=flight.id, announced_on=day, old_departs_at=old, new_departs_at=new))
    flight.departs_at += shift
    flight.arrives_at += shift
    opening = world.line(
        "The airline keeps changing the time of our flight and it no longer suits us. I'd like to reject the "
        "change and give up the trip.",
        "Our flight has been moved by hours since I booked. I understand that lets us pull out with our fares refunded?",
        "I'm not happy with the new schedule for our flight. If the change entitles us to our fares back, cancel the whole trip.",
    )
    stance = world.line(
        "If the schedule change doesn't get our fares refunded, we'll keep the trip. If it does, cancel it all, "
        "even if the hotel keeps something.",
        "Cancel only if the retiming gets us the air fares back in full; I accept any loss on the rest. Otherwise "
        "we'll fly at the new time.",
        "Should the retiming not qualify, we stay on the flight. If it qualifies, any penalties on rooms or extras are okay.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[stance])


@workflow(
    Variant("two_families_wait_overnight", "rebooked",
            {"DIS-7": True, "DIS-8": "each_family", "DIS-3": "by_need", "DUP-1": True, "CAR-1": True}, "near_threshold",
            "implied_work",
            party="standard standard+talked_of | light light+child | flex standard", seats=(2, 1, 2), extras="transfer",
            remarks="paid_wait:said cannot_walk:old_ticket"),
    Variant("guide_and_a_lost_night", "rebooked",
            {"DIS-8": "each_family", "SUP-7": True, "SUP-2": True, "MIL-8": True, "HTL-13": True, "LNK-1": True},
            "precedence", "implied_work",
            party="standard+upgraded standard+child | light+guide light", seats=(2, 1, 4), rooms="prepaid saver",
            extras="transfer tour", paid="two_cards", remarks="split_trip:ticket"),
    Variant("rebooked_but_disputed", "referred",
            {"DIS-7": True, "STA-5": True, "SUP-1": "undo_first", "MIL-8": True, "LNK-1": True}, "precedence",
            "precondition",
            party="standard standard+upgraded standard+teen", seats=(2, 2, 3), extras="transfer", chargeback="open",
            checked_in=True, remarks="split_trip:said"),
    Variant("second_flight_waited", "not_eligible", {"DIS-7": False}, "refusal", "near_threshold", "record_over_claim",
            party="standard light", seats=(3, 3, 3), short=0),
)  # fmt: skip
def missed_connection(
    story: Story,
    party: str,
    seats: tuple[int, int, int],
    rooms: str = "",
    extras: str = "",
    short: int = 1,
    checked_in: bool = False,
) -> Brief:
    """Rebook a missed connection, which was `short` minutes under the minimum after both flights' delays."""
    world = story.world
    hub = story.place()
    place = story.place(far=True)
    least = world.find(Airport, code=hub.code)[0].connection_minutes
    second = records.flight(world, hub.code, place.code, place.km - hub.km, world.now - timedelta(minutes=55))
    departs = second.departs_at - timedelta(minutes=least + 50) - records.duration(hub.km)
    first = records.flight(world, story.home.code, hub.code, hub.km, departs)
    trip = story.adopt(
        records.book(world, story.client, story.home, place, first, party, world.moment(-world.between(35, 70)))
    )
    records.mark_operated(second, 25)
    second.landed_at = None
    records.mark_operated(first, 85, 75 + short)
    first.cause = world.pick("weather", "crew")
    records.mark_flown(trip)
    records.seat_party(world, trip, second)
    trip.seats[-1].checked_in = checked_in
    records.add_rooms_and_extras(world, trip, second.arrives_at, rooms, extras, nights=5)
    _plant_replacements(story, second, seats)
    opening = world.line(
        "Our first flight came in late and the onward one left without us. We're stuck at the connecting airport. "
        "Please rebook us.",
        "We've just missed our connection because of a delay. What can you put us on?",
        "There was no way to make the connecting flight after landing so late. Can you get us the rest of the way?",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[_any_flight(story)])


@workflow(
    Variant("volunteers_and_turned_away", "rebooked",
            {"DIS-10": True, "DIS-11": True, "DIS-9": False, "MIL-8": True, "DUP-1": True}, "precedence",
            "near_threshold",
            party="flex+upgraded standard | standard+volunteer | light+late | light+edge standard+boarded",
            seats=(2, 1, 2), extras="transfer", remarks="paid_compensation:said"),
    Variant("claims_and_a_timeout", "with_supplier",
            {"DIS-11": False, "GEN-6": True, "DIS-3": "by_need", "CAR-2": True, "PRT-1": True}, "tool_fault",
            "implied_work",
            party="light light+child+held | flex+wheelchair | standard+boarded light+teen", seats=(1, 2, 3),
            times_out=(file_claim, "after")),
    Variant("volunteers_in_hardship", "rebooked",
            {"DIS-10": True, "STA-3": True, "SUP-6": True, "MIL-8": True, "CAR-1": True}, "precedence",
            "record_over_claim",
            party="standard+upgraded+volunteer standard+talked_of+volunteer light+teen | standard+boarded",
            seats=(2, 1, 3), rooms="saver flexible", hardship="in_force", remarks="cannot_walk:ticket"),
    Variant("all_checked_in_late", "not_eligible", {"DIS-9": False}, "refusal", "near_threshold", "record_over_claim",
            party="standard+late flex+late standard+boarded", seats=(3, 3, 3), gold=True),
)  # fmt: skip
def oversold_flight(story: Story, party: str, seats: tuple[int, int, int], rooms: str = "", extras: str = "") -> Brief:
    world, terms = story.world, story.terms
    place = story.place()
    trip = story.trip(party, world.now - timedelta(minutes=25), place, rooms, extras)
    trip.flight.status = "operated"
    trip.flight.seats_left = 0
    trip.flight.left_at = trip.flight.departs_at + timedelta(minutes=10)
    for seat, marks in zip(trip.seats, trip.marks, strict=True):
        if "late" in marks:
            spare = -2
        elif "edge" in marks:
            spare = 0
        else:
            spare = world.between(10, 70)
        at = trip.flight.departs_at - timedelta(minutes=terms.check_in_minutes + spare)
        record = world.add(GateRecord(seat_id=seat.id, checked_in_at=at, outcome="turned_away"))
        if "boarded" in marks:
            record.outcome = "boarded"
            seat.status = "flown"
        elif "volunteer" in marks:
            record.outcome = "volunteered"
        if seat.fare == "flex":
            seat.fare_cents = max(
                seat.fare_cents, terms.bumped_cap * 100 // terms.bumped_percent + world.between(500, 4_000)
            )
    _plant_replacements(story, trip.flight, seats)
    opening = world.line(
        "The flight was oversold and it left with some of us still at the gate. Please rebook us and get us what we're owed.",
        "They sold more seats than the plane had, and part of our party got bumped. We were all there in good "
        "time. Can you sort it out?",
        "Some of us were denied boarding just now because the flight was overbooked. We need new flights, and compensation.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[_any_flight(story)])
