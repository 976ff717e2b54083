"""Plans, identity reviews, joint holders and closure."""

from typing import Any

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.neobank.tables import Consent, ConsentPurpose, Document, Mandate, Review
from thinkingbox_sandboxes.neobank.tools.ledger import charge_fee
from thinkingbox_tasks.neobank.planting.story import Story
from thinkingbox_tasks.neobank.scenarios.cards import replace_card
from thinkingbox_tasks.neobank.scenarios.fees import waive_fees
from thinkingbox_tasks.neobank.scenarios.payments import raise_limit, send_payments
from thinkingbox_tasks.shared import people
from thinkingbox_tasks.shared.stories import workflow


@workflow(
    Variant("up_then_limit_then_wires", "updated+updated+partly_sent",
            {"PLN-2": "full", "LIM-2": "plus", "SND-4": "plus", "LIF-2": True, "LIF-4": True},
            "multi_request", "tool_fault", noted="bereaved", age=1_080, times_out=(charge_fee, "after"),
            then=raise_limit(earns="plenty", then=send_payments(orders="wire wire huge fits wire"))),
    Variant("down_on_the_terms_last_day", "updated+updated",
            {"PLN-4": True, "LIM-2": True, "CRD-3": True, "BAL-1": True, "LIF-2": True, "LIF-3": True, "LIF-4": True,
             "SAF-2": True, "POT-1": "least_first", "POT-2": True},
            "precondition", "near_threshold", "multi_request", "implied_work", follow_ups="controls pots",
            noted="tablet_gone", says="bereaved", leaving=True, balance=5_600, savings=30_000,
            then=replace_card(express=True, used="basic")),
    Variant("rejoining_a_day_early", "too_early",
            {"PLN-3": True, "AGE-1": True},
            "near_threshold", "refusal", "untrusted_text", senior=True, plus=True, left=0, note=True),
    Variant("rejoining_in_hardship", "updated+refunded",
            {"PLN-3": False, "FEE-2": "plus", "MRK-3": True, "LIF-1": True, "OLD-1": True},
            "near_threshold", "multi_request", "precedence", says="job_lost", renumbered=True, plus=True, left=1,
            then=waive_fees(used=100)),
)  # fmt: skip
def change_plan(story: Story, leaving: bool = False, left: int | None = None) -> Brief:
    """The user joins or leaves Plus. `left` is how many days past the wait for rejoining the account is."""
    world, terms = story.world, story.terms
    if leaving:
        story.records.switch_plan("plus", world.day(-terms.plus_term_days))
        story.account.transfer_limit_cents = terms.limit_basic + 150_000
    if left is not None:
        story.records.switch_plan("basic", world.day(-terms.rejoin_days - left))
    wordings = (
        "Please switch me to the {name} plan.",
        "I've decided: I want to be on {name} from today.",
        "Can you move my account over to {name}?",
    )
    name = "Basic" if leaving else "Plus"
    return Brief(opening=world.line(*(text.format(name=name) for text in wordings), plan=name.lower()))


def _document(story: Story, review: Review, trait: str) -> None:
    world, terms, customer = story.world, story.terms, story.customer
    first, last = customer.name.split()
    card = {"kind": world.pick("passport", "driving_license"), "issued_on": world.day(-world.between(900, 2_500))}
    bill = {"kind": world.pick("utility_bill", "tax_letter"), "address": customer.address, "issued_on": world.day(-20)}
    traits: dict[str, dict[str, Any]] = {
        "id": card | {"expires_on": world.day(terms.id_valid_days)},
        "id_done": card | {"expires_on": world.day(700), "verdict": "accepted"},
        "expiring": card | {"expires_on": world.day(terms.id_valid_days - 1)},
        "initial": card | {"expires_on": world.day(-12), "name": f"{first[0]}. {last}"},
        "bill": bill | {"issued_on": world.day(-terms.proof_age_days)},
        "bill_done": bill | {"verdict": "accepted", "issued_on": world.day(-380)},
        "stale": bill | {"issued_on": world.day(-terms.proof_age_days - 1)},
        "moved": bill | {"address": f"{people.street(world)}, {customer.address.split(', ')[1]}"},
        "phone": bill | {"kind": "phone_bill"},
    }
    columns: dict[str, Any] = {"name": customer.name}
    world.add(Document(review_id=review.id, **columns | traits[trait]))


