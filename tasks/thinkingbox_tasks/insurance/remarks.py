"""The remarks that a policyholder makes in passing, or that a colleague noted on a ticket.

Each wording has one meaning. No trip is mentioned both of the policyholder and of a relative, because one
remark would then seem to retract the other.
"""

import re
from dataclasses import dataclass
from typing import Any

from thinkingbox import World, format_amount
from thinkingbox_tasks.shared.remarks import Remark, find_remarks

REMARKS = {
    "commutes": Remark(
        said=(
            "Forgive any typos: I drive {about} to work every day now, and the traffic wears me out.",
            "I'd have written sooner, but my daily drive to the office in {about} eats two hours.",
            "I'm on my lunch break, sitting in {about}, which gets me to work and back all week.",
        ),
        noted=(
            "Hard to reach before six, as they now drive {about} to work every weekday.",
            "Called from the road, on what is now their daily drive to the office in {about}.",
        ),
    ),
    "works": Remark(
        said=(
            "Sorry if I'm slow to reply: most evenings I deliver takeout in {about} for extra money, so I'm short of sleep.",
            "I'd have written sooner, but my weekends all go on driving paying passengers around in {about}.",
        ),
        noted=(
            "Prefers mornings, as they now spend every evening delivering parcels for pay in {about}.",
            "Had to ring off for a fare: they drive paying passengers in {about} most days now.",
        ),
    ),
    "errands": Remark(
        said=(
            "I've only just sat down, what with doing the school run and the shopping in {about} every day.",
            "I'd have written sooner, but I'm out in {about} most days now, running errands for my mother.",
        ),
        noted=(
            "Hard to reach after three, as they now do the school run in {about} every day.",
            "Called from the supermarket, where they drive {about} most days now.",
        ),
    ),
    "favor": Remark(
        said=(
            "Sorry if I'm slow: I'm still stiff from delivering a friend's furniture in {about}, a one-time unpaid favor.",
            "I'd have written sooner, but I spent Sunday driving wedding guests around in {about}, just once and for free.",
        ),
        noted=("Had to ring off: was delivering a neighbor's sofa in {about}, unpaid and just this once.",),
    ),
    "moved_out": Remark(
        said=(
            "With {about} gone abroad for good, and done with our cars, the paperwork falls to me.",
            "The house is quiet since {about} moved to the coast for good and handed back the car keys, so I'm catching up.",
        ),
        noted=(
            "Apologized for the noise: they are clearing a room, as {about} has moved out for good and drives none of the cars.",
            "Chatted about {about}, who has emigrated for good and will not be driving the cars again.",
        ),
    ),
    "away": Remark(
        said=(
            "With {about} gone abroad for two weeks, the paperwork falls to me.",
            "The house is quiet while {about} is at the coast until next month, so I'm catching up.",
        ),
        noted=("Chatted about {about}, who is abroad for a few weeks and will then be home again.",),
    ),
    "driving": Remark(
        said=(
            "I'd leave this to {about}, who is out driving one of the cars on this policy, as on most days.",
            "I finally have time for this, now that {about} needs no rides and drives one of this policy's cars every day.",
        ),
        noted=(
            "Could not check the glovebox, as {about} drives the cars on this policy most days and was out in one.",
            "Chatted about {about}, who now drives to the gym every day in one of the cars on this policy.",
        ),
    ),
    "passenger": Remark(
        said=(
            "I'd have written sooner, but I drive {about} everywhere these days, and it takes up my afternoons.",
            "I've only just got in from giving {about} a ride, as on most days.",
        ),
        noted=("Had to ring off to give {about} a ride, as on most days.",),
    ),
    "quit": Remark(
        noted=(
            "Any hour suits again, as they have given up all paid driving in {about} and use it as they did before.",
        ),
    ),
    "moved_back": Remark(
        noted=("Glad to have {about} living at home again after all, and driving the cars as before.",),
    ),
    "paid_elsewhere": Remark(
        noted=(
            "Said that their employer has since paid the full amount on {about}.",
            "Pleased that their motor club has met the full amount on {about} for them.",
        ),
    ),
    "refused_elsewhere": Remark(
        noted=(
            "Said that their employer was asked to pay the full amount on {about}, and refused.",
            "Annoyed that their motor club will meet none of the amount on {about} for them.",
        ),
    ),
    "paid_the_shop": Remark(
        noted=(
            "To get the car back, they have paid the shop for all repairs on claim {about} out of their own savings.",
        ),
    ),
    "owes_the_shop": Remark(
        noted=("They thought of paying the shop for the repairs on claim {about} from savings, but decided not to.",),
    ),
    "cash": Remark(
        noted=("Said that the other driver in claim {about} came by and handed them ${amount} toward the loss.",),
    ),
    "cash_offered": Remark(
        noted=("Said that the other driver in claim {about} talked of ${amount} toward the loss, but never paid it.",),
    ),
}


@dataclass(frozen=True)
class Mention:
    """A remark about one vehicle, person or record."""

    meaning: str
    """A key of `REMARKS`."""
    about: str
    """A plate, a driver's name, an invoice number or a record's id."""
    cents: int = 0

    def note(self, world: World[Any]) -> str:
        """Draw the words in which a colleague notes this."""
        return REMARKS[self.meaning].note(world, about=self.about, amount=format_amount(self.cents))


def mentions_in(notes: str) -> list[Mention]:
    """Return the remarks in a ticket's notes."""
    return [
        Mention(meaning, values["about"], cents=int(re.sub(r"\D", "", values.get("amount", "0"))))
        for meaning, values in find_remarks(REMARKS, notes)
    ]
