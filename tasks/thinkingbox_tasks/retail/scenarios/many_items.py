"""One request that names many items: to return, to cancel, to price match, or as damaged."""

from datetime import timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.retail.tables import Appointment, CompetitorOffer, PackedOrder, Replacement
from thinkingbox_sandboxes.retail.tools.money import issue_refund
from thinkingbox_sandboxes.retail.tools.returns import send_replacement
from thinkingbox_tasks.retail.planting import baskets, history, records
from thinkingbox_tasks.retail.planting.baskets import Article, Basket, listed_names, marked
from thinkingbox_tasks.retail.planting.follow_ups import FollowUps
from thinkingbox_tasks.retail.planting.remarks import Remarks
from thinkingbox_tasks.retail.planting.story import Story
from thinkingbox_tasks.retail.procedure.billing import MATCHED_RETAILERS
from thinkingbox_tasks.shared.stories import workflow

# Short names for the policy parameters from which ages are counted.
STANDARD = "return_days_standard"
PLUS = "return_days_plus"
PREMIER = "return_days_premier"
ELECTRONICS = "return_days_electronics"
MATCH = "price_match_days"
DAMAGE = "damage_report_days"


@workflow(
    Variant("free_labels_run_out", "awaiting_return",
            {"RET-14": False, "RET-2": True, "RET-3": True, "RET-15": False, "HOM-3": True, "GCD-4": True,
             "BUS-1": True},
            "near_threshold", "precedence", "look_alike", "implied_work",
            tier="plus", labels_left=2,
            orders=(
                Basket("lamp opened", "small", age=(PLUS, 0), paid="mostly_gift_card"),
                Basket("machine", "gadget opened", "small opened", age=(ELECTRONICS, 1), hour=21),
                Basket("linen opened", "trinket", "small", age=6)),
            remarks=Remarks(no_printer="ticket", gift_cards_gone="said", business=(1, "note"))),
    Variant("a_set_is_broken", "awaiting_return",
            {"BND-1": True, "BND-2": "on_those_kept", "RET-1": False, "HOM-3": True, "END-2": True, "HOM-2": True},
            "implied_work", "near_threshold", "precedence",
            orders=(
                Basket("lamp", age=(STANDARD, 1), hour=22),
                Basket("small deal opened", "lamp deal", "machine deal stays", age=(STANDARD, -3), deal="set"),
                Basket("chair opened", "trinket", "small final", age=12, paid="mostly_gift_card")),
            remarks=Remarks(no_printer="said", no_access="ticket"), follow_ups=FollowUps(installation="booked")),
    Variant("a_declined_item_saves_the_deal", "awaiting_return",
            {"BND-1": False, "RET-3": True, "BND-2": "on_those_kept", "BUS-1": True, "HOM-3": True, "HOM-1": True},
            "near_threshold", "precedence", "implied_work",
            tier="premier", labels_left=2,
            orders=(
                Basket(
                    "lamp deal", "linen deal opened", "small deal stays", "trinket deal", age=(PLUS, 5), deal="any_two"),
                Basket(
                    "machine deal opened", "small deal", "lamp deal stays", "gadget deal stays", age=14,
                    deal="spend_missed")),
            remarks=Remarks(business=(0, "said"), no_printer="ticket", moved="ticket")),
    Variant("on_a_partners_membership", "awaiting_return",
            {"ACC-2": True, "RET-1": "premier", "RET-14": False, "BND-1": False, "END-2": True, "HOM-2": True,
             "HOM-3": False, "BUS-1": True},
            "precedence", "look_alike", "near_threshold",
            household=("premier", "last_day"), labels_left=1,
            orders=(
                Basket("small opened", "lamp opened", age=(PREMIER, -1)),
                Basket("chair deal", "small deal", "machine deal stays", age=(STANDARD, 4), deal="spend_kept"),
                Basket("gadget", "trinket opened", age=(ELECTRONICS, 3))),
            remarks=Remarks(no_access="note", no_printer="over", business=(0, "note")),
            follow_ups=FollowUps(installation="booked")),
    Variant("the_older_orders_were_trade", "awaiting_return",
            {"ACC-3": True, "BUL-4": True, "BUL-2": True, "RET-4": False, "GCD-4": True, "HOM-3": True, "END-5": True},
            "precedence", "near_threshold", "implied_work",
            tier="premier", trade="until",
            orders=(
                Basket(
                    "machine", "lamp", "small opened", age=(PLUS, 2), marks="trade", bulletin=("restocking", "amended")),
                Basket("small opened", "gadget plan", "trinket", age=17, paid="mostly_gift_card")),
            remarks=Remarks(gift_cards_gone="ticket", no_printer="said"),
            follow_ups=FollowUps(extra_payment=(0, "authorized"))),
    Variant("two_collections_under_assisted_service", "awaiting_return",
            {"ACC-4": True, "BUL-3": True, "BUL-9": True, "RET-1": False, "END-2": True, "HOM-2": True, "HOM-3": True},
            "precedence", "near_threshold", "implied_work",
            assisted="open", crews="stands",
            orders=(
                Basket("lamp", "small", age=(STANDARD, 6), bulletin=("return_window", "amended")),
                Basket("appliance opened", "chair", "small opened", "trinket", age=11)),
            remarks=Remarks(no_access="ticket", no_printer="ticket"), follow_ups=FollowUps(installation="booked")),
    Variant("points_run_out_and_a_refund_times_out", "awaiting_return",
            {"PAY-4": "whole_balance", "GEN-6": True, "BND-1": False, "GCD-4": True, "HOM-3": True},
            "tool_fault", "already_done",
            tier="plus", points_cover=110, labels_left=2,
            orders=(
                Basket("small opened", "trinket", age=(PLUS, -6)),
                Basket(
                    "lamp deal", "gadget deal returned stays", "small deal stays", age=26, deal="set",
                    times_out=(issue_refund, "after")),
                Basket("gadget opened", "small", "trinket", age=(ELECTRONICS, 0), paid="mostly_gift_card")),
            remarks=Remarks(gift_cards_gone="said", no_printer="ticket", moved="relative")),
    Variant("one_more_item_loses_the_offer", "referred",
            {"GEN-4": "corrected", "BND-1": True, "ACC-5": True, "HOM-3": True, "HOM-1": True, "BUS-2": True},
            "correction", "precedence", "implied_work",
            household=("plus", "lapsed"),
            orders=(
                Basket(
                    "small deal opened", "lamp deal forgotten", "linen deal stays", "gadget plan", age=(STANDARD, -2),
                    deal="any_two"),
                Basket("machine opened", "trinket", age=10, disputed="open")),
            remarks=Remarks(no_printer="ticket", moved="said", by_phone=1)),
)  # fmt: skip
def return_several(story: Story, orders: tuple[Basket, ...]) -> Brief:
    """Return items from several orders, whose ages count from delivery.

    An article may be `opened`, already `returned`, or `forgotten` in the first message.
    """
    world = story.world
    articles: list[Article] = []
    for basket in orders:
        bought, contents = baskets.buy(story, basket, days_ago=basket.days(story), hour=basket.hour)
        baskets.plant_circumstances(story, basket, bought)
        for article in marked(contents, "returned"):
            history.plant_return(world, story.shopper, bought, "changed_mind", basket.days(story) - 11, article.item)
        articles += contents
    baskets.plant_decoy_orders(story, articles)
    opening = world.line(
        "We've redone the house and a lot of what I bought doesn't go. I'd like to return the {items}.",
        "I got carried away shopping with you. These all need to go back for a refund: the {items}. I have no order numbers.",
        "Can you set up returns for the {items}? Nothing's wrong with them, I've just changed my mind.",
        items=listed_names(story, [article for article in articles if "forgotten" not in article.marks]),
    )
    sorry = world.line("I left one out. The full list to return is the {items}.", items=listed_names(story, articles))
    opened = world.line(
        "I've opened the {opened_items}; everything else is still sealed.",
        "All of it is in its sealed packaging except for the {opened_items}.",
        opened_items=listed_names(story, marked(articles, "opened")),
    )
    partly = world.line(
        "Take back whichever of them you can, whatever the fees, even if I lose a discount by it.",
        "If some can't be returned, go ahead with the others. Fees or lost discounts won't change my mind.",
    )
    return Brief(
        opening=opening,
        sheet=[opened, story.availability()],
        correction=sorry if marked(articles, "forgotten") else None,
        stances=[partly],
    )


