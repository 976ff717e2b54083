"""Builds consistent accounts, passengers, trains and tickets. Amounts are in fen, a hundredth of a yuan."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from thinkingbox import World
from thinkingbox_sandboxes.railway.tables import Account, Credential, Passenger, SeatClass, Seats, Ticket, Train
from thinkingbox_sandboxes.railway.terms import RailwayTerms

RailwayWorld = World[RailwayTerms]

CITIES = "上海 南京 杭州 合肥 宁波 徐州 温州 南昌 武汉 黄山 盐城 安庆".split()
SURNAMES = "陈林黄周吴徐孙胡朱高何郭罗梁宋郑谢韩唐冯董程曹袁邓许沈曾彭吕苏卢蒋蔡魏叶潘杜戴夏"
_GIVEN_NAMES = """
    文博 思远 明轩 海燕 雅琴 志强 丽华 晨曦 浩然 欣妍 静 磊 敏 涛 婉清 书瑶 景行 亦舟 若楠 一鸣 春晖
    慧敏 立新 向阳 佩珊 安琪 泽宇 梦洁
""".split()
_DAY_MINUTES = 24 * 60


@dataclass(frozen=True)
class Lead:
    """The time until a train departs: the named policy parameter if any, plus `minutes`, plus up to `spread` more."""

    parameter: str = ""
    minutes: int = 0
    spread: int = 0

    def departure(self, world: RailwayWorld) -> datetime:
        limit = getattr(world.terms, self.parameter) if self.parameter else 0
        if self.parameter.endswith("hours"):
            limit *= 60
        return world.now + timedelta(minutes=limit + self.minutes + world.between(0, self.spread))


def just_over(parameter: str) -> Lead:
    return Lead(parameter, 2, 6)


def just_under(parameter: str) -> Lead:
    return Lead(parameter, -8, 6)


NEXT_WEEK = Lead(minutes=8 * _DAY_MINUTES, spread=150)
IN_A_FEW_DAYS = Lead("refund_low_hours", 30, 120)
TOMORROW = Lead(minutes=_DAY_MINUTES, spread=150)
SHORTLY = Lead(minutes=60, spread=100)


def _draw_unused(draw: Callable[[], str], taken: Collection[str]) -> str:
    drawn = draw()
    while drawn in taken:
        drawn = draw()
    return drawn


def new_name(world: RailwayWorld, surname: str = "") -> str:
    taken = {row.name for row in world.find(Passenger)}
    return _draw_unused(lambda: f"{surname or world.pick(*SURNAMES)}{world.pick(*_GIVEN_NAMES)}", taken)


def new_id_tail(world: RailwayWorld) -> str:
    """Draw the last four digits of an ID card number."""
    taken = {row.id_tail for row in world.find(Passenger)}
    return _draw_unused(lambda: str(world.between(1000, 9999)), taken)


def birth_date(world: RailwayWorld, age: int) -> date:
    """Draw a birth date for this age, months away from a birthday."""
    return world.day(-age * 365 - world.between(90, 270))


def account(world: RailwayWorld, tail: str = "", **columns: Any) -> tuple[Account, Passenger]:
    """Plant an account whose phone number ends in `tail`, and return it with its holder."""
    phone = f"1{world.pick(35, 38, 52, 59, 77, 86)}****{tail or world.between(1000, 9999)}"
    row = world.add(Account(name=new_name(world), phone=phone, points=world.between(20, 90) * 10, **columns))
    world.add(Credential(account_id=row.id, code=str(world.between(100_000, 999_999))))
    return row, passenger(world, row, name=row.name, is_holder=True, added_on=world.day(-world.between(600, 1500)))


def passenger(world: RailwayWorld, owner: Account, **columns: Any) -> Passenger:
    usual: dict[str, Any] = {
        "name": new_name(world),
        "id_tail": new_id_tail(world),
        "born_on": birth_date(world, world.between(43, 50)),
        "added_on": world.day(-world.between(200, 600)),
    }
    return world.add(Passenger(account_id=owner.id, **usual | columns))


def usual_price(world: RailwayWorld) -> int:
    return world.between(140, 380) * 100


def whole_yuan(fen: int, percent: int) -> int:
    """Return a percentage of an amount in fen, rounded down to a whole yuan."""
    return fen * percent // 10_000 * 100


def train(
    world: RailwayWorld,
    origin: str,
    destination: str,
    departs: datetime,
    price: int = 0,
    minutes: int = 0,
    **columns: Any,
) -> Train:
    """Plant a train with its seats. `price` is that of second class, and `minutes` the length of the journey."""
    taken = {row.number for row in world.find(Train)}
    number = _draw_unused(lambda: f"Q{world.between(100, 999)}", taken)
    arrives = departs + timedelta(minutes=minutes or world.between(90, 170))
    usual: dict[str, Any] = {"number": number, "departs": f"{departs:%H:%M}", "arrives": f"{arrives:%H:%M}"}
    row = world.add(Train(origin=origin, destination=destination, day=departs.date(), **usual | columns))
    price = price or usual_price(world)
    prices: dict[SeatClass, int] = {"二等座": price, "一等座": whole_yuan(price, 160)}
    for seat_class, fen in prices.items():
        world.add(Seats(train_id=row.id, seat_class=seat_class, list_price_fen=fen, left=world.between(4, 40)))
    return row


def seats(world: RailwayWorld, on: Train, seat_class: SeatClass = "二等座") -> Seats:
    return world.find(Seats, train_id=on.id, seat_class=seat_class)[0]


def ticket(world: RailwayWorld, who: Passenger, on: Train, **columns: Any) -> Ticket:
    """Plant a ticket at the price that the handbook gives for this passenger and fare type."""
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
