"""The timetable, seats and operating notices."""

from dataclasses import dataclass
from datetime import date

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.railway.tables import Notice, SeatClass, Seats, Train


@dataclass(frozen=True)
class Service:
    train: Train
    seats: list[Seats]

    def of(self, seat_class: SeatClass) -> Seats:
        return next(seats for seats in self.seats if seats.seat_class == seat_class)


def service(db: Db, train: Train) -> Service:
    return Service(train, sorted(db.find(Seats, train_id=train.id), key=lambda seats: seats.list_price_fen))


def require_running_train(db: Db, train_id: str) -> Train:
    train = db.require(Train, train_id)
    if train.status == "停运":
        raise Refusal(f"{train.number}次列车已停运。")
    return train


def require_seats_on_sale(db: Db, train_id: str, seat_class: SeatClass) -> Seats:
    train = require_running_train(db, train_id)
    seats = service(db, train).of(seat_class)
    if not seats.left:
        raise Refusal(f"{train.number}次列车的{seat_class}已售完。")
    return seats


@tool()
def search_trains(db: Db, origin: str, destination: str, day: date) -> list[Service]:
    """查询某天两个城市之间的全部车次，含各席别的公布票价（list_price_fen）和余票（left）。城市只填名称，如“南京”。"""
    trains = db.find(Train, origin=origin.removesuffix("市"), destination=destination.removesuffix("市"), day=day)
    return [service(db, train) for train in sorted(trains, key=lambda train: train.departs)]


@tool()
def get_train(db: Db, train_id: str) -> Service:
    """按列车编号（TRN开头，不是车次号）查看时刻、是否停运、晚点分钟数、公布票价和余票。"""
    return service(db, db.require(Train, train_id))


@tool()
def list_notices(db: Db) -> list[Notice]:
    """列出运营公告，含涉及的城市和起止日期。"""
    return sorted(db.find(Notice), key=lambda notice: notice.starts_on)
