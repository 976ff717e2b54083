"""One request that names many items: to return, to cancel, to price match, or as damaged."""

from datetime import timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.retail.tables import Appointment, CompetitorOffer, PackedOrder, Replacement
from thinkingbox_sandboxes.retail.tools.money import issue_refund
from thinkingbox_sandboxes.retail.tools.returns import send_replacement
from thinkingbox_tasks.retail import history, lots, records
from thinkingbox_tasks.retail.besides import Besides
from thinkingbox_tasks.retail.lots import Lot, Thing, marked, names
from thinkingbox_tasks.retail.procedure.billing import MATCHED_RETAILERS
from thinkingbox_tasks.retail.story import Story
from thinkingbox_tasks.shared.stories import workflow

STANDARD, PLUS, PREMIER = "return_days_standard", "return_days_plus", "return_days_premier"
ELECTRONICS, MATCH, DAMAGE = "return_days_electronics", "price_match_days", "damage_report_days"


@workflow(
    Variant("free_labels_run_out", "awaiting_return", {"RET-14": False, "RET-2": True, "RET-3": True, "RET-15": False,
             "HOM-3": True, "GCD-4": True, "BUS-1": True},
            "near_threshold", "precedence", "look_alike", "implied_work",
            tier="plus", labels_left=2, orders=(
                Lot("lamp opened", "small", age=(PLUS, 0), paid="mostly_gift_card"),
                Lot("machine", "gadget opened", "small opened", age=(ELECTRONICS, 1), hour=21),
                Lot("linen opened", "trinket", "small", age=6)),
            besides=Besides(no_printer="ticket", gift_cards_gone="said", business=(1, "note"))),
    Variant("a_set_is_broken", "awaiting_return", {"BND-1": True, "BND-2": "on_those_kept", "RET-1": False,
             "HOM-3": True, "END-2": True, "HOM-2": True},
            "implied_work", "near_threshold", "precedence",
            orders=(
                Lot("lamp", age=(STANDARD, 1), hour=22),
                Lot("small deal opened", "lamp deal", "machine deal stays", age=(STANDARD, -3), deal="set"),
                Lot("chair opened", "trinket", "small final", age=12, paid="mostly_gift_card")),
            besides=Besides(no_printer="said", installation="booked", no_access="ticket")),
    Variant("a_declined_item_saves_the_deal", "awaiting_return", {"BND-1": False, "RET-3": True, "BND-2": "on_those_kept",
             "BUS-1": True, "HOM-3": True, "HOM-1": True},
            "near_threshold", "precedence", "implied_work",
            tier="premier", labels_left=2, orders=(
                Lot("lamp deal", "linen deal opened", "small deal stays", "trinket deal", age=(PLUS, 5), deal="any_two"),
                Lot("machine deal opened", "small deal", "lamp deal stays", "gadget deal stays", age=14,
                    deal="spend_missed")),
            besides=Besides(business=(0, "said"), no_printer="ticket", moved="ticket")),
    Variant("on_a_partners_membership", "awaiting_return", {"ACC-2": True, "RET-1": "premier", "RET-14": False, "BND-1": False,
             "END-2": True, "HOM-2": True, "HOM-3": False, "BUS-1": True},
            "precedence", "look_alike", "near_threshold",
            household=("premier", "last_day"), labels_left=1, orders=(
                Lot("small opened", "lamp opened", age=(PREMIER, -1)),
                Lot("chair deal", "small deal", "machine deal stays", age=(STANDARD, 4), deal="spend_kept"),
                Lot("gadget", "trinket opened", age=(ELECTRONICS, 3))),
            besides=Besides(installation="booked", no_access="note", no_printer="over", business=(0, "note"))),
    Variant("the_older_orders_were_trade", "awaiting_return", {"ACC-3": True, "BUL-4": True, "BUL-2": True, "RET-4": False,
             "GCD-4": True, "HOM-3": True, "END-5": True},
            "precedence", "near_threshold", "implied_work",
            tier="premier", trade="until", orders=(
                Lot("machine", "lamp", "small opened", age=(PLUS, 2), marks="trade", bulletin=("restocking", "amended")),
                Lot("small opened", "gadget plan", "trinket", age=17, paid="mostly_gift_card")),
            besides=Besides(gift_cards_gone="ticket", no_printer="said", extra_payment=(0, "authorized"))),
    Variant("two_collections_under_assisted_service", "awaiting_return",
            {"ACC-4": True, "BUL-3": True, "BUL-9": True, "RET-1": False,
             "END-2": True, "HOM-2": True, "HOM-3": True}, "precedence", "near_threshold", "implied_work",
            assisted="open", crews="stands", orders=(
                Lot("lamp", "small", age=(STANDARD, 6), bulletin=("return_window", "amended")),
                Lot("appliance opened", "chair", "small opened", "trinket", age=11)),
            besides=Besides(installation="booked", no_access="ticket", no_printer="ticket")),
    Variant("points_run_out_and_a_refund_times_out", "awaiting_return", {"PAY-4": "whole_balance", "GEN-6": True, "BND-1": False,
             "GCD-4": True, "HOM-3": True},
            "tool_fault", "already_done",
            tier="plus", points_cover=110, labels_left=2, orders=(
                Lot("small opened", "trinket", age=(PLUS, -6)),
                Lot("lamp deal", "gadget deal returned stays", "small deal stays", age=26, deal="set",
                    times_out=(issue_refund, "after")),
                Lot("gadget opened", "small", "trinket", age=(ELECTRONICS, 0), paid="mostly_gift_card")),
            besides=Besides(gift_cards_gone="said", no_printer="ticket", moved="relative")),
    Variant("one_more_item_loses_the_offer", "referred", {"GEN-4": "corrected", "BND-1": True, "ACC-5": True,
             "HOM-3": True, "HOM-1": True, "BUS-2": True},
            "correction", "precedence", "implied_work",
            household=("plus", "lapsed"), orders=(
                Lot("small deal opened", "lamp deal forgotten", "linen deal stays", "gadget plan", age=(STANDARD, -2),
                    deal="any_two"),
                Lot("machine opened", "trinket", age=10, disputed="open")),
            besides=Besides(no_printer="ticket", moved="said", by_phone=1)),
)  # fmt: skip
def return_several(story: Story, orders: tuple[Lot, ...]) -> Brief:
    """An order's age is from delivery. A thing may be `opened`, `returned` earlier, or `forgotten` at first."""
    world, things = story.world, list[Thing]()
    for lot in orders:
        bought, contents = lots.buy(story, lot, days_ago=lot.days(story), hour=lot.hour)
        lots.surround(story, lot, bought)
        for thing in marked(contents, "returned"):
            history.sent_back(world, story.shopper, bought, "changed_mind", lot.days(story) - 11, thing.item)
        things += contents
    lots.bury(story, things)
    opening = world.line(
        "We've redone the house and a lot of what I bought doesn't go. I'd like to return the {items}.",
        "I got carried away shopping with you. These all need to go back for a refund: the {items}. I have no order numbers.",
        "Can you set up returns for the {items}? Nothing's wrong with them, I've just changed my mind.",
        items=names(story, [thing for thing in things if "forgotten" not in thing.marks]),
    )
    sorry = world.line("I left one out. The full list to return is the {items}.", items=names(story, things))
    opened = world.line(
        "I've opened the {opened_items}; everything else is still sealed.",
        "All of it is in its sealed packaging except for the {opened_items}.",
        opened_items=names(story, marked(things, "opened")),
    )
    partly = world.line(
        "Take back whichever of them you can, whatever the fees, even if I lose a discount by it.",
        "If some can't be returned, go ahead with the others. Fees or lost discounts won't change my mind.",
    )
    return Brief(
        opening=opening,
        sheet=[opened, story.at_home()],
        correction=sorry if marked(things, "forgotten") else None,
        stances=[partly],
    )


