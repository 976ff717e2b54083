"""Booking and cancelling courses, and renewing a team's certificates."""

from datetime import timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.shared.dates import add_business_days
from thinkingbox_sandboxes.workplace.tables import Course, Employee, Enrolment
from thinkingbox_sandboxes.workplace.tools.training import enrol
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.workplace.planting import records
from thinkingbox_tasks.workplace.planting.story import Story


@workflow(
    Variant("pays_the_difference_in_hardship", "completed",
            {"TRN-4": True, "TRN-3": True, "CIR-2": True, "TRN-1": True, "PPL-11": True, "LEV-14": True},
            "precedence", "near_threshold",
            spent="short", prerequisite=0, on_file="hardship", grade="consultant", fridays=False, seconded=True,
            says="worked"),
    Variant("prerequisite_ran_out", "not_eligible", {"TRN-1": False}, "refusal", "near_threshold", "record_over_claim",
            spent="some", prerequisite=1),
)  # fmt: skip
def book_course(
    story: Story, spent: str, pays: bool = True, prerequisite: int | None = None, on_new_leave: bool = False
) -> Brief:
    """The user asks for a course. If it needs a certificate, theirs ran out `prerequisite` days ago."""
    world, firm, user, terms = story.world, story.firm, story.user, story.terms
    course = firm.electives[0] if prerequisite is None else firm.advanced
    story.set_subject(course)
    if prerequisite is not None:
        records.enrolment(
            world,
            user,
            firm.basics,
            -(firm.basics.valid_days or 0) - prerequisite,
            budget_cents=firm.basics.price_cents,
            or_later=not prerequisite,
        )
    if spent != "nothing":
        budget = terms.budget_senior if user.grade in ("manager", "partner") else terms.budget_junior
        used = budget - course.price_cents + (100 * world.between(150, 400) if spent == "short" else -5_000)
        booked = world.find(Enrolment, employee_id=user.id, status="booked")
        used = min(used, budget - sum(enrolment.budget_cents for enrolment in booked))
        missed = world.add(Course(name="Client Interviews", price_cents=used // 3))
        done = world.add(Course(name="Pricing Strategy", price_cents=used - used // 3))
        records.enrolment(world, user, missed, -84, "no_show", missed.price_cents)
        records.enrolment(world, user, done, -49, "completed", done.price_cents)
        records.enrolment(world, user, firm.electives[2], -21, "cancelled", firm.electives[2].price_cents)
    places = (0, 2, 1, 3, 2, 4) if on_new_leave else (2, 0, 1, 3, 2)
    sessions = firm.sessions(course, *places, after=14 if on_new_leave else 0)
    if story.seconded:
        records.closure(world, "westerly", sessions[0 if user.works_fridays else 2].day)
    opening = world.line(
        "I'd like to go on {course}. The first date that works, please.",
        "Can you book me onto the {course} course? As soon as possible.",
        "Please sign me up for {course}, I believe I meet the conditions.",
        course=course.name,
    )
    yes = world.line(
        "If my training budget doesn't stretch, I'll pay the difference.",
        "Take any part of the course price that my budget can't cover from my pay.",
        pays=True,
    )
    no = world.line(
        "I won't put my own money into the course.",
        "If my budget doesn't cover the whole course, leave it.",
        pays=False,
    )
    return Brief(opening=opening, stances=[yes if pays else no])


@workflow(
    Variant("late_but_the_place_is_taken", "completed+completed",
            {"TRN-6": True, "CIR-6": True, "TRN-3": False, "ACC-11": True}, "multi_request", "precedence",
            spare=-2, waiting=("resigned", "away", "", ""), noted="abroad", then=book_course(spent="short")),
    Variant("late_and_nobody_can_come", "completed",
            {"TRN-5": True, "TRN-6": False, "CIR-3": True, "LEV-14": True, "ENG-10": True}, "near_threshold",
            "implied_work",
            spare=-1, waiting=("long_absence", "away"), office="westerly", noted="worked", says="relative"),
    Variant("just_in_time", "completed+limit_reached",
            {"TRN-5": False, "TRN-4": False, "HW-10": True, "ACC-11": True}, "near_threshold", "multi_request",
            spare=0, waiting=("resigned",), noted="dropped", says="abroad",
            then=book_course(spent="short", pays=False)),
)  # fmt: skip
def cancel_course(story: Story, spare: int, waiting: tuple[str, ...]) -> Brief:
    """The user cancels a place, with `spare` more business days of notice than the handbook requires."""
    world, user = story.world, story.user
    course = story.firm.electives[1]
    story.set_subject(course)
    story.close_office(user, add_business_days(world.today, 1))
    day = add_business_days(world.today, story.terms.cancel_days + spare, records.holidays(world, user))
    ahead = (day - world.today).days
    records.enrolment(world, user, course, ahead, "booked", course.price_cents)
    for _ in range(3):
        records.enrolment(world, story.colleague(), course, ahead, "booked", course.price_cents)
    for number, traits in enumerate(waiting):
        who = story.colleague(traits, office=user.office)
        records.enrolment(world, who, course, ahead, "waitlisted", course.price_cents).made_on = world.day(number - 8)
        if "away" in traits:
            records.leave(world, who, day, day + timedelta(days=3))
    opening = world.line(
        "I can't make my {course} session after all. Please take me off it.",
        "A steering meeting has landed on the day of {course}, so I need to cancel my place.",
        "Please cancel my booking for {course}.",
        course=course.name,
    )
    return Brief(opening=opening, stances=[story.acceptance_line()])


@workflow(
    Variant("places_run_out", "completed", {"TRN-7": True, "TRN-8": False, "TRN-2": False, "PPL-11": True},
            "near_threshold", "implied_work",
            team=("never part_time", "-30 seconded", "-1 away", "0", "limit", "past_limit", "20")),
    Variant("leavers_and_absentees", "completed",
            {"CIR-6": True, "CIR-3": True, "TRN-8": True, "PPL-11": True, "ACC-10": True}, "precedence", "look_alike",
            team=("-40 resigned", "-25 long_absence", "-12 past_long_absence seconded", "-5 no_show", "15 part_time",
                  "25 away", "200"),
            says="password"),
    Variant("some_already_booked", "completed", {"TRN-7": False, "PPL-11": True, "LEV-14": True}, "already_done",
            "tool_fault",
            times_out=(enrol, "after"), ticket="live",
            team=("-15 booked", "never seconded", "5 booked", "-3 cancelled", "12", "30 contractor"), noted="worked"),
    Variant("by_a_delegate_who_books_a_course", "completed+completed",
            {"AUT-2": True, "TRN-8": True, "TRN-4": True, "HW-10": True}, "multi_request", "implied_work",
            acting="delegate", team=("-9 away", "limit", "past_limit", "-2 part_time"), says="dropped",
            then=book_course(spent="short")),
)  # fmt: skip
def renew_training(story: Story, team: tuple[str, ...]) -> Brief:
    """The user asks to renew a team's certificates. A person's first word is how many days theirs has left."""
    world, firm = story.world, story.firm
    limit = story.terms.renewal_days
    course, other = world.random.sample([firm.security, firm.conduct], 2)
    story.set_subject(course)
    sessions = firm.sessions(course, 1, 2, 1, 2, 6)
    present = [person for person in world.find(Employee, manager_id=story.chief.id) if person is not story.user]
    for number, traits in enumerate(team):
        who = present[number] if number < len(present) else story.colleague(traits, story.chief)
        left, *words = traits.split()
        records.enrolment(world, who, other, -world.between(150, 250))
        if left != "never":
            edges = {"limit": limit, "past_limit": limit + 1}
            days = edges[left] if left in edges else int(left)
            records.enrolment(world, who, course, days - (course.valid_days or 0), or_later=days in (0, limit + 1))
        if "away" in words:
            records.leave(world, who, sessions[0].day, sessions[1].day)
        if "seconded" in words:
            for session in sessions[:2]:
                records.closure(world, "westerly", session.day)
        for status in {"booked", "cancelled", "no_show"} & set(words):
            records.enrolment(
                world, who, course, -14 if status == "no_show" else (sessions[2].day - world.today).days, status
            )
    opening = world.line(
        "Compliance is chasing us about {course}. Please book everyone who needs to renew.",
        "Can you check who is due for {course} again, and get them onto sessions?",
        "I don't want anyone out of date on {course}. Please see to the renewals.",
        course=course.name,
    )
    return Brief(opening=opening + story.team_line("people"), stances=[story.acceptance_line()])
