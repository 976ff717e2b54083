"""Plants the records that make a step call for further work: other people's cards, and bookings in the diary."""

from typing import Literal

from thinkingbox_sandboxes.insurance.tables import Method
from thinkingbox_tasks.insurance.planting.records import Records

Card = Literal["default", "fallback"]


def name_cards(records: Records, foreign: Card | None, listed_driver: str | None) -> None:
    """Put one payment method in the name of a relative who is not on the policy, or in a listed driver's.

    `foreign` is the method that must be the relative's. Without it, one of the two cases is drawn.
    """
    world = records.world
    default, later, earliest = world.find(Method, holder_id=records.holder.id)
    stranger = records.relative_name()
    if foreign == "default":
        # What was paid before came from the policyholder's own account.
        default.is_default, later.is_default = False, True
    if foreign == "fallback":
        earliest.account_name = stranger
    elif foreign == "default" or world.pick(True, False):
        later.account_name = stranger
    elif listed_driver:
        earliest.account_name = listed_driver


def fill_diary(records: Records, debits: bool) -> None:
    """Book a garage check, a debit for the last instalment, or both. `debits` adds the first two open instalments."""
    world = records.world
    unpaid = [instalment for instalment in records.instalments if instalment.status == "open"]
    kinds = world.pick(("check",), ("debit",), ("check", "debit"))
    if "check" in kinds:
        records.booking("garage_check", records.first.id)
    debited = unpaid[:2] if debits else []
    if debits or "debit" in kinds:
        debited += unpaid[-1:]
    for instalment in debited:
        day = max(instalment.due_on, world.day(world.between(3, 4)))
        records.booking("debit", instalment.id, day, instalment.amount_cents - instalment.paid_cents)
