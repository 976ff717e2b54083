"""The screens that the passenger can read out. Viewing one changes nothing."""

from thinkingbox import Db, tool
from thinkingbox_sandboxes.railway.app.phone import (
    Document,
    InvoiceTitle,
    Message,
    PaymentMethod,
    device,
    signed_in_account,
)
from thinkingbox_sandboxes.railway.tables import Account, Passenger, Request, Ticket, Train

Screen = dict[str, str]


def format_yuan(fen: int) -> str:
    return f"{fen // 100}.{fen % 100:02}元"


def request_screen(db: Db, request: Request) -> Screen:
    """Return a request as the app shows it, leaving out the lines that are empty."""
    ticket = db.get(Ticket, request.ticket_id or "")
    passenger = db.get(Passenger, request.passenger_id or (ticket.passenger_id if ticket else ""))
    train = db.get(Train, request.train_id or (ticket.train_id if ticket else ""))
    lines = {
        "申请编号": request.id,
        "业务": request.kind,
        "状态": request.status,
        "发起时间": f"{request.raised_on} {request.raised_at}",
        "乘车人": request.name or (passenger and passenger.name),
        "车次": train and f"{train.day} {train.departs} {train.number}次 {train.origin}至{train.destination}",
        "发票抬头": request.title,
        "积分": request.points,
        "应付": request.pay_fen and format_yuan(request.pay_fen),
        "应退": request.refund_fen and format_yuan(request.refund_fen),
        "支付方式": request.paid_with,
    }
    return {label: str(text) for label, text in lines.items() if text}


@tool()
def view_settings(db: Db) -> Screen:
    """打开App的“设置”，查看登录的账号、App版本和相机权限。"""
    phone, account = device(db), signed_in_account(db)
    others = [db.require(Account, saved) for saved in phone.saved_accounts if saved != account.id]
    return {
        "当前账号": f"{account.name} {account.phone}",
        "可切换的账号": "、".join(f"{other.name} {other.phone}" for other in others) or "无",
        "版本": "已是最新" if phone.up_to_date else "有新版本",
        "相机权限": "已开启" if phone.camera_allowed else "未开启",
    }


@tool()
def view_pending(db: Db) -> list[Screen]:
    """打开App的“待办”，查看等待处理的申请。"""
    return [
        request_screen(db, request)
        for request in db.find(Request, account_id=signed_in_account(db).id)
        if request.is_open
    ]


@tool()
def view_payment_methods(db: Db) -> list[Screen]:
    """在App里查看各种支付方式的可用金额、单笔限额和有效期。"""
    return [
        {
            "支付方式": row.method,
            "可用金额": format_yuan(row.available_fen),
            "单笔限额": format_yuan(row.limit_fen),
            "有效期至": str(row.expires_on or "长期"),
        }
        for row in db.find(PaymentMethod)
    ]


@tool()
def view_documents(db: Db) -> list[Screen]:
    """打开App的“证件夹”，查看保存的身份证和学生证。"""
    return [
        {
            "证件": row.kind,
            "姓名": row.name,
            "身份证号": f"{'*' * 14}{row.id_tail}",
            "出生日期": str(row.born_on),
            "有效期至": str(row.valid_until),
        }
        for row in db.find(Document)
    ]


@tool()
def view_invoice_titles(db: Db) -> list[Screen]:
    """在App里查看保存的发票抬头和税号。"""
    return [{"抬头": row.title, "税号": row.tax_number} for row in db.find(InvoiceTitle)]


@tool()
def read_messages(db: Db) -> list[Screen]:
    """查看手机短信。"""
    messages = sorted(db.find(Message), key=lambda row: row.received_on)
    return [{"日期": str(row.received_on), "发件人": row.sender, "内容": row.text} for row in messages]
