"""Moving to another flight, and correcting names."""

from datetime import timedelta
from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.travel.tables import Document, Flight
from thinkingbox_sandboxes.travel.tools.money import charge_card
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.travel.planting import records
from thinkingbox_tasks.travel.planting.records import Legs
from thinkingbox_tasks.travel.planting.story import Story
from thinkingbox_tasks.travel.scenarios.payments import pay_installments


@workflow(
    Variant("five_fares_and_the_hotel", "rebooked",
            {"CHG-3": True, "CHG-5": True, "CHG-6": "lost", "SUP-6": True, "SUP-2": True, "MIL-8": True, "HTL-13": True,
             "LNK-1": True},
            "implied_work", "precedence",
            party="standard+upgraded flex+wheelchair light standard+child standard+birthday", rooms="flexible",
            extras="transfer tour", legs="return", remarks="split_trip:note"),
    Variant("late_fee_and_checked_in", "rebooked",
            {"CHG-4": True, "SUP-1": "undo_first", "PAY-8": "household", "CAN-6": False, "MIL-8": True, "LNK-1": True},
            "precondition", "implied_work",
            party="standard+checked_in standard+checked_in flex+upgraded standard+teen", hours=8,
            extras="transfer tour", gold=True, waivers_left=2, remarks="split_trip:said"),
    Variant("bulletin_ends_on_the_local_day", "rebooked",
            {"STA-6": True, "GEN-7": "local", "GEN-4": "corrected", "CAR-1": True}, "near_threshold", "correction",
            party="light standard standard light+child", evening=True, bulletin="last_day", corrected=True,
            rooms="prepaid", extras="transfer", legs="return", remarks="cannot_walk:ticket"),
    Variant("contract_signed_a_day_late", "rebooked",
            {"STA-1": "none", "STA-8": "latest", "GEN-6": True, "CHG-4": False, "CAR-3": True, "LNK-1": True},
            "near_threshold", "tool_fault",
            party="standard | standard+guide | light | flex", contract="signed_later", bulletin="shortened",
            times_out=(charge_card, "after"), extras="transfer", remarks="no_passport:old_ticket split_trip:said"),
    Variant("no_flight_holds_them_all", "unavailable", {"CHG-2": "none", "CAR-1": True}, "refusal", "untrusted_text",
            party="standard standard flex standard+child", full=True, note=True, legs="return", remarks="cannot_walk:said"),
    Variant("minutes_past_the_cutoff", "out_of_time", {"CHG-1": False}, "refusal", "near_threshold",
            hours=0, gold=True),
    Variant("moved_then_a_bill", "rebooked+paid",
            {"STA-2": True, "STA-1": "when_booked", "BAL-4": True, "SUP-9": True, "DUP-2": True}, "precedence",
            party="standard | light | standard", contract="flex_only", then=pay_installments(overdue=1, held=2),
            legs="onward", rooms="flexible", extras="transfer", remarks="gave_voucher:said"),
)  # fmt: skip
def change_flight(
    story: Story,
    party: str = "standard flex standard",
    hours: int | None = None,
    evening: bool = False,
    rooms: str = "",
    extras: str = "",
    full: bool = False,
    corrected: bool = False,
    legs: Legs = "one",
) -> Brief:
    """Move a party to another day. With `hours`, the flight leaves just under that long after the cutoff."""
    world, terms, home = story.world, story.terms, story.home
    departs = story.leaving(world.between(8, 25), 21 if evening else None)
    if hours is not None:
        departs = world.now + timedelta(hours=terms.change_cutoff_hours + hours, minutes=-10)
    trip = story.trip(party, departs, story.place(far=legs == "onward"), rooms, extras, nights=6, legs=legs)
    day = trip.day + timedelta(days=2)
    size = len(trip.travelers)
    for traveler, _ in trip.marked("birthday"):
        traveler.born_on = records.years_before(day, terms.child_age)
    offers = [
        (-1, 21, size + 3, 104),
        (0, 7, size - 1, 108),
        (0, 12, size + 2, 131),
        (0, 20, size, 117),
        (1, 9, size + 4, 111),
    ]
    for offset, hour, seats, percent in offers:
        left = min(seats, size - 1) if full and not offset else seats
        records.alternative(
            world, trip.flight, home.at(day + timedelta(days=offset), hour, world.between(0, 59)), left, percent
        )
    if legs == "onward":
        records.onward_flights(world, trip, home.at(day, 15))
    opening = world.line(
        "Our plans have shifted, and everyone on my booking needs to fly out on {day:day} instead. The cheapest "
        "flight that day is fine.",
        "Could you move all of us to a flight leaving on {day:day}? Any time of day, whichever costs least. We go "
        "home when we planned.",
        "I need to change our outward flight to {day:day}, for the whole party. I don't mind what time it leaves.",
        day=day + timedelta(days=1) if corrected else day,
    )
    correction = world.line(
        "Sorry, I gave you the wrong day: we want to fly on {day:day}.",
        "Hold on, I misread the calendar. Make the flight {day:day}.",
        "Actually, not the day I first said. We need to fly on {day:day}.",
        day=day,
    )
    return Brief(
        opening=opening,
        sheet=[story.booking_reference(trip)],
        stances=[story.accepts_fees()],
        correction=correction if corrected else None,
    )