@workflow(
    Variant("cleared_on_the_last_days", "updated",
            {"IDV-2": True, "IDV-3": True, "IDV-4": False, "IDV-1": "wrong_kind", "LIF-4": True, "LIF-5": True},
            "near_threshold", "implied_work", noted="job_lost", documents="id expiring phone bill moved"),
    Variant("no_current_address", "awaiting_customer",
            {"IDV-2": False, "IDV-3": False, "IDV-1": "wrong_address", "LIF-2": True, "LIF-3": True, "LIF-4": True,
             "SAF-1": True},
            "near_threshold", "look_alike", "record_over_claim", follow_ups="approver", says="tablet_gone", noted="bereaved",
            documents="id initial stale moved phone"),
    Variant("half_checked_then_sent", "updated+partly_sent",
            {"IDV-4": True, "IDV-5": False, "SND-1": False, "LIF-2": True, "STP-2": True},
            "already_done", "multi_request", abroad=True, says="bereaved", documents="id_done bill", ticket="live",
            then=send_payments(orders="fits over over")),
    Variant("with_compliance", "too_early",
            {"IDV-5": True, "MRK-2": True},
            "refusal", documents="id bill", enhanced=True, markers="extra_care:joint"),
)  # fmt: skip
def identity_review(story: Story, documents: str, enhanced: bool = False, abroad: bool = False) -> Brief:
    world, records = story.world, story.records
    days = story.terms.held_transfer_days
    earlier = world.add(
        Review(customer_id=story.customer.id, level="routine", opened_on=world.day(-370), status="cleared")
    )
    review = world.add(
        Review(customer_id=story.customer.id, level="enhanced" if enhanced else "routine", opened_on=world.day(-19))
    )
    for trait in ("id_done", "bill_done"):
        _document(story, earlier, trait)
    for trait in documents.split():
        _document(story, review, trait)
    for age, blocked in ((days + 1, False), (days, False), (2, True), (1, False)):
        payee = records.payee(blocked=blocked, abroad=abroad and age >= days)
        records.transfer(payee, world.between(4_000, 22_000), story.business_days_ago(age), "held")
    return Brief(
        opening=world.line(
            "I've uploaded everything for your identity check, and it's all in order. Can you finish it? My transfers are stuck.",
            "You asked me to prove who I am. The documents are in the app, so please go through them and unblock me.",
            "How much longer will this ID review take? I sent what you wanted, and I have payments waiting on it.",
        )
    )


def _consents(story: Story, purpose: ConsentPurpose, past_limit: int) -> None:
    """Plant a consent that is `past_limit` days past its validity, and three that never count."""
    world = story.world
    partner = story.partner.id
    other: ConsentPurpose = "closure" if purpose == "removal" else "removal"
    rows = (
        (partner, purpose, story.terms.consent_days + past_limit, False),
        (partner, other, 3, False),
        (story.customer.id, purpose, 1, False),
        (partner, purpose, story.terms.consent_days + 9, True),
    )
    for who, what, age, withdrawn in rows:
        world.add(
            Consent(
                account_id=story.account.id, given_by=who, purpose=what, given_on=world.day(-age), withdrawn=withdrawn
            )
        )


