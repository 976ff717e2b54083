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
    "[put|placed] {booking_id} in {room_id}",
    "made {helper_id} the helper on {booking_id}",
)

guide = DemoGuide(
    names=dict.fromkeys(["clinician", "patient"], "{name} ({id})"),
    actions={
        "update_booking": ("[moved|rebooked] {booking_id} to {day}< at {hour:02}:00>", *_BOOKING_CHANGES),
        "update_booking day=None": ("[moved|rebooked] {booking_id} to {hour:02}:00", *_BOOKING_CHANGES),
        "assign_resource": "[switched|moved] {booking_id} to {resource_id}",
        "change_product": "changed the product on {booking_id} to {product_id}",
        "cancel_booking": "cancelled {booking_id}",
        "add_closure": "[entered|recorded] a closure of {subject_id} from {first_day} to {last_day}",
        "set_supervisor": "made {supervisor_id} the supervisor of {session_id}",
        "close_referral": "closed {referral_id}",
        "extend_authorisation": (
            "raised the visits on {authorisation_id} by {visits}",
            "extended {authorisation_id} by {days} days",
        ),
        "refund_prepayment": "[refunded|paid back] ${amount} on {prepayment_id}",
        "transfer_stock": "[arranged|booked] a transfer of {product_id} (packs: {packs}) from {from_id} to {to_id} for {day}",
        "update_delivery": (
            "moved {delivery_id} to {next_on}",
            "redirected {delivery_id} to {to_id}",
            "had {delivery_id} sent from {from_id}",
        ),
        "stop_delivery": "stopped {delivery_id}",
        "quarantine_lot": "[quarantined {lot_id}|put {lot_id} in quarantine]",
        "set_steriliser": "sent the trays of {tray_set_id} to {steriliser_id}",
    },
    read_before={"cancel_booking": _messages, "update_booking": _messages_if_handed_over},
    read_after={"update_booking": _rooms_day},
)
