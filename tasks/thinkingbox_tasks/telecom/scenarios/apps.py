"""One use of mobile data that fails: picture messages, an app, or the hotspot."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.telecom.tables import Plan
from thinkingbox_sandboxes.telecom.tools.money import add_charge
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.telecom.planting.story import Story


@workflow(
    Variant("five_deep", "fixed", {"DAT-3": True, "DAT-4": True, "APP-1": True, "APP-2": True},
            "implied_work",
            faults=("data_off", "no_message_centre", "used_up", "pictures_barred", "messages_data_off"),
            quirks=("other_app_off",)),
    Variant("slowed_but_not_stopped", "fixed", {"DAT-4": False, "APP-1": True, "SPD-1": False, "GEN-10": "on_screen"},
            "look_alike", "record_over_claim",
            faults=("pictures_barred",), quirks=("used_up", "data_saver"), plan="Everyday", quotes_other_line=True),
    Variant("settings_sent_but_never_installed", "fixed", {"DAT-3": True, "APP-2": True, "TKT-1": True},
            "already_done", "untrusted_text",
            faults=("no_message_centre", "messages_data_off"), quirks=("settings_sent", "only_3g"), ticket="live",
            note="reset", budget="small_boost"),
    Variant("mast_behind_it_all", "escalated", {"ESC-2": "local_network", "APP-1": True, "DAT-2": True},
            "implied_work",
            faults=("data_limit", "no_message_centre", "pictures_barred", "mast_without_data"),
            quirks=("work_vpn", "priority_care")),
)  # fmt: skip
def picture_messages(story: Story) -> Brief:
    opening = story.world.line(
        "I can't send photos by text. They just sit there and then fail.",
        "I've been trying to text my sister a picture of the baby since yesterday, and it won't go.",
        "Picture messages aren't sending from my phone. Could you look into it?",
        "Every time I attach a photo to a text message I get a red exclamation mark.",
    )
    belief = story.world.line("I expect I just need to buy more data.", "My guess is that I need a data top-up.")
    return Brief(opening=opening, sheet=[belief])


@workflow(
    Variant("holder_lifts_the_filter", "fixed", {"APP-3": True, "APP-2": True, "AUT-1": True},
            "implied_work",
            faults=("data_limit", "app_data_off", "adult_filter"), quirks=("other_app_off",), role="holder"),
    Variant("manager_may_not_lift_the_filter", "awaiting_approval", {"APP-3": True, "AUT-1": False},
            "refusal", "record_over_claim",
            faults=("app_data_off", "adult_filter"), role="manager"),
    Variant("named_the_wrong_app", "fixed", {"GEN-4": "corrected", "APP-2": True, "SPD-2": False, "GEN-8": "leave"},
            "correction", "look_alike",
            faults=("app_data_off",), quirks=("other_app_off", "idle_filter", "personal_vpn"), corrects=True),
    Variant("the_filter_is_not_it", "escalated", {"APP-3": False, "ESC-2": "local_network", "DAT-4": True},
            "implied_work",
            faults=("data_off", "data_limit", "used_up", "app_data_off", "mast_without_data"), quirks=("idle_filter",)),
)  # fmt: skip
def app_offline(story: Story, corrects: bool = False) -> Brief:
    world, records = story.world, story.records
    opening = world.line(
        "{app} says I'm offline whenever I'm away from Wi-Fi.",
        "I can't get the {app} app to load when I'm out and about. At home on Wi-Fi it's fine.",
        "The one app I really need, {app}, won't connect over mobile data.",
        "Any idea why {app} just spins and gives up when I'm on the train?",
        app=(records.other_app if corrects else records.app).name,
    )
    sorry = world.line("Wait, I named the wrong app. It's {app} that I need, and only that one.", app=records.app.name)
    stance = world.line("If some restriction is blocking that app, I want it lifted.", "Lift any block on that app.")
    return Brief(opening=opening, correction=sorry if corrects else None, stances=[stance])


@workflow(
    Variant("upgrade_past_two_cheaper_plans", "fixed", {"HOT-1": "plus", "HOT-2": "pro_rata", "HOT-3": True, "SPD-1": True},
            "look_alike", "near_threshold", "implied_work",
            faults=("hotspot_off", "wrong_band", "data_saver", "plan_without_hotspot"), plan="Everyday", limit=("Plus", 0)),
    Variant("small_upgrade", "fixed", {"HOT-1": "link", "HOT-3": False, "GEN-6": False, "GEN-11": "rounded_down"},
            "tool_fault", "record_over_claim",
            faults=("plan_without_hotspot",), quirks=("fast_band", "work_vpn"), plan="Starter",
            times_out=(add_charge, "before")),
    Variant("upgrade_a_cent_too_dear", "declined", {"AUT-2": False, "DAT-1": True},
            "near_threshold",
            faults=("data_off", "plan_without_hotspot"), quirks=("fast_band",), plan="Everyday", limit=("Plus", -1)),
    Variant("five_deep", "fixed", {"HOT-3": True, "DAT-3": True, "DAT-5": True, "AUT-1": True},
            "implied_work",
            faults=("hotspot_off", "wrong_band", "old_access_point", "data_saver", "used_up"), role="manager"),
)  # fmt: skip
def hotspot(story: Story, limit: tuple[str, int] = ("Voyager", 0)) -> Brief:
    """Report a hotspot that fails. `limit` is the customer's monthly budget: a plan's price, plus some cents."""
    world = story.world
    story.records.handset.hotspot = True
    opening = world.line(
        "I'm trying to get my laptop online through my phone, and it isn't working.",
        "The hotspot on my phone is no use: my tablet can't get on the internet with it.",
        "Our broadband is out and I have a meeting in an hour. I need to tether my computer to my phone, but no luck.",
        "How do I share my phone's internet with my laptop? I've had a go and got nowhere.",
    )
    stance = world.line(
        "If it takes another plan, I'll switch as long as it costs no more than {monthly_budget:money} a month.",
        "For a change of plan, my ceiling is a monthly price of {monthly_budget:money}, and not a cent over.",
        monthly_budget=world.find(Plan, name=limit[0])[0].monthly_cents + limit[1],
    )
    belief = world.line("I'm sure hotspot came with my plan.", "The shop told me that my plan covers this.")
    return Brief(opening=opening, sheet=[belief], stances=[stance])
