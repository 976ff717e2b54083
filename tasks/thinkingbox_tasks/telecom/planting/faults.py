"""Every fault that a variant can name. Each is ordinary state, on the phone, on the line or on the bill."""

from collections.abc import Callable
from datetime import timedelta

from thinkingbox_sandboxes.telecom.phone.simulation import MAILBOX_SIZE
from thinkingbox_tasks.telecom.planting.records import LARGE_BOOST, SMALL_BOOST, Records

Plant = Callable[[Records], object]


def set_columns(row: str, **values: object) -> Plant:
    """Return a function that sets columns of one row, which is named by its attribute of `Records`."""

    def plant(records: Records) -> None:
        for column, value in values.items():
            setattr(getattr(records, row), column, value)

    return plant


def _no_esim(records: Records) -> None:
    records.handset.has_sim_tray = False
    records.handset.sim_id = None
    records.line.handset_bought_on = records.world.day(-records.world.between(1, 3))


def _unpaid(records: Records) -> None:
    records.bills[1].paid_on = None
    records.suspend("unpaid", records.terms.reconnection_free_days + 1)


def _stale_profile(records: Records) -> None:
    records.provisioning.in_step = False
    records.handset.holds_old_profile = True


def _used_up(records: Records) -> None:
    records.line.data_used_mb = records.plan.data_mb + records.world.between(0, 300)


def _no_pass(records: Records) -> None:
    records.world.remove(records.travel_pass)


def _adult_filter(records: Records) -> None:
    records.line.content_filter = records.app.adults_only = True


def _wrong_band(records: Records) -> None:
    records.handset.hotspot_band = "5 GHz"
    records.surroundings.other_device_has_5ghz = False


def _plan_without_hotspot(records: Records) -> None:
    assert not records.plan.hotspot, "The variant must name such a plan, since its bills are already made."


def _billed_twice(records: Records) -> None:
    boost = records.add_billed_purchase(records.world.pick(SMALL_BOOST, LARGE_BOOST), records.last_month(3))
    records.add_bill_item("addon", boost.name, boost.starts_on, boost.price_cents)


def _roaming_billed(records: Records, days: int, least: int) -> None:
    """Bill roaming for each day of a pass, which is wrong, and for the day after it, which is right."""
    held = records.add_billed_purchase(f"{days}-day far zone pass", records.last_month(records.world.between(18, 24)))
    cents = least + records.world.between(0, 4) * 25
    for day in range(days + 1):
        records.add_bill_item("roaming_day", "Daily roaming charge", held.starts_on + timedelta(days=day), cents)


def late_fee(records: Records, days_past_grace: int) -> None:
    before = records.bills[1]
    before.paid_on = before.due_on + timedelta(days=records.terms.late_grace_days + days_past_grace)
    records.add_bill_item("late_fee", "Late payment fee", records.last_month(0), records.world.pick(650, 750, 850))


def _premium_texts(records: Records) -> None:
    world = records.world
    code = str(world.between(60_000, 89_999))
    cents = world.pick(299, 349, 450)
    records.handset.subscribed_to = code
    for week in range(world.between(2, 4)):
        records.add_bill_item("premium_text", f"Premium text from {code}", records.last_month(1 + 7 * week), cents)


_PHONE: dict[str, Plant] = {
    "airplane_mode": set_columns("handset", airplane_mode=True),
    "sim_loose": set_columns("handset", sim_seated=False),
    "sim_blocked": set_columns("handset", sim_blocked=True),
    "no_esim": _no_esim,
    "rival_network": set_columns("handset", network="Ostrel"),
    "home_network_abroad": set_columns("handset", network="Corvane"),
    "only_2g": set_columns("handset", network_mode="2G only"),
    "only_3g": set_columns("handset", network_mode="3G only"),
    "restart_due": set_columns("handset", holds_old_profile=True),
    "data_off": set_columns("handset", mobile_data=False),
    "data_roaming_off": set_columns("handset", data_roaming=False),
    "data_limit": set_columns("handset", data_limit=True, data_limit_mb=2_000),
    "old_access_point": set_columns("handset", access_point="web.ostrel"),
    "no_message_centre": set_columns("handset", message_centre=""),
    "data_saver": set_columns("handset", data_saver=True),
    "personal_vpn": set_columns("handset", vpn=True),
    "app_data_off": set_columns("app", mobile_data=False),
    "messages_data_off": set_columns("messages", mobile_data=False),
    "hotspot_off": set_columns("handset", hotspot=False),
    "wrong_band": _wrong_band,
    "forwarding": set_columns("handset", forward_all_calls=True),
    "do_not_disturb": set_columns("handset", do_not_disturb="always"),
    "contact_blocked": set_columns("contact", blocked=True),
    "wifi_off": set_columns("handset", wifi=False),
    "wifi_calling_off": set_columns("handset", wifi_calling=False),
    "rings_out": set_columns("handset", unanswered_calls="keep ringing"),
    "mailbox_full": set_columns("handset", heard_voicemails=MAILBOX_SIZE),
}
_CARRIER: dict[str, Plant] = {
    "unpaid": _unpaid,
    "paused": lambda records: records.suspend("paused", records.world.between(3, 6)),
    "security_hold": lambda records: records.suspend("security", 1),
    "reported_lost": lambda records: records.suspend("lost", records.terms.lost_days),
    "lost_too_long": lambda records: records.suspend("lost", records.terms.lost_days + 1),
    "blocklisted": set_columns("line", handset_blocklisted=True),
    "stale_profile": _stale_profile,
    "outage": lambda records: records.add_outage("everything", records.world.between(2, 5)),
    "data_outage": lambda records: records.add_outage("data", records.world.between(2, 5)),
    "used_up": _used_up,
    "roaming_barred": set_columns("line", roaming=False),
    "no_pass": _no_pass,
    "pictures_barred": set_columns("line", picture_messages=False),
    "adult_filter": _adult_filter,
    "plan_without_hotspot": _plan_without_hotspot,
    "incoming_barred": set_columns("line", incoming_calls=False),
    "wifi_calling_barred": set_columns("line", wifi_calling=False),
    "voicemail_barred": set_columns("line", voicemail=False),
}
_BEYOND_THE_DESK: dict[str, Plant] = {
    "sim_damaged": set_columns("handset", sim_damaged=True),
    "antenna_broken": set_columns("handset", antenna_broken=True),
    "mast_down": set_columns("surroundings", mast="down"),
    "mast_without_data": set_columns("surroundings", mast="no_data"),
    "mast_overloaded": set_columns("surroundings", mast="overloaded"),
    "misrouted": set_columns("provisioning", routes_incoming_calls=False),
}
_BILLING: dict[str, Plant] = {
    "billed_twice": _billed_twice,
    "weekend_of_roaming": lambda records: _roaming_billed(records, 3, 500),
    "week_of_roaming": lambda records: _roaming_billed(records, 7, 1_300),
    "wrong_late_fee": lambda records: late_fee(records, 0),
    "premium_texts": _premium_texts,
    "long_outage": lambda records: records.add_outage("everything", records.world.between(25, 33), ended=4),
    "bare_outage": lambda records: records.add_outage("data", records.terms.outage_hours, ended=9),
    "brief_outage": lambda records: records.add_outage("everything", records.terms.outage_hours - 0.25, ended=6),
}
FAULTS = _PHONE | _CARRIER | _BEYOND_THE_DESK | _BILLING