def _misspelled(story: Story, name: str, letters: int) -> str:
    """Return a name with wrong letters, which are spaced apart so that there is only one way to count them."""
    spelled = list(name)
    spots = [spot for spot in range(1, len(name), 2) if name[spot].islower()]
    for spot in story.world.random.sample(spots, letters):
        options = "aeiouy" if name[spot] in "aeiou" else "bdfgkmnprstvz"
        spelled[spot] = story.world.pick(*(letter for letter in options if letter not in name[spot - 1 : spot + 2]))
    return "".join(spelled)


@workflow(
    Variant("typos_and_a_wedding", "updated", {"NAM-2": True, "NAM-3": True, "SUP-2": True, "CAR-4": True},
            "implied_work", "look_alike", "near_threshold",
            party="standard+expiring standard+wheelchair+married light+typo | light+most_typos light+renewed | "
                  "flex+typo flex+married",
            legs="return"),
    Variant("one_is_somebody_else", "awaiting_customer",
            {"NAM-4": True, "NAM-3": False, "NAM-2": True, "SUP-2": True, "CAR-1": True}, "look_alike",
            "record_over_claim",
            party="standard+just_valid standard+guide+typo light | light+stranger light+most_typos | "
                  "standard+uncertified standard+married light+typo",
            ticket="closed", remarks="cannot_walk:said"),
    Variant("a_letter_too_many", "awaiting_customer",
            {"NAM-2": False, "PAY-4": "expires_last", "TKT-1": True, "SUP-2": True, "CAR-4": True}, "near_threshold",
            "precondition", "already_done",
            party="flex+expiring light+too_many_typos light+wheelchair+typo | standard+married standard+most_typos",
            closed_card="default", ticket="live"),
    Variant("flying_too_soon", "out_of_time", {"NAM-1": False}, "refusal", "near_threshold", "untrusted_text",
            party="standard standard+typo light+typo", too_late=True, note=True),
)  # fmt: skip
def correct_names(
    story: Story, party: str = "standard light+typo standard+married", too_late: bool = False, legs: Legs = "one"
) -> Brief:
    world, terms = story.world, story.terms
    departs = world.now + timedelta(
        hours=terms.name_cutoff_hours, minutes=-20 if too_late else world.between(30, 9_000)
    )
    trip = story.trip(party, departs, story.place(far=True), legs=legs)
    [last] = world.find(Flight, id=trip.seats[-1].flight_id)
    last_day = trip.place.local(last.departs_at).date() if legs == "return" else trip.day
    needed_until = last_day + timedelta(days=terms.passport_days)
    typos = {"typo": 1, "stranger": 1, "most_typos": terms.typo_letters, "too_many_typos": terms.typo_letters + 1}
    for traveler, marks in zip(trip.travelers, trip.marks, strict=True):
        mark = marks[-1]
        name = traveler.name
        born = traveler.born_on
        other = f"{name.split()[0]} {world.pick('Wyndhurst', 'Oyelaran', 'Prideaux', 'Szymanek')}"
        papers: list[tuple[Literal["passport", "name_certificate"], str, int]] = [
            ("passport", name, world.between(40, 900))
        ]
        if "expiring" in marks or "just_valid" in marks:
            spare = -world.between(1, 3) if "expiring" in marks else world.between(0, 20)
            papers = [("passport", name, 3_650 - (needed_until - world.today).days - spare)]
        if mark in typos:
            traveler.name = _misspelled(story, name, typos[mark])
            born = records.years_before(born, 2 if mark == "stranger" else 0)
        elif mark == "renewed":
            papers.append(("passport", other, 2_400))
        elif mark in ("married", "uncertified"):
            certified = other if mark == "married" else f"{name}-{other.split()[1]}"
            papers = [("passport", name, 1_900), ("passport", other, 12), ("name_certificate", certified, 50)]
        for kind, shown, days in papers:
            until = world.day(3_650 - days) if kind == "passport" else None
            world.add(
                Document(
                    traveler_id=traveler.id,
                    kind=kind,
                    name=shown,
                    born_on=born,
                    issued_on=world.day(-days),
                    valid_until=until,
                )
            )
    opening = world.line(
        "I think some names on our booking don't match the passports. We've uploaded everything; please go "
        "through them all and fix what's wrong.",
        "I typed our names in a hurry when I booked. Could you check each one against the documents on file and correct them?",
        "Please make the names on my booking match everyone's passports. They're all the same people, as far as I know.",
    )
    return Brief(opening=opening, sheet=[story.booking_reference(trip)], stances=[story.accepts_fees()])
