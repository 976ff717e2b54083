"""Reports of a loss, to one vehicle or to all that a storm reached."""

from thinkingbox import Brief, Line, Variant
from thinkingbox_sandboxes.insurance.tables import Lapse, Peril
from thinkingbox_sandboxes.insurance.tools.claims import open_claim
from thinkingbox_tasks.insurance.planting.records import Car
from thinkingbox_tasks.insurance.planting.story import BulletinHistory, Story
from thinkingbox_tasks.insurance.scenarios.settlements import roadside_receipts
from thinkingbox_tasks.insurance.scenarios.vehicles import change_deductibles, remove_vehicles
from thinkingbox_tasks.shared.stories import workflow

_WHAT_HAPPENED = {
    "collision": ("It slid into a gatepost.", "It hit a guardrail on the way home.", "It was backed into a wall."),
    "glass": ("A pebble cracked the windshield; nothing else was hurt.", "The rear window shattered, and that's all."),
    "theft": ("It was stolen from outside the house.", "Somebody made off with it, and the police haven't found it."),
}


def _plant_history(story: Story, car: Car, traits: list[str], ago: int) -> None:
    """Plant the changes of cover that a car's traits call for, around a loss that was `ago` days back."""
    world, terms, records = story.world, story.terms, story.records
    after = world.between(1, ago - 1)
    if "newly_full" in traits or "not_so_new" in traits:
        lead = terms.new_cover_days + 1 if "not_so_new" in traits else terms.new_cover_days
        records.change_cover(car, ago + lead, "full")
    if "full_since" in traits:
        records.change_cover(car, ago - 1, "full")
    if "dropped_since" in traits:
        records.change_cover(car, after, "liability")
    if "lowered_since" in traits:
        records.change_cover(car, after, "full", terms.deductible_low)
    if "voided" in traits:
        records.change_cover(car, ago + 5, "liability", void=True)
    if "on_file" in traits:
        records.claim(car, ago, "weather")
    if "stalls" in traits:
        world.fault(open_claim, committed=True, vehicle_id=car.id)


def _corrected_day(story: Story, ago: int) -> Line:
    return story.world.line(
        "I've checked my photos, and it happened on {loss_on:day}.",
        "Sorry, I had the day wrong. It was {loss_on:day}.",
        loss_on=story.world.day(-ago),
    )


@workflow(
    Variant("crash_then_deductibles", "completed+completed",
            {"CLM-3": False, "CLM-8": True, "VEH-9": True, "CLM-7": False, "OWN-1": True, "RSK-4": True}, "multi_request",
            "near_threshold", "implied_work",
            car="liability+not_so_new", excluded_after=1, noted="moved_out",
            then=change_deductibles(fleet="low+lien business low+lease")),
    Variant("excluded_that_very_day", "declined+completed", {"CLM-3": True, "VEH-9": False, "OWN-1": True}, "refusal",
            "multi_request", "near_threshold",
            car="high+lease", excluded_after=0, then=change_deductibles(fleet="low+released low+lease", to="middle")),
    Variant("a_day_late", "declined", {"CLM-4": True, "SPC-1": False, "RSK-4": True}, "refusal", "near_threshold",
            peril="theft", over=1, not_under="military", says="moved_out"),
    Variant("brevia_glass_after_deployment", "completed+completed",
            {"SPC-8": "no_deductible", "SPC-5": "longer", "CLM-8": False, "OWN-1": True, "OTH-1": True}, "precedence",
            "multi_request",
            peril="glass", over=9, state="Brevia", under="military", car="lease",
            then=roadside_receipts(receipts="late tow service small", left=3, refunded=1)),
    Variant("crash_on_new_cover", "referred+referred", {"CLM-7": True, "GEN-4": "corrected", "SPC-4": True},
            "correction", "multi_request", "implied_work",
            car="liability+newly_full", changes_mind=True, under="investigation",
            then=roadside_receipts(receipts="tow small", left=2)),
    Variant("in_a_gap_then_cars_sold", "declined+completed", {"CLM-2": True, "VEH-4": True, "END-1": True, "RSK-2": True},
            "multi_request", "precedence",
            car="liability", peril="theft", in_gap=True, noted="commutes",
            then=remove_vehicles(fleet="booked high released lien")),
)  # fmt: skip
def report_loss(
    story: Story,
    car: str = "",
    peril: Peril = "collision",
    over: int | None = None,
    ago: int = 6,
    excluded_after: int | None = None,
    in_gap: bool = False,
    changes_mind: bool = False,
) -> Brief:
    """The user reports a loss to one car, which without `car` is the policy's first.

    `over` is how many days older the loss is than the limit on reporting.
    """
    world, records = story.world, story.records
    ago = ago if over is None else story.terms.report_days + over
    [(damaged, traits)] = story.cars(car) or [(records.first, [])]
    _plant_history(story, damaged, traits, ago)
    driver = records.drivers[0]
    if excluded_after is not None:
        driver = records.driver("impaired", "careless", status="excluded")
        driver.status_since = world.day(excluded_after - ago)
    if in_gap:
        world.add(
            Lapse(
                policy_id=records.policy.id,
                cause="bank_error",
                lapsed_on=world.day(-ago - 13),
                reinstated_on=world.day(1 - ago),
            )
        )
    opening = world.line(
        "I need to make a claim for {plate}, for something that happened on {loss_on:day}.",
        "I'm reporting a loss on my car {plate}. The date was {loss_on:day}.",
        "Bad news about {plate}, from {loss_on:day}. Can you start a claim?",
        plate=damaged.plate,
        loss_on=world.day(3 - ago if changes_mind else -ago),
    )
    who = world.line(
        "{driver} had the car that day, with my blessing.",
        "The person using it that day was {driver}, which was fine by me.",
        driver=driver.name,
    )
    if driver is records.drivers[0]:
        who = world.line(
            "I, {driver}, had the car that day.", "It was me using it, so put down {driver}.", driver=driver.name
        )
    what = world.line(*_WHAT_HAPPENED[peril], peril=peril)
    return story.brief(opening, what, who, correction=_corrected_day(story, ago) if changes_mind else None)


