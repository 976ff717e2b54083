"""Holds on vendors, which bear on both payables and pay runs."""

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.payroll.tables import Vendor


def hold_on(future: Future[Terms], vendor_id: str) -> Vendor | None:
    """Return the vendor, or else the first factor through which it is paid, that is on hold today."""
    vendor = future.get(Vendor, vendor_id)
    if vendor.is_held(future.today):
        return vendor
    return hold_on(future, vendor.factor_id) if vendor.factor_id else None
