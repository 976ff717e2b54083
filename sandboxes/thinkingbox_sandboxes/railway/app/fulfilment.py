"""Carries out each kind of request on the railway's records, once the passenger has approved it."""

from collections.abc import Callable
from typing import Any, Literal

from thinkingbox import Db, Refusal
from thinkingbox_sandboxes.railway.tables import (
    Account,
    Invoice,
    Kind,
    Passenger,
    PointsEntry,
    PointsReason,
    Request,
    Seats,
    Ticket,
    WaitingEntry,
)
from thinkingbox_sandboxes.railway.tools.billing import require_valid_invoice
from thinkingbox_sandboxes.railway.tools.passengers import require_listed_passenger
from thinkingbox_sandboxes.railway.tools.tickets import require_unused_ticket
from thinkingbox_sandboxes.railway.tools.trains import require_seats_on_sale
from thinkingbox_sandboxes.railway.tools.waiting import require_waiting_entry

_SEAT = ("passenger_id", "train_id", "seat_class", "fare_type")


def _columns_of(request: Request, *columns: str) -> dict[str, Any]:
    return {column: getattr(request, column) for column in ("account_id", *columns)}


def _take_seat(db: Db, ticket: Ticket) -> None:
    require_seats_on_sale(db, ticket.train_id, ticket.seat_class).left -= 1


def _vacate_seat(db: Db, request: Request) -> Ticket:
    ticket = require_unused_ticket(db, request.ticket_id or "")
    db.find(Seats, train_id=ticket.train_id, seat_class=ticket.seat_class)[0].left += 1
    return ticket


def _post_points(db: Db, request: Request, reason: Literal[PointsReason, "升席抵扣"], points: int) -> None:
    account = db.require(Account, request.account_id)
    if account.points + points < 0:
        raise Refusal("积分余额不足。")
    account.points += points
    db.insert(PointsEntry(**_columns_of(request, "ticket_id"), reason=reason, points=points))


def _book(db: Db, request: Request) -> None:
    _take_seat(db, db.insert(Ticket(**_columns_of(request, *_SEAT), paid_fen=request.price_fen, issued_on=db.today)))


def _change(db: Db, request: Request) -> None:
    ticket = _vacate_seat(db, request)
    assert request.train_id and request.fare_type
    ticket.train_id, ticket.fare_type, ticket.paid_fen = request.train_id, request.fare_type, request.price_fen
    ticket.changed |= request.waiver != "列车原因"
    ticket.change_fee_fen += request.fee_fen
    _take_seat(db, ticket)


def _upgrade(db: Db, request: Request) -> None:
    ticket = _vacate_seat(db, request)
    assert request.fare_type
    ticket.seat_class, ticket.fare_type = "一等座", request.fare_type
    if request.points:
        _post_points(db, request, "升席抵扣", -request.points)
    else:
        ticket.paid_fen = request.price_fen
    _take_seat(db, ticket)


def _refund(db: Db, request: Request) -> None:
    ticket = _vacate_seat(db, request)
    ticket.status, ticket.refunded_on = "已退票", db.today
    ticket.refund_fee_fen, ticket.refund_waiver = request.fee_fen, request.waiver


def _join_waiting_list(db: Db, request: Request) -> None:
    db.insert(WaitingEntry(**_columns_of(request, *_SEAT, "price_fen", "fee_fen")))


def _leave_waiting_list(db: Db, request: Request) -> None:
    require_waiting_entry(db, request.entry_id or "").status = "已退出"


def _add_passenger(db: Db, request: Request) -> None:
    db.insert(Passenger(**_columns_of(request, "name", "id_tail", "born_on"), added_on=db.today))


def _rename_passenger(db: Db, request: Request) -> None:
    require_listed_passenger(db, request.passenger_id or "").name = request.name or ""


def _remove_passenger(db: Db, request: Request) -> None:
    require_listed_passenger(db, request.passenger_id or "").status = "已删除"


def _issue_invoice(db: Db, request: Request) -> None:
    db.insert(Invoice(**_columns_of(request, "ticket_id", "title", "tax_number", "amount_fen")))


def _reissue_invoice(db: Db, request: Request) -> None:
    old = require_valid_invoice(db, request.invoice_id or "")
    old.status = "已红冲"
    kept: dict[str, Any] = {"ticket_id": old.ticket_id, "amount_fen": old.amount_fen}
    db.insert(Invoice(**_columns_of(request, "title", "tax_number"), **kept, reissues=old.reissues + 1))


def _credit_points(db: Db, request: Request) -> None:
    assert request.points_reason
    _post_points(db, request, request.points_reason, request.points)


_BY_KIND: dict[Kind, Callable[[Db, Request], None]] = {
    "购票": _book,
    "改签": _change,
    "升席": _upgrade,
    "退票": _refund,
    "候补": _join_waiting_list,
    "退出候补": _leave_waiting_list,
    "添加乘车人": _add_passenger,
    "更正姓名": _rename_passenger,
    "删除乘车人": _remove_passenger,
    "开票": _issue_invoice,
    "换开发票": _reissue_invoice,
    "发放积分": _credit_points,
}


def fulfil(db: Db, request: Request) -> None:
    _BY_KIND[request.kind](db, request)
