"""Holds on vendors, which bear on both payables and pay runs."""

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.payroll.tables import Vendor


def hold_on(future: Future[Terms], vendor_id: str) -> Vendor | None:
    """Return the vendor, or else its factor, if that is on hold today."""
    vendor = future.get(Vendor, vendor_id)
    payees = [vendor, future.get(Vendor, vendor.factor_id)] if vendor.factor_id else [vendor]
    return next((payee for payee in payees if payee.is_held(future.today)), None)
