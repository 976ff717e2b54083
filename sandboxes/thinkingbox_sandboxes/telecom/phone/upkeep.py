"""Actions on the phone other than changing a setting, such as restarting it or installing an eSIM."""

from dataclasses import dataclass

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.telecom.phone.screens import phone_in, status_of
from thinkingbox_sandboxes.telecom.phone.state import MESSAGES, app_named, handset
from thinkingbox_sandboxes.telecom.tables import ACCESS_POINT, MESSAGE_CENTRE, Report, Sim


@dataclass(frozen=True)
class Receipt:
    report_reference: str


def _typed(code: str) -> str:
    return "".join(filter(str.isalnum, code)).upper()


@tool(writes=True)
def restart_phone(db: Db) -> str:
    """Switch the phone off and on again."""
    phone = phone_in(db)
    device = phone.handset
    if phone.provisioning.in_step:
        device.holds_old_profile = False
    if device.settings_await_restart:
        device.access_point = ACCESS_POINT
        device.message_centre = MESSAGE_CENTRE
        device.settings_await_restart = False
    return "The phone has restarted."


@tool(writes=True)
def reseat_sim(db: Db) -> str:
    """Take the SIM card out, and put it back in."""
    device = handset(db)
    if not device.has_sim_tray:
        raise Refusal("This phone has no SIM tray.")
    device.sim_seated = True
    return "The SIM card is back in."


@tool(writes=True)
def enter_puk(db: Db, code: str) -> str:
    """Type in a SIM's PUK."""
    device = handset(db)
    if not device.sim_id or not device.sim_blocked or not device.sim_seated:
        raise Refusal("The phone is not asking for a PUK.")
    if _typed(code) != db.require(Sim, device.sim_id).puk:
        raise Refusal("Wrong PUK.")
    device.sim_blocked = False
    return "PUK accepted."


@tool(writes=True)
def install_esim(db: Db, code: str) -> str:
    """Add an eSIM by typing in its activation code."""
    device = handset(db)
    if device.has_sim_tray:
        raise Refusal("This phone does not take an eSIM.")
    found = db.find(Sim, line_id=device.line_id, status="waiting", activation_code=_typed(code))
    if not found or (found[0].code_expires_on or db.today) < db.today:
        raise Refusal("This code is not valid, or has expired.")
    for old in db.find(Sim, line_id=device.line_id, status="active"):
        old.status = "retired"
    found[0].status = "active"
    device.sim_id = found[0].id
    return "eSIM added."


@tool(writes=True)
def install_settings(db: Db) -> str:
    """Install settings that the carrier has sent."""
    phone = phone_in(db)
    device = phone.handset
    if not phone.provisioning.settings_sent:
        raise Refusal("No settings have arrived.")
    device.settings_await_restart = (device.access_point, device.message_centre) != (ACCESS_POINT, MESSAGE_CENTRE)
    return "Restart to finish installing." if device.settings_await_restart else "The settings are up to date."


@tool(writes=True)
def reset_network_settings(db: Db) -> str:
    """Put the network settings back to the factory's, and forget all saved Wi-Fi networks."""
    device = handset(db)
    device.network_mode = "automatic"
    device.network = "automatic"
    device.saved_wifi_networks = 0
    device.airplane_mode = device.data_roaming = device.data_saver = device.data_limit = device.vpn = False
    device.mobile_data = device.wifi = True
    return "The network settings have been reset."


@tool(writes=True)
def delete_heard_voicemails(db: Db) -> str:
    """Delete for good the voicemails that have been listened to."""
    handset(db).heard_voicemails = 0
    return "Deleted."


@tool(writes=True)
def text_stop(db: Db, short_code: str) -> str:
    """Text STOP to a short code."""
    device = handset(db)
    if _typed(short_code) != device.subscribed_to:
        return "No reply comes."
    device.subscribed_to = None
    return "The reply says: You have been unsubscribed."


@tool(writes=True)
def send_diagnostic_report(db: Db) -> Receipt:
    """Send the carrier's engineers a report of how the phone is now. It replaces any earlier one."""
    phone = phone_in(db)
    status = status_of(phone)
    picture = phone.picture(app_named(db, MESSAGES))
    tried = [phone.call_out(), phone.call_in(), phone.voicemail(), f"{phone.mbps} Mbps", picture, phone.sharing()]
    readings = [status.signal, *status.icons, phone.handset.network_mode, phone.handset.access_point, *tried]
    earlier = db.find(Report, line_id=phone.line.id)
    report = earlier[0] if earlier else db.insert(Report(line_id=phone.line.id, readings=readings))
    report.readings = readings
    return Receipt(report.id)
