"""Adding, removing and storing vehicles, and changing their deductibles."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.insurance.tables import Callout, Quote, Use
from thinkingbox_sandboxes.insurance.tools.billing import post_charge, post_credit
from thinkingbox_tasks.insurance.planting.records import deductible_for, new_plate, vehicle_model
from thinkingbox_tasks.insurance.planting.story import BulletinHistory, Story
from thinkingbox_tasks.insurance.scenarios.drivers import add_drivers, claim_discounts, mileage_rebate
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("trade_fleet_under_a_levy", "completed",
            {"SPC-3": "reduced", "SPC-7": True, "PRM-5": True, "VEH-3": True, "OWN-2": True, "RSK-2": True}, "implied_work",
            "precedence",
            quotes="business business+high+rebuilt cheap liability requoted expired", under="trade", levy="amended_twice",
            noted="works"),
    Variant("one_too_valuable", "referred", {"VEH-2": True, "VEH-1": False, "PRM-4": True, "OWN-2": True, "RSK-4": True},
            "near_threshold", "implied_work", "tool_fault",
            quotes="valuable at_most last_day expired low+rebuilt", free_changes_left=0, times_out=(post_charge, "after"),
            says="moved_out"),
    Variant("backdated_then_drivers", "completed+completed",
            {"VEH-1": "not_backdated", "PRM-4": True, "VEH-2": False, "OWN-4": True, "RSK-2": True}, "multi_request",
            "look_alike",
            quotes="plain high added expired+valuable", starts_in=-4, free_changes_left=1, noted="commutes",
            then=add_drivers(applicants="young+learner speeding+dismissed careless+incomer+impaired")),
    Variant("levy_withdrawn_for_the_new_date", "completed",
            {"GEN-4": "corrected", "SPC-7": True, "VEH-3": False, "OWN-2": True, "RSK-5": True}, "correction", "look_alike",
            "near_threshold",
            quotes="at_least requoted+low business+rebuilt liability", changes_mind=True, levy="narrowed", not_under="trade",
            says="driving"),
    Variant("wrong_code", "unverified", {"GEN-1": False}, "refusal", quotes="plain low", wrong_code=True),
)  # fmt: skip
def add_vehicles(
    story: Story, quotes: str, starts_in: int = 6, levy: BulletinHistory | None = None, changes_mind: bool = False
) -> Brief:
    """The user asks to insure the vehicles in their saved quotes. Each word of `quotes` gives one quote's traits."""
    world, terms = story.world, story.terms
    values = {
        "valuable": terms.most_value + 100,
        "at_most": terms.most_value,
        "cheap": terms.least_value - 100,
        "at_least": terms.least_value,
    }
    for traits in (word.split("+") for word in quotes.split()):
        use: Use = "business" if "business" in traits else world.pick("pleasure", "commute")
        model = vehicle_model(world, next((values[trait] for trait in traits if trait in values), None))
        plate = new_plate(world)
        if "expired" in traits:
            age = terms.quote_days + 1
        elif "last_day" in traits:
            age = terms.quote_days
        else:
            age = world.between(4, 8)
        quote = Quote(
            policy_id=story.records.policy.id,
            model_id=model.id,
            plate=plate,
            use=use,
            level="liability" if "liability" in traits else "full",
            deductible_cents=0 if "liability" in traits else deductible_for(terms, traits),
            saved_on=world.day(-age),
        )
        quote.title = "rebuilt" if "rebuilt" in traits else "clean"
        world.add(quote)
        if "requoted" in traits:
            world.add(
                Quote(
                    policy_id=quote.policy_id,
                    model_id=quote.model_id,
                    plate=quote.plate,
                    title=quote.title,
                    use="business",
                    level="full",
                    deductible_cents=terms.deductible_high,
                    saved_on=world.day(-world.between(9, 13)),
                )
            )
        if "added" in traits:
            car = story.records.car()
            quote.plate, quote.model_id, quote.use = car.plate, car.model.id, car.vehicle.use
    day = world.day(starts_in)
    story.bulletin("rate_surcharge", day, levy)
    opening = world.line(
        "I've saved some vehicle quotes on your website. Please put all of those vehicles on my policy from {start_on:day}.",
        "We're taking on more vehicles. The quotes are saved online, and I'd like cover on each to start {start_on:day}.",
        "Could you add everything that I saved a quote for? Make it effective {start_on:day}.",
        start_on=world.day(starts_in - 3 if changes_mind else starts_in),
    )
    correction = world.line(
        "Sorry, the handover has slipped: start the cover on {start_on:day}.",
        "Actually, make the start date {start_on:day}.",
        start_on=day,
    )
    return story.brief(opening, correction=correction if changes_mind else None)


