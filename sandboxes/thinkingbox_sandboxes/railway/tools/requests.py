"""Requests, which wait in the passenger's app until they are paid, confirmed, verified or rejected."""

from typing import Any

from thinkingbox import Db, tool
from thinkingbox_sandboxes.railway.tables import Account, Awaiting, Kind, Request
from thinkingbox_sandboxes.shared.paging import Page, PageNumber, page_of


def raise_request(db: Db, account_id: str, kind: Kind, due: int = 0, **details: Any) -> Request:
    """Put a request in the passenger's app. `due` is the fen that they owe, or are owed if it is negative."""
    status: Awaiting = "待支付" if due > 0 else "待确认"
    if kind in ("添加乘车人", "更正姓名"):
        status = "待核验"
    details |= {"pay_fen": max(due, 0), "refund_fen": max(-due, 0), "raised_at": db.now.strftime("%H:%M")}
    return db.insert(Request(account_id=account_id, kind=kind, status=status, raised_on=db.today, **details))


@tool()
def list_requests(db: Db, account_id: str, page: PageNumber = 1) -> Page[Request]:
    """列出账户的申请（含待支付的订单），最新的在前。pay_fen是旅客应付的金额，refund_fen是应退给旅客的金额。"""
    requests = db.find(Request, account_id=db.require(Account, account_id).id)
    return page_of(sorted(requests, key=lambda row: (row.raised_on, row.raised_at), reverse=True), page)
