"""How the phone behaves, as a pure function of its settings, its line and the network where it is.

Each service fails at the first thing in its way and shows only that, which is how one fault hides another.
"""

from dataclasses import dataclass

from thinkingbox_sandboxes.telecom.phone.state import App, Handset, PhoneContact, Surroundings
from thinkingbox_sandboxes.telecom.tables import (
    ACCESS_POINT,
    MESSAGE_CENTRE,
    Area,
    Line,
    Outage,
    Plan,
    Provisioning,
    Purchase,
)

AIRPLANE = "Airplane mode"
NO_SIM = "No SIM"
SIM_BLOCKED = "SIM blocked: enter PUK"
NO_SERVICE = "No service"
EMERGENCY_ONLY = "Emergency calls only"
CLEAR = "The call connects, and the sound is clear."
CHOPPY = "The call connects, but the sound keeps breaking up."
PAGE_LOADS = "The page loads."
APP_LOADS = "The app loads."
SENT = "The picture is sent."
RINGS = "The phone rings."
MESSAGE_LEFT = "The caller hears the greeting and leaves a message."
MAILBOX_FULL = "The caller hears that the mailbox is full."
SHARING = "The other device joins and gets online."
NOT_FOUND = "The other device cannot find the hotspot."
MAILBOX_SIZE = 30

_UNREACHABLE = "The caller hears that the number cannot be reached."
_ELSEWHERE = "The caller hears ringing, but this phone stays silent."
_MBPS = {"5G": 148, "4G": 62, "3G": 3}


@dataclass(frozen=True)
class Phone:
    handset: Handset
    surroundings: Surroundings
    area: Area
    line: Line
    provisioning: Provisioning
    plan: Plan
    addons: list[Purchase]
    """The add-ons that are in force today."""
    outages: list[Outage]
    """The outages that are going on in the area."""

    @property
    def abroad(self) -> bool:
        return self.area.zone != "home"

    @property
    def generation(self) -> str:
        return "5G" if self.handset.network_mode == "automatic" else self.handset.network_mode.removesuffix(" only")

    @property
    def weak_signal(self) -> bool:
        return self.surroundings.indoors and self.area.indoor_coverage == "weak"

    @property
    def at_data_limit(self) -> bool:
        return self.handset.data_limit and self.line.data_used_mb >= self.handset.data_limit_mb

    @property
    def calls_over_wifi(self) -> bool:
        return self.handset.wifi and self.handset.wifi_calling and self.line.wifi_calling

    @property
    def off_network(self) -> str | None:
        """The text that the status bar shows in place of a network, or None if the phone is on one."""
        handset = self.handset
        if handset.airplane_mode:
            return AIRPLANE
        if not handset.sim_id or not handset.sim_seated or handset.sim_damaged:
            return NO_SIM
        if handset.sim_blocked:
            return SIM_BLOCKED
        if not self._finds_a_mast:
            return NO_SERVICE
        return None if self._is_admitted else EMERGENCY_ONLY

    @property
    def _finds_a_mast(self) -> bool:
        handset = self.handset
        tuned = handset.network == "automatic" or (handset.network == "Corvane" and not self.abroad)
        on_air = self.surroundings.mast != "down" and all(outage.affects != "everything" for outage in self.outages)
        return tuned and on_air and self.generation in _MBPS and not handset.antenna_broken

    @property
    def _is_admitted(self) -> bool:
        line = self.line
        barred = line.suspension or line.handset_blocklisted or (self.abroad and not line.roaming)
        return not barred and self.provisioning.in_step and not self.handset.holds_old_profile

    @property
    def _used_up(self) -> bool:
        allowance = self.plan.data_mb + sum(addon.data_mb or 0 for addon in self.addons)
        return not self.abroad and self.line.data_used_mb >= allowance

    @property
    def online(self) -> bool:
        handset = self.handset
        if self.off_network or self.outages or self.surroundings.mast == "no_data":
            return False
        if not handset.mobile_data or self.at_data_limit or handset.access_point != ACCESS_POINT:
            return False
        if self.abroad:
            zones = {self.plan.included_zone, *(addon.zone for addon in self.addons)}
            return handset.data_roaming and self.area.zone in zones
        return not (self._used_up and self.plan.when_used_up == "stops")

    @property
    def mbps(self) -> int:
        """The download speed, which the tightest bottleneck sets."""
        if not self.online:
            return 0
        handset = self.handset
        bottlenecks = [
            (1, self._used_up),
            (5, handset.data_saver),
            (7, handset.vpn and not handset.vpn_is_employers),
            (9, self.surroundings.mast == "overloaded"),
        ]
        return min([_MBPS[self.generation], *(speed for speed, applies in bottlenecks if applies)])

    def call_out(self) -> str:
        if self.off_network:
            return "The call fails."
        poor_radio = self.generation == "3G" or self.surroundings.mast == "overloaded"
        return CHOPPY if poor_radio or (self.weak_signal and not self.calls_over_wifi) else CLEAR

    def call_in(self, caller: PhoneContact | None = None) -> str:
        silenced = self.handset.do_not_disturb == "always" or (caller is not None and caller.blocked)
        return self._unreached_message or (_ELSEWHERE if silenced else RINGS)

    def voicemail(self) -> str:
        if self._unreached_message:
            return self._unreached_message
        if not self.line.voicemail or self.handset.unanswered_calls != "voicemail":
            return "The call rings out, with no greeting."
        return MAILBOX_FULL if self.handset.heard_voicemails >= MAILBOX_SIZE else MESSAGE_LEFT

    @property
    def _unreached_message(self) -> str | None:
        if self.off_network or not self.line.incoming_calls:
            return _UNREACHABLE
        if self.handset.forward_all_calls:
            return _ELSEWHERE
        return None if self.provisioning.routes_incoming_calls else _UNREACHABLE

    def web_page(self) -> str:
        return PAGE_LOADS if self.online else "The page does not load."

    def app(self, app: App) -> str:
        filtered = app.adults_only and self.line.content_filter
        return APP_LOADS if self.online and app.mobile_data and not filtered else "The app says that it is offline."

    def picture(self, messages: App) -> str:
        set_up = self.line.picture_messages and self.handset.message_centre == MESSAGE_CENTRE
        return SENT if self.online and messages.mobile_data and set_up else "The picture is not sent."

    def sharing(self) -> str:
        handset = self.handset
        if not handset.hotspot or (handset.hotspot_band == "5 GHz" and not self.surroundings.other_device_has_5ghz):
            return NOT_FOUND
        shares = self.online and self.plan.hotspot and not handset.data_saver
        return SHARING if shares else "The other device joins, but has no internet."
