"""The tables of the passenger's phone, which the agent cannot see."""

from datetime import date
from typing import Literal

from sqlmodel import Field

from thinkingbox import Db, Refusal
from thinkingbox_sandboxes.railway.tables import Account, Method, Railway


class Device(Railway, table=True):
    prefix = "DEV"
    account_id: str = Field(foreign_key="account.id")
    saved_accounts: list[str]
    up_to_date: bool = True
    camera_allowed: bool = True


class PaymentMethod(Railway, table=True):
    prefix = "PAY"
    method: Method
    available_fen: int
    limit_fen: int
    expires_on: date | None = None


class Document(Railway, table=True):
    prefix = "DOC"
    kind: Literal["身份证", "学生证"]
    name: str
    id_tail: str
    born_on: date
    valid_until: date


class InvoiceTitle(Railway, table=True):
    prefix = "TTL"
    title: str
    tax_number: str


class Message(Railway, table=True):
    prefix = "SMS"
    received_on: date
    sender: str
    text: str


def device(db: Db) -> Device:
    return db.find(Device)[0]


def signed_in_account(db: Db) -> Account:
    return db.require(Account, device(db).account_id)


def open_camera(db: Db) -> None:
    """Refuse unless the app is up to date and may use the camera."""
    if not device(db).up_to_date:
        raise Refusal("当前版本过低，无法使用此功能。")
    if not device(db).camera_allowed:
        raise Refusal("无法打开相机：未获得相机权限。")
