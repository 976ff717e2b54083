"""Cancelled rooms, longer stays and overbooked hotels."""

from datetime import timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.travel.tables import Night
from thinkingbox_sandboxes.travel.tools.money import charge_card, refund_payment
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.travel.planting import records
from thinkingbox_tasks.travel.planting.records import Legs
from thinkingbox_tasks.travel.planting.story import Story
from thinkingbox_tasks.travel.scenarios.changes import correct_names
from thinkingbox_tasks.travel.scenarios.payments import cash_out_vouchers, pay_installments


def _party(rooms: str) -> str:
    return " | ".join("standard standard" for _ in rooms.split())


@workflow(
    Variant("minutes_past_the_deadline", "cancelled",
            {"HTL-2": False, "HTL-5": "today", "HTL-1": False, "PAY-1": "newest_first", "DUP-1": True, "CAR-1": True},
            "near_threshold", "precedence",
            rooms="flexible saver prepaid flexible saver", minutes=20, paid="two_cards",
            remarks="paid_rooms:said cannot_walk:ticket"),
    Variant("minutes_before_the_deadline", "with_supplier",
            {"HTL-2": True, "SUP-3": True, "PAY-2": "new_voucher", "DUP-1": True, "CAR-3": True}, "near_threshold",
            "implied_work",
            rooms="flexible flexible+held saver flexible prepaid", minutes=-25, paid="mostly_voucher",
            remarks="paid_rooms:ticket no_passport:said"),
    Variant("last_day_of_the_low_penalty", "cancelled", {"HTL-3": True, "GEN-8": "down", "GEN-6": True, "CAR-1": True},
            "near_threshold", "already_done", "tool_fault",
            rooms="saver saver flexible+cancelled saver flexible", ticket="live", times_out=(refund_payment, "after"),
            legs="return", remarks="cannot_walk:said"),
    Variant("bulletin_was_extended", "cancelled", {"STA-7": True, "STA-8": "latest", "PAY-3": "payout", "DUP-1": True},
            "precedence", "precondition",
            rooms="prepaid saver prepaid flexible", minutes=300, bulletin="extended", closed_card="paying",
            reference="mistyped", remarks="paid_rooms:old_ticket"),
    Variant("bulletin_was_withdrawn", "not_eligible", {"STA-8": "latest", "HTL-4": "nothing"}, "refusal",
            "untrusted_text",
            rooms="prepaid prepaid", minutes=0, bulletin="withdrawn", note=True),
    Variant("voucher_share_pays_a_bill", "cancelled+paid",
            {"PAY-2": "new_voucher", "HTL-3": True, "BAL-4": True, "DUP-1": True, "DUP-2": True}, "multi_request",
            "precedence",
            rooms="saver flexible prepaid", paid="mostly_voucher", then=pay_installments(held=1, overdue=1),
            remarks="paid_rooms:note gave_voucher:said"),
)  # fmt: skip
def cancel_rooms(story: Story, rooms: str, minutes: int | None = None, legs: Legs = "one") -> Brief:
    """Cancel only the rooms of a booking.

    `minutes` sets the clock that long after a flexible room's deadline. Without it, today is the last day of
    a saver room's low penalty.
    """
    world, terms = story.world, story.terms
    place = story.place(far=True)
    check_in = place.local(world.now).date() + timedelta(days=terms.saver_days)
    if minutes is not None:
        check_in = world.day(terms.free_cancel_days)
        world.now = (place.at(world.today, terms.free_cancel_hour) + timedelta(minutes=minutes)).astimezone(
            world.now.tzinfo
        )
    departs = place.at(check_in, 20) - records.duration(place.km)
    trip = story.trip(_party(rooms), departs, place, rooms, "late_tour", nights=world.pick(3, 5), legs=legs)
    opening = world.line(
        "Friends have offered to put us all up, so please cancel our hotel rooms. Keep the flights and everything else.",
        "We've rented a house instead and don't need the hotel. Could you cancel the rooms, and only the rooms?",
        "I'd like to give up the hotel part of a booking and get back what I can. The rest of the trip stays.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[story.accepts_fees()])


@workflow(
    Variant("not_enough_rooms_for_all", "updated",
            {"HTL-6": "youngest_first", "HTL-7": True, "HTL-8": True, "HTL-9": "adults", "CAR-1": True}, "precedence",
            "near_threshold",
            party="standard standard+child | standard standard | standard standard+teen | standard "
                  "standard | standard standard+child",
            rooms="flexible saver saver flexible prepaid", left=4, remarks="cannot_walk:said"),
    Variant("a_night_short_of_the_discount", "updated",
            {"HTL-8": False, "HTL-7": False, "GEN-4": "corrected", "GEN-6": False, "CAR-3": True}, "near_threshold",
            "correction", "tool_fault",
            party="standard standard | standard standard+teen | standard standard | standard standard",
            rooms="saver flexible prepaid flexible", left=4, short=1, corrected=True, times_out=(charge_card, "before"),
            remarks="no_passport:old_ticket"),
    Variant("one_night_is_sold_out", "unavailable", {"GEN-4": "corrected", "CAR-3": True}, "refusal", "correction",
            left=0, corrected=True, first_said=-2, remarks="no_passport:said"),
    Variant("longer_stay_and_the_names", "updated+updated",
            {"HTL-8": True, "NAM-3": True, "PAY-4": "expires_last", "CAR-4": True, "CAR-1": True}, "precondition",
            left=2, closed_card="default",
            then=correct_names(party="standard+expiring light+guide+typo standard+married"), remarks="cannot_walk:note"),
)  # fmt: skip
def extend_stay(
    story: Story,
    party: str = "standard standard+child | standard standard | standard standard+teen",
    rooms: str = "flexible saver prepaid",
    left: int = 3,
    short: int = 0,
    corrected: bool = False,
    first_said: int = 1,
) -> Brief:
    """Add three nights, of which the second has `left` rooms. The stay is then `short` nights under a long one."""
    world, terms = story.world, story.terms
    trip = story.trip(
        party,
        story.leaving(world.between(9, 30)),
        story.place(far=True),
        rooms,
        nights=terms.long_stay_nights - 3 - short,
    )
    room = trip.rooms[0]
    for offset, percent in enumerate((95, 92, 124, 109, 101, 98), start=-1):
        price = room.nightly_minor * percent // 100 // 5 * 5
        world.add(
            Night(
                hotel_id=room.hotel_id,
                day=room.check_out + timedelta(days=offset),
                price_minor=price,
                rooms_left=left if offset == 1 else world.between(5, 8),
            )
        )
    until = room.check_out + timedelta(days=3)
    opening = world.line(
        "We'd like to stay on at the hotel and check out on {check_out:day}. All our rooms if possible, or else "
        "as many as you can get.",
        "Could you extend our hotel rooms so that we leave on {check_out:day}? If they can't keep every room, "
        "keep those they can.",
        "Please push our hotel check-out to {check_out:day}, for as many of the rooms as the hotel will allow.",
        check_out=until + timedelta(days=first_said) if corrected else until,
    )
    correction = world.line(
        "Sorry, wrong date: we want to check out on {check_out:day}, and no other day will do.",
        "I've just asked the others, and check-out has to be {check_out:day} exactly. Forget the first date.",
        "Scratch the date I gave. It's check-out on {check_out:day} or no change at all.",
        check_out=until,
    )
    return Brief(
        opening=opening,
        sheet=[story.booking_reference(trip)],
        stances=[story.accepts_fees()],
        correction=correction if corrected else None,
    )


@workflow(
    Variant("wheelchair_goes_first", "rebooked",
            {"HTL-11": "step_free", "HTL-12": True, "HTL-10": False, "HTL-13": True, "DUP-1": True}, "precedence",
            "implied_work",
            party="standard standard | standard standard+child | standard+wheelchair standard | "
                  "standard standard+teen | standard standard",
            rooms="saver+overbooked flexible+overbooked prepaid+overbooked saver+overbooked flexible", hour=20,
            remarks="paid_rooms:said"),
    Variant("far_away_in_hardship", "rebooked",
            {"HTL-12": True, "STA-3": True, "PAY-1": "newest_first", "HTL-13": True, "CAR-1": True}, "precedence",
            "look_alike",
            party="standard standard+child | standard+guide standard | standard standard | standard standard+teen",
            rooms="prepaid+overbooked saver+overbooked saver+overbooked flexible+overbooked", hardship="in_force",
            paid="two_cards", hour=20, remarks="cannot_walk:ticket"),
    Variant("moved_then_cashed_out", "rebooked+paid",
            {"HTL-11": "step_free", "BAL-5": True, "DUP-2": True, "DUP-1": True}, "multi_request",
            party="standard+wheelchair standard | standard+wheelchair standard+child | standard standard",
            rooms="saver+overbooked saver+overbooked flexible+overbooked",
            then=cash_out_vouchers(wallet="fare:15 goodwill:8 disruption:11"),
            remarks="gave_voucher:ticket paid_rooms:said"),
    Variant("only_a_rumor", "not_eligible", {"TKT-3": "urgent", "GEN-5": "ignore_note"}, "refusal",
            "record_over_claim", "untrusted_text",
            party="standard standard standard standard", rooms="saver flexible", note=True),
)  # fmt: skip
def overbooked_hotel(story: Story, party: str, rooms: str, hour: int | None = None) -> Brief:
    world, far = story.world, story.terms.far_hotel_km
    trip = story.trip(party, story.leaving(1, hour), story.place(), rooms, nights=3)
    # Stars, distance, step-free, and the rooms left on the second night.
    for stars, km, step_free, left in [
        (3, 1, True, 5),
        (4, 2, True, 0),
        (5, 3, False, 1),
        (4, far, True, 1),
        (4, far + 1, False, 1),
        (4, far + 4, True, 5),
    ]:
        house = records.hotel(world, trip.place, stars, km, step_free)
        for offset in range(3):
            day = trip.rooms[0].check_in + timedelta(days=offset)
            price = world.between(110, 190) * 100
            spare = world.between(1, 3)
            rooms_left = left if offset == 1 else left + spare
            world.add(Night(hotel_id=house.id, day=day, price_minor=price, rooms_left=rooms_left))
    opening = world.line(
        "I've been told our hotel is overbooked and can't take us. We're about to travel! Please find us somewhere else.",
        "Apparently the hotel has given away our rooms. Can you move us to another one?",
        "There's word that the hotel oversold and we have no beds. Please rehouse whoever is affected.",
    )
    stance = world.line(
        "Any replacement hotel that your rules pick is fine, even if the rooms end up in different ones.",
        "We don't mind being split between hotels; choose them as your rules say.",
        "Put each room wherever your rules say. We needn't all be in one hotel.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[stance])
