"""The phone's settings. Each can be put back as it was, and then leaves no trace."""

from thinkingbox import Db, tool
from thinkingbox_sandboxes.telecom.phone.state import (
    Band,
    Network,
    NetworkMode,
    Quiet,
    Unanswered,
    app_named,
    contact_named,
    handset,
)


def _shown(setting: str, on: bool) -> str:
    return f"{setting}: {'on' if on else 'off'}"


@tool(writes=True)
def set_airplane_mode(db: Db, on: bool) -> str:
    """Switch airplane mode on or off."""
    handset(db).airplane_mode = on
    return _shown("Airplane mode", on)


@tool(writes=True)
def set_network_mode(db: Db, mode: NetworkMode) -> str:
    """Choose which generations of network the phone may use."""
    handset(db).network_mode = mode
    return f"Network mode: {mode}"


@tool(writes=True)
def set_network(db: Db, network: Network) -> str:
    """Choose a carrier's network by hand, or let the phone choose."""
    handset(db).network = network
    return f"Network: {network}"


@tool(writes=True)
def set_wifi(db: Db, on: bool) -> str:
    """Switch Wi-Fi on or off."""
    handset(db).wifi = on
    return _shown("Wi-Fi", on)


@tool(writes=True)
def set_mobile_data(db: Db, on: bool) -> str:
    """Switch mobile data on or off."""
    handset(db).mobile_data = on
    return _shown("Mobile data", on)


@tool(writes=True)
def set_data_roaming(db: Db, on: bool) -> str:
    """Switch data roaming on or off."""
    handset(db).data_roaming = on
    return _shown("Data roaming", on)


@tool(writes=True)
def set_data_saver(db: Db, on: bool) -> str:
    """Switch data saver on or off."""
    handset(db).data_saver = on
    return _shown("Data saver", on)


@tool(writes=True)
def set_data_limit(db: Db, on: bool) -> str:
    """Switch the phone's own monthly data limit on or off."""
    handset(db).data_limit = on
    return _shown("Data limit", on)


@tool(writes=True)
def set_vpn(db: Db, on: bool) -> str:
    """Switch the VPN on or off."""
    handset(db).vpn = on
    return _shown("VPN", on)


@tool(writes=True)
def set_hotspot(db: Db, on: bool) -> str:
    """Switch the hotspot on or off."""
    handset(db).hotspot = on
    return _shown("Hotspot", on)


@tool(writes=True)
def set_hotspot_band(db: Db, band: Band) -> str:
    """Choose the hotspot's band."""
    handset(db).hotspot_band = band
    return f"Hotspot band: {band}"


@tool(writes=True)
def set_wifi_calling(db: Db, on: bool) -> str:
    """Switch Wi-Fi calling on or off."""
    handset(db).wifi_calling = on
    return _shown("Wi-Fi calling", on)


@tool(writes=True)
def set_do_not_disturb(db: Db, when: Quiet) -> str:
    """Choose when do not disturb is on."""
    handset(db).do_not_disturb = when
    return f"Do not disturb: {when}"


@tool(writes=True)
def set_forward_all_calls(db: Db, on: bool) -> str:
    """Switch the forwarding of all calls to another number on or off."""
    handset(db).forward_all_calls = on
    return _shown("Forward all calls", on)


@tool(writes=True)
def set_unanswered_calls(db: Db, to: Unanswered) -> str:
    """Choose what happens to a call that is not answered."""
    handset(db).unanswered_calls = to
    return f"Unanswered calls: {to}"


@tool(writes=True)
def set_app_data(db: Db, app: str, on: bool) -> str:
    """Let an app, given by name, use mobile data, or stop it."""
    found = app_named(db, app)
    found.mobile_data = on
    return _shown(f"Mobile data for {found.name}", on)


@tool(writes=True)
def set_blocked(db: Db, contact: str, blocked: bool) -> str:
    """Block or unblock a contact, given by name."""
    found = contact_named(db, contact)
    found.blocked = blocked
    return f"{found.name}: {'blocked' if blocked else 'not blocked'}"
