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


_HARMS = {
    "site_shut": "{row} would have found the site shut",
    "asset_retired": "{row} would have been for a machine that's retired",
    "feed_stopped": "{row} would have clashed with the repair of the machine that feeds it",
    "out_of_order": "{row} would have come before the job that has to be done first",
    "wrong_territory": "{row} would have had a technician from another territory",
    "absent": "{row} would have fallen on a day when its technician is away",
    "no_mentor": "{row} would have fallen on a day when its technician's mentor is away",
    "uncertified": "{row} would have had a technician who isn't certified for it",
    "not_cleared": "{row} would have had a technician who isn't cleared for the site",
    "double_booked": "{row} would have clashed with another of its technician's jobs",
    "week_full": "{row} would have gone beyond its technician's full week",
    "too_much_driving": "{row} would have gone beyond its technician's driving limit",
    "kit_unusable": "{row} would have had no usable kit",
    "kit_in_use": "{row} would have found its kit out on another job",
    "part_out_of_reach": "{row} would have had its part out of reach",
    "no_part": "{row} would have had no part",
    "contract_ended": "{row} would have fallen after its contract ends",
    "contract_lapsed": "{row} would have lost its contract, which would cover too few machines",
    "no_visits_left": "{row} would have had no visits left on its contract",
    "unfed": "{row} would have stopped, with nothing to feed it",
    "overloaded": "{row} would have had too many machines to feed",
    "no_unit": "{row} would have found its unit still out on another loan",
    "no_cover": "{row} would have ended before the repair, and left the customer with no machine",
    "late": "{row} would have been held up by a late delivery",
    "cancelled": "{row} would have been waiting for a cancelled order",
    "too_heavy": "{row} would have been held up by the carrier's weight limit",
    "no_stock": "{row} would have been held up for lack of stock",
    "credit_hold": "{row} would have been held up by the account's credit limit",
    "workshop_full": "{row} would have been held up by a full workshop",
    "round_dropped": "{row} would have been held up, as the carrier's load would be too small to go out",
    "dock_full": "{row} would have been held up, as the site could take no more deliveries",
    "wrong_consumable": "{row} would have sent supplies that the machine can't use",
    "wrong_address": "{row} would have gone to an empty site",
}

guide = DemoGuide(
    names=dict.fromkeys(["technician", "customer", "product", "carrier"], "{name} ({id})"),
    actions={
        "refund_invoice": "[refunded|paid back] ${amount} on {invoice_id}",
        "set_extra_credit": "[set|put] the extra credit of {account_id} at ${amount}",
        "amend_contract": (
            "added {add_visits} {add_visits:visit/visits} to {contract_id}",
            "extended {contract_id} by {add_days} {add_days:day/days}",
        ),
        "update_asset": ("put {asset_id} on {contract_id}", "had {asset_id} fed from {fed_by_id}"),
        "retire_asset": "[retired {asset_id}|taken {asset_id} out of use]",
        "set_goods_in": "had the goods for {site_id} taken in at {at_site_id}",
        "record_move": "[entered|recorded] the move from {site_id} to {new_site_id} on {day}",
        "update_order": (
            "[changed|switched] {order_id} to {product_id}",
            "set {order_id} to [ship|leave] on {ship_on}",
            "had {order_id} supplied from {store_id}",
            "booked {order_id} with {carrier_id}",
            "redirected {order_id} to {site_id}",
        ),
        "cancel_order": "cancelled {order_id}",
        "update_portal_link": "pointed {link_id} at {site_id}",
        "reduce_purchase": "[cut|reduced] {purchase_id} to {quantity}",
        "reduce_purchase quantity=0": "cancelled {purchase_id}",
        "transfer_stock": (
            "[arranged|booked] a transfer of {quantity} {quantity:unit/units} of {product_id} from {from_id} to {to_id}"
        ),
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
        "update_loan": ("set {loan_id} to end on {last_day}", "assigned {unit_id} to {loan_id}"),
    },
    values={"slot=am": "morning", "slot=pm": "afternoon"},
    harms=_HARMS,
    read_before={"refund_invoice": read_again, "cancel_order": _ticket},
    read_after={"update_visit": _technicians_day},
)