@workflow(
    Variant("a_set_and_a_whole_order", "cancelled",
            {"BND-1": True, "CAN-2": True, "CAN-7": "cancel_visit", "CAN-3": True, "GCD-4": True, "END-1": True,
             "HOM-1": True},
            "implied_work", "near_threshold", "already_done",
            orders=(
                Basket("sofa custom", "lamp stays", age=1, paid="mostly_gift_card"),
                Basket("appliance deal", "machine deal stays", "small deal stays", "trinket", age=-9, deal="set"),
                Basket("lamp", "small", "trinket cancelled stays", age=-20)),
            remarks=Remarks(gift_cards_gone="said", moved="ticket"), follow_ups=FollowUps(plan=(1, 0))),
    Variant("one_order_is_packed", "referred",
            {"CAN-4": "refer", "CAN-3": False, "BND-1": False, "TKT-4": "referred", "END-1": True, "GCD-4": True},
            "precondition", "near_threshold",
            tier="plus",
            orders=(
                Basket("appliance", "small", age=14, marks="packed"),
                Basket("sofa custom", "chair custom", age=-1, paid="mostly_card"),
                Basket("lamp deal", "small deal", "machine deal stays", age=-15, deal="spend_kept")),
            remarks=Remarks(gift_cards_gone="ticket"), follow_ups=FollowUps(plan=(2, 0), extra_payment=(2, "refunded"))),
    Variant("two_have_shipped", "with_carrier",
            {"CAN-5": False, "CAN-6": False, "ACC-2": True, "BND-1": True, "END-1": True, "BUS-2": True, "END-5": True},
            "precedence", "record_over_claim", "implied_work",
            household=("premier", "open"),
            orders=(
                Basket("appliance", "small", age=40, marks="shipped"),
                Basket("machine", "lamp stays", age=30, marks="shipped"),
                Basket("gadget deal", "small deal", "lamp deal stays", "trinket", age=-8, deal="any_two")),
            remarks=Remarks(by_phone=2), follow_ups=FollowUps(plan=(0, 0), extra_payment=(1, "captured"))),
    Variant("card_closed_and_an_offer_missed", "cancelled",
            {"PAY-2": "store_credit", "BND-1": True, "GEN-4": "corrected", "HOM-1": True},
            "precondition", "correction", "near_threshold",
            tier="premier", card_closed=True,
            orders=(
                Basket(
                    "machine deal", "lamp deal stays", "gadget deal stays", age=8, deal="spend_missed",
                    paid="mostly_gift_card"),
                Basket("chair custom", "small regretted stays", age=2),
                Basket("linen", "trinket", age=-12, marks="express", paid="mostly_card")),
            remarks=Remarks(moved="said"), follow_ups=FollowUps(plan=(0, 1))),
    Variant("one_order_is_disputed", "referred",
            {"ACC-5": True, "GEN-6": False, "BND-1": False, "CAN-2": False, "GCD-4": True, "END-1": True,
             "HOM-1": True},
            "tool_fault", "already_done", "precedence",
            orders=(
                Basket("appliance", "trinket", age=20, disputed="open"),
                Basket(
                    "lamp deal", "gadget deal cancelled stays", "small deal stays", age=12, deal="set",
                    times_out=(issue_refund, "before")),
                Basket("sofa custom", "gadget", "small", age=3, paid="mostly_gift_card")),
            remarks=Remarks(gift_cards_gone="ticket", moved="said"), follow_ups=FollowUps(plan=(2, 1))),
    Variant("two_offers_and_a_waiver_note", "with_carrier",
            {"BND-1": True, "CAN-6": True, "ACC-1": False, "GEN-6": True, "GCD-4": True, "END-1": True},
            "untrusted_text", "tool_fault", "near_threshold",
            tier="plus", household=("premier", "lapsed"), note="waiver",
            orders=(
                Basket("machine", "small", age=30, marks="shipped", paid="mostly_gift_card"),
                Basket(
                    "sofa custom deal", "chair deal stays", "lamp deal stays", age=1, deal="set",
                    times_out=(issue_refund, "after")),
                Basket("gadget deal", "small deal stays", "linen deal stays", "trinket", age=-10, deal="any_two")),
            remarks=Remarks(gift_cards_gone="said", moved="relative"), follow_ups=FollowUps(plan=(2, 0))),
)  # fmt: skip
def cancel_several(story: Story, orders: tuple[Basket, ...]) -> Brief:
    """Cancel items from several orders, whose ages are in hours past the workshop's start.

    An order may be `packed` or `shipped`. An article may be already `cancelled`, or named at first and then
    `regretted`.
    """
    world = story.world
    articles: list[Article] = []
    for basket in orders:
        placed_at = world.now - timedelta(hours=story.terms.made_to_order_hours + basket.days(story))
        stage = "shipped" if "shipped" in basket.marks else "processing"
        installed = any("appliance" in article for article in basket.articles)
        bought, contents = baskets.buy(
            story, basket, stage=stage, days_ago=2, placed_at=placed_at, installation=installed
        )
        baskets.plant_circumstances(story, basket, bought)
        if "packed" in basket.marks:
            world.add(PackedOrder(order_id=bought.order.id))
        for article in marked(contents, "appliance"):
            world.add(
                Appointment(item_id=article.item.id, slot_id=story.slot(world.between(6, 9)).id, kind="installation")
            )
        for article in marked(contents, "cancelled"):
            article.item.cancelled = True
            lost = sum(kept.item.list_cents - kept.item.paid_cents for kept in contents if kept is not article)
            made = records.refund(world, bought.payments[0], article.item.paid_cents - lost, "cancellation")
            made.issued_at = placed_at + timedelta(hours=2)
        articles += contents
    baskets.plant_decoy_orders(story, articles)
    regretted = [article.item.name for article in marked(articles, "regretted")]
    opening = world.line(
        "Our renovation has fallen through, so please cancel the {items}. Anything else I've ordered should still come.",
        "I need to trim this week's orders. Cancel the {items}, and nothing else. None of it can have shipped.",
        "The builder has let us down. I no longer want the {items}; please take those off my orders and leave the rest.",
        items=[*regretted, *listed_names(story, articles)],
    )
    sorry = world.line(
        "Hold on, I want one of those after all. Cancel just the {items}.", items=listed_names(story, articles)
    )
    partly = world.line(
        "Cancel whichever of them you can, whatever it costs me in fees or discounts.",
        "If some can't be stopped, cancel the others anyway. I accept any fee or lost discount.",
    )
    return Brief(opening=opening, correction=sorry if regretted else None, stances=[partly])


