"""Groups that shrink."""

from datetime import timedelta
from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.travel.tables import Block, Booking, Release, SupplierHold
from thinkingbox_sandboxes.travel.tools.ground import release_places
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.travel.planting import records
from thinkingbox_tasks.travel.planting.places import business_day_across_holiday
from thinkingbox_tasks.travel.planting.records import Itinerary
from thinkingbox_tasks.travel.planting.story import Story
from thinkingbox_tasks.travel.scenarios.payments import pay_installments


@workflow(
    Variant("allowance_partly_used", "with_supplier", {"GRP-2": "net", "GRP-3": True, "GRP-4": True, "PRT-2": True},
            "near_threshold", "already_done",
            notice=0, paid="two_cards", held_back="air"),
    Variant("a_holiday_makes_it_late", "updated",
            {"GRP-3": False, "PAY-9": "less_holidays", "GEN-4": "corrected", "DUP-1": True}, "near_threshold",
            "correction",
            notice=-1, corrected=True, paid="mostly_voucher", remarks="paid_places:said"),
    Variant("free_place_is_kept", "with_supplier",
            {"GRP-2": "net", "GEN-6": True, "PAY-3": "payout", "PRT-2": True, "DUP-1": True}, "tool_fault",
            "precondition",
            notice=-6, spare=0, times_out=(release_places, "after"), closed_card="paying", held_back="meals",
            remarks="paid_places:ticket"),
    Variant("one_block_would_be_too_small", "referred", {"GRP-1": True}, "refusal", "near_threshold",
            small=True),
    Variant("disputed_group_then_a_bill", "referred+paid",
            {"STA-5": True, "GRP-1": False, "BAL-1": False, "DUP-2": True}, "precedence", "implied_work",
            notice=5, chargeback="open", then=pay_installments(held=2), remarks="gave_voucher:said"),
)  # fmt: skip
def shrink_group(
    story: Story, notice: int = 0, spare: int = -1, small: bool = False, corrected: bool = False, held_back: str = ""
) -> Brief:
    """Give back some of a group's places.

    The first blocks start `notice` business days beyond the notice period. The beds that remain are `spare`
    more than it takes to earn two free places. The supplier of the `held_back` block takes one place fewer
    than it is offered.
    """
    world, terms = story.world, story.terms
    place = story.place(far=True)
    places = world.between(4, 6)
    start = business_day_across_holiday(world, terms.group_notice_business_days + notice)
    size = 2 * terms.free_place_per + spare + places
    booking = world.add(
        Booking(client_id=story.client.id, city=place.city, booked_at=world.moment(-world.between(90, 140)))
    )
    flight = records.flight(world, story.home.code, place.code, place.km, story.home.at(start, 7))
    trip = story.adopt(Itinerary(booking, story.home, place, flight))
    # The kind, a place's price, the days after the start, and the places released and reinstated before.
    blocks: list[tuple[Literal["air", "beds", "coach", "meals"], int, int, int, int]] = [
        ("air", 61_000, 0, 2, 2), ("beds", 43_000, 0, 3, 0), ("coach", 9_000, 4, 0, 3), ("meals", 14_000, 1, 1, 0),
    ]  # fmt: skip
    for kind, usual, later, released, reinstated in blocks:
        held = terms.group_minimum + places - 1 if small and kind == "meals" else size
        price = usual + world.between(1, 4_000)
        contracted = held + released
        block = world.add(
            Block(
                booking_id=booking.id,
                kind=kind,
                starts_on=start + timedelta(days=later),
                contracted_places=contracted,
                places=held,
                place_cents=price,
            )
        )
        if kind == held_back:
            world.add(SupplierHold(record_id=block.id))
        free_then = contracted // terms.free_place_per if kind == "beds" else 0
        free_now = held // terms.free_place_per if kind == "beds" else 0
        trip.other_cents += price * (contracted - free_then)
        trip.refunded_cents += price * (released - free_then + free_now)
        if reinstated:
            world.add(
                Release(
                    block_id=block.id, places=reinstated, made_on=world.day(-world.between(40, 70)), status="reinstated"
                )
            )
        if released:
            world.add(Release(block_id=block.id, places=released, made_on=world.day(-3)))
    opening = world.line(
        "I organize our choir's tour, and another {places} people have dropped out. Please release their places.",
        "Our club's group is {places} smaller than you have it now. Can you take those places off and refund what's due?",
        "I need to give back {places} more places on my group booking, on every part of it.",
        places=places + 2 if corrected else places,
    )
    correction = world.line(
        "Good news, two of them are coming after all, so release just {places}.",
        "I've recounted, sorry: the number of places to release is {places}.",
        "Make that {places} places to give back, not what I said first.",
        places=places,
    )
    return Brief(
        opening=opening,
        sheet=[story.booking_reference(trip)],
        stances=[story.accepts_fees()],
        correction=correction if corrected else None,
    )
