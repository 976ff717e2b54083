"""Cancels the bookings that a request's own changes have made wrong."""

from thinkingbox_sandboxes.insurance.tables import Booking, Instalment
from thinkingbox_sandboxes.insurance.tools.accounts import cancel_booking
from thinkingbox_sandboxes.insurance.tools.billing import list_instalments
from thinkingbox_tasks.insurance.procedure.case import Case


def cancel_stale_bookings(case: Case, *, billing: bool = False) -> None:
    """Cancel the bookings that the request has overtaken. `billing` says whether instalments may have changed."""
    booked = [booking for booking in case.file.diary if booking.status == "booked"]
    overtaken = set(case.retired)
    debits = [booking for booking in booked if booking.kind == "debit"]
    if billing and debits:
        instalments = {file.instalment.id: file.instalment for file in case.desk.call(list_instalments, case.policy.id)}
        overtaken |= {
            booking.subject_id for booking in debits if _would_be_wrong(booking, instalments[booking.subject_id])
        }
    for booking in booked:
        if (case.cancelled or booking.subject_id in overtaken) and case.rule("END-1", True):
            case.desk.call(cancel_booking, booking.id)


def _would_be_wrong(debit: Booking, instalment: Instalment) -> bool:
    left = instalment.amount_cents - instalment.paid_cents if instalment.status == "open" else 0
    return (debit.amount_cents or 0) > left or debit.day < instalment.due_on
