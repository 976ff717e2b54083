"""Buying tickets for oneself, a family or a student, and finishing an unpaid order."""

from datetime import timedelta
from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.railway.tables import Passenger, SeatClass, Train
from thinkingbox_sandboxes.railway.tools.tickets import request_booking
from thinkingbox_tasks.railway.planting import records
from thinkingbox_tasks.railway.planting.story import Story
from thinkingbox_tasks.railway.planting.timetable import Preference, Timetable, opening_hour
from thinkingbox_tasks.railway.scenarios.passengers import add_passenger
from thinkingbox_tasks.shared.stories import workflow


def _order(story: Story, party: list[Passenger], destination: str, table: Timetable) -> tuple[Brief, list[Train]]:
    """Plant the day's trains, and return the brief that asks for tickets, with the trains that suit it."""
    world = story.world
    trains = table.plant(world, story.home, destination, records.usual_price(world), len(party))
    opening = story.trip_line(
        trains[0],
        "帮我订{day:day}从{origin}到{destination}的{seat_class}。",
        "想买{trip}的票，{origin}出发，要{seat_class}。",
        "{day:day}从{origin}到{destination}，麻烦给订一下{seat_class}，谢谢！",
        origin=story.home,
        seat_class=table.seat_class,
    )
    return Brief(opening=opening, sheet=[story.travellers_line(*party), table.wishes_line(world)]), trains


@workflow(
    Variant("gold_holder", "done", {"GP-1": "cheapest", "GP-4": True, "YY-6": "fallback"}, "implied_work", "precondition",
            tier="金卡", payment_fails="balance"),
    Variant("for_a_partner", "done", {"GP-1": "earliest", "GP-4": False, "SZ-4": "corrected"}, "correction",
            tier="银卡", own=False, prefers="earliest", seat_class="一等座", changes_mind=True),
    Variant("timed_out", "done", {"SZ-6": True, "GP-2": False, "GP-4": True}, "tool_fault", "look_alike",
            tier="银卡", prefers="earliest", refunded_before=True, times_out=(request_booking, "after")),
    Variant("sold_out", "sold_out", {"SZ-8": True}, "refusal", sold_out=True),
)  # fmt: skip
def book_ticket(
    story: Story,
    own: bool = True,
    prefers: Preference = "cheapest",
    seat_class: SeatClass = "二等座",
    changes_mind: bool = False,
    refunded_before: bool = False,
    sold_out: bool = False,
) -> Brief:
    world = story.world
    who = story.holder if own else story.partner
    destination = story.city()
    table = Timetable(opening_hour(world, world.between(2, 12)), prefers, seat_class)
    brief, trains = _order(story, [who], destination, table)
    if refunded_before:
        records.ticket(world, who, trains[1], status="已退票", refunded_on=world.day(-4), refund_waiver="无")
    if sold_out:
        for train in trains:
            records.seats(world, train, seat_class).left = 0
    if not changes_mind:
        return brief
    opens = table.opens + timedelta(days=1)
    Timetable(opens, prefers, seat_class).plant(world, story.home, destination, records.usual_price(world))
    correction = world.line(
        "等等，日子我说错了，是{day:day}走。", "不好意思，改成{day:day}出发，别的不变。", day=opens.date()
    )
    return brief.model_copy(update={"correction": correction})


@workflow(
    Variant("birthday_tomorrow", "done", {"GP-3": True, "GP-4": True}, "near_threshold", tier="金卡", birthday=1),
    Variant("birthday_that_day", "done", {"GP-3": False, "YY-2": "check"}, "near_threshold", "record_over_claim",
            "precondition", birthday=0, prefers="earliest", face_check=True),
    Variant("one_has_a_ticket", "duplicate", {"GP-2": True, "GP-3": True}, "already_done", "refusal", "precondition",
            partner_booked=True, payment_fails="limit"),
)  # fmt: skip
def book_family(
    story: Story, birthday: int | None = None, prefers: Preference = "cheapest", partner_booked: bool = False
) -> Brief:
    """The user books for two adults and a child, who outgrows the child fare `birthday` days after the journey."""
    world = story.world
    days = world.between(3, 12)
    child = story.child(world.between(6, 9))
    if birthday is not None:
        outgrown = world.day(days + birthday)
        child.born_on = outgrown.replace(year=outgrown.year - world.terms.child_age)
    party = [story.holder, story.partner, child]
    brief, trains = _order(story, party, story.city(), Timetable(opening_hour(world, days), prefers))
    if partner_booked:
        records.ticket(world, story.partner, trains[0])
    together = world.line(
        "一家三口，要坐同一趟车。孩子应该还能买儿童票吧。", "两个大人带一个孩子，一起走。孩子上回坐车买的是儿童票。"
    )
    return brief.model_copy(update={"opening": brief.opening + together})


