"""Plants the records that make a request call for further work, which the customer does not ask for."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from thinkingbox_sandboxes.retail.tables import Appointment, CreditEntry, Payment, Return
from thinkingbox_tasks.retail.planting import records
from thinkingbox_tasks.retail.planting.records import Purchase, Shop, Shopper


@dataclass(frozen=True)
class FollowUps:
    """The follow-ups of a variant. A number is the index of an order in `Story.purchases`."""

    extra_payment: tuple[int, Literal["captured", "authorized", "refunded"]] | None = None
    """An order that was charged twice, and the state of the second payment."""
    plan: tuple[int, int] | None = None
    """An order, and the index of its item that has a protection plan."""
    installation: Literal["booked", "done"] | None = None
    """The state of the first bulky item's installation."""
    waiting_tickets: tuple[int, ...] = ()
    """The orders that have a ticket which is waiting for their return."""


def plant_follow_ups(world: Shop, buyer: Shopper, purchases: list[Purchase], wanted: FollowUps) -> None:
    """Attach the plan, the installation and the extra payment to their orders."""
    if wanted.plan:
        number, position = wanted.plan
        bought = purchases[number]
        cents = world.pick(*records.PLAN_PRICES)
        records.protection_plan(world, bought.items[position], cents, bought.order.placed_at.date())
        bought.add_to_total(cents)
        bought.add_note("Plan certificate emailed separately.")
    if wanted.installation:
        bought = records.first_bulky(purchases)
        item = next(item for item, product in zip(bought.items, bought.products, strict=True) if product.bulky)
        item.installation_cents = world.pick(4_900, 5_900, 7_900)
        bought.add_to_total(item.installation_cents)
        # Tomorrow is before any day on which the user is home for a collection, so the freed place changes no booking.
        slot = records.slot(world, buyer.address.region, 1 if wanted.installation == "booked" else -1, "afternoon")
        world.add(Appointment(item_id=item.id, slot_id=slot.id, kind="installation", status=wanted.installation))
    if wanted.extra_payment:
        number, status = wanted.extra_payment
        _plant_extra_payment(world, buyer, purchases[number], status)


def plant_waiting_ticket(world: Shop, buyer: Shopper, bought: Purchase) -> None:
    [sent] = world.find(Return, item_id=bought.item.id)
    records.ticket(
        world,
        buyer,
        (world.today - sent.opened_on).days,
        "Label emailed.",
        subject_id=bought.order.id,
        category="return",
        status="pending",
        resolution="awaiting_return",
    )


def _plant_extra_payment(world: Shop, buyer: Shopper, bought: Purchase, status: str) -> None:
    terms = world.terms
    [first] = bought.payments
    again = world.add(
        Payment(
            order_id=first.order_id,
            card_id=first.card_id,
            amount_cents=first.amount_cents,
            status="authorized" if status == "authorized" else "captured",
            made_at=first.made_at + timedelta(minutes=2),
        )
    )
    if status == "refunded":
        made = records.refund(world, again, again.amount_cents, "duplicate")
        if again.amount_cents >= terms.double_charge_from:
            buyer.customer.store_credit_cents += terms.double_charge_credit
            world.add(
                CreditEntry(
                    customer_id=buyer.customer.id,
                    order_id=bought.order.id,
                    amount_cents=terms.double_charge_credit,
                    reason="double_charge",
                    issued_at=made.issued_at,
                )
            )
