"""Adding and repricing drivers, and the discounts and rebates that a household can earn."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.insurance.tables import Discount, Document, Reading
from thinkingbox_sandboxes.insurance.tools.billing import post_charge, post_credit
from thinkingbox_tasks.insurance.planting.records import rounded_share
from thinkingbox_tasks.insurance.planting.story import Story
from thinkingbox_tasks.shared.stories import workflow

_UPLOADERS = {
    "student": "young", "just_enough": "eve", "low_score": "young", "too_old": "birthday", "stale": "young",
    "held": "young", "course": "aged+dismissed", "course_with_points": "last_day", "course_in_brevia": "old_speeding",
    "learner": "young+learner", "course_suspended": "suspended", "course_incomer": "incomer+speeding",
}  # fmt: skip
"""For each kind of document, the traits of the driver who uploaded it."""


def _fill_discount_cap(story: Story, room: int) -> None:
    """Plant students with discounts until only `room` cents remain under the cap."""
    world, terms = story.world, story.terms
    policy = story.records.policy
    spare = (
        terms.discount_cap - room - sum(discount.yearly_cents for discount in world.find(Discount, policy_id=policy.id))
    )
    while spare:
        driver = story.records.driver("young")
        cents = min(spare, rounded_share(driver.yearly_cents, terms.student_percent))
        world.add(Discount(policy_id=policy.id, kind="student", yearly_cents=cents, driver_id=driver.id))
        spare -= cents


@workflow(
    Variant("the_cap_fills_up", "completed",
            {"DSC-4": "capped", "DSC-1": False, "DSC-2": True, "OWN-5": True, "OWN-4": True, "RSK-2": True}, "precedence",
            "look_alike",
            documents="learner student again just_enough student both course_incomer", fleet="plain plain liability",
            noted="commutes"),
    Variant("near_misses", "completed", {"DSC-2": False, "DSC-3": False, "PRM-4": True, "OWN-3": True, "RSK-3": True},
            "near_threshold",
            documents="low_score too_old stale course_with_points just_enough course course_suspended", free_changes_left=0,
            says="errands"),
    Variant("brevia_forgets_speeding", "completed",
            {"SPC-8": "shorter", "DSC-3": True, "DSC-1": False, "OWN-4": True, "RSK-2": True}, "precedence", "already_done",
            documents="held course_in_brevia student both learner", state="Brevia", ticket="live", noted="works"),
    Variant("too_small_to_post", "completed", {"PRM-3": False, "DSC-4": "capped", "RSK-2": True}, "near_threshold",
            "already_done",
            documents="held student course stale", room=600, free_changes_left=0, says="commutes"),
    Variant("all_rejected", "declined", {"DSC-2": False, "DSC-3": False, "DSC-1": False, "OWN-4": True, "RSK-3": True},
            "refusal", "record_over_claim",
            documents="too_old course_with_points stale applicant learner", ticket="closed", noted="errands"),
)  # fmt: skip
def claim_discounts(story: Story, documents: str, fleet: str = "", room: int | None = None) -> Brief:
    """The user asks for the discounts that their uploaded `documents` earn.

    `room` is what remains under the cap on discounts, where that matters.
    """
    world, terms, records = story.world, story.terms, story.records
    story.cars(fleet)
    driver = records.drivers[0]
    words = documents.split()
    for number, word in enumerate(words):
        if word == "applicant":
            waiting = [driver for driver in records.drivers if driver.status == "applied"]
            driver = waiting[0] if waiting else records.driver("young", status="applied")
        elif word not in ("again", "both"):
            driver = records.driver(*_UPLOADERS[word].split("+"))
        if word == "held":
            cents = rounded_share(driver.yearly_cents, terms.student_percent)
            world.add(Discount(policy_id=records.policy.id, kind="student", yearly_cents=cents, driver_id=driver.id))
        course = word == "both" or word.startswith("course")
        uploaded_on = world.day(number - len(words))
        driver.status_since = min(driver.status_since, uploaded_on)
        score = terms.least_score + {"just_enough": 0, "low_score": -1}.get(word, world.between(2, 14))
        edge_ages = {"stale": terms.document_days + 1, "just_enough": terms.document_days}
        issued_on = world.day(-(edge_ages[word] if word in edge_ages else world.between(12, 60)))
        world.add(
            Document(
                driver_id=driver.id,
                kind="course_certificate" if course else "transcript",
                issued_on=issued_on,
                uploaded_on=uploaded_on,
                score=None if course else score,
            )
        )
    if room:
        _fill_discount_cap(story, room)
    opening = world.line(
        "I've uploaded the family's paperwork for discounts. It should all qualify. Can you go through it?",
        "There are some documents waiting on my account for driver discounts. Every one is good, so please apply them.",
        "Nobody has looked at the grades and certificates I sent in. They're all in order, and I'd like the discounts.",
    )
    return story.brief(opening)


@workflow(
    Variant("a_crew_under_a_trade_agreement", "completed",
            {"DRV-3": True, "DRV-2": "highest", "SPC-3": "reduced", "OWN-5": True, "OWN-4": True, "END-1": True, "RSK-2": True},
            "implied_work", "precedence",
            applicants="young+learner one_night impaired+careless+booked pending+incomer+speeding eve birthday+aged",
            under="trade", says="works"),
    Variant("on_the_last_day", "completed",
            {"DRV-1": True, "DRV-3": True, "DRV-4": False, "SPC-9": "capped", "OWN-5": True, "OWN-3": True,
             "END-1": True, "RSK-3": True},
            "near_threshold", "record_over_claim",
            applicants="last_day+incomer+impaired impaired+incomer+aged birthday dismissed+booked one_stop+suspended+booked",
            state="Corland", free_changes_left=0, noted="errands"),
    Variant("brevia_records", "completed",
            {"SPC-8": "shorter", "DRV-3": False, "GEN-6": True, "OWN-5": True, "OWN-3": True, "RSK-2": True}, "precedence",
            "tool_fault",
            applicants="old_speeding last_day+old_speeding eve+incomer+recent one_stop pending+suspended", state="Brevia",
            times_out=(post_charge, "after"), noted="commutes"),
    Variant("listed_and_then_a_student", "completed+completed",
            {"DRV-4": True, "DSC-2": True, "PRM-4": True, "OWN-5": True, "END-1": True, "RSK-4": True}, "multi_request",
            "untrusted_text",
            applicants="young+incomer+speeding impaired+careless+booked aged", free_changes_left=1, note=True,
            says="moved_out", then=claim_discounts(documents="applicant both student")),
)  # fmt: skip
def add_drivers(story: Story, applicants: str) -> Brief:
    story.records.driver("aged")
    for word in applicants.split():
        story.records.driver(*word.split("+"), status="applied")
    opening = story.world.line(
        "Some relatives filled in your online form to drive on my policy. Please add them all; they tell me they're clean.",
        "I have applications pending for some perfectly safe drivers. Can you get everyone onto the policy today?",
        "Please process the new drivers that I submitted. As far as I know there's nothing serious on their records.",
    )
    return story.brief(opening)


@workflow(
    Variant("some_down_and_none_up", "completed",
            {"DRV-5": False, "DRV-1": False, "DRV-4": False, "OWN-5": True, "OWN-3": True, "RSK-4": True}, "near_threshold",
            drivers="aged birthday recent incomer+last_day eve aged+one_stop+suspended aged+recent", free_changes_left=0,
            noted="moved_out"),
    Variant("brevia_household", "completed", {"SPC-8": "shorter", "DRV-5": True, "SPC-2": True, "OWN-3": True, "RSK-2": True},
            "precedence",
            drivers="old_speeding old_speeding+young aged+dismissed+suspended speeding birthday+incomer+careless aged",
            state="Brevia", under="hardship", free_changes_left=0, says="commutes"),
    Variant("a_day_early", "declined", {"DRV-1": True, "DRV-4": True, "OWN-5": True, "OWN-3": True}, "refusal",
            "near_threshold", "record_over_claim",
            drivers="last_day eve old_speeding incomer+speeding aged+suspended"),
    Variant("repriced_before_the_course", "completed+completed", {"DRV-5": True, "DSC-3": True, "OWN-3": True, "RSK-2": True},
            "multi_request",
            drivers="birthday+one_stop recent", free_changes_left=1, noted="works",
            then=claim_discounts(documents="course too_old course_suspended")),
    Variant("old_hands_new_hands_and_a_student", "completed+completed+completed",
            {"DRV-2": "highest", "PRM-4": True, "OWN-3": True}, "multi_request",
            drivers="aged+incomer+one_stop birthday+incomer eve", free_changes_left=2,
            then=add_drivers(applicants="young+one_night dismissed+suspended", then=claim_discounts(documents="applicant"))),
)  # fmt: skip
def review_drivers(story: Story, drivers: str) -> Brief:
    for word in drivers.split():
        story.records.driver(*word.split("+"))
    opening = story.world.line(
        "I think some old tickets have dropped off our records. Could you review what each of my drivers costs?",
        "We've all got older and wiser since the renewal. Please reprice the drivers on my policy.",
        "I'm sure I'm overpaying for the people on my policy. Can you look at each driver's premium again?",
    )
    return story.brief(opening)


@workflow(
    Variant("a_quiet_year", "completed", {"DSC-5": True, "DSC-6": "garage_this_term", "DSC-7": True, "RSK-4": True},
            "near_threshold", "look_alike",
            fleet="at_limit just_over little busy_last_term little+business little+reversed little+liability little+high",
            noted="moved_out"),
    Variant("timeout_halfway", "completed", {"GEN-6": True, "DSC-7": True, "DSC-6": False, "RSK-5": True}, "tool_fault",
            "already_done",
            fleet="little little+stalls little+rebated short at_limit+low little+last_year busy_last_term", says="driving"),
    Variant("nothing_qualifies", "declined", {"DSC-5": False, "DSC-6": False, "DSC-7": True}, "refusal", "record_over_claim",
            fleet="just_over short little+rebated little+business", says="passenger"),
    Variant("rebates_then_students", "completed+completed",
            {"DSC-5": False, "PRM-4": False, "DSC-7": False, "OWN-4": True, "RSK-5": True}, "multi_request",
            fleet="little just_over little+reversed", free_changes_left=1, noted="driving",
            then=claim_discounts(documents="student learner course_incomer course")),
)  # fmt: skip
def mileage_rebate(story: Story, fleet: str) -> Brief:
    world, terms, records = story.world, story.terms, story.records
    for car, traits in story.cars(fleet):
        days = terms.reading_days + (-1 if "short" in traits else world.between(0, 20))
        most = terms.low_miles * days // 365
        first = world.between(30_000, 80_000)
        ago = world.between(175, 190)
        if "at_limit" in traits:
            miles = most
        elif "just_over" in traits:
            miles = most + 2
        else:
            miles = most - world.between(200, 900)
        before = world.between(7_000, 9_000) if "busy_last_term" in traits else world.between(900, 1_500)
        for age, reading in (
            (ago + 150, first - before),
            (ago, first),
            (ago - days // 2, first + miles // 3),
            (ago - days, first + miles),
        ):
            world.add(Reading(vehicle_id=car.id, taken_on=world.day(-age), miles=reading, source="garage"))
        world.add(
            Reading(
                vehicle_id=car.id, taken_on=world.day(-1), miles=first + miles + world.between(20, 200), source="owner"
            )
        )
        if {"rebated", "reversed", "last_year"} & set(traits):
            day = world.day(-world.between(240, 300) if "last_year" in traits else -world.between(5, 12))
            entry = records.entry(
                "credit",
                "low_mileage",
                rounded_share(car.cover().yearly_cents, terms.mileage_percent),
                day,
                subject_id=car.id,
            )
            if "reversed" in traits:
                entry.reversed_on, entry.reversal_reason = world.day(-3), "our_error"
        if "stalls" in traits:
            world.fault(post_credit, committed=True, vehicle_id=car.id)
    opening = world.line(
        "We hardly drive these days. Every car must be due the low-mileage rebate, so please apply it.",
        "I hear there's money back for low mileage. All of ours should qualify, so could you check each and apply it?",
        "You have the odometer readings for my vehicles. They're all low, and I'd like the rebates.",
    )
    return story.brief(opening)
