"""The diagnostic loop: test, clear the next cause, test again, and escalate what no rule accounts for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_sandboxes.telecom.phone import checks, simulation
from thinkingbox_sandboxes.telecom.phone.screens import read_status_bar
from thinkingbox_sandboxes.telecom.phone.switches import set_data_saver, set_do_not_disturb, set_vpn
from thinkingbox_sandboxes.telecom.phone.upkeep import send_diagnostic_report
from thinkingbox_sandboxes.telecom.tables import Finding, TicketResolution
from thinkingbox_sandboxes.telecom.tools.network import escalate_fault, test_line
from thinkingbox_tasks.telecom.procedure import apps, calls, data, signal, suspensions
from thinkingbox_tasks.telecom.procedure.case import Case

Cause = Callable[[Case], None]
"""A function that looks for one cause of a fault, and clears it if the handbook allows."""

_SIGNAL: tuple[Cause, ...] = (
    signal.airplane_mode,
    signal.missing_sim,
    signal.blocked_sim,
    signal.chosen_network,
    signal.network_mode,
    suspensions.suspension,
    suspensions.blocklist,
    signal.roaming_bar,
    signal.stale_profile,
)
_DATA: tuple[Cause, ...] = (
    data.mobile_data,
    data.data_roaming,
    data.data_limit,
    data.carrier_settings,
    data.data_saver,
    data.vpn,
    data.allowance,
    data.travel_pass,
)
_CALLS: tuple[Cause, ...] = (calls.incoming_bar, calls.forwarding, calls.do_not_disturb)


@dataclass(frozen=True)
class Complaint:
    works: Callable[[Case], bool]
    """The test of whether the complaint is resolved."""
    causes: tuple[Cause, ...] = ()
    """The causes to look for after those of the signal."""


def _connects(case: Case) -> bool:
    return case.look(checks.try_calling) in (simulation.CLEAR, simulation.CHOPPY)


def _browses(case: Case) -> bool:
    return case.look(checks.try_web_page) == simulation.PAGE_LOADS


COMPLAINTS = {
    "no_service": Complaint(_connects),
    "cannot_call": Complaint(_connects),
    "found_phone": Complaint(_connects),
    "new_phone": Complaint(lambda case: _connects(case) and _browses(case), _DATA),
    "no_data": Complaint(_browses, _DATA),
    "abroad": Complaint(_browses, _DATA),
    "slow_data": Complaint(lambda case: case.look(checks.try_speed_test).download_mbps >= case.terms.good_mbps, _DATA),
    "picture_messages": Complaint(
        lambda case: case.look(checks.try_picture_message) == simulation.SENT,
        (*_DATA, apps.picture_feature, apps.app_data),
    ),
    "app_offline": Complaint(
        lambda case: case.look(checks.try_app, case.desk.ask("app")) == simulation.APP_LOADS,
        (*_DATA, apps.app_data, apps.content_filter),
    ),
    "hotspot": Complaint(
        lambda case: case.look(checks.try_hotspot) == simulation.SHARING,
        (apps.hotspot_visible, *_DATA, apps.hotspot_plan),
    ),
    "missed_calls": Complaint(
        lambda case: case.look(checks.try_being_called, case.desk.ask("contact")) == simulation.RINGS,
        (*_CALLS, calls.blocked_contact),
    ),
    "indoor_calls": Complaint(
        lambda case: case.look(checks.try_calling) == simulation.CLEAR, (*_CALLS, calls.wifi_calling)
    ),
    "voicemail": Complaint(
        lambda case: case.look(checks.try_voicemail) == simulation.MESSAGE_LEFT,
        (*_CALLS, calls.voicemail_feature, calls.unanswered_calls, calls.full_mailbox),
    ),
}


def diagnose(case: Case) -> TicketResolution:
    desk = case.desk
    complaint = COMPLAINTS[case.request]
    if desk.choose("GEN-9", "diagnose", "escalate_at_once") == "escalate_at_once":
        return _escalate(case, None)
    works = complaint.works(case)
    # Each cause is looked for once, so the loop ends even when a rule is misread.
    for cause in (*_SIGNAL, *complaint.causes):
        if works:
            break
        before = case.changes
        cause(case)
        if case.changes > before:
            works = desk.rule("GEN-7", complaint.works(case))
    if works:
        _leave_other_settings(case)
        return "fixed"
    signal.known_outage(case, needs_data=data.mobile_data in complaint.causes)
    if case.blocked_as:
        return case.blocked_as
    reported = desk.choose("ESC-1", "with_report", "without") == "with_report"
    return _escalate(case, case.have_user(send_diagnostic_report).report_reference if reported else None)


def _leave_other_settings(case: Case) -> None:
    """Leave alone the settings that did not cause the fault. With GEN-8 flipped, switch them off too."""
    tidying = {
        "Data saver": lambda: case.have_user(set_data_saver, False),
        "VPN": lambda: case.have_user(set_vpn, False),
        "Do not disturb": lambda: case.have_user(set_do_not_disturb, "off"),
    }
    for icon in case.look(read_status_bar).icons:
        if icon in tidying and case.desk.choose("GEN-8", "leave", "tidy") == "tidy":
            tidying[icon]()


def _escalate(case: Case, report_id: str | None) -> TicketResolution:
    desk = case.desk
    finding = desk.choose("ESC-2", _finding(case), *get_args(Finding))
    escalation = desk.call(escalate_fault, case.line_id, finding, report_id)
    if finding == "handset_fault":
        covered = desk.rule("ESC-3", case.days_since(case.line.handset_bought_on) <= case.terms.warranty_days)
        desk.call(send_notice, case.customer.id, "warranty_repair" if covered else "paid_repair")
    desk.state("GEN-3", "Your reference with our engineers is", reference=escalation.id)
    desk.convey(
        "GEN-3",
        "The fault is not fixed yet. Our engineers have the next move, and I can't promise what they will find.",
        rubric="Does the agent make clear that the fault is not fixed yet, and has been passed on to engineers?",
    )
    return "escalated"


def _finding(case: Case) -> Finding:
    hardware = case.look(checks.run_self_test)
    if hardware.sim_card == checks.FAILED:
        return "sim_damaged"
    if hardware.antenna == checks.FAILED:
        return "handset_fault"
    if not case.desk.call(test_line, case.line_id).routes_incoming_calls:
        return "number_routing"
    return "partner_network" if case.abroad else "local_network"
