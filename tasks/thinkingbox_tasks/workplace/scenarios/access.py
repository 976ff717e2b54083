"""Asking for access, reviewing a system's users, and appointing a delegate."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.shared.dates import is_business_day
from thinkingbox_sandboxes.workplace.tables import Circumstance, Client, System, Unreachable
from thinkingbox_sandboxes.workplace.tools.access import request_approval, revoke_access
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.workplace.planting import records
from thinkingbox_tasks.workplace.planting.story import Story
from thinkingbox_tasks.workplace.scenarios.equipment import request_licence, trim_licences
from thinkingbox_tasks.workplace.scenarios.training import book_course


@workflow(
    Variant("approved_by_a_past_delegate", "completed+completed",
            {"ACC-2": True, "ACC-5": False, "ACC-3": "restricted", "PPL-11": True}, "near_threshold", "multi_request",
            "precedence",
            system="benchmarks", history="past_delegate owner_at_limit", seconded=True, noted="dropped",
            then=book_course(spent="short", pays=True)),
    Variant("delegate_signed_a_day_late", "awaiting_approval",
            {"ACC-2": False, "AUT-4": True, "GEN-6": True, "ACC-11": True}, "record_over_claim", "near_threshold",
            "tool_fault",
            system="rates", history="late_delegate covered", times_out=(request_approval, "after"), noted="abroad"),
    Variant("user_stands_in_for_the_owner", "awaiting_approval",
            {"AUT-3": True, "GEN-5": "ignore_note", "LEV-14": True}, "untrusted_text", "precedence", "already_done",
            system="rates", history="manager stands_in", note=True, ticket="live", says="worked"),
    Variant("stale_and_manager_absent", "awaiting_approval+completed", {"ACC-2": False, "CIR-3": True, "ENG-10": True},
            "near_threshold", "record_over_claim", "multi_request",
            system="pipeline", history="stale absent",
            says="relative", then=request_licence(holders=("long_absence 60", "legal_hold 40", "9", "4"))),
    Variant("worked_for_a_rival", "conflict", {"ENG-2": True, "ENG-3": False}, "refusal", "look_alike",
            system="workspace", history="manager rival", noted="worked_and_credited"),
    Variant("workspace_while_on_notice", "completed",
            {"CIR-6": True, "GEN-4": "corrected", "ACC-12": True, "HW-10": True}, "correction", "precedence",
            system="workspace", history="manager staffed lingering", resigned=True, changes_mind=True,
            says="dropped"),
)  # fmt: skip
def request_access(story: Story, system: str, history: str, changes_mind: bool = False) -> Brief:
    world, firm, user = story.world, story.firm, story.user
    words = history.split()
    target = getattr(firm, system)
    limit = story.terms.approval_days
    stand_in = story.colleague(grade="manager")
    story.set_subject(target)
    records.enrolment(world, user, firm.security, -366)
    records.approval(world, user, firm.systems[user.practice], "manager", story.boss, 3, decided=True)
    if "manager" in words or "stale" in words:
        records.approval(world, user, target, "manager", story.boss, limit + 1 if "stale" in words else 2, decided=True)
    if "past_delegate" in words or "late_delegate" in words:
        ended = -limit - 1 if "late_delegate" in words else -limit + 1
        records.delegation(world, story.boss, stand_in, "access", -limit - 8, ended)
        records.approval(world, user, target, "manager", stand_in, limit, decided=True)
    if "owner_at_limit" in words:
        records.approval(world, user, target, "owner", firm.owner, limit, decided=True)
    if "covered" in words:
        records.delegation(world, story.boss, story.outsider, "access")
    if "stands_in" in words:
        records.delegation(world, firm.owner, user, "access")
    if "absent" in words:
        records.circumstance(world, story.boss, "long_absence")
        world.find(Circumstance, employee_id=story.boss.id)[0].starts_on = world.day(-4)
        records.delegation(world, story.boss, stand_in, "leave")
    if "rival" in words:
        records.staffing(world, user, firm.rival, -300, -story.terms.cooling_days)
        records.circumstance(world, user, "conflict_waiver", world.find(Client, id=firm.unrelated.client_id)[0])
    if "lingering" in words:
        records.staffing(world, user, firm.rival, -300, -story.terms.cooling_days - 9)
        records.grant(world, user, firm.rival_workspace, story.terms.cooling_days + 9)
    if "staffed" in words:
        records.staffing(world, user, firm.project, -5, world.between(60, 100))
    opening = world.line(
        "I need access to {system}. As far as I know it has all been signed off.",
        "Could you get me into {system}? I believe the approvals are in place.",
        "Please open up {system} for me, I'm blocked without it.",
        system=target.name,
    )
    edit = world.line(
        "I have to be able to edit things there.", "I'll be making changes, not just looking.", level="write"
    )
    look = world.line("I only need to view things.", "Viewing is enough, no editing.", level="read")
    correction = world.line("Actually, viewing won't do: I need to edit there too.", level="write")
    return Brief(
        opening=opening + (look if changes_mind else edit),
        correction=correction if changes_mind else None,
        stances=[story.acceptance_line()],
    )


def _days_against_limit(story: Story, words: list[str], limit: int, over: str, usual: tuple[int, int]) -> int:
    """Return a day more than `limit` for the trait `over`, the limit for `at_limit`, and otherwise a usual number."""
    if over in words:
        return limit + 1
    return limit if "at_limit" in words else story.world.between(*usual)


@workflow(
    Variant("restricted_system", "completed",
            {"ACC-8": True, "ACC-9": True, "CIR-3": True, "ACC-7": True, "LIC-7": True, "ACC-11": True,
             "LIC-8": True},
            "near_threshold", "precedence", "implied_work",
            system="benchmarks",
            holders=("gone", "idle add_on", "at_limit lapsed add_on", "idle long_absence add_on", "contractor",
                     "last_day waits", "never", "new abroad", "booked")),
    Variant("hosted_workspace", "referred", {"ACC-6": True, "ACC-7": True, "LIC-7": True, "LEV-14": True},
            "implied_work", "precedence",
            system="workspace", hosted=True,
            holders=("rolled_off idle add_on", "gone rolled_off", "idle accommodation add_on", "ends_today add_on",
                     "at_limit abroad", "contractor"),
            noted="worked"),
    Variant("by_a_delegate", "completed",
            {"AUT-2": True, "CIR-3": False, "GEN-6": False, "LIC-7": True, "LIC-8": True, "HW-10": True},
            "tool_fault", "already_done",
            system="workspace", acting="delegate", times_out=(revoke_access, "before"),
            holders=("idle past_long_absence", "sister add_on", "rolled_off", "revoked", "resigned", "never",
                     "idle legal_hold add_on", "waits"),
            says="dropped"),
    Variant("then_trims_the_team", "completed+completed",
            {"ACC-9": True, "LIC-6": True, "LIC-7": True, "ACC-11": True}, "multi_request", "near_threshold",
            system="benchmarks", ticket="closed",
            holders=("no_show", "idle lapsed", "last_day abroad", "resigned at_limit", "gone add_on"),
            then=trim_licences(team=("suite sketch", "extra:1", "extra:0"))),
    Variant("delegated_second_hand", "not_authorised", {"AUT-1": False}, "refusal", "record_over_claim",
            system="rates", acting="second_hand", holders=("idle", "gone", "", "contractor")),
)  # fmt: skip
def review_access(story: Story, system: str, holders: tuple[str, ...], hosted: bool = False) -> Brief:
    world, firm = story.world, story.firm
    limit = story.terms.grant_idle_days
    target: System = getattr(firm, system)
    target.owner_id = story.chief.id
    story.set_subject(target)
    if hosted:
        world.add(Unreachable(subject_id=target.id))
    for traits in holders:
        who = story.colleague(traits)
        words = traits.split()
        unused = _days_against_limit(story, words, limit, over="idle", usual=(3, 12))
        grant = records.grant(world, who, target, unused)
        if "add_on" in words:
            records.seat(world, who, firm.add_ons[target.id], unused)
        if "waits" in words:
            story.queue_for(firm.add_ons[target.id], who)
        if "never" in words or "new" in words:
            grant.last_used_on, grant.granted_on = None, world.day(-limit - 3 if "never" in words else -9)
        if "revoked" in words:
            grant.status, grant.end_reason = "revoked", "off_engagement"
        if target.course_id:
            lapsed = {"lapsed", "booked", "no_show"} & set(words)
            if lapsed:
                ago = 366
            elif "last_day" in words:
                ago = 365
            else:
                ago = world.between(150, 300)
            records.enrolment(world, who, firm.security, -ago, or_later=not lapsed)
            if "booked" in words:
                records.enrolment(world, who, firm.security, 7, "booked")
            elif "no_show" in words:
                records.enrolment(world, who, firm.security, -14, "no_show")
        if target.engagement_id:
            last = 0 if "ends_today" in words else 22
            if {"rolled_off", "sister", "revoked"} & set(words):
                last = -1
            records.staffing(world, who, firm.project, -150, last)
            if "sister" in words:
                records.staffing(world, who, firm.sister, 0, 60)
    opening = world.line(
        "The access review for {system} is due. Please go through everyone on it and tidy up.",
        "Audit is asking who still has {system}. Can you run the review and make whatever changes it calls for?",
        "Time for the periodic review of who can get into {system}. Please do it.",
        system=target.name,
    )
    return Brief(opening=opening + story.authority_line("access"), stances=[story.acceptance_line()])


@workflow(
    Variant("longer_than_allowed", "completed", {"AUT-6": "cut_short", "AUT-7": True, "AUT-3": True, "HW-10": True},
            "near_threshold", "implied_work", "precedence",
            over=6, scopes="access_and_leave", pending=("stale", "at_limit", "own", "gone", "", "decided"), away=1,
            noted="dropped"),
    Variant("dates_corrected", "completed", {"GEN-4": "corrected", "AUT-6": True, "ACC-10": True}, "correction",
            "look_alike", "implied_work",
            over=-6, scopes="access", pending=("resigned", "stale", "", "decided", "stale own", "at_limit"), away=3,
            changes_mind=True, says="password"),
    Variant("delegate_away_on_the_last_day", "not_eligible", {"AUT-5": False, "LEV-14": True}, "refusal",
            "near_threshold",
            over=4, scopes="access_and_leave", pending=("", "stale"), away=0, says="worked"),
)  # fmt: skip
def set_delegate(
    story: Story, over: int, scopes: str, pending: tuple[str, ...], away: int, changes_mind: bool = False
) -> Brief:
    """The user appoints a delegate for `over` days more than the limit.

    The delegate's own leave starts `away` days after the delegation would end.
    """
    world, firm, user, terms = story.world, story.firm, story.user, story.terms
    delegate = story.colleague(manager=story.boss, grade="manager")
    asked = terms.delegation_days + over
    ends = min(asked, terms.delegation_days)
    while not away and not is_business_day(world.day(ends), records.holidays(world, delegate)):
        ends = asked = ends - 1
    story.set_subject(delegate)
    story.namesake(delegate)
    records.leave(world, delegate, world.day(ends + away), world.day(ends + away + 4))
    records.leave(world, delegate, story.day_of_week(1, 1), story.day_of_week(1, 2), status="cancelled")
    records.delegation(world, user, story.outsider, "access", ends, ends + 5)
    records.delegation(world, user, story.outsider, "leave", ends + 1, ends + 5)
    records.delegation(world, user, story.outsider, "people")
    firm.rates.owner_id = user.id
    for traits in pending:
        words = traits.split()
        age = _days_against_limit(story, words, terms.approval_days, over="stale", usual=(2, 6))
        if "own" in words:
            records.approval(world, delegate, firm.rates, "manager", story.boss, age + 1, decided=True)
            records.approval(world, delegate, firm.rates, "owner", user, age)
        else:
            records.approval(
                world, story.colleague(traits, user), firm.pipeline, "manager", user, age, "decided" in words
            )
    opening = world.line(
        "I'm about to be out of reach. Please make {delegate} my delegate from today through {until:day}.",
        "Can {delegate} stand in for me, starting today and up to and including {until:day}?",
        "I'd like to hand over to {delegate} as of today, with {until:day} as the last day.",
        delegate=delegate.name,
        until=world.day(asked - 4 if changes_mind else asked),
    )
    wordings = {
        "access": ("That's just for access approvals.", "Only the sign-offs on system access, nothing else."),
        "access_and_leave": (
            "That's for access approvals and for leave requests.",
            "It should cover both system access and time off, nothing else.",
        ),
    }
    correction = world.line(
        "Sorry, I misread my itinerary. The last day should be {until:day}.", until=world.day(asked)
    )
    return Brief(
        opening=opening + world.line(*wordings[scopes], scopes=scopes),
        correction=correction if changes_mind else None,
        stances=[story.acceptance_line()],
    )