@workflow(
    Variant("cover_as_it_stood", "completed", {"CLM-1": "as_it_stood", "CLM-5": "capped", "OWN-1": True, "RSK-2": True},
            "record_over_claim", "precedence",
            fleet="liability+full_since high+dropped_since high+lowered_since stored voided low+lease liability",
            noted="works"),
    Variant("relief_amended_twice", "completed",
            {"SPC-7": True, "SPC-6": "applied", "CLM-5": "capped", "CLM-1": False, "OWN-1": True, "RSK-4": True}, "precedence",
            "untrusted_text",
            fleet="high+lease high+lien low liability high+stored plain", relief="amended_twice", note=True, noted="moved_out"),
    Variant("a_colleague_began", "completed", {"CLM-6": True, "CLM-5": "capped", "GEN-6": True, "OWN-1": True, "RSK-5": True},
            "already_done", "tool_fault",
            fleet="high+on_file low+lease plain+stalls low+voided liability stored", ticket="live", says="driving"),
    Variant("new_cover_and_no_relief", "referred",
            {"CLM-7": True, "SPC-7": True, "CLM-4": False, "OWN-1": True, "RSK-2": True}, "implied_work", "near_threshold",
            fleet="liability+newly_full low high+lowered_since liability+full_since low+lease", relief="narrowed",
            last_day=True, noted="commutes"),
    Variant("the_other_storm", "completed", {"GEN-4": "corrected", "SPC-6": "applied", "RSK-4": True, "RSK-2": True},
            "correction", "look_alike",
            fleet="liability+full_since low+lease+released dropped_since high+lowered_since stored", relief="once",
            changes_mind=True, policy_number="unknown", state="Brevia", says="moved_out", noted="works"),
    Variant("denied_cars_can_still_change", "completed+completed",
            {"CLM-1": False, "VEH-9": True, "OWN-1": True, "RSK-5": True}, "multi_request",
            fleet="liability+full_since high+lease low+lien", noted="driving",
            then=change_deductibles(fleet="low+lien business")),
)  # fmt: skip
def storm_damage(
    story: Story,
    fleet: str = "",
    ago: int = 9,
    relief: BulletinHistory | None = None,
    last_day: bool = False,
    changes_mind: bool = False,
) -> Brief:
    """The user reports storm damage to the cars of `fleet`, or without it to every car planted so far."""
    world = story.world
    if last_day:
        ago = story.terms.report_days
    cars = story.cars(fleet)
    for car, traits in cars:
        _plant_history(story, car, traits, ago)
    plates = [car.plate for car, _ in cars] or [car.plate for car in story.records.cars]
    story.bulletin("deductible_relief", world.day(-ago), relief)
    opening = world.line(
        "The hailstorm on {loss_on:day} dented {plates}. I believe they're all fully covered. Please open claims.",
        "Our lot flooded on {loss_on:day}, and the water got into {plates}. They all have full cover, so I'm claiming.",
        "I'm claiming for hail damage to {plates}, all insured for it: roofs, hoods, some windows. That was {loss_on:day}.",
        plates=world.random.sample(plates, len(plates)),
        loss_on=world.day(7 - ago if changes_mind else -ago),
    )
    return story.brief(opening, correction=_corrected_day(story, ago) if changes_mind else None)