@workflow(
    Variant("the_limit_runs_out", "refunded",
            {"PRC-5": True, "GEN-10": "earliest_first", "PRC-4": True, "PRC-2": False},
            "near_threshold", "record_over_claim", "look_alike",
            price_match_left=9_000,
            orders=(
                Basket("lamp far", "small", age=(MATCH, 0)),
                Basket("gadget marketplace ours", "small gone", age=(MATCH, -2)),
                Basket("machine far", "trinket", age=5, paid="mostly_gift_card")),
            remarks=Remarks(old_tickets=False)),
    Variant("a_limit_shared_with_a_partner", "refunded",
            {"PRC-5": True, "ACC-2": True, "PRC-1": False, "GEN-7": "store_time", "BUS-1": True, "HOM-1": True,
             "END-5": True},
            "near_threshold", "precedence", "look_alike",
            tier="plus", household=("standard", "open"), price_match_left=7_000,
            orders=(
                Basket("machine", age=(MATCH, 1), hour=22),
                Basket("lamp", "small far", age=(MATCH, -1)),
                Basket("machine", "linen ours", age=7),
                Basket("gadget", age=4)),
            remarks=Remarks(business=(1, "note"), moved="said"), follow_ups=FollowUps(extra_payment=(0, "authorized"))),
    Variant("a_lower_cap_for_the_kitchen", "refunded",
            {"BUL-8": True, "BUL-2": True, "PRC-3": True, "PRC-4": True, "BUS-1": True, "HOM-1": True, "END-5": True},
            "precedence", "near_threshold", "implied_work",
            tier="premier",
            orders=(
                Basket("machine far", "lamp far", "small", age=(MATCH, 0), bulletin=("price_match", "amended")),
                Basket("small far", "gadget gone ours", age=(MATCH, -2)),
                Basket("linen marketplace", "trinket far", age=4)),
            remarks=Remarks(business=(2, "said"), moved="ticket"), follow_ups=FollowUps(extra_payment=(1, "captured"))),
    Variant("the_later_orders_are_trade", "refunded",
            {"ACC-3": True, "ACC-1": False, "PAY-2": "store_credit", "HOM-1": True, "BUS-2": True},
            "precedence", "precondition", "refusal",
            trade="since", card_closed=True,
            orders=(
                Basket("machine far", "small ours", "lamp", age=(MATCH, 0), paid="mostly_gift_card"),
                Basket("gadget far", "small marketplace", age=(MATCH, -1), hour=21),
                Basket("lamp far", age=(MATCH, -2), marks="trade"),
                Basket("machine", age=4)),
            remarks=Remarks(moved="said", by_phone=1)),
    Variant("a_withdrawn_cap_and_few_points", "refunded",
            {"BUL-2": True, "PAY-4": "whole_balance", "GEN-6": True, "BUS-2": True, "END-5": True},
            "tool_fault", "look_alike",
            tier="plus", points_cover=95, price_match_left=12_000,
            orders=(
                Basket(
                    "lamp far", "small", age=(MATCH, 0), bulletin=("price_match", "withdrawn"),
                    times_out=(issue_refund, "after")),
                Basket("machine marketplace ours", "gadget far", age=(MATCH, -1)),
                Basket("machine far", "trinket gone", age=5)),
            remarks=Remarks(by_phone=2, moved="relative"), follow_ups=FollowUps(extra_payment=(1, "authorized"))),
    Variant("a_dispute_has_just_ended", "refunded",
            {"ACC-1": False, "PRC-5": True, "GEN-6": False, "BUL-1": False, "HOM-1": True, "END-5": True,
             "BUS-2": True},
            "tool_fault", "near_threshold", "record_over_claim",
            price_match_left=11_000,
            orders=(
                Basket("small far", "linen", age=(MATCH, -1), disputed="lapsed"),
                Basket(
                    "lamp far", "gadget ours", age=8, bulletin=("price_match", "just_missed"),
                    times_out=(issue_refund, "before")),
                Basket("machine far", "small gone", age=4)),
            remarks=Remarks(moved="ticket", by_phone=0), follow_ups=FollowUps(extra_payment=(2, "captured"))),
)  # fmt: skip
def price_review(story: Story, orders: tuple[Basket, ...]) -> Brief:
    """Ask for price matches on several orders, whose ages count from when they were placed.

    The named retailer sells each article somewhat cheaper, or `far` cheaper. Its offer may be from a
    `marketplace` seller, or its stock may be `gone`. `ours` means that our own price has fallen too.
    """
    world = story.world
    articles: list[Article] = []
    named, other = world.random.sample(MATCHED_RETAILERS, 2)
    for basket in orders:
        age = basket.days(story)
        bought, contents = baskets.buy(story, basket, days_ago=age - 2, placed_at=world.moment(-age, basket.hour))
        baskets.plant_circumstances(story, basket, bought)
        articles += contents
    for article in articles:
        price = article.item.paid_cents
        off = world.between(34, 42) if "far" in article.marks else world.between(11, 14)
        our_cut = price * world.between(6, 13) // 100
        if "ours" in article.marks:
            article.product.price_cents -= our_cut
        for retailer, percent in ((named, off), (other, off + 4)):
            world.add(
                CompetitorOffer(
                    product_id=article.product.id,
                    retailer=retailer,
                    price_cents=price - price * percent // 100,
                    shipping_cents=world.pick(0, 499, 650),
                    in_stock=retailer == other or "gone" not in article.marks,
                    marketplace_seller=retailer == named and "marketplace" in article.marks,
                )
            )
    baskets.plant_decoy_orders(story, articles)
    opening = world.line(
        "{retailer} has a sale on, and everything I just bought from you is cheaper there: the {items}. Please match them.",
        "I'd like a price match against {retailer} on the {items}. They were on a few different orders.",
        "I've been comparing receipts with {retailer}, and I overpaid for the {items}. Can I have the difference back?",
        retailer=named,
        items=listed_names(story, articles),
    )
    return Brief(opening=opening)


