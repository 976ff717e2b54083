"""The company's holidays and the other policyholders, which every task starts with."""

from thinkingbox_sandboxes.insurance.tables import Holiday
from thinkingbox_sandboxes.shared.dates import roll_forward
from thinkingbox_tasks.insurance.planting.records import InsuranceWorld, Records, policyholder


def populate(world: InsuranceWorld) -> None:
    for offset in range(-280, 400, 26):
        world.add(Holiday(day=roll_forward(world.day(offset + world.between(0, 9)))))
    for _ in range(48):
        starts_on = world.day(-world.between(45, 150))
        records = Records(
            world,
            policyholder(world),
            world.pick("Aldmark", "Brevia", "Corland"),
            starts_on.replace(day=min(starts_on.day, 28)),
        )
        for _ in range(world.between(0, 1)):
            records.car()
        records.schedule(parts=1)
