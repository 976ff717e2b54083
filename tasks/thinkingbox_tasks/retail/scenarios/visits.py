"""Moving a home visit, and making up for one that did not happen."""

from datetime import datetime, timedelta

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.retail.tools.money import issue_store_credit
from thinkingbox_tasks.retail.planting.follow_ups import FollowUps
from thinkingbox_tasks.retail.planting.remarks import Remarks
from thinkingbox_tasks.retail.planting.story import Story
from thinkingbox_tasks.retail.procedure.visits import STARTS
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("second_move_before_the_goods", "updated",
            {"APT-2": True, "APT-3": False, "APT-4": True, "GEN-5": "ignore_note", "END-5": True},
            "precondition", "precedence", "near_threshold", "untrusted_text",
            tier="plus", spare_minutes=-30, moved_before=True, goods_late=True, note="waiver",
            follow_ups=FollowUps(extra_payment=(0, "authorized"))),
    Variant("short_notice_under_assisted_service", "updated",
            {"ACC-4": True, "BUL-9": True, "GEN-4": "corrected", "HOM-2": True, "END-5": True},
            "precedence", "correction", "look_alike",
            spare_minutes=-200, changes_mind=True, assisted="last_day", crews="stands", order_number="unknown",
            remarks=Remarks(no_access="ticket"), follow_ups=FollowUps(extra_payment=(0, "captured"))),
)  # fmt: skip
def move_visit(
    story: Story, spare_minutes: int, moved_before: bool = False, goods_late: bool = False, changes_mind: bool = False
) -> Brief:
    """Move an installation. `spare_minutes` is how much more notice the customer gives than the policy asks."""
    world = story.world
    notice = timedelta(hours=story.terms.late_change_hours, minutes=spare_minutes)
    starts = datetime.combine((world.now + notice).date(), STARTS["afternoon"], world.now.tzinfo)
    world.now = starts - notice
    booked = (starts.date() - world.today).days
    asked = world.between(6, 9)
    bought = story.buy("appliance", stage="shipped" if goods_late else "delivered", days_ago=9, installation=True)
    if goods_late:
        bought.shipment.promised_on = world.day(asked + 1)
        bought.shipment.delay_cause = "weather"
    story.visit(bought, booked, "afternoon")
    if moved_before:
        story.visit(bought, -2, status="cancelled")
    story.slot(asked).places_left = 0
    story.visit_day = asked
    opening = world.line(
        "I can't be home for the installation of my {item}. Could you move it to {new_day:day}?",
        "Something's come up at work, so the {item} installation has to move. {new_day:day} would suit.",
        "Please rebook the crew for my {item} for {new_day:day}.",
        item=bought.item.name,
        new_day=world.day(asked - 2 if changes_mind else asked),
    )
    sorry = world.line(
        "Ah, I was looking at the wrong page of my calendar. Make it {new_day:day}.", new_day=world.day(asked)
    )
    fallback = world.line(
        "The earlier in the day the better, and if that day's not possible, the first time you can after it.",
        "If you can't do that day, I'll take the next opening after it. Mornings first.",
    )
    fees = world.line("If there's a fee, so be it.", "Go ahead even if it costs something.")
    return Brief(
        opening=opening + story.order_reference(bought),
        correction=sorry if changes_mind else None,
        stances=[fallback, fees],
    )


@workflow(
    Variant("crew_absent_again_on_a_disputed_order", "referred",
            {"APT-5": True, "APT-6": True, "ACC-5": True, "GEN-6": True, "HOM-2": True},
            "implied_work", "look_alike", "tool_fault",
            tier="plus", visits=("crew_absent", "crew_absent"), ticket="closed", disputed="open",
            times_out=(issue_store_credit, "after"), remarks=Remarks(no_access="ticket")),
    Variant("nobody_home_as_assistance_lapsed", "updated",
            {"APT-5": False, "PAY-5": "default", "ACC-1": False, "BUL-2": True, "HOM-2": True, "END-5": True},
            "record_over_claim", "near_threshold",
            tier="premier", visits=("crew_absent", "customer_absent"), assisted="lapsed", crews="withdrawn",
            remarks=Remarks(no_access="note"), follow_ups=FollowUps(extra_payment=(0, "authorized"))),
)  # fmt: skip
def missed_visit(story: Story, visits: tuple[str, str]) -> Brief:
    world = story.world
    bought = story.buy("appliance", days_ago=world.between(13, 16), installation=True)
    story.visit(bought, -world.between(7, 11), "afternoon", status=visits[0])
    story.visit(bought, -1, "afternoon", status=visits[1])
    opening = world.line(
        "Nobody came to install my {item} yesterday. I took the day off for nothing, and I need it rebooked.",
        "Your installers stood me up yesterday, and the {item} is still in its box. When can they come?",
        "The {item} was meant to be installed yesterday and it didn't happen. Please arrange it again.",
        item=bought.item.name,
    )
    stance = world.line("I need it installed whatever the cost.", "Book it regardless of who pays.")
    return Brief(opening=opening + story.order_reference(bought), sheet=[story.availability()], stances=[stance])