@workflow(
    Variant("clearing_the_yard", "completed",
            {"VEH-4": True, "VEH-5": True, "VEH-6": True, "PRM-5": False, "END-1": True, "RSK-4": True}, "near_threshold",
            "record_over_claim", "implied_work",
            fleet="booked released lien+booked claim_after towed_after removed", free_changes_left=0, noted="moved_out"),
    Variant("a_day_too_old_then_replacements", "completed+completed",
            {"VEH-4": False, "PRM-4": True, "END-1": True, "OWN-2": True, "RSK-2": True}, "near_threshold", "multi_request",
            fleet="plain liability+booked released", over=1, free_changes_left=1, state="Corland", says="commutes",
            then=add_vehicles(quotes="rebuilt cheap business+low")),
    Variant("deployed", "completed", {"SPC-5": "longer", "VEH-5": False, "VEH-6": False, "END-1": True, "RSK-5": True},
            "precedence", "tool_fault", "already_done",
            fleet="denied_after released towed_after stored removed business+booked", over=12, under="military",
            times_out=(post_credit, "after"), noted="driving"),
    Variant("loans_not_released", "declined", {"VEH-6": True}, "refusal", "record_over_claim", "already_done",
            fleet="lien+booked lease+low removed", ticket="live"),
    Variant("sale_date_corrected", "completed", {"GEN-4": "corrected", "SPC-2": True, "END-1": True, "RSK-2": True},
            "correction", "precondition",
            fleet="plain high+booked claim_after liability", over=-3, changes_mind=True, under="hardship", free_changes_left=0,
            policy_number="mistyped", says="works"),
)  # fmt: skip
def remove_vehicles(story: Story, fleet: str, over: int = 0, changes_mind: bool = False) -> Brief:
    """The user has sold the cars of `fleet`, `over` days before the limit on backdating."""
    world = story.world
    ago = story.terms.backdate_days + over
    cars = story.cars(fleet)
    for car, traits in cars:
        later = ago - world.between(0, 4)
        if "claim_after" in traits:
            story.records.glass_claim(car, later)
        if "denied_after" in traits:
            story.records.claim(car, later, "collision", "denied", denial="excluded_driver")
            story.records.driver(status="excluded")
        if "towed_after" in traits:
            world.add(
                Callout(
                    vehicle_id=car.id,
                    service="tow",
                    occurred_on=world.day(-later),
                    submitted_on=world.day(1 - later),
                    amount_cents=9_500,
                    status="paid",
                    paid_cents=9_500,
                )
            )
    opening = world.line(
        "I sold {plates} to a dealer on {sold_on:day}. Please take them off the policy. Any loans are paid off.",
        "Please remove {plates} from my insurance. They all went at auction on {sold_on:day}, and I owe nothing on them.",
        "I'm still paying for cars I no longer own! {plates} were sold on {sold_on:day}, free of debt. Drop them, please.",
        plates=world.random.sample([car.plate for car, _ in cars], len(cars)),
        sold_on=world.day(-ago - 7 if changes_mind else -ago),
    )
    correction = world.line(
        "I've just found the bill of sale, and it was {sold_on:day}.",
        "I was a week out, sorry. The sale was on {sold_on:day}.",
        sold_on=world.day(-ago),
    )
    return story.brief(opening, correction=correction if changes_mind else None)


