"""The past trains and the other accounts that every task starts with."""

from thinkingbox_tasks.railway.planting import records
from thinkingbox_tasks.railway.planting.records import RailwayWorld


def populate(world: RailwayWorld) -> None:
    trains = []
    for _ in range(18):
        origin, destination = world.random.sample(records.CITIES, 2)
        trains.append(records.train(world, origin, destination, world.moment(-world.between(1, 60))))
    for _ in range(22):
        owner, holder = records.account(world, tier=world.pick("普通", "普通", "银卡", "金卡"))
        party = [holder, *(records.passenger(world, owner) for _ in range(world.between(0, 2)))]
        for taken in world.random.sample(trains, world.between(1, 3)):
            records.ticket(world, world.pick(*party), taken)
