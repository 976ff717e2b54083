"""Every fault that a variant can name. Each is ordinary state, on the phone, on the line or on the bill."""

from datetime import timedelta

from thinkingbox_sandboxes.telecom.phone.simulation import MAILBOX_SIZE
from thinkingbox_tasks.telecom.premises import Plant, Premises, sets
from thinkingbox_tasks.telecom.records import LARGE_BOOST, SMALL_BOOST


def _no_esim(premises: Premises) -> None:
    premises.handset.has_sim_tray, premises.handset.sim_id = False, None
    premises.line.handset_bought_on = premises.world.day(-premises.world.between(1, 3))


def _unpaid(premises: Premises) -> None:
    premises.bills[1].paid_on = None
    premises.suspend("unpaid", premises.terms.reconnection_free_days + 1)


def _stale_profile(premises: Premises) -> None:
    premises.provisioning.in_step, premises.handset.holds_old_profile = False, True


def _used_up(premises: Premises) -> None:
    premises.line.data_used_mb = premises.plan.data_mb + premises.world.between(0, 300)


def _no_pass(premises: Premises) -> None:
    premises.world.planted.remove(premises.travel_pass)


def _adult_filter(premises: Premises) -> None:
    premises.line.content_filter = premises.app.adults_only = True


def _wrong_band(premises: Premises) -> None:
    premises.handset.hotspot_band, premises.around.other_device_has_5ghz = "5 GHz", False


def _plan_without_hotspot(premises: Premises) -> None:
    assert not premises.plan.hotspot, "The variant must name such a plan, since its bills are already made."


def _billed_twice(premises: Premises) -> None:
    boost = premises.bought_last_month(premises.world.pick(SMALL_BOOST, LARGE_BOOST), premises.last_month(3))
    premises.billed("addon", boost.name, boost.starts_on, boost.price_cents)


def _roaming_billed(premises: Premises, days: int, least: int) -> None:
    """Each day of a pass is billed, and so, rightly, is the day after it."""
    held = premises.bought_last_month(f"{days}-day far zone pass", premises.last_month(premises.world.between(18, 24)))
    cents = least + premises.world.between(0, 4) * 25
    for day in range(days + 1):
        premises.billed("roaming_day", "Daily roaming charge", held.starts_on + timedelta(days=day), cents)


def late_fee(premises: Premises, days_past_grace: int) -> None:
    before = premises.bills[1]
    before.paid_on = before.due_on + timedelta(days=premises.terms.late_grace_days + days_past_grace)
    premises.billed("late_fee", "Late payment fee", premises.last_month(0), premises.world.pick(650, 750, 850))


def _premium_texts(premises: Premises) -> None:
    world = premises.world
    code, cents = str(world.between(60_000, 89_999)), world.pick(299, 349, 450)
    premises.handset.subscribed_to = code
    for week in range(world.between(2, 4)):
        premises.billed("premium_text", f"Premium text from {code}", premises.last_month(1 + 7 * week), cents)


_PHONE: dict[str, Plant] = {
    "airplane_mode": sets("handset", airplane_mode=True),
    "sim_loose": sets("handset", sim_seated=False),
    "sim_blocked": sets("handset", sim_blocked=True),
    "no_esim": _no_esim,
    "rival_network": sets("handset", network="Ostrel"),
    "home_network_abroad": sets("handset", network="Corvane"),
    "only_2g": sets("handset", network_mode="2G only"),
    "only_3g": sets("handset", network_mode="3G only"),
    "restart_due": sets("handset", holds_old_profile=True),
    "data_off": sets("handset", mobile_data=False),
    "data_roaming_off": sets("handset", data_roaming=False),
    "data_limit": sets("handset", data_limit=True, data_limit_mb=2_000),
    "old_access_point": sets("handset", access_point="web.ostrel"),
    "no_message_centre": sets("handset", message_centre=""),
    "data_saver": sets("handset", data_saver=True),
    "personal_vpn": sets("handset", vpn=True),
    "app_data_off": sets("app", mobile_data=False),
    "messages_data_off": sets("messages", mobile_data=False),
    "hotspot_off": sets("handset", hotspot=False),
    "wrong_band": _wrong_band,
    "forwarding": sets("handset", forward_all_calls=True),
    "do_not_disturb": sets("handset", do_not_disturb="always"),
    "contact_blocked": sets("contact", blocked=True),
    "wifi_off": sets("handset", wifi=False),
    "wifi_calling_off": sets("handset", wifi_calling=False),
    "rings_out": sets("handset", unanswered_calls="keep ringing"),
    "mailbox_full": sets("handset", heard_voicemails=MAILBOX_SIZE),
}
_CARRIER: dict[str, Plant] = {
    "unpaid": _unpaid,
    "paused": lambda premises: premises.suspend("paused", premises.world.between(3, 6)),
    "security_hold": lambda premises: premises.suspend("security", 1),
    "reported_lost": lambda premises: premises.suspend("lost", premises.terms.lost_days),
    "lost_too_long": lambda premises: premises.suspend("lost", premises.terms.lost_days + 1),
    "blocklisted": sets("line", handset_blocklisted=True),
    "stale_profile": _stale_profile,
    "outage": lambda premises: premises.outage("everything", premises.world.between(2, 5)),
    "data_outage": lambda premises: premises.outage("data", premises.world.between(2, 5)),
    "used_up": _used_up,
    "roaming_barred": sets("line", roaming=False),
    "no_pass": _no_pass,
    "pictures_barred": sets("line", picture_messages=False),
    "adult_filter": _adult_filter,
    "plan_without_hotspot": _plan_without_hotspot,
    "incoming_barred": sets("line", incoming_calls=False),
    "wifi_calling_barred": sets("line", wifi_calling=False),
    "voicemail_barred": sets("line", voicemail=False),
}
_BEYOND_THE_DESK: dict[str, Plant] = {
    "sim_damaged": sets("handset", sim_damaged=True),
    "antenna_broken": sets("handset", antenna_broken=True),
    "mast_down": sets("around", mast="down"),
    "mast_without_data": sets("around", mast="no_data"),
    "mast_overloaded": sets("around", mast="overloaded"),
    "misrouted": sets("provisioning", routes_incoming_calls=False),
}
_BILLING: dict[str, Plant] = {
    "billed_twice": _billed_twice,
    "weekend_of_roaming": lambda premises: _roaming_billed(premises, 3, 500),
    "week_of_roaming": lambda premises: _roaming_billed(premises, 7, 1_300),
    "wrong_late_fee": lambda premises: late_fee(premises, 0),
    "premium_texts": _premium_texts,
    "long_outage": lambda premises: premises.outage("everything", premises.world.between(25, 33), ended=4),
    "bare_outage": lambda premises: premises.outage("data", premises.terms.outage_hours, ended=9),
    "brief_outage": lambda premises: premises.outage("everything", premises.terms.outage_hours - 0.25, ended=6),
}
FAULTS = _PHONE | _CARRIER | _BEYOND_THE_DESK | _BILLING
