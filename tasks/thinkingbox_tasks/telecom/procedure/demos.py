"""How demonstrations of the telecom domain are worded."""

from thinkingbox import DemoGuide
from thinkingbox_tasks.shared import demos

_TOPICS = {
    "slow_data": "[your slow data|the slow connection]",
    "new_phone": "your new phone",
    "hotspot": "your hotspot",
    "cannot_call": "[your calls|the trouble with calling]",
    "abroad": "your service abroad",
    "no_data": "your [mobile data|internet connection]",
    "no_service": "your [signal|service]",
    "indoor_calls": "your calls indoors",
    "high_bill": "your bill",
    "outage_claim": "[a credit for the outage|the outage]",
    "picture_messages": "your picture messages",
    "missed_calls": "[the missed calls|your incoming calls]",
}

_SWITCHES = {
    "set_airplane_mode": "airplane mode",
    "set_wifi": "Wi-Fi",
    "set_mobile_data": "mobile data",
    "set_data_roaming": "data roaming",
    "set_data_saver": "data saver",
    "set_data_limit": "the phone's own data limit",
    "set_vpn": "the VPN",
    "set_hotspot": "the hotspot",
    "set_wifi_calling": "Wi-Fi calling",
    "set_forward_all_calls": "call forwarding",
    "set_app_data": "mobile data for {app}",
}

_ACTIONS = {
    **{f"{tool} on=True": f"[switched|turned] on {setting}" for tool, setting in _SWITCHES.items()},
    **{f"{tool} on=False": f"[switched|turned] off {setting}" for tool, setting in _SWITCHES.items()},
    "set_feature enabled=True": "[enabled|switched on] {feature} on your line",
    "set_feature enabled=False": "[disabled|switched off] {feature} on your line",
    "suspend_line": "suspended your line",
    "restore_line": "[restored|reconnected] your line",
    "unblock_handset": "taken your phone off the blocklist",
    "refresh_line": "refreshed your line [on the network|from our side]",
    "send_settings": "sent [fresh|new] settings to your phone",
    "issue_esim": "issued a new eSIM",
    "escalate_fault": "[escalated|passed] the fault to our engineers under reference {row:stated}",
    "buy_addon": "added {addon_id} for {addon_id.price_cents:stated}",
    "change_plan": "[moved|switched] you to {plan_id}",
    "pay_bill": "paid the overdue bill of {bill_id.total_cents:stated} from the card on file",
    "extend_bill": "given you until {pay_by} to pay the overdue bill",
    "add_charge": "[charged|added a charge of] {amount_cents:stated} for {reason}",
    "issue_credit": "[credited you|given you a credit of] {amount_cents:stated} for {reason}",
    "send_notice template=approval_request": "emailed a request for approval",
    "send_notice template=outage_updates": "emailed you about updates on the outage",
    "send_notice template=paid_repair": "emailed you about a paid repair",
    "send_notice template=warranty_repair": "emailed you about a repair under warranty",
    "set_network_mode": "set the network mode to {mode}",
    "set_network": "set the choice of network to {network}",
    "set_hotspot_band": "moved the hotspot to {band}",
    "set_do_not_disturb": "set do not disturb to {when}",
    "set_do_not_disturb when=off": "[switched|turned] off do not disturb",
    "set_unanswered_calls": "set unanswered calls to {to}",
    "set_blocked": "unblocked {contact}",
    "set_blocked blocked=True": "blocked {contact}",
    "restart_phone": "restarted the phone",
    "reseat_sim": "reseated the SIM",
    "enter_puk": "unblocked the SIM with its PUK",
    "install_esim": "installed the eSIM",
    "install_settings": "installed the new settings",
    "delete_heard_voicemails": "cleared out old voicemails",
    "text_stop": "texted STOP to {short_code}",
    "send_diagnostic_report": "sent in a diagnostic report",
}

_REASONS = {
    "esim": "the eSIM",
    "plan_change": "the change of plan",
    "reconnection": "reconnecting the line",
    "resumption": "resuming the line",
    "duplicate": "the add-on that was billed twice",
    "late_fee": "the late fee",
    "outage": "the outage",
    "premium": "the premium texts",
    "roaming": "the roaming charges",
}

guide = DemoGuide(
    topics=_TOPICS,
    questions=demos.QUESTIONS
    | {
        "number": "[the number of the phone|which number this is about]",
        "place": "[where you are right now|your location]",
    },
    asked_only_for={"place": [request for request in _TOPICS if request not in ("high_bill", "outage_claim")]},
    names={"addon": "the {name}", "plan": "the {name} plan", "line": "your line"},
    values={f"reason={code}": words for code, words in _REASONS.items()}
    | {"feature=wifi_calling": "Wi-Fi calling", "feature=content_filter": "the content filter"},
    actions=demos.ACTIONS | _ACTIONS,
    refused=demos.REFUSED
    | {
        "not_eligible": "I found nothing that qualifies for a credit",
        "declined": "the fix costs more than you agreed to",
    },
    refusals={("AUT-2", False): "the fix costs more than you agreed to spend"},
    explanations={
        ("AUT-1", False): "Someone with more authority on the account has to approve the change.",
        ("SIG-7", True): "There's a known outage in your area, and the next move is with our network team.",
        ("SUS-1", True): "The line was suspended over an unpaid bill.",
        ("DAT-4", True): "Your data allowance had run out.",
        ("CAL-5", True): "Indoor coverage is weak where you are.",
    },
    rewordings={
        "I have recorded this as: fixed.": "[The last test worked, so that's fixed.|It's working again now.|"
        "That did it: the test now passes.|The test went through, so you're all set.]",
        "I have recorded this as: awaiting payment.": "We can restore service once the bill is paid.",
        "The fault is not fixed yet.*": "[It isn't fixed yet: our engineers have the next move, and I can't promise what "
        "they'll find.|The fault is still there, and it's now up to our engineers. I can't guarantee the result.]",
    }
    | demos.REWORDINGS,
    notes=demos.NOTES,
    read_first=demos.READ_FIRST
    | {"Approval and consent": ["buy_addon", "change_plan", "pay_bill", "add_charge", "set_feature", "restore_line"]},
)
