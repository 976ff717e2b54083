"""Plans, identity reviews, joint holders and closure."""

from thinkingbox_sandboxes.neobank.tables import ConsentPurpose, Document, TicketResolution, Verdict
from thinkingbox_sandboxes.neobank.tools.accounts import close_account, list_consents, remove_joint_holder, set_plan
from thinkingbox_sandboxes.neobank.tools.cards import cancel_card, cancel_mandate
from thinkingbox_sandboxes.neobank.tools.payments import release_transfer
from thinkingbox_sandboxes.neobank.tools.security import clear_review, decide_document, list_reviews
from thinkingbox_sandboxes.shared.dates import (
    full_years,
)
from thinkingbox_sandboxes.shared.outbox import send_notice
from thinkingbox_tasks.neobank.procedure.case import Case
from thinkingbox_tasks.neobank.procedure.follow_ups import draw_on_savings, end_schedule, stop_transfer
from thinkingbox_tasks.neobank.procedure.money import charge, referred_to_legal
from thinkingbox_tasks.neobank.procedure.payments import set_limit

_PROVES = {"passport": "identity", "driving_license": "identity", "utility_bill": "address", "tax_letter": "address"}


def _charge_early_exit(case: Case, rule: str) -> None:
    if case.desk.rule(rule, case.days_since(case.profile.plan_changes[-1].first_day) <= case.terms.plus_term_days):
        charge(case, case.terms.early_exit_fee, "early_exit")


def change_plan(case: Case) -> TicketResolution:
    desk, terms, account = case.desk, case.terms, case.account
    if case.ask("plan") == "basic":
        desk.call(set_plan, account.id, "basic")
        _charge_early_exit(case, "PLN-4")
        if desk.rule("LIM-2", account.transfer_limit_cents > terms.limit_basic):
            set_limit(case, terms.limit_basic)
        return "updated"
    changes = case.profile.plan_changes
    if changes and desk.rule("PLN-3", case.days_since(changes[-1].first_day) <= terms.rejoin_days):
        return "too_early"
    today, opened = desk.today, account.opened_on
    years = desk.value("PLN-2", full=full_years(opened, today), calendar=today.year - opened.year, none=0)
    desk.call(set_plan, account.id, "plus")
    charge(case, terms.joining_fee - case.share(terms.joining_fee, years * terms.loyalty_percent), "joining")
    return "updated"


def _verdict(case: Case, document: Document) -> Verdict:
    desk, terms = case.desk, case.terms
    proves = _PROVES.get(document.kind)
    if document.expires_on:
        current = (document.expires_on - desk.today).days >= terms.id_valid_days
    else:
        current = case.days_since(document.issued_on) <= terms.proof_age_days
    otherwise: Verdict = "accepted" if desk.rule("IDV-2", current) else "out_of_date"
    if not proves:
        return desk.choose("IDV-1", "wrong_kind", otherwise)
    if document.name != case.customer.name:
        return desk.choose("IDV-1", "wrong_name", otherwise)
    if proves == "address" and document.address != case.customer.address:
        return desk.choose("IDV-1", "wrong_address", otherwise)
    return otherwise


def identity_review(case: Case) -> TicketResolution:
    desk = case.desk
    [file] = [file for file in desk.call(list_reviews, case.customer.id) if file.review.status == "open"]
    if desk.rule("IDV-5", file.review.level == "enhanced"):
        return "too_early"
    proved = set()
    for document in file.documents:
        verdict = document.verdict or desk.call(decide_document, document.id, _verdict(case, document)).verdict
        if verdict == "accepted":
            proved.add(_PROVES.get(document.kind))
    if not desk.rule("IDV-3", proved >= {"identity", "address"}):
        desk.call(send_notice, case.customer.id, "documents_needed")
        return "awaiting_customer"
    desk.call(clear_review, file.review.id)
    for transfer in case.transfers:
        if transfer.status == "held":
            fresh = case.business_days_since(transfer.made_at.date()) <= case.terms.held_transfer_days
            if desk.rule("IDV-4", fresh and not case.payees[transfer.payee_id].blocked):
                desk.call(release_transfer, transfer.id)
            else:
                stop_transfer(case, transfer)
    return "updated"


def _asked_for_consent(case: Case, purpose: ConsentPurpose) -> bool:
    """Ask the joint holder for consent if it is needed and missing, and return whether the request must wait."""
    other = case.account.joint_holder_id
    if not other:
        return False
    given = any(
        (row.given_by, row.purpose, row.withdrawn) == (other, purpose, False)
        and case.days_since(row.given_on) <= case.terms.consent_days
        for row in case.desk.call(list_consents, case.account.id)
    )
    if case.desk.rule("JNT-1", given):
        return False
    case.desk.call(send_notice, other, "consent_request")
    return True


def remove_holder(case: Case) -> TicketResolution:
    desk = case.desk
    other = case.account.joint_holder_id
    if referred_to_legal(case):
        return "referred"
    if desk.rule("JNT-2", case.account.balance_cents < 0):
        return "not_eligible"
    if _asked_for_consent(case, "removal"):
        return "awaiting_customer"
    desk.call(remove_joint_holder, case.account.id)
    cards = [card.id for card in case.profile.cards if card.holder_id == other and card.status == "active"]
    for card_id in cards:
        desk.call(cancel_card, card_id, "holder_removed")
    for mandate in case.mandates:
        if mandate.status == "active" and desk.rule("JNT-3", mandate.card_id in cards):
            desk.call(cancel_mandate, mandate.id)
    for schedule in (file.schedule for file in case.schedules):
        if desk.rule("JNT-3", schedule.set_up_by == other and schedule.purpose not in ("rent", "loan")):
            end_schedule(case, schedule)
    return "updated"


def leave_the_bank(case: Case) -> TicketResolution:
    desk, account = case.desk, case.account
    if referred_to_legal(case):
        return "referred"
    moving = any(transfer.status in ("queued", "held", "recall_requested") for transfer in case.transfers)
    if desk.rule("CLS-1", bool(moving or case.live_disputes or case.holds)):
        return "too_early"
    if _asked_for_consent(case, "closure"):
        return "awaiting_customer"
    for card in case.profile.cards:
        if card.status == "active":
            desk.call(cancel_card, card.id, "closure")
    for mandate in case.mandates:
        if case.exception_applies("CLS-2", mandate.status == "active"):
            desk.call(cancel_mandate, mandate.id)
    for file in case.schedules:
        end_schedule(case, file.schedule)
    for bonus in case.entries("deposit", "welcome_bonus"):
        if desk.rule("CLS-3", case.days_since(bonus.posted_at.date()) <= case.terms.bonus_kept_days):
            charge(case, bonus.amount_cents, "bonus_clawback")
    if case.plus:
        _charge_early_exit(case, "CLS-4")
    if case.savings:
        draw_on_savings(case, case.savings, case.savings.balance_cents, closing=True)
        desk.call(close_account, case.savings.id)
    [own] = [
        row
        for row in case.payees.values()
        if (row.name, row.name_check, row.blocked) == (case.customer.name, "match", False)
    ]
    desk.call(close_account, account.id, own.id)
    return "closed_account"
