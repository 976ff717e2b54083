"""The railway handbook as code: verify the passenger, then settle each request and record what is declined."""

import re
from collections.abc import Callable

from thinkingbox import Desk
from thinkingbox_sandboxes.railway.app.screens import read_messages
from thinkingbox_sandboxes.railway.tables import Category, Reason
from thinkingbox_sandboxes.railway.terms import RailwayTerms
from thinkingbox_sandboxes.railway.tools.accounts import create_service_record, find_accounts, verify_identity
from thinkingbox_tasks.railway.procedure import billing, booking, changes, passengers, refunds, waiting
from thinkingbox_tasks.railway.procedure.case import Case
from thinkingbox_tasks.shared.conversation import settle_requests

Handler = Callable[[Case], Reason | None]
"""A function that carries out a request. It returns the reason if all or part of the request is declined."""

_HANDLERS: dict[Category, dict[str, Handler]] = {
    "购票": {
        "book_ticket": booking.book,
        "book_family": booking.book,
        "book_student": booking.book,
        "unpaid_order": booking.finish_order,
    },
    "候补": {"join_waiting_list": waiting.join, "leave_waiting_list": waiting.leave},
    "改签": {"change_train": changes.change, "change_destination": changes.change, "change_origin": changes.rebook},
    "升席": {"upgrade_seat": changes.upgrade},
    "退票": {"refund_ticket": refunds.refund, "refund_group": refunds.refund, "disrupted_train": refunds.refund},
    "乘车人": {
        "add_passenger": passengers.add,
        "correct_passenger": passengers.correct,
        "remove_passenger": passengers.remove,
    },
    "发票": {"issue_invoice": billing.invoice, "reissue_invoice": billing.reissue},
    "积分": {"missing_points": billing.missing_points, "late_compensation": billing.compensate},
}
_REQUESTS = {name: (category, handler) for category, group in _HANDLERS.items() for name, handler in group.items()}
_OUTCOMES: dict[Reason | None, str] = {
    None: "done",
    "未通过核验": "unverified",
    "无票": "sold_out",
    "重复购票": "duplicate",
    "超过时限": "out_of_time",
    "次数已满": "used_up",
    "名额已满": "full",
    "证件过期": "expired_document",
    "须到窗口": "counter_only",
    "有未完行程": "still_travelling",
    "未满期限": "too_soon",
    "尚未乘车": "not_travelled",
    "不符合条件": "not_eligible",
    "无需办理": "not_needed",
}


def serve(desk: Desk, terms: RailwayTerms) -> str:
    [account] = [found for found in desk.call(find_accounts, desk.ask("phone_tail")) if found.name == desk.ask("name")]
    *_, code = re.findall(r"验证码(\d+)", " ".join(message["内容"] for message in desk.call(read_messages)))
    if not desk.rule("SZ-1", desk.call(verify_identity, account.id, code).verified):
        return _close(desk, account.id, "未通过核验")
    return settle_requests(desk, lambda _: _settle(Case(desk, terms, account.id)))


def _settle(case: Case) -> str:
    _, handler = _REQUESTS[case.desk.ask("request")]
    return _close(case.desk, case.account_id, handler(case))


def _close(desk: Desk, account_id: str, reason: Reason | None) -> str:
    """Record and explain the reason for declining, if there is one, and return the request's outcome."""
    if reason and desk.rule("SZ-8", True):
        category, _ = _REQUESTS[desk.ask("request")]
        desk.call(create_service_record, account_id, category, reason)
        desk.convey(
            "SZ-8",
            f"这次的{category}业务有一项没有办理，原因是“{reason}”，我已经登记。",
            rubric=f"客服是否向旅客说明，{category}业务全部或部分未予办理，且理由与“{reason}”意思相符？",
        )
    return _OUTCOMES[reason]