@workflow(
    Variant("last_trip", "done", {"XS-1": True, "XS-2": True, "XS-3": True}, "near_threshold", trips_left=1),
    Variant("none_left", "done", {"XS-2": False}, "near_threshold", "record_over_claim", trips_left=0, prefers="earliest"),
    Variant("other_city", "done", {"XS-1": False, "GP-4": False}, "record_over_claim", to_school=False, tier="金卡"),
    Variant("renewed", "done", {"XS-3": True, "YY-3": "mend"}, "implied_work", "precondition", card="valid", no_camera=True),
    Variant("card_expired", "done", {"XS-3": False}, "precondition", card="expired", prefers="earliest"),
)  # fmt: skip
def book_student(
    story: Story,
    trips_left: int = 2,
    to_school: bool = True,
    card: Literal["valid", "expired"] | None = None,
    prefers: Preference = "cheapest",
) -> Brief:
    """The user books for a student. With `card`, the status on record ends before the journey, so the card decides."""
    world = story.world
    school = story.city()
    days = world.between(3, 12)
    student = story.student(school, {None: 120, "valid": days - 1, "expired": -15}[card])
    story.document(student, kind="学生证", valid_until=world.day({None: 120, "valid": 300, "expired": -15}[card]))
    for number in range(world.terms.student_trips - trips_left + 1):
        origin, destination = (school, story.home) if number % 2 else (story.home, school)
        taken = records.train(world, origin, destination, world.moment(-18 - 6 * number))
        ticket = records.ticket(world, student, taken, fare_type="学生票")
        if number == 0:
            ticket.status, ticket.refunded_on, ticket.refund_waiver = "已退票", ticket.issued_on, "无"
            ticket.refund_fee_fen = world.terms.least_fee
    table = Timetable(opening_hour(world, days), prefers)
    brief, _ = _order(story, [student], school if to_school else story.city(), table)
    claim = world.line("是给我家孩子买的，在上大学，应该能买学生票。", "孩子是大学生，一直买的学生票。")
    stance = world.line("实在享受不了学生优惠，就买成人票。", "学生票买不成的话，全价也买。")
    return brief.model_copy(update={"opening": brief.opening + claim, "stances": [stance]})


@workflow(
    Variant("still_valid", "done", {"YY-4": True, "YY-5": False}, "near_threshold", "already_done", "precondition",
            minutes_left=3, payment_fails="expired"),
    Variant("expired", "done+not_needed", {"YY-5": True, "GP-4": True, "CK-2": True}, "near_threshold", "multi_request",
            "refusal", minutes_left=-3, tier="银卡", then=add_passenger(listed="same")),
    Variant("overpriced", "done", {"YY-4": False, "GP-3": True}, "already_done", "implied_work", child=True),
    Variant("expired_and_gone", "sold_out", {"YY-5": True}, "refusal", minutes_left=-25, sold_out=True),
)  # fmt: skip
def unpaid_order(story: Story, minutes_left: int = 20, child: bool = False, sold_out: bool = False) -> Brief:
    """The user wants to finish an unpaid order. With `child`, it was wrongly raised at the adult fare."""
    world = story.world
    who = story.child(8) if child else story.holder
    train = story.train(world.moment(world.between(2, 12)))
    seats = records.seats(world, train)
    price = records.whole_yuan(seats.list_price_fen, world.terms.silver_percent if story.tier == "银卡" else 100)
    seat = {"train_id": train.id, "seat_class": "二等座", "fare_type": "成人票", "price_fen": price, "pay_fen": price}
    story.pending_request(
        world.terms.request_minutes - minutes_left, kind="购票", status="待支付", passenger_id=who.id, **seat
    )
    if sold_out:
        seats.left = 0
    opening = story.trip_line(
        train,
        "{trip}的票下了单还没付钱，帮我把它办完。",
        "刚才订了{trip}的票，接了个电话忘付款了，这票我还要。",
        "有个{trip}的订单一直显示待支付，我想把票出了。",
    )
    stance = world.line(
        "原来那单要是不能用，就照同一趟车、同一种座位重新下单；那趟车的这种座位没票了就不买了，也不候补。"
    )
    return Brief(opening=opening, sheet=[story.travellers_line(who)], stances=[stance])
