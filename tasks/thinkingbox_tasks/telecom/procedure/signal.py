"""Causes that keep a phone off the network, and so stop every service."""

from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.telecom.phone import simulation
from thinkingbox_sandboxes.telecom.phone.screens import read_about, read_network_settings, read_status_bar
from thinkingbox_sandboxes.telecom.phone.switches import set_airplane_mode, set_network, set_network_mode
from thinkingbox_sandboxes.telecom.phone.upkeep import enter_puk, install_esim, reseat_sim, restart_phone
from thinkingbox_sandboxes.telecom.tables import Sim
from thinkingbox_sandboxes.telecom.tools.accounts import set_feature
from thinkingbox_sandboxes.telecom.tools.network import issue_esim, refresh_line, test_line
from thinkingbox_tasks.shared.calls import write_once
from thinkingbox_tasks.telecom.procedure.case import Case


def _shows(case: Case, signal: str) -> bool:
    return case.look(read_status_bar).signal == signal


def _active_sim(case: Case) -> Sim:
    return next(sim for sim in case.file.sims if sim.status == "active")


def airplane_mode(case: Case) -> None:
    if case.desk.rule("SIG-1", _shows(case, simulation.AIRPLANE)):
        case.have_user(set_airplane_mode, False)


def missing_sim(case: Case) -> None:
    if not _shows(case, simulation.NO_SIM):
        return
    match case.desk.choose("SIG-2", "reseat" if case.look(read_about).has_sim_tray else "esim", "give_up"):
        case "reseat":
            case.have_user(reseat_sim)
        case "esim":
            case.have_user(install_esim, str(_usable_esim(case).activation_code))


def _usable_esim(case: Case) -> Sim:
    desk = case.desk
    old = _active_sim(case)

    def usable() -> list[Sim]:
        waiting = (sim for sim in case.file.sims if sim.status == "waiting")
        return [sim for sim in waiting if sim.code_expires_on and sim.code_expires_on >= desk.today]

    if desk.rule("SIG-8", bool(usable())):
        return usable()[0]
    esim = write_once(desk, "GEN-6", lambda: case.write(issue_esim, case.line_id), usable)
    assert esim
    if desk.rule("SIG-9", old.kind == "esim" and case.days_since(old.issued_on) <= case.terms.esim_repeat_days):
        case.charge("esim", case.terms.esim_fee)
    return esim


def blocked_sim(case: Case) -> None:
    if case.desk.rule("SIG-3", _shows(case, simulation.SIM_BLOCKED)):
        case.have_user(enter_puk, _active_sim(case).puk)


def chosen_network(case: Case) -> None:
    network = case.look(read_network_settings).network
    if network != "automatic" and case.desk.rule("SIG-4", network != "Corvane" or case.abroad):
        case.have_user(set_network, "automatic")


def network_mode(case: Case) -> None:
    mode = case.look(read_network_settings).network_mode
    too_slow = mode == "3G only" and case.request in ("slow_data", "indoor_calls")
    if mode != "automatic" and case.desk.rule("SIG-5", mode == "2G only" or too_slow):
        case.have_user(set_network_mode, "automatic")


def roaming_bar(case: Case) -> None:
    if not case.line.roaming and case.desk.rule("ROA-1", case.abroad) and case.approved("manager"):
        case.write(set_feature, case.line_id, "roaming", True)


def stale_profile(case: Case) -> None:
    if not _shows(case, simulation.EMERGENCY_ONLY):
        return
    if case.desk.rule("SIG-6", not case.desk.call(test_line, case.line_id).in_step):
        case.write(refresh_line, case.line_id)
    case.have_user(restart_phone)


def known_outage(case: Case, needs_data: bool) -> None:
    outages = case.coverage.outages
    in_the_way = any(not outage.ended_at and (needs_data or outage.affects == "everything") for outage in outages)
    if outages and case.desk.rule("SIG-7", in_the_way):
        case.desk.call(send_notice, case.customer.id, "outage_updates")
        case.blocked_as = "outage"
