"""Replacing cards and releasing holds."""

from thinkingbox import Refusal
from thinkingbox_sandboxes.neobank.tables import Card, CardReason, Speed, TicketResolution
from thinkingbox_sandboxes.neobank.tools.accounts import confirm_address
from thinkingbox_sandboxes.neobank.tools.cards import (
    cancel_card,
    cancel_mandate,
    move_mandate,
    order_card,
    release_hold,
    set_card_controls,
)
from thinkingbox_sandboxes.shared.outbox import refer_to_team, send_notice
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.money import charge

_CARELESS = ("lost", "damaged")


def card_named(case: Case) -> Card:
    return next(card for card in case.profile.cards if card.last_four == case.ask("last_four"))


def reissue(case: Case, old: Card, reason: CardReason, speed: Speed) -> None:
    """Cancel a card and order its replacement, carrying over its controls and the mandates still in use."""
    desk = case.desk
    desk.call(cancel_card, old.id, reason)
    try:
        new = desk.call(order_card, old.id, speed)
    except Refusal:
        desk.call(confirm_address, case.customer.id)
        if desk.rule("CRD-5", True):
            desk.call(send_notice, case.customer.id, "address_check")
            speed = "express"
        new = desk.call(order_card, old.id, speed)
    if case.exception_applies("SAF-2", old.gambling_block or bool(old.cash_cap_cents)):
        desk.call(set_card_controls, new.id, old.gambling_block, old.cash_cap_cents)
    for mandate in case.mandates:
        if mandate.card_id != old.id or mandate.status != "active":
            continue
        in_use = case.days_since(mandate.last_used_on) <= case.terms.mandate_idle_days
        if desk.rule("CRD-4", in_use and not mandate.notice_given_on):
            desk.call(move_mandate, mandate.id, new.id)
        else:
            desk.call(cancel_mandate, mandate.id)


def _free_cards(case: Case) -> int:
    return case.terms.free_cards_plus if case.plus else case.terms.free_cards_basic


def replace_card(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    card = card_named(case)
    if not desk.rule("CRD-1", card.holder_id == case.customer.id):
        return "not_eligible"
    reason = case.ask("what_happened")
    express = case.ask("express")
    reissue(case, card, reason, "express" if express else "standard")
    careless = {old.id for old in case.profile.cards if old.cancelled_for in _CARELESS}
    used = sum(
        new.replaces_id in careless and case.days_since(new.issued_on) <= terms.replacement_period
        for new in case.profile.cards
    )
    if desk.rule("CRD-2", reason in _CARELESS and used >= _free_cards(case)):
        charge(case, terms.replacement_fee, "card_replacement")
    if express and desk.rule("CRD-3", not case.plus and not case.customer.mail_returned):
        charge(case, terms.express_fee, "express")
    return "updated"


def release_holds(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    settled = {payment.order_ref for payment in case.entries("card_payment")}
    room = terms.hold_release_up_to
    released = referred = False
    for hold in case.holds:
        if not desk.rule("HLD-1", hold.order_ref in settled):
            days = terms.hold_days_travel if hold.sector in ("hotel", "car_hire") else terms.hold_days
            if not desk.rule("HLD-2", case.business_days_since(hold.placed_on) > days):
                desk.leave_out("HLD-2", hold.id)
                continue
            if not desk.rule("HLD-3", hold.amount_cents <= room):
                desk.call(refer_to_team, "card_operations", hold.id, "This stale hold is over the desk's cap.")
                referred = True
                continue
            room -= hold.amount_cents
        desk.call(release_hold, hold.id)
        released = True
    if referred:
        return "referred"
    return "updated" if released else "too_early"