@workflow(
    Variant("raising_with_lenders", "completed",
            {"VEH-8": True, "VEH-9": True, "PRM-6": True, "VEH-7": False, "OWN-1": True, "RSK-4": True}, "implied_work",
            "precedence", "untrusted_text",
            fleet="low+lien lien low+lease low+released+lease open_claim closed_claim+business liability", note=True,
            free_changes_left=0, noted="moved_out"),
    Variant("lowering_under_a_levy", "completed", {"VEH-7": True, "SPC-6": "applied", "SPC-3": "reduced", "RSK-5": True},
            "implied_work", "precedence",
            fleet="lease high+business low stored high+closed_claim", to="low", levy="once", under="trade", says="driving"),
    Variant("some_up_and_some_down", "completed",
            {"GEN-4": "corrected", "VEH-7": True, "VEH-9": False, "OWN-1": True, "RSK-4": True}, "correction",
            fleet="low+lease high+lease low+lien high+released high+closed_claim", to="middle", changes_mind=True,
            ticket="other_policy", says="moved_out"),
    Variant("raising_then_a_rebate", "completed+completed", {"VEH-8": False, "DSC-5": True, "OWN-1": True, "RSK-5": True},
            "multi_request",
            fleet="released low+lien low+lease", noted="driving", then=mileage_rebate(fleet="little at_limit+low just_over")),
    Variant("raising_then_students", "completed+completed", {"PRM-4": True, "DSC-4": "capped", "OWN-1": True, "OWN-4": True},
            "multi_request",
            fleet="low business low+lease", free_changes_left=1, state="Corland",
            then=claim_discounts(documents="student learner student student both")),
)  # fmt: skip
def change_deductibles(
    story: Story, fleet: str = "", to: str = "high", levy: BulletinHistory | None = None, changes_mind: bool = False
) -> Brief:
    world, terms = story.world, story.terms
    story.cars(fleet)
    story.bulletin("rate_surcharge", story.add_business_days(world.today, terms.lowering_days), levy)
    deductible = deductible_for(terms, [to])
    opening = world.line(
        "I'd like a {deductible:money} deductible on every vehicle on the policy, as soon as possible.",
        "Can you set all my cars to the {deductible:money} deductible? Any that can't have it, get as close as you can.",
        "My deductibles need a rethink. Make them {deductible:money} across the board, please.",
        deductible=terms.deductible_high if changes_mind else deductible,
    )
    correction = world.line(
        "On second thought, make the deductible {deductible:money}.",
        "My partner says that's too steep, so {deductible:money} on each instead.",
        deductible=deductible,
    )
    return story.brief(opening, correction=correction if changes_mind else None)


@workflow(
    Variant("the_whole_collection", "completed",
            {"VEH-11": True, "VEH-10": False, "PRM-5": False, "PRM-6": True, "OWN-1": True, "END-1": True, "RSK-2": True},
            "near_threshold", "implied_work",
            fleet="lien at_limit stored high+booked lease+booked", says="commutes"),
    Variant("a_day_to_spare", "completed", {"VEH-11": False, "VEH-9": True, "PRM-5": False, "END-1": True, "RSK-2": True},
            "near_threshold", "look_alike",
            fleet="under_limit open_claim+booked released+lease+booked low+lien", policy_number="unknown", noted="works"),
    Variant("none_can_be_stored", "declined", {"VEH-11": True, "VEH-9": True, "OWN-1": True}, "refusal", "near_threshold",
            fleet="at_limit open_claim liability lease+booked"),
    Variant("discount_lost_and_won_back", "completed+completed",
            {"PRM-5": False, "PRM-4": True, "END-1": True, "OWN-2": True, "RSK-4": True}, "multi_request",
            fleet="booked lien business", free_changes_left=1, noted="moved_out",
            then=add_vehicles(quotes="plain low+rebuilt liability expired")),
    Variant("a_spell_that_was_voided", "completed", {"VEH-11": False, "SPC-1": False, "OWN-1": True, "RSK-5": True},
            "look_alike", "tool_fault",
            fleet="voided+under_limit closed_claim high+lease low+lien", free_changes_left=0, not_under="hardship",
            times_out=(post_credit, "before"), says="driving"),
)  # fmt: skip
def store_vehicles(story: Story, fleet: str) -> Brief:
    world, records = story.world, story.records
    for car, traits in story.cars(fleet):
        if "at_limit" in traits or "under_limit" in traits:
            # The first spell began over a year ago, so only its end counts.
            first = world.between(25, 45)
            second = world.between(285, 300)
            rest = story.terms.storage_days - first
            if "under_limit" in traits:
                rest -= 1
            records.change_cover(car, 365 + world.between(15, 40), "stored")
            records.change_cover(car, 365 - first, "full")
            records.change_cover(car, second, "stored")
            records.change_cover(car, second - rest, "full")
        if "voided" in traits:
            records.change_cover(car, 90, "stored", void=True)
            records.change_cover(car, 60, "full", void=True)
    opening = world.line(
        "We're away for a few months. Please put every vehicle into storage from today, except {still_driven}.",
        "Only {still_driven} is being driven for now. Can you lay up all the others, starting today?",
        "The rest of my cars are sitting in the barn, so switch them to storage cover right away. Leave {still_driven} be.",
        still_driven=records.first.plate,
    )
    return story.brief(opening)
