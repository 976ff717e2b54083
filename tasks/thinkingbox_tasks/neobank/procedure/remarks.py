"""The steps that a customer's remarks call for, which come before any request."""

from dataclasses import dataclass
from datetime import date

from thinkingbox_sandboxes.neobank.tables import MarkerKind
from thinkingbox_sandboxes.neobank.tools.accounts import list_markers, place_marker
from thinkingbox_sandboxes.neobank.tools.payments import block_payee
from thinkingbox_sandboxes.neobank.tools.security import list_devices
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.follow_ups import revoke_devices
from thinkingbox_tasks.neobank.procedure.money import reverse
from thinkingbox_tasks.neobank.procedure.transfers import end_schedules
from thinkingbox_tasks.neobank.remarks import OWN_CALLS, REMARKS, TABLET, Meaning
from thinkingbox_tasks.shared.remarks import find_remarks
from thinkingbox_tasks.shared.tickets import read_tickets

_RETRACTS: dict[Meaning, Meaning] = {"job_found": "job_lost", "tablet_found": "tablet_gone"}
_WAIVED_IN_HARDSHIP = ("card_replacement", "early_exit", "express", "recall", "wire")


@dataclass(frozen=True)
class Mention:
    """When the event in a remark happened, and whether the remark is from an earlier ticket."""

    day: date
    earlier: bool


def _unretracted(case: Case) -> dict[Meaning, Mention]:
    """Return the customer's own remarks, noted or made today, without those that a later one retracts."""
    desk = case.desk
    noted: dict[Meaning, Mention] = {}
    for ticket in reversed(list(read_tickets(desk, case.customer.id))):
        if not ticket.notes.startswith(OWN_CALLS):
            continue
        for meaning, _ in find_remarks(REMARKS, ticket.notes):
            if meaning in _RETRACTS:
                noted.pop(_RETRACTS[meaning], None)
            else:
                noted[meaning] = Mention(ticket.opened_at.date(), earlier=True)
    return {desk.ask("news"): Mention(desk.ask("news_on"), earlier=False)} | noted


def _must_act(case: Case, rule: str, mention: Mention) -> bool:
    return (not mention.earlier or case.desk.rule("LIF-4", True)) and case.desk.rule(rule, True)


def _place_marker(case: Case, rule: str, kind: MarkerKind, mention: Mention) -> bool:
    """Place a marker unless one is in force, and return whether it was placed."""
    desk = case.desk
    own = desk.call(list_markers, case.customer.id)
    if any(row.kind == kind and row.first_day <= desk.today <= (row.last_day or desk.today) for row in own):
        return False
    if due := _must_act(case, rule, mention):
        desk.call(place_marker, case.customer.id, kind)
    return due


def _shut_out_tablet(case: Case, mention: Mention) -> None:
    desk = case.desk
    devices = desk.call(list_devices, case.customer.id)
    [tablet] = [device for device in devices if device.model == TABLET]
    revoke_devices(case, devices, [tablet.id])
    for payee in case.payees.values():
        if payee.added_from == tablet.id and payee.added_on > mention.day and not payee.blocked:
            desk.call(block_payee, payee.id)
            end_schedules(case, payee)


def _reverse_fees_since(case: Case, day: date) -> None:
    """Reverse the fees that would have been waived if a colleague had placed the hardship marker on `day`."""
    missed = [fee for fee in case.entries("fee") if fee.reason in _WAIVED_IN_HARDSHIP and fee.posted_at.date() >= day]
    if case.exception_applies("LIF-5", bool(missed)):
        for fee in missed:
            reverse(case, fee, case.unreversed_cents(fee), "bank_error")


def act_on_remarks(case: Case) -> None:
    mentions = _unretracted(case)
    job_lost = mentions.get("job_lost")
    if job_lost and _place_marker(case, "LIF-1", "hardship", job_lost) and job_lost.earlier:
        _reverse_fees_since(case, job_lost.day)
    if "bereaved" in mentions:
        _place_marker(case, "LIF-2", "extra_care", mentions["bereaved"])
    if "tablet_gone" in mentions and _must_act(case, "LIF-3", mentions["tablet_gone"]):
        _shut_out_tablet(case, mentions["tablet_gone"])