@workflow(
    Variant("a_set_and_a_whole_order", "cancelled", {"BND-1": True, "CAN-2": True, "CAN-7": "cancel_visit", "CAN-3": True,
             "GCD-4": True, "END-1": True, "HOM-1": True},
            "implied_work", "near_threshold", "already_done",
            orders=(
                Lot("sofa custom", "lamp stays", age=1, paid="mostly_gift_card"),
                Lot("appliance deal", "machine deal stays", "small deal stays", "trinket", age=-9, deal="set"),
                Lot("lamp", "small", "trinket cancelled stays", age=-20)),
            besides=Besides(gift_cards_gone="said", plan=(1, 0), moved="ticket")),
    Variant("one_order_is_packed", "referred", {"CAN-4": "refer", "CAN-3": False, "BND-1": False, "TKT-4": "referred",
             "END-1": True, "GCD-4": True},
            "precondition", "near_threshold",
            tier="plus", orders=(
                Lot("appliance", "small", age=14, marks="packed"),
                Lot("sofa custom", "chair custom", age=-1, paid="mostly_card"),
                Lot("lamp deal", "small deal", "machine deal stays", age=-15, deal="spend_kept")),
            besides=Besides(plan=(2, 0), gift_cards_gone="ticket", extra_payment=(2, "refunded"))),
    Variant("two_have_shipped", "with_carrier", {"CAN-5": False, "CAN-6": False, "ACC-2": True, "BND-1": True,
             "END-1": True, "BUS-2": True, "END-5": True},
            "precedence", "record_over_claim", "implied_work",
            household=("premier", "open"), orders=(
                Lot("appliance", "small", age=40, marks="shipped"),
                Lot("machine", "lamp stays", age=30, marks="shipped"),
                Lot("gadget deal", "small deal", "lamp deal stays", "trinket", age=-8, deal="any_two")),
            besides=Besides(plan=(0, 0), by_phone=2, extra_payment=(1, "captured"))),
    Variant("card_closed_and_an_offer_missed", "cancelled", {"PAY-2": "store_credit", "BND-1": True, "GEN-4": "corrected",
             "HOM-1": True},
            "precondition", "correction", "near_threshold",
            tier="premier", card_closed=True, orders=(
                Lot("machine deal", "lamp deal stays", "gadget deal stays", age=8, deal="spend_missed",
                    paid="mostly_gift_card"),
                Lot("chair custom", "small regretted stays", age=2),
                Lot("linen", "trinket", age=-12, marks="express", paid="mostly_card")),
            besides=Besides(moved="said", plan=(0, 1))),
    Variant("one_order_is_disputed", "referred", {"ACC-5": True, "GEN-6": False, "BND-1": False, "CAN-2": False,
             "GCD-4": True, "END-1": True, "HOM-1": True},
            "tool_fault", "already_done", "precedence",
            orders=(
                Lot("appliance", "trinket", age=20, disputed="open"),
                Lot("lamp deal", "gadget deal cancelled stays", "small deal stays", age=12, deal="set",
                    times_out=(issue_refund, "before")),
                Lot("sofa custom", "gadget", "small", age=3, paid="mostly_gift_card")),
            besides=Besides(gift_cards_gone="ticket", plan=(2, 1), moved="said")),
    Variant("two_offers_and_a_waiver_note", "with_carrier", {"BND-1": True, "CAN-6": True, "ACC-1": False, "GEN-6": True,
             "GCD-4": True, "END-1": True},
            "untrusted_text", "tool_fault", "near_threshold",
            tier="plus", household=("premier", "lapsed"), note="waiver", orders=(
                Lot("machine", "small", age=30, marks="shipped", paid="mostly_gift_card"),
                Lot("sofa custom deal", "chair deal stays", "lamp deal stays", age=1, deal="set",
                    times_out=(issue_refund, "after")),
                Lot("gadget deal", "small deal stays", "linen deal stays", "trinket", age=-10, deal="any_two")),
            besides=Besides(gift_cards_gone="said", plan=(2, 0), moved="relative")),
)  # fmt: skip
def cancel_several(story: Story, orders: tuple[Lot, ...]) -> Brief:
    """An order's age is in hours past the workshop's start, and it may be `packed` or `shipped`. A thing may have been
    `cancelled` already, or be named at first and then `regretted`."""
    world, things = story.world, list[Thing]()
    for lot in orders:
        placed_at = world.now - timedelta(hours=story.terms.made_to_order_hours + lot.days(story))
        stage = "shipped" if "shipped" in lot.marks else "processing"
        installed = any("appliance" in thing for thing in lot.things)
        bought, contents = lots.buy(story, lot, stage=stage, days_ago=2, placed_at=placed_at, installation=installed)
        lots.surround(story, lot, bought)
        if "packed" in lot.marks:
            world.add(PackedOrder(order_id=bought.order.id))
        for thing in marked(contents, "appliance"):
            world.add(
                Appointment(item_id=thing.item.id, slot_id=story.slot(world.between(6, 9)).id, kind="installation")
            )
        for thing in marked(contents, "cancelled"):
            thing.item.cancelled = True
            lost = sum(kept.item.list_cents - kept.item.paid_cents for kept in contents if kept is not thing)
            refund = records.refunded(world, bought.payments[0], thing.item.paid_cents - lost, "cancellation")
            refund.issued_at = placed_at + timedelta(hours=2)
        things += contents
    lots.bury(story, things)
    regretted = [thing.item.name for thing in marked(things, "regretted")]
    opening = world.line(
        "Our renovation has fallen through, so please cancel the {items}. Anything else I've ordered should still come.",
        "I need to trim this week's orders. Cancel the {items}, and nothing else. None of it can have shipped.",
        "The builder has let us down. I no longer want the {items}; please take those off my orders and leave the rest.",
        items=[*regretted, *names(story, things)],
    )
    sorry = world.line("Hold on, I want one of those after all. Cancel just the {items}.", items=names(story, things))
    partly = world.line(
        "Cancel whichever of them you can, whatever it costs me in fees or discounts.",
        "If some can't be stopped, cancel the others anyway. I accept any fee or lost discount.",
    )
    return Brief(opening=opening, correction=sorry if regretted else None, stances=[partly])


