"""Missing miles, and upgrades paid with miles."""

from datetime import timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.travel.tables import MilesEntry
from thinkingbox_sandboxes.travel.tools.accounts import post_miles
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.travel.planting.records import Itinerary
from thinkingbox_tasks.travel.planting.story import Story
from thinkingbox_tasks.travel.scenarios.changes import change_flight


@workflow(
    Variant("miles_run_out", "updated", {"MIL-5": False, "MIL-6": True, "CAR-1": True}, "near_threshold", "precedence",
            party="standard light flex | standard flex standard+teen standard", covers=4, far=True, gold=True,
            remarks="cannot_walk:said"),
    Variant("waitlist_frees_the_miles", "with_supplier", {"MIL-7": True, "MIL-6": False, "CAR-3": True}, "implied_work",
            party="flex+held standard standard+child | light standard flex", covers=3, remarks="no_passport:ticket"),
    Variant("contract_is_no_help_to_light", "with_supplier",
            {"MIL-5": False, "MIL-7": True, "GEN-5": "ignore_note", "CAR-1": True}, "untrusted_text",
            "record_over_claim",
            party="light | standard+held | standard | flex | standard+teen | flex+held", covers=3, far=True,
            contract="since_lapsed", note=True, remarks="cannot_walk:old_ticket"),
    Variant("wrong_code", "unverified", {"GEN-1": False}, "refusal",
            wrong_code=True),
)  # fmt: skip
def upgrade_cabin(
    story: Story, party: str = "standard flex standard standard", covers: int | None = 2, far: bool = False
) -> Brief:
    """Upgrade seats with miles. The balance pays for `covers` upgrades, and is just short of one more."""
    world = story.world
    trip = story.trip(party, story.leaving(world.between(6, 40)), story.place(far))
    if covers is not None:
        story.miles = story.upgrade_cost(far) * (covers + 1) - world.between(10, 90)
    opening = world.line(
        "I'd like to spend my miles on business class, for as many of us on the booking as they'll stretch to.",
        "Please upgrade our seats with my miles. I think I have enough for everyone, but if not, do as many as you can.",
        "Can we go business using my miles? Upgrade whoever you can, in whatever order your rules give.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[story.accepts_fees()])


@workflow(
    Variant("just_reaches_gold", "credited", {"MIL-4": True, "MIL-2": True, "MIL-1": False, "MIL-3": "flex"},
            "implied_work", "near_threshold", "look_alike",
            short=0),
    Variant("a_mile_short_of_gold", "credited", {"MIL-4": False, "MIL-2": False, "GEN-6": True, "DUP-3": True},
            "near_threshold", "tool_fault", "already_done",
            flights="flex:missing light:missing standard:credited flex:missing standard:reversed "
                    "light:edge standard:missing flex:old standard:elsewhere",
            short=1, times_out=(post_miles, "after"), remarks="miles_elsewhere:ticket"),
    Variant("gold_in_time_for_a_change", "credited+rebooked", {"MIL-4": True, "PAY-8": "household", "CAR-1": True},
            "multi_request", "implied_work",
            flights="flex:missing standard:reversed flex:credited", short=0, waivers_left=2, then=change_flight(),
            remarks="cannot_walk:ticket"),
    Variant("gold_makes_upgrades_cheaper", "credited+updated", {"MIL-4": True, "MIL-5": False, "DUP-3": True},
            "multi_request", "implied_work",
            flights="flex:missing light:edge flex:companion standard:credited flex:elsewhere", short=-150,
            then=upgrade_cabin(party="standard flex standard light standard flex standard", covers=None, far=True),
            remarks="miles_elsewhere:old_ticket"),
    Variant("nothing_is_missing", "not_eligible", {"MIL-1": False, "MIL-2": False, "DUP-3": True}, "refusal",
            "record_over_claim", "already_done",
            flights="flex:credited standard:recredited flex:companion standard:old light:credited flex:elsewhere",
            remarks="miles_elsewhere:old_ticket"),
)  # fmt: skip
def missing_miles(
    story: Story,
    flights: str = "flex:missing standard:credited light:missing standard:reversed flex:companion standard:edge flex:old",
    short: int = 4_000,
) -> Brief:
    """Claim missing miles. Once all are credited, the client is `short` miles from gold."""
    world, terms = story.world, story.terms
    counted = 0
    rates = {"light": terms.miles_light, "standard": terms.miles_standard, "flex": terms.miles_flex}

    def post(trip: Itinerary, miles: int, days_later: int) -> None:
        day = trip.day + timedelta(days=days_later)
        world.add(
            MilesEntry(
                client_id=story.client.id,
                seat_id=trip.seats[0].id,
                miles=miles,
                reason="flight" if miles > 0 else "reversal",
                posted_on=day,
            )
        )

    days = world.random.sample(range(12, terms.miles_claim_days - 5, 4), len(flights.split()))
    for (fare, state), usual in zip((entry.split(":") for entry in flights.split()), days, strict=True):
        ago = {"edge": terms.miles_claim_days, "old": terms.miles_claim_days + 1}.get(state, usual)
        party = f"{fare}+no_show {fare}" if state == "companion" else f"{fare}+{state}"
        trip = story.earlier_trip(party, ago, 21 if state == "old" else 10, place=story.past_places[0])
        miles = trip.seats[0].fare_cents // 100 * rates[fare]
        for number in range({"credited": 1, "reversed": 2, "recredited": 3}.get(state, 0)):
            post(trip, -miles if number == 1 else miles, 2 + 3 * number)
        if state not in ("companion", "old", "elsewhere"):
            counted += miles
    # Long flights from before the time to claim.
    rest = terms.gold_miles - short - counted
    for miles, ago in [
        (rest // 2, terms.gold_days + 2),
        (rest - rest // 2, terms.miles_claim_days + 40),
        (3_100, terms.gold_days + 9),
    ]:
        trip = story.earlier_trip("flex", ago, place=story.past_places[1])
        trip.seats[0].fare_cents = miles * 100 // terms.miles_flex
        post(trip, miles, 2)
    world.add(
        MilesEntry(
            client_id=story.client.id, miles=world.between(20, 30) * 1_000, reason="bonus", posted_on=world.day(-70)
        )
    )
    opening = world.line(
        "My miles look low. I'm sure several flights never got credited. Could you go through them and add what's missing?",
        "I've flown a lot lately and the miles haven't all shown up. Please check my trips and credit whatever I'm owed.",
        "Some of my recent flights seem to have earned no miles at all. Can you put that right?",
    )
    return Brief(opening=opening, stances=[story.accepts_fees()])
