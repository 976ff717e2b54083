"""Tools for referrals, authorisations and money."""

from datetime import timedelta

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.clinic.tables import Authorisation, Prepayment, Referral
from thinkingbox_sandboxes.shared.changes import Count, require_status

_MAX_VISITS_ADDED = 4
_MAX_DAYS_ADDED = 28


@tool(writes=True)
def close_referral(db: Db, referral_id: str) -> Referral:
    """Discharge a patient from a referral, from tomorrow. This is final, and changes no other record."""
    referral = db.require(Referral, referral_id)
    require_status(referral, "open")
    referral.status = "closed"
    return referral


@tool(writes=True)
def extend_authorisation(
    db: Db, authorisation_id: str, visits: Count | None = None, days: Count | None = None
) -> Authorisation:
    """Add visits or days to an authorisation. Payers accept up to 4 visits and 28 days in all."""
    authorisation = db.require(Authorisation, authorisation_id)
    visits, days = visits or 0, days or 0
    if authorisation.visits_added + visits > _MAX_VISITS_ADDED or authorisation.days_added + days > _MAX_DAYS_ADDED:
        raise Refusal(f"Payers accept at most {_MAX_VISITS_ADDED} more visits and {_MAX_DAYS_ADDED} more days in all.")
    authorisation.visits_added += visits
    authorisation.visits_left += visits
    authorisation.days_added += days
    authorisation.ends_on += timedelta(days=days)
    return authorisation


@tool(writes=True)
def refund_prepayment(db: Db, prepayment_id: str, amount: Count) -> Prepayment:
    """Send this many dollars back to the patient. This is final."""
    prepayment = db.require(Prepayment, prepayment_id)
    prepayment.refunded += amount
    return prepayment
