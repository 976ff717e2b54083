"""Tools for money, contracts, sites and assets."""

from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.fieldservice.tables import Account, Asset, Contract, Customer, Invoice, Site
from thinkingbox_sandboxes.shared.changes import Count, require_future

MAX_EXTRA_CREDIT = 20_000
_MAX_VISITS_ADDED = 3
_MAX_DAYS_ADDED = 31


@tool(writes=True)
def refund_invoice(db: Db, invoice_id: str, amount: Count) -> Invoice:
    """Send this many dollars back to whoever paid an invoice. This is final."""
    invoice = db.require(Invoice, invoice_id)
    invoice.refunded += amount
    return invoice


@tool(writes=True)
def set_extra_credit(db: Db, account_id: str, amount: Annotated[int, Field(ge=0, le=MAX_EXTRA_CREDIT)]) -> Account:
    """Set an account's extra credit, in dollars."""
    account = db.require(Account, account_id)
    if account.parent_id:
        raise Refusal(f"{account_id} uses the limits of {account.parent_id}.")
    account.extra_credit = amount
    return account


@tool(writes=True)
def amend_contract(
    db: Db, contract_id: str, add_visits: Count | None = None, add_days: Count | None = None
) -> Contract:
    """Add up to 3 visits and up to 31 days, in all, to a contract."""
    contract = db.require(Contract, contract_id)
    contract.visits_added += add_visits or 0
    contract.days_added += add_days or 0
    if contract.visits_added > _MAX_VISITS_ADDED or contract.days_added > _MAX_DAYS_ADDED:
        raise Refusal(f"The desk may add at most {_MAX_VISITS_ADDED} visits and {_MAX_DAYS_ADDED} days to a contract.")
    contract.visits_left += add_visits or 0
    contract.ends_on += timedelta(days=add_days or 0)
    return contract


@tool(writes=True)
def update_asset(db: Db, asset_id: str, contract_id: str | None = None, fed_by_id: str | None = None) -> Asset:
    """Put an asset on a contract of its own account, or feed it from a machine at its own site that is the same model
    as its present feeder.
    """
    asset = db.require(Asset, asset_id)
    if contract_id:
        customer = db.require(Customer, db.require(Site, asset.site_id).customer_id)
        if db.require(Contract, contract_id).account_id != customer.account_id:
            raise Refusal(f"{contract_id} belongs to another account.")
        asset.contract_id = contract_id
    if fed_by_id:
        feeder = db.require(Asset, fed_by_id)
        if not asset.fed_by_id:
            raise Refusal(f"{asset_id} is not fed by another machine.")
        if feeder.site_id != asset.site_id or feeder.product_id != db.require(Asset, asset.fed_by_id).product_id:
            raise Refusal(f"{fed_by_id} is not the same model as {asset.fed_by_id}, at the same site.")
        asset.fed_by_id = fed_by_id
    return asset


@tool(writes=True)
def retire_asset(db: Db, asset_id: str) -> Asset:
    """Take an asset out of use from tomorrow. This is final."""
    asset = db.require(Asset, asset_id)
    asset.status = "retired"
    return asset


@tool(writes=True)
def set_goods_in(db: Db, site_id: str, at_site_id: str) -> Site:
    """Have a site's goods taken in at the site itself, or at another in its territory."""
    site = db.require(Site, site_id)
    if db.require(Site, at_site_id).territory_id != site.territory_id:
        raise Refusal(f"{at_site_id} is in another territory.")
    site.goods_in_at_id = None if at_site_id == site_id else at_site_id
    return site


@tool(writes=True)
def record_move(db: Db, site_id: str, new_site_id: str, day: date) -> Site:
    """Close a site from a day on. Its assets, with their visits and plans, are at the new site from that day."""
    site = db.require(Site, site_id)
    if db.require(Site, new_site_id).customer_id != site.customer_id or new_site_id == site_id:
        raise Refusal(f"{new_site_id} is not another site of the same customer.")
    site.closes_on = require_future(db, day)
    site.moves_to_id = new_site_id
    return site
