"""How demonstrations of the payroll domain are worded, and the second reads of DESK-2."""

from collections.abc import Sequence

from thinkingbox import DemoGuide, Step
from thinkingbox.live import call, search_records
from thinkingbox_tasks.shared.live_requests import Row, read_again


def _pay_items(employee: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    return [call(search_records, "pay_item", [f"employee_id={employee['id']}"])]


def _payment_to_move(payment: Row, arguments: Row, named: Sequence[str]) -> list[Step]:
    return read_again(payment, arguments, named) if "pay_on" in arguments else []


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
        "add_pay_item": "[added|set up] ${amount} in {kind} pay for {employee_id} on {pay_on}< with {approver_id}>",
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
    read_before={"add_pay_item": _pay_items, "update_payment": _payment_to_move},
)
