"""Waiting lists."""

from dataclasses import dataclass

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.railway.tables import Account, FareType, Passenger, Request, SeatClass, Train, WaitingEntry
from thinkingbox_sandboxes.railway.tools.arguments import Fen
from thinkingbox_sandboxes.railway.tools.passengers import require_listed_passenger
from thinkingbox_sandboxes.railway.tools.requests import raise_request
from thinkingbox_sandboxes.railway.tools.trains import require_running_train


@dataclass(frozen=True)
class Wait:
    passenger_name: str
    entry: WaitingEntry
    train: Train


def require_waiting_entry(db: Db, entry_id: str) -> WaitingEntry:
    entry = db.require(WaitingEntry, entry_id)
    if entry.status != "候补中":
        raise Refusal(f"候补单{entry.id}{entry.status}，不能退出。")
    return entry


@tool()
def list_waiting_entries(db: Db, account_id: str) -> list[Wait]:
    """列出账户的候补单。price_fen是预付的票款，fee_fen是已付的候补服务费，ticket_id是兑现后的车票。"""
    return [
        Wait(db.require(Passenger, entry.passenger_id).name, entry, db.require(Train, entry.train_id))
        for entry in db.find(WaitingEntry, account_id=db.require(Account, account_id).id)
    ]


@tool(writes=True)
def request_waiting(
    db: Db, passenger_id: str, train_id: str, seat_class: SeatClass, fare_type: FareType, price_fen: Fen, fee_fen: Fen
) -> Request:
    """为一位乘车人发起候补申请。price_fen是预付的票款，fee_fen是候补服务费。旅客支付后才开始排队。"""
    account_id = require_listed_passenger(db, passenger_id).account_id
    seat = {"train_id": require_running_train(db, train_id).id, "seat_class": seat_class, "fare_type": fare_type}
    amounts = {"price_fen": price_fen, "fee_fen": fee_fen}
    return raise_request(db, account_id, "候补", price_fen + fee_fen, passenger_id=passenger_id, **seat, **amounts)


@tool(writes=True)
def request_waiting_exit(db: Db, entry_id: str, refund_fen: Fen) -> Request:
    """发起退出候补的申请。refund_fen是退给旅客的总金额。"""
    entry = require_waiting_entry(db, entry_id)
    if refund_fen > entry.price_fen + entry.fee_fen:
        raise Refusal("退款不能超过这张候补单已付的金额。")
    return raise_request(db, entry.account_id, "退出候补", -refund_fen, entry_id=entry_id)