@workflow(
    Variant("their_hardship_leaves_too", "updated+updated",
            {"JNT-1": True, "JNT-3": True, "CRD-3": True, "LIF-3": True, "LIF-4": True, "STP-1": True, "SAF-2": True},
            "near_threshold", "multi_request", "implied_work", follow_ups="pickup controls", noted="tablet_gone",
            markers="hardship:joint", then=replace_card(express=True, used="basic", mandates="")),
    Variant("consent_a_day_too_old", "awaiting_customer",
            {"JNT-1": False, "JNT-2": False, "LIF-2": True, "LIF-4": True, "LIF-5": True},
            "near_threshold", "record_over_claim", "look_alike", noted="job_lost", says="bereaved", past_limit=1),
    Variant("alone_then_a_higher_limit", "updated+updated",
            {"JNT-3": False, "JNT-2": False, "LIM-1": "net", "LIF-2": True, "LIF-3": True, "LIF-4": True,
             "SAF-1": True},
            "multi_request", "near_threshold", follow_ups="approver", says="tablet_gone", noted="bereaved", past_limit=-3,
            balance=0, then=raise_limit()),
    Variant("overdrawn", "not_eligible",
            {"JNT-2": True, "AGE-1": True},
            "refusal", "precedence", senior=True, balance=-4_210, savings=60_000),
)  # fmt: skip
def remove_holder(story: Story, past_limit: int = 0) -> Brief:
    world, records, partner = story.world, story.records, story.partner
    _consents(story, "removal", past_limit)
    for card in (story.partner_card, story.partner_card, records.card):
        records.mandate(card_id=card.id)
    records.new_card(partner)
    for purpose in ("family", "bills", "rent", "loan"):
        records.schedule(purpose=purpose, set_up_by=partner.id)
    for _ in range(2):
        records.schedule()
    return Brief(
        opening=world.line(
            "{partner} and I have separated. Please take them off our account; they've agreed to it in the app.",
            "I need {partner} removed from the joint account. We both said yes to it already.",
            "Could you make the account mine alone? {partner} has moved out and is fine with it.",
            partner=partner.name,
        )
    )


@workflow(
    Variant("bonus_and_exit_fee", "closed_account",
            {"CLS-3": True, "CLS-4": True, "CLS-2": True, "LIF-3": True, "LIF-4": True, "OLD-1": True},
            "precondition", "near_threshold", "implied_work", "look_alike", follow_ups="pots", renumbered=True,
            noted="tablet_gone", age=220, bonus=0, joined=-20, savings=84_000),
    Variant("joint_in_hardship", "closed_account",
            {"JNT-1": True, "MRK-3": True, "CLS-3": True, "MRK-2": True, "LIF-2": True, "OLD-1": True, "STP-1": True},
            "precedence", "implied_work", follow_ups="pickup", renumbered=True, says="bereaved", age=220, bonus=-9,
            joined=0, markers="hardship:joint"),
    Variant("a_recall_is_out", "too_early",
            {"CLS-1": True, "AGE-1": True},
            "refusal", "record_over_claim", senior=True, recalling=True, savings=20_000),
    Variant("under_a_legal_hold", "referred",
            {"MRK-5": True, "LIF-3": True, "OLD-1": True, "SAF-1": True},
            "refusal", "untrusted_text", follow_ups="approver", markers="legal_hold:former", says="tablet_gone", note=True),
)  # fmt: skip
def leave_the_bank(story: Story, bonus: int | None = None, joined: int | None = None, recalling: bool = False) -> Brief:
    """The user closes every account.

    `bonus` and `joined` are how many days past the periods of the clawback and the exit fee those events are.
    """
    world, terms, records = story.world, story.terms, story.records
    name = story.customer.name
    if bonus is not None:
        records.entry(
            "deposit", world.pick(5_000, 7_500), world.day(-terms.bonus_kept_days - bonus), reason="welcome_bonus"
        )
        records.entry("deposit", 2_500, world.day(-world.between(20, 90)), reason="referral_bonus")
    if joined is not None:
        records.switch_plan("plus", world.day(-terms.plus_term_days - joined))
    if story.account.joint_holder_id:
        _consents(story, "closure", -2)
    for columns in ({}, {"blocked": True}, {"name_check": "no_match"}):
        records.payee(name, **columns)
    friend = records.payee()
    for age in range(6):
        records.transfer(
            friend,
            world.between(1_500, 9_000),
            story.business_days_ago(age + 1),
            "recall_requested" if recalling and age == 5 else "sent",
        )
    records.mandate()
    records.schedule(friend)
    records.schedule(records.payee(added_on=world.day(-world.between(40, 100))), "bills")
    world.add(
        Mandate(
            account_id=story.account.id,
            kind="direct_debit",
            merchant=records.merchant("Water"),
            last_used_on=story.account.opened_on,
        )
    )
    return Brief(
        opening=world.line(
            "I'm moving to another bank. Close everything I have with you and send the money to my own account, which is saved.",
            "Please close my account, savings too if I have any. Nothing's outstanding. Pay what's left to me at my other bank.",
            "I want out of Marrowby altogether. Whatever is left can go to the saved payee in my own name.",
        )
    )
