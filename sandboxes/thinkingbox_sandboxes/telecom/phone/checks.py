"""Tests that the customer can run on the phone. None of them changes anything."""

from dataclasses import dataclass

from thinkingbox import Db, tool
from thinkingbox_sandboxes.telecom.phone.screens import phone_in
from thinkingbox_sandboxes.telecom.phone.state import MESSAGES, app_named, contact_named, handset

FAILED = "Failed"


@dataclass(frozen=True)
class Speed:
    download_mbps: int


@dataclass(frozen=True)
class SelfTest:
    sim_card: str
    antenna: str


@tool()
def try_calling(db: Db) -> str:
    """Make a free test call."""
    return phone_in(db).call_out()


@tool()
def try_being_called(db: Db, contact: str) -> str:
    """Have one of the phone's contacts, given by name, ring it."""
    return phone_in(db).call_in(contact_named(db, contact))


@tool()
def try_voicemail(db: Db) -> str:
    """Have someone ring the phone and try to leave a message."""
    return phone_in(db).voicemail()


@tool()
def try_web_page(db: Db) -> str:
    """Open a web page over mobile data, bypassing Wi-Fi."""
    return phone_in(db).web_page()


@tool()
def try_speed_test(db: Db) -> Speed:
    """Measure the speed of mobile data, bypassing Wi-Fi."""
    return Speed(phone_in(db).mbps)


@tool()
def try_app(db: Db, app: str) -> str:
    """Open an app, given by name, over mobile data, bypassing Wi-Fi."""
    return phone_in(db).app(app_named(db, app))


@tool()
def try_picture_message(db: Db) -> str:
    """Send a free test picture from the Messages app."""
    return phone_in(db).picture(app_named(db, MESSAGES))


@tool()
def try_hotspot(db: Db) -> str:
    """Try to get another device online through the phone's hotspot."""
    return phone_in(db).sharing()


@tool()
def run_self_test(db: Db) -> SelfTest:
    """Run the phone's test of its own hardware."""
    device = handset(db)
    if device.airplane_mode:
        return SelfTest("Not tested", "Not tested")
    sim_card = "Not found"
    if device.sim_id and device.sim_seated:
        sim_card = FAILED if device.sim_damaged else "Passed"
    return SelfTest(sim_card, FAILED if device.antenna_broken else "Passed")
