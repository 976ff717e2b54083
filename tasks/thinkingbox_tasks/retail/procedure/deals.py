"""Bundles and spending offers, which are lost when too little of them is kept."""

from thinkingbox_sandboxes.retail.tables import Deal, OrderItem
from thinkingbox_sandboxes.retail.tools.circumstances import list_deals
from thinkingbox_tasks.retail.procedure.case import Case


def lost_discounts(case: Case, going: list[OrderItem]) -> dict[str, int]:
    """Return the discounts that are lost by giving up these items, keyed by the item that bears the loss."""
    if not going or all(item.paid_cents == item.list_cents for item in case.file.items):
        return {}
    if not case.desk.value("GEN-9", look_at_deals=True, forget=False):
        return {}
    lost = {}
    for found in case.desk.call(list_deals, case.order.id):
        leaving = [item for item in going if item.id in found.item_ids]
        if not leaving:
            continue
        returned = {other.record.item_id for other in case.returns() if other.record.reason == "changed_mind"}
        members = [item for item in case.file.items if item.id in found.item_ids]
        before = [item for item in members if not item.cancelled and item.id not in returned]
        after = [item for item in before if item.id not in {gone.id for gone in leaving}]
        if case.desk.rule("BND-1", _still_qualifies(found.deal, before) and not _still_qualifies(found.deal, after)):
            discount = sum(item.list_cents - item.paid_cents for item in after)
            whole = sum(item.list_cents - item.paid_cents for item in members)
            lost[max(leaving, key=case.paid).id] = case.desk.value("BND-2", on_those_kept=discount, on_all=whole)
    return lost


def _still_qualifies(deal: Deal, kept: list[OrderItem]) -> bool:
    return len(kept) >= deal.minimum_items and sum(item.list_cents for item in kept) >= deal.minimum_cents
