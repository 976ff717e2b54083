"""Longer stays, overbooked hotels and shrinking groups."""

from collections import Counter
from datetime import date

from thinkingbox_sandboxes.shared.outbox import refer_to_team
from thinkingbox_sandboxes.travel.tables import Block, Night, Release, Room, TicketResolution
from thinkingbox_sandboxes.travel.tools.ground import (
    change_room_dates,
    get_group,
    list_hotels,
    list_nights,
    release_places,
    relocate_room,
)
from thinkingbox_tasks.shared.calls import write_once
from thinkingbox_tasks.travel.dates import age, nights_between
from thinkingbox_tasks.travel.procedure.case import Case
from thinkingbox_tasks.travel.procedure.follow_ups import guarantee_if_late
from thinkingbox_tasks.travel.procedure.money import charge, give_voucher, less_paid_directly, refund
from thinkingbox_tasks.travel.procedure.trip import Trip, youngest_first


def _reserve_nights(left: Counter[date], days: list[date]) -> bool:
    """Take one room from `left` on each of these days if all have one, and return whether they did."""
    if free := all(left[day] > 0 for day in days):
        left.subtract(days)
    return free


def extend_stay(case: Case) -> TicketResolution:
    desk = case.desk
    trip = Trip.asked_about(case)
    until = case.ask("check_out")
    nights = {night.day: night for night in desk.call(list_nights, trip.hotel.id)}
    left = Counter({day: night.rooms_left for day, night in nights.items()})
    minor = 0
    rooms = sorted(trip.rooms, key=lambda room: youngest_first(trip.guests(room)))
    for room in desk.value("HTL-6", youngest_first=rooms, oldest_first=rooms[::-1]):
        added = nights_between(room.check_out, until)
        if _reserve_nights(left, added):
            desk.call(change_room_dates, room.id, check_out=until)
            minor += _price_of_nights(trip, room, [nights[day] for day in added])
    if not minor:
        return "unavailable"
    charge(trip, case.dollars(minor, trip.hotel.currency, desk.today), "extension")
    return "updated"


def _price_of_nights(trip: Trip, room: Room, added: list[Night]) -> int:
    desk, terms = trip.case.desk, trip.case.terms
    guests = trip.guests(room)
    keeps_price = desk.rule("HTL-7", room.plan == "flexible")
    price = sum(min(night.price_minor, room.nightly_minor) if keeps_price else night.price_minor for night in added)
    if desk.rule("HTL-8", (room.check_out - room.check_in).days + len(added) >= terms.long_stay_nights):
        price -= trip.case.share(price, terms.long_stay_percent)
    adults = sum(age(guest, room.check_in) >= terms.adult_age for guest in guests)
    taxed = desk.value("HTL-9", adults=adults, everyone=len(guests), nobody=0)
    return price + taxed * len(added) * trip.hotel.city_tax_minor


def overbooked_hotel(case: Case) -> TicketResolution:
    desk, terms = case.desk, case.terms
    trip = Trip.asked_about(case)
    rooms = [room for room in trip.rooms if desk.rule("HTL-10", room.status == "overbooked")]
    if not rooms:
        return "not_eligible"
    others = [each for each in desk.call(list_hotels, trip.hotel.airport) if each.id != trip.hotel.id]
    hotels = sorted((each for each in others if each.stars >= trip.hotel.stars), key=lambda each: each.km_from_center)
    left = {
        each.id: Counter({night.day: night.rooms_left for night in desk.call(list_nights, each.id)}) for each in hotels
    }
    wheelchair_rooms = {trip.holder(seat).room_id for seat in trip.seats if trip.assistance(seat) == "wheelchair"}
    if wheelchair_rooms:
        wheelchair_rooms = desk.value("HTL-11", step_free=wheelchair_rooms, any_hotel=set())
    per_far_room = terms.far_hotel_voucher
    cents = credit = 0
    for room in sorted(rooms, key=lambda room: (room.id not in wheelchair_rooms, youngest_first(trip.guests(room)))):
        days = nights_between(room.check_in, room.check_out)
        hotel = next(
            each
            for each in hotels
            if (each.step_free or room.id not in wheelchair_rooms) and _reserve_nights(left[each.id], days)
        )
        guarantee_if_late(trip, desk.call(relocate_room, room.id, hotel.id), trip.arrivals({}))
        cents += case.share(room.paid_cents, 1, len(days))
        if desk.rule("HTL-12", hotel.km_from_center > terms.far_hotel_km):
            credit += per_far_room
    case.new_itinerary = True
    refund(trip, less_paid_directly(trip, cents, "paid_rooms"), "disruption")
    give_voucher(trip, credit, "disruption")
    return "rebooked"


def shrink_group(case: Case) -> TicketResolution:
    desk = case.desk
    trip = Trip.asked_about(case)
    places = case.ask("places")
    group = desk.call(get_group, trip.id)
    if desk.rule("GRP-1", any(block.places - places < case.terms.group_minimum for block in group.blocks)):
        desk.call(refer_to_team, "groups", trip.id, "The group would fall below the minimum.")
        return "referred"
    cents = sum(
        _refund_for_places(case, block, _release(case, block, places), group.releases) for block in group.blocks
    )
    refund(trip, less_paid_directly(trip, cents, "paid_places"), "group_release")
    return "updated"


def _release(case: Case, block: Block, places: int) -> int:
    """Release places, and return how many the supplier took back."""
    desk = case.desk
    release = write_once(
        desk,
        "GEN-6",
        lambda: desk.call(release_places, block.id, places),
        lambda: [
            each
            for each in desk.call(get_group, block.booking_id).releases
            if (each.block_id, each.made_on) == (block.id, desk.today)
        ],
    )
    if release and release.places < places and desk.rule("PRT-2", True):
        case.unconfirmed = True
        return release.places
    return places


def _refund_for_places(case: Case, block: Block, places: int, releases: list[Release]) -> int:
    desk, terms = case.desk, case.terms
    earlier = [each for each in releases if each.block_id == block.id]
    used = desk.value(
        "GRP-2",
        net=sum(each.places for each in earlier if each.status == "released"),
        reinstated_too=sum(each.places for each in earlier),
        none=0,
    )
    beyond = max(0, places - max(0, case.share(block.contracted_places, terms.attrition_percent) - used))
    cents = places * block.place_cents
    if beyond:
        early = desk.rule("GRP-3", case.business_days(desk.today, block.starts_on) >= terms.group_notice_business_days)
        cents -= beyond * case.share(
            block.place_cents, terms.group_early_percent if early else terms.group_late_percent
        )
    lost = block.places // terms.free_place_per - (block.places - places) // terms.free_place_per
    if lost and desk.rule("GRP-4", block.kind == "beds"):
        cents -= lost * block.place_cents
    return max(0, cents)
