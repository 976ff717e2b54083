"""Damaged and wrong items, repairs, protection plans and recalls."""

from thinkingbox_sandboxes.retail.tables import Cover, OrderItem, ProtectionPlan, TicketResolution
from thinkingbox_sandboxes.retail.tools.catalogue import list_recalls
from thinkingbox_sandboxes.retail.tools.returns import list_replacements
from thinkingbox_sandboxes.retail.tools.service import (
    ServiceHistory,
    cancel_protection_plan,
    get_service_history,
    open_repair,
)
from thinkingbox_sandboxes.shared.outbox import refer_to_team, send_notice
from thinkingbox_tasks.retail.procedure.case import Case
from thinkingbox_tasks.retail.procedure.goods import book_visit, claim_from_carrier, open_return, replace_or_refund
from thinkingbox_tasks.retail.procedure.money import charge, refund_order


def _reported_in_time(case: Case) -> bool:
    return case.desk.rule("DMG-1", case.days_since(case.parcel.delivered_at) <= case.terms.damage_report_days)


def damaged_item(case: Case) -> TicketResolution:
    item = case.item
    keepable = {item.name} if case.ask("cosmetic") and case.ask("would_keep") else set()
    return _settle_damage(case, [item], keepable)


def damaged_delivery(case: Case) -> TicketResolution:
    marked = case.ask("marked")
    return _settle_damage(
        case, case.items_named([*marked, *case.ask("broken")]), set(marked) & set(case.ask("keepers"))
    )


def _settle_damage(case: Case, items: list[OrderItem], keepable: set[str]) -> TicketResolution:
    desk, terms = case.desk, case.terms
    if not _reported_in_time(case):
        return "out_of_time"
    if desk.rule("DMG-4", case.ask("box_damaged")):
        claim_from_carrier(case, items)
    elif len(items) > 1 and desk.rule("DMG-7", len(items) >= terms.poor_packing_from):
        desk.call(refer_to_team, "warehouse", case.order.id, "Several items were damaged in a sound box.")
    kept = [item for item in items if desk.rule("DMG-2", item.name in keepable)]
    unwanted = [item for item in items if item not in kept]
    sent = {replacement.item_id for replacement in desk.call(list_replacements, case.order.id)}
    owed = [item for item in unwanted if not (item.id in sent and desk.rule("DMG-8", True))]
    resolutions = [replace_or_refund(case, owed, "damaged")] if owed else []
    if kept:
        allowance = sum(case.share(case.paid(item), terms.allowance_percent) for item in kept)
        refund_order(case, min(allowance, terms.allowance_cap), "allowance")
        resolutions.append("refunded")
    for item in unwanted:
        if desk.rule("DMG-3", case.paid(item) > terms.keep_up_to):
            case.item = item
            open_return(case, "damaged")
            resolutions.append("awaiting_return")
    return case.combine(resolutions)


def wrong_item(case: Case) -> TicketResolution:
    desk = case.desk
    if not _reported_in_time(case):
        return "out_of_time"
    if desk.rule("DMG-5", any(item.name == case.ask("received") for item in case.file.items)):
        return "not_eligible"
    replace_or_refund(case, [case.item], "wrong_item")
    open_return(case, "wrong_item")
    if desk.value("DMG-6", tell_warehouse=True, forget=False):
        desk.call(refer_to_team, "warehouse", case.order.id, "The wrong item was picked.")
    return "awaiting_return"


def active_plan(history: ServiceHistory) -> ProtectionPlan | None:
    return next((plan for plan in history.protection_plans if plan.status == "active"), None)


def repair(case: Case) -> TicketResolution:
    desk, terms, item = case.desk, case.terms, case.item
    history = desk.call(get_service_history, item.id)
    fault = case.ask("cause") == "fault"
    warranty_days = case.product.warranty_days + case.parameter("warranty", 0)
    plan = active_plan(history)
    cover: Cover = "warranty"
    if not desk.rule("WAR-1", fault and case.days_since(case.parcel.delivered_at) <= warranty_days):
        if not desk.rule("WAR-2", bool(plan and desk.today <= plan.ends_on and (fault or plan.covers_accidents))):
            return "not_eligible"
        cover = "plan"
        if desk.rule("WAR-3", not case.premier) and not case.circumstances.assisted:
            charge(case, terms.deductible, "deductible")
    repairs = sum(earlier.status == "completed" for earlier in history.repairs)
    if desk.rule("WAR-4", case.paid(item) < terms.repair_from or repairs >= terms.repairs_before_replacing):
        return replace_or_refund(case, [item], "warranty")
    job = desk.call(open_repair, item.id, cover, "As the customer described it in chat.")
    desk.state("GEN-3", "Your repair is", reference=job.id)
    if desk.rule("WAR-5", case.product.bulky):
        book_visit(case, "repair", case.ask("home_from"))
    else:
        desk.call(send_notice, case.customer.id, "mail_in_kit")
    return "repair_opened"


def cancel_plan(case: Case) -> TicketResolution:
    end_plan(case, case.desk.call(get_service_history, case.item.id))
    return "cancelled"


def end_plan(case: Case, history: ServiceHistory) -> None:
    desk = case.desk
    plan = active_plan(history)
    assert plan
    desk.call(cancel_protection_plan, plan.id)
    cents = plan.paid_cents
    if not desk.rule("PLN-1", (desk.today - plan.starts_on).days <= case.terms.plan_cooling_days):
        unused = case.unused(cents, plan.starts_on, plan.ends_on)
        cents = desk.value("PLN-2", unused_part=unused, used_part=cents - unused)
    cents -= sum(earlier.cost_cents or 0 for earlier in history.repairs if desk.rule("PLN-3", earlier.cover == "plan"))
    if cents > 0:
        refund_order(case, cents, "plan")


def recall(case: Case) -> TicketResolution:
    desk, item = case.desk, case.item
    [notice] = desk.call(list_recalls, item.product_id)
    if not desk.rule("RCL-1", notice.first_batch <= item.batch <= notice.last_batch):
        return "explained"
    open_return(case, "recall")
    replace_or_refund(
        case, [item], "recall", product_id=desk.value("RCL-2", successor=notice.successor_id, same=item.product_id)
    )
    if desk.value("RCL-3", send_notice=True, forget=False):
        desk.call(send_notice, case.customer.id, "stop_using")
    if not desk.rule("RCL-4", case.ask("harm")):
        return "awaiting_return"
    desk.call(refer_to_team, "safety", case.order.id, "The customer reports harm.")
    return "referred"
