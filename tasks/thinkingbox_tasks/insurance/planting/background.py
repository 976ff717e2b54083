"""The company calendar and the other policyholders, which every task starts with."""

from thinkingbox_sandboxes.insurance.tables import Holiday
from thinkingbox_tasks.insurance.dates import on_or_after
from thinkingbox_tasks.insurance.planting.records import Book, Insurer, policyholder


def populate(world: Insurer) -> None:
    for offset in range(-280, 400, 26):
        world.add(Holiday(day=on_or_after(world.day(offset + world.between(0, 9)), ())))
    for _ in range(48):
        starts_on = world.day(-world.between(45, 150))
        book = Book(
            world,
            policyholder(world),
            world.pick("Aldmark", "Brevia", "Corland"),
            starts_on.replace(day=min(starts_on.day, 28)),
        )
        for _ in range(world.between(0, 1)):
            book.car()
        book.schedule(parts=1)
