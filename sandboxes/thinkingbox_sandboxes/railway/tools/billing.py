"""Invoices and points."""

from typing import Annotated

from pydantic import Field

from thinkingbox import Db, LooseText, Refusal, tool
from thinkingbox_sandboxes.railway.tables import Account, Invoice, PointsEntry, PointsReason, Request, Ticket
from thinkingbox_sandboxes.railway.tools.arguments import Fen
from thinkingbox_sandboxes.railway.tools.requests import raise_request


def require_valid_invoice(db: Db, invoice_id: str) -> Invoice:
    invoice = db.require(Invoice, invoice_id)
    if invoice.status != "有效":
        raise Refusal(f"发票{invoice.id}已红冲，不能换开。")
    return invoice


@tool()
def list_invoices(db: Db, account_id: str) -> list[Invoice]:
    """列出账户已开的发票。reissues是开出这张发票时累计换开的次数。"""
    return db.find(Invoice, account_id=db.require(Account, account_id).id)


@tool(writes=True)
def request_invoice(
    db: Db, ticket_id: str, amount_fen: Fen, title: LooseText, tax_number: LooseText | None = None
) -> Request:
    """为一张车票发起开票申请。title是发票抬头，tax_number是单位的税号。"""
    account_id = db.require(Ticket, ticket_id).account_id
    tax_number = tax_number or None
    return raise_request(
        db, account_id, "开票", ticket_id=ticket_id, amount_fen=amount_fen, title=title, tax_number=tax_number
    )


@tool(writes=True)
def request_reissue(db: Db, invoice_id: str, title: LooseText, tax_number: LooseText | None = None) -> Request:
    """发起换开发票的申请：原发票红冲，按新的抬头和税号重开，金额不变。"""
    account_id = require_valid_invoice(db, invoice_id).account_id
    return raise_request(db, account_id, "换开发票", invoice_id=invoice_id, title=title, tax_number=tax_number or None)


@tool()
def list_points(db: Db, account_id: str) -> list[PointsEntry]:
    """列出账户与车票有关的积分明细。积分商城兑换等其他收支不在其中，可用积分以账户余额为准。"""
    return db.find(PointsEntry, account_id=db.require(Account, account_id).id)


@tool(writes=True)
def request_points(db: Db, ticket_id: str, points_reason: PointsReason, points: Annotated[int, Field(ge=1)]) -> Request:
    """为一张车票发起发放积分的申请。旅客确认后，积分记入购票的账户。"""
    account_id = db.require(Ticket, ticket_id).account_id
    return raise_request(db, account_id, "发放积分", ticket_id=ticket_id, points_reason=points_reason, points=points)
