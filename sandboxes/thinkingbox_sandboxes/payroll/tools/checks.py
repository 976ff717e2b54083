"""The checks that several tools make."""

from datetime import date

from thinkingbox import Db, Refusal
from thinkingbox_sandboxes.payroll.tables import Account
from thinkingbox_sandboxes.shared.changes import require_future
from thinkingbox_sandboxes.shared.dates import is_business_day


def require_banking_day(db: Db, day: date) -> date:
    if not is_business_day(require_future(db, day)):
        raise Refusal(f"{day} is not a weekday.")
    return day


def require_open_account(db: Db, account_id: str) -> Account:
    account = db.require(Account, account_id)
    if account.status != "open":
        raise Refusal(f"{account.id} is closed.")
    return account
