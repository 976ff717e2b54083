"""Adding, correcting and removing passengers."""

from datetime import date

from thinkingbox_sandboxes.railway.app.screens import Screen, view_documents
from thinkingbox_sandboxes.railway.tables import Passenger, Reason
from thinkingbox_sandboxes.railway.tools.passengers import (
    request_name_correction,
    request_new_passenger,
    request_passenger_removal,
)
from thinkingbox_sandboxes.railway.tools.waiting import list_waiting_entries
from thinkingbox_tasks.railway.procedure.approval import submit
from thinkingbox_tasks.railway.procedure.case import Case


def add(case: Case) -> Reason | None:
    desk = case.desk
    name = desk.ask("person")
    [card] = [card for card in _id_cards(case) if card["姓名"] == name]
    tail = card["身份证号"].lstrip("*")
    born = date.fromisoformat(card["出生日期"])
    if desk.rule("CK-2", any((row.id_tail, row.born_on) == (tail, born) for row in case.passengers)):
        return "无需办理"
    if not desk.rule("CK-3", len(case.passengers) < case.terms.passenger_limit):
        return "名额已满"
    if not desk.rule("CK-1", date.fromisoformat(card["有效期至"]) >= desk.today):
        return "证件过期"
    submit(case, "添加乘车人", request_new_passenger, account_id=case.account_id, name=name, id_tail=tail, born_on=born)
    return None


def correct(case: Case) -> Reason | None:
    passenger = case.passenger_named(case.desk.ask("person"))
    if _still_travelling(case, passenger):
        return "有未完行程"
    [name] = [card["姓名"] for card in _id_cards(case) if card["身份证号"].endswith(passenger.id_tail)]
    is_typo = len(name) == len(passenger.name) and sum(a != b for a, b in zip(name, passenger.name, strict=True)) == 1
    if not case.desk.rule("CK-4", is_typo):
        return "须到窗口"
    submit(case, "更正姓名", request_name_correction, passenger_id=passenger.id, name=name)
    return None


def remove(case: Case) -> Reason | None:
    passenger = case.passenger_named(case.desk.ask("person"))
    if _still_travelling(case, passenger):
        return "有未完行程"
    if not case.desk.rule("CK-6", case.days_since(passenger.added_on) >= case.terms.removal_days):
        return "未满期限"
    submit(case, "删除乘车人", request_passenger_removal, passenger_id=passenger.id)
    return None


def _id_cards(case: Case) -> list[Screen]:
    return [card for card in case.desk.call(view_documents) if card["证件"] == "身份证"]


def _still_travelling(case: Case, passenger: Passenger) -> bool:
    waits = case.desk.call(list_waiting_entries, case.account_id)
    busy = [trip.ticket.passenger_id for trip in case.trips if trip.ticket.status == "待乘车"]
    busy += [wait.entry.passenger_id for wait in waits if wait.entry.status == "候补中"]
    return case.desk.rule("CK-5", passenger.id in busy)
