"""Records that make an ordinary step leave something behind. They are planted last, on what the workflows planted."""

from collections.abc import Callable, Collection

from thinkingbox_sandboxes.neobank.tables import Device, Mandate, PausedBy, Payee, Pot, Schedule
from thinkingbox_tasks.neobank.planting.records import Books

_POTS = ("Vacation", "New bike", "Rainy day", "Gifts", "Dentist", "Roof")


def _approver(books: Books) -> None:
    """The newest device approves payments."""
    devices = books.world.find(Device, customer_id=books.customer.id, status="trusted")
    newest = max(devices, key=lambda device: device.added_on)
    for device in devices:
        device.approves_payments = device is newest


def _controls(books: Books) -> None:
    world = books.world
    cap = world.between(5, 12) * 5_000
    books.card.gambling_block, books.card.cash_cap_cents = world.pick((True, None), (True, cap), (False, cap))


def _pickup(books: Books) -> None:
    """A payment to each payee saved in the last few months, and the other holder's for bills, is due tomorrow."""
    world = books.world
    for schedule in world.find(Schedule, account_id=books.account.id):
        [payee] = world.find(Payee, id=schedule.payee_id)
        theirs = schedule.set_up_by != books.customer.id and schedule.purpose in ("bills", "rent")
        if theirs or payee.added_on > world.day(-120):
            schedule.next_due_on = world.day(1)


def _pots(books: Books) -> None:
    """Little is free. The smallest pot's lock has just run out, and the next one's has not."""
    world, savings = books.world, books.savings
    assert savings
    free, small, locked = world.between(200, 400), world.between(4, 6) * 100, savings.balance_cents // 2_000 * 500
    pots = [
        (small, world.pick(None, world.day(-1))),
        (locked, world.day(world.pick(0, 40, 150))),
        (savings.balance_cents - free - small - locked, None),
    ]
    for name, (cents, last) in zip(world.random.sample(_POTS, len(pots)), pots, strict=True):
        world.add(Pot(account_id=savings.id, name=name, balance_cents=cents, locked_through=last))


def _paused(books: Books) -> None:
    world = books.world
    pausers: tuple[PausedBy, ...] = ("bank", "customer")
    for who in pausers:
        books.schedule(paused_by=who)
    world.add(
        Mandate(
            account_id=books.account.id,
            kind="direct_debit",
            merchant=books.merchant("Mobile"),
            last_used_on=books.account.opened_on,
            paused_by="bank",
        )
    )


_SNAGS: dict[str, Callable[[Books], None]] = {
    "approver": _approver,
    "controls": _controls,
    "pickup": _pickup,
    "pots": _pots,
}


def plant_snags(books: Books, snags: Collection[str]) -> None:
    """Any customer may have controls on their card, whether or not it is to be replaced."""
    if books.world.between(1, 3) == 1:
        _controls(books)
    for snag in snags:
        _SNAGS[snag](books)
    if books.account.status == "restricted":
        _paused(books)
