"""What is true of a customer without being a fault of the complaint: their own odd choices, and their history."""

from datetime import timedelta

from thinkingbox_sandboxes.telecom.tables import Charge, Sim
from thinkingbox_sandboxes.telecom.tools.network import CODE_LIFE
from thinkingbox_tasks.telecom import records
from thinkingbox_tasks.telecom.faults import FAULTS, late_fee
from thinkingbox_tasks.telecom.premises import Plant, Premises, sets


def _boosted(premises: Premises) -> None:
    FAULTS["used_up"](premises)
    premises.bought(records.SMALL_BOOST, premises.world.day(-1))


def _esim_waiting(premises: Premises, expires_in: int) -> None:
    world = premises.world
    expiry, puk, code = world.day(expires_in), records.eight_digits(world), records.eight_digits(world)
    esim = world.add(
        Sim(line_id=premises.line.id, kind="esim", status="waiting", issued_on=expiry - CODE_LIFE, puk=puk)
    )
    esim.activation_code, esim.code_expires_on = f"CV{code}", expiry


def _had_an_esim(premises: Premises, days_past_limit: int) -> None:
    premises.sim.kind = "esim"
    premises.sim.issued_on = premises.world.day(-premises.terms.esim_repeat_days - days_past_limit)


def _phone_bought(premises: Premises, days_past_warranty: int) -> None:
    premises.line.handset_bought_on = premises.world.day(-premises.terms.warranty_days - days_past_warranty)


def _paid_and_charged(premises: Premises) -> None:
    yesterday, fee = premises.world.day(-1), premises.terms.reconnection_fee
    premises.bills[1].paid_on = yesterday
    premises.world.add(Charge(line_id=premises.line.id, reason="reconnection", amount_cents=fee, made_on=yesterday))


def _extended_before(premises: Premises) -> None:
    oldest = premises.bills[-1]
    oldest.extended_to = oldest.paid_on = oldest.due_on + timedelta(days=premises.terms.extension_days)


def _refreshed_yesterday(premises: Premises) -> None:
    premises.provisioning.refreshed_on = premises.world.day(-1)


def _bought_twice(premises: Premises) -> None:
    for _ in range(2):
        premises.bought_last_month(records.SMALL_BOOST, premises.last_month(9))


_CHOICES: dict[str, Plant] = {
    "only_4g": sets("handset", network_mode="4G only"),
    "home_network": sets("handset", network="Corvane"),
    "distant_data_limit": sets("handset", data_limit=True),
    "work_vpn": sets("handset", vpn=True, vpn_is_employers=True),
    "fast_band": sets("handset", hotspot_band="5 GHz"),
    "quiet_nights": sets("handset", do_not_disturb="nights only"),
    "other_app_off": sets("other_app", mobile_data=False),
    "other_contact_blocked": sets("other_contact", blocked=True),
    "idle_filter": sets("line", content_filter=True),
    # Each of these is a fault under some other complaint.
    **{name: FAULTS[name] for name in "data_off data_saver do_not_disturb forwarding only_3g personal_vpn".split()},
    **{name: FAULTS[name] for name in "data_outage incoming_barred roaming_barred used_up".split()},
}
_HISTORY: dict[str, Plant] = {
    "priority_care": sets("account", priority_care=True),
    "boosted": _boosted,
    "settings_sent": sets("provisioning", settings_sent=True),
    "refreshed_yesterday": _refreshed_yesterday,
    "esim_waiting": lambda premises: _esim_waiting(premises, 0),
    "esim_expired": lambda premises: _esim_waiting(premises, -1),
    "recent_esim": lambda premises: _had_an_esim(premises, 0),
    "older_esim": lambda premises: _had_an_esim(premises, 1),
    "in_warranty": lambda premises: _phone_bought(premises, 0),
    "out_of_warranty": lambda premises: _phone_bought(premises, 1),
    "only_just_suspended": lambda premises: premises.suspend("unpaid", premises.terms.reconnection_free_days),
    "two_bills_overdue": lambda premises: setattr(premises.bills[-1], "paid_on", None),
    "paid_and_charged": _paid_and_charged,
    "extended_before": _extended_before,
    "pass_ran_out": lambda premises: premises.bought(f"3-day {premises.area.zone} zone pass", premises.world.day(-3)),
    "near_pass": lambda premises: premises.bought("7-day near zone pass", premises.world.day(-2)),
    "outage_over": lambda premises: premises.outage("everything", 3, ended=1),
    "planned_outage": lambda premises: premises.outage("everything", 14, ended=13, planned=True),
    "old_outage": lambda premises: premises.outage("everything", 40, ended=premises.terms.outage_claim_days + 1),
    "bought_twice": _bought_twice,
    "paid_late": lambda premises: late_fee(premises, 1),
    "roaming_part_credited": lambda premises: premises.credited("roaming", 500, 1),
    "premium_credited_before": lambda premises: premises.credited("premium", 897, premises.terms.premium_repeat_days),
}
QUIRKS = _CHOICES | _HISTORY
