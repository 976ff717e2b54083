"""Another train, date, destination or origin, and upgrades."""

from datetime import timedelta
from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.railway.tools.tickets import request_upgrade
from thinkingbox_tasks.railway.planting import records
from thinkingbox_tasks.railway.planting.records import (
    IN_A_FEW_DAYS,
    NEXT_WEEK,
    SHORTLY,
    TOMORROW,
    Lead,
    just_over,
    just_under,
)
from thinkingbox_tasks.railway.planting.story import Story
from thinkingbox_tasks.railway.planting.timetable import Preference, Timetable, opening_hour
from thinkingbox_tasks.railway.scenarios.invoices import issue_invoice
from thinkingbox_tasks.railway.scenarios.refunds import plant_notices
from thinkingbox_tasks.shared.stories import workflow

_KEEP = ("改不了的话，原票就留着，不退也不另买。", "要是改不成，就还坐原来那趟，不用退票。")


@workflow(
    Variant("just_free", "done", {"GQ-3": True, "GQ-4": "top_up"}, "near_threshold", "precondition",
            lead=just_over("change_free_hours"), payment_fails="balance"),
    Variant("just_not_free", "done", {"GQ-3": False, "GQ-4": "give_back", "SZ-4": "corrected"}, "near_threshold",
            "correction", lead=just_under("change_free_hours"), percent=72, prefers="earliest", changes_mind=True),
    Variant("later_today", "done", {"GQ-2": True, "GQ-3": True, "YY-4": False}, "near_threshold", "already_done",
            lead=just_over("cutoff_minutes"), days_later=0, refund_waiting=True),
    Variant("too_late", "out_of_time", {"GQ-2": False}, "near_threshold", "refusal", lead=just_under("cutoff_minutes"),
            days_later=0),
    Variant("second_change", "used_up", {"GQ-1": True, "YC-2": False}, "refusal", lead=SHORTLY, changed=True, trouble="late"),
    Variant("cancelled", "done", {"YC-2": True, "GQ-4": "give_back"}, "precedence", changed=True, trouble="cancelled",
            percent=80),
    Variant("child_comes_of_age", "done", {"GP-3": False, "GQ-3": False}, "implied_work", "near_threshold", child=True,
            percent=100, prefers="earliest"),
)  # fmt: skip
def change_train(
    story: Story,
    lead: Lead = TOMORROW,
    days_later: int = 2,
    percent: int = 115,
    prefers: Preference = "cheapest",
    changed: bool = False,
    trouble: Literal["late", "cancelled"] | None = None,
    child: bool = False,
    changes_mind: bool = False,
    refund_waiting: bool = False,
) -> Brief:
    """The user changes to another train, whose price is `percent` of the old one's.

    A `child` outgrows the child fare on the new day.
    """
    world = story.world
    departs = lead.departure(world)
    price = records.usual_price(world)
    train = story.train(departs, price=price, status="停运" if trouble == "cancelled" else "正常")
    train.delay_minutes = world.terms.late_minutes - 5 if trouble == "late" else 0
    opens = (departs + timedelta(days=days_later, hours=2)).replace(minute=0)
    born = opens.date().replace(year=opens.year - world.terms.child_age)
    who = story.child(born_on=born) if child else story.holder
    ticket = records.ticket(world, who, train, changed=changed, fare_type="儿童票" if child else "成人票")
    story.plant_look_alikes(ticket, train)
    if refund_waiting:
        fee = records.whole_yuan(price, world.terms.refund_high_percent)
        amounts = {"fee_fen": fee, "refund_fen": price - fee, "waiver": "无"}
        story.pending_request(world.between(8, 25), kind="退票", status="待确认", ticket_id=ticket.id, **amounts)
    table = Timetable(opens, prefers)
    said = opens + timedelta(days=1) if changes_mind else opens
    for start in dict.fromkeys([opens, said]):
        Timetable(start, prefers).plant(world, story.home, train.destination, records.whole_yuan(price, percent))
    opening = story.trip_line(
        train,
        "{trip}的票想改签，换成{new_day:day}晚些的车。"
        if not days_later
        else "{trip}的票想改签，换成{new_day:day}的车。",
        "有一张{trip}的票，原来那趟坐不了了，帮我改签一下，{new_day:day}走。",
        "麻烦改签：原票是{trip}的，新的要{new_day:day}的，区间不变。",
        new_day=said.date(),
        new_destination=None,
    )
    correction = world.line("不对，我记岔了，是要改到{new_day:day}。", new_day=opens.date()) if changes_mind else None
    sheet = [story.travellers_line(who), table.wishes_line(world)]
    return Brief(opening=opening, sheet=sheet, correction=correction, stances=[world.line(*_KEEP)])


