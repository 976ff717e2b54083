"""Accounts, the identity check and service records."""

import re
import unicodedata
from dataclasses import dataclass

from thinkingbox import Db, FreeText, tool
from thinkingbox_sandboxes.railway.tables import Account, Category, Credential, Reason, ServiceRecord
from thinkingbox_sandboxes.railway.tools.arguments import PhoneTail


@dataclass(frozen=True)
class Contact:
    id: str
    name: str
    phone: str


@dataclass(frozen=True)
class Verification:
    account_id: str
    verified: bool


@tool()
def find_accounts(db: Db, phone_tail: PhoneTail) -> list[Contact]:
    """按手机尾号查找账户。不同账户的尾号可能相同。"""
    return [Contact(row.id, row.name, row.phone) for row in db.search(Account, "phone", f"*{phone_tail}")]


@tool()
def verify_identity(db: Db, account_id: str, code: str) -> Verification:
    """核对旅客报出的六位短信验证码是否属于该账户。"""
    db.require(Account, account_id)
    # Full-width digits count. A circled number only marks an item of a list, so it is dropped.
    plain = unicodedata.normalize("NFKC", re.sub("[\u2460-\u249b]", "", code))
    digits = "".join(filter(str.isalnum, plain))
    return Verification(account_id, bool(db.find(Credential, account_id=account_id, code=digits)))


@tool()
def get_account(db: Db, account_id: str) -> Account:
    """查看账户的会员等级、积分余额，以及是否需要人脸核验（face_check_due）。"""
    return db.require(Account, account_id)


@tool()
def list_service_records(db: Db, account_id: str) -> list[ServiceRecord]:
    """列出账户的服务记录。"""
    return db.find(ServiceRecord, account_id=db.require(Account, account_id).id)


@tool(writes=True)
def create_service_record(
    db: Db, account_id: str, category: Category, reason: Reason, note: FreeText = ""
) -> ServiceRecord:
    """登记一条服务记录，写明没有办理的业务类别和原因。登记后不能修改或删除。"""
    db.require(Account, account_id)
    return db.insert(
        ServiceRecord(account_id=account_id, category=category, reason=reason, recorded_on=db.today, note=note)
    )
