"""How demonstrations of the payroll domain are worded, and the second reads of DESK-2."""

from collections.abc import Sequence

from thinkingbox import DemoGuide, Step
from thinkingbox.live import call, search_records
from thinkingbox_tasks.shared.live_requests import Row, read_again


def _pay_items(employee: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    return [call(search_records, "pay_item", [f"employee_id={employee['id']}"])]


def _payment_to_move(payment: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    return read_again(payment, arguments, named) if "pay_on" in arguments else []


_HARMS = {
    "account_closed": "{row} would have found its account closed",
    "facility_limit": "{row} would have gone over its weekly limit",
    "overdrawn": "{row} would have been overdrawn",
    "needless_top_up": "{row} would have been topped up for nothing",
    "daily_limit": "{row} would have gone over its daily limit",
    "over_budget": "{row} would have been overspent",
    "scheme_full": "{row} would have run out of places",
    "scheme_lapsed": "{row} would have lapsed with too few members",
    "benefit_lost": "{row} would have ended, as the employee would no longer qualify",
    "advance_lost": "{row} would have been left unpaid after the employee's last pay",
    "stopped": "{row} would have been stopped by the hold",
    "arrears": "{row} would have been more than the employee's pay could bear",
    "blanket_used_up": "{row} would have run out",
    "card_stopped": "{row} would have been declined, as the card's holder will have gone",
    "overdue": "{row} would have become overdue",
    "paid_in_dispute": "{row} would have been paid during the dispute",
    "card_limit": "{row} would have gone over its limit",
    "unsigned": "{row} would have waited for an approver who no longer works here",
    "own_payment": "{row} would have been approved by its own payee",
    "item_limit": "{row} would have been more than its approver may sign",
    "weekly_limit": "{row} would have gone over the weekly signing limit",
}

guide = DemoGuide(
    names=dict.fromkeys(["employee", "vendor", "company"], "{name} ({id})"),
    actions={
        "update_payment": (
            "set {payment_id} to be paid on {pay_on}",
            "[passed|reassigned] {payment_id} to {approver_id}",
            "[charged|moved] {payment_id} to {cost_centre_id}",
        ),
        "cancel_payment": "cancelled {payment_id}",
        "set_order_amount": "[changed|set] {order_id} to ${amount}",
        "extend_blanket_order": "let {blanket_id} be drawn ${extension} beyond its value",
        "keep_credit_note": "kept {credit_note_id} for {bill_id}",
        "hold_vendor": "put {vendor_id} on hold< until {until}>",
        "set_ignores_hold ignores_hold=True": "exempted {record_id} from the hold",
        "set_ignores_hold ignores_hold=False": "made {record_id} subject to the hold",
        "change_card": "moved {subscription_id} to {card_id}",
        "change_delegate": "made {delegate_id} the stand-in on {delegation_id}",
        "update_employee": (
            "moved {employee_id} to {cost_centre_id}",
            "put {employee_id} in {pay_group_id}",
            "set {employee_id} to {weekly_hours} hours a week",
            "entered {leaves_on} as the leaving date of {employee_id}",
        ),
        "add_pay_item": "[added|set up] ${amount} in {kind} pay for {employee_id} on {pay_on}<, to be signed by {approver_id}>",
        "update_deduction": "set the priority of {deduction_id} to {priority}",
        "update_deduction paused=True": "paused {deduction_id}",
        "update_deduction paused=False": "resumed {deduction_id}",
        "set_instalment": "set the instalment on {advance_id} to ${instalment}",
        "move_enrolment": "moved {enrolment_id} to {scheme_id}",
        "amend_scheme": (
            "set the extra places of {scheme_id} to {extra_places}",
            "set the paid vacancies of {scheme_id} to {paid_vacancies}",
        ),
        "transfer_cash": "[arranged|booked] a transfer of ${amount} from {from_id} to {to_id} for {day}",
        "waive_daily_limit": "had the daily limit of {account_id} raised by ${extra} for {day}",
        "change_account": "[switched|moved] {record_id} to {account_id}",
        "set_cover": "had {covered_by_id} cover the shortfalls of {account_id}",
        "close_account": "closed {account_id}, with its balance going to {balance_to_id}",
        "move_budget": "moved ${amount} from {from_id} to {to_id}",
    },
    harms=_HARMS,
    read_before={"add_pay_item": _pay_items, "update_payment": _payment_to_move},
)
