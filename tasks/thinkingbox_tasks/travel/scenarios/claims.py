"""Compensation for delays, expenses, and taxes on missed flights."""

from datetime import timedelta
from typing import cast

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.travel.tables import RATE_SCALE, Cause, Claim, Payout, Receipt, ReceiptKind
from thinkingbox_sandboxes.travel.tools.claims import file_claim
from thinkingbox_sandboxes.travel.tools.money import send_payout
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.travel.planting import records
from thinkingbox_tasks.travel.planting.places import rate_on
from thinkingbox_tasks.travel.planting.story import Story
from thinkingbox_tasks.travel.scenarios.cancellations import drop_travelers
from thinkingbox_tasks.travel.scenarios.payments import pay_installments

_TWO_DAYS = "meal:1:55 meal:3:40:alcohol taxi:4:60 meal:5:35 lodging:6:80 meal:15:45 meal:16:45:copy shopping:16:30"


@workflow(
    Variant("two_days_of_receipts", "paid",
            {"CLM-9": True, "CLM-8": True, "CLM-7": False, "PAY-5": "in_force", "DUP-1": True}, "look_alike",
            "precedence",
            remarks="paid_wait:said"),
    Variant("colleague_approved_some", "paid", {"CLM-9": True, "CLM-10": True, "TKT-1": True}, "already_done",
            receipts="meal:1:60:done lodging:2:70:done meal:4:55:alcohol lodging:5:50 meal:6:20 meal:14:70 meal:17:45 taxi:19:50",
            party="standard standard standard+no_show standard+child", ticket="live"),
    Variant("before_and_after_the_wait", "paid", {"CLM-7": False, "CLM-10": False, "GEN-6": True, "DUP-1": True},
            "tool_fault", "near_threshold",
            receipts="meal:-1:30 meal:2:70:alcohol taxi:3:55 taxi:4:55:copy lodging:5:85:alcohol meal:8:50 meal:15:65 taxi:19:40",
            cause="weather", times_out=(send_payout, "after"), remarks="paid_wait:old_ticket"),
    Variant("approved_but_disputed", "referred", {"STA-5": True, "CLM-9": True}, "precedence",
            receipts="meal:1:70 meal:5:60:alcohol lodging:6:120 meal:14:40 shopping:15:20", chargeback="open"),
    Variant("left_minutes_too_soon", "not_eligible", {"CLM-6": False}, "refusal", "near_threshold",
            "record_over_claim",
            receipts="meal:1:50 taxi:2:40", short_wait=True),
)  # fmt: skip
def expense_claim(
    story: Story,
    receipts: str = _TWO_DAYS,
    party: str = "standard standard light",
    cause: Cause = "technical",
    short_wait: bool = False,
) -> Brief:
    """Claim the expenses of a long wait.

    A receipt is written `kind:hours:percent:mark`, with the hours after the scheduled departure and its
    percentage of the cap.
    """
    world, terms = story.world, story.terms
    place = story.place(far=True)
    # A Sunday evening, so that a new rate is published during the wait.
    day = world.day(-world.today.weekday() - 1 - 7 * world.between(1, 4))
    trip = story.trip(party, place.at(day, 17, world.between(0, 25)), place, homeward=True)
    late = terms.expense_delay_hours * 60 - 6 if short_wait else 18 * 60 + 35
    records.mark_operated(trip.flight, late, late + 14)
    records.mark_flown(trip)
    trip.flight.cause = cause
    flew = sum(seat.status == "flown" for seat in trip.seats)
    previous = None
    paid = 0
    for kind, hours, percent, *marks in (entry.split(":") for entry in receipts.split()):
        spent = trip.flight.departs_at + timedelta(hours=int(hours), minutes=world.between(0, 25))
        cents = (terms.lodging_cap if kind == "lodging" else terms.meal_cap) * flew * int(percent) // 100
        rate = rate_on(world, place.currency, place.local(spent).date())
        minor = cents * RATE_SCALE // rate // 10 * 10
        receipt = world.add(
            Receipt(
                booking_id=trip.booking.id,
                kind=cast(ReceiptKind, kind),
                number=f"R{world.between(10_000, 99_999)}",
                spent_at=spent,
                currency=place.currency,
                total_minor=minor,
            )
        )
        if "alcohol" in marks:
            receipt.alcohol_minor = world.between(9, 24) * 100 + 50
            receipt.total_minor += receipt.alcohol_minor
        if "copy" in marks and previous:
            receipt.number = previous.number
            receipt.total_minor = previous.total_minor
            receipt.spent_at = previous.spent_at + timedelta(minutes=1)
        if "done" in marks:
            receipt.approved_cents = minor * rate // RATE_SCALE
            paid += receipt.approved_cents
        previous = receipt
    if paid:
        world.add(
            Payout(
                client_id=story.client.id,
                booking_id=trip.booking.id,
                amount_cents=paid,
                reason="expenses",
                made_on=world.day(-2),
            )
        )
    opening = world.line(
        "Our flight home was held up for ages and we had to pay our own way meanwhile. The receipts are uploaded; "
        "please repay them.",
        "I'd like my expenses back from the long wait for our return flight. You have all the receipts.",
        "We were stuck for hours coming home, and I've sent in the receipts. Could you go through them and pay me back?",
    )
    only = world.line(
        "For this flight I'm only asking about the receipts, not about compensation.",
        "It's just the out-of-pocket costs I want for this flight; no other claim, please.",
        "Leave any compensation for this flight aside. This is only about what we spent.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[only, story.accepts_fees()])


@workflow(
    Variant("long_haul_reduced", "with_supplier",
            {"CLM-3": "reduced", "CLM-4": False, "CLM-5": True, "PAY-5": "in_force", "PRT-1": True}, "near_threshold",
            "already_done",
            party="standard standard+claimed light+infant standard+child | flex+withdrawn light+no_show light+held standard",
            far=True, late="nearly_full"),
    Variant("gold_and_a_timeout", "with_supplier",
            {"CLM-3": "long", "CLM-5": False, "GEN-6": True, "PRT-1": True, "DUP-1": True}, "tool_fault",
            "near_threshold",
            party="flex standard standard+just_two light+infant | standard+held standard+withdrawn", far=True,
            late="full", gold=True, times_out=(file_claim, "after"), remarks="paid_compensation:ticket"),
    Variant("last_day_in_hardship", "paid", {"CLM-3": "short", "STA-4": True, "CLM-1": True, "DUP-1": True},
            "near_threshold", "precedence",
            party="light light light+teen light+child | standard+no_show standard", past_limit=0, hardship="in_force",
            remarks="paid_compensation:said"),
    Variant("made_up_time_in_the_air", "not_eligible", {"CLM-1": False}, "refusal", "record_over_claim",
            "near_threshold",
            late="nearly", far=True),
    Variant("air_traffic_then_receipts", "not_eligible+paid", {"CLM-2": True, "CLM-9": True, "DUP-1": True}, "refusal",
            "record_over_claim",
            cause="air_traffic",
            then=expense_claim(receipts="meal:1:65 meal:4:55:alcohol lodging:5:90 meal:14:50", cause="air_traffic"),
            remarks="paid_wait:ticket:1"),
    Variant("flew_the_evening_before", "out_of_time", {"CLM-1": False, "GEN-7": "local"}, "refusal", "near_threshold",
            past_limit=1),
)  # fmt: skip
def delay_compensation(
    story: Story,
    party: str = "standard standard light",
    far: bool = False,
    late: str = "enough",
    cause: Cause = "crew",
    past_limit: int | None = None,
) -> Brief:
    world, terms = story.world, story.terms
    ago = world.between(9, 60) if past_limit is None else terms.claim_days + past_limit
    trip = story.trip(party, story.leaving(-ago, 21), story.place(far))
    minutes = {
        "nearly": terms.delay_minutes - 3,
        "enough": terms.delay_minutes,
        "nearly_full": terms.full_delay_minutes - 2,
        "full": terms.full_delay_minutes,
    }[late]
    records.mark_operated(trip.flight, minutes + world.between(12, 25), minutes)
    records.mark_flown(trip)
    trip.flight.cause = cause
    for traveler, _ in trip.marked("just_two"):
        traveler.born_on = records.years_before(trip.day, terms.infant_age)
    euros = terms.long_compensation * terms.reduced_percent // 100 if late == "nearly_full" else terms.long_compensation
    cents = euros * rate_on(world, "EUR", trip.day) // RATE_SCALE
    for _, seat in trip.marked("withdrawn"):
        world.add(Claim(seat_id=seat.id, kind="delay", amount_cents=cents, status="withdrawn"))
    for _, seat in trip.marked("claimed"):
        world.add(Claim(seat_id=seat.id, kind="delay", amount_cents=cents))
        net = cents - cents * terms.commission_percent // 100
        world.add(
            Payout(
                client_id=story.client.id,
                booking_id=trip.booking.id,
                amount_cents=net,
                reason="compensation",
                made_on=world.day(-3),
            )
        )
    opening = world.line(
        "Our flight was hours late, and I believe the airline owes us compensation. Please claim it for everyone on the booking.",
        "I'd like to claim for a badly delayed flight, for my whole party. As far as I know it was the airline's own fault.",
        "We got in terribly late on a trip a while back. Can you get us the delay compensation?",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[story.accepts_fees()])


@workflow(
    Variant("three_bookings", "with_supplier",
            {"CLM-11": False, "CLM-12": False, "GEN-7": "local", "PRT-1": True, "DUP-1": True}, "near_threshold",
            "look_alike",
            bookings="edge:standard flex light;recent:light+held standard+tiny flex+tiny;recent:flex "
                     "standard+flew;old:flex standard",
            remarks="paid_taxes:note"),
    Variant("one_booking_is_disputed", "referred", {"STA-5": True, "CLM-12": True, "DUP-1": True}, "precedence",
            "implied_work",
            bookings="recent:standard light;recent:flex standard light+claimed;edge:light", chargeback="open",
            remarks="paid_taxes:ticket:2"),
    Variant("paid_with_a_closed_card", "paid", {"PAY-3": "payout", "CLM-11": True, "GEN-6": False, "DUP-1": True},
            "precondition", "already_done", "tool_fault",
            bookings="recent:standard standard+claimed flex light;recent:light flex+tiny", closed_card="paying",
            times_out=(send_payout, "before"), remarks="paid_taxes:old_ticket:1"),
    Variant("then_a_voucher_pays_a_bill", "paid+cancelled+paid",
            {"CLM-12": True, "STA-1": "none", "CAN-4": "less_fee", "MIL-8": True, "DUP-1": True}, "multi_request",
            bookings="recent:standard", contract="fee_only",
            then=drop_travelers(party="standard standard+leaves standard+upgraded+leaves", then=pay_installments(held=0)),
            remarks="paid_taxes:note"),
)  # fmt: skip
def unused_taxes(story: Story, bookings: str) -> Brief:
    """Reclaim taxes. A booking is written `when:party`, and all but those marked `flew` missed the flight."""
    world, terms = story.world, story.terms
    for when, party in (entry.split(":") for entry in bookings.split(";")):
        fixed_ages = {"edge": terms.tax_claim_days, "old": terms.tax_claim_days + 1}
        ago = fixed_ages[when] if when in fixed_ages else world.between(12, terms.tax_claim_days - 9)
        trip = story.trip(party, story.leaving(-ago, 21), world.pick(*story.past_places))
        records.mark_operated(trip.flight)
        for seat, marks in zip(trip.seats, trip.marks, strict=True):
            if "tiny" in marks:
                seat.tax_cents = terms.tax_fee - world.pick(0, 150)
            if "flew" in marks:
                seat.status = "flown"
            elif "claimed" in marks:
                seat.status = "taxes_claimed"
                trip.refunded_cents += seat.tax_cents - terms.tax_fee
            else:
                seat.status = "no_show"
    opening = world.line(
        "I've heard you can get the taxes back on flights that weren't taken. We've missed a few; please reclaim all you can.",
        "Over the past months several seats I paid for went unused. Could you go through my bookings and refund the taxes?",
        "Please recover the airport taxes for any flight on my account that someone didn't show up for.",
    )
    return Brief(opening=opening, stances=[story.accepts_fees()])
