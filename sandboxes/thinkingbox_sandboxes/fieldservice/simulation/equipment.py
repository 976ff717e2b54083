"""What goes wrong with loans and with machines that feed others. Both follow from the dates alone."""

from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise

from thinkingbox import Terms
from thinkingbox.live import Future
from thinkingbox_sandboxes.fieldservice.tables import Asset, Loan, Product, Site, Visit


def feeders_of(future: Future[Terms], asset: Asset) -> list[Asset]:
    """Return the machines that feed an asset, directly or through others."""
    feeders: dict[str, Asset] = {}
    while asset.fed_by_id and asset.fed_by_id not in feeders:
        asset = future.get(Asset, asset.fed_by_id)
        feeders[asset.id] = asset
    return list(feeders.values())


def check_feeds(future: Future[Terms]) -> None:
    tomorrow = future.start + timedelta(days=1)
    fed_by: defaultdict[str, list[Asset]] = defaultdict(list)
    for asset in future.all(Asset):
        if asset.fed_by_id and asset.status == "working":
            feeder = future.get(Asset, asset.fed_by_id)
            if feeder.status == "retired":
                text = f"{asset.id} stopped, because {feeder.id} had fed it"
                future.incident("unfed", asset, text, because=[feeder], on=tomorrow)
            source = future.get(Site, feeder.site_id)
            if source.moves_to_id and asset.site_id != source.id:
                text = f"{asset.id} stopped, because {feeder.id} had fed it and moved away"
                future.incident("unfed", asset, text, because=[source], on=source.closes_on)
            for each in feeders_of(future, asset):
                fed_by[each.id].append(asset)
    for feeder_id, assets in fed_by.items():
        feeder = future.get(Asset, feeder_id)
        limit = future.get(Product, feeder.product_id).feeds_up_to
        if limit and len(assets) > limit:
            text = f"{feeder.id} had {len(assets)} machines to feed, and can feed {limit}"
            future.incident("overloaded", feeder, text, because=assets, on=tomorrow)


def check_loans(future: Future[Terms]) -> None:
    for loans in future.grouped(Loan, "unit_id").values():
        for earlier, loan in pairwise(sorted(loans, key=lambda loan: loan.first_day)):
            if back_on(future, earlier) >= loan.first_day:
                visits = [future.get(Visit, earlier.collected_at_id)] if earlier.collected_at_id else []
                text = f"{loan.id} found its unit still out on {earlier.id}"
                future.incident("no_unit", loan, text, because=[earlier, *visits], on=loan.first_day)
    for loan in future.all(Loan):
        if loan.covers_id:
            repair = future.get(Visit, loan.covers_id)
            if repair.status == "booked" and back_on(future, loan) < repair.day:
                text = f"{loan.id} ended before the repair {repair.id}, and left the customer with no machine"
                future.incident("no_cover", loan, text, because=[repair], on=loan.last_day)


def back_on(future: Future[Terms], loan: Loan) -> date:
    if not loan.collected_at_id:
        return loan.last_day
    visit = future.get(Visit, loan.collected_at_id)
    return date.max if visit.status == "cancelled" else visit.day
