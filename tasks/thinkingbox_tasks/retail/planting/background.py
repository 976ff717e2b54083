"""The shop's other customers and its catalogue, which every task starts with."""

from thinkingbox_sandboxes.retail.tables import Product
from thinkingbox_tasks.retail.planting import records


def populate(world: records.Shop) -> None:
    for kind in [*records.KINDS] * 4:
        records.product(world, kind, "east")
    catalogue = world.find(Product)
    for _ in range(30):
        buyer = records.shopper(world, world.pick("standard", "standard", "plus", "premier"))
        for _ in range(world.between(1, 3)):
            basket = world.random.sample(catalogue, world.between(1, 2))
            records.purchase(world, buyer, basket, "delivered", world.between(20, 400), express=world.pick(True, False))
