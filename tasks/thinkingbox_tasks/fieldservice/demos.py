"""How demonstrations of the field service domain are worded, and the second reads of DESK-2."""

from collections.abc import Sequence

from thinkingbox import DemoGuide, Step
from thinkingbox.live import call, search_records
from thinkingbox_tasks.shared.live_requests import Row, read_again, read_named_again


def _technicians_day(visit: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    if "day" not in visit or not arguments.keys() & {"day", "slot", "technician_id"}:
        return []
    return [call(search_records, "visit", [f"technician_id={visit['technician_id']}", f"day={visit['day']}"])]


def _ticket(order: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    return read_named_again("TKT", named)


guide = DemoGuide(
    names=dict.fromkeys(["technician", "customer"], "{name} ({id})"),
    actions={
        "refund_invoice": "[refunded|paid back] ${amount} on {invoice_id}",
        "set_extra_credit": "[set|put] the extra credit of {account_id} at ${amount}",
        "amend_contract": (
            "raised the visits on {contract_id} by {add_visits}",
            "extended {contract_id} by {add_days} days",
        ),
        "update_asset": ("put {asset_id} on {contract_id}", "had {asset_id} fed from {fed_by_id}"),
        "retire_asset": "[retired {asset_id}|taken {asset_id} out of use]",
        "set_goods_in": "had the goods for {site_id} taken in at {at_site_id}",
        "record_move": "[entered|recorded] the move from {site_id} to {new_site_id} on {day}",
        "update_order": (
            "[changed|switched] {order_id} to {product_id}",
            "set {order_id} to [ship|leave] on {ship_on}",
            "had {order_id} supplied from {store_id}",
            "[put|booked] {order_id} on {carrier_id}",
            "redirected {order_id} to {site_id}",
        ),
        "cancel_order": "cancelled {order_id}",
        "update_portal_link": "pointed {link_id} at {site_id}",
        "reduce_purchase": "[cut|reduced] {purchase_id} to {quantity}",
        "reduce_purchase quantity=0": "cancelled {purchase_id}",
        "transfer_stock": "[arranged|booked] a transfer of {product_id} (quantity {quantity}) from {from_id} to {to_id}",
        "update_visit": (
            "[moved|rebooked] {visit_id} to {day}",
            "put {visit_id} in the {slot} slot",
            "[given|assigned] {visit_id} to {technician_id}",
            "had {visit_id} take its parts from {parts_from_id}",
            "switched {visit_id} to {kit_id}",
        ),
        "cancel_visit": "cancelled {visit_id}",
        "add_absence": "[entered|recorded] leave for {technician_id} from {first_day} to {last_day}",
        "set_mentor": "made {mentor_id} the mentor of {technician_id}",
        "update_loan": ("set {loan_id} to end on {last_day}", "given {loan_id} {unit_id}"),
    },
    values={"slot=am": "morning", "slot=pm": "afternoon"},
    read_before={"refund_invoice": read_again, "cancel_order": _ticket},
    read_after={"update_visit": _technicians_day},
)
