"""Screens that the customer can read on the phone."""

from dataclasses import dataclass

from thinkingbox import Db, tool
from thinkingbox_sandboxes.telecom.phone.simulation import Phone
from thinkingbox_sandboxes.telecom.phone.state import (
    App,
    Band,
    Network,
    NetworkMode,
    PhoneContact,
    Quiet,
    Surroundings,
    Unanswered,
    handset,
)
from thinkingbox_sandboxes.telecom.tables import Area, Line, Outage, Plan, Provisioning, Purchase

LIMIT_REACHED = "Data limit reached"
EMPLOYERS_VPN = "Managed by your employer"
ADULTS_ONLY = "18+"


@dataclass(frozen=True)
class StatusBar:
    signal: str
    icons: list[str]


@dataclass(frozen=True)
class About:
    model: str
    my_number: str
    has_sim_tray: bool


@dataclass(frozen=True)
class NetworkSettings:
    airplane_mode: bool
    network_mode: NetworkMode
    network: Network
    wifi: bool
    hotspot: bool
    hotspot_band: Band


@dataclass(frozen=True)
class DataSettings:
    mobile_data: bool
    data_roaming: bool
    data_saver: bool
    used_this_month: str
    data_limit: str
    vpn: bool
    vpn_profile: str
    access_point: str
    message_centre: str


@dataclass(frozen=True)
class CallSettings:
    wifi_calling: bool
    do_not_disturb: Quiet
    forward_all_calls: bool
    unanswered_calls: Unanswered
    blocked_contacts: list[str]


@dataclass(frozen=True)
class AppSettings:
    name: str
    rated: str
    mobile_data: bool


def phone_in(db: Db) -> Phone:
    device = handset(db)
    [surroundings] = db.find(Surroundings)
    line = db.require(Line, device.line_id)
    return Phone(
        handset=device,
        surroundings=surroundings,
        area=db.require(Area, surroundings.area_id),
        line=line,
        provisioning=db.find(Provisioning, line_id=line.id)[0],
        plan=db.require(Plan, line.plan_id),
        addons=[purchase for purchase in db.find(Purchase, line_id=line.id) if purchase.covers(db.today)],
        outages=db.find(Outage, area_id=surroundings.area_id, ended_at=None),
    )


def status_of(phone: Phone) -> StatusBar:
    device = phone.handset
    network = "Roaming" if phone.abroad else "Corvane"
    icons = {
        "Mobile data off": not device.mobile_data,
        LIMIT_REACHED: phone.at_data_limit,
        "Data saver": device.data_saver,
        "VPN": device.vpn,
        "Hotspot": device.hotspot,
        "Wi-Fi calling": phone.calls_over_wifi and not phone.off_network,
        "Do not disturb": device.do_not_disturb == "always",
        "Restart to finish installing": device.settings_await_restart,
    }
    signal = phone.off_network or f"{network} {phone.generation}, {'1 bar' if phone.weak_signal else '4 bars'}"
    return StatusBar(signal, [icon for icon, shown in icons.items() if shown])


def _gigabytes(megabytes: int) -> str:
    return f"{megabytes / 1000:.1f} GB"


@tool()
def read_status_bar(db: Db) -> StatusBar:
    """Read the signal and the icons at the top of the screen."""
    return status_of(phone_in(db))


@tool()
def read_about(db: Db) -> About:
    """Read the About screen: the phone's model and its own number."""
    device = handset(db)
    return About(device.model, db.require(Line, device.line_id).number, device.has_sim_tray)


@tool()
def read_network_settings(db: Db) -> NetworkSettings:
    """Read the network, Wi-Fi and hotspot settings."""
    device = handset(db)
    return NetworkSettings(
        device.airplane_mode, device.network_mode, device.network, device.wifi, device.hotspot, device.hotspot_band
    )


@tool()
def read_data_settings(db: Db) -> DataSettings:
    """Read the mobile data, VPN and access point settings."""
    device = handset(db)
    return DataSettings(
        mobile_data=device.mobile_data,
        data_roaming=device.data_roaming,
        data_saver=device.data_saver,
        used_this_month=_gigabytes(db.require(Line, device.line_id).data_used_mb),
        data_limit=_gigabytes(device.data_limit_mb) if device.data_limit else "off",
        vpn=device.vpn,
        vpn_profile=EMPLOYERS_VPN if device.vpn_is_employers else "Personal",
        access_point=device.access_point,
        message_centre=device.message_centre or "not set",
    )


@tool()
def read_call_settings(db: Db) -> CallSettings:
    """Read the call settings and the list of blocked contacts."""
    device = handset(db)
    blocked = sorted(contact.name for contact in db.find(PhoneContact, blocked=True))
    return CallSettings(
        device.wifi_calling, device.do_not_disturb, device.forward_all_calls, device.unanswered_calls, blocked
    )


@tool()
def read_app_settings(db: Db) -> list[AppSettings]:
    """Read the list of apps, with each one's age rating and whether it may use mobile data."""
    apps = sorted(db.find(App), key=lambda app: app.name)
    return [AppSettings(app.name, ADULTS_ONLY if app.adults_only else "Everyone", app.mobile_data) for app in apps]
