"""Causes that keep calls from arriving, from being clear, or from reaching voicemail."""

from thinkingbox_sandboxes.telecom.phone.checks import try_voicemail
from thinkingbox_sandboxes.telecom.phone.screens import read_call_settings, read_network_settings
from thinkingbox_sandboxes.telecom.phone.simulation import MAILBOX_FULL
from thinkingbox_sandboxes.telecom.phone.switches import (
    set_blocked,
    set_do_not_disturb,
    set_forward_all_calls,
    set_unanswered_calls,
    set_wifi,
    set_wifi_calling,
)
from thinkingbox_sandboxes.telecom.phone.upkeep import delete_heard_voicemails
from thinkingbox_sandboxes.telecom.tools.accounts import set_feature
from thinkingbox_tasks.telecom.procedure.case import Case


def incoming_bar(case: Case) -> None:
    if not case.line.incoming_calls and case.desk.rule("CAL-1", _is_incoming(case)) and case.approved("manager"):
        case.write(set_feature, case.line_id, "incoming_calls", True)


def forwarding(case: Case) -> None:
    if case.look(read_call_settings).forward_all_calls and case.desk.rule("CAL-2", _is_incoming(case)):
        case.have_user(set_forward_all_calls, False)


def _is_incoming(case: Case) -> bool:
    return case.request in ("missed_calls", "voicemail")


def do_not_disturb(case: Case) -> None:
    when = case.look(read_call_settings).do_not_disturb
    if when != "off" and case.desk.rule("CAL-3", when == "always" and case.request == "missed_calls"):
        case.have_user(set_do_not_disturb, "off")


def blocked_contact(case: Case) -> None:
    for name in case.look(read_call_settings).blocked_contacts:
        if case.desk.rule("CAL-4", name == case.desk.ask("contact")):
            case.have_user(set_blocked, name, False)


def wifi_calling(case: Case) -> None:
    if not case.desk.rule("CAL-5", case.area.indoor_coverage == "weak"):
        return
    if not case.line.wifi_calling:
        case.write(set_feature, case.line_id, "wifi_calling", True)
    if not case.look(read_network_settings).wifi:
        case.have_user(set_wifi, True)
    if not case.look(read_call_settings).wifi_calling:
        case.have_user(set_wifi_calling, True)


def voicemail_feature(case: Case) -> None:
    if case.desk.rule("VML-1", not case.line.voicemail):
        case.write(set_feature, case.line_id, "voicemail", True)


def unanswered_calls(case: Case) -> None:
    if case.desk.rule("VML-2", case.look(read_call_settings).unanswered_calls != "voicemail"):
        case.have_user(set_unanswered_calls, "voicemail")


def full_mailbox(case: Case) -> None:
    if case.desk.rule("VML-3", case.look(try_voicemail) == MAILBOX_FULL):
        case.have_user(delete_heard_voicemails)
