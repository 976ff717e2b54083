"""Paying installments, and cashing out vouchers."""

from datetime import timedelta
from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.travel.tables import Installment, Payout, PayoutReason
from thinkingbox_sandboxes.travel.tools.money import charge_card, send_payout
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.travel.planting import records
from thinkingbox_tasks.travel.planting.places import business_day_across_holiday
from thinkingbox_tasks.travel.planting.story import Story


@workflow(
    Variant("more_vouchers_than_allowed", "paid",
            {"BAL-2": "soonest", "BAL-3": False, "BAL-4": True, "DUP-2": True, "CAR-1": True}, "implied_work",
            "near_threshold",
            overdue=1, remarks="gave_voucher:said cannot_walk:ticket"),
    Variant("saved_by_a_holiday", "paid", {"BAL-4": False, "PAY-9": "less_holidays", "GEN-6": True, "DUP-2": True},
            "near_threshold", "tool_fault",
            overdue=0, promotion_in_time=True, times_out=(charge_card, "after"), remarks="gave_voucher:old_ticket"),
    Variant("hardship_and_a_closed_card", "paid",
            {"STA-4": True, "PAY-4": "expires_last", "CAR-3": True, "DUP-2": True}, "precedence", "precondition",
            overdue=4, hardship="in_force", closed_card="default", remarks="no_passport:said gave_voucher:ticket"),
    Variant("vouchers_cover_all_but_the_fee", "paid", {"BAL-1": False, "BAL-4": True, "STA-4": False, "CAR-1": True},
            "implied_work", "look_alike",
            overdue=2, dollars=420, hardship="ended", reference="unknown", remarks="cannot_walk:said"),
)  # fmt: skip
def pay_installments(
    story: Story,
    overdue: int | None = None,
    dollars: int = 130,
    promotion_in_time: bool = False,
    held: int | None = None,
) -> Brief:
    """Pay what is due. `overdue` is in business days past the grace period.

    The client holds `held` ordinary vouchers worth about `dollars` each, and one that has expired. By default
    there are more than one payment may use.
    """
    world, terms = story.world, story.terms
    held = terms.vouchers_per_payment + 2 if held is None else held
    trip = story.trip("flex flex standard", story.leaving(world.between(60, 90)), story.place(far=True))
    days = [world.day(terms.due_soon_days), world.day(terms.due_soon_days + 1)]
    days.insert(
        0, world.day(2) if overdue is None else business_day_across_holiday(world, -terms.grace_business_days - overdue)
    )
    for day in days:
        part = world.add(
            Installment(booking_id=trip.booking.id, due_on=day, amount_cents=world.between(42_000, 56_000))
        )
        trip.other_cents -= part.amount_cents
    if held:
        for left in [-1, 0, *world.random.sample(range(40, 250), held - 1)]:
            cents = dollars * world.between(80, 120) + world.between(0, 99)
            records.voucher(world, story.client.id, "goodwill", cents, world.day(left - terms.voucher_days))
    issued = trip.booking.booked_at.date() + timedelta(days=0 if promotion_in_time else 1)
    records.voucher(world, story.client.id, "promotion", 5_000, issued).expires_on = world.day(world.between(10, 30))
    opening = world.line(
        "I'd like to pay what's due on a booking, using my vouchers as far as they go and my card for the rest.",
        "There are installments coming up on my trip. Please collect whatever is due now, vouchers first.",
        "Can you settle the payments that are due on my booking? I have some vouchers lying around, so use those where you can.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[story.accepts_fees()])


@workflow(
    Variant("one_too_large_is_passed_over", "paid", {"BAL-7": False, "BAL-6": True, "BAL-5": True, "DUP-2": True},
            "precedence", "look_alike",
            used=45, wallet="fare:20 disruption:12 fare:45 goodwill:10 disruption:9 new_fare:8 disruption:7",
            remarks="gave_voucher:said"),
    Variant("hardship_takes_no_deduction", "paid", {"STA-4": True, "BAL-7": False, "GEN-6": True, "DUP-2": True},
            "precedence", "tool_fault",
            used=30, wallet="fare:21 fare:18 promotion:5 disruption:14 fare:25 disruption:11 disruption:4",
            hardship="in_force", times_out=(send_payout, "after"), remarks="gave_voucher:old_ticket"),
    Variant("household_has_used_the_limit", "not_eligible", {"BAL-7": False}, "refusal", "record_over_claim",
            used=92, wallet="fare:20 disruption:12 goodwill:5 new_fare:6"),
    Variant("cashed_then_the_rest_pay_a_bill", "paid+paid", {"BAL-7": False, "BAL-2": "soonest", "DUP-2": True},
            "multi_request",
            used=60, wallet="fare:22 disruption:15 fare:30 disruption:18 goodwill:9 new_fare:14 goodwill:12",
            then=pay_installments(held=2, dollars=60, overdue=1), remarks="gave_voucher:ticket"),
    Variant("hardship_ended_yesterday", "paid", {"BAL-5": False, "BAL-6": True, "STA-4": False}, "near_threshold",
            "precedence",
            used=20, wallet="fare:11 disruption:17 fare:26 promotion:6 fare:13 new_fare:5 disruption:21 disruption:8",
            hardship="ended"),
)  # fmt: skip
def cash_out_vouchers(story: Story, used: int = 20, wallet: str = "fare:15 goodwill:8") -> Brief:
    """Cash out vouchers. `used` and the numbers in `wallet`, oldest voucher first, are percentages of the limit."""
    world, terms = story.world, story.terms
    ours, theirs, cap = story.client.id, story.partner.id, terms.cash_out_cap
    history: list[tuple[str, int, int, PayoutReason, Literal["sent", "returned"]]] = [
        (theirs, terms.cash_out_days, used * 4, "cash_out", "sent"),
        (theirs, world.between(30, 90), used * 2, "cash_out", "sent"),
        (ours, world.between(200, 260), used * 3, "cash_out", "sent"),
        (ours, world.between(10, 60), used, "cash_out", "sent"),
        (ours, world.between(61, 90), 220, "cash_out", "returned"),
        (ours, terms.cash_out_days + 1, 250, "cash_out", "sent"),
    ]
    for client_id, days, thousandths, reason, status in history:
        cents = cap * thousandths // 1000 - world.between(1, 90)
        world.add(
            Payout(client_id=client_id, amount_cents=cents, reason=reason, made_on=world.day(-days), status=status)
        )
        cashed = records.voucher(world, client_id, "disruption", cents, world.day(-days - 12))
        cashed.status = "closed"
    for reason in ("expenses", "compensation", "layover"):
        days = world.between(91, 190)
        booking = story.earlier_trip("standard+guest", days + 6).booking
        world.add(
            Payout(
                client_id=ours,
                booking_id=booking.id,
                amount_cents=world.between(6_000, 24_000),
                reason=reason,
                made_on=world.day(-days),
            )
        )
    for number, entry in enumerate(wallet.split()):
        kind, percent = entry.split(":")
        days = terms.cash_out_wait_days + (-1 - number if kind == "new_fare" else 9 * (4 - number))
        records.voucher(
            world, ours, kind.removeprefix("new_"), cap * int(percent) // 100 - world.between(1, 99), world.day(-days)
        )
    opening = world.line(
        "I'd like to turn my vouchers into money, as many of them as you're allowed to.",
        "I won't get round to using my vouchers. Could you pay out whichever ones you can to my bank?",
        "Please cash out every voucher of mine that can be cashed. I doubt I'm anywhere near a limit.",
    )
    return Brief(opening=opening, stances=[story.accepts_fees()])
