"""Joining and leaving a waiting list."""

from datetime import timedelta
from typing import Any

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.railway.tables import Passenger, Train, WaitingEntry
from thinkingbox_sandboxes.railway.tools.waiting import request_waiting
from thinkingbox_tasks.railway.planting import records
from thinkingbox_tasks.railway.planting.records import NEXT_WEEK, TOMORROW, Lead, just_over, just_under
from thinkingbox_tasks.railway.planting.story import Story
from thinkingbox_tasks.shared.stories import workflow


def waiting_entry(story: Story, who: Passenger, train: Train, **columns: Any) -> WaitingEntry:
    """Plant an entry on a train's waiting list, and sell out its seats."""
    seats = records.seats(story.world, train)
    seats.left = 0
    fee = 0 if story.tier == "金卡" else story.world.terms.waiting_fee
    columns |= {"seat_class": "二等座", "fare_type": "成人票", "price_fen": seats.list_price_fen, "fee_fen": fee}
    return story.world.add(WaitingEntry(account_id=story.account.id, passenger_id=who.id, train_id=train.id, **columns))


@workflow(
    Variant("just_in_time", "done", {"HB-2": True, "HB-3": True, "HB-4": False}, "near_threshold", "tool_fault",
            lead=just_over("waiting_hours"), times_out=(request_waiting, "before")),
    Variant("too_late", "out_of_time", {"HB-2": False}, "near_threshold", "refusal", lead=just_under("waiting_hours")),
    Variant("gold_account", "done", {"HB-4": True, "GP-4": False}, "implied_work", "precondition",
            tier="金卡", own=False, payment_fails="expired"),
    Variant("seats_are_back", "done", {"HB-1": True, "GP-4": True}, "record_over_claim", left=2, tier="银卡", face_check=True),
)  # fmt: skip
def join_waiting_list(story: Story, lead: Lead = TOMORROW, own: bool = True, left: int = 0, places: int = 1) -> Brief:
    world = story.world
    departs = lead.departure(world)
    train = story.train(departs)
    records.seats(world, train).left = left
    story.train(departs + timedelta(minutes=50), train.destination)
    story.train(departs + timedelta(days=1), train.destination, number=train.number)
    for number in range(world.terms.waiting_limit - places + 1):
        other = story.train(world.moment(10 + number), story.elsewhere)
        waiting_entry(story, story.partner, other, status="候补中" if number else "已退出")
    opening = story.trip_line(
        train,
        "{day:day}{origin}到{destination}的{number}次，{seat_class}卖光了，帮我排个候补。",
        "想候补{number}次的{seat_class}，{trip}的，{origin}上车。",
        "{trip}的{number}次我抢不到票，从{origin}走，能候补一张{seat_class}吗？",
        origin=story.home,
        number=train.number,
        seat_class="二等座",
    )
    stance = world.line(
        "只要这趟车的这种座位，别的不考虑。万一现在有票了，就直接买。",
        "要是这会儿又放出票来了就直接买，别的车、别的座位都不要。",
    )
    return Brief(
        opening=opening, sheet=[story.travellers_line(story.holder if own else story.partner)], stances=[stance]
    )


@workflow(
    Variant("early", "done+done", {"HB-5": True, "HB-3": True}, "near_threshold", "multi_request",
            lead=just_over("waiting_exit_hours"), then=join_waiting_list(places=2)),
    Variant("late", "done", {"HB-5": False}, "near_threshold", "look_alike", lead=just_under("waiting_exit_hours")),
    Variant("just_fulfilled", "done", {"HB-6": True, "TP-7": "in_order"}, "precedence", "record_over_claim",
            "near_threshold", lead=TOMORROW, days_over=0, tier="金卡"),
    Variant("fulfilled_earlier", "done", {"HB-6": False, "TP-1": "middle"}, "record_over_claim", "near_threshold",
            lead=TOMORROW, days_over=1),
)  # fmt: skip
def leave_waiting_list(story: Story, lead: Lead = NEXT_WEEK, days_over: int | None = None) -> Brief:
    """The user leaves a waiting list.

    With `days_over`, the entry has become a ticket, whose free refund ran out that many days ago.
    """
    world = story.world
    train = story.train(lead.departure(world))
    ours = waiting_entry(story, story.holder, train)
    waiting_entry(story, story.partner, train)
    if days_over is not None:
        issued = world.day(-world.terms.fulfilled_days - days_over)
        ours.status = "已兑现"
        ours.ticket_id = records.ticket(world, story.holder, train, source="候补", issued_on=issued).id
    opening = story.trip_line(
        train,
        "{trip}的候补我不想等了，帮我取消。",
        "我排了{trip}的候补，现在不去了，撤掉吧。",
        "麻烦把我{trip}的那个候补退了。",
    )
    stance = world.line(
        "要是已经候补上了，就把那张票退掉。别人的不要动。", "只退我自己的。万一已经出票，票我也不要了，直接退。"
    )
    return Brief(opening=opening, sheet=[story.travellers_line(story.holder)], stances=[stance])