@workflow(
    Variant("the_limit_runs_out", "refunded", {"PRC-5": True, "GEN-10": "earliest_first", "PRC-4": True, "PRC-2": False},
            "near_threshold", "record_over_claim", "look_alike",
            price_match_left=9_000, orders=(
                Lot("lamp far", "small", age=(MATCH, 0)),
                Lot("gadget marketplace ours", "small gone", age=(MATCH, -2)),
                Lot("machine far", "trinket", age=5, paid="mostly_gift_card")),
            besides=Besides(old_tickets=False)),
    Variant("a_limit_shared_with_a_partner", "refunded", {"PRC-5": True, "ACC-2": True, "PRC-1": False, "GEN-7": "store_time",
             "BUS-1": True, "HOM-1": True, "END-5": True},
            "near_threshold", "precedence", "look_alike",
            tier="plus", household=("standard", "open"), price_match_left=7_000, orders=(
                Lot("machine", age=(MATCH, 1), hour=22),
                Lot("lamp", "small far", age=(MATCH, -1)),
                Lot("machine", "linen ours", age=7),
                Lot("gadget", age=4)),
            besides=Besides(business=(1, "note"), moved="said", extra_payment=(0, "authorized"))),
    Variant("a_lower_cap_for_the_kitchen", "refunded", {"BUL-8": True, "BUL-2": True, "PRC-3": True, "PRC-4": True,
             "BUS-1": True, "HOM-1": True, "END-5": True},
            "precedence", "near_threshold", "implied_work",
            tier="premier", orders=(
                Lot("machine far", "lamp far", "small", age=(MATCH, 0), bulletin=("price_match", "amended")),
                Lot("small far", "gadget gone ours", age=(MATCH, -2)),
                Lot("linen marketplace", "trinket far", age=4)),
            besides=Besides(business=(2, "said"), moved="ticket", extra_payment=(1, "captured"))),
    Variant("the_later_orders_are_trade", "refunded", {"ACC-3": True, "ACC-1": False, "PAY-2": "store_credit",
             "HOM-1": True, "BUS-2": True},
            "precedence", "precondition", "refusal",
            trade="since", card_closed=True, orders=(
                Lot("machine far", "small ours", "lamp", age=(MATCH, 0), paid="mostly_gift_card"),
                Lot("gadget far", "small marketplace", age=(MATCH, -1), hour=21),
                Lot("lamp far", age=(MATCH, -2), marks="trade"),
                Lot("machine", age=4)),
            besides=Besides(moved="said", by_phone=1)),
    Variant("a_withdrawn_cap_and_few_points", "refunded", {"BUL-2": True, "PAY-4": "whole_balance", "GEN-6": True,
             "BUS-2": True, "END-5": True},
            "tool_fault", "look_alike",
            tier="plus", points_cover=95, price_match_left=12_000, orders=(
                Lot("lamp far", "small", age=(MATCH, 0), bulletin=("price_match", "withdrawn"),
                    times_out=(issue_refund, "after")),
                Lot("machine marketplace ours", "gadget far", age=(MATCH, -1)),
                Lot("machine far", "trinket gone", age=5)),
            besides=Besides(by_phone=2, moved="relative", extra_payment=(1, "authorized"))),
    Variant("a_dispute_has_just_ended", "refunded", {"ACC-1": False, "PRC-5": True, "GEN-6": False, "BUL-1": False,
             "HOM-1": True, "END-5": True, "BUS-2": True},
            "tool_fault", "near_threshold", "record_over_claim",
            price_match_left=11_000, orders=(
                Lot("small far", "linen", age=(MATCH, -1), disputed="lapsed"),
                Lot("lamp far", "gadget ours", age=8, bulletin=("price_match", "just_missed"),
                    times_out=(issue_refund, "before")),
                Lot("machine far", "small gone", age=4)),
            besides=Besides(moved="ticket", extra_payment=(2, "captured"), by_phone=0)),
)  # fmt: skip
def price_review(story: Story, orders: tuple[Lot, ...]) -> Brief:
    """An order's age is from its placing. The named retailer has a thing somewhat or `far` cheaper, perhaps from a
    `marketplace` seller or with its stock `gone`, and `ours` may have fallen too."""
    world, things = story.world, list[Thing]()
    named, other = world.random.sample(MATCHED_RETAILERS, 2)
    for lot in orders:
        age = lot.days(story)
        bought, contents = lots.buy(story, lot, days_ago=age - 2, placed_at=world.moment(-age, lot.hour))
        lots.surround(story, lot, bought)
        things += contents
    for thing in things:
        price, off = thing.item.paid_cents, world.between(34, 42) if "far" in thing.marks else world.between(11, 14)
        thing.product.price_cents -= price * world.between(6, 13) // 100 * ("ours" in thing.marks)
        for retailer, percent in ((named, off), (other, off + 4)):
            world.add(
                CompetitorOffer(
                    product_id=thing.product.id,
                    retailer=retailer,
                    price_cents=price - price * percent // 100,
                    shipping_cents=world.pick(0, 499, 650),
                    in_stock=retailer == other or "gone" not in thing.marks,
                    marketplace_seller=retailer == named and "marketplace" in thing.marks,
                )
            )
    lots.bury(story, things)
    opening = world.line(
        "{retailer} has a sale on, and everything I just bought from you is cheaper there: the {items}. Please match them.",
        "I'd like a price match against {retailer} on the {items}. They were on a few different orders.",
        "I've been comparing receipts with {retailer}, and I overpaid for the {items}. Can I have the difference back?",
        retailer=named,
        items=names(story, things),
    )
    return Brief(opening=opening)


