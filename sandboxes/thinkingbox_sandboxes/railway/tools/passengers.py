"""The people for whom an account may buy tickets."""

from datetime import date

from thinkingbox import Db, LooseText, Refusal, tool
from thinkingbox_sandboxes.railway.tables import Account, Passenger, Request
from thinkingbox_sandboxes.railway.tools.arguments import IdTail
from thinkingbox_sandboxes.railway.tools.requests import raise_request


def require_listed_passenger(db: Db, passenger_id: str) -> Passenger:
    passenger = db.require(Passenger, passenger_id)
    if passenger.status == "已删除":
        raise Refusal(f"乘车人{passenger.id}已删除。")
    return passenger


@tool()
def list_passengers(db: Db, account_id: str) -> list[Passenger]:
    """列出账户现有的乘车人。is_holder表示账户本人，id_tail是身份证号后四位；
    登记过学生资质的，还有家庭所在城市、学校所在城市和资质有效期（student_until）。
    """
    return db.find(Passenger, account_id=db.require(Account, account_id).id, status="正常")


@tool(writes=True)
def request_new_passenger(db: Db, account_id: str, name: LooseText, id_tail: IdTail, born_on: date) -> Request:
    """发起添加乘车人的申请。旅客扫描身份证核验后生效。"""
    db.require(Account, account_id)
    return raise_request(db, account_id, "添加乘车人", name=name, id_tail=id_tail, born_on=born_on)


@tool(writes=True)
def request_name_correction(db: Db, passenger_id: str, name: LooseText) -> Request:
    """发起更正乘车人姓名的申请，name填正确的姓名。旅客扫描身份证核验后生效。"""
    return raise_request(
        db, require_listed_passenger(db, passenger_id).account_id, "更正姓名", passenger_id=passenger_id, name=name
    )


@tool(writes=True)
def request_passenger_removal(db: Db, passenger_id: str) -> Request:
    """发起删除乘车人的申请。"""
    return raise_request(
        db, require_listed_passenger(db, passenger_id).account_id, "删除乘车人", passenger_id=passenger_id
    )
