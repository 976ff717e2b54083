"""Plants the records that make a step call for further work. They go in last, on top of the workflows' records."""

from collections.abc import Callable, Collection

from thinkingbox_sandboxes.neobank.tables import Device, Mandate, PausedBy, Payee, Pot, Schedule
from thinkingbox_tasks.neobank.planting.records import Records

_POTS = ("Vacation", "New bike", "Rainy day", "Gifts", "Dentist", "Roof")


def _approver(records: Records) -> None:
    """Make the newest device the one that approves payments."""
    devices = records.world.find(Device, customer_id=records.customer.id, status="trusted")
    newest = max(devices, key=lambda device: device.added_on)
    for device in devices:
        device.approves_payments = device is newest


def _controls(records: Records) -> None:
    """Put a gambling block, a cap on cash, or both on the customer's card."""
    world = records.world
    cap = world.between(5, 12) * 5_000
    records.card.gambling_block, records.card.cash_cap_cents = world.pick((True, None), (True, cap), (False, cap))


def _pickup(records: Records) -> None:
    """Make some scheduled payments due tomorrow, so that their transfers are already queued.

    They are those to recently saved payees, and the other holder's bills and rent.
    """
    world = records.world
    for schedule in world.find(Schedule, account_id=records.account.id):
        [payee] = world.find(Payee, id=schedule.payee_id)
        theirs = schedule.set_up_by != records.customer.id and schedule.purpose in ("bills", "rent")
        if theirs or payee.added_on > world.day(-120):
            schedule.next_due_on = world.day(1)


def _pots(records: Records) -> None:
    """Put nearly all savings into three pots. The smallest is free to draw on, and the next is still locked."""
    world, savings = records.world, records.savings
    assert savings
    free = world.between(200, 400)
    small = world.between(4, 6) * 100
    locked = savings.balance_cents // 2_000 * 500
    pots = [
        (small, world.pick(None, world.day(-1))),
        (locked, world.day(world.pick(0, 40, 150))),
        (savings.balance_cents - free - small - locked, None),
    ]
    for name, (cents, last) in zip(world.random.sample(_POTS, len(pots)), pots, strict=True):
        world.add(Pot(account_id=savings.id, name=name, balance_cents=cents, locked_through=last))


def _paused(records: Records) -> None:
    """Plant payments that the bank paused, and one that the customer paused."""
    world = records.world
    pausers: tuple[PausedBy, ...] = ("bank", "customer")
    for who in pausers:
        records.schedule(paused_by=who)
    world.add(
        Mandate(
            account_id=records.account.id,
            kind="direct_debit",
            merchant=records.merchant("Mobile"),
            last_used_on=records.account.opened_on,
            paused_by="bank",
        )
    )


_PLANTERS: dict[str, Callable[[Records], None]] = {
    "approver": _approver,
    "controls": _controls,
    "pickup": _pickup,
    "pots": _pots,
}


def plant_follow_ups(records: Records, follow_ups: Collection[str]) -> None:
    """Plant the named follow-ups. A third of all cards get controls anyway, so that they give nothing away."""
    if records.world.between(1, 3) == 1:
        _controls(records)
    for name in follow_ups:
        _PLANTERS[name](records)
    if records.account.status == "restricted":
        _paused(records)
