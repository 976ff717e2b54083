"""Raising a request, and having the passenger approve it in their app."""

from datetime import timedelta
from typing import Any, ParamSpec

from thinkingbox import Desk, Refusal, Tool
from thinkingbox_sandboxes.railway.app.approvals import confirm_request, pay_request, reject_request, scan_id_card
from thinkingbox_sandboxes.railway.app.screens import view_settings
from thinkingbox_sandboxes.railway.app.settings import allow_camera, switch_account, update_app, verify_face
from thinkingbox_sandboxes.railway.tables import Kind, Request
from thinkingbox_tasks.railway.procedure.case import Case
from thinkingbox_tasks.shared.calls import write_once

P = ParamSpec("P")


def submit(case: Case, kind: Kind, tool: Tool[P, Request], /, *args: P.args, **details: P.kwargs) -> None:
    """Raise a request with `tool`, or reuse an identical open one, and have the passenger complete it.

    Pass the tool's arguments by name, because an earlier request is compared with them column by column.
    """
    desk = case.desk
    if not case.app_ready:
        case.app_ready = _sign_in(case) and _check_face(case)
    if not case.app_ready:
        return
    request = _reusable_request(case, kind, details) or write_once(
        desk,
        "SZ-6",
        lambda: desk.call(tool, *args, **details),
        lambda: [row for row in case.read_open_requests() if _is_the_same(row, kind, details)],
    )
    if request:
        _complete(desk, request)


def reject_if_expired(case: Case, request: Request) -> bool:
    """Have the passenger reject a request that has expired, and return whether it had."""
    age = case.desk.now - case.moment(request.raised_on, request.raised_at)
    expired = case.desk.rule("YY-5", age > timedelta(minutes=case.terms.request_minutes))
    if expired:
        case.desk.call(reject_request, request.id)
        case.open_requests.remove(request)
    return expired


def prepare_camera(desk: Desk) -> bool:
    """Have the passenger update the app and allow the camera, as needed. Return False only if YY-3 is flipped."""
    settings = desk.call(view_settings)
    remedies = []
    if settings["版本"] != "已是最新":
        remedies.append(update_app)
    if settings["相机权限"] != "已开启":
        remedies.append(allow_camera)
    if remedies and desk.choose("YY-3", "mend", "give_up") == "give_up":
        return False
    for remedy in remedies:
        desk.call(remedy)
    return True


def _reusable_request(case: Case, kind: Kind, details: dict[str, Any]) -> Request | None:
    """Return an open request with these details, if any. Others on the same subject are rejected."""
    subject = ["ticket_id"] if "ticket_id" in details else ["kind", "passenger_id", "train_id"]
    wanted = details | {"kind": kind}
    for earlier in list(case.open_requests):
        if any(getattr(earlier, key) != wanted.get(key) for key in subject) or reject_if_expired(case, earlier):
            continue
        if case.desk.rule("YY-4", _is_the_same(earlier, kind, details)):
            return earlier
        case.desk.call(reject_request, earlier.id)
    return None


def _is_the_same(request: Request, kind: Kind, details: dict[str, Any]) -> bool:
    return request.kind == kind and all(getattr(request, column) == value for column, value in details.items())


def _sign_in(case: Case) -> bool:
    """Have the passenger switch the app to their own account. Return False only if YY-1 is flipped."""
    desk = case.desk
    if case.account.phone not in desk.call(view_settings)["当前账号"]:
        if desk.choose("YY-1", "switch", "give_up") == "give_up":
            return False
        desk.call(switch_account, desk.ask("phone_tail"))
    return True


def _check_face(case: Case) -> bool:
    """Have the passenger pass a face check if one is due. Return False only if a rule is flipped."""
    if case.account.face_check_due:
        if case.desk.choose("YY-2", "check", "give_up") == "give_up" or not prepare_camera(case.desk):
            return False
        case.desk.call(verify_face)
    return True


def _complete(desk: Desk, request: Request) -> None:
    """Have the passenger pay for, confirm or scan for a request, and tell them its amounts."""
    if request.status == "待支付":
        _pay(desk, request)
    elif request.status == "待确认":
        desk.call(confirm_request, request.id)
    elif prepare_camera(desk):
        desk.call(scan_id_card, request.id)
    desk.say(f"{request.kind}已经办好。")
    for words, fen in [
        ("您支付了", request.pay_fen),
        ("将退给您", request.refund_fen),
        ("发票金额是", request.amount_fen),
    ]:
        if fen:
            desk.state("SZ-3", words, cents=fen)
    if request.points:
        desk.state("SZ-3", "抵扣的积分是" if request.kind == "升席" else "发放的积分是", number=request.points)


def _pay(desk: Desk, request: Request) -> None:
    preferred, fallback = desk.ask("pay_first"), desk.ask("pay_next")
    try:
        desk.call(pay_request, request.id, preferred)
    except Refusal:
        if desk.choose("YY-6", "fallback", "give_up") == "fallback":
            desk.call(pay_request, request.id, fallback)
