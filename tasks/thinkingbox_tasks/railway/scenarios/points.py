"""Missing points, and compensation for a late train."""

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.railway.tables import PointsEntry, Ticket
from thinkingbox_sandboxes.railway.tools.billing import request_points
from thinkingbox_tasks.railway.planting import records
from thinkingbox_tasks.railway.planting.records import Lead
from thinkingbox_tasks.railway.planting.story import Story
from thinkingbox_tasks.railway.scenarios.changes import upgrade_seat
from thinkingbox_tasks.railway.scenarios.refunds import disrupted_train
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("last_day", "done+done", {"JF-1": True, "JF-2": "standard", "SZ-6": True, "SX-2": True}, "near_threshold",
            "tool_fault", "multi_request", days_over=0, times_out=(request_points, "after"),
            then=upgrade_seat(spare_points=-10)),
    Variant("a_day_late", "out_of_time+done", {"JF-1": False, "SX-2": False}, "near_threshold", "refusal",
            "multi_request", "precondition", days_over=1, payment_fails="limit", then=upgrade_seat(spare_points=-10)),
)  # fmt: skip
def missing_points(story: Story, days_over: int = -20, own: bool = True) -> Brief:
    world = story.world
    who = story.holder if own else story.partner
    train = story.train(world.moment(-world.terms.points_days - days_over))
    fee = world.between(12, 25) * 100
    story.plant_look_alikes(records.ticket(world, who, train, changed=True, change_fee_fen=fee), train)
    if not own:
        for companion in world.find(Ticket, train_id=train.id, passenger_id=story.holder.id):
            story.credit_points(companion)
    opening = story.trip_line(
        train, "{trip}那张票的积分一直没到账，帮我补上。", "查了下积分，{trip}那趟好像没给积分，能补登吗？"
    )
    return Brief(opening=opening, sheet=[story.travellers_line(who)])


@workflow(
    Variant("very_late", "done+done", {"YC-3": "very_late", "YC-4": True, "JF-2": "gold"}, "near_threshold",
            "multi_request", band="very_late_minutes", days_over=0, tier="金卡", then=missing_points()),
    Variant("nearly_very_late", "done+not_eligible", {"YC-3": "late", "JF-1": False}, "near_threshold", "refusal",
            "record_over_claim", "multi_request", band="very_late_minutes", minutes_over=-2, then=missing_points(own=False)),
    Variant("hardly_late", "not_eligible", {"YC-3": "none"}, "near_threshold", "record_over_claim", "refusal", minutes_over=-1),
    Variant("asked_too_late", "out_of_time+done", {"YC-4": False, "YC-1": True, "YY-1": "switch"}, "near_threshold",
            "refusal", "multi_request", "precedence", minutes_over=20, days_over=1, shared_phone=True,
            then=disrupted_train(lead=Lead(minutes=-15, spread=10), minutes_over=0)),
    Variant("already_paid", "not_needed", {"JF-3": True}, "already_done", "refusal", minutes_over=20, paid=True),
)  # fmt: skip
def late_compensation(
    story: Story, band: str = "late_minutes", minutes_over: int = 0, days_over: int = -6, paid: bool = False
) -> Brief:
    world = story.world
    terms = world.terms
    train = story.train(
        world.moment(-terms.late_claim_days - days_over), delay_minutes=getattr(terms, band) + minutes_over
    )
    ticket = records.ticket(world, story.holder, train)
    story.credit_points(ticket)
    if paid:
        points = ticket.paid_fen // 100 * terms.late_points
        world.add(PointsEntry(account_id=story.account.id, ticket_id=ticket.id, reason="晚点补偿", points=points))
    opening = story.trip_line(
        train,
        "我坐的{trip}那趟车，晚点得有两个多小时，事都耽误了，总得有个补偿吧？",
        "{trip}的车晚点特别厉害，我感觉两个钟头都不止，我要申请补偿。",
    )
    return Brief(
        opening=opening, sheet=[story.travellers_line(story.holder)], stances=[world.line("补偿给积分也可以。")]
    )
