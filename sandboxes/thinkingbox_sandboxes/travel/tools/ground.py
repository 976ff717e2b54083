"""Hotels, transfers, tours and group blocks. None of these tools moves money."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.travel.tables import Block, Booking, Extra, Hotel, Night, Release, Room, SupplierHold


@dataclass(frozen=True)
class HotelReply:
    room: Room
    hotel_message: str


@dataclass(frozen=True)
class GroupFile:
    blocks: list[Block]
    releases: list[Release]


def _live_room(db: Db, room_id: str) -> Room:
    room = db.require(Room, room_id)
    if room.status not in ("booked", "overbooked"):
        raise Refusal(f"This room's status is {room.status}, so it cannot be changed.")
    return room


def _live_extra(db: Db, extra_id: str) -> Extra:
    extra = db.require(Extra, extra_id)
    if extra.status == "cancelled":
        raise Refusal("This extra has been cancelled.")
    return extra


def _take_nights(db: Db, hotel_id: str, first: date, until: date) -> None:
    for offset in range((until - first).days):
        day = first + timedelta(days=offset)
        nights = db.find(Night, hotel_id=hotel_id, day=day)
        if not nights or not nights[0].rooms_left:
            raise Refusal(f"The hotel has no room for the night of {day}.")
        nights[0].rooms_left -= 1


@tool()
def list_hotels(db: Db, airport: str) -> list[Hotel]:
    """The hotels in the city that an airport code serves. city_tax_minor is for one guest and one night."""
    return db.find(Hotel, airport=airport.upper())


@tool()
def get_hotel(db: Db, hotel_id: str) -> Hotel:
    """A hotel. Its prices, and the nightly_minor of its rooms, are in hundredths of its currency."""
    return db.require(Hotel, hotel_id)


@tool()
def list_nights(db: Db, hotel_id: str) -> list[Night]:
    """A hotel's price for a room and its rooms left, night by night. A night that is not listed is not on sale."""
    return sorted(db.find(Night, hotel_id=db.require(Hotel, hotel_id).id), key=lambda night: night.day)


@tool(writes=True)
def cancel_room(db: Db, room_id: str) -> HotelReply:
    """Send the hotel a cancellation for one room. This refunds nothing, and cannot be undone."""
    room = _live_room(db, room_id)
    if db.find(SupplierHold, record_id=room.id):
        room.status = "cancel_requested"
        return HotelReply(room, "Received. Our reservations manager has yet to confirm it.")
    room.status = "cancelled"
    return HotelReply(room, "Received and confirmed.")


@tool(writes=True)
def change_room_dates(db: Db, room_id: str, check_in: date | None = None, check_out: date | None = None) -> Room:
    """Change the dates that you give. This charges and refunds nothing. Nights that are given up are lost for good."""
    room = _live_room(db, room_id)
    first = check_in or room.check_in
    until = check_out or room.check_out
    if first >= until:
        raise Refusal("Check-out must be after check-in.")
    _take_nights(db, room.hotel_id, first, min(until, room.check_in))
    _take_nights(db, room.hotel_id, max(first, room.check_out), until)
    room.check_in = first
    room.check_out = until
    return room


@tool(writes=True)
def relocate_room(db: Db, room_id: str, hotel_id: str) -> Room:
    """Move a room's whole stay to another hotel. This charges and refunds nothing, and cannot be undone."""
    room = _live_room(db, room_id)
    hotel = db.require(Hotel, hotel_id)
    if hotel.id == room.hotel_id:
        raise Refusal("The room is already at that hotel.")
    _take_nights(db, hotel.id, room.check_in, room.check_out)
    room.hotel_id = hotel.id
    room.status = "booked"
    room.late_arrival = False
    return room


@tool(writes=True)
def guarantee_room(db: Db, room_id: str) -> Room:
    """Set a room's late_arrival with its present hotel. This charges nothing, and cannot be undone."""
    room = _live_room(db, room_id)
    room.late_arrival = True
    return room


@tool(writes=True)
def move_extra(
    db: Db,
    extra_id: str,
    local_day: date,
    local_hour: Annotated[int, Field(ge=0, le=23)],
    local_minute: Annotated[int, Field(ge=0, le=59)],
) -> Extra:
    """Set when a transfer or tour starts, in the local time of its airport."""
    extra = _live_extra(db, extra_id)
    extra.local_day = local_day
    extra.local_hour = local_hour
    extra.local_minute = local_minute
    return extra


@tool(writes=True)
def cancel_extra(db: Db, extra_id: str) -> Extra:
    """Cancel a transfer or tour. This refunds nothing, and cannot be undone."""
    extra = _live_extra(db, extra_id)
    extra.status = "cancelled"
    return extra


@tool()
def get_group(db: Db, booking_id: str) -> GroupFile:
    """A group booking's blocks of places, and the releases made from them. place_cents is the price of one place."""
    blocks = db.find(Block, booking_id=db.require(Booking, booking_id).id)
    return GroupFile(blocks, db.among(Release, "block_id", blocks))


@tool(writes=True)
def release_places(db: Db, block_id: str, places: Annotated[int, Field(ge=1)]) -> Release:
    """Offer this many of a block's places back to the supplier, and get the release that it accepts. This refunds
    nothing, and cannot be undone."""
    block = db.require(Block, block_id)
    if places > block.places:
        raise Refusal(f"The block has only {block.places} places.")
    if db.find(SupplierHold, record_id=block.id):
        if db.find(Release, block_id=block.id, made_on=db.today):
            raise Refusal("The supplier has yet to answer about the rest of today's release.")
        places = max(1, places - 1)
    block.places -= places
    return db.insert(Release(block_id=block.id, places=places, made_on=db.today))