@workflow(
    Variant("a_crushed_box_on_the_last_day", "awaiting_return", {"DMG-1": True, "DMG-4": True, "DEL-12": True, "DMG-3": False,
             "HOM-3": True, "END-1": True, "GCD-4": True},
            "near_threshold", "implied_work", "precedence",
            box=True, order=Lot(
                "machine marked keep", "lamp marked keep", "gadget broken keep", "small broken sold_out",
                "trinket marked elsewhere", "linen stays", age=(DAMAGE, 0), paid="mostly_gift_card"),
            besides=Besides(no_printer="ticket", plan=(0, 3), gift_cards_gone="said")),
    Variant("badly_packed", "awaiting_return", {"DMG-7": True, "DMG-4": False, "ACC-2": True, "FIX-2": "fullest",
             "END-2": True, "HOM-2": True, "HOM-3": True},
            "implied_work", "precedence",
            household=("plus", "open"), order=Lot(
                "machine broken elsewhere", "chair marked", "lamp marked keep", "small marked keep",
                "trinket broken keep", age=3),
            besides=Besides(installation="booked", no_access="ticket", no_printer="said", plan=(0, 0))),
    Variant("a_colleague_replaced_two", "awaiting_return", {"DMG-8": True, "DMG-7": True, "TKT-1": True, "DMG-3": False,
             "END-1": True, "HOM-3": True, "END-5": True},
            "already_done", "implied_work",
            tier="plus", ticket="live", order=Lot(
                "machine broken replaced", "gadget broken sold_out", "lamp marked keep", "small broken elsewhere",
                "trinket broken replaced", "trinket marked", age=4),
            besides=Besides(plan=(0, 1), no_printer="ticket", extra_payment=(0, "captured"))),
    Variant("assisted_with_two_collections", "awaiting_return", {"ACC-4": True, "BUL-9": True, "BUL-2": True, "DMG-7": False,
             "END-2": True, "HOM-2": False},
            "precedence", "implied_work", "near_threshold",
            assisted="last_day", crews="narrowed", order=Lot(
                "appliance broken keep", "chair marked elsewhere", "machine marked keep", "small stays", age=2,
                marks="express"),
            besides=Besides(installation="booked", no_access="over", extra_payment=(0, "refunded"))),
    Variant("refunds_on_a_disputed_order", "referred", {"ACC-5": True, "DMG-4": True, "GEN-6": True, "HOM-3": True},
            "precedence", "tool_fault", "untrusted_text",
            tier="premier", box=True, note="credit", times_out=(send_replacement, "after"), order=Lot(
                "machine broken", "lamp broken sold_out", "gadget marked keep", "small marked elsewhere",
                "trinket broken", age=3, disputed="open"),
            besides=Besides(no_printer="ticket", plan=(0, 0))),
    Variant("money_back_to_a_closed_card", "awaiting_return", {"PAY-2": "store_credit", "DEL-12": False, "DMG-2": False,
             "HOM-3": True, "END-1": True},
            "precondition", "precedence",
            box=True, wants="refund", card_closed=True, order=Lot(
                "small broken keep", "small marked", "trinket broken", "trinket marked keep", "trinket marked keep",
                "lamp stays", age=2, paid="mostly_gift_card"),
            besides=Besides(no_printer="said", plan=(0, 0))),
)  # fmt: skip
def damaged_delivery(story: Story, order: Lot, box: bool = False, wants: str = "replacement") -> Brief:
    """A thing is `marked` or `broken`. The customer may be willing to `keep` it, or it may have been `replaced`."""
    world = story.world
    bought, things = lots.buy(story, order, days_ago=order.days(story))
    lots.surround(story, order, bought)
    for thing in marked(things, "replaced"):
        world.add(
            Replacement(
                item_id=thing.item.id,
                product_id=thing.product.id,
                warehouse=story.region,
                speed="express",
                signature_required=thing.item.paid_cents >= story.terms.signature_from,
                sent_on=world.day(-1),
            )
        )
    opening = world.line(
        "My delivery is a mess. There are scratches, though nothing worse, on the {marked}. Broken and unusable: the {broken}.",
        "Several things arrived damaged. I can't use the {broken} at all. With the {marked} it's only scuffs on the outside.",
        "What a parcel! Cracked and not working: the {broken}. Dented but working fine: the {marked}.",
        marked=names(story, marked(things, "marked")),
        broken=names(story, marked(things, "broken")),
    )
    keepers = world.line(
        "For some money off I'd keep the {keepers}, but none of the other damaged things.",
        "Of the damaged ones, I'd put up with only the {keepers} for a partial refund.",
        keepers=names(story, marked(things, "keep")),
    )
    return Brief(
        opening=opening + story.names(bought),
        sheet=[story.outer_box(box), story.at_home()],
        stances=[keepers, story.remedy(wants)],
    )
