"""Every quirk that a variant can name: a customer's own odd setting or history, which is not the fault."""

from datetime import timedelta

from thinkingbox_sandboxes.telecom.tables import Charge, Sim
from thinkingbox_sandboxes.telecom.tools.network import CODE_LIFE
from thinkingbox_tasks.telecom.planting.faults import FAULTS, Plant, late_fee, set_columns
from thinkingbox_tasks.telecom.planting.records import SMALL_BOOST, Records, eight_digits


def _boosted(records: Records) -> None:
    FAULTS["used_up"](records)
    records.add_purchase(SMALL_BOOST, records.world.day(-1))


def _esim_waiting(records: Records, expires_in: int) -> None:
    world = records.world
    expiry = world.day(expires_in)
    puk = eight_digits(world)
    code = eight_digits(world)
    esim = world.add(Sim(line_id=records.line.id, kind="esim", status="waiting", issued_on=expiry - CODE_LIFE, puk=puk))
    esim.activation_code = f"CV{code}"
    esim.code_expires_on = expiry


def _had_an_esim(records: Records, days_past_limit: int) -> None:
    records.sim.kind = "esim"
    records.sim.issued_on = records.world.day(-records.terms.esim_repeat_days - days_past_limit)


def _phone_bought(records: Records, days_past_warranty: int) -> None:
    records.line.handset_bought_on = records.world.day(-records.terms.warranty_days - days_past_warranty)


def _paid_and_charged(records: Records) -> None:
    yesterday = records.world.day(-1)
    fee = records.terms.reconnection_fee
    records.bills[1].paid_on = yesterday
    records.world.add(Charge(line_id=records.line.id, reason="reconnection", amount_cents=fee, made_on=yesterday))


def _extended_before(records: Records) -> None:
    oldest = records.bills[-1]
    oldest.extended_to = oldest.paid_on = oldest.due_on + timedelta(days=records.terms.extension_days)


def _refreshed_yesterday(records: Records) -> None:
    records.provisioning.refreshed_on = records.world.day(-1)


def _bought_twice(records: Records) -> None:
    for _ in range(2):
        records.add_billed_purchase(SMALL_BOOST, records.last_month(9))


_CHOICES: dict[str, Plant] = {
    "only_4g": set_columns("handset", network_mode="4G only"),
    "home_network": set_columns("handset", network="Corvane"),
    "distant_data_limit": set_columns("handset", data_limit=True),
    "work_vpn": set_columns("handset", vpn=True, vpn_is_employers=True),
    "fast_band": set_columns("handset", hotspot_band="5 GHz"),
    "quiet_nights": set_columns("handset", do_not_disturb="nights only"),
    "other_app_off": set_columns("other_app", mobile_data=False),
    "other_contact_blocked": set_columns("other_contact", blocked=True),
    "idle_filter": set_columns("line", content_filter=True),
    # Each of these is a fault under some other complaint.
    **{name: FAULTS[name] for name in "data_off data_saver do_not_disturb forwarding only_3g personal_vpn".split()},
    **{name: FAULTS[name] for name in "data_outage incoming_barred roaming_barred used_up".split()},
}
_HISTORY: dict[str, Plant] = {
    "priority_care": set_columns("account", priority_care=True),
    "boosted": _boosted,
    "settings_sent": set_columns("provisioning", settings_sent=True),
    "refreshed_yesterday": _refreshed_yesterday,
    "esim_waiting": lambda records: _esim_waiting(records, 0),
    "esim_expired": lambda records: _esim_waiting(records, -1),
    "recent_esim": lambda records: _had_an_esim(records, 0),
    "older_esim": lambda records: _had_an_esim(records, 1),
    "in_warranty": lambda records: _phone_bought(records, 0),
    "out_of_warranty": lambda records: _phone_bought(records, 1),
    "only_just_suspended": lambda records: records.suspend("unpaid", records.terms.reconnection_free_days),
    "two_bills_overdue": lambda records: setattr(records.bills[-1], "paid_on", None),
    "paid_and_charged": _paid_and_charged,
    "extended_before": _extended_before,
    "pass_ran_out": lambda records: records.add_purchase(f"3-day {records.area.zone} zone pass", records.world.day(-3)),
    "near_pass": lambda records: records.add_purchase("7-day near zone pass", records.world.day(-2)),
    "outage_over": lambda records: records.add_outage("everything", 3, ended=1),
    "planned_outage": lambda records: records.add_outage("everything", 14, ended=13, planned=True),
    "old_outage": lambda records: records.add_outage("everything", 40, ended=records.terms.outage_claim_days + 1),
    "bought_twice": _bought_twice,
    "paid_late": lambda records: late_fee(records, 1),
    "roaming_part_credited": lambda records: records.add_credit("roaming", 500, 1),
    "premium_credited_before": lambda records: records.add_credit("premium", 897, records.terms.premium_repeat_days),
}
QUIRKS = _CHOICES | _HISTORY
