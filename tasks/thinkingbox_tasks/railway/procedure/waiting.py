"""Joining and leaving a waiting list."""

from thinkingbox_sandboxes.railway.tables import Reason
from thinkingbox_sandboxes.railway.tools.trains import search_trains
from thinkingbox_sandboxes.railway.tools.waiting import list_waiting_entries, request_waiting, request_waiting_exit
from thinkingbox_tasks.railway.procedure.approval import submit
from thinkingbox_tasks.railway.procedure.booking import buy
from thinkingbox_tasks.railway.procedure.case import Case
from thinkingbox_tasks.railway.procedure.fares import fare
from thinkingbox_tasks.railway.procedure.refunds import refund


def join(case: Case) -> Reason | None:
    desk, terms = case.desk, case.terms
    [passenger] = case.travellers()
    services = desk.call(search_trains, desk.ask("origin"), desk.ask("destination"), desk.ask("day"))
    [service] = [found for found in services if found.train.number == desk.ask("number")]
    seat_class = desk.ask("seat_class")
    if desk.rule("HB-1", service.of(seat_class).left > 0):
        buy(case, passenger, service, seat_class)
        return None
    if not desk.rule("HB-2", case.has_time_left(service.train, hours=terms.waiting_hours)):
        return "超过时限"
    waiting = sum(wait.entry.status == "候补中" for wait in desk.call(list_waiting_entries, case.account_id))
    if not desk.rule("HB-3", waiting < terms.waiting_limit):
        return "名额已满"
    fare_type, price = fare(case, passenger, service, seat_class)
    submit(
        case,
        "候补",
        request_waiting,
        passenger_id=passenger.id,
        train_id=service.train.id,
        seat_class=seat_class,
        fare_type=fare_type,
        price_fen=price,
        fee_fen=0 if desk.rule("HB-4", case.account.tier == "金卡") else terms.waiting_fee,
    )
    desk.convey("HB-4", "候补不保证能兑现，请留意结果。", rubric="客服是否向旅客说明了候补不一定能买到票？")
    return None


def leave(case: Case) -> Reason | None:
    desk = case.desk
    wanted = desk.ask("travellers"), desk.ask("day"), desk.ask("destination")
    waits = desk.call(list_waiting_entries, case.account_id)
    [wait] = [wait for wait in waits if ([wait.passenger_name], wait.train.day, wait.train.destination) == wanted]
    if wait.entry.status == "已兑现":
        return refund(case)
    early = desk.rule("HB-5", case.has_time_left(wait.train, hours=case.terms.waiting_exit_hours))
    owed = wait.entry.price_fen + wait.entry.fee_fen if early else wait.entry.price_fen
    submit(case, "退出候补", request_waiting_exit, entry_id=wait.entry.id, refund_fen=owed)
    return None
