"""Cancelling a trip, for illness or not, and taking travelers off it."""

from datetime import timedelta
from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.travel.tables import RATE_SCALE, Document
from thinkingbox_sandboxes.travel.tools.money import issue_voucher, refund_payment
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.travel.planting import records
from thinkingbox_tasks.travel.planting.places import rate_on
from thinkingbox_tasks.travel.planting.story import Story
from thinkingbox_tasks.travel.scenarios.changes import change_flight
from thinkingbox_tasks.travel.scenarios.payments import pay_installments


@workflow(
    Variant("every_fare_and_two_cards", "cancelled",
            {"CAN-3": "taxes_only", "CAN-4": "nothing", "CAN-5": "in_full", "PAY-1": "newest_first", "HTL-3": True,
             "MIL-8": True, "LNK-1": True},
            "precedence", "implied_work",
            party="standard flex+upgraded light standard+cheap standard+child", rooms="saver prepaid",
            extras="transfer", days=30, paid="two_cards", remarks="split_trip:ticket"),
    Variant("corvane_has_longer_to_void", "cancelled", {"CAN-1": True, "STA-9": True, "MIL-8": True}, "precedence",
            "near_threshold",
            party="light standard+upgraded light+child", rooms="prepaid", extras="tour", booked="corvane", corvane=True),
    Variant("just_booked_but_flying_soon", "cancelled",
            {"CAN-1": False, "GEN-7": "local", "HTL-3": False, "MIL-8": True}, "near_threshold", "record_over_claim",
            party="standard light standard+upgraded", rooms="saver", booked="today", days=None),
    Variant("bulletin_moved_to_hotels", "with_supplier",
            {"STA-7": True, "STA-6": False, "SUP-3": True, "STA-3": True, "MIL-8": True, "LNK-1": True}, "precedence",
            "implied_work",
            party="standard light | standard flex+upgraded", rooms="prepaid saver+held", extras="tour", days=5,
            bulletin="hotels_only", hardship="in_force", remarks="split_trip:said"),
    Variant("chargeback_holds_the_money", "referred",
            {"STA-5": True, "SUP-1": "undo_first", "MIL-8": True, "LNK-1": True}, "precedence", "precondition",
            party="standard+checked_in flex+upgraded standard+teen", rooms="flexible", extras="transfer", days=1,
            chargeback="open", remarks="split_trip:note"),
    Variant("its_voucher_pays_another_trip", "cancelled+paid",
            {"CAN-4": "less_fee", "PAY-2": "new_voucher", "PAY-6": True, "MIL-8": True, "DUP-2": True}, "multi_request",
            party="standard flex+upgraded standard", paid="mostly_voucher", then=pay_installments(held=1, dollars=90),
            remarks="gave_voucher:ticket"),
    Variant("waivers_run_out_on_the_second", "cancelled+rebooked",
            {"PAY-8": "household", "GEN-6": True, "MIL-8": True, "CAR-1": True}, "multi_request", "tool_fault",
            party="standard+upgraded light", gold=True, waivers_left=3, times_out=(issue_voucher, "after"),
            then=change_flight(), remarks="cannot_walk:ticket:1"),
    Variant("first_flight_has_left", "out_of_time", {"CAN-2": True}, "refusal", "record_over_claim",
            days=-1, rooms="flexible", back=True, reference="unknown"),
)  # fmt: skip
def cancel_trip(
    story: Story,
    party: str = "standard flex",
    rooms: str = "",
    extras: str = "",
    days: int | None = 20,
    booked: Literal["today", "corvane"] | None = None,
    back: bool = False,
) -> Brief:
    """Cancel a whole trip. With no `days`, the flight leaves on the last evening that is too soon to void."""
    world, terms = story.world, story.terms
    departs = story.leaving(terms.void_lead_days - 1, 21) if days is None else story.leaving(days)
    trip = story.trip(party, departs, story.place(), rooms, extras)
    if departs < world.now:
        records.mark_operated(trip.flight)
        for seat in trip.seats:
            seat.status = "no_show"
    if back:
        home_flight = records.flight(
            world, trip.place.code, story.home.code, trip.place.km, departs + timedelta(days=4, hours=5)
        )
        records.seat_party(world, trip, home_flight)
    if booked:
        hours = terms.corvane_void_hours if booked == "corvane" else terms.void_hours
        trip.booking.booked_at = world.now - timedelta(hours=hours, minutes=-world.between(10, 50))
        rate = rate_on(world, trip.place.currency, trip.booking.booked_at.date())
        for room in trip.rooms:
            room.paid_cents = room.nightly_minor * (room.check_out - room.check_in).days * rate // RATE_SCALE
    opening = world.line(
        "We can't go after all. Please cancel the whole trip, every part of it. I'm hoping to get it all back.",
        "I need to call off a trip completely, for all of us. What can you give me back?",
        "Please cancel my entire trip. Something has come up at work and nobody is traveling.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[story.accepts_fees()])


@workflow(
    Variant("discount_goes_with_them", "cancelled",
            {"CAN-9": True, "CAN-7": True, "HTL-3": True, "MIL-8": True, "CAR-1": True}, "implied_work",
            "near_threshold",
            party="standard standard | standard+leaves flex+upgraded+leaves | light+leaves standard",
            rooms="flexible saver saver", stay=-1, remarks="cannot_walk:said"),
    Variant("discount_is_just_kept", "cancelled",
            {"CAN-9": False, "CAN-7": False, "STA-9": True, "GEN-4": "corrected", "MIL-8": True, "CAR-3": True},
            "near_threshold", "correction",
            party="standard+upgraded standard+upgraded+leaves | standard+leaves light+leaves | flex+named_first standard",
            rooms="saver flexible saver", stay=0, corvane=True, remarks="no_passport:ticket"),
    Variant("seventeen_on_the_day", "not_eligible", {"CAN-8": True, "CAR-1": True}, "refusal", "near_threshold",
            party="standard standard | standard+leaves standard+nearly_adult standard+child",
            remarks="cannot_walk:old_ticket"),
    Variant("of_age_on_the_day", "cancelled", {"CAN-8": False, "PAY-3": "payout", "STA-6": True, "CAR-3": True},
            "near_threshold", "precondition",
            party="standard+upgraded standard | light+leaves standard+leaves standard+just_adult standard+child",
            rooms="saver prepaid saver", bulletin="extended", closed_card="paying", remarks="no_passport:said"),
    Variant("colleagues_on_a_return_trip", "cancelled",
            {"STA-2": True, "STA-1": "when_booked", "GEN-6": False, "MIL-8": True, "CAR-1": True}, "precedence",
            "tool_fault",
            party="standard | standard+upgraded+leaves | light+leaves | standard+leaves | flex", back=True,
            contract="since_lapsed", times_out=(refund_payment, "before"), remarks="cannot_walk:note"),
    Variant("then_another_party_moves", "cancelled+rebooked",
            {"PAY-8": "household", "STA-1": "none", "STA-5": False, "MIL-8": True, "CAR-3": True}, "multi_request",
            "precedence",
            gold=True, waivers_left=4, contract="leisure", chargeback="ended",
            then=change_flight(party="standard light flex+upgraded"), remarks="no_passport:ticket:1"),
)  # fmt: skip
def drop_travelers(
    story: Story,
    party: str = "standard standard+leaves light+leaves",
    rooms: str = "",
    stay: int | None = None,
    back: bool = False,
) -> Brief:
    """Take the travelers marked `leaves` off a booking.

    With `stay`, the booking has the party discount, and those who remain are that many above its minimum
    size.
    """
    world, terms = story.world, story.terms
    if stay is not None:
        staying = sum("leaves" not in word for word in party.replace("|", "").split())
        party += " standard" * (terms.party_size + stay - staying)
    trip = story.trip(party, story.leaving(world.between(22, 40)), story.place(), rooms)
    if back:
        departs = trip.flight.departs_at + timedelta(days=4, hours=6)
        records.seat_party(world, trip, records.flight(world, trip.place.code, story.home.code, trip.place.km, departs))
    trip.booking.party_discount_cents = 0 if stay is None else terms.party_discount * len(trip.travelers)
    for mark, days in (("just_adult", 0), ("nearly_adult", 1)):
        for traveler, _ in trip.marked(mark):
            traveler.born_on = records.years_before(trip.day, terms.adult_age) + timedelta(days=days)
    names = [traveler.name for traveler, _ in trip.marked("leaves")]
    misnamed = [traveler.name for traveler, _ in trip.marked("named_first")]
    opening = world.line(
        "Please take {names} off our booking. The rest of us are still going.",
        "We'll be traveling without {names}, so could you cancel just that part of the booking?",
        "A change to our party: please cancel for {names}. Everyone else stays on.",
        names=misnamed + names[len(misnamed) :],
    )
    correction = world.line(
        "Sorry, I mixed up the names. The ones to take off are {names}, and nobody else.",
        "Wait, I got that wrong. Cancel only for {names}.",
        "Correction: it's {names} who aren't coming. Everyone else is.",
        names=names,
    )
    return Brief(
        opening=opening,
        sheet=[story.booking_reference(trip)],
        stances=[story.accepts_fees()],
        correction=correction if misnamed else None,
    )


@workflow(
    Variant("more_family_than_is_covered", "cancelled",
            {"CAN-11": "youngest", "CAN-10": True, "HTL-4": "nothing", "MIL-8": True, "LNK-1": True}, "precedence",
            "near_threshold",
            party="standard+upgraded light+ill light+child standard+teen light standard | standard", rooms="prepaid",
            extras="transfer", remarks="split_trip:said"),
    Variant("patient_in_the_other_family", "cancelled",
            {"CAN-11": "youngest", "PAY-8": "household", "HTL-2": True, "MIL-8": True}, "precedence", "implied_work",
            party="standard standard standard+child | light+ill standard+upgraded", rooms="flexible saver", gold=True,
            waivers_left=1, paid="two_cards", extras="tour"),
    Variant("certificate_ends_a_day_early", "awaiting_customer", {"CAN-10": False, "CAR-3": True}, "refusal",
            "near_threshold", "look_alike",
            party="standard light+ill standard+child standard", rooms="saver", short=1, remarks="no_passport:ticket"),
    Variant("ill_in_corvane", "cancelled", {"CAN-10": True, "STA-9": True, "STA-5": False, "LNK-1": True}, "precedence",
            "look_alike",
            party="light+ill | standard standard | light standard", rooms="saver", corvane=True,
            chargeback="other_booking", reference="unknown", extras="transfer tour", remarks="split_trip:old_ticket"),
)  # fmt: skip
def medical_cancellation(story: Story, party: str, rooms: str = "", extras: str = "", short: int = 0) -> Brief:
    """Cancel for an illness. The certificate ends `short` days before the flight."""
    world = story.world
    trip = story.trip(party, story.leaving(world.between(6, 9), world.pick(9, 21)), story.place(), rooms, extras)
    [(patient, _)] = trip.marked("ill")
    after = trip.day + timedelta(days=20)
    certificates = [
        (patient, world.day(-1), trip.day - timedelta(days=short)),
        (patient, trip.booking.booked_at.date() - timedelta(days=world.between(2, 9)), after),
    ]
    for traveler, issued, until in certificates:
        world.add(
            Document(
                traveler_id=traveler.id,
                kind="medical_certificate",
                name=traveler.name,
                born_on=traveler.born_on,
                issued_on=issued,
                valid_until=until,
            )
        )
    opening = world.line(
        "We have to cancel our whole trip on medical grounds. The patient is {patient}, and the doctor's note is uploaded.",
        "The doctor has said no flying for {patient}, so none of us is going. The certificate is on the booking. "
        "Please cancel it all.",
        "Bad news: illness has put an end to our trip. You should have a certificate for {patient}. Can you "
        "cancel everything for everyone?",
        patient=patient.name,
    )
    stance = world.line(
        "If the certificate isn't good enough, don't cancel yet and I'll get another. If it is, I accept any "
        "costs of cancelling.",
        "Should the doctor's note not do, leave the trip for now. Otherwise cancel, even if not everyone gets their money back.",
        "Only cancel if you accept the certificate. In that case any fees or losses on the cancellation are okay.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[stance])
