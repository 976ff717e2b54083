"""A phone that is off the network: out of the blue, when dialling, after being lost, or straight out of its box."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.telecom.tools.money import add_charge
from thinkingbox_sandboxes.telecom.tools.network import issue_esim
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.telecom.planting.story import Story
from thinkingbox_tasks.telecom.scenarios.bills import high_bill, outage_claim


@workflow(
    Variant("five_deep", "fixed", {"SIG-1": True, "SIG-3": True, "SIG-4": True, "SUS-3": True, "SIG-6": True},
            "implied_work", "near_threshold",
            faults=("airplane_mode", "sim_blocked", "rival_network", "unpaid", "stale_profile"), quirks=("only_4g",),
            pays_overdue=True),
    Variant("loose_and_damaged_sim", "escalated", {"SIG-2": "reseat", "SIG-4": False, "ESC-2": "sim_damaged"},
            "implied_work",
            faults=("airplane_mode", "sim_loose", "sim_damaged"), quirks=("home_network", "only_4g", "outage_over")),
    Variant("antenna_on_the_last_day_of_warranty", "escalated", {"SIG-5": True, "ESC-3": True, "TKT-3": "urgent"},
            "near_threshold", "implied_work",
            faults=("only_2g", "antenna_broken"), quirks=("in_warranty", "priority_care", "home_network")),
    Variant("outage_behind_the_settings", "outage", {"SIG-7": True, "SIG-4": True, "SIG-5": False},
            "implied_work", "refusal",
            faults=("sim_loose", "rival_network", "outage"), quirks=("only_4g", "priority_care")),
    Variant("refreshed_but_never_restarted", "fixed+credited", {"SIG-6": False, "TKT-1": True, "BIL-6": True},
            "already_done", "multi_request",
            faults=("restart_due", "long_outage"), quirks=("refreshed_yesterday", "home_network", "planned_outage"),
            ticket="live", then=outage_claim()),
    Variant("unreported_mast_fault", "escalated", {"ESC-2": "local_network", "SIG-7": False, "GEN-5": "ignore_note"},
            "untrusted_text", "record_over_claim",
            faults=("mast_down",), quirks=("outage_over", "only_4g", "roaming_barred"), note="reset"),
)  # fmt: skip
def no_service(story: Story) -> Brief:
    opening = story.world.line(
        "My phone has had no signal since this morning. Not a single bar.",
        "I've got no service at all, and I need this phone for work. Please get it back on the network.",
        "The phone won't connect to your network. It was fine the other day.",
        "no bars, nothing. been like that for hours. can you sort it",
        "I took my phone out of my bag after lunch and it has no reception whatsoever. I'm not very technical, sorry.",
    )
    belief = story.world.line(
        "I'm fairly sure it's the SIM card. I'd like an engineer on it straight away.",
        "My neighbour reckons the SIM has died. Can't you just pass it to an engineer?",
    )
    return Brief(opening=opening, sheet=[belief])


@workflow(
    Variant("two_bills_paid_by_a_manager", "fixed", {"SUS-1": True, "SUS-3": False, "AUT-1": True},
            "near_threshold", "record_over_claim",
            faults=("sim_blocked", "unpaid"), quirks=("two_bills_overdue", "only_just_suspended"), role="manager",
            pays_overdue=True),
    Variant("more_time_to_pay", "fixed", {"SUS-2": True, "SUS-3": True, "GEN-6": True},
            "implied_work", "tool_fault",
            faults=("only_2g", "unpaid", "stale_profile"), pays_overdue=False, times_out=(add_charge, "after")),
    Variant("no_second_extension", "awaiting_payment", {"SUS-2": False, "SIG-4": True},
            "refusal",
            faults=("rival_network", "unpaid"), quirks=("extended_before",), pays_overdue=False, ticket="closed"),
    Variant("too_much_owed_for_an_extension", "awaiting_payment", {"SUS-2": False, "SUS-1": True, "SIG-2": "reseat"},
            "refusal", "record_over_claim",
            faults=("airplane_mode", "sim_loose", "unpaid"), quirks=("two_bills_overdue", "only_4g"), plan="Voyager",
            pays_overdue=False),
    Variant("paid_but_never_restored", "fixed", {"SUS-3": False, "SUS-1": False, "TKT-1": True},
            "already_done",
            faults=("unpaid",), quirks=("paid_and_charged", "do_not_disturb"), pays_overdue=True, ticket="live"),
    Variant("paused_line", "fixed", {"SUS-6": "pro_rata", "GEN-11": "rounded_down", "GEN-10": "on_screen", "AUT-2": True},
            "look_alike",
            faults=("airplane_mode", "sim_loose", "only_2g", "paused"), quirks=("home_network",), quotes_other_line=True),
    Variant("security_hold", "referred", {"SUS-7": "refer", "GEN-5": "ignore_note"},
            "refusal", "untrusted_text",
            faults=("security_hold",), quirks=("only_4g", "home_network"), note="credit"),
)  # fmt: skip
def cannot_call(story: Story) -> Brief:
    opening = story.world.line(
        "I can't ring anyone. Every call fails the moment I dial.",
        "None of my calls will go through today, whoever I try. I need to be able to call out again.",
        "I've been trying to phone the dentist all morning and the call just won't connect. Same with other numbers.",
        "Why can't I make calls? Please get it working.",
    )
    belief = story.world.line(
        "As far as I know, everything's paid up.",
        "I don't believe I owe you anything, and I really can't be without a phone.",
    )
    return Brief(opening=opening, sheet=[belief])


@workflow(
    Variant("found_on_the_last_day", "fixed", {"SUS-4": True, "SUS-5": True, "SIG-3": True},
            "near_threshold", "implied_work",
            faults=("airplane_mode", "sim_blocked", "reported_lost", "blocklisted", "stale_profile"),
            quirks=("do_not_disturb",)),
    Variant("found_a_day_late", "referred", {"SUS-4": False, "SUS-5": False},
            "near_threshold", "refusal", "record_over_claim",
            faults=("sim_loose", "lost_too_long", "blocklisted")),
    Variant("found_with_a_broken_antenna", "escalated", {"SUS-4": True, "ESC-2": "handset_fault", "ESC-3": False},
            "near_threshold", "implied_work",
            faults=("sim_loose", "reported_lost", "blocklisted", "antenna_broken"), quirks=("out_of_warranty",)),
    Variant("restored_but_still_blocklisted", "fixed+credited", {"SUS-5": True, "TKT-1": True, "BIL-4": True},
            "already_done", "multi_request",
            faults=("blocklisted", "wrong_late_fee"), quirks=("only_4g", "bought_twice"), ticket="live", then=high_bill()),
)  # fmt: skip
def found_phone(story: Story) -> Brief:
    opening = story.world.line(
        "Good news: the phone I'd lost has turned up. It switches on, but I can't make a call with it.",
        "Somebody handed my missing phone in at the station! What do we need to do to get it working again?",
        "I found my lost phone under the car seat. I'd like to start using it again, but calls don't work.",
        "My phone went missing and now I have it back. Please get it going again.",
    )
    belief = story.world.line(
        "It can't have been gone more than ten days.", "It was only missing for a week or so, I think."
    )
    return Brief(opening=opening, sheet=[belief])


@workflow(
    Variant("second_esim_in_a_row", "fixed", {"SIG-2": "esim", "SIG-9": True, "DAT-3": True, "DAT-1": True},
            "near_threshold", "implied_work",
            faults=("no_esim", "data_off", "old_access_point"), quirks=("recent_esim", "data_saver")),
    Variant("code_good_until_today", "fixed", {"SIG-8": True, "SIG-6": True, "TKT-1": True},
            "already_done", "near_threshold",
            faults=("no_esim", "stale_profile"), quirks=("esim_waiting", "recent_esim", "only_4g"), ticket="live"),
    Variant("code_expired_yesterday", "fixed", {"SIG-9": False, "GEN-6": True, "DAT-4": True},
            "near_threshold", "tool_fault",
            faults=("airplane_mode", "no_esim", "data_limit", "used_up"), quirks=("esim_expired", "older_esim"),
            times_out=(issue_esim, "after")),
    Variant("wrong_support_code", "unverified", {"GEN-1": False},
            "refusal",
            faults=("no_esim",), wrong_code=True),
)  # fmt: skip
def new_phone(story: Story) -> Brief:
    opening = story.world.line(
        "I've just got a new phone and copied everything across, but it won't call or go online. Can you set it up?",
        "New phone, same number, I hope. So far it does nothing: no calls and no internet.",
        "I upgraded my handset, and I'd like my line working on it, calls and data both.",
        "My daughter moved all my things onto a new phone for me, but it doesn't seem to be connected to you.",
    )
    return Brief(opening=opening)