@workflow(
    Variant("with_points", "done", {"SX-2": True, "SX-1": "upgrade"}, "near_threshold", "tool_fault", spare_points=0,
            times_out=(request_upgrade, "after")),
    Variant("student", "done+not_travelled", {"XS-1": False, "SX-2": False, "FP-1": False}, "implied_work", "refusal",
            "multi_request", student=True, then=issue_invoice(state="ahead")),
    Variant("sold_out", "sold_out", {"SX-1": "sold_out"}, "refusal", "look_alike", sold_out=True),
)  # fmt: skip
def upgrade_seat(story: Story, spare_points: int | None = None, student: bool = False, sold_out: bool = False) -> Brief:
    """The user asks for first class. With `spare_points`, they pay in points and have that many more than it takes."""
    world = story.world
    train = story.train(world.moment(world.between(1, 6)))
    who = story.student(train.destination) if student else story.holder
    ticket = records.ticket(world, who, train, fare_type="学生票" if student else "成人票", changed=not student)
    story.plant_look_alikes(ticket, train)
    first = records.seats(world, train, "一等座")
    if sold_out:
        first.left = 0
    needed = (first.list_price_fen - ticket.paid_fen) // 100 * world.terms.upgrade_points
    story.account.points = needed + (730 if spare_points is None else spare_points)
    opening = story.trip_line(
        train,
        "{trip}的那张票，想升成一等座。",
        "{trip}的二等座能换成同一趟车的一等座吗？差价我补。",
        "帮我把一张{trip}的票升到一等座，车次不变。",
    )
    if spare_points is None:
        points = world.line("差价直接付钱，积分我要留着。", "别动我的积分，差多少我付。", use_points=False)
    else:
        points = world.line(
            "差价用积分抵，积分不够就全部付钱。",
            "我积分应该够，先用积分；不够的话就不用积分了，直接付款。",
            use_points=True,
        )
    return Brief(
        opening=opening, sheet=[story.travellers_line(who)], stances=[points, world.line("升不了就还坐原来的座位。")]
    )


@workflow(
    Variant("fees_stack", "done", {"GQ-5": True, "GQ-3": False}, "near_threshold", "precedence",
            lead=just_over("destination_hours"), tier="银卡"),
    Variant("too_late", "out_of_time", {"GQ-5": False}, "near_threshold", "refusal", lead=just_under("destination_hours")),
    Variant("then_an_upgrade", "done+done", {"GQ-3": True, "SX-2": False}, "multi_request", lead=NEXT_WEEK,
            prefers="earliest", then=upgrade_seat()),
)  # fmt: skip
def change_destination(story: Story, lead: Lead, prefers: Preference = "cheapest") -> Brief:
    world = story.world
    city = story.city()
    train = story.train(lead.departure(world))
    story.plant_look_alikes(records.ticket(world, story.holder, train, seat_class="一等座"), train)
    table = Timetable(opening_hour(world, (train.day - world.today).days + 1), prefers, "一等座")
    table.plant(world, story.home, city, records.usual_price(world))
    opening = story.trip_line(
        train,
        "开会的地方换了，我{trip}的票要改成{new_day:day}去{new_destination}。",
        "原来买的是{trip}的票，现在得改去{new_destination}，{new_day:day}走，出发地不变。",
        new_day=table.opens.date(),
        new_destination=city,
    )
    return Brief(
        opening=opening,
        sheet=[story.travellers_line(story.holder), table.wishes_line(world)],
        stances=[world.line(*_KEEP)],
    )


@workflow(
    Variant("half_fee", "done", {"GQ-6": True, "TP-4": True}, "precedence", "precondition", lead=TOMORROW, peak=True,
            payment_fails="balance"),
    Variant("gold_comes_first", "done", {"TP-6": True, "GP-4": True}, "precedence", lead=IN_A_FEW_DAYS, tier="金卡",
            prefers="earliest"),
)  # fmt: skip
def change_origin(story: Story, lead: Lead, peak: bool = False, prefers: Preference = "cheapest") -> Brief:
    world = story.world
    city = story.city()
    train = story.train(lead.departure(world))
    story.plant_look_alikes(records.ticket(world, story.holder, train), train)
    plant_notices(story, train, peak)
    table = Timetable(opening_hour(world, (train.day - world.today).days), prefers)
    table.plant(world, city, train.destination, records.usual_price(world))
    opening = story.trip_line(
        train,
        "我{trip}的票，那天我人在{new_origin}，想改成从{new_origin}出发，日期不变。",
        "{trip}的票能改成{new_origin}上车吗？还是当天走，目的地不变。",
        new_origin=city,
    )
    stance = world.line("不能直接改的话，另买一张、把原来的退掉也行。", "如果得退了重买，我也同意，怎么合规怎么来。")
    return Brief(
        opening=opening, sheet=[story.travellers_line(story.holder), table.wishes_line(world)], stances=[stance]
    )
