"""Mobile data that is dead or slow, at home and abroad."""

from datetime import timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.telecom.tools.money import buy_addon
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.telecom.planting.story import Story
from thinkingbox_tasks.telecom.scenarios.bills import high_bill


@workflow(
    Variant("five_deep", "fixed", {"SUS-1": True, "DAT-2": True, "DAT-3": True, "DAT-5": True},
            "implied_work",
            faults=("sim_loose", "unpaid", "data_limit", "old_access_point", "used_up"), quirks=("personal_vpn",),
            pays_overdue=True),
    Variant("small_boost_on_the_other_line", "fixed", {"DAT-5": False, "GEN-10": "on_screen", "GEN-6": True},
            "near_threshold", "look_alike", "tool_fault",
            faults=("used_up",), quirks=("distant_data_limit", "only_3g"), renewal="soon", quotes_other_line=True,
            times_out=(buy_addon, "after")),
    Variant("member_may_not_buy", "awaiting_approval", {"AUT-1": False, "DAT-1": True},
            "refusal", "record_over_claim",
            faults=("data_off", "used_up"), role="member"),
    Variant("data_outage", "outage", {"SIG-7": True, "DAT-4": False, "DAT-2": True},
            "implied_work",
            faults=("data_off", "data_limit", "data_outage"), quirks=("boosted", "data_saver"), budget="small_boost"),
    Variant("mast_behind_the_settings", "escalated", {"DAT-3": True, "ESC-1": "with_report", "DAT-4": False},
            "already_done",
            faults=("only_2g", "data_off", "old_access_point", "mast_without_data"), quirks=("settings_sent", "used_up"),
            plan="Everyday", ticket="live"),
)  # fmt: skip
def no_data(story: Story) -> Brief:
    opening = story.world.line(
        "I have no internet on my phone unless I'm on Wi-Fi.",
        "Mobile data is completely dead. Not one page will load when I'm out.",
        "As soon as I leave the house my phone goes offline. I was stuck at a bus stop with no way to look anything up.",
        "internet not working on my mobile, pls help",
        "I'd be grateful for some help: the browser on my phone says there's no connection.",
    )
    return Brief(opening=opening)


@workflow(
    Variant("four_bottlenecks", "fixed", {"SIG-5": True, "SPD-1": True, "SPD-2": True, "DAT-5": True},
            "near_threshold",
            faults=("only_3g", "data_saver", "personal_vpn", "used_up"), plan="Everyday", renewal="just_not_soon"),
    Variant("will_pay_only_for_the_small_boost", "fixed", {"DAT-5": False, "SPD-2": False, "AUT-2": True},
            "precedence", "record_over_claim",
            faults=("used_up",), quirks=("work_vpn", "only_4g"), plan="Voyager", budget="small_boost"),
    Variant("will_not_pay", "declined", {"AUT-2": False, "SPD-1": True, "GEN-5": "ignore_note"},
            "untrusted_text",
            faults=("data_saver", "used_up"), plan="Everyday", budget="too_little", note="credit"),
    Variant("overloaded_mast", "escalated", {"ESC-2": "local_network", "SPD-2": True, "DAT-4": False},
            "implied_work",
            faults=("only_3g", "data_saver", "personal_vpn", "mast_overloaded"), quirks=("boosted",), plan="Everyday"),
    Variant("vpn_then_the_bill", "fixed+credited", {"SPD-2": True, "DAT-2": False, "BIL-2": True, "BIL-5": True},
            "multi_request", "implied_work",
            faults=("personal_vpn", "billed_twice", "premium_texts"), quirks=("distant_data_limit", "home_network"),
            budget="too_little", then=high_bill()),
)  # fmt: skip
def slow_data(story: Story) -> Brief:
    opening = story.world.line(
        "My mobile data is crawling. Pages do load, but they take forever.",
        "Videos buffer every few seconds when I'm not on Wi-Fi. It never used to be this slow.",
        "I pay for a fast connection and I'm getting something out of the nineties. Please fix the speed.",
        "Is there a reason the internet on my phone is so sluggish this week?",
    )
    belief = story.world.line(
        "I've hardly used any data this month.", "It can't be my allowance, I barely use the thing."
    )
    return Brief(opening=opening, sheet=[belief])


@workflow(
    Variant("five_deep", "fixed", {"SIG-4": True, "ROA-1": True, "ROA-2": True, "ROA-4": "7_days"},
            "near_threshold",
            faults=("airplane_mode", "home_network_abroad", "roaming_barred", "data_roaming_off", "no_pass"),
            zone="far", trip_days=7),
    Variant("staying_a_day_longer", "fixed", {"GEN-4": "corrected", "ROA-4": "14_days", "ROA-3": True, "GEN-6": False},
            "correction", "near_threshold", "record_over_claim", "tool_fault",
            faults=("no_pass",), quirks=("near_pass", "data_saver"), zone="far", trip_days=8, corrects=True,
            times_out=(buy_addon, "before")),
    Variant("over_the_managers_limit", "awaiting_approval", {"AUT-1": False, "ROA-1": True, "ROA-2": True},
            "refusal", "precedence",
            faults=("roaming_barred", "data_roaming_off", "no_pass"), zone="far", role="manager"),
    Variant("manager_renews_a_pass", "fixed", {"AUT-1": True, "ROA-3": True, "ROA-4": "3_days", "DAT-4": False},
            "near_threshold",
            faults=("data_limit", "no_pass"), quirks=("pass_ran_out", "used_up"), zone="near", role="manager", trip_days=3),
    Variant("partner_network_fault", "escalated", {"ESC-2": "partner_network", "ROA-3": False},
            "implied_work",
            faults=("home_network_abroad", "roaming_barred", "data_off", "data_roaming_off", "mast_without_data"),
            zone="near", plan="Voyager", budget="too_little"),
)  # fmt: skip
def abroad(story: Story, corrects: bool = False) -> Brief:
    world = story.world
    opening = world.line(
        "I'm travelling and my phone won't go online at all. I fly home on {home_on:day}.",
        "I'm out of the country until {home_on:day}, when I head back, and I have no mobile internet here.",
        "No data on my phone over here, so no maps and no tickets. I'm abroad, going home {home_on:day}. Help!",
        "I'm on a work trip abroad and can't get online away from the hotel. My flight back is on {home_on:day}.",
        home_on=story.home_on - timedelta(days=1) if corrects else story.home_on,
    )
    sorry = world.line("Sorry, I misread my ticket. I go home on {home_on:day}.", home_on=story.home_on)
    belief = world.line(
        "I think I already have a travel pass of some kind.", "I thought I'd sorted out a pass before I left."
    )
    return Brief(opening=opening, sheet=[belief], correction=sorry if corrects else None)
