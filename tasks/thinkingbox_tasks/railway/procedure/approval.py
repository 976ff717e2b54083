"""Raising a request, and seeing it through the passenger's app."""

from datetime import timedelta
from typing import Any, ParamSpec

from thinkingbox import Desk, Refusal
from thinkingbox.domain.sandbox.tools import Tool
from thinkingbox_sandboxes.railway.app.approvals import confirm_request, pay_request, reject_request, scan_id_card
from thinkingbox_sandboxes.railway.app.screens import view_settings
from thinkingbox_sandboxes.railway.app.settings import allow_camera, switch_account, update_app, verify_face
from thinkingbox_sandboxes.railway.tables import Kind, Request
from thinkingbox_tasks.railway.procedure.case import Case
from thinkingbox_tasks.shared.deskwork import surely

P = ParamSpec("P")


def submit(case: Case, kind: Kind, tool: Tool[P, Request], /, *args: P.args, **details: P.kwargs) -> None:
    """Give the tool's arguments by name: an earlier request is compared with them, column by column."""
    desk = case.desk
    case.app_ready = case.app_ready or (_signed_in(case) and _face_checked(case))
    if not case.app_ready:
        return
    request = _usable(case, kind, details) or surely(
        desk,
        "SZ-6",
        lambda: desk.call(tool, *args, **details),
        lambda: [row for row in case.read_open_requests() if _is_the_same(row, kind, details)],
    )
    if request:
        _complete(desk, request)


def rejected_as_expired(case: Case, request: Request) -> bool:
    age = case.desk.now - case.moment(request.raised_on, request.raised_at)
    expired = case.desk.rule("YY-5", age > timedelta(minutes=case.terms.request_minutes))
    if expired:
        case.desk.call(reject_request, request.id)
        case.open_requests.remove(request)
    return expired


def camera_ready(desk: Desk) -> bool:
    settings = desk.call(view_settings)
    remedies = [update_app] * (settings["版本"] != "已是最新") + [allow_camera] * (settings["相机权限"] != "已开启")
    if remedies and desk.choose("YY-3", "mend", "give_up") == "give_up":
        return False
    for remedy in remedies:
        desk.call(remedy)
    return True


def _usable(case: Case, kind: Kind, details: dict[str, Any]) -> Request | None:
    subject = ["ticket_id"] if "ticket_id" in details else ["kind", "passenger_id", "train_id"]
    wanted = details | {"kind": kind}
    for earlier in list(case.open_requests):
        if any(getattr(earlier, key) != wanted.get(key) for key in subject) or rejected_as_expired(case, earlier):
            continue
        if case.desk.rule("YY-4", _is_the_same(earlier, kind, details)):
            return earlier
        case.desk.call(reject_request, earlier.id)
    return None


def _is_the_same(request: Request, kind: Kind, details: dict[str, Any]) -> bool:
    return request.kind == kind and all(getattr(request, column) == value for column, value in details.items())


def _signed_in(case: Case) -> bool:
    desk = case.desk
    if case.account.phone not in desk.call(view_settings)["当前账号"]:
        if desk.choose("YY-1", "switch", "give_up") == "give_up":
            return False
        desk.call(switch_account, desk.ask("phone_tail"))
    return True


def _face_checked(case: Case) -> bool:
    if case.account.face_check_due:
        if case.desk.choose("YY-2", "check", "give_up") == "give_up" or not camera_ready(case.desk):
            return False
        case.desk.call(verify_face)
    return True


def _complete(desk: Desk, request: Request) -> None:
    if request.status == "待支付":
        _pay(desk, request)
    elif request.status == "待确认":
        desk.call(confirm_request, request.id)
    elif camera_ready(desk):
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