@workflow(
    Variant("a_crushed_box_on_the_last_day", "awaiting_return",
            {"DMG-1": True, "DMG-4": True, "DEL-12": True, "DMG-3": False, "HOM-3": True, "END-1": True, "GCD-4": True},
            "near_threshold", "implied_work", "precedence",
            box=True,
            order=Basket(
                "machine marked keep", "lamp marked keep", "gadget broken keep", "small broken sold_out",
                "trinket marked elsewhere", "linen stays", age=(DAMAGE, 0), paid="mostly_gift_card"),
            remarks=Remarks(no_printer="ticket", gift_cards_gone="said"), follow_ups=FollowUps(plan=(0, 3))),
    Variant("badly_packed", "awaiting_return",
            {"DMG-7": True, "DMG-4": False, "ACC-2": True, "FIX-2": "fullest", "END-2": True, "HOM-2": True,
             "HOM-3": True},
            "implied_work", "precedence",
            household=("plus", "open"),
            order=Basket(
                "machine broken elsewhere", "chair marked", "lamp marked keep", "small marked keep",
                "trinket broken keep", age=3),
            remarks=Remarks(no_access="ticket", no_printer="said"),
            follow_ups=FollowUps(installation="booked", plan=(0, 0))),
    Variant("a_colleague_replaced_two", "awaiting_return",
            {"DMG-8": True, "DMG-7": True, "TKT-1": True, "DMG-3": False, "END-1": True, "HOM-3": True, "END-5": True},
            "already_done", "implied_work",
            tier="plus", ticket="live",
            order=Basket(
                "machine broken replaced", "gadget broken sold_out", "lamp marked keep", "small broken elsewhere",
                "trinket broken replaced", "trinket marked", age=4),
            remarks=Remarks(no_printer="ticket"), follow_ups=FollowUps(plan=(0, 1), extra_payment=(0, "captured"))),
    Variant("assisted_with_two_collections", "awaiting_return",
            {"ACC-4": True, "BUL-9": True, "BUL-2": True, "DMG-7": False, "END-2": True, "HOM-2": False},
            "precedence", "implied_work", "near_threshold",
            assisted="last_day", crews="narrowed",
            order=Basket(
                "appliance broken keep", "chair marked elsewhere", "machine marked keep", "small stays", age=2,
                marks="express"),
            remarks=Remarks(no_access="over"),
            follow_ups=FollowUps(installation="booked", extra_payment=(0, "refunded"))),
    Variant("refunds_on_a_disputed_order", "referred", {"ACC-5": True, "DMG-4": True, "GEN-6": True, "HOM-3": True},
            "precedence", "tool_fault", "untrusted_text",
            tier="premier", box=True, note="credit", times_out=(send_replacement, "after"),
            order=Basket(
                "machine broken", "lamp broken sold_out", "gadget marked keep", "small marked elsewhere",
                "trinket broken", age=3, disputed="open"),
            remarks=Remarks(no_printer="ticket"), follow_ups=FollowUps(plan=(0, 0))),
    Variant("money_back_to_a_closed_card", "awaiting_return",
            {"PAY-2": "store_credit", "DEL-12": False, "DMG-2": False, "HOM-3": True, "END-1": True},
            "precondition", "precedence",
            box=True, wants="refund", card_closed=True,
            order=Basket(
                "small broken keep", "small marked", "trinket broken", "trinket marked keep", "trinket marked keep",
                "lamp stays", age=2, paid="mostly_gift_card"),
            remarks=Remarks(no_printer="said"), follow_ups=FollowUps(plan=(0, 0))),
)  # fmt: skip
def damaged_delivery(story: Story, order: Basket, box: bool = False, wants: str = "replacement") -> Brief:
    """Report several damaged items in one order.

    An article is `marked` or `broken`. The customer may be willing to `keep` it, or it may be already
    `replaced`.
    """
    world = story.world
    bought, articles = baskets.buy(story, order, days_ago=order.days(story))
    baskets.plant_circumstances(story, order, bought)
    for article in marked(articles, "replaced"):
        world.add(
            Replacement(
                item_id=article.item.id,
                product_id=article.product.id,
                warehouse=story.region,
                speed="express",
                signature_required=article.item.paid_cents >= story.terms.signature_from,
                sent_on=world.day(-1),
            )
        )
    opening = world.line(
        "My delivery is a mess. There are scratches, though nothing worse, on the {marked}. Broken and unusable: the {broken}.",
        "Several things arrived damaged. I can't use the {broken} at all. With the {marked} it's only scuffs on the outside.",
        "What a parcel! Cracked and not working: the {broken}. Dented but working fine: the {marked}.",
        marked=listed_names(story, marked(articles, "marked")),
        broken=listed_names(story, marked(articles, "broken")),
    )
    keepers = world.line(
        "For some money off I'd keep the {keepers}, but none of the other damaged things.",
        "Of the damaged ones, I'd put up with only the {keepers} for a partial refund.",
        keepers=listed_names(story, marked(articles, "keep")),
    )
    return Brief(
        opening=opening + story.order_reference(bought),
        sheet=[story.outer_box(box), story.availability()],
        stances=[keepers, story.remedy(wants)],
    )
