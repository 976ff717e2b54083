"""Qinglan Railway's records. Money is in fen, and a time of day is "HH:MM" in Beijing."""

from datetime import date
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from thinkingbox import FreeText, LooseText, Table

Tier = Literal["普通", "银卡", "金卡"]
SeatClass = Literal["二等座", "一等座"]
FareType = Literal["成人票", "儿童票", "学生票"]
Waiver = Literal["无", "列车原因", "候补兑现", "金卡权益", "换购减半"]
PointsReason = Literal["乘车积分", "晚点补偿"]
Method = Literal["零钱", "储蓄卡", "信用卡"]
Kind = Literal[
    "购票", "候补", "退出候补", "改签", "升席", "退票", "添加乘车人", "更正姓名", "删除乘车人", "开票", "换开发票", "发放积分"
]  # fmt: skip
Awaiting = Literal["待支付", "待确认", "待核验"]
Category = Literal["购票", "候补", "改签", "升席", "退票", "乘车人", "发票", "积分"]
Reason = Literal[
    "未通过核验", "无票", "重复购票", "超过时限", "次数已满", "名额已满", "证件过期", "须到窗口", "有未完行程",
    "未满期限", "尚未乘车", "不符合条件", "无需办理",
]  # fmt: skip


class Railway(Table, registry=registry()):
    pass


class Account(Railway, table=True):
    prefix = "ACC"
    name: str
    phone: str
    tier: Tier = "普通"
    points: int = 0
    face_check_due: bool = False


class Credential(Railway, table=True):
    """The code that was texted to the account's phone when the chat began. No tool of the agent's shows it."""

    prefix = "KEY"
    account_id: str = Field(foreign_key="account.id")
    code: str


class Passenger(Railway, table=True):
    prefix = "PSG"
    account_id: str = Field(foreign_key="account.id")
    name: LooseText
    id_tail: str
    born_on: date
    is_holder: bool = False
    added_on: date
    status: Literal["正常", "已删除"] = "正常"
    home_city: str | None = None
    school_city: str | None = None
    student_until: date | None = None


class Train(Railway, table=True):
    prefix = "TRN"
    number: str
    day: date
    origin: str
    destination: str
    departs: str
    arrives: str
    status: Literal["正常", "停运"] = "正常"
    delay_minutes: int = 0


class Seats(Railway, table=True):
    prefix = "SEAT"
    train_id: str = Field(foreign_key="train.id")
    seat_class: SeatClass
    list_price_fen: int
    left: int


class Notice(Railway, table=True):
    prefix = "NTC"
    kind: Literal["客流高峰", "车站施工"]
    city: str
    starts_on: date
    ends_on: date


class Ticket(Railway, table=True):
    prefix = "TKT"
    account_id: str = Field(foreign_key="account.id")
    passenger_id: str = Field(foreign_key="passenger.id")
    train_id: str = Field(foreign_key="train.id")
    seat_class: SeatClass
    fare_type: FareType
    paid_fen: int
    status: Literal["待乘车", "已乘车", "已退票"] = "待乘车"
    source: Literal["购票", "候补"] = "购票"
    issued_on: date
    changed: bool = False
    change_fee_fen: int = 0
    refunded_on: date | None = None
    refund_fee_fen: int = 0
    refund_waiver: Waiver | None = None
    note: FreeText = ""


class WaitingEntry(Railway, table=True):
    prefix = "WTL"
    account_id: str = Field(foreign_key="account.id")
    passenger_id: str = Field(foreign_key="passenger.id")
    train_id: str = Field(foreign_key="train.id")
    seat_class: SeatClass
    fare_type: FareType
    price_fen: int
    fee_fen: int
    status: Literal["候补中", "已兑现", "已退出"] = "候补中"
    ticket_id: str | None = Field(default=None, foreign_key="ticket.id")


class Invoice(Railway, table=True):
    prefix = "INV"
    account_id: str = Field(foreign_key="account.id")
    ticket_id: str = Field(foreign_key="ticket.id")
    title: LooseText
    tax_number: LooseText | None = None
    amount_fen: int
    reissues: int = 0
    status: Literal["有效", "已红冲"] = "有效"


class PointsEntry(Railway, table=True):
    prefix = "PTS"
    account_id: str = Field(foreign_key="account.id")
    ticket_id: str = Field(foreign_key="ticket.id")
    reason: Literal[PointsReason, "升席抵扣"]
    points: int


class Request(Railway, table=True):
    """What the agent asks for. Only the app carries it out. Each kind fills the columns that its tool takes."""

    prefix = "REQ"
    account_id: str = Field(foreign_key="account.id")
    kind: Kind
    status: Literal[Awaiting, "已完成", "已拒绝"]
    raised_on: date
    raised_at: str
    pay_fen: int = 0
    refund_fen: int = 0
    paid_with: Method | None = None
    passenger_id: str | None = Field(default=None, foreign_key="passenger.id")
    ticket_id: str | None = Field(default=None, foreign_key="ticket.id")
    train_id: str | None = Field(default=None, foreign_key="train.id")
    seat_class: SeatClass | None = None
    fare_type: FareType | None = None
    price_fen: int = 0
    fee_fen: int = 0
    waiver: Waiver | None = None
    new_ticket_id: str | None = Field(default=None, foreign_key="ticket.id")
    entry_id: str | None = Field(default=None, foreign_key="waiting_entry.id")
    name: LooseText | None = None
    id_tail: str | None = None
    born_on: date | None = None
    invoice_id: str | None = Field(default=None, foreign_key="invoice.id")
    title: LooseText | None = None
    tax_number: LooseText | None = None
    amount_fen: int = 0
    points: int = 0
    points_reason: PointsReason | None = None

    @property
    def is_open(self) -> bool:
        return self.status not in ("已完成", "已拒绝")


class ServiceRecord(Railway, table=True):
    prefix = "REC"
    paperwork = True
    account_id: str = Field(foreign_key="account.id")
    category: Category
    reason: Reason
    recorded_on: date
    note: FreeText = ""
