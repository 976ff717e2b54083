"""Causes that stop or slow mobile data, at home and abroad."""

from thinkingbox_sandboxes.telecom.phone.screens import (
    EMPLOYERS_VPN,
    LIMIT_REACHED,
    read_data_settings,
    read_status_bar,
)
from thinkingbox_sandboxes.telecom.phone.switches import (
    set_data_limit,
    set_data_roaming,
    set_data_saver,
    set_mobile_data,
    set_vpn,
)
from thinkingbox_sandboxes.telecom.phone.upkeep import install_settings, restart_phone
from thinkingbox_sandboxes.telecom.tables import Purchase
from thinkingbox_sandboxes.telecom.tools.money import list_addons
from thinkingbox_sandboxes.telecom.tools.network import send_settings, test_line
from thinkingbox_tasks.telecom.procedure.case import Case


def _in_force(case: Case) -> list[Purchase]:
    return [purchase for purchase in case.file.purchases if purchase.covers(case.desk.today)]


def mobile_data(case: Case) -> None:
    if case.desk.rule("DAT-1", not case.look(read_data_settings).mobile_data):
        case.have_user(set_mobile_data, True)


def data_roaming(case: Case) -> None:
    if not case.look(read_data_settings).data_roaming and case.desk.rule("ROA-2", case.abroad):
        case.have_user(set_data_roaming, True)


def data_limit(case: Case) -> None:
    has_limit = case.look(read_data_settings).data_limit != "off"
    if has_limit and case.desk.rule("DAT-2", LIMIT_REACHED in case.look(read_status_bar).icons):
        case.have_user(set_data_limit, False)


def carrier_settings(case: Case) -> None:
    shown = case.look(read_data_settings)
    terms = case.terms
    no_pictures = case.request == "picture_messages" and shown.message_centre != terms.message_centre
    if case.desk.rule("DAT-3", shown.access_point != terms.access_point or no_pictures):
        if not case.desk.call(test_line, case.line_id).settings_sent:
            case.write(send_settings, case.line_id)
        case.have_user(install_settings)
        case.have_user(restart_phone)


def allowance(case: Case) -> None:
    desk, plan, used = case.desk, case.file.plan, case.line.data_used_mb
    if used < plan.data_mb:
        return
    used_up = not case.abroad and used >= plan.data_mb + sum(boost.data_mb or 0 for boost in _in_force(case))
    if not desk.rule("DAT-4", used_up and (plan.when_used_up == "stops" or case.request == "slow_data")):
        return
    small, large = (addon for addon in desk.call(list_addons) if addon.data_mb)
    due = small if case.days_left <= case.terms.small_boost_days else large
    if not case.approved_to_spend(due.price_cents):
        return
    wants_large = due is large and large.price_cents <= desk.ask("budget")
    boost = large if desk.rule("DAT-5", wants_large) else small
    if case.consents(boost.price_cents):
        case.buy(boost)


def travel_pass(case: Case) -> None:
    desk, zone = case.desk, case.area.zone
    if not case.abroad:
        return
    if not desk.rule("ROA-3", zone not in {case.file.plan.included_zone, *(held.zone for held in _in_force(case))}):
        return
    days = (desk.ask("home_on", latest="GEN-4") - desk.today).days + 1
    passes = {f"{addon.days}_days": addon for addon in desk.call(list_addons) if addon.zone == zone}
    long_enough = next(name for name, addon in passes.items() if (addon.days or 0) >= days)
    chosen = passes[desk.choose("ROA-4", long_enough, *passes)]
    if case.approved_to_spend(chosen.price_cents) and case.consents(chosen.price_cents):
        case.buy(chosen)


def data_saver(case: Case) -> None:
    is_on = case.look(read_data_settings).data_saver
    if is_on and case.desk.rule("SPD-1", case.request in ("slow_data", "hotspot")):
        case.have_user(set_data_saver, False)


def vpn(case: Case) -> None:
    shown = case.look(read_data_settings)
    if shown.vpn and case.desk.rule("SPD-2", case.request == "slow_data" and shown.vpn_profile != EMPLOYERS_VPN):
        case.have_user(set_vpn, False)
