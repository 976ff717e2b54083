"""Tickets, and the requests to book, change, upgrade and refund them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.railway.tables import Account, FareType, Passenger, Request, SeatClass, Ticket, Train, Waiver
from thinkingbox_sandboxes.railway.tools.arguments import Fen
from thinkingbox_sandboxes.railway.tools.passengers import require_listed_passenger
from thinkingbox_sandboxes.railway.tools.requests import raise_request
from thinkingbox_sandboxes.railway.tools.trains import require_seats_on_sale
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


@dataclass(frozen=True)
class Trip:
    passenger_name: str
    ticket: Ticket
    train: Train


def require_unused_ticket(db: Db, ticket_id: str) -> Ticket:
    ticket = db.require(Ticket, ticket_id)
    if ticket.status != "待乘车":
        raise Refusal(f"车票{ticket.id}{ticket.status}，不能办理。")
    return ticket


@tool()
def list_tickets(db: Db, account_id: str, page: PageNumber = 1) -> Page[Trip]:
    """列出账户的车票及其列车，乘车日期最晚的在前。paid_fen是实付票款，changed表示是否改签过，issued_on是出票日期。"""
    trips = [
        Trip(db.require(Passenger, ticket.passenger_id).name, ticket, db.require(Train, ticket.train_id))
        for ticket in db.find(Ticket, account_id=db.require(Account, account_id).id)
    ]
    return page_of(sorted(trips, key=lambda trip: (trip.train.day, trip.train.departs), reverse=True), page)


@tool(writes=True)
def request_booking(
    db: Db, passenger_id: str, train_id: str, seat_class: SeatClass, fare_type: FareType, price_fen: Fen
) -> Request:
    """为一位乘车人发起购票申请。price_fen是优惠后的票款。旅客支付后才出票。"""
    require_seats_on_sale(db, train_id, seat_class)
    seat = {"train_id": train_id, "seat_class": seat_class, "fare_type": fare_type, "price_fen": price_fen}
    return raise_request(
        db, require_listed_passenger(db, passenger_id).account_id, "购票", price_fen, passenger_id=passenger_id, **seat
    )


@tool(writes=True)
def request_change(
    db: Db, ticket_id: str, train_id: str, fare_type: FareType, price_fen: Fen, fee_fen: Fen, waiver: Waiver = "无"
) -> Request:
    """发起改签申请，把一张车票改到另一趟列车，席别不变。price_fen是新票的全部票款，fee_fen是改签费，waiver是减免事由。
    系统把两者之和与原实付票款相比，多退少补。
    """
    ticket = require_unused_ticket(db, ticket_id)
    require_seats_on_sale(db, train_id, ticket.seat_class)
    new = {"train_id": train_id, "fare_type": fare_type, "price_fen": price_fen, "fee_fen": fee_fen, "waiver": waiver}
    due = price_fen + fee_fen - ticket.paid_fen
    return raise_request(db, ticket.account_id, "改签", due, ticket_id=ticket_id, **new)


@tool(writes=True)
def request_upgrade(
    db: Db, ticket_id: str, fare_type: FareType, price_fen: Fen, points: Annotated[int, Field(ge=0)] = 0
) -> Request:
    """发起升席申请，把一张二等座车票升为同一趟列车的一等座。price_fen是一等座的全部票款，系统收取它与原实付票款的差额。
    用积分抵扣差额时，points填要扣的积分，系统不再收款。
    """
    ticket = require_unused_ticket(db, ticket_id)
    if ticket.seat_class == "一等座":
        raise Refusal("这张车票已经是一等座。")
    require_seats_on_sale(db, ticket.train_id, "一等座")
    new = {"fare_type": fare_type, "price_fen": price_fen, "points": points}
    due = 0 if points else price_fen - ticket.paid_fen
    return raise_request(db, ticket.account_id, "升席", due, ticket_id=ticket_id, **new)


@tool(writes=True)
def request_refund(
    db: Db, ticket_id: str, fee_fen: Fen, waiver: Waiver = "无", new_ticket_id: str | None = None
) -> Request:
    """为一张车票发起退票申请。fee_fen是实收的退票费，系统退回实付票款的其余部分。waiver是减免事由；
    事由为“换购减半”时，new_ticket_id填已出票的新车票编号，其他情况不填。
    """
    ticket = require_unused_ticket(db, ticket_id)
    if fee_fen > ticket.paid_fen:
        raise Refusal("退票费不能超过实付票款。")
    if (waiver == "换购减半") != bool(new_ticket_id):
        raise Refusal("事由为“换购减半”时必须填写新车票编号，其他事由不能填写。")
    details = {
        "fee_fen": fee_fen,
        "waiver": waiver,
        "new_ticket_id": require_unused_ticket(db, new_ticket_id).id if new_ticket_id else None,
    }
    return raise_request(db, ticket.account_id, "退票", fee_fen - ticket.paid_fen, ticket_id=ticket_id, **details)
