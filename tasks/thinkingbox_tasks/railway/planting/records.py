"""Invented people, trains and tickets, and the other accounts that every task starts with."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from thinkingbox import World
from thinkingbox_sandboxes.railway.tables import Account, Credential, Passenger, SeatClass, Seats, Ticket, Train
from thinkingbox_sandboxes.railway.terms import RailwayTerms

Railway = World[RailwayTerms]

CITIES = "上海 南京 杭州 合肥 宁波 徐州 温州 南昌 武汉 黄山 盐城 安庆".split()
SURNAMES = "陈林黄周吴徐孙胡朱高何郭罗梁宋郑谢韩唐冯董程曹袁邓许沈曾彭吕苏卢蒋蔡魏叶潘杜戴夏"
_GIVEN_NAMES = """
    文博 思远 明轩 海燕 雅琴 志强 丽华 晨曦 浩然 欣妍 静 磊 敏 涛 婉清 书瑶 景行 亦舟 若楠 一鸣 春晖
    慧敏 立新 向阳 佩珊 安琪 泽宇 梦洁
""".split()
DAY = 24 * 60


@dataclass(frozen=True)
class Lead:
    """The time to departure: a figure of the policy, if one is named, and so many minutes more."""

    figure: str = ""
    minutes: int = 0
    spread: int = 0

    def departure(self, world: Railway) -> datetime:
        limit = getattr(world.terms, self.figure) * (60 if self.figure.endswith("hours") else 1) if self.figure else 0
        return world.now + timedelta(minutes=limit + self.minutes + world.between(0, self.spread))


def just_over(figure: str) -> Lead:
    return Lead(figure, 2, 6)


def just_under(figure: str) -> Lead:
    return Lead(figure, -8, 6)


NEXT_WEEK = Lead(minutes=8 * DAY, spread=150)
IN_A_FEW_DAYS = Lead("refund_low_hours", 30, 120)
TOMORROW = Lead(minutes=DAY, spread=150)
SHORTLY = Lead(minutes=60, spread=100)


def new_name(world: Railway, surname: str = "") -> str:
    taken = {row.name for row in world.find(Passenger)}
    while (name := f"{surname or world.pick(*SURNAMES)}{world.pick(*_GIVEN_NAMES)}") in taken:
        pass
    return name


def new_id_tail(world: Railway) -> str:
    taken = {row.id_tail for row in world.find(Passenger)}
    while (tail := str(world.between(1000, 9999))) in taken:
        pass
    return tail


def birth_date(world: Railway, age: int) -> date:
    """Months away from a birthday."""
    return world.day(-age * 365 - world.between(90, 270))


def account(world: Railway, tail: str = "", **columns: Any) -> tuple[Account, Passenger]:
    phone = f"1{world.pick(35, 38, 52, 59, 77, 86)}****{tail or world.between(1000, 9999)}"
    row = world.add(Account(name=new_name(world), phone=phone, points=world.between(20, 90) * 10, **columns))
    world.add(Credential(account_id=row.id, code=str(world.between(100_000, 999_999))))
    return row, passenger(world, row, name=row.name, is_holder=True, added_on=world.day(-world.between(600, 1500)))


def passenger(world: Railway, owner: Account, **columns: Any) -> Passenger:
    usual: dict[str, Any] = {
        "name": new_name(world),
        "id_tail": new_id_tail(world),
        "born_on": birth_date(world, world.between(43, 50)),
        "added_on": world.day(-world.between(200, 600)),
    }
    return world.add(Passenger(account_id=owner.id, **usual | columns))


def usual_price(world: Railway) -> int:
    return world.between(140, 380) * 100


def whole_yuan(fen: int, percent: int) -> int:
    return fen * percent // 10_000 * 100


def train(
    world: Railway, origin: str, destination: str, departs: datetime, price: int = 0, minutes: int = 0, **columns: Any
) -> Train:
    """`price` is that of second class, and `minutes` the length of the journey."""
    taken = {row.number for row in world.find(Train)}
    while (number := f"Q{world.between(100, 999)}") in taken:
        pass
    arrives = departs + timedelta(minutes=minutes or world.between(90, 170))
    usual: dict[str, Any] = {"number": number, "departs": f"{departs:%H:%M}", "arrives": f"{arrives:%H:%M}"}
    row = world.add(Train(origin=origin, destination=destination, day=departs.date(), **usual | columns))
    price = price or usual_price(world)
    prices: dict[SeatClass, int] = {"二等座": price, "一等座": whole_yuan(price, 160)}
    for seat_class, fen in prices.items():
        world.add(Seats(train_id=row.id, seat_class=seat_class, list_price_fen=fen, left=world.between(4, 40)))
    return row


def seats(world: Railway, on: Train, seat_class: SeatClass = "二等座") -> Seats:
    return world.find(Seats, train_id=on.id, seat_class=seat_class)[0]


def ticket(world: Railway, who: Passenger, on: Train, **columns: Any) -> Ticket:
    terms = world.terms
    usual: dict[str, Any] = {
        "seat_class": "二等座",
        "fare_type": "成人票",
        "status": "已乘车" if on.day < world.today else "待乘车",
        "issued_on": min(on.day, world.today) - timedelta(days=world.between(5, 9)),
    } | columns
    [owner] = world.find(Account, id=who.account_id)
    adult = {"银卡": terms.silver_percent, "金卡": terms.gold_percent}.get(owner.tier, 100) if who.is_holder else 100
    percent = {"儿童票": terms.child_percent, "学生票": terms.student_percent}.get(usual["fare_type"], adult)
    paid = whole_yuan(seats(world, on, usual["seat_class"]).list_price_fen, percent)
    return world.add(Ticket(account_id=who.account_id, passenger_id=who.id, train_id=on.id, paid_fen=paid, **usual))


def populate(world: Railway) -> None:
    trains = []
    for _ in range(18):
        origin, destination = world.random.sample(CITIES, 2)
        trains.append(train(world, origin, destination, world.moment(-world.between(1, 60))))
    for _ in range(22):
        owner, holder = account(world, tier=world.pick("普通", "普通", "银卡", "金卡"))
        party = [holder, *(passenger(world, owner) for _ in range(world.between(0, 2)))]
        for taken in world.random.sample(trains, world.between(1, 3)):
            ticket(world, world.pick(*party), taken)
