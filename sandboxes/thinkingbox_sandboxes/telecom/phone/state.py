"""The phone and where it is. A task has one of each, and no row counts or dates what the customer merely tries."""

from typing import Literal

from sqlmodel import Field

from thinkingbox import Db, Refusal
from thinkingbox_sandboxes.telecom.tables import ACCESS_POINT, MESSAGE_CENTRE, Carrier

NetworkMode = Literal["automatic", "4G only", "3G only", "2G only"]
Network = Literal["automatic", "Corvane", "Ostrel"]
Quiet = Literal["off", "nights only", "always"]
Unanswered = Literal["voicemail", "keep ringing"]
Band = Literal["2.4 GHz", "5 GHz"]
MESSAGES = "Messages"


class Handset(Carrier, table=True):
    prefix = "HND"
    line_id: str = Field(foreign_key="line.id")
    model: str
    has_sim_tray: bool = True
    sim_id: str | None = Field(default=None, foreign_key="sim.id")
    sim_seated: bool = True
    sim_blocked: bool = False
    sim_damaged: bool = False
    antenna_broken: bool = False
    holds_old_profile: bool = False

    airplane_mode: bool = False
    network_mode: NetworkMode = "automatic"
    network: Network = "automatic"
    wifi: bool = True
    saved_wifi_networks: int

    mobile_data: bool = True
    data_roaming: bool = False
    data_saver: bool = False
    data_limit: bool = False
    data_limit_mb: int = 80_000
    vpn: bool = False
    vpn_is_employers: bool = False
    access_point: str = ACCESS_POINT
    message_centre: str = MESSAGE_CENTRE
    settings_await_restart: bool = False
    hotspot: bool = False
    hotspot_band: Band = "2.4 GHz"

    wifi_calling: bool = False
    do_not_disturb: Quiet = "off"
    forward_all_calls: bool = False
    unanswered_calls: Unanswered = "voicemail"
    heard_voicemails: int
    subscribed_to: str | None = None
    """The short code of a premium text service."""


class App(Carrier, table=True):
    prefix = "APP"
    name: str
    adults_only: bool = False
    mobile_data: bool = True


class PhoneContact(Carrier, table=True):
    prefix = "CON"
    name: str
    blocked: bool = False


class Surroundings(Carrier, table=True):
    prefix = "SUR"
    area_id: str = Field(foreign_key="area.id")
    indoors: bool = False
    mast: Literal["sound", "overloaded", "no_data", "down"] = "sound"
    """The nearest one. Its faults are those that nobody has reported yet."""
    other_device_has_5ghz: bool = True


def handset(db: Db) -> Handset:
    return db.find(Handset)[0]


def app_named(db: Db, name: str) -> App:
    for app in db.find(App):
        if app.name.casefold() == name.strip().casefold():
            return app
    raise Refusal("The phone has no app of that name.")


def contact_named(db: Db, name: str) -> PhoneContact:
    for contact in db.find(PhoneContact):
        if contact.name.casefold() == name.strip().casefold():
            return contact
    raise Refusal("The phone has no contact of that name.")
