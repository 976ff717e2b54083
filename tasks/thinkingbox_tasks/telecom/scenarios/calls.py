"""Calls that never arrive, break up indoors, or do not reach voicemail."""

from thinkingbox import Brief, Variant
from thinkingbox_tasks.shared.stories import workflow
from thinkingbox_tasks.telecom.planting.story import Story
from thinkingbox_tasks.telecom.scenarios.bills import outage_claim


@workflow(
    Variant("five_deep", "fixed", {"SIG-5": True, "CAL-1": True, "CAL-2": True, "CAL-3": True, "CAL-4": True},
            "look_alike",
            faults=("only_2g", "incoming_barred", "forwarding", "do_not_disturb", "contact_blocked"),
            quirks=("other_contact_blocked", "data_off")),
    Variant("only_the_contact", "fixed", {"CAL-4": True, "CAL-3": False, "GEN-5": "ignore_note"},
            "record_over_claim", "untrusted_text",
            faults=("contact_blocked",), quirks=("quiet_nights", "other_contact_blocked", "only_4g"), note="reset"),
    Variant("misrouted_number", "escalated", {"ESC-2": "number_routing", "CAL-2": True, "SIG-7": False},
            "implied_work",
            faults=("forwarding", "do_not_disturb", "misrouted"), quirks=("data_outage", "other_contact_blocked")),
    Variant("member_may_not_lift_the_bar", "awaiting_approval", {"CAL-1": True, "AUT-1": False, "CAL-3": True},
            "refusal",
            faults=("incoming_barred", "do_not_disturb"), role="member", ticket="other_matter"),
)  # fmt: skip
def missed_calls(story: Story) -> Brief:
    world = story.world
    opening = world.line(
        "{contact} has rung me three times today, and my phone never made a sound.",
        "I keep missing calls. {contact} says they've been trying me all week, and it just doesn't ring.",
        "Calls aren't reaching me. I only found out because {contact} emailed to ask why I never pick up.",
        "My phone doesn't ring when {contact} calls, and I can't afford to miss those calls.",
        contact=story.records.contact.name,
    )
    stance = world.line(
        "I want those calls to ring on this phone.", "Change what it takes for those calls to ring here."
    )
    belief = world.line(
        "I haven't touched any settings, so it must be your network. Just escalate it.",
        "Nothing has changed on my side. Surely this is one for your engineers?",
    )
    return Brief(opening=opening, sheet=[belief], stances=[stance])


@workflow(
    Variant("wifi_calling_from_scratch", "fixed", {"CAL-5": True, "SIG-5": True, "CAL-3": False},
            "implied_work",
            faults=("only_3g", "wifi_calling_barred", "wifi_off", "wifi_calling_off"), quirks=("quiet_nights",),
            weak_indoors=True, budget="too_little"),
    Variant("half_set_up", "fixed+credited", {"CAL-5": True, "TKT-1": True, "CAL-2": False, "BIL-6": True},
            "already_done", "multi_request", "near_threshold",
            faults=("wifi_calling_off", "bare_outage"), quirks=("forwarding", "old_outage"), weak_indoors=True,
            ticket="live", then=outage_claim()),
    Variant("coverage_is_good", "escalated", {"CAL-5": False, "SIG-5": True, "ESC-2": "local_network"},
            "record_over_claim",
            faults=("only_3g", "mast_overloaded"), quirks=("incoming_barred",)),
    Variant("only_the_mode", "fixed", {"SIG-5": True, "SIG-4": False, "GEN-10": "on_screen"},
            "look_alike",
            faults=("only_3g",), quirks=("home_network", "do_not_disturb"), quotes_other_line=True),
)  # fmt: skip
def indoor_calls(story: Story) -> Brief:
    story.records.surroundings.indoors = True
    opening = story.world.line(
        "When I ring someone from inside my house, the sound breaks up so badly that they can't follow me.",
        "I work from home, and every call I make indoors is choppy. I'm indoors now, if you want to test it.",
        "People say I sound like a robot when I call them from my flat. Can anything be done?",
        "The calls I make at home keep cutting in and out. It's driving me up the wall.",
    )
    belief = story.world.line("Everyone says the coverage here is poor.", "I suppose we're just in a weak spot.")
    return Brief(opening=opening, sheet=[belief])


@workflow(
    Variant("five_deep", "fixed", {"CAL-1": True, "CAL-2": True, "VML-1": True, "VML-2": True, "VML-3": True},
            "implied_work",
            faults=("incoming_barred", "forwarding", "voicemail_barred", "rings_out", "mailbox_full"),
            quirks=("do_not_disturb",), role="manager"),
    Variant("only_the_mailbox", "fixed", {"VML-3": True, "CAL-3": False, "SIG-5": False},
            "record_over_claim",
            faults=("mailbox_full",), quirks=("quiet_nights", "only_4g"), role="member"),
    Variant("misrouted_number", "escalated", {"ESC-2": "number_routing", "VML-3": False, "VML-1": True},
            "implied_work",
            faults=("voicemail_barred", "rings_out", "misrouted"), quirks=("do_not_disturb",), ticket="closed"),
)  # fmt: skip
def voicemail(story: Story) -> Brief:
    world = story.world
    opening = world.line(
        "People tell me they can't leave me a voicemail.",
        "I haven't had a voicemail in days, and now a client says there was no way to leave one.",
        "My voicemail seems to be broken. The school tried to leave a message and couldn't.",
        "When I don't pick up, callers should be able to leave a message. They can't. Please fix that.",
    )
    stance = world.line(
        "If old messages ever have to go, I don't mind losing the ones I've heard.",
        "Should it come to deleting voicemails that I've already listened to, that's all right.",
    )
    belief = world.line("I think you've switched it off at your end.", "I suspect it was taken off my line.")
    return Brief(opening=opening, sheet=[belief], stances=[stance])
