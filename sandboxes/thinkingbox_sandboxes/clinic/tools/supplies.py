"""Tools for lots, deliveries and instrument trays."""

from datetime import date

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.clinic.tables import Lot, Movement, Product, Steriliser, Store, Transfer, TraySet
from thinkingbox_sandboxes.shared.changes import Count, require_future, require_status
from thinkingbox_sandboxes.shared.dates import is_business_day


def _require_movement(db: Db, movement_id: str) -> Movement:
    movement = db.require_any(movement_id)
    if not isinstance(movement, Movement):
        raise Refusal(f"{movement_id} is neither a supply order nor a transfer.")
    require_status(movement, "active")
    return movement


def _require_sound(db: Db, movement: Movement) -> None:
    product, store = db.require(Product, movement.product_id), db.require(Store, movement.to_id)
    if not is_business_day(require_future(db, movement.next_on)):
        raise Refusal(f"{movement.next_on} is not a weekday.")
    if product.cold and store.kind != "fridge":
        raise Refusal(f"{product.id} must be kept cold, and {store.id} is not a fridge.")
    if isinstance(movement, Transfer) and db.require(Store, movement.from_id).id == store.id:
        raise Refusal("The two stores must differ.")


@tool(writes=True)
def transfer_stock(db: Db, product_id: str, packs: Count, from_id: str, to_id: str, day: date) -> Transfer:
    """Send packs from one store to another. They arrive on that weekday, before the first booking."""
    transfer = Transfer(product_id=product_id, packs=packs, from_id=from_id, to_id=to_id, next_on=day)
    _require_sound(db, transfer)
    return db.insert(transfer)


@tool(writes=True)
def update_delivery(
    db: Db, delivery_id: str, next_on: date | None = None, to_id: str | None = None, from_id: str | None = None
) -> Movement:
    """Change a supply order or a transfer. It is saved as given. Only a transfer has from_id."""
    movement = _require_movement(db, delivery_id)
    movement.next_on = next_on or movement.next_on
    if to_id:
        movement.to_id = db.require(Store, to_id).id
    if from_id:
        if not isinstance(movement, Transfer):
            raise Refusal(f"{delivery_id} comes from a supplier.")
        movement.from_id = db.require(Store, from_id).id
    _require_sound(db, movement)
    return movement


@tool(writes=True)
def stop_delivery(db: Db, delivery_id: str) -> Movement:
    """Stop a supply order or a transfer, with all its dates. This is final."""
    movement = _require_movement(db, delivery_id)
    movement.status = "stopped"
    return movement


@tool(writes=True)
def quarantine_lot(db: Db, lot_id: str) -> Lot:
    """Bar a lot from use and from transfer. It stays in its store. This is final."""
    lot = db.require(Lot, lot_id)
    require_status(lot, "released")
    lot.status = "quarantined"
    return lot


@tool(writes=True)
def set_steriliser(db: Db, tray_set_id: str, steriliser_id: str) -> TraySet:
    """Send a set's used trays to another steriliser from now on."""
    tray_set = db.require(TraySet, tray_set_id)
    tray_set.steriliser_id = db.require(Steriliser, steriliser_id).id
    return tray_set
