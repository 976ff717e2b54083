"""What is due, before any request, on the news that a customer has given us."""

from dataclasses import dataclass
from datetime import date

from thinkingbox_sandboxes.neobank.tables import MarkerKind
from thinkingbox_sandboxes.neobank.tools.accounts import list_markers, place_marker
from thinkingbox_sandboxes.neobank.tools.payments import block_payee
from thinkingbox_sandboxes.neobank.tools.security import list_devices
from thinkingbox_sandboxes.shared.helpdesk import list_tickets
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.follow_ups import revoke
from thinkingbox_tasks.neobank.procedure.money import reverse
from thinkingbox_tasks.neobank.procedure.transfers import end_schedules
from thinkingbox_tasks.neobank.remarks import NOTED, OWN_CALLS, TABLET, News
from thinkingbox_tasks.shared.deskwork import every

_ENDS: dict[News, News] = {"job_found": "job_lost", "tablet_found": "tablet_gone"}
_SPARED = ("card_replacement", "early_exit", "express", "recall", "wire")


@dataclass(frozen=True)
class Heard:
    day: date
    earlier: bool


def _standing_news(case: Case) -> dict[News, Heard]:
    desk = case.desk
    standing: dict[News, Heard] = {}
    tickets = list(every(lambda page: desk.call(list_tickets, case.customer.id, page=page)))
    for ticket in reversed(tickets):
        for news, wordings in NOTED.items():
            if not ticket.notes.endswith(wordings) or not ticket.notes.startswith(OWN_CALLS):
                continue
            if news in _ENDS:
                standing.pop(_ENDS[news], None)
            else:
                standing[news] = Heard(ticket.opened_at.date(), earlier=True)
    return {desk.ask("news"): Heard(desk.ask("news_on"), earlier=False)} | standing


def _acted_on(case: Case, rule: str, heard: Heard) -> bool:
    return (not heard.earlier or case.desk.rule("LIF-4", True)) and case.desk.rule(rule, True)


def _placed(case: Case, rule: str, kind: MarkerKind, heard: Heard) -> bool:
    desk = case.desk
    own = desk.call(list_markers, case.customer.id)
    if any(row.kind == kind and row.first_day <= desk.today <= (row.last_day or desk.today) for row in own):
        return False
    if due := _acted_on(case, rule, heard):
        desk.call(place_marker, case.customer.id, kind)
    return due


def _shut_out_tablet(case: Case, heard: Heard) -> None:
    desk = case.desk
    devices = desk.call(list_devices, case.customer.id)
    [tablet] = [device for device in devices if device.model == TABLET]
    revoke(case, devices, [tablet.id])
    for payee in case.payees.values():
        if payee.added_from == tablet.id and payee.added_on > heard.day and not payee.blocked:
            desk.call(block_payee, payee.id)
            end_schedules(case, payee)


def act_on_news(case: Case) -> None:
    news = _standing_news(case)
    if (heard := news.get("job_lost")) and _placed(case, "LIF-1", "hardship", heard) and heard.earlier:
        missed = [fee for fee in case.entries("fee") if fee.reason in _SPARED and fee.posted_at.date() >= heard.day]
        for fee in missed if case.excepted("LIF-5", bool(missed)) else []:
            reverse(case, fee, case.left(fee), "bank_error")
    if heard := news.get("bereaved"):
        _placed(case, "LIF-2", "extra_care", heard)
    if (heard := news.get("tablet_gone")) and _acted_on(case, "LIF-3", heard):
        _shut_out_tablet(case, heard)
