"""What goes wrong with loans and with machines that feed others. Both follow from the dates alone."""

from datetime import date, timedelta
from itertools import pairwise

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.fieldservice.tables import Asset, Loan, Visit


def check_feeds(future: Future[Terms]) -> None:
    tomorrow = future.start + timedelta(days=1)
    for asset in future.all(Asset):
        if asset.fed_by_id and asset.status == "working":
            feeder = future.get(Asset, asset.fed_by_id)
            if feeder.status == "retired":
                text = f"{asset.id} stopped, because {feeder.id} had fed it"
                future.incident("unfed", asset, text, because=[feeder], on=tomorrow)


def check_loans(future: Future[Terms]) -> None:
    for loans in future.grouped(Loan, "unit_id").values():
        for earlier, loan in pairwise(sorted(loans, key=lambda loan: loan.first_day)):
            if _back_on(future, earlier) >= loan.first_day:
                visits = [future.get(Visit, earlier.collected_at_id)] if earlier.collected_at_id else []
                text = f"{loan.id} found its unit still out on {earlier.id}"
                future.incident("no_unit", loan, text, because=[earlier, *visits], on=loan.first_day)
    for loan in future.all(Loan):
        if loan.covers_id:
            repair = future.get(Visit, loan.covers_id)
            if repair.status == "booked" and _back_on(future, loan) < repair.day:
                text = f"{loan.id} ended before the repair {repair.id}, and left the customer with no machine"
                future.incident("no_cover", loan, text, because=[repair], on=loan.last_day)


def _back_on(future: Future[Terms], loan: Loan) -> date:
    if not loan.collected_at_id:
        return loan.last_day
    visit = future.get(Visit, loan.collected_at_id)
    return date.max if visit.status == "cancelled" else visit.day
