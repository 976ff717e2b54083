"""How demonstrations of the clinic domain are worded, and the second reads of its handbook."""

from collections.abc import Sequence

from thinkingbox import DemoGuide, Step
from thinkingbox.live import call, search_records
from thinkingbox_tasks.shared.live_requests import Row, read_named_again


def _rooms_day(booking: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    if "day" not in arguments:
        return []
    return [call(search_records, "appointment", [f"room_id={booking['room_id']}", f"day={booking['day']}"])]


def _messages(booking: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    if not booking["id"].startswith("APT-"):
        return []
    return [call(search_records, "message", [f"booking_id={booking['id']}"]), *read_named_again("MSG", named)]


def _messages_if_handed_over(booking: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    return _messages(booking, arguments, named) if "clinician_id" in arguments else []


_BOOKING_CHANGES = (
    "[given|handed] {booking_id} to {clinician_id}",
    "[moved|switched] {booking_id} to {room_id}",
    "made {helper_id} the helper on {booking_id}",
)

_HARMS = {
    "no_device": "{row} would have had no device to use",
    "device_in_use": "{row} would have found its device in use",
    "service_due": "{row} would have needed a device that was due for service",
    "no_tray": "{row} would have had no sterile tray",
    "unqualified": "{row} would have had a clinician without the right skill",
    "double_booked": "{row} would have clashed with another booking",
    "no_session": "{row} would have had no clinic session to go in",
    "session_full": "{row} would have found its session full",
    "unsupervised": "{row} would have fallen in a session with no supervisor",
    "room_closed": "{row} would have found its room closed",
    "no_access": "{row} would have been in a room that isn't step-free",
    "no_interpreter": "{row} would have had no interpreter",
    "no_shuttle": "{row} would have lost its shuttle, for lack of riders",
    "no_seat": "{row} would have had no seat on the shuttle",
    "not_covered": "{row} would have fallen outside its authorisation",
    "no_visits_left": "{row} would have had no authorised visits left",
    "sample_spoiled": "{row} would have had no lab run for its sample",
    "too_soon": "{row} would have come too soon after the visit before it",
    "no_stock": "{row} would have been short of stock",
    "no_companion": "{row} would have been short of the product that's given with it",
    "store_closed": "{row} would have found its store closed",
    "store_full": "{row} would have found no room in the store",
    "no_cold_box": "{row} would have had no cold box",
}

guide = DemoGuide(
    names=dict.fromkeys(["clinician", "patient", "product", "interpreter"], "{name} ({id})"),
    actions={
        "update_booking": ("[moved|rebooked] {booking_id} to {day}< at {hour:02}:00>", *_BOOKING_CHANGES),
        "update_booking day=None": ("[moved|rebooked] {booking_id} to {hour:02}:00", *_BOOKING_CHANGES),
        "assign_resource": "[assigned|allocated] {resource_id} to {booking_id}",
        "change_product": "changed the product on {booking_id} to {product_id}",
        "cancel_booking": "cancelled {booking_id}",
        "add_closure": "[entered|recorded] a closure of {subject_id} from {first_day} to {last_day}",
        "set_supervisor": "made {supervisor_id} the supervisor of {session_id}",
        "close_referral": "closed {referral_id}",
        "extend_authorisation": (
            "added {visits} {visits:visit/visits} to {authorisation_id}",
            "extended {authorisation_id} by {days} {days:day/days}",
        ),
        "refund_prepayment": "[refunded|paid back] ${amount} on {prepayment_id}",
        "transfer_stock": (
            "[arranged|booked] a transfer of {packs} {packs:pack/packs} of {product_id} "
            "from {from_id} to {to_id} for {day}"
        ),
        "update_delivery": (
            "moved {delivery_id} to {next_on}",
            "redirected {delivery_id} to {to_id}",
            "had {delivery_id} sent from {from_id}",
        ),
        "stop_delivery": "stopped {delivery_id}",
        "quarantine_lot": "[quarantined {lot_id}|put {lot_id} in quarantine]",
        "set_steriliser": "sent the trays of {tray_set_id} to {steriliser_id}",
    },
    harms=_HARMS,
    read_before={"cancel_booking": _messages, "update_booking": _messages_if_handed_over},
    read_after={"update_booking": _rooms_day},
)
