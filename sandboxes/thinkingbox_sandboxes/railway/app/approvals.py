"""The passenger's tools that pay for, confirm, verify or reject a request."""

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.railway.app.fulfilment import fulfil
from thinkingbox_sandboxes.railway.app.phone import Document, PaymentMethod, open_camera, signed_in_account
from thinkingbox_sandboxes.railway.app.screens import Screen, request_screen
from thinkingbox_sandboxes.railway.tables import Awaiting, Method, Passenger, Request


def _require_open_request(db: Db, request_id: str) -> Request:
    request = db.get(Request, request_id)
    if request is None or request.account_id != signed_in_account(db).id:
        raise Refusal("当前账号下没有这份申请。")
    if not request.is_open:
        raise Refusal(f"这份申请{request.status}。")
    return request


def _require_awaiting(db: Db, request_id: str, status: Awaiting) -> Request:
    request = _require_open_request(db, request_id)
    if request.status != status:
        raise Refusal(f"这份申请的状态是“{request.status}”，不能这样操作。")
    if signed_in_account(db).face_check_due:
        raise Refusal("为保障账户安全，请先完成人脸核验。")
    return request


def _complete(db: Db, request: Request) -> Screen:
    fulfil(db, request)
    request.status = "已完成"
    return request_screen(db, request)


@tool(writes=True)
def pay_request(db: Db, request_id: str, method: Method) -> Screen:
    """在App里支付一份待支付的申请。"""
    request = _require_awaiting(db, request_id, "待支付")
    [source] = db.find(PaymentMethod, method=method)
    if source.expires_on and source.expires_on < db.today:
        raise Refusal(f"支付失败：{method}已过有效期。")
    if request.pay_fen > source.limit_fen:
        raise Refusal(f"支付失败：超过{method}的单笔限额。")
    if request.pay_fen > source.available_fen:
        raise Refusal(f"支付失败：{method}可用金额不足。")
    source.available_fen -= request.pay_fen
    request.paid_with = method
    return _complete(db, request)


@tool(writes=True)
def confirm_request(db: Db, request_id: str) -> Screen:
    """在App里确认一份待确认的申请。"""
    return _complete(db, _require_awaiting(db, request_id, "待确认"))


@tool(writes=True)
def scan_id_card(db: Db, request_id: str) -> Screen:
    """在App里为一份待核验的申请扫描乘车人的身份证。"""
    request = _require_awaiting(db, request_id, "待核验")
    open_camera(db)
    person = db.require(Passenger, request.passenger_id) if request.passenger_id else request
    cards = db.find(Document, kind="身份证", id_tail=person.id_tail, born_on=person.born_on)
    if "".join(filter(str.isalnum, request.name or "")) not in [card.name for card in cards]:
        raise Refusal("核验未通过：申请里的信息与身份证不一致。")
    return _complete(db, request)


@tool(writes=True)
def reject_request(db: Db, request_id: str) -> Screen:
    """在App里拒绝一份还没完成的申请。"""
    request = _require_open_request(db, request_id)
    request.status = "已拒绝"
    return request_screen(db, request)
